"""Logistic and Poisson regression."""

import numpy as np
import penreg
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from support import (
    ORTHOGONAL_X,
    ORTHOGONAL_Y,
    assert_near,
    fit_coefficients,
    make_problem,
    make_splits,
)

INVERSE_LINKS = {"binomial": expit, "poisson": np.exp}


@pytest.mark.parametrize("family", INVERSE_LINKS)
@pytest.mark.parametrize("shape", [(200, 8), (40, 300)])
def test_default_path_satisfies_kkt_conditions(family, shape):
    X, y = make_problem(*shape, family)
    path = penreg.fit(X, y, family=family)
    link = path.coef @ X.T + path.intercept[:, None]
    assert_near(path.predict(X, scale="link"), link.T, 1e-12)
    assert_near(path.predict(X), INVERSE_LINKS[family](link.T), 1e-12)
    scaled_neg_gradient = (
        (y - INVERSE_LINKS[family](link))
        @ (X - X.mean(axis=0))
        / X.std(axis=0)
        / path.lambdas[:, None]
    )
    kkt_violation = np.where(
        path.coef == 0,
        np.abs(scaled_neg_gradient) - 1,
        np.abs(scaled_neg_gradient - np.sign(path.coef)),
    )
    assert (len(path.lambdas), path.family) == (100, family)
    assert kkt_violation.max() < 1e-3


def test_penalized_fit_of_separable_classes_is_finite():
    actual = fit_coefficients(ORTHOGONAL_X, ORTHOGONAL_X[:, 0] == 1, 8e-6, family="binomial")
    assert_near(actual, [0, np.log(999_999), 0, 0], 1e-4)


@pytest.mark.parametrize(
    ("family", "y", "lam"),
    [("binomial", ORTHOGONAL_X[:, 0] == 1, 0), ("binomial", [1] * 8, 1), ("poisson", [0] * 8, 1)],
)
def test_problem_without_finite_fit_raises_no_solution_error(family, y, lam):
    with pytest.raises(penreg.NoSolutionError):
        penreg.fit(ORTHOGONAL_X, y, family=family, lambdas=lam)


@pytest.mark.parametrize("seed", range(10))
def test_two_rare_events_are_assigned_to_different_folds(seed):
    X, score = make_problem(200, 4)
    y = score.argsort().argsort() >= 198
    options = {"folds": 2, "seed": seed, "lambdas": [3, 1], "keep_predictions": True}
    result = penreg.cv(X, y, family="binomial", **options)
    assert sorted(result.fold_of_row[y]) == [0, 1]
    assert np.isfinite(result.mean).all()


def test_classification_metrics_match_out_of_fold_predictions():
    X, y = make_problem(120, 5, "binomial")
    options = {"family": "binomial", "folds": np.arange(120) % 3, "lambdas": 2}
    misclassification = penreg.cv(
        X, y, metric="misclassification", keep_predictions=True, **options
    )
    probabilities = misclassification.predictions[:, 0]
    fold_aucs = [
        roc_auc_score(y[test], probabilities[test]) for _, test in make_splits(options["folds"])
    ]
    assert_near(misclassification.mean, [np.mean((probabilities > 0.5) != y)])
    assert_near(penreg.cv(X, y, metric="auc", **options).mean, [1 - np.mean(fold_aucs)])


def test_poisson_fit_accepts_large_and_zero_counts():
    large_counts = np.rint(np.exp(20 + 5 * ORTHOGONAL_X[:, 0]))
    assert_near(fit_coefficients(ORTHOGONAL_X, large_counts, 0, family="poisson"), [20, 5, 0, 0])
    small_counts = [0, 3, 0, 1, 8, 0, 4, 4]  # means of 1 and 4
    assert_near(
        fit_coefficients(ORTHOGONAL_X[:, :1], small_counts, 0, family="poisson"),
        [np.log(2), -np.log(2)],
    )


def test_offset_is_used_in_fit_and_required_in_predict():
    exposure = np.log(np.arange(1, 9))
    y = np.exp(exposure + 1 + ORTHOGONAL_X[:, 1] / 2)
    path = penreg.fit(ORTHOGONAL_X, y, family="poisson", offset=exposure, lambdas=0, tol=1e-12)
    assert path.has_offset
    assert_near(np.append(path.intercept, path.coef), [1, 0, 0.5, 0])
    assert_near(path.predict(ORTHOGONAL_X, offset=exposure, index=0), y)
    with pytest.raises(ValueError, match="offset"):
        path.predict(ORTHOGONAL_X)


@pytest.mark.parametrize(("family", "value"), [("binomial", 2), ("poisson", -1)])
def test_response_outside_family_domain_is_reported_with_index(family, value):
    y = 1.0 * (ORTHOGONAL_Y > 5)
    y[6] = value
    with pytest.raises(ValueError, match="6"):
        penreg.fit(ORTHOGONAL_X, y, family=family)
