"""Ridge and RidgeCV. Their alpha is penreg's lambda."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn import linear_model
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV, check_cv

from .. import CrossValidation, Path, cv, fit
from .._arrays import Array, as_vector
from ._estimator import Estimator, compute_mean_square

if TYPE_CHECKING:
    from typing_extensions import Self

Inputs = tuple[Any, Any]  # X and y as the caller passed them, before validation


class _RidgeBase(Estimator):
    def _set_fitted_attributes(self, X: Any, path: Path, index: Any) -> None:
        """Store the fit at `index` of the path: one index, or one per target."""
        selection = (
            (np.arange(len(index)), index) if isinstance(index, np.ndarray) else (..., index)
        )
        self._set_coefficients(X, path.coef_at(index), path.intercept[selection][()])


class Ridge(_RidgeBase, linear_model.Ridge):
    """sklearn.linear_model.Ridge, fitted by libpenreg."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model. An array as alpha gives each target its own."""
        X, y, weights = self._validate_inputs(X, y, sample_weight)
        alphas = as_vector(self.alpha, "alpha")
        index: Any = 0
        if alphas.size > 1:
            if y.shape[1:] != alphas.shape:
                raise ValueError(f"there are {alphas.size} alphas for a y of shape {y.shape}")
            alphas, index = np.unique(alphas, return_inverse=True)
        path = self._call_penreg(fit, X, y, weights=weights, l1_ratio=0, lambdas=alphas)
        self._set_fitted_attributes(X, path, index)
        self.n_iter_ = np.maximum(path.iterations.max(-1), 1).reshape(-1)
        self.solver_ = "penreg"
        return self


class _IdentityRegressor(RegressorMixin, BaseEstimator):
    """Passes precomputed predictions to a scorer, which requires an estimator and X."""

    def predict(self, predictions: Array) -> Array:
        return predictions


class RidgeCV(_RidgeBase, linear_model.RidgeCV):
    """sklearn.linear_model.RidgeCV, fitted by libpenreg."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **params: Any) -> Self:
        """Choose alpha by closed-form leave-one-out, or on the folds of `cv`, and fit all rows."""
        original_inputs = (X, y)
        X, y, weights = self._validate_inputs(X, y, sample_weight)
        routed = self._route_metadata(weights, params)
        alphas = as_vector(self.alphas, "alphas").ravel()
        options = {"weights": weights, "l1_ratio": 0, "lambdas": alphas}
        if self.cv is None:
            path, scores = self._score_leave_one_out(X, y, options, routed)
        elif self.store_cv_results or self.alpha_per_target:
            raise ValueError("store_cv_results and alpha_per_target require cv=None")
        elif self.scoring is None:
            path, scores = self._score_folds(X, y, original_inputs, options, routed)
        else:
            scores = self._run_grid_search(original_inputs, self.cv, options, routed, params)
            path = self._call_penreg(fit, X, y, **options)
        if scores.ndim == 2 and not (self.alpha_per_target and len(scores) > 1):
            scores = scores.mean(axis=0)
        index = np.where(np.isnan(scores), -np.inf, scores).argmax(axis=-1)
        self.alpha_ = alphas[index]
        self.best_score_ = np.fmax.reduce(scores, axis=-1)
        self._set_fitted_attributes(X, path, index)
        return self

    def _score_leave_one_out(
        self, X: Any, y: Array, options: dict[str, Any], routed: Any
    ) -> tuple[Path, Array]:
        """Return the path and each alpha's score: over all targets, or one row per target."""
        if len(y) < 2:
            raise ValueError("leave-one-out requires more than one sample")
        keep_predictions = self.store_cv_results or self.scoring is not None
        result: CrossValidation = self._call_penreg(
            cv, X, y, folds="loo", keep_predictions=keep_predictions, **options
        )
        scores = -result.mean * (result.path.weight / len(y))
        if not keep_predictions:
            return result.path, scores
        weights, y_true = options["weights"], y[..., None]
        predictions = np.moveaxis(result.predictions, -2, 0)  # rows, then targets, then alphas
        predictions = np.where(np.isnan(predictions), y_true, predictions)  # zero-weight rows
        if self.scoring is None:
            squared_errors = (predictions - y_true) ** 2
            self.cv_results_ = squared_errors if weights is None else (squared_errors.T * weights).T
            return result.path, scores
        if self.store_cv_results:
            self.cv_results_ = predictions
        return result.path, self._score_predictions(
            predictions, y, _get_score_params(weights, routed)
        )

    def _score_predictions(self, predictions: Array, y: Array, params: dict[str, Any]) -> Array:
        if self.alpha_per_target and y.ndim == 2:
            pairs = zip(predictions.swapaxes(0, 1), y.T, strict=True)
            return np.array([self._score_predictions(*pair, params) for pair in pairs])
        scorer = check_scoring(self, self.scoring)
        per_alpha = np.moveaxis(predictions, -1, 0)
        return np.array([scorer(_IdentityRegressor(), y_pred, y, **params) for y_pred in per_alpha])

    def _score_folds(
        self, X: Any, y: Array, original_inputs: Inputs, options: dict[str, Any], routed: Any
    ) -> tuple[Path, Array]:
        """Return the path and each alpha's unweighted mean R squared over the folds."""
        weights, split_params = options["weights"], routed.splitter.split if routed else {}
        splits = list(check_cv(self.cv).split(*original_inputs, **split_params))
        if weights is None or all(weights[test].any() for _, test in splits):
            variances = np.array(
                [
                    compute_mean_square(y[test], None if weights is None else weights[test])
                    for _, test in splits
                ]
            )
            if all(np.ptp(y[test], axis=0).all() for _, test in splits) and variances.all():
                result = self._call_penreg(cv, X, y, folds=splits, keep_fold_errors=True, **options)
                return result.path, 1 - (result.fold_errors / variances.T[..., None]).mean(axis=-2)
        scores = self._run_grid_search(original_inputs, splits, options, routed, {})
        return self._call_penreg(fit, X, y, **options), scores

    def _run_grid_search(
        self,
        original_inputs: Inputs,
        folds: Any,
        options: dict[str, Any],
        routed: Any,
        params: dict[str, Any],
    ) -> Any:
        """Return each alpha's mean score. The scorer gets a fitted Ridge and the caller's X, y."""
        model = Ridge(fit_intercept=self.fit_intercept)
        if routed:
            model.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        if options["weights"] is not None:
            params = {"sample_weight": options["weights"], **params}
        grid = {"alpha": options["lambdas"]}
        search = GridSearchCV(model, grid, cv=folds, scoring=self.scoring, refit=False)
        return search.fit(*original_inputs, **params).cv_results_["mean_test_score"]


def _get_score_params(weights: Array | None, routed: Any) -> dict[str, Any]:
    if routed:
        return dict(routed.scorer.score)
    return {} if weights is None else {"sample_weight": weights}
