"""A solver's input and output, and their raw file format, which R also reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

Matrix = Any  # a column-major ndarray, or a CSC matrix


@dataclass
class Problem:
    """Minimize loss / n + lambda * penalty. Only the non-Gaussian families have an intercept."""

    X: Matrix
    y: np.ndarray
    lambdas: np.ndarray
    family: str
    l1_ratio: float
    mode: str = ""
    tol: float = 0.0  # zero is the solver's default

    @property
    def row_count(self) -> int:
        return len(self.y)

    @property
    def intercept(self) -> bool:
        return self.family != "gaussian"

    @property
    def fold_labels(self) -> np.ndarray:
        return np.arange(self.row_count) % 10

    @property
    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        labels = self.fold_labels
        return [(np.flatnonzero(labels != k), np.flatnonzero(labels == k)) for k in range(10)]

    def get_tolerance_options(self, **settings: float) -> dict[str, float]:
        """Return the keyword arguments that set `tol`, or none for the default tolerance."""
        return {"tol": self.tol, **settings} if self.tol else {}


class Solution(NamedTuple):
    """K fits: one for each lambda of a path, or for each target after cross-validation."""

    lambdas: Any
    coef: Any  # K x p
    intercept: Any = 0.0

    def write(self, directory: Path) -> None:
        coef = np.atleast_2d(self.coef)
        leading_columns = [
            np.broadcast_to(head, len(coef)) for head in (self.lambdas, self.intercept)
        ]
        np.column_stack([*leading_columns, coef]).tofile(directory / "solution")

    @classmethod
    def read(cls, directory: Path, column_count: int) -> "Solution":
        table = np.fromfile(directory / "solution").reshape(-1, column_count + 2)
        return cls(table[:, 0], table[:, 2:], table[:, 1])


def write_matrix(directory: Path, X: Matrix) -> None:
    np.array([*X.shape, sp.issparse(X)], np.int32).tofile(directory / "shape")
    if sp.issparse(X):
        X.indices.astype(np.int32).tofile(directory / "indices")
        X.indptr.astype(np.int32).tofile(directory / "starts")
    (X.data if sp.issparse(X) else X.T).tofile(directory / "x")


def read_matrix(directory: Path) -> Matrix:
    row_count, column_count, is_sparse = np.fromfile(directory / "shape", np.int32)
    values = np.fromfile(directory / "x")
    if not is_sparse:
        return values.reshape(column_count, row_count).T
    structure = (np.fromfile(directory / name, np.int32) for name in ("indices", "starts"))
    return sp.csc_matrix((values, *structure), shape=(row_count, column_count))


def read_response(directory: Path, row_count: int) -> np.ndarray:
    return np.fromfile(directory / "y").reshape(-1, row_count).T.squeeze()
