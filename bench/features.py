"""Every feature through Python, on a small, a wide and a tall X. features.c does the same in C.

Usage: features.py [FILTER], to run only the features whose name contains FILTER.
"""

import pickle
import sys
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import penreg
import penreg.sklearn
import scipy.sparse as sp

SHAPES = [(60, 25), (300, 10_000), (30_000, 100)]
Call = Callable[[], object]


def generate_data(row_count: int, column_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Correlated small integers, exact in every element type, and y of variance 1."""
    rng = np.random.default_rng(0)
    X = np.round(
        1.7 * rng.standard_normal((column_count, row_count)).T + rng.standard_normal((row_count, 1))
    )
    signal = X[:, :10] @ rng.standard_normal(10)
    return np.asfortranarray(X), 0.87 * signal / signal.std() + 0.5 * rng.standard_normal(row_count)


def make_fit_calls(X: np.ndarray, y: np.ndarray) -> dict[str, Call]:
    row_count, column_count = X.shape
    rng = np.random.default_rng(1)
    weights, factors = rng.uniform(0.5, 2, row_count), rng.uniform(0.5, 2, column_count)
    responses = y[:, None] + 0.3 * rng.standard_normal((row_count, 10))
    classes, counts = y > 0.5 * rng.standard_normal(row_count), rng.poisson(np.exp(1 + y / 2))
    fit, cv = partial(penreg.fit, X, y), partial(penreg.cv, X, y)
    return {
        "lasso path": fit,
        "elastic-net path": partial(fit, l1_ratio=0.5),
        "ridge path": partial(fit, l1_ratio=0),
        "one λ": partial(fit, lambdas=0.02 * row_count),
        "least squares": partial(fit, lambdas=0),
        "weights": partial(fit, weights=weights),
        "offset": partial(fit, offset=weights),
        "penalty factors": partial(fit, penalty_factors=factors),
        "non-negative": partial(fit, lower=0),
        "bounds on both sides": partial(fit, lower=-0.03, upper=0.03),
        "10 targets": partial(penreg.fit, X, responses),
        "10 targets, 10-fold ridge": partial(penreg.cv, X, responses, l1_ratio=0),
        "logistic": partial(penreg.fit, X, classes, family="binomial"),
        "Poisson": partial(penreg.fit, X, counts, family="poisson"),
        "10 folds": cv,
        "10 folds, ridge": partial(cv, l1_ratio=0),
        "10 folds, groups": partial(cv, groups=np.arange(row_count) // 3),
        "10 folds, 3 L1 ratios": partial(cv, l1_ratio=[0.2, 0.5, 1]),
        "10 folds, predictions kept": partial(cv, keep_predictions=True),
        "leave one out, ridge": partial(cv, l1_ratio=0, folds="loo"),
        "penreg.sklearn.Lasso": partial(penreg.sklearn.Lasso(alpha=0.04).fit, X, y),
        "penreg.sklearn.LassoCV": partial(penreg.sklearn.LassoCV().fit, X, y),
        "penreg.sklearn.RidgeCV": partial(penreg.sklearn.RidgeCV().fit, X, y),
    }


def make_storage_calls(X: np.ndarray, y: np.ndarray) -> dict[str, Call]:
    formats = {
        "double, by row": np.ascontiguousarray(X),
        "float, by column": X.astype(np.float32),
        "int8, by column": X.astype(np.int8),
        "int64, converted": X.astype(np.int64),
        "strided, copied": np.repeat(X, 2, axis=1)[:, ::2],
        "CSC": sp.csc_array(X),
        "CSR": sp.csr_array(X),
        "pandas frame": pd.DataFrame(X).add_prefix("x"),
    }
    return {name: partial(penreg.fit, matrix, y) for name, matrix in formats.items()}


def make_result_calls(X: np.ndarray, y: np.ndarray) -> dict[str, Call]:
    path, cv = penreg.fit(X, y), penreg.cv(X, y)
    calls = {
        "lasso path and its coefficients": lambda: penreg.fit(X, y).coef,
        "predict at one λ": partial(cv.predict, X),
        "predict at every λ": partial(path.predict, X),
        "pickle and unpickle": lambda: pickle.loads(pickle.dumps(path)),
        "print the summary": partial(repr, cv),
    }
    if X.shape[0] > X.shape[1]:  # moments take p^2 memory, so wide data is skipped
        moments = penreg.Moments()
        moments.add(X, y)
        calls["moments: add the rows"] = lambda: penreg.Moments().add(X, y)
        calls["moments: lasso path"] = partial(penreg.fit, moments)
    return calls


def measure_milliseconds(call: Call) -> str:
    first = timeit.timeit(call, number=1)
    repeats = timeit.repeat(call, number=1, repeat=min(1000, int(0.5 / first)))
    return f"{1000 * min([first, *repeats]):.4g}"


def main(name_filter: str = "") -> None:
    problems = [generate_data(*shape) for shape in SHAPES]
    print("Features through Python, in milliseconds. The penalty is the lasso unless named.\n")
    print(
        "| feature |",
        *(f"{row_count:,} × {column_count:,} |" for row_count, column_count in SHAPES),
    )
    print("|---" * (1 + len(SHAPES)) + "|")
    for group in (make_fit_calls, make_storage_calls, make_result_calls):
        columns = [group(X, y) for X, y in problems]
        for name in (name for name in columns[0] if name_filter in name):
            measurements = [
                measure_milliseconds(calls[name]) if name in calls else "" for calls in columns
            ]
            print("|", " | ".join([name, *measurements]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
