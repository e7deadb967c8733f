"""skglm."""

import skglm
from skglm.datafits import Logistic, Poisson
from skglm.penalties import L1
from skglm.solvers import ProxNewton

from comparison.problem import Problem, Solution
from comparison.solvers import (
    SolutionGetter,
    fit_warm_started_path,
    make_cv_task,
    make_estimator_task,
)

VERSION = skglm.__version__
USES_JIT = True


def fit_path(problem: Problem) -> SolutionGetter:
    if problem.family != "gaussian":
        return fit_glm_path(problem)
    model = skglm.ElasticNet(
        l1_ratio=problem.l1_ratio, fit_intercept=False, **problem.get_tolerance_options()
    )
    lambdas, coef, *_ = model.path(problem.X, problem.y, problem.lambdas)
    return lambda: Solution(lambdas, coef.T)


def fit_glm_path(problem: Problem) -> SolutionGetter:
    datafit = Logistic() if problem.family == "binomial" else Poisson()
    solver = ProxNewton(fit_intercept=True, warm_start=True, **problem.get_tolerance_options())
    model = skglm.GeneralizedLinearEstimator(datafit, solver=solver)
    X, y = problem.X, problem.y
    return fit_warm_started_path(
        problem, lambda lambda_value: model.set_params(penalty=L1(lambda_value)).fit(X, y)
    )


cross_validate = make_cv_task(fit_path)
fit_estimator = make_estimator_task(skglm.Lasso)
