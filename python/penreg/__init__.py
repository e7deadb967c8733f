"""Exact ridge, lasso and elastic-net regression with cross-validation, on libpenreg."""

from ._cv import CrossValidation
from ._fit import cv, fit
from ._folds import Forward
from ._library import ConvergenceWarning, FoldWarning, NoSolutionError, blas_core, version
from ._moments import Moments
from ._path import Path

__version__ = version()

__all__ = [
    "ConvergenceWarning",
    "CrossValidation",
    "FoldWarning",
    "Forward",
    "Moments",
    "NoSolutionError",
    "Path",
    "blas_core",
    "cv",
    "fit",
    "version",
]
