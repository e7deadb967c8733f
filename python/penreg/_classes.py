"""Binomial responses given as two class labels."""

from __future__ import annotations

from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from ._arrays import Array
from ._labels import Names
from ._tables import read_label_array


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA has no truth value
        return True


def _format_first_element(mask: Array) -> str:
    return f"y[{', '.join(map(str, np.argwhere(mask)[0]))}]"


def _get_sorted_labels(labels: Array) -> list[Any]:
    """Return the distinct labels in ascending order. Raise ValueError if one is missing."""
    try:
        if labels.dtype.kind == "O":
            distinct = list(set(labels.flat))
        else:
            unique = np.unique(labels)
            distinct = list(unique) if labels.dtype.kind in "mM" else unique.tolist()
        if any(map(_is_missing, distinct)):
            element = _format_first_element(np.vectorize(_is_missing)(labels.astype(object)))
            raise ValueError(f"{element} is missing; every row needs a class label")
        return sorted(distinct)
    except TypeError as error:
        raise ValueError(f"the class labels in y cannot be sorted: {error}") from None


def _raise_label_count(labels: Array, classes: list[Any]) -> None:
    examples = ", ".join(map(repr, classes[:4])) + (", ..." if len(classes) > 4 else "")
    scope = " over all targets" if labels.ndim == 2 else ""
    message = (
        "binomial y must hold numbers in [0, 1] or exactly 2 class labels, "
        f"but it has {len(classes)}{scope}: {examples}"
    )
    if labels.dtype.kind in "fiu":
        is_outside = (labels < 0) | (labels > 1)
        message += f"; {_format_first_element(is_outside)} is {labels[is_outside][0]:g}"
    raise ValueError(message)


def _has_numeric_labels(values: Array) -> bool:
    """Whether a value is outside [0, 1]. Non-finite values are left for C to report by index."""
    return bool((values.min() < 0 or values.max() > 1) and np.isfinite(values).all())


def encode_classes(y: Any) -> tuple[Any, Names]:
    """Return y as event indicators with its sorted labels, or as numbers in [0, 1] with None."""
    labels = read_label_array(y)
    if labels.dtype.kind == "c" or labels.ndim not in (1, 2) or labels.size == 0:
        return y, None  # rejected by the checks that all families share
    if labels.dtype.kind == "b":
        return labels, (False, True)
    if labels.dtype.kind in "fiu" and not _has_numeric_labels(labels):
        return labels, None
    classes = _get_sorted_labels(labels)
    if all(isinstance(label, bool | np.bool_) for label in classes):
        return labels.astype(bool), (False, True)
    if all(
        isinstance(label, Real | Decimal | np.bool_) and 0 <= float(label) <= 1 for label in classes
    ):
        return labels, None
    if len(classes) != 2:
        _raise_label_count(labels, classes)
    event = np.empty((), labels.dtype)  # a tuple label must not broadcast
    event[()] = classes[1]
    return labels == event, tuple(classes)
