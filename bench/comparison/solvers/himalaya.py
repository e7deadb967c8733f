"""himalaya: ridge with a lambda for each target. It has no closed-form leave-one-out."""

import himalaya
from himalaya.kernel_ridge import KernelRidgeCV
from himalaya.ridge import RidgeCV

from comparison.problem import Problem, Solution
from comparison.solvers import SolutionGetter

VERSION = himalaya.__version__


def cross_validate(problem: Problem) -> SolutionGetter:
    in_kernel_form = problem.mode == "kernel"
    method = KernelRidgeCV if in_kernel_form else RidgeCV
    model = method(alphas=problem.row_count * problem.lambdas, cv=problem.splits)
    model.fit(problem.X, problem.y)
    coef = model.get_primal_coef() if in_kernel_form else model.coef_
    return lambda: Solution(model.best_alphas_ / problem.row_count, coef.T)
