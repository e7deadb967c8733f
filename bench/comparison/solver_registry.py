"""Which solvers run a case, in which modes, and at which tolerances."""

import os
import sys
from pathlib import Path

import scipy.sparse as sp

from comparison.cases import Case
from comparison.problem import Matrix

PEERS = ("glmnet", "sklearn", "adelie", "celer", "skglm", "himalaya")
ALL_SOLVERS = (*PEERS, "blas_baseline", "penreg")

# The tolerances that are tried in turn, until one reaches the gap that a tight case requires.
# glmnet and adelie bound a squared step, so their tolerances are smaller.
SQUARED_STEP_TOLERANCES = [10.0**-power for power in range(11, 19)]
GAP_TOLERANCES = [10.0**-power for power in range(5, 11)]


def get_tolerances(solver: str) -> list[float]:
    return SQUARED_STEP_TOLERANCES if solver in ("glmnet", "adelie") else GAP_TOLERANCES


def get_worker_command(solver: str) -> list[str]:
    if solver == "glmnet":
        script = Path(__file__).parent / "solvers" / "glmnet.R"
        return [os.environ.get("RSCRIPT", "Rscript"), str(script)]
    return [
        os.environ.get(f"PYTHON_{solver.upper()}", sys.executable),
        "-m",
        "comparison.worker",
        solver,
    ]


def get_time_factor(solver: str, case: Case) -> float:
    """Cross-validation that runs on one core is credited with a perfect split over two."""
    return 0.5 if case.task == "cv" and solver in ("glmnet", "celer", "skglm") else 1.0


def select_solvers(case: Case, X: Matrix) -> dict[str, list[str]]:
    """The peers that can run a case, each with its modes, of which the fastest counts.

    The solvers that are usually fastest run first, which shortens the timeout of the others. On a
    plain path glmnet always runs first, so that its time is reported and not just a lower bound.
    """
    is_tall = X.shape[0] > X.shape[1] and not sp.issparse(X)
    default, threads = ["default"], ["2", "1"]
    gram, glmnet = ["gram"] * is_tall, ["covariance"] * is_tall + ["naive"]
    if case.task == "estimator":
        return {"sklearn": default, "celer": default, "skglm": default}
    if case.task == "loo":
        return {"sklearn": ["eigen", "svd"], "blas_baseline": default}
    if case.l1_ratio == 0:
        himalaya = {"himalaya": ["svd"] if is_tall else ["kernel", "svd"]}
        one_target = {"glmnet": glmnet} if case.target_count == 1 else {}
        first = one_target | himalaya if is_tall else himalaya | one_target
        return first | {"sklearn": default, "blas_baseline": default}
    if case.family == "binomial":
        glmnet = ["Newton", "modified.Newton"]
        return {"glmnet": glmnet, "adelie": threads, "skglm": default, "sklearn": default}
    if case.family == "poisson":
        return {"glmnet": default, "adelie": threads, "skglm": default}
    sklearn = threads if case.task == "cv" else [*gram, "residual"]
    adelie = threads if case.task == "cv" else [*gram, *threads]
    first = {"sklearn": sklearn} if is_tall and (case.is_tight or case.task == "cv") else {}
    peers = {
        "glmnet": glmnet,
        "adelie": adelie,
        "sklearn": sklearn,
        "celer": default,
        "skglm": default,
    }
    baseline = (
        {"blas_baseline": default}
        if is_tall and case.task == "path" and not case.is_single_lambda
        else {}
    )
    return first | peers | baseline
