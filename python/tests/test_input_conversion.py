"""Tables, class labels, scalars, row order and integer arguments."""

import datetime
import decimal
import pickle

import numpy as np
import pandas as pd
import penreg
import polars as pl
import pyarrow as pa
import pytest
from penreg._data import Data
from penreg._labels import Labels
from scipy import sparse
from support import assert_near, fit_coefficients, make_problem, run_python

X, Y = make_problem(60, 3)
IS_EVENT = make_problem(60, 3, "binomial")[1] == 1
COLUMNS = dict(zip("abc", X.T.copy(), strict=True))
TABLE_TYPES = [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch]
parametrize_table_type = pytest.mark.parametrize("create_table", TABLE_TYPES)
parametrize_container = pytest.mark.parametrize(
    "create_vector",
    [
        list,
        np.array,
        lambda values: np.array(values, object),
        pd.Series,
        pd.Categorical,
        lambda values: pd.Series(values).convert_dtypes(),
        pl.Series,
        pa.array,
        lambda values: pa.chunked_array([values]).dictionary_encode(),
    ],
)


def test_elastic_net_is_equivariant_to_response_unit():
    dollars, cents = (penreg.fit(X, unit * Y, l1_ratio=0.5, tol=1e-12) for unit in (1, 100))
    assert_near(cents.coef, 100 * dollars.coef)


def test_numpy_input_imports_no_table_library():
    code = "import sys, penreg; penreg.fit([[1], [2], [4]], list('aba'), family='binomial')"
    assert run_python(code + "; print({'narwhals', 'pandas'} & set(sys.modules))") == "set()\n"


def test_pandas_frame_is_not_copied():
    frame = pd.DataFrame(X, columns=list("abc"))
    assert np.shares_memory(Data(frame).handle.borrowed[0], frame.to_numpy())


@parametrize_table_type
@pytest.mark.parametrize("create_new_table", TABLE_TYPES)
def test_predict_accepts_new_arrow_table(create_table, create_new_table):
    path = penreg.fit(create_table(COLUMNS), Y, lambdas=1)
    new_table = create_new_table({"note": ["x"] * 60} | dict(reversed(COLUMNS.items())))
    assert path.names == ("a", "b", "c")
    assert_near(path.predict(new_table), penreg.fit(X, Y, lambdas=1).predict(X))
    moments = penreg.Moments().add(create_table(COLUMNS), Y).add(new_table, Y)
    assert_near(penreg.fit(moments, lambdas=2).coef, path.coef, 1e-3)


@parametrize_table_type
def test_mixed_numeric_columns_are_converted(create_table):
    extra = {
        "flag": IS_EVENT,
        "large": 2**60 + np.arange(60) * 2**50 + 1,
        "price": [decimal.Decimal(index % 7) / 4 for index in range(60)],
    }
    expected = np.column_stack([X, *extra.values()]).astype(float)
    assert_near(
        fit_coefficients(create_table(COLUMNS | extra), Y, 1), fit_coefficients(expected, Y, 1)
    )


@parametrize_table_type
@pytest.mark.parametrize(
    "value",
    [
        "02134",
        b"12",
        datetime.date(2024, 1, 1),
        datetime.datetime(2024, 1, 1),
        datetime.timedelta(1),
    ],
)
def test_text_and_date_columns_are_rejected_by_name(create_table, value):
    table = create_table(COLUMNS | {"extra": [value] * 60})
    for arguments in ((table, Y), (X, table)):
        with pytest.raises(ValueError, match="'extra'"):
            penreg.fit(*arguments)


@parametrize_table_type
@pytest.mark.parametrize("value", [True, 3, 0.5])
def test_null_is_rejected_with_its_index(create_table, value):
    with pytest.raises(ValueError, match=r"59.*3"):
        penreg.fit(create_table(COLUMNS | {"extra": [value] * 59 + [None]}), Y)


