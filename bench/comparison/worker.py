"""Runs one Python solver; runner.py describes the protocol. Usage: worker.py NAME"""

import dataclasses
import importlib
import os
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from comparison.problem import Problem, read_matrix, read_response

TASK_FUNCTIONS = {
    "path": "fit_path",
    "cv": "cross_validate",
    "loo": "leave_one_out",
    "estimator": "fit_estimator",
}


def make_warmup_problem(problem: Problem) -> Problem:
    """A problem of the same types, which triggers imports and compilation before timing."""
    X = np.random.default_rng(0).standard_normal((8, 40)).T
    y = np.arange(40) // 20 * 1.0
    return dataclasses.replace(
        problem,
        X=sp.csc_matrix(X) if sp.issparse(problem.X) else X,
        y=y if problem.y.ndim == 1 else np.column_stack([y, -y]),
        lambdas=np.array([0.1, 0.05]),
    )


def run_solver(solve: Callable, problem: Problem, directory: Path) -> None:
    get_solution = solve(make_warmup_problem(problem))
    print(os.getpid(), flush=True)
    for command in sys.stdin:
        if command == "save\n":
            get_solution().write(directory)
            print(0, flush=True)
            continue
        times = []
        for _ in range(int(command)):
            get_solution = None  # free the previous result outside the timed region
            start = time.perf_counter()
            get_solution = solve(problem)
            times.append(time.perf_counter() - start)
        print(min(times), flush=True)


def serve_requests(name: str) -> None:
    solver = importlib.import_module(f"comparison.solvers.{name}")
    warnings.simplefilter("ignore")
    print(solver.VERSION, flush=True)
    for request in sys.stdin:
        directory_name, task, family, l1_ratio, mode, tol = request.rstrip("\n").split("\t")
        directory, solve = Path(directory_name), getattr(solver, TASK_FUNCTIONS[task])
        X = read_matrix(directory)
        y, lambdas = read_response(directory, X.shape[0]), np.fromfile(directory / "lambdas")
        problem = Problem(X, y, lambdas, family, float(l1_ratio), mode, float(tol))
        if getattr(solver, "USES_JIT", False):
            solve(make_warmup_problem(problem))  # here, so that every later child inherits the code
        if os.fork() == 0:
            run_solver(solve, problem, directory)
            return
        del X, problem
        os.wait()
        print("end", flush=True)


if __name__ == "__main__":
    serve_requests(sys.argv[1])
