"""Default grids and cross-validation on badly scaled columns, rare outcomes and repeated splits."""

import numpy as np
import penreg
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

parametrize_l1_ratio = pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
parametrize_family = pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])


def make_regression(rows, cols, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, cols))
    return X, X[:, :3] @ [1.5, -1, 1] + rng.normal(size=rows)


def draw_response(family, eta):
    rng = np.random.default_rng(5)
    if family == "binomial":
        return (rng.logistic(size=len(eta)) < 2 * eta) * 1.0
    if family == "poisson":
        return rng.poisson(np.exp(1 + eta / 2)) * 1.0
    return eta + 0.2 * rng.normal(size=len(eta))


def make_timestamps(family, seconds=60):
    """Start and end times, the equivalent start times and durations, and y."""
    rng = np.random.default_rng(2)
    start, z, noise = 1.6e9 + 3e7 * rng.random(400), rng.uniform(-2, 2, 400), rng.random((400, 3))
    X = np.c_[start, start + seconds * (2 + z), noise]
    return X, np.c_[start, z, noise], draw_response(family, z)


def assert_similar_error(result, expected):
    assert np.min(result.mean) < 1.15 * np.min(expected.mean)


@parametrize_family
@parametrize_l1_ratio
@pytest.mark.parametrize("convert", [np.asarray, sparse.csc_matrix])
@pytest.mark.parametrize("seconds", [60, 3])
def test_cv_finds_duration_between_timestamp_columns(family, l1_ratio, convert, seconds):
    X, equivalent, y = make_timestamps(family, seconds)
    options = {"family": family, "l1_ratio": l1_ratio}
    assert_similar_error(penreg.cv(convert(X), y, **options), penreg.cv(equivalent, y, **options))


def test_cv_of_moments_extends_only_target_on_plateau():
    X, equivalent, y = make_timestamps("gaussian")
    Y = np.c_[X[:, 2] + make_regression(400, 3)[1], y]
    # The Gram matrix of these columns determines the objective to 4 digits; tol requires 7.
    with pytest.warns(penreg.ConvergenceWarning, match="target 1"):
        result = penreg.cv([penreg.Moments().add(X[k::5], Y[k::5]) for k in range(5)])
    assert len(result[0].lambdas) == 100
    assert_similar_error(result[1], penreg.cv(equivalent, y))


@parametrize_family
@parametrize_l1_ratio
@pytest.mark.parametrize("shape", [(200, 10), (60, 90)])
@pytest.mark.parametrize("factor", [1e-6, 1e-14])
def test_cv_keeps_signal_with_tiny_penalty_factor(family, l1_ratio, shape, factor):
    X, eta = make_regression(*shape)
    y, options = draw_response(family, eta), {"family": family, "l1_ratio": l1_ratio}
    is_last = np.arange(shape[1]) == shape[1] - 1
    result = penreg.cv(X, y, penalty_factors=np.where(is_last, factor, 1), **options)
    assert_similar_error(result, penreg.cv(X, y, penalty_factors=1.0 - is_last, **options))


@parametrize_family
@parametrize_l1_ratio
@pytest.mark.parametrize("large_count", [1, 3])
def test_default_grid_reaches_fit_with_large_columns(family, l1_ratio, large_count):
    X, eta = make_regression(200, 10)
    y = draw_response(family, eta)
    options = {"family": family, "l1_ratio": l1_ratio, "standardize": False}
    expected = penreg.fit(X, y, **options).explained[-1]
    X[:, -large_count:] *= 1e9
    assert penreg.fit(X, y, **options).explained[-1] == pytest.approx(expected, abs=0.01)


@parametrize_family
def test_ordinary_grid_is_not_extended(family):
    X, eta = make_regression(150, 30)
    lambdas = penreg.cv(X, draw_response(family, eta), family=family).lambdas
    assert_allclose(lambdas, np.geomspace(lambdas[0], 1e-4 * lambdas[0], 100))


def assert_loo_matches_refits(X, y, rtol, **options):
    options |= {"l1_ratio": 0, "keep_predictions": True, "keep_fold_errors": True}
    result = penreg.cv(X, y, folds="loo", **options)
    options["lambdas"] = result.lambdas
    expected = penreg.cv(X, y, folds=np.arange(len(y)), **options)
    assert_allclose(result.mean, expected.mean, rtol=rtol)
    assert_allclose(result.se, expected.se, rtol=3 * rtol)
    assert_allclose(result.fold_errors, (y[:, None] - result.predictions) ** 2, 1e-6, 1e-12)


@pytest.mark.parametrize("shape", [(80, 15), (200, 8), (70, 120)])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_ridge_loo_matches_refits_on_skewed_columns(shape, is_weighted):
    Z, y = make_regression(*shape)
    weights = 1 + np.arange(len(y)) % 3 if is_weighted else None
    assert_loo_matches_refits(np.exp(2 * Z), y, 0.02, weights=weights, grid_size=20)


@pytest.mark.parametrize("shape", [(50, 6), (30, 60)])
@pytest.mark.parametrize("sentinel", [1e4, 999_999, 1e9])
def test_ridge_leave_one_out_matches_refits_with_leverage_near_one(shape, sentinel):
    X, y = make_regression(*shape)
    X[11, 4] = sentinel
    assert_loo_matches_refits(X, y, 1e-5, lambdas=[10, 0.1], standardize=False)


