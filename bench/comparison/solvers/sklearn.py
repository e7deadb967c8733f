"""scikit-learn."""

import sklearn
from sklearn.linear_model import Lasso, LassoCV, LogisticRegression, RidgeCV, enet_path

from comparison.problem import Problem, Solution
from comparison.solvers import SolutionGetter, fit_warm_started_path, make_estimator_task

VERSION = sklearn.__version__


def fit_path(problem: Problem) -> SolutionGetter:
    tolerance_options = problem.get_tolerance_options(max_iter=10**6)
    if problem.family == "binomial":
        model = LogisticRegression(l1_ratio=1, solver="saga", warm_start=True, **tolerance_options)
        X, y = problem.X, problem.y
        return fit_warm_started_path(
            problem, lambda lambda_value: model.set_params(C=1 / (len(y) * lambda_value)).fit(X, y)
        )
    settings = {
        "l1_ratio": problem.l1_ratio,
        "precompute": problem.mode == "gram",
        **tolerance_options,
    }
    lambdas, coef, _ = enet_path(problem.X, problem.y, alphas=problem.lambdas, **settings)
    return lambda: Solution(lambdas, coef.T)


def fit_ridge_cv(problem: Problem, **settings: object) -> SolutionGetter:
    model = RidgeCV(problem.row_count * problem.lambdas, fit_intercept=False, **settings)
    model.fit(problem.X, problem.y)
    return lambda: Solution(model.alpha_ / problem.row_count, model.coef_)


def cross_validate(problem: Problem) -> SolutionGetter:
    if problem.l1_ratio == 0:
        return fit_ridge_cv(problem, cv=problem.splits, scoring="neg_mean_squared_error")
    settings = {"cv": problem.splits, "fit_intercept": False, "n_jobs": int(problem.mode)}
    model = LassoCV(alphas=problem.lambdas, **settings).fit(problem.X, problem.y)
    return lambda: Solution(model.alpha_, model.coef_)


def leave_one_out(problem: Problem) -> SolutionGetter:
    return fit_ridge_cv(problem, gcv_mode=problem.mode, alpha_per_target=True)


fit_estimator = make_estimator_task(Lasso)