@pytest.mark.parametrize("values", [["02134", "94110"], ["red", "blue"], [1.5, "2"]])
def test_object_column_of_text_is_rejected_by_name(values):
    frame = pd.DataFrame(COLUMNS).assign(postcode=pd.Series(values * 30, dtype=object))
    with pytest.raises(ValueError, match="'postcode'"):
        penreg.fit(frame, Y)
    with pytest.raises(ValueError, match="column 3"):
        penreg.fit(frame.to_numpy(), Y)


@parametrize_container
@pytest.mark.parametrize("name", ["y", "weights", "offset"])
def test_numeric_text_is_rejected_in_vectors(create_vector, name):
    with pytest.raises(ValueError, match=f"{name} must hold real numbers"):
        penreg.fit(X, **{"y": Y, name: create_vector(["1", "2"] * 30)})


def test_lazy_frame_is_rejected():
    with pytest.raises(ValueError, match="collect"):
        penreg.fit(pl.LazyFrame(COLUMNS), Y)


def test_predict_rejects_wider_frame_with_default_labels():
    path = penreg.fit(pd.DataFrame(X), Y)
    assert path.names is None
    legacy_path = pickle.loads(pickle.dumps(penreg.Path(path._handle, Labels((0, 1, 2)))))
    for model in (path, legacy_path, penreg.cv(pd.DataFrame(X), Y)):
        assert_near(model.predict(pd.DataFrame(COLUMNS)), model.predict(X))
        with pytest.raises(ValueError, match="columns"):
            model.predict(pd.DataFrame(np.c_[Y, X]))


def test_default_labels_are_positions():
    path = penreg.fit(pd.DataFrame(COLUMNS), Y)
    assert_near(path.predict(pd.DataFrame(X)), path.predict(X))
    expected = fit_coefficients(X, Y, 30, penalty_factors=[1, 1, 0])
    assert_near(
        fit_coefficients(pd.DataFrame(X), Y, 30, penalty_factors=pd.Series({2: 0})), expected
    )
    assert_near(fit_coefficients(X, Y, 30, penalty_factors={2: 0}), expected)


@pytest.mark.parametrize("name", ["y", "weights", "offset", "groups", "folds"])
def test_reordered_index_is_rejected(name):
    frame, values = pd.DataFrame(COLUMNS).sort_values("c"), pd.Series(1 + np.arange(60) % 4)
    with pytest.raises(ValueError, match=f"{name} and X have the same index labels"):
        penreg.cv(frame, **{"y": Y, name: values})
    expected = penreg.cv(frame, **{"y": Y, name: values.to_numpy()}).mean
    for index in (frame.index, values.index + 1):
        assert_near(penreg.cv(frame, **{"y": Y, name: values.set_axis(index)}).mean, expected)


def test_reordered_index_is_rejected_by_every_entry_point():
    frame, y, mask = pd.DataFrame(COLUMNS)[::-1], pd.Series(Y), pd.Series(IS_EVENT)
    for call in (
        lambda: penreg.fit(frame, y),
        lambda: penreg.fit(X, y, offset=y[::-1]),
        lambda: penreg.fit(X, Y, offset=1).predict(frame, offset=y),
        lambda: penreg.Moments().add(frame, y),
        lambda: penreg.cv(frame, Y, folds=[(mask, ~mask)]),
    ):
        with pytest.raises(ValueError, match="different orders"):
            call()


@parametrize_container
@pytest.mark.parametrize("classes", [("no", "yes"), ("0", "1"), (False, True), (-1, 1), (1, 2)])
def test_logistic_fit_accepts_text_labels(create_vector, classes):
    y = create_vector([classes[int(item)] for item in IS_EVENT])
    path = penreg.fit(X, y, family="binomial", lambdas=1)
    assert_near(path.coef, penreg.fit(X, 1.0 * IS_EVENT, family="binomial", lambdas=1).coef)
    assert path._labels.classes == classes
    assert isinstance(path._labels.classes[0], type(classes[0]) | np.generic)


