"""Labels that have no C type, as the JSON text that docs/c-api.md specifies."""

from __future__ import annotations

import datetime
import json
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np


class OpaqueLabel:
    """A loaded label of a type that JSON cannot hold. It equals objects of that type and repr.

    Its hash is not theirs, so a lookup by name fails, and only columns in the saved order match.
    """

    def __init__(self, description: str) -> None:
        self.description = description

    def __eq__(self, other: object) -> bool:
        return self.description == _describe_label(other)

    def __hash__(self) -> int:
        return hash(self.description)

    def __repr__(self) -> str:
        return f"<{self.description}>"


def _describe_label(label: object) -> str:
    if isinstance(label, OpaqueLabel):
        return label.description
    return f"{type(label).__qualname__} {label!r}"


_PARSERS: dict[str, Callable[[str], Hashable]] = {
    "bytes": bytes.fromhex,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "opaque": OpaqueLabel,
}


def unwrap_numpy_number(label: Hashable) -> Hashable:
    """Convert a NumPy number to a built-in. item() would turn a datetime64 into an integer."""
    return label.item() if isinstance(label, np.generic) and label.dtype.kind in "biuf" else label


def _to_json_value(label: Hashable) -> Any:
    label = unwrap_numpy_number(label)
    if label is None or isinstance(label, str | int | float):
        return label
    if isinstance(label, tuple):
        return [_to_json_value(item) for item in label]
    if isinstance(label, bytes):
        return {"bytes": label.hex()}
    # A pandas Timestamp is a datetime, but nanoseconds would be lost, and NaT has no ISO form.
    if isinstance(label, datetime.date) and getattr(label, "nanosecond", 0) == 0:
        return {"datetime" if isinstance(label, datetime.datetime) else "date": label.isoformat()}
    return {"opaque": _describe_label(label)}


def _from_json_value(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_from_json_value, value))
    if isinstance(value, dict):
        ((type_name, text),) = value.items()
        return _PARSERS[type_name](text)
    return value


def dump_label(label: Hashable) -> str:
    return json.dumps(_to_json_value(label))


def load_label(text: bytes) -> Hashable:
    try:
        label: Hashable = _from_json_value(json.loads(text))
    except (KeyError, TypeError, ValueError, RecursionError):
        raise ValueError(f"the serialized data has an invalid JSON label: {text[:80]!r}") from None
    return label
