"""Columns and targets that vary only in rows of negligible weight are constant."""

import numpy as np
import penreg
import pytest
from scipy import sparse
from support import assert_near, make_problem, parametrize_penalty

BLOCK_SIZE = 5


def accumulate_with_decay(X, y):
    moments = penreg.Moments()
    for first in range(0, len(y), BLOCK_SIZE):
        moments.scale(0.5).add(X[first : first + BLOCK_SIZE], y[first : first + BLOCK_SIZE])
    return moments


def compute_decay_weights(row_count):
    return 0.5 ** (np.arange(row_count)[::-1] // BLOCK_SIZE)


def fit_rows(X, y, **options):
    return penreg.fit(X, y, weights=compute_decay_weights(len(y)), **options)


FITTERS = {
    "dense": fit_rows,
    "descent": lambda X, y, **options: fit_rows(X, y, solver="descent", **options),
    "sparse": lambda X, y, **options: fit_rows(sparse.csc_array(X), y, **options),
    "stream": lambda X, y, **options: penreg.fit(accumulate_with_decay(X, y), **options),
    "sparse_stream": lambda X, y, **options: penreg.fit(
        accumulate_with_decay(sparse.csr_array(X), y), **options
    ),
}
parametrize_fitter = pytest.mark.parametrize("fit", FITTERS.values(), ids=FITTERS)


@parametrize_penalty
@parametrize_fitter
@pytest.mark.parametrize("row_count", [550, 5200, 5500])
@pytest.mark.parametrize("intercept", [True, False])
def test_decayed_indicator_has_zero_coefficient(fit, l1_ratio, row_count, intercept):
    X, y = make_problem(row_count, 3)
    options = {"l1_ratio": l1_ratio, "lambdas": [0.5, 0], "intercept": intercept, "tol": 1e-12}
    path = fit(np.c_[X, np.arange(row_count) < 7], y, **options)
    assert not path.coef[:, 3].any()
    assert_near(path.coef[:, :3], fit_rows(X, y, **options).coef)


@parametrize_fitter
@pytest.mark.parametrize("outlier", [1e9, 1e37])
def test_decayed_outlier_does_not_make_varying_column_constant(fit, outlier):
    X, y = make_problem(2000, 3)
    expected = fit_rows(X, y, lambdas=0.5, tol=1e-12).coef
    X[0, 0] = outlier
    assert_near(fit(X, y, lambdas=0.5, tol=1e-12).coef, expected)


@pytest.mark.parametrize("name", ["dense", "sparse", "stream", "sparse_stream"])
def test_rows_above_weight_threshold_affect_fit(name):
    X, y = make_problem(400, 3)  # the first block has 2**-80 of the weight
    y[:BLOCK_SIZE] += 100
    path = FITTERS[name](np.c_[X, np.arange(400) < BLOCK_SIZE], y, l1_ratio=0, lambdas=0.01)
    assert path.coef[0, 3] == pytest.approx(100, rel=0.05)


def test_decayed_indicator_is_fitted_again_when_it_recurs():
    X, y = make_problem(1000, 3)
    X = np.c_[X, np.isin(np.arange(1000), [0, 1, 996, 998])]
    moments = penreg.Moments.from_bytes(accumulate_with_decay(X[:995], y[:995]).to_bytes())
    path = penreg.fit(moments.scale(0.5).add(X[995:], y[995:]), l1_ratio=0, lambdas=0.5)
    assert path.coef[0, 3] != 0
    assert_near(path.coef, fit_rows(X, y, l1_ratio=0, lambdas=0.5).coef)


def test_serialization_preserves_decay_state():
    X, y = make_problem(300, 3)
    serialized = accumulate_with_decay(np.c_[X, np.arange(300) < 7], y).to_bytes()
    moments = penreg.Moments.from_bytes(serialized).scale(2.0**-50).add(np.c_[X, np.zeros(300)], y)
    assert penreg.fit(moments, l1_ratio=0, lambdas=1).coef[0, 3] == 0


@parametrize_penalty
@parametrize_fitter
@pytest.mark.parametrize("row_count", [550, 5200, 5500])
@pytest.mark.parametrize("constant", [0, 3])
def test_decayed_target_is_fitted_as_constant(fit, l1_ratio, row_count, constant):
    X, _ = make_problem(row_count, 3)
    expected = fit(X, np.full(row_count, constant), l1_ratio=l1_ratio, grid_size=5)
    path = fit(X, constant + (np.arange(row_count) < 7), l1_ratio=l1_ratio, grid_size=5)
    for field in ("lambdas", "coef", "intercept", "explained", "converged"):
        assert np.array_equal(getattr(path, field), getattr(expected, field)), field
