"""Measurements, their JSON serialization, and the speedups that follow from them."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path

from comparison.cases import DEFAULT_GAP, Case, Suite
from comparison.solver_registry import PEERS


@dataclass
class Measurement:
    seconds: float  # a lower bound if the run timed out
    status: str  # "done", "timed_out", "failed", or "inexact" (TIGHT_GAP was not reached)
    gap: float | None
    mode: str
    tol: float


@dataclass
class Results:
    environment: dict[str, str] = field(default_factory=dict)  # hardware and versions
    # Indexed by case, then by solver.
    measurements: dict[str, dict[str, Measurement]] = field(default_factory=dict)

    def get_row(self, case: Case) -> dict[str, Measurement]:
        return self.measurements.setdefault(str(case), {})

    def write(self, file: Path) -> None:
        file.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @classmethod
    def read(cls, file: Path) -> "Results":
        saved = json.loads(file.read_text())
        measurements = {
            case: {solver: Measurement(**measurement) for solver, measurement in row.items()}
            for case, row in saved["measurements"].items()
        }
        return cls(saved["environment"], measurements)


def find_fastest_peer(
    row: dict[str, Measurement], candidates: tuple[str, ...] = PEERS
) -> Measurement | None:
    timed = [
        row[solver]
        for solver in candidates
        if solver in row and row[solver].status in ("done", "timed_out")
    ]
    return min(timed, key=lambda measurement: measurement.seconds, default=None)


def meets_tolerance(measurement: Measurement) -> bool:
    """The gap may exceed tol by 10 %, because it is rounded differently from the library's."""
    max_gap = 1.1 * (measurement.tol or DEFAULT_GAP)
    return measurement.status == "done" and measurement.gap <= max_gap


@dataclass
class Speedup:
    """libpenreg on one case."""

    ratio: float
    is_lower_bound: bool  # even the fastest peer timed out


def compute_speedup(suite: Suite, row: dict[str, Measurement]) -> Speedup | None:
    measurement = row.get(suite.penreg_variant)
    peer = find_fastest_peer(row, (suite.reference_solver,) if suite.reference_solver else PEERS)
    if not measurement or not peer or measurement.status != "done":
        return None
    return Speedup(peer.seconds / measurement.seconds, peer.status == "timed_out")


def compute_mean_ratio(speedups: list[Speedup]) -> float | None:
    return statistics.geometric_mean(s.ratio for s in speedups) if speedups else None
