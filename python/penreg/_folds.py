"""Conversion of the `folds` and `groups` arguments to a penreg_folds."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np

from ._arrays import Array, as_fortran, get_address
from ._data import Data
from ._library import FoldsHandle, check_int64, check_status, lib
from ._tables import read_label_array


@dataclasses.dataclass(frozen=True)
class Forward:
    """Time series folds with an expanding training window.

    The last `count` blocks of rows // (count + 1) rows are each tested on a fit to all earlier
    rows, excluding the `gap` rows just before the block.
    """

    count: int = 5
    gap: int = 0


def _encode_labels(labels: Any, name: str) -> Array:
    """Encode labels of any sortable type as integers, preserving their order."""
    array = read_label_array(labels)
    if array.ndim != 1:
        raise ValueError(f"{name} must have one label for each row, not shape {array.shape}")
    if array.dtype.kind != "i":
        try:
            missing = np.flatnonzero(array != array)
            if missing.size:
                raise ValueError(f"{name}[{missing[0]}] is missing")
            array = np.unique(array, return_inverse=True)[1]
        except TypeError as error:
            raise ValueError(f"{name} has labels that are missing or mixed: {error}") from None
    return as_fortran(array, np.int64)


def _check_row_indices(indices: Array, row_count: int) -> None:
    max_index = check_int64(indices.max(), "a row index of a split")
    if indices.size == row_count and indices.min() >= 0 and max_index <= 1:
        raise ValueError(
            f"a split of {row_count} integers that are all 0 or 1 is ambiguous: "
            "pass a mask as booleans, with .astype(bool), or pass row indices"
        )


def _to_row_indices(selection: Any, data: Data) -> Array:
    array, rows = np.asarray(selection), data.rows
    if array.dtype == np.bool_ and array.shape == (rows,):
        data.row_order.check_input(selection, "a mask in folds")
        array = np.flatnonzero(array)
    elif array.size and array.dtype.kind in "iu":
        _check_row_indices(array, rows)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise ValueError(
            f"a split requires row indices or a mask of {rows} rows, "
            f"not {array.dtype} of shape {array.shape}"
        )
    return as_fortran(array, np.int64)


def _create_listed_folds(splits: Iterable[Any], data: Data) -> FoldsHandle:
    handle = FoldsHandle.create(lib.penreg_folds_listed)
    for split in splits:
        if len(split) != 2:
            raise ValueError(f"a split is a (train, test) pair, not {len(split)} items")
        train, test = (_to_row_indices(selection, data) for selection in split)
        check_status(
            lib.penreg_folds_add(
                handle, get_address(train), train.size, get_address(test), test.size
            )
        )
    return handle


def _create_k_folds(count: int | None, seed: int, groups: Any) -> FoldsHandle:
    if count is None:
        count = 0  # selects the library's default
    elif count < 2:
        raise ValueError(f"folds is {count}; it must be at least 2")
    seed = check_int64(seed, "seed")
    if groups is None:
        return FoldsHandle.create(lib.penreg_folds_shuffled, count, seed)
    codes = _encode_labels(groups, "groups")
    return FoldsHandle.create(lib.penreg_folds_grouped, get_address(codes), codes.size, count, seed)


def create_folds(folds: Any, seed: int, groups: Any, X: Any, y: Any, data: Data) -> FoldsHandle:
    data.row_order.check_input(groups, "groups")
    if folds is None or isinstance(folds, int | np.integer):
        return _create_k_folds(None if folds is None else check_int64(folds, "folds"), seed, groups)
    if hasattr(folds, "get_n_splits"):
        return _create_listed_folds(folds.split(X, y, groups), data)
    if groups is not None:
        raise ValueError("groups requires folds to be a count or a scikit-learn splitter")
    if isinstance(folds, Forward):
        count = check_int64(folds.count, "Forward.count")
        gap = check_int64(folds.gap, "Forward.gap")
        return FoldsHandle.create(lib.penreg_folds_forward, count, gap)
    if isinstance(folds, str) and folds == "loo":
        return FoldsHandle.create(lib.penreg_folds_leave_one_out)
    if isinstance(folds, str) or not isinstance(folds, Iterable):
        raise ValueError(
            f"folds is {folds!r}; it must be a count, 'loo', a label for each row, "
            "(train, test) pairs, a penreg.Forward or a scikit-learn splitter"
        )
    if not hasattr(folds, "__array__"):
        folds = list(folds)
        if folds and isinstance(folds[0], tuple | list | np.ndarray):
            return _create_listed_folds(folds, data)
    data.row_order.check_input(folds, "folds")
    codes = _encode_labels(folds, "folds")
    return FoldsHandle.create(lib.penreg_folds_labelled, get_address(codes), codes.size)
