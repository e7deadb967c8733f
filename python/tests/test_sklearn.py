"""penreg.sklearn against scikit-learn's checks and against its own estimators."""

import numpy as np
import penreg.sklearn as penreg_sklearn
import pytest
import sklearn
from scipy import sparse
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import assert_near, make_problem

ALPHAS = [0.03, 30, 0.3, 3]
CASES = [
    ("Lasso", {"alpha": 0.1}),
    ("Lasso", {"alpha": 0.1, "positive": True, "fit_intercept": False}),
    ("ElasticNet", {"alpha": 0.2, "l1_ratio": 0.3}),
    ("Ridge", {"alpha": 7}),
    ("Ridge", {"fit_intercept": False}),
    ("RidgeCV", {}),
    ("RidgeCV", {"alphas": ALPHAS, "store_cv_results": True}),
    ("RidgeCV", {"alphas": ALPHAS, "store_cv_results": True, "scoring": "r2"}),
    ("RidgeCV", {"alphas": ALPHAS, "alpha_per_target": True}),
    ("RidgeCV", {"alphas": ALPHAS, "alpha_per_target": True, "scoring": "r2"}),
    ("RidgeCV", {"alphas": ALPHAS, "cv": 4}),
    ("RidgeCV", {"alphas": ALPHAS, "cv": 4, "scoring": "neg_mean_absolute_error"}),
    ("LassoCV", {"alphas": 20, "eps": 0.01}),
    ("LassoCV", {"alphas": ALPHAS, "cv": 3, "fit_intercept": False}),
    ("ElasticNetCV", {"alphas": 10, "l1_ratio": [0.2, 0.9]}),
    ("ElasticNetCV", {"alphas": ALPHAS, "l1_ratio": [0.2, 0.9], "positive": True}),
]
SOLVER_DETAILS = {"n_iter_", "dual_gap_", "solver_"}


def create_estimator_pair(name, **parameters):
    """Return penreg's estimator at its defaults, and scikit-learn's at a tight tolerance."""
    tight_tolerance = {} if name == "RidgeCV" else {"tol": 1e-13, "max_iter": 10**6}
    return getattr(penreg_sklearn, name)(**parameters), getattr(linear_model, name)(
        **parameters, **tight_tolerance
    )


def assert_same_attributes(actual, expected):
    names = {name for name in vars(expected) if name.endswith("_")}
    assert {name for name in vars(actual) if name.endswith("_")} == names
    for name in names - SOLVER_DETAILS:
        assert_near(getattr(actual, name), getattr(expected, name), 1e-4)
    for name in names & {"dual_gap_"}:
        assert np.shape(getattr(actual, name)) == np.shape(getattr(expected, name))


@parametrize_with_checks([getattr(penreg_sklearn, name)() for name in penreg_sklearn.__all__])
def test_estimator_passes_sklearn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("data", ["tall", "wide", "weighted", "sparse", "column", "targets"])
@pytest.mark.parametrize(("name", "parameters"), CASES, ids=str)
def test_fitted_attributes_match_sklearn(name, parameters, data):
    X, y = make_problem(31, 45) if data == "wide" else make_problem(62, 9)
    X = X.clip(-0.5) + 0.5
    weights = 0.5 + np.arange(len(y)) % 3 if data == "weighted" else None
    columns = 3 if "alpha_per_target" in parameters else {"column": 1, "targets": 3}.get(data)
    if columns and name not in ("LassoCV", "ElasticNetCV"):
        y = np.column_stack([y, y % 1, X[:, 4] + y / 9][:columns])
    actual, expected = create_estimator_pair(name, **parameters)
    actual.fit(sparse.csr_array(X) if data == "sparse" else X, y, sample_weight=weights)
    expected.fit(X, y, sample_weight=weights)
    assert_same_attributes(actual, expected)
    assert_near(actual.predict(X), expected.predict(X), 1e-4)


def test_ridge_accepts_alpha_per_target():
    X, y = make_problem(40, 6)
    Y = np.column_stack([y, -y, y**2])
    assert_same_attributes(
        *(
            estimator.fit(X, Y)
            for estimator in create_estimator_pair("Ridge", alpha=np.array([9, 1, 9]))
        )
    )


def test_ridge_keeps_coefficients_positive():
    actual, expected = (
        estimator.fit(*make_problem(40, 6))
        for estimator in create_estimator_pair("Ridge", positive=True)
    )
    assert actual.coef_.min() == 0
    assert_same_attributes(actual, expected)


@pytest.mark.parametrize("name", ["Ridge", "Lasso", "ElasticNet"])
def test_pipeline_grid_search_selects_same_alpha(name, diabetes):
    grid = {f"{name.lower()}__alpha": [0.01, 1, 100]}
    actual, expected = (
        GridSearchCV(make_pipeline(StandardScaler(), estimator), grid).fit(*diabetes)
        for estimator in create_estimator_pair(name)
    )
    assert actual.best_params_ == expected.best_params_
    assert_near(actual.cv_results_["mean_test_score"], expected.cv_results_["mean_test_score"])


@pytest.mark.parametrize("name", ["LassoCV", "RidgeCV"])
def test_groups_and_weights_are_routed(name):
    X, y = make_problem(60, 6)
    estimators, groups = (
        create_estimator_pair(name, cv=GroupKFold(3), alphas=ALPHAS),
        np.arange(60) % 7,
    )
    with pytest.raises(ValueError, match="enable_metadata_routing"):
        estimators[0].fit(X, y, groups=groups)
    with sklearn.config_context(enable_metadata_routing=True):
        metadata = {"groups": groups, "sample_weight": 1 + groups % 2}
        assert_same_attributes(*(estimator.fit(X, y, **metadata) for estimator in estimators))


def test_nonconverged_fit_gives_sklearn_warning_and_absolute_gap():
    X, y = make_problem(40, 60)

    def compute_objective(model):
        return np.mean((model.predict(X) - y) ** 2) / 2 + 0.01 * np.abs(model.coef_).sum()

    with pytest.warns(ConvergenceWarning):
        nonconverged = penreg_sklearn.Lasso(0.01, max_iter=1).fit(X, y)
    excess = compute_objective(nonconverged) - compute_objective(
        penreg_sklearn.Lasso(0.01).fit(X, y)
    )
    assert 0 < excess <= nonconverged.dual_gap_ <= compute_objective(nonconverged) * (1 + 1e-9)


def test_warm_start_reduces_iterations():
    X, y = make_problem(40, 60)
    model = penreg_sklearn.Lasso(0.01, warm_start=True)
    assert model.fit(X, y).n_iter_ > model.fit(X, y).n_iter_


def test_feature_names_are_checked_and_reset_on_refit(diabetes):
    X, y = diabetes
    model = penreg_sklearn.Lasso().fit(X, y)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(X[X.columns[::-1]])
    assert not hasattr(model.fit(X.to_numpy(), y.to_numpy()), "feature_names_in_")


@pytest.mark.parametrize("parameters", [{"alpha": -1}, {"selection": "best"}, {"positive": "no"}])
def test_invalid_parameter_is_named_in_error(parameters):
    with pytest.raises(ValueError, match=f"'{next(iter(parameters))}' parameter of Lasso"):
        penreg_sklearn.Lasso(**parameters).fit(*make_problem(20, 3))
