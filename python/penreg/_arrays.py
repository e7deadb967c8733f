"""Conversion of array-likes to the NumPy arrays that C reads and writes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from ctypes import addressof, c_char
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ._library import check_status

if TYPE_CHECKING:
    from numpy.typing import NDArray

Array: TypeAlias = "NDArray[Any]"


# Types that astype(float) would convert although they are not real numbers.
_NON_NUMERIC_TYPES = (str, bytes, bytearray, np.datetime64, np.timedelta64, np.complexfloating)


def _check_object_types(array: Array, name: str) -> None:
    if not any(
        issubclass(value_type, _NON_NUMERIC_TYPES) for value_type in set(map(type, array.flat))
    ):
        return
    index, value = next(
        (index, value)
        for index, value in np.ndenumerate(array)
        if isinstance(value, _NON_NUMERIC_TYPES)
    )
    location = f" in column {index[1]}" if array.ndim == 2 else ""
    raise ValueError(
        f"{name} must hold real numbers, but has the {type(value).__name__} {value!r}{location}"
    )


def as_real_array(values: Any, name: str) -> Array:
    """Convert values to an array of any real dtype. A masked or missing value becomes NaN."""
    if type(values) is np.ndarray:
        array = values
    elif isinstance(values, np.ma.MaskedArray) and values.dtype.kind in "fiubO":
        array = np.where(np.ma.getmaskarray(values), np.nan, np.asarray(values))
    else:
        array = np.asarray(values)
    if array.dtype.kind in "fiub":
        return array
    if array.dtype.kind != "O":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    _check_object_types(array, name)
    try:
        if hasattr(values, "isna"):
            array = np.where(values.isna(), np.nan, array)
        return array.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from None


def as_fortran(array: Array, dtype: Any = np.float64) -> Array:
    """Return an aligned, column-major array of the given dtype, copying only if necessary."""
    array = np.asarray(array, dtype, order="F")
    return array if array.flags.aligned else array.copy(order="F")


def as_vector(values: Any, name: str) -> Array:
    """Convert a scalar, a row or a column to a contiguous float64 array."""
    array = as_real_array(values, name)
    if array.ndim > 1 and array.size not in array.shape:
        raise ValueError(f"{name} must be one-dimensional, not of shape {array.shape}")
    return as_fortran(array)


def broadcast_vector(values: Any, length: int, name: str) -> Array:
    """Return as_vector(values), with a scalar repeated `length` times."""
    array = as_vector(values, name)
    return array if array.ndim else np.full(length, array)


def get_address(array: Array) -> int:
    """Return the data pointer. The caller must keep the array alive while C uses it."""
    flags = array.flags
    if flags.c_contiguous and flags.writeable and array.size:  # twice as fast as array.ctypes
        buffer: Any = array  # NumPy's types declare the buffer protocol only from Python 3.12
        return addressof(c_char.from_buffer(buffer))
    return array.ctypes.data


def read_array(
    shape: int | tuple[int, ...], function: Callable[..., int], *arguments: object
) -> Array:
    """Call an accessor whose last two parameters are a buffer of doubles and its length."""
    out = np.empty(shape)
    check_status(function(*arguments, get_address(out), out.size))
    return out


def stack_targets(per_target: Sequence[Any]) -> Array:
    """Stack per-target values along a new first axis, as an object array if their shapes differ."""
    if len({np.shape(values) for values in per_target}) == 1:
        return np.array(per_target)
    return np.fromiter(per_target, dtype=object, count=len(per_target))