def test_ridge_loo_refits_row_that_unpenalized_column_fits():
    X, y = make_regression(80, 5)
    X[:, 4] = np.arange(80) == 3
    options = {"penalty_factors": [1, 1, 1, 1, 0], "lambdas": [10, 0.1], "standardize": False}
    assert_loo_matches_refits(X, y, 1e-8, **options)


def test_cv_keeps_standard_error_when_same_splits_repeat():
    X, y = make_regression(60, 8)
    rows = np.arange(60)
    splits = [(rows[rows % 6 != k], rows[rows % 6 == k]) for k in range(6)]
    assert_allclose(penreg.cv(X, y, folds=splits * 7).se, penreg.cv(X, y, folds=splits).se)


@pytest.mark.parametrize("unit", [1e-120, 1e120])
@pytest.mark.parametrize("options", [{}, {"folds": "loo", "l1_ratio": 0}])
def test_one_standard_error_rule_ignores_large_unit_of_response(unit, options):
    X, y = make_regression(120, 8)
    result, expected = (penreg.cv(X, y * u, rule="1se", **options) for u in (unit, 1))
    assert_allclose(result.se / unit**2, expected.se, rtol=1e-4)
    assert result.index == expected.index


def test_lasso_cv_breaks_misclassification_tie_toward_larger_lambda():
    for seed in range(40):
        X, eta = make_regression(100, 6, seed)
        result = penreg.cv(X, eta > 0, family="binomial", metric="misclassification", grid_size=30)
        assert result.index == np.argmin(np.rint(100 * result.mean))


def assign_folds(y, **options):
    X = make_regression(len(y), 3)[0]
    return penreg.cv(X, y, lambdas=5, keep_predictions=True, **options).fold_of_row


def test_seed_shuffles_twenty_unequal_groups():
    groups = np.repeat(np.arange(20), np.arange(2, 22))
    y = make_regression(len(groups), 3)[1]
    folds = [assign_folds(y, groups=groups, folds=4, seed=seed) for seed in range(8)]
    assert len({(fold[:, None] == fold).tobytes() for fold in folds}) == 8
    assert max(np.ptp(np.bincount(fold)) for fold in folds) <= 6


@pytest.mark.parametrize("groups", [None, np.arange(63) // 3])
@pytest.mark.parametrize("family, value", [("poisson", 2), ("binomial", 1), ("binomial", 0.2)])
@pytest.mark.parametrize("event_rows", [[[4, 31]], [[4, 31, 50], [8, 40], [4, 8, 20, 60]]])
def test_cv_spreads_rare_poisson_events_over_folds(groups, family, value, event_rows):
    Y = np.column_stack([value * np.isin(np.arange(63), rows) for rows in event_rows])
    for seed in range(20):
        fold = assign_folds(Y, family=family, groups=groups, folds=5, seed=seed)
        assert all(len(set(fold[rows])) == len(rows) for rows in event_rows)
        assert np.ptp(np.bincount(fold)) <= (1 if groups is None else 6)


def test_auc_reports_folds_dropped_for_rare_class():
    X = make_regression(50, 4)[0]
    y = np.isin(np.arange(50), [1, 3, 4])
    options = {"family": "binomial", "keep_predictions": True, "keep_fold_errors": True}
    with pytest.warns(penreg.FoldWarning, match=r"folds 0, 2\): the AUC needs both classes"):
        result = penreg.cv(X, y, metric="auc", folds=np.arange(50) % 5, **options)
    assert result.folds == 3
    assert list(result.fold_of_row[:5]) == [-1, 0, -1, 1, 2]
    assert np.array_equal(np.isnan(result.predictions[:, 0]), result.fold_of_row < 0)
    assert_allclose(result.fold_errors.mean(axis=0), result.mean)


def test_cv_excludes_fold_separated_by_unpenalized_column():
    X, eta = make_regression(120, 4)
    X[:, 3] = np.arange(120) < 8
    Y = np.c_[eta > 0, eta > 0.5]
    Y[:8, 0], Y[:8, 1] = np.arange(8) % 2, np.arange(8) != 2
    options = {"family": "binomial", "penalty_factors": [1, 1, 1, 0], "keep_fold_errors": True}
    options |= {"folds": np.arange(120) % 4, "lambdas": [10, 1]}
    with pytest.warns(penreg.FoldWarning, match=r"\(fold 2\): no finite fit.*unpenali"):
        result = penreg.cv(X, Y, **options)
    assert [result[t].folds for t in range(2)] == [4, 3]
    assert_allclose(result[0].mean, penreg.cv(X, Y[:, 0], **options).mean)
    assert_allclose(result[1].fold_errors.mean(axis=0), result[1].mean)


def test_cv_raises_when_most_folds_have_no_finite_fit():
    X, rows = make_regression(40, 3)[0], np.arange(40)
    splits = [(rows[:end], rows[end:]) for end in (10, 20, 35)]
    with pytest.raises(ValueError, match="2 of 3 folds have no finite fit"):
        penreg.cv(X, 1.0 * (rows >= 30), family="poisson", folds=splits)


def test_convergence_warning_names_fold_and_lambda():
    X, eta = make_regression(60, 20)
    with pytest.warns(penreg.ConvergenceWarning, match=r"fold 0 at lambda = 0\.01 "):
        result = penreg.cv(X, eta > 0, family="binomial", lambdas=[1e4, 0.01], max_iterations=2)
    assert list(result.converged) == [True, False]
