"""Cross-validation errors along a lambda grid, and the selected model."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from ctypes import c_double, c_int64
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Array, read_array
from ._data import Data
from ._labels import Labels, reorder_columns
from ._library import CvHandle, FoldWarning, Handle, PathHandle, check_status, issue_warning, lib
from ._metadata import create_metadata, read_rule
from ._options import ENUM_NAMES, create_options, parse_enum
from ._path import INTERCEPT, Path
from ._progress import ProgressScope
from ._result import Result
from ._summary import CvSummary, format_coefficients, format_cv, format_targets

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from typing_extensions import Self

MEAN, SE, CONVERGED = 1, 2, 3
AT_EDGE, FOLDS, METRIC, ROWS = range(100, 104)
FOLD_ERRORS, PREDICTIONS, FOLD_OF_ROW = 200, 300, 301


class CrossValidation(Result):
    """The errors at L lambdas and the fit that `rule` selects, as penreg.cv() returns them.

    If y was two-dimensional, each target has its own lambda, every attribute that depends on y
    has a first axis of targets, and cv[t] is the result of one target.
    """

    _handle_type = CvHandle

    def __init__(
        self, handle: Handle, labels: Labels, target: int | None = None, rule: str = "min"
    ) -> None:
        super().__init__(handle, labels, target)
        self._rule = rule
        if rule != "min":  # reject an unknown rule or an undefined se now, not at first use
            self._map_targets(lambda t: self._get_choice(rule, t))

    def _get_init_arguments(self, target: int | None) -> tuple[Any, ...]:
        return *super()._get_init_arguments(target), self._rule

    def _get_sizes(self) -> tuple[int, int]:
        return self._get_path(0)._get_sizes()

    def _get_path(self, target: int | None) -> Path:
        pointer = lib.penreg_cv_path(self._handle, target or 0)
        return Path(PathHandle.borrow(self._handle, pointer), self._labels, target)

    def _get_choice(self, rule: str, target: int) -> tuple[int, float]:
        index, value = c_int64(), c_double()
        check_status(
            lib.penreg_cv_choice(self._handle, parse_enum("rule", rule), target, index, value)
        )
        return index.value, value.value

    def _read_field(self, field: int, target: int, *shape: int) -> Array:
        return read_array(shape, lib.penreg_cv_get, self._handle, field, target)

    def _read_count(self, field: int, target: int = 0) -> int:
        return int(self._read_field(field, target))

    def _read_curve(self, field: int, *inner_fields: int, dtype: type = float) -> Array:
        """Read a per-lambda field. `inner_fields` hold its leading dimensions for each target."""

        def read(target: int) -> Array:
            inner_shape = [self._read_count(size_field, target) for size_field in inner_fields]
            values = self._read_field(
                field, target, self._get_path(target)._get_length(target), *inner_shape
            )
            return values.T.astype(dtype, copy=False)

        curve: Array = self._map_targets(read)
        return curve

    def _read_fold_field(self, read: Callable[[int], Any]) -> Any:
        """Read a value shared by all targets, or one per target if their excluded folds differ."""
        first = read(self._target or 0)
        is_shared = all(np.array_equal(read(t), first) for t in range(1, self.targets))
        return first if is_shared else self._map_targets(read)

    def _warn_excluded_folds(self) -> None:
        """Issue a FoldWarning for each distinct message among the targets."""
        messages = map(
            partial(lib.penreg_cv_get_warning, self._handle), range(self._get_sizes()[1])
        )
        for message in dict.fromkeys(filter(None, messages)):
            issue_warning(message.decode(errors="replace"), FoldWarning)

    @property
    def rule(self) -> str:
        """The selection rule for lambda: "min" or "1se"."""
        return self._rule

    def with_rule(self, rule: str) -> CrossValidation:
        """Return this result with lambda selected by `rule`, without refitting."""
        return CrossValidation(self._handle, self._labels, self._target, rule)

    @cached_property
    def path(self) -> Any:
        """The Path of all rows. With several targets and several ratios, a list of them."""
        if self._target is None and lib.penreg_cv_candidates(self._handle) > 1:
            return [self._get_path(target) for target in range(self.targets)]
        return self._get_path(self._target)

    @cached_property
    def candidates(self) -> list[CrossValidation]:
        """The result for each candidate l1_ratio. This object describes the best candidate."""
        count = lib.penreg_cv_candidates(self._handle)
        pointers = [lib.penreg_cv_candidate(self._handle, k) for k in range(count)]
        init_arguments = self._get_init_arguments(self._target)[1:]
        return [
            CrossValidation(CvHandle.borrow(self._handle, pointer), *init_arguments)
            for pointer in pointers
        ]

    @cached_property
    def lambdas(self) -> Array:
        """The L values of lambda."""
        lambdas: Array = self._map_targets(lambda t: self._get_path(t).lambdas)
        return lambdas

    @cached_property
    def mean(self) -> Array:
        """The mean validation error at each lambda."""
        return self._read_curve(MEAN)

    @cached_property
    def se(self) -> Array:
        """The standard error of each mean; NaN if there is one split."""
        return self._read_curve(SE)

    @cached_property
    def converged(self) -> Array:
        """False at each lambda where the fit to some fold, or to all rows, did not converge."""
        return self._read_curve(CONVERGED, dtype=bool)

    @cached_property
    def lambda_min(self) -> Any:
        """The lambda with the minimum mean error."""
        return self._map_targets(lambda t: self._get_choice("min", t)[1])

    @cached_property
    def lambda_1se(self) -> Any:
        """The largest lambda whose mean error is within one standard error of the minimum."""
        return self._map_targets(lambda t: self._get_choice("1se", t)[1])

    @cached_property
    def index(self) -> Any:
        """The index in `lambdas` that the rule selects."""
        return self._map_targets(lambda t: self._get_choice(self._rule, t)[0])

    @cached_property
    def l1_ratio(self) -> Any:
        """The L1 ratio: the best one, if several were tried."""
        return self._map_targets(lambda t: self._get_path(t).l1_ratio)

    @cached_property
    def at_edge(self) -> Any:
        """1 if the minimum error is at the largest lambda, -1 if at the smallest, otherwise 0."""
        return self._map_targets(lambda t: self._read_count(AT_EDGE, t))

    @cached_property
    def coef(self) -> Array:
        """The p coefficients at the selected lambda, in the units of X."""
        cols, inputs = self.cols, (self._handle, parse_enum("rule", self._rule))
        coef: Array = self._map_targets(
            lambda t: read_array(cols, lib.penreg_cv_coefficients, *inputs, t, c_double())
        )
        return coef

    @cached_property
    def intercept(self) -> Any:
        """The intercept at the selected lambda."""
        return self._map_targets(
            lambda t: self._get_path(t)._read_scalars(
                t, self._get_choice(self._rule, t)[0], INTERCEPT
            )[0]
        )

    @property
    def folds(self) -> Any:
        """The number of splits that were scored; an array if the targets differ in it."""
        return self._read_fold_field(lambda t: self._read_count(FOLDS, t))

    @property
    def classes(self) -> tuple[Hashable, ...] | None:
        """The two binomial labels, the event last; None for the other families."""
        return self._get_path(0).classes

    @property
    def rows(self) -> int:
        """The number of rows."""
        return self._read_count(ROWS)

    @property
    def metric(self) -> str:
        """The validation metric. "auc" is reported as 1 - AUC, so lower is always better."""
        return ENUM_NAMES["metric"][self._read_count(METRIC)]

    @cached_property
    def fold_errors(self) -> Array:
        """Each split's error, folds x L. Requires keep_fold_errors=True."""
        return self._read_curve(FOLD_ERRORS, FOLDS)

    @cached_property
    def predictions(self) -> Array:
        """The out-of-fold predictions, n x L; NaN if untested. Requires keep_predictions=True."""
        return self._read_curve(PREDICTIONS, ROWS)

    @cached_property
    def fold_of_row(self) -> Array:
        """The split that tested each row, or -1. Requires keep_predictions=True.

        It has a first axis of targets only if they excluded different folds.
        """
        rows = self.rows
        fold_of_row: Array = self._read_fold_field(
            lambda t: self._read_field(FOLD_OF_ROW, t, rows).astype(np.int64)
        )
        return fold_of_row

    def predict(
        self, X: Any, *, offset: Any = None, scale: str = "response", threads: int | None = None
    ) -> Array:
        """The n predictions at the selected lambda, shaped like y. See Path.predict()."""
        data = Data(reorder_columns(X, self.names), offset=offset)
        options = create_options({"threads": threads})

        def read(target: int) -> Array:
            index, _ = self._get_choice(self._rule, target)
            return self._get_path(target)._predict_target(data, options, scale, target, index)

        with ProgressScope(options, False):
            out: Array = self._map_targets(read)
        return out.T

    def to_bytes(self) -> bytes:
        """Serialize in the C library's format, with the rule, names, classes and all targets."""
        return self._handle.to_bytes(create_metadata(self._labels, self._rule))

    @classmethod
    def from_bytes(cls, saved: bytes, names: Iterable[Hashable] | None = None) -> Self:
        """Deserialize the output of to_bytes() or of C. `names` replaces the column names."""
        result = super().from_bytes(saved, names)
        # The rule may have been selected for one target, so it is not checked against the others.
        result._rule = read_rule(result._handle.get_metadata())
        return result

    def to_pandas(self) -> Any:
        """The selected coefficients by name: a Series, or a frame with a row for each target."""
        import pandas as pd

        columns, targets = (names and pd.Index(names) for names in self._labels[:2])
        if self._target is None:
            return pd.DataFrame(self.coef, targets, columns, copy=True)
        return pd.Series(self.coef, columns, name="coef", copy=True)

    def _summarize(self) -> CvSummary:
        target = self._target or 0
        index_by_rule = {"min": self._get_choice("min", target)[0]}
        if not np.isnan(self.se[index_by_rule["min"]]):  # "1se" requires se at the minimum
            index_by_rule["1se"] = self._get_choice("1se", target)[0]
        return CvSummary(self.path._summarize(), self.metric, self.mean, self.se, index_by_rule)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Plot the error curve, error bars and both selected lambdas. Requires matplotlib."""
        from ._plot import plot_errors  # deferred: matplotlib is optional

        self._require_single_target("plot()")
        return plot_errors(self._summarize(), ax)

    def __repr__(self) -> str:
        if self._target is None:
            family = self._get_path(0).family
            return format_targets(type(self).__name__, family, self.targets, self.cols)
        counts = {"row": self.rows, "column": self.cols, "fold": self.folds}
        errors = format_cv(self._summarize(), self._rule, self.at_edge, counts)
        return f"{errors}\n\n{format_coefficients(self.names, self.intercept, self.coef)}"
