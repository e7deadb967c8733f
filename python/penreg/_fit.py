"""The two entry points: fit() and cv()."""

from __future__ import annotations

from ctypes import c_void_p
from typing import Any

import numpy as np

from ._cv import CrossValidation
from ._data import Data
from ._folds import create_folds
from ._labels import Labels
from ._library import CvHandle, PathHandle, lib
from ._moments import Moments, lock_all
from ._options import create_options, parse_enum
from ._path import Path
from ._progress import Progress, ProgressScope


def _reject_row_arguments(**arguments: Any) -> None:
    for name, value in arguments.items():
        if value is not None:
            raise ValueError(
                f"{name} cannot be given with moments, whose rows are already aggregated"
            )


def fit(
    X: Any,
    y: Any = None,
    *,
    l1_ratio: float = 1.0,
    lambdas: Any = None,
    family: str = "gaussian",
    weights: Any = None,
    offset: Any = None,
    penalty_factors: Any = None,
    lower: Any = None,
    upper: Any = None,
    intercept: bool = True,
    standardize: bool = True,
    per_observation: bool = False,
    scale_response: bool | None = None,
    tol: float = 1e-7,
    threads: int | None = None,
    grid_size: int = 100,
    grid_ratio: float | None = None,
    max_nonzeros: int | None = None,
    start: Any = None,
    max_iterations: int = 100_000,
    solver: str = "auto",
    kernels: str = "auto",
    progress: Progress = None,
) -> Path:
    """Fit ridge, the lasso or the elastic net along a grid of lambdas.

    For each lambda this minimizes, with a = l1_ratio, f the penalty factors and s the scales,

        1/2 sum_i w_i (y_i - b0 - x_i b)^2 + lambda sum_j f_j (a |s_j b_j| + (1-a)/2 (s_j b_j)^2)

    Args:
        X: n x p, as an array, a SciPy sparse matrix or a frame; or Moments, without y.
        y: n values, or n x t for t targets. Binomial y holds numbers in [0, 1], or any two
            labels, of which the later in sorted order is the event.
        l1_ratio: 0 is ridge and 1 is the lasso.
        lambdas: One value or several, in any order. By default a log-spaced grid.
        family: "gaussian", or "binomial" or "poisson" for half the deviance as the loss.
        weights: One value or n; a weight of k is k copies of the row.
        offset: One value or n, added to the linear predictor.
        penalty_factors: One value, p values, or a dict by column name: 0 is no penalty, and
            inf excludes the column.
        lower: Lower bounds in the units of X: one for all, p values, or a dict by column name.
        upper: Upper bounds, in the same forms as `lower`.
        intercept: Fit b0, which is never penalized.
        standardize: s_j is the column's sd (its rms without an intercept), and otherwise 1.
        per_observation: Divide the loss by the sum of the weights, as glmnet does.
        scale_response: Divide the L2 term by the sd of y, as glmnet does. By default on for the
            Gaussian family with `standardize` and 0 < l1_ratio < 1.
        tol: Tolerance on the duality gap, relative to the objective.
        threads: By default the cores that this process may use, capped by OMP_NUM_THREADS
            and by threadpoolctl's limit.
        grid_size: The number of lambdas in the default grid.
        grid_ratio: The ratio of its last lambda to its first; automatic by default.
        max_nonzeros: End the path before a fit with more non-zero coefficients.
        start: Initial coefficients for a warm start: p values, or t x p.
        max_iterations: The maximum number of sweeps and Newton steps per lambda.
        solver: "auto", or "descent" for coordinate descent alone.
        kernels: "auto", or at most "portable", "avx2" or "avx512".
        progress: By default a long call shows a progress bar on a terminal; True forces it and
            False hides it. A callback receives the completed fraction, and may raise to cancel.

    Raises:
        ValueError: An input is invalid; the message names it and gives the reason.

    Warns:
        ConvergenceWarning: A fit did not converge to tol; `converged` identifies it.
    """
    # The defaults above equal the library's, so only the other values are passed to C.
    settings = {name: v for name, v in locals().items() if v is not OPTION_DEFAULTS.get(name, v)}
    if isinstance(X, Moments):
        _reject_row_arguments(y=y, weights=weights, offset=offset)
        with lock_all([X]) as (handles, labels):
            options = create_options(settings, labels.columns, X.cols)
            with ProgressScope(options, progress):
                return Path(PathHandle.create(lib.penreg_moments_fit, *handles, options), labels)
    data = Data(X, weights=weights, offset=offset).set_response(y, family)
    options = create_options(settings, data.column_labels, data.cols)
    with ProgressScope(options, progress):
        return Path(PathHandle.create(lib.penreg_fit, data.handle, options), data.labels)


