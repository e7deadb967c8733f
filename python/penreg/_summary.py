"""Text summaries of results, formatted from plain values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ._arrays import Array
from ._labels import Names

MAX_PATH_ROWS, MAX_COEFFICIENT_ROWS = 10, 15

_METRIC_NAMES = {
    "deviance": "mean deviance",
    "squared": "mean squared error",
    "absolute": "mean absolute error",
    "misclassification": "misclassification rate",
    "auc": "1 - AUC",
}
_EDGE_NOTES = {
    1: "The minimum error is at the largest lambda: no fit on this grid improves on the simplest.",
    -1: "The minimum error is at the smallest lambda: a smaller lambda may reduce it.",
}


class PathSummary(NamedTuple):
    """The values of a single-target Path that every summary and plot shows."""

    family: str
    l1_ratio: float
    names: Names
    lambdas: Array
    nonzeros: Array
    converged: Array


class CvSummary(NamedTuple):
    """The error curve of a single-target CrossValidation."""

    path: PathSummary
    metric: str
    mean: Array
    se: Array
    index_by_rule: dict[str, int]


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _format_table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return lines with the first column left-aligned and the others right-aligned."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]


def _format_nonconverged(converged: Array) -> list[str]:
    count = int(np.count_nonzero(~converged))
    return [f"{_format_count(count, 'fit')} did not converge to tol."] if count else []


def format_column_name(names: Names, column: int) -> str:
    return f"x{column}" if names is None else str(names[column])


def format_model_name(family: str, l1_ratio: float) -> str:
    penalty = {0.0: "ridge", 1.0: "lasso"}.get(l1_ratio, f"elastic net (l1_ratio {l1_ratio:g})")
    return f"{family.capitalize()} {penalty}"


def format_metric_name(metric: str, family: str) -> str:
    is_squared_error = metric == "deviance" and family == "gaussian"
    return _METRIC_NAMES["squared" if is_squared_error else metric]


def format_targets(type_name: str, family: str, target_count: int, column_count: int) -> str:
    sizes = f"{_format_count(target_count, 'target')} on {_format_count(column_count, 'column')}"
    return f"{type_name} of {sizes}, {family} family; [t] selects a target"


def format_path(path: PathSummary, column_count: int, explained: Array, gap: Array) -> str:
    length = len(path.lambdas)
    rows = [["index", "lambda", "nonzeros", "explained", "gap"]]
    for k in np.linspace(0, length - 1, min(length, MAX_PATH_ROWS)).round().astype(int):
        statistics = [f"{path.nonzeros[k]}", f"{explained[k]:.1%}", f"{gap[k]:.0e}"]
        rows.append([f"{k}", f"{path.lambdas[k]:.4g}", *statistics])
    sizes = f"{_format_count(length, 'lambda')}, {_format_count(column_count, 'column')}"
    title = f"{format_model_name(path.family, path.l1_ratio)}: {sizes}"
    return "\n".join([title, *_format_table(rows), *_format_nonconverged(path.converged)])


def format_coefficients(names: Names, intercept: float, coef: Array) -> str:
    """List the intercept and the largest non-zero coefficients, in column order."""
    support = np.flatnonzero(coef)
    by_magnitude = support[np.argsort(-np.abs(coef[support]), kind="stable")]
    largest = np.sort(by_magnitude[:MAX_COEFFICIENT_ROWS])
    rows = [[format_column_name(names, j), f"{coef[j]:.5g}"] for j in largest]
    lines = _format_table([["(intercept)", f"{intercept:.5g}"], *rows])
    if omitted_count := len(support) - len(largest):
        lines.append(f"... and {omitted_count:,} smaller")
    return "\n".join(lines)


def format_cv(cv: CvSummary, selected_rule: str, at_edge: int, counts: dict[str, int]) -> str:
    """Tabulate the lambda of each rule. `counts` maps each noun in the title to its count."""
    path = cv.path
    rows = [["rule", "lambda", format_metric_name(cv.metric, path.family), "se", "nonzeros"]]
    for rule, k in cv.index_by_rule.items():
        values = [f"{curve[k]:.5g}" for curve in (path.lambdas, cv.mean, cv.se)]
        rows.append([rule + " *" * (rule == selected_rule), *values, f"{path.nonzeros[k]}"])
    sizes = ", ".join([_format_count(count, noun) for noun, count in counts.items()])
    title = f"{format_model_name(path.family, path.l1_ratio)}, cross-validated: {sizes}"
    notes = [_EDGE_NOTES[at_edge]] if at_edge and len(path.lambdas) > 1 else []
    return "\n".join([title, *_format_table(rows), *notes, *_format_nonconverged(path.converged)])
