"""Adapters for the Python solvers, one module each.

A module has a VERSION, and a function for each task that it supports: fit_path, cross_validate,
leave_one_out or fit_estimator. The function does the timed work and returns a SolutionGetter, which
is called outside the timed region.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from comparison.problem import Problem, Solution

SolutionGetter = Callable[[], Solution]


def make_estimator_task(lasso: type) -> Callable[[Problem], SolutionGetter]:
    """The estimator task, for a class with the interface of scikit-learn's Lasso."""

    def fit_estimator(problem: Problem) -> SolutionGetter:
        model = lasso(alpha=problem.lambdas[0], fit_intercept=False).fit(problem.X, problem.y)
        return lambda: Solution(problem.lambdas, model.coef_)

    return fit_estimator


def make_cv_task(
    fit_path: Callable[[Problem], SolutionGetter],
) -> Callable[[Problem], SolutionGetter]:
    """The cv task on one core, from a path on each training set and one on all rows."""

    def cross_validate(problem: Problem) -> SolutionGetter:
        X, y, errors = problem.X, problem.y, 0.0
        for train, test in problem.splits:
            fold = fit_path(replace(problem, X=X.T.take(train, axis=1).T, y=y[train]))()
            errors += ((y[test, None] - X[test] @ fold.coef.T) ** 2).sum(axis=0)
        fit = fit_path(replace(problem, lambdas=problem.lambdas[: np.argmin(errors) + 1]))()
        return lambda: Solution(fit.lambdas[-1], fit.coef[-1])

    return cross_validate


def fit_warm_started_path(problem: Problem, fit_at: Callable[[float], Any]) -> SolutionGetter:
    """A path from an estimator that warm-starts each fit from the previous one."""
    fits = [np.append(fit.intercept_, fit.coef_) for fit in map(fit_at, problem.lambdas)]
    return lambda: Solution(problem.lambdas, np.array(fits)[:, 1:], np.array(fits)[:, 0])
