"""Plots of the coefficients and of the validation error against lambda."""

from __future__ import annotations

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ._arrays import Array
from ._summary import (
    CvSummary,
    PathSummary,
    format_column_name,
    format_metric_name,
    format_model_name,
)

NONZERO_TICK_COUNT = 8


def _prepare_axes(path: PathSummary, ax: Axes | None, y_label: str) -> tuple[Axes, Array]:
    """Return axes with lambda decreasing to the right, and the path's indices in that order."""
    if ax is None:
        _, ax = pyplot.subplots(figsize=(7, 4.5), layout="constrained")
    order = np.argsort(-path.lambdas, kind="stable")
    positive = path.lambdas[path.lambdas > 0]
    if positive.size == order.size:
        ax.set_xscale("log")
    elif positive.size:
        ax.set_xscale("symlog", linthresh=positive.min())
    ax.xaxis.set_inverted(True)
    ax.set(xlabel="λ", ylabel=y_label, title=format_model_name(path.family, path.l1_ratio))
    ax.grid(alpha=0.25)
    if path.l1_ratio > 0 and order.size:
        ranks = np.linspace(0, order.size - 1, NONZERO_TICK_COUNT).round().astype(int)
        tick_indices = order[np.unique(ranks)]
        top_axis = ax.secondary_xaxis("top")
        top_axis.set_xticks(path.lambdas[tick_indices], path.nonzeros[tick_indices].astype(str))
        top_axis.minorticks_off()
        top_axis.set_xlabel("non-zero coefficients")
    return ax, order


def _add_literal_legend(ax: Axes, lines: list[Line2D], names: list[str]) -> None:
    """Set the names afterwards: legend() hides one that starts with "_" and parses "$" as math."""
    placeholders = ["name"] * len(lines)
    legend = ax.legend(
        lines, placeholders, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False, usetex=False)


def _plot_unlabeled(ax: Axes, lambdas: Array, coef: Array, marker: str) -> None:
    """Draw all columns of coef as one NaN-separated line, since there may be thousands."""
    column_count = coef.shape[1]
    x_values = np.tile(np.append(lambdas, np.nan), column_count)
    y_values = np.vstack([coef, np.full(column_count, np.nan)]).T.ravel()
    ax.plot(x_values, y_values, color="0.75", linewidth=0.6, marker=marker)


def plot_coefficients(path: PathSummary, coef: Array, ax: Axes | None, label_count: int) -> Axes:
    ax, order = _prepare_axes(path, ax, "coefficient")
    lambdas, coef = path.lambdas[order], coef[order]
    max_abs = np.abs(coef).max(axis=0, initial=0)
    support = np.argsort(-max_abs, kind="stable")[: np.count_nonzero(max_abs)]
    marker = "o" if order.size == 1 else ""
    if support[label_count:].size:
        _plot_unlabeled(ax, lambdas, coef[:, support[label_count:]], marker)
    labeled = sorted(support[:label_count], key=lambda j: -coef[-1, j])  # by final value
    lines = [ax.plot(lambdas, coef[:, j], marker=marker)[0] for j in labeled]
    if lines:
        _add_literal_legend(ax, lines, [format_column_name(path.names, j) for j in labeled])
    return ax


def plot_errors(cv: CvSummary, ax: Axes | None) -> Axes:
    ax, order = _prepare_axes(cv.path, ax, format_metric_name(cv.metric, cv.path.family))
    lambdas = cv.path.lambdas
    error_bars = cv.se[order] if np.isfinite(cv.se).any() else None
    ax.errorbar(lambdas[order], cv.mean[order], error_bars, fmt=".", ecolor="0.75", elinewidth=1)
    for (rule, index), color in zip(cv.index_by_rule.items(), ("C3", "C2"), strict=False):
        label = f"λ {rule} = {lambdas[index]:.4g}"
        ax.axvline(lambdas[index], color=color, linestyle="--", linewidth=1.2, label=label)
    ax.legend()
    return ax
