"""Conversion of keyword arguments to a penreg_options."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Array, as_vector, broadcast_vector, get_address
from ._labels import Names, align_by_name, reorder_columns
from ._library import OptionsHandle, check_status, lib
from ._tables import read_numeric_array

SCALAR_KEYS = {
    "l1_ratio": 1,
    "family": 2,
    "intercept": 3,
    "standardize": 4,
    "per_observation": 5,
    "scale_response": 6,
    "grid_size": 20,
    "grid_ratio": 21,
    "max_nonzeros": 22,
    "tol": 40,
    "max_iterations": 41,
    "solver": 42,
    "threads": 43,
    "kernels": 44,
    "metric": 60,
    "keep_predictions": 61,
    "keep_fold_errors": 62,
}
ARRAY_KEYS = {
    "lambdas": 100,
    "penalty_factors": 101,
    "lower": 102,
    "upper": 103,
    "start": 104,
    "l1_ratios": 105,
}

# The value for a column that a dict or a Series omits.
COLUMN_DEFAULTS = {"penalty_factors": 1.0, "lower": -math.inf, "upper": math.inf, "start": 0.0}

# The names of each C enumeration's members, in order of value.
ENUM_NAMES = {
    "family": ("gaussian", "binomial", "poisson"),
    "solver": ("auto", "descent"),
    "kernels": ("auto", "portable", "avx2", "avx512"),
    "metric": ("deviance", "squared", "absolute", "misclassification", "auc"),
    "rule": ("min", "1se"),
    "scale": ("response", "link", "class"),
}


def parse_enum(name: str, value: str) -> int:
    try:
        return ENUM_NAMES[name].index(value)
    except ValueError:
        choices = ", ".join(map(repr, ENUM_NAMES[name]))
        raise ValueError(f"{name} is {value!r}; it must be one of {choices}") from None


def _parse_scalar(name: str, value: Any) -> float:
    if name in ENUM_NAMES:
        return parse_enum(name, value)
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be a scalar number, not {value!r}") from None


def _parse_start(value: Any, columns: Names, column_count: int) -> Array:
    start = read_numeric_array(reorder_columns(value, columns, "start"), "start")
    if start.shape[-1:] != (column_count,):
        raise ValueError(
            f"start has shape {start.shape}; each target requires {column_count} values"
        )
    return start.ravel()


def _set_array(
    handle: OptionsHandle, name: str, value: Any, columns: Names, column_count: int
) -> None:
    if name in COLUMN_DEFAULTS and not (name == "start" and np.ndim(value) == 2):
        value = align_by_name(value, columns, column_count, COLUMN_DEFAULTS[name], name)
    if name == "start":
        value = _parse_start(value, columns, column_count)
    if name == "penalty_factors":
        value = broadcast_vector(value, column_count, name)
    array = as_vector(value, name)
    if array.size == 0:
        raise ValueError(f"{name} is empty")
    check_status(
        lib.penreg_options_set_array(handle, ARRAY_KEYS[name], get_address(array), array.size)
    )


def create_options(
    settings: Mapping[str, Any], columns: Names = None, column_count: int = 0
) -> OptionsHandle:
    """Create options for data with the given columns. A setting of None keeps the C default."""
    handle = OptionsHandle.create(lib.penreg_options_new)
    for name, value in settings.items():
        if name not in SCALAR_KEYS and name not in ARRAY_KEYS:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if value is None:
            continue
        if name in ARRAY_KEYS:
            _set_array(handle, name, value, columns, column_count)
        else:
            check_status(
                lib.penreg_options_set(handle, SCALAR_KEYS[name], _parse_scalar(name, value))
            )
    return handle
