"""Test problems and independent reference computations shared by the tests."""

import pathlib
import re
import subprocess
import sys

import numpy as np
import penreg
import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
NO_PREPROCESSING = {"intercept": False, "standardize": False}

parametrize_penalty = pytest.mark.parametrize(
    "l1_ratio", [0, 0.5, 1], ids=["ridge", "elastic_net", "lasso"]
)

# A 2^3 factorial design: three orthogonal columns with X'X = 8 I, so each fit has a closed form.
ORTHOGONAL_X = 1.0 - 2 * (np.arange(8)[:, None] >> np.array([2, 1, 0]) & 1)
ORTHOGONAL_RESIDUAL = ORTHOGONAL_X.prod(axis=1)
ORTHOGONAL_Y = 5 + ORTHOGONAL_X @ [3, -2, 0.5] + ORTHOGONAL_RESIDUAL / 4


def make_problem(rows, cols, family="gaussian", seed=7):
    """Return correlated columns X, and a response y that depends on the first three."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, cols)) + rng.standard_normal((rows, 1)) / 2
    signal = X[:, :3] @ [2.5, -2, 1] + 1
    if family == "binomial":
        return X, 1.0 * (signal / 2 > rng.logistic(size=rows))
    if family == "poisson":
        return X, 1.0 * rng.poisson(np.exp(signal / 4))
    return X, signal + rng.standard_normal(rows)


def fit_coefficients(X, y, lam, **options):
    """Return the intercept followed by the coefficients at one lambda, with tol=1e-12."""
    path = penreg.fit(X, y, lambdas=lam, tol=1e-12, **options)
    return np.append(path.intercept, path.coef)


def assert_near(actual, expected, rtol=1e-5):
    """Assert equal shapes and max |actual - expected| <= rtol * max |expected|. NaN fails."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.shape == expected.shape
    assert np.abs(actual - expected).max() <= rtol * np.abs(expected).max()


def make_splits(labels):
    rows = np.arange(len(labels))
    return [(rows[labels != label], rows[labels == label]) for label in np.unique(labels)]


def compute_cv_by_refitting(X, y, splits, loss=np.square, **options):
    """Return each split's error from a separate fit, their weighted mean and standard error."""
    errors = np.array(
        [
            loss(penreg.fit(X[train], y[train], **options).predict(X[test]).T - y[test]).mean(
                axis=1
            )
            for train, test in splits
        ]
    )
    fold_weights = np.array([len(test) for _, test in splits]) / sum(
        len(test) for _, test in splits
    )
    mean = fold_weights @ errors
    return errors, mean, np.sqrt(fold_weights @ (errors - mean) ** 2 / (len(splits) - 1))


def compute_duality_gaps(X, y, path):
    """Return the relative duality gap at each lambda of a default Gaussian fit with an L1 term."""
    Z, y_centered = (X - X.mean(axis=0)) / X.std(axis=0), y - y.mean()
    gaps = []
    for lam, theta in zip(path.lambdas, path.coef * X.std(axis=0), strict=True):
        l1, l2 = lam * path.l1_ratio, lam * (1 - path.l1_ratio) / y.std()
        residual = y_centered - Z @ theta
        augmented_rss = residual @ residual + l2 * theta @ theta
        dual_scale = min(1, l1 / np.abs(residual @ Z - l2 * theta).max())
        dual = dual_scale * (y_centered @ residual) - dual_scale**2 * augmented_rss / 2
        gaps.append(1 - dual / (augmented_rss / 2 + l1 * np.abs(theta).sum()))
    return np.array(gaps)


def read_code_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def run_blocks(page):
    """Run a page's Python blocks in order, and return the names that they define."""
    namespace = {"__name__": "__main__"}
    for block in read_code_blocks(page):
        exec(compile(block, str(page), "exec"), namespace)
    return namespace


def run_command(*command, **options):
    """Run a command, assert that it succeeds, and return its standard output."""
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def run_python(code):
    return run_command(sys.executable, "-c", code)
