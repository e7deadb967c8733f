"""Storage formats, weights, penalty factors and bounds."""

import tracemalloc

import numpy as np
import pandas as pd
import penreg
import pytest
from scipy import sparse
from support import (
    ORTHOGONAL_X,
    ORTHOGONAL_Y,
    assert_near,
    fit_coefficients,
    make_problem,
    parametrize_penalty,
)


def make_read_only(X):
    return np.frombuffer(X.tobytes()).reshape(X.shape)


def make_unaligned(X):
    return np.frombuffer(b"." + X.tobytes(), offset=1).reshape(X.shape)


def make_csr_int64(X):
    matrix = sparse.csr_array(X)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


IN_PLACE = {
    "column-major": np.asfortranarray,
    "row-major": np.ascontiguousarray,
    "block of columns": lambda X: np.asfortranarray(np.pad(X, 2))[2:-2, 2:-2],
    "block of rows": lambda X: np.pad(X, 2)[2:-2, 2:-2],
    "every other row": lambda X: X.repeat(2, axis=0)[::2],
    "read-only": make_read_only,
    "float32": np.float32,
    "int8": np.int8,
    "csc": sparse.csc_array,
    "csr": sparse.csr_matrix,
    "csr, 64-bit": make_csr_int64,
    "csc, int8": lambda X: sparse.csc_array(np.int8(X)),
    "frame": pd.DataFrame,
}
CONVERTED = {
    "every other column": lambda X: X.repeat(2, axis=1)[:, ::2],
    "negative strides": lambda X: np.flip(np.flip(X).copy()),
    "unaligned": make_unaligned,
    "big-endian": lambda X: X.astype(">f8"),
    "int16": np.int16,
    "int64": np.int64,
    "objects": lambda X: X.astype(object),
    "masked": np.ma.masked_invalid,
    "lists": np.ndarray.tolist,
    "coo": sparse.coo_array,
    "csr, int64": lambda X: sparse.csr_array(np.int64(X)),
    "mixed frame": lambda X: pd.DataFrame(X).astype({0: "Int64", 1: "int8"}),
}
FORMATS = IN_PLACE | CONVERTED


@parametrize_penalty
@pytest.mark.parametrize("shape", [(80, 9), (30, 60)])
@pytest.mark.parametrize("name", FORMATS)
def test_storage_format_does_not_change_fit_or_prediction(name, shape, l1_ratio):
    X, y = make_problem(*shape)
    X = np.rint(X)
    stored, options = FORMATS[name](X), {"lambdas": 6, "l1_ratio": l1_ratio, "tol": 1e-12}
    expected, actual = penreg.fit(X, y, **options), penreg.fit(stored, y, **options)
    assert_near(actual.coef, expected.coef)
    assert_near(actual.predict(stored), X @ expected.coef.T + expected.intercept)


@pytest.mark.parametrize("name", IN_PLACE)
def test_supported_layout_is_not_copied(name):
    X, y = make_problem(1000, 400)
    stored = IN_PLACE[name](np.rint(X))
    tracemalloc.start()
    penreg.fit(stored, y, lambdas=1e3)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.size / 4


def test_booleans_are_read_as_zero_and_one():
    assert_near(fit_coefficients(ORTHOGONAL_X > 0, ORTHOGONAL_Y, 0), [3.5, 6, -4, 1])


def test_broadcast_matrix_is_accepted():
    X = np.broadcast_to(ORTHOGONAL_X[:, :1], (8, 2))
    assert_near(fit_coefficients(X, ORTHOGONAL_Y, 0), [5, 1.5, 1.5])


def test_unsorted_duplicate_sparse_entries_are_summed_without_mutation():
    rows = np.tile([5, 2, 7, 0, 3, 6, 1, 4, 2, 0], 3)
    fractions = np.array([1, 0.25, 1, 1, 1, 1, 1, 1, 0.75, 0])
    values = (ORTHOGONAL_X[rows[:10]].T * fractions).ravel()
    X = sparse.csc_array((values, rows.copy(), [0, 10, 20, 30]))
    assert_near(fit_coefficients(X, ORTHOGONAL_Y, 8), [5, 2, -1, 0])
    assert np.array_equal(X.indices, rows)


@pytest.mark.parametrize("attribute", ["indptr", "indices", "data"])
def test_sparse_matrix_with_truncated_array_is_rejected(attribute):
    X = sparse.csc_array(ORTHOGONAL_X)
    setattr(X, attribute, getattr(X, attribute)[:-1])
    with pytest.raises(ValueError, match="malformed"):
        penreg.fit(X, ORTHOGONAL_Y)


def test_out_of_range_sparse_index_is_reported_with_position():
    X = sparse.csc_array(ORTHOGONAL_X)
    X.indices[13] = 99
    with pytest.raises(ValueError, match=r"13.*99|99.*13"):
        penreg.fit(X, ORTHOGONAL_Y)


