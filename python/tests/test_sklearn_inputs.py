"""The estimators treat responses, frames and routed metadata as scikit-learn does."""

import numpy as np
import pandas as pd
import penreg.sklearn
import pytest
import sklearn
from sklearn import linear_model
from sklearn.metrics import make_scorer, mean_squared_error
from sklearn.model_selection import GroupKFold
from support import assert_near, make_problem

X, Y = make_problem(60, 3)
FRAME = pd.DataFrame(X, columns=list("abc"))


def assert_matches_sklearn(name, options, *inputs, **params):
    if "Ridge" not in name:
        options = options | {"tol": 1e-12, "max_iter": 10**5}
    actual, expected = (
        getattr(module, name)(**options).fit(*inputs, **params)
        for module in (penreg.sklearn, linear_model)
    )
    assert_near(actual.coef_, expected.coef_, 1e-4)
    if name == "RidgeCV":
        assert_near(actual.best_score_, expected.best_score_)


@pytest.mark.parametrize("y", [Y > 1, (20 * abs(Y)).astype(np.uint8)])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("RidgeCV", {"cv": 5}),
        ("RidgeCV", {}),
        ("RidgeCV", {"cv": 3, "scoring": "r2"}),
        ("Ridge", {}),
        ("Lasso", {"alpha": 0.01}),
        ("ElasticNet", {"alpha": 0.1}),
        ("LassoCV", {}),
        ("ElasticNetCV", {}),
    ],
)
def test_estimators_accept_boolean_and_integer_response(name, options, y):
    assert_matches_sklearn(name, options, X, y)


def test_reordered_index_is_matched_by_position():
    assert_matches_sklearn("RidgeCV", {"cv": 3, "scoring": "r2"}, FRAME, pd.Series(Y)[::-1])


def test_ridge_cv_passes_frame_to_scorer():
    def compute_score(model, frame, y):
        return -np.average((y - model.predict(frame)).abs(), weights=frame["a"] ** 2)

    assert_matches_sklearn("RidgeCV", {"cv": 3, "scoring": compute_score}, FRAME, pd.Series(Y))


@pytest.mark.parametrize(
    ("folds", "params"),
    [
        (None, {}),
        (3, {}),
        (3, {"sample_weight": 1.0 + np.arange(60) % 3}),
        (GroupKFold(3), {"groups": np.arange(60) % 7}),
    ],
)
def test_ridge_cv_routes_aliased_weights_to_scorer_only(folds, params):
    with sklearn.config_context(enable_metadata_routing=True):
        scorer = make_scorer(mean_squared_error, greater_is_better=False)
        options = {"cv": folds, "scoring": scorer.set_score_request(sample_weight="w")}
        assert_matches_sklearn("RidgeCV", options, X, Y, w=np.arange(60.0), **params)
