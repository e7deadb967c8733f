"""Times each solver in its own process, with a timeout once it cannot be the fastest.

A worker prints its version, then reads requests: directory, task, family, L1 ratio, mode and
tolerance, separated by tabs. For each it forks a child, which prints its process id and then reads
two commands: a number (run that many times, and print the minimum time) and "save" (write the
solution, and print 0). The runner kills the child, and the worker prints "end". A run can thus
time out without repeating imports and compilation.
"""

import math
import os
import select
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from comparison import solver_registry
from comparison.cases import TIGHT_GAP, Case
from comparison.duality_gap import compute_max_gap
from comparison.problem import Problem, Solution
from comparison.results import Measurement

REPEAT_SECONDS = 0.25
MAX_REPEATS = 1000


class RunFailedError(Exception):
    """The solver crashed, or its solution is incomplete."""


class Worker:
    def __init__(self, solver: str) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self.process = subprocess.Popen(solver_registry.get_worker_command(solver), **pipes)
        self.line = ""
        self.version = self._read_line()

    def close(self) -> None:
        self.process.communicate()

    def _read_line(self) -> str:
        self.line = self.process.stdout.readline().decode().strip()
        if not self.line:
            raise SystemExit(f"comparison: {' '.join(self.process.args)} has exited")
        return self.line

    def send_command(self, command: object, timeout: float | None = None) -> float:
        self.process.stdin.write(f"{command}\n".encode())
        if not select.select([self.process.stdout], [], [], timeout)[0]:
            raise TimeoutError
        if self._read_line() == "end":
            raise RunFailedError
        return float(self.line)

    @contextmanager
    def fork_child(self, *request: object) -> Iterator[None]:
        pid = int(self.send_command("\t".join(map(str, request))))
        try:
            yield
        finally:
            if self.line != "end":
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            while self.line != "end":
                self._read_line()


class CaseRunner:
    """One case, whose problem has been written to a directory."""

    def __init__(self, case: Case, problem: Problem, directory: Path) -> None:
        self.case, self.problem, self.directory = case, problem, directory
        problem.y.T.tofile(directory / "y")
        problem.lambdas.tofile(directory / "lambdas")

    def run_fastest_mode(
        self, solver: str, worker: Worker, modes: list[str], best_seconds: float
    ) -> Measurement:
        """Measure a solver's fastest mode, given the time of the fastest peer so far."""
        measurements = []
        for mode in modes:
            for tol in solver_registry.get_tolerances(solver) if self.case.is_tight else [0.0]:
                measurement = self.run(solver, worker, mode, tol, best_seconds)
                if measurement.status != "inexact":
                    break
            measurements.append(measurement)
            best_seconds = min(
                best_seconds, measurement.seconds if measurement.status == "done" else math.inf
            )
        return min(
            measurements,
            key=lambda measurement: (
                measurement.status not in ("done", "timed_out"),
                measurement.seconds,
            ),
        )

    def get_timeout(self, best_seconds: float) -> float:
        """The time after which a peer cannot be the fastest, allowing for a cold first run."""
        max_timeout = 3.0 if self.case.is_tight else 20.0
        return min(max_timeout, 1.5 * best_seconds + 0.1)

    def run(
        self, solver: str, worker: Worker, mode: str, tol: float, best_seconds: float = math.inf
    ) -> Measurement:
        case, time_factor = self.case, solver_registry.get_time_factor(solver, self.case)
        timeout = self.get_timeout(best_seconds) if solver in solver_registry.PEERS else 60.0
        try:
            with worker.fork_child(
                self.directory, case.task, case.family, case.l1_ratio, mode, tol
            ):
                seconds = worker.send_command(1, timeout / time_factor)
                gap = None if solver == "blas_baseline" else self._compute_gap(worker)
                if case.is_tight and solver in solver_registry.PEERS and gap > TIGHT_GAP:
                    return Measurement(seconds * time_factor, "inexact", gap, mode, tol)
                # The first run has cold caches, so a solver that may be fastest runs again.
                may_be_fastest = seconds * time_factor < 1.5 * best_seconds and seconds < 1.5
                repeats = max(int(REPEAT_SECONDS / seconds), int(may_be_fastest))
                if repeats:
                    seconds = min(seconds, worker.send_command(min(repeats, MAX_REPEATS)))
                return Measurement(seconds * time_factor, "done", gap, mode, tol)
        except TimeoutError:
            return Measurement(timeout, "timed_out", None, mode, tol)
        except RunFailedError:
            return Measurement(0.0, "failed", None, mode, tol)

    def _compute_gap(self, worker: Worker) -> float:
        worker.send_command("save")
        solution = Solution.read(self.directory, self.problem.X.shape[1])
        expected_fit_count = (
            len(self.problem.lambdas) if self.case.task == "path" else self.case.target_count
        )
        gap = compute_max_gap(self.problem, solution)
        if len(solution.lambdas) != expected_fit_count or math.isnan(gap):
            raise RunFailedError
        return gap
