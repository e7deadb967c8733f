"""Cross-validation: errors, lambda selection and every fold type."""

import numpy as np
import penreg
import pytest
from sklearn.model_selection import GroupKFold, ShuffleSplit, TimeSeriesSplit
from support import (
    NO_PREPROCESSING,
    ORTHOGONAL_X,
    ORTHOGONAL_Y,
    assert_near,
    compute_cv_by_refitting,
    fit_coefficients,
    make_problem,
    make_splits,
    parametrize_penalty,
)

LAMBDAS = np.geomspace(300, 1, 12)


@parametrize_penalty
@pytest.mark.parametrize("shape", [(63, 8), (33, 70)])
def test_errors_and_selection_match_separate_fits(l1_ratio, shape):
    X, y = make_problem(*shape)
    X[:5] *= 4  # so that each fold has its own column scales
    labels, options = (
        np.arange(len(y)) % 5,
        {"lambdas": LAMBDAS, "l1_ratio": l1_ratio, "tol": 1e-12},
    )
    result = penreg.cv(X, y, folds=labels, keep_fold_errors=True, **options)
    errors, mean, se = compute_cv_by_refitting(X, y, make_splits(labels), **options)
    assert_near(result.fold_errors, errors)
    assert_near(result.mean, mean)
    assert_near(result.se, se)
    best = np.argmin(mean)
    index_1se = np.argmax(mean <= mean[best] + se[best])
    assert (result.lambda_min, result.lambda_1se) == (LAMBDAS[best], LAMBDAS[index_1se])
    for model, index in ((result, best), (result.with_rule("1se"), index_1se)):
        expected = fit_coefficients(X, y, LAMBDAS[index], l1_ratio=l1_ratio)
        assert model.index == index
        assert_near([model.intercept, *model.coef], expected)
        assert_near(model.predict(X), expected[0] + X @ expected[1:])


def test_ridge_errors_match_normal_equations():
    X, y = make_problem(60, 25)
    labels, lambdas = np.arange(60) // 12, [0.01, 1, 50, 500]
    expected = np.zeros(4)
    for train, test in make_splits(labels):
        gram, xty = X[train].T @ X[train], y[train] @ X[train]
        coef = np.array([np.linalg.solve(gram + lam * np.eye(25), xty) for lam in lambdas])
        expected += ((coef @ X[test].T - y[test]) ** 2).sum(axis=1) / 60
    actual = penreg.cv(X, y, folds=labels, lambdas=lambdas, l1_ratio=0, **NO_PREPROCESSING).mean
    assert_near(actual, expected, 1e-9)


@pytest.mark.parametrize("shape", [(30, 6), (20, 50)])
def test_closed_form_leave_one_out_is_accurate_at_tiny_lambda(shape):
    X, y = make_problem(*shape)
    options = {"lambdas": [10, 1e-3, 1e-15], "l1_ratio": 0, "standardize": False}
    _, mean, _ = compute_cv_by_refitting(X, y, make_splits(np.arange(len(y))), **options)
    assert_near(penreg.cv(X, y, folds="loo", **options).mean, mean)


def test_absolute_error_matches_refits():
    X, y = make_problem(40, 5)
    labels = np.arange(40) % 3
    result = penreg.cv(X, y, folds=labels, lambdas=LAMBDAS, metric="absolute")
    assert result.metric == "absolute"
    assert_near(
        result.mean, compute_cv_by_refitting(X, y, make_splits(labels), np.abs, lambdas=LAMBDAS)[1]
    )


def test_tied_errors_select_larger_lambda():
    result = penreg.cv(*make_problem(40, 5), lambdas=[1e7, 1e8, 1e6])
    assert (result.lambda_min, result.at_edge) == (1e8, 1)


def test_default_grid_is_extended_for_dominant_column():
    X, y = make_problem(60, 6)
    result = penreg.cv(X, y + 1e6 * X[:, -1])
    assert len(result.lambdas) > 100
    assert result.mean.min() < 2


def test_l1_ratio_search_keeps_candidates_and_reports_best():
    X, y = make_problem(50, 40)
    search = penreg.cv(X, y, l1_ratio=[0, 1, 0.3], rule="1se")
    separate = [penreg.cv(X, y, l1_ratio=ratio, rule="1se") for ratio in (0, 1, 0.3)]
    best = min(separate, key=lambda result: result.mean.min())
    assert search.l1_ratio == best.l1_ratio
    assert_near(search.coef, best.coef)
    candidates = search.candidates
    del search  # the candidates keep its memory alive
    for candidate, expected in zip(candidates, separate, strict=True):
        assert_near(candidate.mean, expected.mean)


def test_out_of_fold_predictions_match_refits():
    X, y = make_problem(45, 6)
    result = penreg.cv(X, y, folds=4, lambdas=LAMBDAS, keep_predictions=True)
    assert sorted(np.bincount(result.fold_of_row)) == [11, 11, 11, 12]
    for train, test in make_splits(result.fold_of_row):
        expected = penreg.fit(X[train], y[train], lambdas=LAMBDAS).predict(X[test])
        assert_near(result.predictions[test], expected)