@parametrize_penalty
def test_sparse_column_with_large_mean_is_accurate(l1_ratio):
    shifted = ORTHOGONAL_X.copy()
    shifted[:, 0] += 1e8
    actual = fit_coefficients(sparse.csc_array(shifted), ORTHOGONAL_Y, 8, l1_ratio=l1_ratio)
    assert_near(actual[1:], fit_coefficients(ORTHOGONAL_X, ORTHOGONAL_Y, 8, l1_ratio=l1_ratio)[1:])


def test_float32_input_is_accumulated_in_double():
    rows = np.arange(800_000) % 8
    actual = fit_coefficients(
        np.float32(ORTHOGONAL_X + 1e4)[rows], ORTHOGONAL_Y[rows], 1, per_observation=True
    )
    assert_near(actual[1:], [2, -1, 0])


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (ORTHOGONAL_X[:, 0], ORTHOGONAL_Y, "shape"),
        (ORTHOGONAL_X, ORTHOGONAL_Y[:7], "7"),
        (ORTHOGONAL_X, None, "y is missing"),
        (ORTHOGONAL_X, np.ones((8, 2, 2)), "shape"),
        (ORTHOGONAL_X[:0], ORTHOGONAL_Y[:0], "0"),
        (ORTHOGONAL_X + 1j, ORTHOGONAL_Y, "complex"),
        (ORTHOGONAL_X, list("abababab"), "real numbers"),
        (np.ma.masked_less(ORTHOGONAL_X, 0), ORTHOGONAL_Y, "(?i)nan"),
    ],
)
def test_invalid_data_is_rejected(X, y, message):
    with pytest.raises(ValueError, match=message):
        penreg.fit(X, y)


def test_predict_rejects_wrong_column_count():
    with pytest.raises(ValueError, match=r"2.*3|3.*2"):
        penreg.fit(ORTHOGONAL_X, ORTHOGONAL_Y).predict(ORTHOGONAL_X[:, :2])


@parametrize_penalty
@pytest.mark.parametrize("convert", [np.asfortranarray, sparse.csc_array])
def test_integer_weights_equal_repeated_rows(convert, l1_ratio):
    X, y = make_problem(40, 6)
    X, copies = X.clip(0), np.tile([2, 0, 1, 3], 10)
    rows = np.arange(40).repeat(copies)
    actual = fit_coefficients(convert(X), y, 5, weights=copies, l1_ratio=l1_ratio)
    assert_near(actual, fit_coefficients(X[rows], y[rows], 5, l1_ratio=l1_ratio))


@pytest.mark.parametrize("first, others", [(-1, 1), (np.inf, 1), (0, 0)])
def test_invalid_weights_are_rejected(first, others):
    with pytest.raises(ValueError, match="weight"):
        penreg.fit(ORTHOGONAL_X, ORTHOGONAL_Y, weights=[first] + 7 * [others])


@parametrize_penalty
def test_inputs_are_not_modified(l1_ratio):
    X, y = make_problem(40, 6)
    inputs = {"X": np.asfortranarray(X), "y": y, "weights": 1 + y**2, "offset": y / 3}
    before = {name: array.copy() for name, array in inputs.items()}
    penreg.cv(**inputs, l1_ratio=l1_ratio, folds=3)
    np.testing.assert_equal(inputs, before)


@pytest.mark.parametrize(
    ("factors", "l1_ratio", "coef"),
    [
        ([2, np.inf, 0], 1, [1, 0, 0.5]),
        ([2, np.inf, 0], 0, [1, 0, 0.5]),
        ([0] * 3, 1, [3, -2, 0.5]),
    ],
)
def test_penalty_factors_are_not_rescaled(factors, l1_ratio, coef):
    assert_near(
        fit_coefficients(ORTHOGONAL_X, ORTHOGONAL_Y, 8, penalty_factors=factors, l1_ratio=l1_ratio),
        [5, *coef],
    )


def test_lambda_max_ignores_unpenalized_and_bound_constrained_columns():
    path = penreg.fit(ORTHOGONAL_X, ORTHOGONAL_Y, penalty_factors=[0, 1, 1])
    assert_near(path.coef[0], [3, 0, 0])
    assert path.lambdas[0] == pytest.approx(16)
    assert penreg.fit(ORTHOGONAL_X, -ORTHOGONAL_Y, lower=0).lambdas[0] == pytest.approx(16)


@parametrize_penalty
def test_coefficient_at_bound_equals_bound_exactly(l1_ratio):
    X = ORTHOGONAL_X * [10, 1, 1]
    _, at_upper, at_lower, free = fit_coefficients(
        X, ORTHOGONAL_Y, 0.8, l1_ratio=l1_ratio, lower=0, upper=[0.1, 9, 9], scale_response=False
    )
    assert (at_upper, at_lower) == (0.1, 0)
    assert free == pytest.approx((0.5 - 0.1 * l1_ratio) / (1.1 - 0.1 * l1_ratio))
