"""Labels and the rule as a penreg_metadata. Only serialization converts them."""

from __future__ import annotations

from collections.abc import Hashable
from ctypes import POINTER, c_int64

from ._label_json import dump_label, load_label, unwrap_numpy_number
from ._labels import Labels, Names
from ._library import LabelStruct, MetadataHandle, check_status, lib
from ._options import ENUM_NAMES, parse_enum

TEXT, INTEGER, REAL, BOOLEAN, JSON = range(5)
COLUMN_NAMES, TARGET_NAMES, CLASS_LABELS = range(3)
RULE, Y_IS_MATRIX = range(2)


def _is_c_string(text: str) -> bool:
    """Whether NUL-terminated UTF-8 can hold the text: it has no NUL and no lone surrogate."""
    return "\0" not in text and text.encode(errors="ignore").decode() == text


def _encode_label(label: Hashable) -> LabelStruct:
    label = unwrap_numpy_number(label)
    if isinstance(label, str) and _is_c_string(label):
        return LabelStruct(TEXT, text=label.encode())
    if isinstance(label, int) and -(2**63) <= label < 2**63:
        return LabelStruct(BOOLEAN if isinstance(label, bool) else INTEGER, integer=label)
    if isinstance(label, float):
        return LabelStruct(REAL, real=label)
    return LabelStruct(JSON, text=dump_label(label).encode())


def _decode_label(label: LabelStruct) -> Hashable:
    if label.type == TEXT:
        return str(label.text, errors="surrogateescape")
    if label.type == JSON:
        return load_label(label.text)
    if label.type == REAL:
        return float(label.real)
    return bool(label.integer) if label.type == BOOLEAN else int(label.integer)


def _set_labels(metadata: MetadataHandle, label_list: int, labels: Names) -> None:
    if labels is not None:
        array = (LabelStruct * len(labels))(*map(_encode_label, labels))
        check_status(lib.penreg_metadata_set_labels(metadata, label_list, array, len(array)))


def _get_labels(metadata: MetadataHandle, label_list: int) -> Names:
    labels, length = POINTER(LabelStruct)(), c_int64()
    check_status(lib.penreg_metadata_get_labels(metadata, label_list, labels, length))
    return tuple(_decode_label(labels[k]) for k in range(length.value)) or None


def _get_field(metadata: MetadataHandle, field: int) -> int:
    value = c_int64()
    check_status(lib.penreg_metadata_get_field(metadata, field, value))
    return value.value


def create_metadata(labels: Labels, rule: str = "min") -> MetadataHandle:
    metadata = MetadataHandle.create(lib.penreg_metadata_new)
    _set_labels(metadata, COLUMN_NAMES, labels.columns)
    _set_labels(metadata, TARGET_NAMES, labels.targets)
    _set_labels(metadata, CLASS_LABELS, labels.classes)
    check_status(lib.penreg_metadata_set_field(metadata, RULE, parse_enum("rule", rule)))
    check_status(lib.penreg_metadata_set_field(metadata, Y_IS_MATRIX, not labels.y_is_vector))
    return metadata


def read_labels(metadata: MetadataHandle, target_count: int) -> Labels:
    return Labels(
        columns=_get_labels(metadata, COLUMN_NAMES),
        targets=_get_labels(metadata, TARGET_NAMES),
        y_is_vector=target_count == 1 and not _get_field(metadata, Y_IS_MATRIX),
        classes=_get_labels(metadata, CLASS_LABELS),
    )


def read_rule(metadata: MetadataHandle) -> str:
    return ENUM_NAMES["rule"][_get_field(metadata, RULE)]