@pytest.mark.parametrize("name", ["predictions", "fold_errors"])
def test_field_that_was_not_kept_raises(name):
    with pytest.raises(ValueError, match=r"(?i)keep|kept"):
        getattr(penreg.cv(ORTHOGONAL_X, ORTHOGONAL_Y), name)


def test_default_fold_count_is_min_of_ten_and_row_count():
    assert penreg.cv(*make_problem(30, 3)).folds == 10
    assert penreg.cv(ORTHOGONAL_X, ORTHOGONAL_Y).folds == 8


def test_default_fold_count_is_capped_by_groups_with_weight():
    X, y = make_problem(60, 3)
    groups = np.arange(60) % 12
    assert penreg.cv(X, y, groups=groups).folds == 10
    assert penreg.cv(X, y, groups=groups, weights=groups < 4).folds == 4
    with pytest.raises(ValueError, match="groups"):
        penreg.cv(X, y, groups=np.zeros(60))


def test_seed_determines_folds():
    first, repeated, other = (
        penreg.cv(*make_problem(30, 3), seed=seed).mean[50] for seed in (1, 1, 2)
    )
    assert first == repeated != other


@pytest.mark.parametrize(("folds", "count"), [(3, 3), (None, 7), (GroupKFold(4), 4)])
def test_group_stays_in_one_fold(folds, count):
    groups = np.array(list("abcdefg") * 6)
    result = penreg.cv(*make_problem(42, 4), folds=folds, groups=groups, keep_predictions=True)
    assert result.folds == count
    assert len(set(zip(groups, result.fold_of_row, strict=True))) == 7


@parametrize_penalty
def test_forward_folds_match_time_series_split(l1_ratio):
    X, y = make_problem(93, 7)
    splits = list(TimeSeriesSplit(4, gap=3).split(X))
    options = {"lambdas": [30, 3], "l1_ratio": l1_ratio}
    _, mean, _ = compute_cv_by_refitting(X, y, splits, **options)
    for folds in (penreg.Forward(4, gap=3), splits):
        assert_near(penreg.cv(X, y, folds=folds, **options).mean, mean, 1e-4)


LABELS = np.arange(30) % 3
FOLD_FORMATS = {
    "list": LABELS.tolist,
    "strings": lambda: np.array(["x", "y", "z"])[LABELS],
    "floats": lambda: LABELS / 2,
    "splits": lambda: make_splits(LABELS),
    "generator": lambda: iter(make_splits(LABELS)),
    "masks": lambda: [(np.not_equal(LABELS, k), np.equal(LABELS, k)) for k in range(3)],
}


@pytest.mark.parametrize("name", FOLD_FORMATS)
def test_equivalent_fold_formats_give_same_errors(name):
    X, y = make_problem(30, 4)
    assert_near(
        penreg.cv(X, y, folds=FOLD_FORMATS[name]()).mean, penreg.cv(X, y, folds=LABELS).mean
    )


def test_splitter_folds_may_overlap():
    X, y = make_problem(40, 4)
    splitter = ShuffleSplit(6, test_size=15, random_state=0)
    _, mean, _ = compute_cv_by_refitting(X, y, list(splitter.split(X)), lambdas=LAMBDAS)
    assert_near(penreg.cv(X, y, folds=splitter, lambdas=LAMBDAS).mean, mean)


def test_single_split_has_minimum_but_no_standard_error():
    X, y = make_problem(60, 5)
    options = {"folds": [(range(40), range(40, 60))], "lambdas": [1e4, 1]}
    result = penreg.cv(X, y, **options)
    assert (result.lambda_min, result.at_edge) == (1, -1)
    assert np.isnan(result.se).all()
    with pytest.raises(ValueError, match="split"):
        penreg.cv(X, y, rule="1se", **options)


def test_zero_weight_fold_is_not_scored():
    X, y = make_problem(30, 5)
    has_weight = LABELS != 1
    result = penreg.cv(X, y, folds=LABELS, weights=has_weight, lambdas=LAMBDAS)
    assert result.folds == 2
    assert_near(
        result.mean,
        penreg.cv(X[has_weight], y[has_weight], folds=LABELS[has_weight], lambdas=LAMBDAS).mean,
    )


@pytest.mark.parametrize(
    "options",
    [
        {"folds": 0},
        {"folds": 1},
        {"folds": 9},
        {"folds": 2.5},
        {"folds": "all"},
        {"folds": [0, 1]},
        {"folds": [0, 1] * 3 + [0, np.nan]},
        {"folds": [([0, 1], [8])]},
        {"folds": [([0.5], [1])]},
        {"folds": "loo", "groups": [0, 1] * 4},
        {"rule": "best"},
        {"metric": "auc"},
        {"l1_ratio": [0.5, 1.5]},
    ],
    ids=str,
)
def test_invalid_cv_options_are_rejected(options):
    with pytest.raises(ValueError):
        penreg.cv(ORTHOGONAL_X, ORTHOGONAL_Y, **options)


def test_unknown_option_is_rejected():
    with pytest.raises(TypeError, match="alpha"):
        penreg.cv(ORTHOGONAL_X, ORTHOGONAL_Y, alpha=0.5)
