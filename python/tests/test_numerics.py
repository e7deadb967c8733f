"""Badly scaled and nearly dependent columns: a fit that is reported as converged is optimal."""

import mmap
import re

import numpy as np
import penreg
import penreg.sklearn
import pytest
from scipy import sparse
from support import NO_PREPROCESSING, ROOT, assert_near, make_problem

parametrize_storage = pytest.mark.parametrize("convert", [np.asarray, sparse.csc_matrix])
parametrize_family = pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
TIMESTAMP_NS = 1.7e18


def compute_objective(X, y, path, lam, l1_ratio=1, family="gaussian"):
    """Return the unstandardized objective of the first fit, without the terms in y alone."""
    coef = path.coef[0].astype(np.longdouble)
    eta = X @ coef + path.intercept[0]
    cumulant = {"gaussian": lambda t: t * t / 2, "binomial": lambda t: np.logaddexp(0, t)}
    loss = cumulant.get(family, np.exp)(eta) - y * eta
    return loss.sum() + lam * (l1_ratio * abs(coef) + (1 - l1_ratio) * coef**2 / 2).sum()


def solve_ridge(X, y, lam):
    """Least squares on [X; sqrt(lam) I], with columns of unit norm."""
    augmented = np.vstack([X - X.mean(axis=0), np.sqrt(lam) * np.eye(X.shape[1])])
    norms = np.linalg.norm(augmented, axis=0)
    response = np.append(y - y.mean(), np.zeros(X.shape[1]))
    return np.linalg.lstsq(augmented / norms, response, rcond=None)[0] / norms


@pytest.mark.parametrize("estimator", [penreg.sklearn.Ridge, penreg.sklearn.RidgeCV])
def test_ridge_estimators_keep_columns_with_timestamp_column(estimator, diabetes):
    X, y = (np.asarray(array) for array in diabetes)
    X = np.column_stack([X, TIMESTAMP_NS + 8.64e13 * np.arange(len(y))])
    model = estimator().fit(X, y)
    expected = solve_ridge(X, y, getattr(model, "alpha_", 1))
    np.testing.assert_allclose(model.coef_, expected, rtol=1e-7)


@pytest.mark.parametrize("shape", [(80, 12), (15, 40)])
@pytest.mark.parametrize("source", ["dense", "sparse", "moments"])
@pytest.mark.parametrize("lambdas", [[1], np.geomspace(1, 1e4, 50)], ids=["one", "path"])
def test_ridge_is_exact_for_columns_of_any_scale(shape, source, lambdas):
    X, y = make_problem(*shape)
    X[:, ::4] *= np.geomspace(1e4, 1e20, X[:, ::4].shape[1])
    inputs = {
        "dense": (X, y),
        "sparse": (sparse.csr_matrix(X), y),
        "moments": (penreg.Moments().add(X, y),),
    }[source]
    path = penreg.fit(*inputs, l1_ratio=0, lambdas=lambdas, standardize=False)
    assert_near(path.coef[0] * X.std(axis=0), solve_ridge(X, y, 1) * X.std(axis=0), 1e-8)
    assert np.isfinite(path.df).all()


def test_ridge_splits_duplicated_timestamp_evenly():
    X, y = make_problem(80, 6)
    X[:, 0] = TIMESTAMP_NS + 1e16 * X[:, 0]
    expected = solve_ridge(X, y, 1)
    path = penreg.fit(X[:, [0, 0, 1, 2, 3, 4, 5]], y, l1_ratio=0, lambdas=1, standardize=False)
    np.testing.assert_allclose(path.coef[0], [*[expected[0] / 2] * 2, *expected[1:]], rtol=1e-7)


@parametrize_family
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_timestamp_in_wide_data_acts_as_unpenalized_column(family, l1_ratio):
    X, y = make_problem(40, 150, family)
    options = {"family": family, "l1_ratio": l1_ratio, "lambdas": 2, "standardize": False}
    expected = penreg.fit(X, y, penalty_factors=np.arange(150) != 9, tol=1e-12, **options)
    timestamped = X.copy()
    timestamped[:, 9] = TIMESTAMP_NS + 1e16 * X[:, 9]
    actual = penreg.fit(timestamped, y, **options)
    assert_near(actual.predict(timestamped), expected.predict(X), 1e-3)


@parametrize_storage
@parametrize_family
@pytest.mark.parametrize(
    "options",
    [{"lambdas": 0}, {"lambdas": 1e-9}, {"lambdas": 0, "upper": 100}],
    ids=["zero", "tiny", "bounded"],
)
def test_start_and_end_times_match_deviance_ratio_of_duration(convert, family, options):
    X, y = make_problem(400, 3, family)
    start = 1.7e9 + 3e7 * np.random.default_rng(1).random(400)
    end = start + 5 + X[:, 0]
    times, durations = (np.column_stack([start, item, X[:, 1]]) for item in (end, end - start))
    expected = penreg.fit(durations, y, family=family, lambdas=0).explained[0]
    actual = penreg.fit(convert(times), y, family=family, **options).explained[0]
    assert actual == pytest.approx(expected, abs=1e-6 if options["lambdas"] == 0 else 1e-3)


