"""Multi-output fits: a y of several columns."""

import sys

import numpy as np
import penreg
import pytest
from support import assert_near, make_problem, parametrize_penalty


def make_three_targets(rows, cols):
    X, y = make_problem(rows, cols)
    return X, np.column_stack([y, make_problem(rows, cols, seed=1)[1], X[:, 0] + y / 100])


@parametrize_penalty
@pytest.mark.parametrize("shape", [(80, 10), (30, 60)])
def test_multi_output_cv_matches_separate_cv_per_target(shape, l1_ratio):
    X, Y = make_three_targets(*shape)
    options = {"l1_ratio": l1_ratio, "lambdas": np.geomspace(1e4, 0.01, 13), "tol": 1e-12}
    options |= {"folds": 5, "keep_predictions": True, "keep_fold_errors": True}
    joint = penreg.cv(X, Y, **options)
    assert len(set(joint.lambda_min)) > 1
    for target, y in enumerate(Y.T):
        separate = penreg.cv(X, y, **options)
        for name in ("lambda_min", "coef", "intercept", "mean", "predictions", "fold_errors"):
            assert_near(getattr(joint, name)[target], getattr(separate, name))
            assert_near(getattr(joint[target], name), getattr(separate, name))
        assert_near(joint.predict(X)[:, target], separate.predict(X))
        assert_near(joint.path.coef[target], separate.path.coef)


def test_path_has_leading_target_axis():
    X, Y = make_three_targets(40, 6)
    path = penreg.fit(X, Y, grid_size=7, start=np.zeros((3, 6)))
    assert (path.targets, path.coef.shape, path.predict(X).shape) == (3, (3, 7, 6), (3, 40, 7))
    assert_near(path[-1].coef, penreg.fit(X, Y[:, 2], grid_size=7).coef)
    assert np.array_equal(path.coef_at([6, 1, 3]), path.coef[[0, 1, 2], [6, 1, 3]])
    assert [target_path.targets for target_path in path] == [1, 1, 1]


def test_single_column_y_keeps_target_axis():
    X, y = make_problem(40, 6)
    assert penreg.cv(X, y[:, None]).predict(X).shape == (40, 1)


def test_grids_of_different_lengths_are_separate_arrays():
    X, y = make_problem(60, 6)
    result = penreg.cv(X, np.column_stack([y, y + 1e6 * X[:, 5]]))
    assert len(result.mean[0]) == len(result.path.coef[0]) == 100 < len(result.lambdas[1])
    assert result.coef.shape == (2, 6)


def test_l1_ratio_is_selected_per_target():
    X, y = make_problem(60, 40)
    dense_signal = X.mean(axis=1) + np.random.default_rng(0).normal(0, 0.3, 60)
    result = penreg.cv(X, np.column_stack([y, dense_signal]), l1_ratio=[0, 1])
    assert result.l1_ratio.tolist() == [path.l1_ratio for path in result.path] == [1, 0]


def test_target_selection_errors_are_reported():
    X, Y = make_three_targets(40, 6)
    with pytest.raises(ValueError, match="one target"):
        penreg.fit(X, Y).selected(0)
    with pytest.raises(TypeError, match="target"):
        penreg.fit(X, Y[:, 0])[5]


@pytest.mark.parametrize("function", [penreg.fit, penreg.cv])
def test_per_target_results_are_read_lazily(function):
    X, Y = make_problem(30, 5)[0], make_problem(30, 1000)[0]
    events = []
    sys.setprofile(lambda *event: events.append(event[1]))
    function(X, Y, l1_ratio=0, progress=False)
    sys.setprofile(None)
    assert 0 < events.count("call") < 500
