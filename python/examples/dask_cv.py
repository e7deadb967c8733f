"""Cross-validate a lasso on a Dask array, without collecting its rows in one process.

Each worker reduces its blocks of rows to sufficient statistics, one Moments per fold. Only those
are transferred: about 8 p^2 bytes each, independent of the row count.
"""

import dask
import dask.array as da
import numpy as np
import penreg
from dask.distributed import Client, LocalCluster


def compute_fold_moments(
    X: np.ndarray, y: np.ndarray, first_row: int, fold_count: int
) -> list[penreg.Moments]:
    """Return one block's moments per fold. Row i of the whole array is in fold i % fold_count."""
    fold_moments = [penreg.Moments() for _ in range(fold_count)]
    for row in range(min(fold_count, len(y))):
        fold_moments[(first_row + row) % fold_count].add(X[row::fold_count], y[row::fold_count])
    return fold_moments


def merge_blocks(*blocks: list[penreg.Moments]) -> list[penreg.Moments]:
    merged = [penreg.Moments() for _ in blocks[0]]
    for block in blocks:
        for total, moments in zip(merged, block, strict=True):
            total.merge(moments)
    return merged


def cross_validate(X: da.Array, y: da.Array, fold_count: int = 10) -> penreg.CrossValidation:
    X = X.rechunk({1: -1})
    y = y.rechunk(X.chunks[:1])
    first_rows = np.cumsum([0, *X.chunks[0][:-1]])
    blocks = zip(X.to_delayed().ravel(), y.to_delayed(), first_rows, strict=True)
    level = [dask.delayed(compute_fold_moments)(*block, fold_count) for block in blocks]
    while len(level) > 1:  # tree reduction: no task holds more than eight blocks' moments
        level = [dask.delayed(merge_blocks)(*level[k : k + 8]) for k in range(0, len(level), 8)]
    return penreg.cv(level[0].compute())


def make_synthetic_data(rows: int) -> tuple[da.Array, da.Array]:
    rng = da.random.default_rng(0)
    X = rng.normal(size=(rows, 20), chunks=(rows // 12, 20))
    noise = rng.normal(size=rows, chunks=X.chunks[:1])
    return X, 3 * X[:, 0] - 2 * X[:, 1] + noise


def create_local_cluster() -> LocalCluster:
    return LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


if __name__ == "__main__":
    with create_local_cluster() as cluster, Client(cluster):
        print(cross_validate(*make_synthetic_data(1_000_000)))
