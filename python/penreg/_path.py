"""The regularization path: the fits along a lambda grid."""

from __future__ import annotations

from collections.abc import Hashable
from ctypes import c_double
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Array, get_address, read_array
from ._data import Data
from ._labels import reorder_columns
from ._library import OptionsHandle, PathHandle, check_status, lib
from ._options import ENUM_NAMES, create_options, parse_enum
from ._progress import ProgressScope
from ._result import Result, normalize_index
from ._summary import PathSummary, format_path, format_targets

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LAMBDA, INTERCEPT, GAP, CONVERGED, NONZEROS, EXPLAINED, DF, GCV, ITERATIONS = range(1, 10)
WEIGHT, L1_RATIO, FAMILY, HAS_OFFSET = range(100, 104)


def _map_to_classes(codes: Array, classes: tuple[Hashable, ...]) -> Array:
    """Map class codes to labels. np.array() would coerce mixed types and unpack tuples."""
    is_uniform = len(set(map(type, classes))) == 1 and np.isscalar(classes[0])
    table = np.array(classes) if is_uniform else np.fromiter(classes, object, len(classes))
    return table[codes.astype(np.intp)]


class Path(Result):
    """The fits at L lambdas to p columns, as penreg.fit() returns them.

    If y was two-dimensional, every array has a first axis of targets, and path[t] is the path
    of one target. Where the targets' grids differ in length, that axis holds separate arrays.
    """

    _handle_type = PathHandle

    def _get_sizes(self) -> tuple[int, int]:
        return lib.penreg_path_cols(self._handle), lib.penreg_path_targets(self._handle)

    def _get_length(self, target: int) -> int:
        return int(lib.penreg_path_length(self._handle, target))

    def _normalize_index(self, target: int, index: int) -> int:
        return normalize_index(index, self._get_length(target), "lambdas")

    def _read_curve(self, field: int, dtype: type = float) -> Array:
        def read(target: int) -> Array:
            values = read_array(
                self._get_length(target), lib.penreg_path_get, self._handle, field, target
            )
            return values.astype(dtype, copy=False)

        curve: Array = self._map_targets(read)
        return curve

    def _read_scalars(self, target: int, index: int, *fields: int) -> list[float]:
        """Read fields of one fit as Python floats, which is faster than creating arrays."""
        length = self._get_length(target) or 1
        buffer, values = (c_double * length)(), []
        for field in fields:
            check_status(lib.penreg_path_get(self._handle, field, target, buffer, length))
            values.append(buffer[index])
        return values

    def _read_scalar(self, field: int) -> float:
        return self._read_scalars(self._target or 0, 0, field)[0]

    @cached_property
    def lambdas(self) -> Array:
        """The L values of lambda, in the order given; the default grid descends."""
        return self._read_curve(LAMBDA)

    @cached_property
    def coef(self) -> Array:
        """The L x p coefficients, in the units of X."""
        cols = self.cols

        def read(target: int) -> Array:
            count = self._get_length(target)
            return read_array(
                (count, cols), lib.penreg_path_coefficients, self._handle, target, 0, count
            )

        coef: Array = self._map_targets(read)
        return coef

    @cached_property
    def intercept(self) -> Array:
        """The L intercepts."""
        return self._read_curve(INTERCEPT)

    @cached_property
    def gap(self) -> Array:
        """Each fit's duality gap, relative to its objective."""
        return self._read_curve(GAP)

    @cached_property
    def converged(self) -> Array:
        """False where a fit did not converge to tol."""
        return self._read_curve(CONVERGED, bool)

    @cached_property
    def nonzeros(self) -> Array:
        """Each fit's number of non-zero coefficients."""
        return self._read_curve(NONZEROS, int)

    @cached_property
    def explained(self) -> Array:
        """Each fit's fraction of null deviance explained: R squared, for the Gaussian family."""
        return self._read_curve(EXPLAINED)

    @cached_property
    def df(self) -> Array:
        """Each fit's degrees of freedom, the intercept included; NaN where unknown."""
        return self._read_curve(DF)

    @cached_property
    def gcv(self) -> Array:
        """Each Gaussian fit's generalized cross-validation error; NaN where df is unknown."""
        return self._read_curve(GCV)

    @cached_property
    def iterations(self) -> Array:
        """Each fit's sweeps and Newton steps; 0 for a direct solve."""
        return self._read_curve(ITERATIONS, int)

    @property
    def weight(self) -> float:
        """The sum of the weights: the number of rows, for an unweighted fit."""
        return self._read_scalar(WEIGHT)

    @property
    def l1_ratio(self) -> float:
        """The L1 fraction of the penalty: 0 is ridge and 1 is the lasso."""
        return self._read_scalar(L1_RATIO)

    @property
    def family(self) -> str:
        """One of "gaussian", "binomial" and "poisson"."""
        return ENUM_NAMES["family"][int(self._read_scalar(FAMILY))]

    @property
    def classes(self) -> tuple[Hashable, ...] | None:
        """The two binomial labels, the event last; None for the other families."""
        return (self._labels.classes or (0, 1)) if self.family == "binomial" else None

    @property
    def has_offset(self) -> bool:
        """Whether the fit had an offset, which predict() then requires."""
        return bool(self._read_scalar(HAS_OFFSET))

    def coef_at(self, index: Any) -> Array:
        """Return the p coefficients at `index` (one, or one per target) without building `coef`."""
        cols, inputs = self.cols, (lib.penreg_path_coefficients, self._handle)
        is_per_target = self._target is None and np.ndim(index) == 1
        if is_per_target and len(index) != self.targets:
            raise ValueError(f"there are {len(index)} indices for {self.targets} targets")
        coef: Array = self._map_targets(
            lambda t: read_array(
                cols, *inputs, t, self._normalize_index(t, index[t] if is_per_target else index), 1
            )
        )
        return coef

    def selected(self, index: int) -> tuple[Array, Array]:
        """Return the ascending column indices and values of the non-zeros at `index`."""
        self._require_single_target("selected()")
        target = self._target or 0
        index = self._normalize_index(target, index)
        count = int(self.nonzeros[index])
        columns, values = np.empty(count, np.int64), np.empty(count)
        out = (get_address(columns), get_address(values), count)
        check_status(lib.penreg_path_nonzeros(self._handle, target, index, *out))
        return columns, values

    def _predict_target(
        self, data: Data, options: OptionsHandle, scale: str, target: int, index: int | None
    ) -> Array:
        first = 0 if index is None else self._normalize_index(target, index)
        count = self._get_length(target) if index is None else 1
        inputs = (self._handle, data.handle, options, parse_enum("scale", scale), target)
        out = read_array((count, data.rows), lib.penreg_path_predict, *inputs, first, count)
        if scale == "class":
            out = _map_to_classes(out, self.classes or ())
        return out.T if index is None else out[0]

    def predict(
        self,
        X: Any,
        *,
        index: int | None = None,
        offset: Any = None,
        scale: str = "response",
        threads: int | None = None,
    ) -> Array:
        """The n x L predictions, or the n at the lambda with the given index.

        `scale` is "response" (a value, a probability or an expected count), "link", or for the
        binomial family "class": the more probable of `classes`.
        If the fit and X both have column names, columns are matched by name.
        """
        data = Data(reorder_columns(X, self.names), offset=offset)
        options = create_options({"threads": threads})
        with ProgressScope(options, False):
            out: Array = self._map_targets(
                lambda t: self._predict_target(data, options, scale, t, index)
            )
        return out

    def to_pandas(self) -> Any:
        """The coefficients as a frame, with a row for each lambda and the columns of X."""
        import pandas as pd

        self._require_single_target("to_pandas()")
        index = pd.Index(self.lambdas, name="lambda")
        return pd.DataFrame(self.coef, index, self.names and pd.Index(self.names), copy=True)

    def _summarize(self) -> PathSummary:
        return PathSummary(
            self.family, self.l1_ratio, self.names, self.lambdas, self.nonzeros, self.converged
        )

    def plot(self, ax: Axes | None = None, *, labels: int = 10) -> Axes:
        """Plot the coefficient paths and label the `labels` largest. Requires matplotlib."""
        from ._plot import plot_coefficients  # deferred: matplotlib is optional

        self._require_single_target("plot()")
        return plot_coefficients(self._summarize(), self.coef, ax, labels)

    def __repr__(self) -> str:
        if self._target is None:
            return format_targets(type(self).__name__, self.family, self.targets, self.cols)
        return format_path(self._summarize(), self.cols, self.explained, self.gap)
