"""The data sets: synthetic ones generated from a seed, and real ones read from a directory."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from scipy.signal import lfilter
from scipy.special import expit

from comparison.cases import Case
from comparison.problem import Matrix, Problem

Generator = np.random.Generator


def generate_equicorrelated(
    rng: Generator, row_count: int, column_count: int, rho: float
) -> np.ndarray:
    """Every pair of columns has correlation rho."""
    X = rng.standard_normal((column_count, row_count)).T
    X += np.sqrt(rho / (1 - rho)) * rng.standard_normal((row_count, 1))
    return X


def generate_autoregressive(
    rng: Generator, row_count: int, column_count: int, rho: float
) -> np.ndarray:
    """Columns j and k have correlation rho ** |j - k|."""
    innovations = rng.standard_normal((column_count, row_count))
    innovations[0] /= np.sqrt(1 - rho**2)
    return lfilter([1], [1, -rho], innovations, axis=0).T


def generate_sparse(rng: Generator, row_count: int, column_count: int, density: float) -> Matrix:
    return sp.random(
        row_count, column_count, density, "csc", random_state=rng, data_rvs=rng.standard_normal
    )


# name: (generator, rows, columns, its parameter, support size)
SYNTHETIC: dict[str, tuple[Callable, int, int, float, int]] = {
    "60x25": (generate_equicorrelated, 60, 25, 0.0, 4),
    "100x5k": (generate_equicorrelated, 100, 5000, 0.5, 20),
    "500x5k": (generate_equicorrelated, 500, 5000, 0.5, 20),
    "500x20k": (generate_equicorrelated, 500, 20_000, 0.5, 20),
    "500x50k": (generate_equicorrelated, 500, 50_000, 0.0, 20),
    "1kx20k": (generate_equicorrelated, 1000, 20_000, 0.5, 20),
    "1kx10k-ar": (generate_autoregressive, 1000, 10_000, 0.9, 20),
    "1kx200": (generate_equicorrelated, 1000, 200, 0.5, 20),
    "2kx2k": (generate_equicorrelated, 2000, 2001, 0.5, 200),
    "3kx300": (generate_equicorrelated, 3000, 300, 0.5, 20),
    "20kx500-ar": (generate_autoregressive, 20_000, 500, 0.9, 20),
    "200kx100": (generate_equicorrelated, 200_000, 100, 0.5, 20),
    "10kx50k-sparse": (generate_sparse, 10_000, 50_000, 0.002, 100),
}


def standardize(X: Matrix) -> Matrix:
    """Drop constant columns and scale the others to unit variance, or to unit RMS if sparse."""
    if sp.issparse(X):
        rms = np.sqrt(X.power(2).mean(axis=0).A1)
        return (X[:, rms > 0] @ sp.diags(1 / rms[rms > 0])).tocsc().sorted_indices()
    X = np.asfortranarray(X[:, np.ptp(X, axis=0) > 0], dtype=float)
    X -= X.mean(axis=0)
    X /= X.std(axis=0)
    return X


def read_dataset(file: Path) -> tuple[Matrix, np.ndarray]:
    """An .npz file holds y, and either X or a CSC matrix's data, indices, indptr and shape."""
    with np.load(file) as stored:
        y = stored["y"].astype(float)
        if "X" in stored:
            return stored["X"], y
        parts = stored["data"].astype(float), stored["indices"], stored["indptr"]
        return sp.csc_matrix(parts, shape=tuple(stored["shape"])), y


class Workload:
    """One X, standardized before any solver receives it, and the problems defined on it."""

    def __init__(self, name: str, directory: Path | None) -> None:
        self.real_y = None
        if name in SYNTHETIC:
            generate, row_count, column_count, parameter, self.support_size = SYNTHETIC[name]
            X = generate(np.random.default_rng(0), row_count, column_count, parameter)
        else:
            X, self.real_y = read_dataset(directory / f"{name}.npz")
        self.X = standardize(X)

    def create_problem(self, case: Case) -> Problem:
        y = self.real_y if self.real_y is not None else self._generate_response(case)
        if case.family == "gaussian":
            y = (y - y.mean(axis=0)) / y.std(axis=0)
        return Problem(self.X, y, self._compute_lambdas(case, y), case.family, case.l1_ratio)

    def _generate_response(self, case: Case) -> np.ndarray:
        rng = np.random.default_rng(1)
        support = rng.choice(self.X.shape[1], self.support_size, replace=False)
        signal = (
            self.X[:, support] @ rng.standard_normal((self.support_size, case.target_count))
        ).squeeze()
        signal /= signal.std(axis=0)
        if case.family == "binomial":
            return rng.binomial(1, expit(2 * signal)).astype(float)
        if case.family == "poisson":
            return rng.poisson(np.exp(1 + signal / 2)).astype(float)
        return np.sqrt(3) * signal + rng.standard_normal(signal.shape)

    def _compute_lambdas(self, case: Case, y: np.ndarray) -> np.ndarray:
        """glmnet's grid of 100 values; six decades for ridge; or lambda_max / 20 alone."""
        if case.l1_ratio == 0:
            return np.geomspace(1e3, 1e-3, 100)
        row_count, column_count = self.X.shape
        lambda_max = np.abs(self.X.T @ (y - y.mean())).max() / (row_count * case.l1_ratio)
        if case.is_single_lambda:
            return np.array([lambda_max / 20])
        return np.geomspace(
            lambda_max, lambda_max * (1e-2 if row_count < column_count else 1e-4), 100
        )
