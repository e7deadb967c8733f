"""Column names, printed summaries and plots."""

import numpy as np
import pandas as pd
import penreg
import pytest
from matplotlib import pyplot
from support import ORTHOGONAL_X, ORTHOGONAL_Y, assert_near, make_problem


@pytest.fixture(params=[penreg.fit, penreg.cv])
def result(request, diabetes):
    return request.param(*diabetes)


@pytest.fixture
def axes():
    figure, axes = pyplot.subplots()
    yield axes
    figure.canvas.draw()
    pyplot.close(figure)


def test_to_pandas_labels_coefficients(result, diabetes):
    named = result.to_pandas()
    assert result.names == tuple(diabetes[0].columns)
    assert np.array_equal(named["bmi"], result.coef[..., 2])


def test_to_pandas_labels_targets(diabetes):
    X, y = diabetes
    result = penreg.cv(X, pd.DataFrame({"raw": y, "log": np.log(y)}))
    assert result.to_pandas().loc["log", "bmi"] == result.coef[1, 2]


def test_predict_selects_columns_by_name(result, diabetes):
    X, _ = diabetes
    shuffled = X[sorted(X.columns)].assign(note="unused")
    assert_near(result.predict(shuffled), result.predict(X.to_numpy()), 1e-12)


def test_predict_rejects_missing_or_duplicate_names(result, diabetes):
    X, _ = diabetes
    with pytest.raises(ValueError, match="'bmi'"):
        result.predict(X.rename(columns={"bmi": "weight"}))
    with pytest.raises(ValueError, match="repeat"):
        result.predict(pd.concat([X, X["age"]], axis=1))


def test_column_options_are_aligned_by_name():
    X = pd.DataFrame(ORTHOGONAL_X, columns=list("abc"))
    factors = pd.Series({"c": 0, "a": 2})
    path = penreg.fit(X, ORTHOGONAL_Y, lambdas=8, penalty_factors=factors, lower={"b": -0.25})
    assert_near(path.coef, [[1, -0.25, 0.5]])
    with pytest.raises(ValueError, match="'d'"):
        penreg.fit(X, ORTHOGONAL_Y, upper={"d": 1})


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (pd.array([1, 2, 3, 4, 5, None, 7, 8], "Int64"), r"5.*3"),
        (list("abcdefgh"), "real numbers"),
        (pd.Categorical([1, 2, 3, 4] * 2), "'last' is category"),
        (pd.date_range("2020-01-01", periods=8), "'last' is datetime"),
    ],
)
def test_non_numeric_column_is_rejected(column, message):
    with pytest.raises(ValueError, match=message):
        penreg.fit(pd.DataFrame(ORTHOGONAL_X).assign(last=column), ORTHOGONAL_Y)


def test_path_repr_shows_subset_of_fits():
    lines = repr(penreg.fit(ORTHOGONAL_X, ORTHOGONAL_Y)).splitlines()
    assert lines[0] == "Gaussian lasso: 100 lambdas, 3 columns"
    assert lines[2].split()[:4] == ["0", "24", "0", "0.0%"]
    assert lines[-1].split()[:4] == ["99", "0.0024", "3", "99.5%"]


def test_cv_repr_shows_both_rules_and_named_coefficients(diabetes):
    result = penreg.cv(*diabetes, rule="1se")
    rows = {line.split()[0]: line.split()[1:] for line in repr(result).splitlines() if line}
    assert float(rows["min"][0]) == pytest.approx(result.lambda_min, 1e-4)
    assert rows["1se"][0] == "*"
    assert float(rows["bmi"][0]) == pytest.approx(result.coef[2], 1e-4)
    assert "age" not in rows


def test_repr_is_truncated_for_many_columns_or_targets():
    X, y = make_problem(30, 500)
    assert "and 485 smaller" in repr(penreg.cv(X, y, l1_ratio=0))
    assert repr(penreg.cv(X[:, :5], X, l1_ratio=0)).startswith("CrossValidation of 500 targets")


def test_path_plot_draws_all_columns_and_labels_largest(diabetes, axes):
    path = penreg.fit(*diabetes)
    unlabeled, *named = path.plot(axes, labels=3).lines
    names = [text.get_text() for text in axes.get_legend().get_texts()]
    assert names == ["s5", "s4", "sex"]
    assert np.array_equal(named[0].get_ydata(), path.to_pandas()["s5"])
    assert np.isfinite(unlabeled.get_ydata()).sum() == 7 * 100


def test_cv_plot_draws_curve_error_bars_and_both_rules(diabetes, axes):
    result = penreg.cv(*diabetes)
    curve, min_line, one_se_line = result.plot(axes).lines
    error_bars = np.array(axes.collections[0].get_segments())[:, :, 1]
    assert np.array_equal(curve.get_ydata(), result.mean)
    assert_near(error_bars[:, 1] - error_bars[:, 0], 2 * result.se)
    assert (min_line.get_xdata()[0], one_se_line.get_xdata()[0]) == (
        result.lambda_min,
        result.lambda_1se,
    )


def test_plot_and_repr_support_lambda_zero_and_single_split(axes):
    result = penreg.cv(
        ORTHOGONAL_X, ORTHOGONAL_Y, folds=[(range(6), range(6, 8))], lambdas=[1, 0, 8]
    )
    assert result.plot(axes).lines[0].get_xdata().tolist() == [8, 1, 0]
    assert axes.get_xscale() == "symlog"
    assert "1se" not in repr(result)
