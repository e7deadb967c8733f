"""The estimators' base class: input validation, library calls and fitted attributes."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from sklearn import exceptions, get_config
from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import validate_parameter_constraints
from sklearn.utils.metadata_routing import process_routing
from sklearn.utils.validation import validate_data

from .. import _library
from .._arrays import Array, broadcast_vector
from .._fit import OPTION_DEFAULTS

T = TypeVar("T")

MIN_TOL, MAX_TOL = 1e-15, OPTION_DEFAULTS["tol"]


class ConvergenceWarning(_library.ConvergenceWarning, exceptions.ConvergenceWarning):
    """A fit did not converge to tol. Filters on either base class match it."""


@functools.cache
def _get_default_parameters(cls: type) -> dict[str, Any]:
    return {
        name: parameter.default for name, parameter in inspect.signature(cls).parameters.items()
    }


def _can_skip_validation(X: Any, y: Any) -> bool:
    """Whether C's checks cover scikit-learn's, which take longer than a small fit."""
    return (
        type(X) is type(y) is np.ndarray
        and X.dtype == y.dtype == np.float64
        and X.ndim == 2
        and X.size > 0
        and y.shape == X.shape[:1]
    )


class Estimator(BaseEstimator):
    """The part of `fit` that does not depend on the penalty."""

    def _validate_inputs(self, X: Any, y: Any, weights: Any) -> tuple[Any, Array, Array | None]:
        """Validate the parameters and inputs, and record the feature count and names."""
        state = self.__dict__
        cls: type = type(self)
        changed = {
            k: state[k] for k, v in _get_default_parameters(cls).items() if state.get(k, v) is not v
        }
        validate_parameter_constraints(self._parameter_constraints, changed, cls.__name__)
        if _can_skip_validation(X, y):
            self.n_features_in_ = X.shape[1]
            state.pop("feature_names_in_", None)
        else:
            X, y = validate_data(
                self,
                X,
                y,
                accept_sparse=["csc", "csr"],
                dtype=[np.float64, np.float32, np.int8],
                multi_output=self.__sklearn_tags__().target_tags.multi_output,
                y_numeric=True,
            )
            if y.dtype.kind in "biu":  # NumPy cannot subtract booleans, and integers overflow
                y = y.astype(np.float64)
        if weights is None:
            return X, y, None
        weights = np.asarray(weights)
        if weights.ndim > 1:
            raise ValueError("sample_weight must be one-dimensional")
        return X, y, broadcast_vector(weights, len(y), "sample_weight")

    def _route_metadata(self, weights: Array | None, params: dict[str, Any]) -> Any:
        """Return the metadata for the splitter and the scorer, or None if routing is off."""
        if get_config()["enable_metadata_routing"]:
            metadata = params if weights is None else {"sample_weight": weights, **params}
            return process_routing(self, "fit", **metadata)
        if params:
            raise ValueError(
                f"passing {sorted(params)} to fit requires enable_metadata_routing=True"
            )
        return None

    def _call_penreg(self, function: Callable[..., T], X: Any, y: Array, **options: Any) -> T:
        """Call penreg.fit or penreg.cv with the parameters common to all estimators."""
        state = self.__dict__
        tol = state.get("tol", MAX_TOL)
        token = _library.warning_class.set(ConvergenceWarning)
        try:
            return function(
                X,
                y,
                intercept=self.fit_intercept,
                standardize=False,
                lower=0.0 if state.get("positive") else None,
                tol=max(tol, MIN_TOL) if tol < MAX_TOL else None,
                max_iterations=state.get("max_iter"),
                progress=bool(state.get("verbose")),
                **options,
            )
        finally:
            _library.warning_class.reset(token)

    def _set_coefficients(self, X: Any, coef: Array, intercept: Any) -> None:
        """Store a model in scikit-learn's shapes: `coef_` is a vector if y has one column."""
        if X.dtype == np.float32:
            coef, intercept = coef.astype(np.float32), intercept.astype(np.float32)
        self.coef_ = coef[0] if coef.ndim == 2 and len(coef) == 1 else coef
        self.intercept_ = intercept if self.fit_intercept else 0.0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.array_api_support = False
        tags.input_tags.sparse = True
        return tags


def compute_mean_square(y: Array, weights: Array | None, center: bool = True) -> Any:
    """Return each target's weighted variance, or its mean square if `center` is false."""
    normalized_weights = np.empty(len(y)) if weights is None else weights / weights.sum()
    if weights is None:
        normalized_weights.fill(1 / len(y))
    deviation = y - normalized_weights.dot(y) if center else y
    return normalized_weights.dot(deviation * deviation)
