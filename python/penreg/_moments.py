"""Sufficient statistics for Gaussian fits, whose size is independent of the row count."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ._arrays import Array, as_fortran, as_real_array, as_vector, get_address, read_array
from ._data import Data
from ._labels import Labels, Names, get_column_names, reorder_columns
from ._library import MomentsHandle, check_int64, check_status, lib
from ._metadata import create_metadata, read_labels
from ._options import create_options
from ._progress import Progress, ProgressScope

WEIGHT, ROWS, COLS, TARGETS, HAS_OFFSET, MEANS = 1, 2, 3, 4, 5, 100


class Moments:
    """The weight sum, means and centered cross-products of the rows added so far.

    penreg.fit(moments) and penreg.cv([one for each fold]) give the Gaussian fits of those rows.
    The first rows fix the number of columns and targets. The methods are thread-safe.
    """

    def __init__(self) -> None:
        self._handle: MomentsHandle | None = None
        self._labels = Labels()
        self._lock = threading.RLock()

    @classmethod
    def _from_handle(cls, handle: MomentsHandle | None, labels: Labels | None = None) -> Moments:
        moments = cls()
        moments._handle = handle
        moments._labels = labels or Labels(y_is_vector=moments.targets == 1)
        return moments

    _of = _from_handle  # the name in pickles of 1.0.0 and 1.1.0

    @classmethod
    def from_covariance(cls, means: Any, covariance: Any, rows: int, targets: int = 1) -> Moments:
        """Create the moments of `rows` rows from the means and population covariance of [X, y]."""
        names = get_column_names(covariance)
        if names is not None and hasattr(means, "keys"):
            means = [means[name] for name in names]
        mean_vector, matrix = (
            as_vector(means, "means"),
            as_fortran(as_real_array(covariance, "covariance")),
        )
        if matrix.shape != (mean_vector.size, mean_vector.size):
            raise ValueError(f"covariance has shape {matrix.shape} for {mean_vector.size} means")
        cols = mean_vector.size - check_int64(targets, "targets")
        inputs = (
            get_address(mean_vector),
            get_address(matrix),
            cols,
            targets,
            check_int64(rows, "rows"),
        )
        handle = MomentsHandle.create(lib.penreg_moments_from_covariance, *inputs)
        return cls._from_handle(
            handle, Labels(names and names[:cols], names and names[cols:], targets == 1)
        )

    @classmethod
    def from_bytes(cls, saved: bytes) -> Moments:
        """Deserialize the output of to_bytes() or of C."""
        handle = MomentsHandle.from_bytes(saved)
        moments = cls._from_handle(handle)
        moments._labels = read_labels(handle.get_metadata(), moments.targets)
        return moments

    def to_bytes(self) -> bytes:
        """Serialize in the C library's format, with the column and target names."""
        with lock_all([self]) as (handles, labels):
            return handles[0].to_bytes(create_metadata(labels))

    def __reduce__(self) -> tuple[Any, ...]:
        snapshot = self.copy()
        return self._from_handle, (snapshot._handle, snapshot._labels)

    def add(
        self,
        X: Any,
        y: Any,
        weights: Any = None,
        *,
        offset: Any = None,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Moments:
        """Add a block of rows, and return self.

        An offset is subtracted from y, and fits to these moments then require one to predict.
        """
        if np.shape(y)[:1] == (0,) == np.shape(X)[:1]:  # a stream's filter may leave no rows
            return self
        with self._lock:
            data = Data(reorder_columns(X, self.names), weights=weights, offset=offset)
            data.set_response(reorder_columns(y, self._labels.targets, "y"))
            handle = self._handle or MomentsHandle.create(
                lib.penreg_moments_new, data.cols, data.targets
            )
            options = create_options({"threads": threads})
            with ProgressScope(options, progress):
                check_status(lib.penreg_moments_add(handle, data.handle, options))
            self._labels = (
                _merge_labels([self._labels, data.labels]) if self._handle else data.labels
            )
            self._handle = handle
        return self

    def merge(self, other: Moments) -> Moments:
        """Add the rows of other, and return self."""
        if other._handle is None:
            return self
        with lock_all([self, other]) as (handles, labels):
            if self._handle is None:
                self._handle = MomentsHandle.create(lib.penreg_moments_copy, other._handle)
            else:
                check_status(lib.penreg_moments_merge(*handles))
            self._labels = labels
        return self

    def copy(self) -> Moments:
        """Return an independent copy."""
        return Moments().merge(self)

    def _mutate(self, function: Any, *arguments: float) -> Moments:
        with self._lock:
            if self._handle is not None:
                check_status(function(self._handle, *arguments))
        return self

    def scale(self, factor: float) -> Moments:
        """Multiply the weight of every row so far, as exponential decay does, and return self."""
        return self._mutate(lib.penreg_moments_scale, float(factor))

    def reset(self) -> Moments:
        """Discard the rows, keep the dimensions and names, and return self."""
        return self._mutate(lib.penreg_moments_reset)

    def _read_field(self, field: int, length: int = 1) -> Array:
        with self._lock:
            if self._handle is None:
                return np.zeros(length)
            return read_array(length, lib.penreg_moments_get, self._handle, field)

    @property
    def weight(self) -> float:
        """The sum of the weights."""
        return float(self._read_field(WEIGHT)[0])

    @property
    def rows(self) -> int:
        """The number of rows with positive weight."""
        return int(self._read_field(ROWS)[0])

    @property
    def cols(self) -> int:
        """The number of columns of X; 0 before the first rows."""
        return int(self._read_field(COLS)[0])

    @property
    def targets(self) -> int:
        """The number of columns of y; 0 before the first rows."""
        return int(self._read_field(TARGETS)[0])

    @property
    def has_offset(self) -> bool:
        """Whether some of the rows were added with an offset."""
        return bool(self._read_field(HAS_OFFSET)[0])

    @property
    def means(self) -> Array:
        """The weighted means of the columns of X, then of y."""
        return self._read_field(MEANS, self.cols + self.targets)

    @property
    def names(self) -> Names:
        """The names of the columns of X, if it was a frame."""
        return self._labels.columns

    def __repr__(self) -> str:
        sizes = f"rows={self.rows}, cols={self.cols}, targets={self.targets}"
        return f"Moments({sizes}, weight={self.weight:g})"


def _merge_names(name_lists: Sequence[Names]) -> Names:
    present = [names for names in name_lists if names is not None]
    if any(names != present[0] for names in present):
        raise ValueError("the moments differ in the names or the order of their columns")
    return present[0] if present else None


def _merge_labels(labels: Sequence[Labels]) -> Labels:
    """Return the labels of merged moments. All inputs that have names must have the same."""
    columns = _merge_names([item.columns for item in labels])
    return Labels(columns, _merge_names([item.targets for item in labels]), labels[0].y_is_vector)


@contextlib.contextmanager
def lock_all(moments_list: Sequence[Moments]) -> Iterator[tuple[list[MomentsHandle], Labels]]:
    """Lock all moments, and yield the handles of the initialized ones with their merged labels."""
    with contextlib.ExitStack() as locks:
        for moments in sorted(moments_list, key=id):  # a global lock order prevents deadlock
            locks.enter_context(moments._lock)
        handles = [moments._handle for moments in moments_list if moments._handle is not None]
        if not handles:
            raise ValueError("the moments have no rows")
        yield (
            handles,
            _merge_labels(
                [moments._labels for moments in moments_list if moments._handle is not None]
            ),
        )
