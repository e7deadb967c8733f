"""The results as Markdown tables and as a chart."""

from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure

from comparison.cases import Suite
from comparison.results import (
    Measurement,
    Results,
    Speedup,
    compute_mean_ratio,
    compute_speedup,
    meets_tolerance,
)
from comparison.solver_registry import PEERS

LEGEND = """\
A cell is the minimum time in milliseconds, and in parentheses the maximum relative duality gap
(after cross-validation, that of the selected model). `>` marks a run that timed out. The speedup is
the fastest peer's time divided by libpenreg's. Cross-validation by glmnet, celer and skglm runs on
one core, so its time is halved. `blas_baseline` is one `dsyrk`, plus one `dsyevd` for ridge."""


def format_number(value: float | None, unit: str = "") -> str:
    if value is None:
        return ""
    return (f"{value:,.0f}" if value >= 100 else f"{value:.3g}") + unit


def format_measurement(measurement: Measurement | None) -> str:
    if measurement is None or measurement.status == "failed":
        return "failed" if measurement else ""
    time = format_number(1000 * measurement.seconds)
    if measurement.status == "timed_out":
        return f"> {time}"
    gap = "" if measurement.gap is None else f" ({max(measurement.gap, 0):.0e})"
    return f"inexact{gap}" if measurement.status == "inexact" else time + gap


def format_table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def compute_speedups(suite: Suite, results: Results) -> list[Speedup]:
    return [s for case in suite.cases if (s := compute_speedup(suite, results.get_row(case)))]


def format_speedup(suite: Suite, row: dict[str, Measurement]) -> str:
    speedup = compute_speedup(suite, row)
    if not speedup:
        return ""
    text = "> " * speedup.is_lower_bound + format_number(speedup.ratio, "×")
    return text if meets_tolerance(row[suite.penreg_variant]) else f"{text} **inexact**"


def format_suite_table(suite: Suite, results: Results) -> str:
    rows = {str(case): results.get_row(case) for case in suite.cases if results.get_row(case)}
    others = [suite.reference_solver] if suite.reference_solver else [*PEERS, "blas_baseline"]
    columns = [solver for solver in others if any(solver in row for row in rows.values())]
    lines = []
    for name, row in rows.items():
        cells = [format_measurement(row.get(solver)) for solver in [suite.penreg_variant, *columns]]
        lines.append([name, *cells, format_speedup(suite, row)])
    return format_table(["case", "penreg", *columns, "speedup"], lines)


def format_summary_row(suite: Suite, results: Results) -> list[str]:
    speedups = compute_speedups(suite, results)
    min_ratio = min((speedup.ratio for speedup in speedups), default=None)
    ratios = [format_number(ratio, "×") for ratio in (min_ratio, compute_mean_ratio(speedups))]
    return [suite.title, str(len(speedups)), *ratios]


def format_markdown(suites: list[Suite], results: Results) -> str:
    header = ["suite", "cases", "minimum speedup", "geometric mean"]
    parts = [LEGEND, format_table(header, (format_summary_row(suite, results) for suite in suites))]
    for suite in suites:
        parts += [f"### {suite.title}", format_suite_table(suite, results)]
    versions = format_table(["component", "version"], map(list, results.environment.items()))
    return "\n\n".join([*parts, "### Environment", versions]) + "\n"


def draw_chart(suites: list[Suite], results: Results, file: Path) -> None:
    """A row for each suite: a dot for each case, and a diamond for their geometric mean."""
    rows = [
        (suite, speedups)
        for suite in suites
        if not suite.reference_solver and (speedups := compute_speedups(suite, results))
    ]
    if not rows:
        return
    chart = Figure(figsize=(8.5, 1.4 + 0.38 * len(rows)), layout="constrained")
    axes = chart.subplots()
    for index, (_, speedups) in enumerate(rows):
        ratios, mean = [s.ratio for s in speedups], compute_mean_ratio(speedups)
        (dots,) = axes.plot(ratios, [index] * len(ratios), "o", color="#4c8bc2", alpha=0.55)
        (diamond,) = axes.plot(mean, index, "D", color="#b5341f")
        label_style = {
            "xytext": (0, 6),
            "textcoords": "offset points",
            "ha": "center",
            "fontsize": 8,
        }
        axes.annotate(format_number(mean, "×"), (mean, index), color="#b5341f", **label_style)
    axes.axvline(1, color="0.3", linewidth=1)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.set_xlabel("Speed of libpenreg over that of the fastest peer")
    axes.set_yticks(range(len(rows)), [suite.title for suite, _ in rows])
    axes.set_ylim(len(rows) - 0.5, -0.8)
    axes.grid(axis="x", which="both", color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
    labels = ["one workload", "geometric mean"]
    chart.legend([dots, diamond], labels, loc="outside upper right", ncols=2, frameon=False)
    chart.savefig(file, dpi=130)
