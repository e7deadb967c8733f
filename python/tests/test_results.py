"""Classes, excluded folds, summaries and plots of results."""

import datetime

import numpy as np
import pandas as pd
import penreg
import pytest
from matplotlib import pyplot
from support import make_problem


@pytest.fixture
def ax():
    figure, axes = pyplot.subplots()
    yield axes
    pyplot.close(figure)


@pytest.mark.parametrize(
    "classes",
    [
        ("no", "yes"),
        (-1, 1),
        (0, 1),
        (1.5, 2.5),
        (False, True),
        (datetime.date(2024, 1, 1), datetime.date(2025, 1, 1)),
    ],
)
def test_class_predictions_use_labels_before_and_after_serialization(classes):
    X, y = make_problem(80, 4, "binomial")
    labels = np.array(classes)
    result = penreg.cv(X, labels[y.astype(int)], family="binomial")
    for model in (result, result.path):
        expected = labels[(model.predict(X) > 0.5).astype(int)]
        loaded = type(model).from_bytes(model.to_bytes())
        assert model.classes == classes
        assert repr(loaded.classes) == repr(model.classes)
        assert np.array_equal(model.predict(X, scale="class"), expected)
        assert np.array_equal(loaded.predict(X, scale="class"), expected)


def test_proportions_and_several_targets_have_classes_0_and_1():
    X, y = make_problem(80, 4, "binomial")
    result = penreg.cv(X, np.c_[0.1 + 0.8 * y, 1 - y], family="binomial")
    assert result.classes == result[1].classes == (0, 1)
    assert np.array_equal(result.predict(X, scale="class"), result.predict(X) > 0.5)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_other_families_have_no_classes(family):
    X, y = make_problem(40, 4, family)
    result = penreg.cv(X, y, family=family)
    assert result.classes is result.path.classes is None
    with pytest.raises(ValueError, match="binomial"):
        result.predict(X, scale="class")


def make_one_auc_fold():
    """Ten groups of six rows, of which only the first has both classes."""
    X, _ = make_problem(60, 5)
    y = np.repeat([0, 1] * 5, 6)
    y[0] = 1
    return X + y[:, None], y, {"groups": np.arange(60) // 6, "family": "binomial", "metric": "auc"}


def test_repr_and_plot_support_single_auc_fold(ax):
    X, y, options = make_one_auc_fold()
    with pytest.warns(penreg.FoldWarning, match="AUC|class") as recorded:
        result = penreg.cv(X, y, **options)
    assert recorded[0].filename == __file__
    assert result.folds == 1
    assert np.isnan(result.se).all()
    assert "AUC" in repr(result)
    assert "1se" not in repr(result)
    result.plot(ax).figure.canvas.draw()


@pytest.mark.filterwarnings("ignore::penreg.FoldWarning")
def test_targets_may_exclude_different_folds(ax):
    X, y, options = make_one_auc_fold()
    Y = np.c_[np.arange(60) % 2, y]
    result = penreg.cv(X, Y, keep_fold_errors=True, **options)
    for model in (result, penreg.CrossValidation.from_bytes(result.to_bytes())):
        assert np.array_equal(model.folds, [10, 1])
        for target in range(2):
            assert model[target].folds == model.folds[target]
            errors = model[target].fold_errors
            assert np.allclose(np.nanmean(errors, axis=0), model[target].mean)
            assert "AUC" in repr(model[target])
            model[target].plot(ax)
    with pytest.raises(ValueError, match=r"standard.error"):
        result.with_rule("1se")


def test_converged_flags_lambdas_of_nonconverged_folds():
    X, y = make_problem(60, 20)
    with pytest.warns(penreg.ConvergenceWarning):
        result = penreg.cv(X, y, lambdas=[1e6, 0.1], max_iterations=1, solver="descent")
    assert result.converged.dtype == bool
    assert result.converged.tolist() == [True, False]
    assert penreg.CrossValidation.from_bytes(result.to_bytes()).converged.tolist() == [True, False]


def test_plot_renders_column_names_literally(ax):
    X, y = make_problem(40, 3)
    names = ["_hidden", r"cost $\undefined{$", "$5 to $10"]
    penreg.fit(pd.DataFrame(X, columns=names), y).plot(ax).figure.canvas.draw()
    assert {text.get_text() for text in ax.get_legend().get_texts()} == set(names)


def test_indices_beyond_64_bits_are_rejected():
    X, y = make_problem(40, 3)
    path = penreg.fit(X, np.c_[y, y])
    for call in (
        path.__getitem__,
        path.coef_at,
        path[0].selected,
        lambda k: path.predict(X, index=k),
    ):
        with pytest.raises(IndexError):
            call(2**64 + 1)
