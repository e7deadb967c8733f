"""The duality gap of a solution, computed from the data alone."""

import numpy as np
from scipy.special import expit, xlogy

from comparison.problem import Problem, Solution


def compute_max_gap(problem: Problem, solution: Solution) -> float:
    """The maximum relative duality gap of the solution's fits."""
    y = problem.y.reshape(problem.row_count, -1)
    coef = solution.coef.T
    l1 = problem.row_count * solution.lambdas * problem.l1_ratio
    l2 = problem.row_count * solution.lambdas * (1 - problem.l1_ratio)
    predictor = problem.X @ coef + solution.intercept
    ridge_term = l2 * (coef**2).sum(axis=0) / 2
    primal = compute_loss(problem.family, y, predictor) + l1 * np.abs(coef).sum(axis=0) + ridge_term

    residual = y - compute_feasible_mean(problem.family, y, predictor)
    neg_gradient = problem.X.T @ residual
    if problem.l1_ratio == 0:
        dual = compute_dual_loss(problem.family, y, residual) - (neg_gradient**2).sum(axis=0) / (
            2 * l2
        )
    else:
        # The L2 term counts as extra rows, and the residual is scaled to be dual feasible.
        dual_scale = l1 / np.maximum(l1, np.abs(neg_gradient - l2 * coef).max(axis=0))
        dual = (
            compute_dual_loss(problem.family, y, dual_scale * residual) - dual_scale**2 * ridge_term
        )
    return float(((primal - dual) / primal).max())


def compute_conjugate(family: str, mean: np.ndarray) -> np.ndarray:
    """The convex conjugate of the family's cumulant function, summed over rows."""
    if family == "binomial":
        return (xlogy(mean, mean) + xlogy(1 - mean, 1 - mean)).sum(axis=0)
    return (xlogy(mean, mean) - mean if family == "poisson" else mean**2 / 2).sum(axis=0)


def compute_loss(family: str, y: np.ndarray, predictor: np.ndarray) -> np.ndarray:
    """Half the deviance."""
    if family == "gaussian":
        return ((y - predictor) ** 2).sum(axis=0) / 2
    cumulant = np.logaddexp(0, predictor) if family == "binomial" else np.exp(predictor)
    return (cumulant - y * predictor).sum(axis=0) + compute_conjugate(family, y)


def compute_dual_loss(family: str, y: np.ndarray, residual: np.ndarray) -> np.ndarray:
    return compute_conjugate(family, y) - compute_conjugate(family, y - residual)


def compute_feasible_mean(family: str, y: np.ndarray, predictor: np.ndarray) -> np.ndarray:
    """The fitted mean. With an intercept, a dual point requires residuals that sum to zero."""
    if family == "gaussian":
        return predictor
    if family == "poisson":
        return np.exp(predictor) * (y.sum() / np.exp(predictor).sum(axis=0))
    for _ in range(8):
        mean = expit(predictor)
        predictor = predictor + (y - mean).sum(axis=0) / (mean * (1 - mean)).sum(axis=0)
    return expit(predictor)
