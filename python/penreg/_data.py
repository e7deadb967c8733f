"""X, y, weights and offset as a penreg_data, without a copy if C supports their layout."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._arrays import Array, as_fortran, as_real_array, broadcast_vector, get_address
from ._classes import encode_classes
from ._labels import Labels, drop_default_labels, get_column_names
from ._library import DataHandle, check_status, lib
from ._tables import RowOrderValidator, get_column_labels, read_numeric_array

VALUE_TYPES = {np.dtype(np.float64): 1, np.dtype(np.float32): 2, np.dtype(np.int8): 3}
INDEX_TYPES = {np.dtype(np.int32): 4, np.dtype(np.int64): 5}
COL_MAJOR, ROW_MAJOR = 1, 2


def _to_supported_dtype(values: Array) -> Array:
    """Convert values to the narrowest dtype that C supports and that holds them exactly."""
    if values.dtype in VALUE_TYPES:
        return values
    if values.dtype == np.bool_:
        return values.view(np.int8)
    return values.astype(np.float32 if np.can_cast(values.dtype, np.float32) else np.float64)


def _detect_layout(X: Array) -> tuple[int, int] | None:
    """Return the layout and the leading dimension, or None if C cannot read X in place."""
    flags = X.flags
    if not flags.aligned:
        return None
    if flags.f_contiguous or flags.c_contiguous:
        return COL_MAJOR if flags.f_contiguous else ROW_MAJOR, 0
    for layout, inner_axis in ((COL_MAJOR, 0), (ROW_MAJOR, 1)):
        leading_dimension, remainder = divmod(X.strides[1 - inner_axis], X.itemsize)
        if (
            X.strides[inner_axis] == X.itemsize
            and remainder == 0
            and leading_dimension >= X.shape[inner_axis]
        ):
            return layout, leading_dimension
    return None


def _create_dense_handle(X: Array) -> DataHandle:
    X = _to_supported_dtype(X)
    layout = _detect_layout(X)
    if layout is None:
        return _create_dense_handle(X.copy(order="K"))
    handle = DataHandle.create(
        lib.penreg_data_dense, get_address(X), VALUE_TYPES[X.dtype], layout[0], *X.shape, layout[1]
    )
    handle.borrowed = (X,)
    return handle


def _create_sparse_handle(X: Any) -> DataHandle:
    if X.format not in ("csc", "csr"):
        X = X.tocsc()
    layout, major_count = (COL_MAJOR, X.shape[1]) if X.format == "csc" else (ROW_MAJOR, X.shape[0])
    is_int32 = X.indptr.dtype == X.indices.dtype == np.int32
    starts, indices = (
        as_fortran(a, np.int32 if is_int32 else np.int64) for a in (X.indptr, X.indices)
    )
    values = _to_supported_dtype(as_real_array(X.data, "X"))
    values = as_fortran(values, values.dtype)
    if starts.size != major_count + 1 or indices.size != values.size:
        raise ValueError(
            f"X is a malformed {X.format} matrix of shape {X.shape}: it has {starts.size} "
            f"pointers, {indices.size} indices and {values.size} values"
        )
    matrix = (get_address(values), VALUE_TYPES[values.dtype], layout, *X.shape)
    structure = (get_address(starts), get_address(indices), INDEX_TYPES[indices.dtype], values.size)
    handle = DataHandle.create(lib.penreg_data_sparse, *matrix, *structure)
    handle.borrowed = (values, starts, indices)
    if X.dtype == np.bool_:  # after the structure is validated, since SciPy trusts it
        merged = _merge_boolean_duplicates(X)
        if merged.nnz < X.nnz:
            return _create_sparse_handle(merged)
    return handle


def _merge_boolean_duplicates(X: Any) -> Any:
    """Combine repeated entries by logical OR, as SciPy does; C would add them. X is unchanged."""
    view = type(X)((X.data, X.indices, X.indptr), shape=X.shape)  # no stale cached format flags
    if view.has_canonical_format:
        return view
    merged = view.copy()
    merged.sum_duplicates()
    return merged


class Data:
    """A data handle, with the dimensions and labels of its inputs."""

    def __init__(self, X: Any, *, weights: Any = None, offset: Any = None) -> None:
        self.column_labels = get_column_labels(X)  # default labels too: options may use them
        self.labels = Labels(drop_default_labels(self.column_labels))
        self.row_order = RowOrderValidator()
        self.row_order.check_input(X, "X")
        is_sparse = hasattr(type(X), "tocsc")
        if not is_sparse:
            X = read_numeric_array(X, "X")
        if X.ndim != 2:
            raise ValueError(f"X must be a matrix of rows by columns, not of shape {X.shape}")
        self.handle = _create_sparse_handle(X) if is_sparse else _create_dense_handle(X)
        self.rows, self.cols = X.shape
        self.targets = 0
        if weights is not None:
            self._set_borrowed_array(
                lib.penreg_data_set_weights, self._read_row_values(weights, "weights")
            )
        if offset is not None:
            self._set_borrowed_array(
                lib.penreg_data_set_offset, self._read_row_values(offset, "offset")
            )

    def _read_row_values(self, values: Any, name: str) -> Array:
        self.row_order.check_input(values, name)
        return broadcast_vector(read_numeric_array(values, name), self.rows, name)

    def _set_borrowed_array(self, setter: Any, values: Array, *sizes: int) -> None:
        self.handle.borrowed += (values,)
        check_status(setter(self.handle, get_address(values), *(sizes or (values.size,))))

    def set_response(self, y: Any, family: str | None = None) -> Data:
        if y is None:
            raise ValueError("y is missing")
        self.row_order.check_input(y, "y")
        response, classes = encode_classes(y) if family == "binomial" else (y, None)
        values = as_fortran(read_numeric_array(response, "y"))
        if values.ndim not in (1, 2):
            raise ValueError(f"y must be a vector or rows by targets, not of shape {values.shape}")
        y_is_vector = values.ndim == 1
        self.targets = 1 if y_is_vector else values.shape[1]
        self.labels = Labels(
            self.labels.columns, None if y_is_vector else get_column_names(y), y_is_vector, classes
        )
        self._set_borrowed_array(lib.penreg_data_set_response, values, len(values), self.targets)
        return self
