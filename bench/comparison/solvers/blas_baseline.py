"""The BLAS and LAPACK calls that a direct method requires. No solution is returned."""

import numpy as np
import scipy
from scipy.linalg import blas, lapack

from comparison.problem import Problem

VERSION = f"SciPy {scipy.__version__}"


def fit_path(problem: Problem) -> np.ndarray:
    """One dsyrk, for the smaller of the two Gram matrices."""
    row_count, column_count = problem.X.shape
    return blas.dsyrk(1.0, problem.X, trans=row_count > column_count)


def cross_validate(problem: Problem) -> tuple:
    """One dsyrk, and the eigendecomposition of its result."""
    return lapack.dsyevd(fit_path(problem), overwrite_a=True)


leave_one_out = cross_validate
