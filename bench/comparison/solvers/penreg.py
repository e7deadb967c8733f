"""libpenreg, through its Python package."""

import penreg
import penreg.sklearn

from comparison.problem import Problem, Solution
from comparison.solvers import SolutionGetter, make_estimator_task

VERSION = f"{penreg.__version__}, OpenBLAS core {penreg.blas_core()}"


def get_options(problem: Problem) -> dict:
    return {
        "lambdas": problem.lambdas,
        "l1_ratio": problem.l1_ratio,
        "family": problem.family,
        "intercept": problem.intercept,
        "standardize": False,
        "per_observation": True,
        **problem.get_tolerance_options(),
    }


def fit_path(problem: Problem) -> SolutionGetter:
    fit = penreg.fit(problem.X, problem.y, **get_options(problem))
    return lambda: Solution(fit.lambdas, fit.coef, fit.intercept)


def cross_validate_on(problem: Problem, folds: object) -> SolutionGetter:
    result = penreg.cv(problem.X, problem.y, folds=folds, **get_options(problem))
    solution = Solution(result.lambda_min, result.coef)
    return lambda: solution


def cross_validate(problem: Problem) -> SolutionGetter:
    return cross_validate_on(problem, problem.fold_labels)


def leave_one_out(problem: Problem) -> SolutionGetter:
    return cross_validate_on(problem, "loo")


fit_estimator = make_estimator_task(penreg.sklearn.Lasso)
