"""Column, target and class labels, and alignment of inputs by column name."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._tables import get_column_labels, select_columns

Names: TypeAlias = tuple[Hashable, ...] | None


class Labels(NamedTuple):
    """Python-side labels of the data. Pickles store these fields by position."""

    columns: Names = None
    targets: Names = None
    y_is_vector: bool = True  # y was a vector, so results have no target axis
    classes: tuple[Hashable, ...] | None = None  # binomial labels, sorted; the last is the event


def drop_default_labels(labels: Names) -> Names:
    """Return None for the default labels 0, 1, 2, ..., which are positions and not names."""
    is_default = labels is None or all(
        (type(label) is int or isinstance(label, np.integer)) and label == index
        for index, label in enumerate(labels)
    )
    return None if is_default else labels


def get_column_names(frame: Any) -> Names:
    return drop_default_labels(get_column_labels(frame))


def reorder_columns(frame: Any, names: Names, name: str = "X") -> Any:
    """Select a table's columns by name. If either side has no names, match by position."""
    names = drop_default_labels(names)  # pickles of 1.0.0 hold default labels
    actual_names = None if names is None else get_column_labels(frame)
    if names is None or actual_names is None or actual_names == names:
        return frame
    present = set(actual_names)
    missing = [column for column in names if column not in present]
    if missing and drop_default_labels(actual_names) is None:
        return frame
    if missing:
        raise ValueError(f"{name} lacks {len(missing)} of the columns, such as {missing[0]!r}")
    if len(present) < len(actual_names) or len(set(names)) < len(names):
        raise ValueError(f"the columns of {name} cannot be matched by name, since names repeat")
    return select_columns(frame, names)


def align_by_name(values: Any, columns: Names, column_count: int, default: float, name: str) -> Any:
    """Expand a dict or a Series to one value per column; return other inputs unchanged.

    If the columns have no labels, the keys of a dict are column indices.
    """
    if not hasattr(values, "keys") or (columns is None and not isinstance(values, dict)):
        return values
    labels = columns or range(column_count)
    value_by_label, known_labels = dict(values.items()), set(labels)
    for key in value_by_label:
        if key not in known_labels:
            raise ValueError(f"{name} has a value for {key!r}, which is not a column name of X")
    return [value_by_label.get(label, default) for label in labels]