@parametrize_family
def test_unpenalized_start_and_end_times_are_fitted_along_a_path(family):
    X, y = make_problem(400, 6, family)
    start = 1.7e9 + 3e7 * np.random.default_rng(1).random(400)
    end = start + 5 + X[:, 0]
    options = {"family": family, "penalty_factors": [0, 0, 1, 1, 1, 1, 1], "grid_size": 10}
    times, durations = (np.column_stack([start, item, X[:, 1:]]) for item in (end, end - start))
    actual, expected = (penreg.fit(item, y, **options) for item in (times, durations))
    assert_near(actual.lambdas, expected.lambdas, 3e-4)  # sqrt(tol)
    assert_near(actual.explained, expected.explained, 3e-4)


@pytest.mark.parametrize("options", [{}, {"lower": -1e9}], ids=["direct", "iterative"])
def test_sparse_filip_reaches_the_certified_residual(options):
    text = (ROOT / "tests/data/nist/Filip.dat").read_text()
    y, x = np.loadtxt(text.splitlines()[60:]).T
    expected = float(re.search(r"^Residual\s+\d+\s+(\S+)", text, re.MULTILINE)[1])
    X = x[:, None] ** np.arange(1, 11)
    path = penreg.fit(sparse.csc_matrix(X), y, lambdas=0, **options)
    assert ((y - path.predict(X, index=0)) ** 2).sum() == pytest.approx(expected, rel=1e-6)


@parametrize_storage
@pytest.mark.parametrize("lam", [0, 1])
@pytest.mark.parametrize("row_count", [1, 200])
@pytest.mark.parametrize("sentinel", [-999_999_999, -1e12, -3.4e38])
def test_rows_fitted_exactly_by_sentinel_do_not_change_fit(convert, lam, row_count, sentinel):
    X, y = make_problem(500, 3, "binomial")
    X[:row_count, 0], y[:row_count] = sentinel, 0
    options = {"family": "binomial", "lambdas": lam, "standardize": False}
    expected = penreg.fit(X[row_count:], y[row_count:], **options)
    actual = penreg.fit(convert(X), y, **options)
    assert_near(actual.coef, expected.coef, 1e-3)
    assert actual.intercept == pytest.approx(expected.intercept, abs=1e-3)


def test_separation_is_reported_with_sentinel_value():
    X, _ = make_problem(200, 3, "binomial")
    X[0, 1] = 1e12
    with pytest.raises(penreg.NoSolutionError, match="separate"):
        penreg.fit(X, X[:, 0] > 0, family="binomial", lambdas=0)


def test_lasso_without_intercept_is_accurate_with_large_means():
    Z = np.random.default_rng(3).standard_normal((50, 110))
    X, y = Z + 1e8, 3 * (Z[:, 0] - Z[:, 1]) + Z[:, 2] / 10
    path = penreg.fit(X, y, lambdas=1, **NO_PREPROCESSING)
    at_true_coefficients = ((Z[:, 2] / 10) ** 2).sum() / 2 + 6
    assert compute_objective(X, y, path, 1) + y @ y / 2 <= at_true_coefficients


@parametrize_family
@pytest.mark.parametrize("lam", [0, 3])
def test_gap_bounds_suboptimality_of_nonconverged_fit(family, lam):
    X, y = make_problem(100, 20, family)
    X += 3 * X[:, :1]
    options = {"family": family, "lambdas": lam, "standardize": False}
    with pytest.warns(penreg.ConvergenceWarning):
        nonconverged = penreg.fit(X, y, solver="descent", max_iterations=3, **options)
    optimum = penreg.fit(X, y, **options)
    objectives = [compute_objective(X, y, path, lam, 1, family) for path in (nonconverged, optimum)]
    null = penreg.fit(X, y, **options | {"lambdas": 1e9})
    null_loss = (
        compute_objective(X, y, null, 0, 1, family)
        - compute_objective(X, y, nonconverged, 0, 1, family)
    ) / nonconverged.explained[0]
    objective = null_loss * (1 - nonconverged.explained[0]) + lam * abs(nonconverged.coef).sum()
    assert 1e-4 < (objectives[0] - objectives[1]) / objective <= nonconverged.gap[0] <= 1


