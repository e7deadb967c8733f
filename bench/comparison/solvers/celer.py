"""celer. Its logistic solver has no intercept, so it runs the Gaussian cases only."""

import celer

from comparison.problem import Problem, Solution
from comparison.solvers import SolutionGetter, make_cv_task, make_estimator_task

VERSION = celer.__version__


def fit_path(problem: Problem) -> SolutionGetter:
    # The defaults of celer.Lasso, which are faster than those of the function.
    settings = {"prune": 1, "max_iter": 100, "tol": problem.tol or 1e-4}
    lambdas, coef, _ = celer.celer_path(
        problem.X, problem.y, "lasso", alphas=problem.lambdas, l1_ratio=problem.l1_ratio, **settings
    )
    return lambda: Solution(lambdas, coef.T)


cross_validate = make_cv_task(fit_path)  # celer.LassoCV does not run on scikit-learn 1.9
fit_estimator = make_estimator_task(celer.Lasso)