@parametrize_table_type
def test_targets_share_two_labels(create_table):
    y = {"u": np.where(IS_EVENT, "yes", "no"), "v": np.where(IS_EVENT, "no", "yes")}
    options = {"family": "binomial", "lambdas": [3, 1]}
    expected = penreg.cv(X, 1.0 * np.c_[IS_EVENT, ~IS_EVENT], **options)
    assert_near(penreg.cv(X, create_table(y), **options).coef, expected.coef)


@parametrize_container
@pytest.mark.parametrize(
    ("labels", "message"),
    [(["a", "b", None], r"y\[2\] is missing"), (["a", "b", "c"], "has 3"), (["a"] * 3, "has 1")],
)
def test_invalid_class_labels_are_rejected(create_vector, labels, message):
    with pytest.raises(ValueError, match=message):
        penreg.fit(X, create_vector(labels * 20), family="binomial")


def test_nan_among_text_labels_is_missing():
    with pytest.raises(ValueError, match=r"y\[1\] is missing"):
        penreg.fit(X, ["a", np.nan] * 30, family="binomial")


@pytest.mark.parametrize("dtype", [float, object])
def test_two_proportions_are_not_labels(dtype):
    y = np.where(IS_EVENT, 0.75, 0.25)
    path = penreg.fit(X, y.astype(dtype), family="binomial", lambdas=1e6)
    assert_near(path.predict(X[:1]), [[y.mean()]])


@pytest.mark.parametrize(
    ("name", "length"), [("weights", 60), ("offset", 60), ("penalty_factors", 3)]
)
def test_scalar_is_broadcast(name, length):
    assert_near(
        fit_coefficients(X, Y, 9, **{name: 2}), fit_coefficients(X, Y, 9, **{name: [2] * length})
    )


def test_predict_accepts_scalar_offset():
    path = penreg.fit(X, Y, offset=X[:, 0], lambdas=1)
    assert_near(path.predict(X, index=0, offset=2), path.intercept + X @ path.coef[0] + 2)


@pytest.mark.parametrize("convert", [np.array, list, pd.Series, np.uint8])
def test_cv_rejects_integer_holdout_mask(convert):
    with pytest.raises(ValueError, match=r"ambiguous.*mask"):
        penreg.cv(X, Y, folds=[(convert(1 * IS_EVENT), convert(1 - IS_EVENT))])


@parametrize_container
def test_fold_labels_may_be_in_any_container(create_vector):
    expected = penreg.cv(X, Y, folds=np.arange(60) % 3).mean
    assert_near(penreg.cv(X, Y, folds=create_vector(list("abc") * 20)).mean, expected)


@pytest.mark.parametrize("sparse_format", ["csr", "csc", "coo"])
def test_fit_treats_repeated_boolean_entries_as_one(sparse_format):
    column_indices = np.random.default_rng(0).integers(0, 6, 240)
    matrix = sparse.csr_array(
        (np.ones(240, bool), column_indices, 4 * np.arange(61)), shape=(60, 6)
    )
    matrix = matrix.asformat(sparse_format)
    path = penreg.fit(matrix, Y, lambdas=1, tol=1e-12)
    assert_near(path.coef[0], fit_coefficients(matrix.toarray(), Y, 1)[1:])
    assert_near(path.predict(matrix), path.predict(matrix.toarray()))
    assert matrix.nnz == 240


@pytest.mark.parametrize(
    "options",
    [
        {"folds": 2**64 + 3},
        {"seed": 2**64 + 3},
        {"folds": penreg.Forward(2**64 + 3)},
        {"folds": penreg.Forward(3, gap=2**64)},
        {"folds": [(np.arange(9), np.array([2**64 - 1], np.uint64))]},
    ],
)
def test_fold_count_does_not_wrap_around(options):
    with pytest.raises(ValueError, match="64-bit"):
        penreg.cv(X, Y, **options)


def test_cv_warns_of_excluded_fold():
    folds = np.where(IS_EVENT, np.arange(60) % 3, np.arange(60) % 4)  # fold 3 has no event
    with pytest.warns(penreg.FoldWarning):
        result = penreg.cv(X, IS_EVENT, family="binomial", folds=folds, metric="auc")
    assert result.folds == 3