@pytest.mark.parametrize("lambdas", [[0.1], [0.1, 1]])
def test_covariance_rank_may_exceed_row_count(lambdas):
    covariance = 0.6 ** abs(np.arange(9) - np.arange(9)[:, None])
    moments = penreg.Moments.from_covariance(np.zeros(9), covariance, rows=4)
    expected = np.linalg.solve(4 * covariance[:8, :8] + 0.1 * np.eye(8), 4 * covariance[:8, 8])
    path = penreg.fit(moments, l1_ratio=0, lambdas=lambdas, standardize=False)
    assert_near(path.coef[0], expected, 1e-10)


@pytest.mark.parametrize("order", ["F", "C"])
def test_leading_dimension_may_exceed_32_bits(order):
    X, y = make_problem(6, 3)
    X = X[:, :2] if order == "F" else X[:2]
    leading_dimension, map_noreserve = 2**32 + 16, 0x4000
    memory = mmap.mmap(
        -1, 8 * (leading_dimension + 16), mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | map_noreserve
    )
    view = np.ndarray(
        X.shape, float, memory, strides=(8, 8 * leading_dimension)[:: 1 if order == "F" else -1]
    )
    view[:] = X
    for l1_ratio in (0, 1):
        options = {"l1_ratio": l1_ratio, "lambdas": 0.1}
        actual, expected = (penreg.fit(item, y[: len(X)], **options) for item in (view, X))
        assert_near(actual.predict(view), expected.predict(X), 1e-12)


@parametrize_storage
@parametrize_family
@pytest.mark.parametrize("solver", ["auto", "descent"])
@pytest.mark.parametrize("lam", [0, 0.5])
def test_df_equals_rank_of_dependent_columns(convert, family, solver, lam):
    X, y = make_problem(120, 4, family)
    X = np.column_stack([X, X[:, :2], X[:, 0] + X[:, 2]])
    path = penreg.fit(convert(X), y, family=family, lambdas=lam, solver=solver)
    assert path.df[0] == 1 + np.linalg.matrix_rank(X[:, path.coef[0] != 0])


def test_wide_ridge_has_df_with_a_duplicate_row_and_an_unpenalized_column():
    X, y = make_problem(25, 160)
    X[1] = X[0]
    options = {"l1_ratio": 0, "lambdas": [1, 1e-15], "penalty_factors": np.arange(160) > 0}
    assert penreg.fit(sparse.csc_matrix(X), y, **options).df[1] == pytest.approx(24)


@pytest.mark.parametrize("fold_count", [15, 16, 17, 33, 256, 300])
def test_many_merged_folds_match_refits(fold_count):
    rng = np.random.default_rng(fold_count)
    X, y = rng.normal(size=(3000, 3)), rng.normal(size=3000)
    labels = np.arange(3000) % fold_count
    result = penreg.cv(X, y, lambdas=[50.0], l1_ratio=0, standardize=False, folds=labels)
    errors = np.empty(3000)
    for fold in range(fold_count):
        is_test = labels == fold
        center, mean = X[~is_test].mean(0), y[~is_test].mean()
        train = X[~is_test] - center
        coef = np.linalg.solve(train.T @ train + 50 * np.eye(3), train.T @ y[~is_test])
        errors[is_test] = y[is_test] - mean - (X[is_test] - center) @ coef
    np.testing.assert_allclose(result.mean, np.mean(errors**2), rtol=1e-12)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("independent_part", [1, 1e-2, 5e-4, 1e-6])
def test_least_squares_keeps_the_digits_of_an_svd(order, independent_part):
    rng = np.random.default_rng(0)
    X = rng.integers(-1000, 1000, size=(5000, 4)).astype(float, order=order)
    scale = round(1 / independent_part)
    X[:, 1] += scale * X[:, 0]
    coef = np.array([3.0, -2, 5, 7])  # All products and sums are exact.
    path = penreg.fit(X, X @ coef + 11, lambdas=0)
    assert path.converged.all()
    # One rounding of y is epsilon * scale in units of x_0, and the near dependence multiplies it
    # by scale again. The normal equations without refinement would lose a third such factor.
    np.testing.assert_allclose(path.coef.ravel(), coef, rtol=2e-15 * scale**2)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int8])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("l1_ratio", [0, 1])
def test_prediction_at_one_lambda_equals_the_matrix_product(dtype, order, l1_ratio):
    rng = np.random.default_rng(0)
    X = np.asarray(rng.integers(-9, 10, size=(1500, 300)), dtype, order=order)
    y = X[:, ::2] @ rng.normal(size=150)
    path = penreg.fit(X, y, l1_ratio=l1_ratio, lambdas=100.0)
    assert path.nonzeros[0] > 128 and (path.nonzeros[0] < 300) == (l1_ratio == 1)
    expected = X.astype(float) @ path.coef[0] + path.intercept[0]
    np.testing.assert_allclose(path.predict(X, index=0), expected, rtol=0, atol=1e-11)