OPTION_DEFAULTS = dict(fit.__kwdefaults__ or {})
del (
    OPTION_DEFAULTS["weights"],
    OPTION_DEFAULTS["offset"],
    OPTION_DEFAULTS["progress"],
)  # these are not options


def cv(
    X: Any,
    y: Any = None,
    *,
    folds: Any = None,
    seed: int = 0,
    rule: str = "min",
    groups: Any = None,
    l1_ratio: Any = 1.0,
    metric: str = "deviance",
    keep_predictions: bool = False,
    keep_fold_errors: bool = False,
    weights: Any = None,
    offset: Any = None,
    progress: Progress = None,
    **fit_options: Any,
) -> CrossValidation:
    """Choose lambda by cross-validation, and fit all rows.

    Args:
        X: As for fit(); or a list of Moments, one for each fold, without y.
        y: n values, or n x t for t targets that each get their own lambda.
        folds: A count (by default 10, or the number of rows or groups if smaller), "loo", a label
            for each row, a list of (train, test), a penreg.Forward or a scikit-learn splitter.
        seed: Seeds the shuffle when `folds` is a count; the result is platform-independent.
        rule: "min" selects the minimum error, "1se" the largest lambda within one standard
            error of it.
        groups: A label for each row; rows of one group stay in one fold.
        l1_ratio: One value, or several to compare on the same folds.
        metric: "deviance" (squared error, if Gaussian), "squared", "absolute", and for the
            binomial family "misclassification" or "auc".
        keep_predictions: Keep the out-of-fold predictions.
        keep_fold_errors: Keep each fold's errors.
        weights: As for fit(). They also weight the errors.
        offset: As for fit().
        progress: As for fit().
        **fit_options: Any other option of fit().
    """
    parse_enum("rule", rule)
    settings = {
        "l1_ratios" if np.ndim(l1_ratio) else "l1_ratio": l1_ratio,
        "metric": metric,
        "keep_predictions": keep_predictions,
        "keep_fold_errors": keep_fold_errors,
        **fit_options,
    }
    if isinstance(X, Moments):
        raise ValueError("cross-validation requires a list of Moments, one for each fold")
    if isinstance(X, list | tuple) and X and all(isinstance(moments, Moments) for moments in X):
        _reject_row_arguments(y=y, weights=weights, offset=offset, folds=folds, groups=groups)
        with lock_all(X) as (handles, labels):
            options = create_options(settings, labels.columns, max(moments.cols for moments in X))
            pointers = (c_void_p * len(handles))(*(handle.value for handle in handles))
            with ProgressScope(options, progress):
                result = CvHandle.create(
                    lib.penreg_moments_cross_validate, pointers, len(pointers), options
                )
        return _create_cv_result(result, labels, rule)
    data = Data(X, weights=weights, offset=offset).set_response(y, fit_options.get("family"))
    options = create_options(settings, data.column_labels, data.cols)
    splits = create_folds(folds, seed, groups, X, y, data)
    with ProgressScope(options, progress):
        result = CvHandle.create(lib.penreg_cross_validate, data.handle, splits, options)
    return _create_cv_result(result, data.labels, rule)


def _create_cv_result(handle: CvHandle, labels: Labels, rule: str) -> CrossValidation:
    result = CrossValidation(handle, labels, rule=rule)
    result._warn_excluded_folds()
    return result
