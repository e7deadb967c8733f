"""The base class of Path and CrossValidation: targets, names and serialization."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from ._arrays import stack_targets
from ._labels import Labels, Names
from ._library import Handle
from ._metadata import create_metadata, read_labels

if TYPE_CHECKING:
    from typing_extensions import Self


def normalize_index(index: int, length: int, item_name: str) -> int:
    """Check a possibly negative index against `length`, and return it in [0, length)."""
    if not -length <= operator.index(index) < length:
        raise IndexError(f"index {index} is out of range for {length} {item_name}")
    return int(index) % length


class Result:
    """A result stored in a C object, whose fields are read lazily."""

    _handle_type: ClassVar[type[Handle]]

    def __init__(self, handle: Handle, labels: Labels, target: int | None = None) -> None:
        self._handle = handle
        self._labels = labels
        self._target = 0 if labels.y_is_vector else target  # None: all targets

    def _get_sizes(self) -> tuple[int, int]:
        """Return the column count and the target count of the C object."""
        raise NotImplementedError

    def _get_init_arguments(self, target: int | None) -> tuple[Any, ...]:
        """Return the constructor arguments that recreate this result for `target`."""
        return self._handle, self._labels, target

    def _map_targets(self, read: Callable[[int], Any]) -> Any:
        """Return read(target) for a single target, or the stacked values for all targets."""
        if self._target is not None:
            return read(self._target)
        return stack_targets([read(target) for target in range(self.targets)])

    def _require_single_target(self, method_name: str) -> None:
        if self._target is None:
            raise ValueError(f"{method_name} requires one target: select it first, as in result[0]")

    def __getitem__(self, target: int) -> Self:
        """The result for one column of a two-dimensional y."""
        if self._target is not None:
            raise TypeError("an index selects a target, but this result has no target axis")
        return type(self)(
            *self._get_init_arguments(normalize_index(target, self.targets, "targets"))
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._get_init_arguments(self._target)

    @property
    def names(self) -> Names:
        """The names of the columns of X, if it was a frame."""
        return self._labels.columns

    @property
    def cols(self) -> int:
        """The number of columns of X."""
        return self._get_sizes()[0]

    @property
    def targets(self) -> int:
        """The number of columns of y."""
        return self._get_sizes()[1] if self._target is None else 1

    def to_bytes(self) -> bytes:
        """Serialize in the C library's format, with the names, classes and all targets."""
        return self._handle.to_bytes(create_metadata(self._labels))

    @classmethod
    def from_bytes(cls, saved: bytes, names: Iterable[Hashable] | None = None) -> Self:
        """Deserialize the output of to_bytes() or of C. `names` replaces the column names."""
        handle = cls._handle_type.from_bytes(saved)
        cols, targets = cls(handle, Labels())._get_sizes()
        labels = read_labels(handle.get_metadata(), targets)
        if names is not None:
            columns = tuple(names)
            if len(columns) != cols:
                raise ValueError(f"there are {len(columns)} names for {cols} columns")
            labels = labels._replace(columns=columns)
        return cls(handle, labels)
