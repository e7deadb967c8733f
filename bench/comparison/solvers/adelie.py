"""adelie. The mode is the thread count, or "gram" for its covariance method."""

import logging

import adelie
import scipy.sparse as sp

from comparison.problem import Problem, Solution
from comparison.solvers import SolutionGetter

VERSION = adelie.__version__
adelie.logger.logger.setLevel(logging.ERROR)


def get_options(problem: Problem) -> dict:
    quiet = {"progress_bar": False, "max_iters": 10**8}
    return {"alpha": problem.l1_ratio, **quiet, **problem.get_tolerance_options()}


def fit_path(problem: Problem) -> SolutionGetter:
    X, y = problem.X, problem.y
    common = {"lmda_path": problem.lambdas, "early_exit": False, **get_options(problem)}
    if problem.mode == "gram":
        gram = adelie.matrix.dense((X.T @ X).T / len(y), method="cov")
        state = adelie.gaussian_cov(gram, X.T @ y / len(y), **common)
    else:
        threads = int(problem.mode)
        wrap = adelie.matrix.sparse if sp.issparse(X) else adelie.matrix.dense
        matrix, glm = wrap(X, n_threads=threads), getattr(adelie.glm, problem.family)(y)
        state = adelie.grpnet(matrix, glm, intercept=problem.intercept, n_threads=threads, **common)
    return lambda: Solution(state.lmdas, state.betas.toarray(), state.intercepts)


def cross_validate(problem: Problem) -> SolutionGetter:
    """adelie draws its own ten folds, and takes the grid as a length and a ratio."""
    threads, lambdas = int(problem.mode), problem.lambdas
    data = adelie.matrix.dense(problem.X, n_threads=threads), adelie.glm.gaussian(problem.y)
    common = {"intercept": False, "n_threads": threads, **get_options(problem)}
    grid = {"min_ratio": lambdas[-1] / lambdas[0], "lmda_path_size": len(lambdas)}
    state = adelie.cv_grpnet(*data, n_folds=10, seed=0, **grid, **common).fit(*data, **common)
    return lambda: Solution(state.lmdas[-1], state.betas[-1].toarray())
