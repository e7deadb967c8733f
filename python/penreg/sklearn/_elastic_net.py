"""Lasso and ElasticNet, with and without cross-validation. Their alpha is per observation."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn import linear_model
from sklearn.model_selection import check_cv

from .. import Path, cv, fit
from .._arrays import Array, as_vector
from .._path import EXPLAINED, GAP, INTERCEPT, ITERATIONS
from ._estimator import Estimator, compute_mean_square

if TYPE_CHECKING:
    from typing_extensions import Self


_FIT_FIELDS = (INTERCEPT, GAP, EXPLAINED, ITERATIONS)


class _ElasticNetBase(Estimator):
    def _set_fitted_attributes(
        self,
        X: Any,
        y: Array,
        weights: Array | None,
        path: Path,
        index: int,
        alpha: float,
        ratio: float,
    ) -> None:
        """Store the fit at `index` of the path, whose parameters are `alpha` and `ratio`."""
        coef = path.coef_at(index)
        targets = [(y, coef)] if y.ndim == 1 else zip(y.T, coef, strict=True)
        intercepts, gaps, iteration_counts = [], [], []
        for target, (column, target_coef) in enumerate(targets):
            intercept, gap, explained, iterations = path._read_scalars(target, index, *_FIT_FIELDS)
            loss = (
                (1 - explained)
                * float(compute_mean_square(column, weights, self.fit_intercept))
                / 2
            )
            l1, l2 = (
                float(target_coef.dot(np.sign(target_coef))),
                float(target_coef.dot(target_coef)),
            )
            intercepts.append(intercept)
            gaps.append(gap * (loss + alpha * (ratio * l1 + (1 - ratio) * l2 / 2)))
            iteration_counts.append(int(iterations) or 1)  # a direct solve counts as one
        self._set_coefficients(
            X, coef, np.float64(intercept) if y.ndim == 1 else np.array(intercepts)
        )
        self.dual_gap_ = np.array(gaps) if len(gaps) > 1 else gaps[0]  # in the objective's units
        self.n_iter_ = iteration_counts if len(iteration_counts) > 1 else iteration_counts[0]


class _SingleAlphaMixin(_ElasticNetBase):
    def fit(self, X: Any, y: Any, sample_weight: Any = None, check_input: bool = True) -> Self:
        """Fit the model. The input is always checked, and never written to."""
        X, y, weights = self._validate_inputs(X, y, sample_weight)
        path = self._call_penreg(
            fit,
            X,
            y,
            weights=weights,
            l1_ratio=self.l1_ratio,
            lambdas=self.alpha,
            per_observation=True,
            start=getattr(self, "coef_", None) if self.warm_start else None,
        )
        self._set_fitted_attributes(X, y, weights, path, 0, self.alpha, self.l1_ratio)
        return self


class _CrossValidationMixin(_ElasticNetBase):
    def _get_grid_size(self) -> int | None:
        """Return the length of the automatic grid, or None if the alphas are given."""
        size = self.alphas
        if size is None or isinstance(size, str):  # before scikit-learn 1.9: see n_alphas
            size = 100 if isinstance(self.n_alphas, str) else self.n_alphas
        return int(size) if isinstance(size, Integral) else None

    def _compute_grids(self, X: Any, y: Array, weights: Array | None, ratios: Array) -> Array:
        """Return the descending alphas for each ratio."""
        size = self._get_grid_size()
        if size is None:
            return np.tile(np.sort(as_vector(self.alphas, "alphas"))[::-1], (len(ratios), 1))
        if not ratios.all():
            raise ValueError("an automatic grid requires l1_ratio > 0: pass alphas explicitly")
        alpha_max = self._call_penreg(
            fit, X, y, weights=weights, per_observation=True, grid_size=1
        ).lambdas[0]
        return np.outer(alpha_max / ratios, np.geomspace(1, self.eps, size))

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **params: Any) -> Self:
        """Choose alpha by the unweighted mean of the folds' squared errors, and fit all rows."""
        X, y, weights = self._validate_inputs(X, y, sample_weight)
        routed = self._route_metadata(weights, params)
        splits = list(check_cv(self.cv).split(X, y, **(routed.splitter.split if routed else {})))
        ratios = as_vector(getattr(self, "l1_ratio", 1.0), "l1_ratio").ravel()
        grids = self._compute_grids(X, y, weights, ratios)
        options = {
            "weights": weights,
            "folds": splits,
            "per_observation": True,
            "keep_fold_errors": True,
            "threads": self.n_jobs if (self.n_jobs or 0) > 0 else None,
        }
        results = [
            self._call_penreg(cv, X, y, l1_ratio=ratio, lambdas=grid, **options)
            for ratio, grid in zip(ratios, grids, strict=True)
        ]
        errors = np.array([result.fold_errors.T for result in results])
        best, index = divmod(int(errors.mean(axis=2).argmin()), grids.shape[1])
        self.mse_path_ = errors.squeeze()
        self.alphas_ = grids if self._get_grid_size() and len(grids) > 1 else grids[0]
        self.alpha_ = grids[best, index]
        if hasattr(self, "l1_ratio"):
            self.l1_ratio_ = ratios[best]
        self._set_fitted_attributes(
            X, y, weights, results[best].path, index, self.alpha_, ratios[best]
        )
        return self


class ElasticNet(_SingleAlphaMixin, linear_model.ElasticNet):
    """sklearn.linear_model.ElasticNet, fitted by libpenreg."""


class Lasso(_SingleAlphaMixin, linear_model.Lasso):
    """sklearn.linear_model.Lasso, fitted by libpenreg."""


class ElasticNetCV(_CrossValidationMixin, linear_model.ElasticNetCV):
    """sklearn.linear_model.ElasticNetCV, fitted by libpenreg."""


class LassoCV(_CrossValidationMixin, linear_model.LassoCV):
    """sklearn.linear_model.LassoCV, fitted by libpenreg."""
