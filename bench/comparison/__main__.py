"""Time libpenreg and its peers, and write tables, JSON and a chart."""

import argparse
import math
import os
import re
import sys
import tempfile
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from comparison import report, solver_registry
from comparison.cases import PENREG_MATCHED, SUITES, Case, Suite
from comparison.problem import write_matrix
from comparison.results import Results, find_fastest_peer, meets_tolerance
from comparison.runner import CaseRunner, Worker
from comparison.workloads import SYNTHETIC, Workload


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench comparison", description=__doc__)
    name_list = {"type": lambda text: text.split(","), "metavar": "A,B"}
    add = parser.add_argument
    add("--data", type=Path, metavar="DIRECTORY", help="real workloads, as NAME.npz")
    add("--only", **name_list, default=[], help=f"workloads, or suites: {', '.join(SUITES)}")
    solvers = solver_registry.ALL_SOLVERS
    add("--solvers", "--who", **name_list, default=solvers, help=", ".join(solvers))
    add(
        "--saved",
        type=Path,
        metavar="JSON",
        help="earlier results, for the solvers that do not run",
    )
    add("--output", "--out", type=Path, metavar="DIRECTORY", default=Path("build/comparison"))
    args = parser.parse_args()
    workloads = {case.workload for suite in SUITES.values() for case in suite.cases}
    if unknown := {*args.only} - {*SUITES, *workloads} | {*args.solvers} - {
        *solver_registry.ALL_SOLVERS
    }:
        parser.error(f"unknown name: {', '.join(unknown)}")
    if args.data and not args.data.is_dir():
        parser.error(f"no such directory: {args.data}")
    return args


def select_cases(only: list[str], data: Path | None) -> tuple[list[Suite], dict[str, list[Case]]]:
    """Return the suites to report, and the cases to run on each available workload."""
    names = [name for name in only if name not in SUITES]
    suites = [SUITES[name] for name in only if name in SUITES] or list(SUITES.values())
    plan: dict[str, list[Case]] = {}
    for case in dict.fromkeys(case for suite in suites for case in suite.cases):
        if not names or case.workload in names:
            plan.setdefault(case.workload, []).append(case)
    for name in [name for name in plan if name not in SYNTHETIC]:
        if not data or not (data / f"{name}.npz").exists():
            print(f"comparison: skipping {name}: no {name}.npz in --data", file=sys.stderr)
            del plan[name]
    suites = [suite for suite in suites if any(case.workload in plan for case in suite.cases)]
    return suites, plan


def run_case(
    runner: CaseRunner, workers: dict[str, Worker], suites: list[Suite], results: Results
) -> bool:
    """Fill in the case's row, and return whether libpenreg's solutions met their tolerance."""
    case, row = runner.case, results.get_row(runner.case)
    for solver in workers:
        row.pop(solver, None)
    for solver, modes in solver_registry.select_solvers(case, runner.problem.X).items():
        if solver in workers:
            fastest = find_fastest_peer(row) if solver in solver_registry.PEERS else None
            row[solver] = runner.run_fastest_mode(
                solver, workers[solver], modes, fastest.seconds if fastest else math.inf
            )
    if "penreg" not in workers:
        return True
    fastest, required = (
        find_fastest_peer(row),
        {suite.penreg_variant for suite in suites if case in suite.cases},
    )
    tolerances = {"penreg": 0.0} | (
        {PENREG_MATCHED: min(fastest.gap, 0.9)} if fastest and fastest.gap else {}
    )
    variants = [name for name in tolerances if name in required]
    for name in variants:
        row[name] = runner.run("penreg", workers["penreg"], "default", tolerances[name])
    return all(meets_tolerance(row[name]) for name in variants)


def describe_hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else os.uname().machine}, {len(os.sched_getaffinity(0))} cores"


def main() -> int:
    args, start, is_accurate = parse_arguments(), time.monotonic(), True
    suites, plan = select_cases(args.only, args.data)
    results = Results.read(args.saved) if args.saved else Results()
    workers = {
        solver: Worker(solver) for solver in solver_registry.ALL_SOLVERS if solver in args.solvers
    }
    results.environment |= {"machine": describe_hardware()} | {
        solver: worker.version for solver, worker in workers.items()
    }
    args.output.mkdir(parents=True, exist_ok=True)
    # Gaps are computed on one thread: idle BLAS threads spin, and would slow the next solver.
    with tempfile.TemporaryDirectory() as directory, threadpool_limits(1):
        for name, cases in plan.items():
            workload = Workload(name, args.data)
            write_matrix(Path(directory), workload.X)
            for case in cases:
                runner = CaseRunner(case, workload.create_problem(case), Path(directory))
                is_accurate &= run_case(runner, workers, suites, results)
                measurements = (
                    f"{solver} {report.format_measurement(c)}"
                    for solver, c in results.get_row(case).items()
                )
                elapsed = f"[{time.monotonic() - start:3.0f} s]"
                print(elapsed, f"{case}:", ", ".join(measurements), file=sys.stderr)
                results.write(args.output / "results.json")
    for worker in workers.values():
        worker.close()
    tables = report.format_markdown(suites, results)
    (args.output / "results.md").write_text(tables)
    report.draw_chart(suites, results, args.output / "comparison.png")
    print(tables)
    return 0 if is_accurate else 1


sys.exit(main())
