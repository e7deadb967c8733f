"""pandas, polars and Arrow tables as column labels and NumPy arrays.

pandas is read directly: narwhals rejects its duplicate column labels, and would copy its blocks.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NoReturn

import numpy as np

from ._arrays import Array, as_real_array


def is_pandas(values: Any) -> bool:
    return hasattr(type(values), "iloc")


def _wrap_table(values: Any) -> Any:
    """Return a narwhals DataFrame for a table other than pandas', and None for any other input."""
    if not hasattr(type(values), "columns") or is_pandas(values):
        return None
    import narwhals as nw

    if hasattr(values, "column_names"):  # from_native() does not accept an Arrow RecordBatch
        return nw.from_arrow(values, backend="pyarrow")
    table = nw.from_native(values, pass_through=True)
    if isinstance(table, nw.LazyFrame):
        raise ValueError(f"a {type(values).__name__} is lazy: collect it into a table first")
    return table if isinstance(table, nw.DataFrame) else None


def get_column_labels(values: Any) -> tuple[Hashable, ...] | None:
    """Return the column labels of a table, default ones included, or None for any other input."""
    if is_pandas(values):
        return tuple(values.columns.tolist()) if values.ndim == 2 else None
    table = _wrap_table(values)
    columns = getattr(values if table is None else table, "columns", None)
    return None if columns is None else tuple(columns)


def select_columns(values: Any, labels: Sequence[Hashable]) -> Any:
    table = _wrap_table(values)
    return values[list(labels)] if table is None else table[:, list(labels)].to_native()


def _raise_non_numeric(name: str, label: Hashable, dtype: object) -> NoReturn:
    raise ValueError(f"{name} must hold real numbers, but column {label!r} is {dtype}: encode it")


def _stack_columns(columns: Any, name: str) -> Array:
    """Copy (label, values) pairs into a column-major matrix of their common dtype."""
    return np.array(
        [as_real_array(values, f"column {label!r} of {name}") for label, values in columns]
    ).T


def _read_pandas_frame(frame: Any, name: str) -> Array:
    dtypes = set(frame.dtypes)
    for dtype in dtypes:
        if dtype.kind not in "fiub" and dtype.name != "object":
            label = next(
                label for label, column_dtype in frame.dtypes.items() if column_dtype is dtype
            )
            _raise_non_numeric(name, label, dtype)
    if any(dtype.kind == "O" for dtype in dtypes):
        return _stack_columns(frame.items(), name)
    return as_real_array(
        frame.to_numpy(dtype=float, na_value=np.nan) if len(dtypes) > 1 else frame, name
    )


def read_numeric_array(values: Any, name: str) -> Array:
    """Convert a table or an array-like to real numbers; an error names the non-numeric column."""
    if is_pandas(values) and values.ndim == 2:
        return _read_pandas_frame(values, name)
    table = _wrap_table(values)
    if table is None:
        return as_real_array(values, name)
    for label, dtype in table.schema.items():
        if not (dtype.is_numeric() or dtype.is_boolean()):
            _raise_non_numeric(name, label, dtype)
    return _stack_columns(
        ((column.name, column.to_numpy()) for column in table.iter_columns()), name
    )


def read_label_array(values: Any) -> Array:
    """Convert labels of any type to an array, without turning numbers or None into text."""
    table = _wrap_table(values)
    if table is not None:
        return np.array([column.to_list() for column in table.iter_columns()], object).T
    if getattr(values, "null_count", None) and hasattr(values, "to_pylist"):
        values = values.to_pylist()  # NumPy's conversion drops the nulls of an Arrow dictionary
    if np.ma.is_masked(values):
        values = values.tolist()
    array = np.asarray(values)
    return np.array(values, object) if array.dtype.kind in "UST" else array


class RowOrderValidator:
    """Rejects pandas inputs of one call that have the same row labels in different orders."""

    def __init__(self) -> None:
        self._indexes: list[tuple[str, Any]] = []

    def check_input(self, values: Any, name: str) -> None:
        """Compare the index of `values` with those of the earlier inputs, and record it."""
        if not is_pandas(values):
            return
        for other_name, other_index in self._indexes:
            if values.index.equals(other_index):
                return
            if _have_same_labels(values.index, other_index):
                raise ValueError(
                    f"{name} and {other_name} have the same index labels in different orders, and "
                    f"rows are matched by position: align {name} with .loc[] or .reindex(), "
                    "or pass .to_numpy() if the positions are correct"
                )
        self._indexes.append((name, values.index))


def _have_same_labels(first: Any, second: Any) -> bool:
    if (len(first), first.nlevels) != (len(second), second.nlevels):
        return False
    return bool(first.isin(second).all() and second.isin(first).all())
