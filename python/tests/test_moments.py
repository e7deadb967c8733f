"""Sufficient statistics of streamed or distributed rows."""

import os
import runpy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import penreg
import pytest
from dask.distributed import Client
from support import ROOT, assert_near, make_problem, make_splits, parametrize_penalty


def assert_same_fit(moments, X, y, **row_options):
    options = {"lambdas": [40, 4], "tol": 1e-12}
    expected = penreg.fit(X, y, **row_options, **options)
    actual = penreg.fit(moments, **options).predict(X, offset=np.zeros(len(X)))
    assert_near(actual, X @ expected.coef.T + expected.intercept)


@parametrize_penalty
def test_blocks_with_large_means_match_fit_and_cv_of_rows(l1_ratio):
    X, y = make_problem(200, 6)
    X += 1e6
    labels, options = np.arange(200) % 4, {"l1_ratio": l1_ratio, "lambdas": [50, 5], "tol": 1e-12}
    folds, total = [], penreg.Moments()
    for _, rows in make_splits(labels):
        first_block, second_block = rows[:7], rows[7:]
        folds.append(
            penreg.Moments()
            .add(X[first_block], y[first_block])
            .add(X[second_block], y[second_block])
        )
        total.merge(folds[-1])
    assert_near(penreg.fit(total, **options).coef, penreg.fit(X, y, **options).coef)
    assert_near(penreg.cv(folds, **options).mean, penreg.cv(X, y, folds=labels, **options).mean)


def test_weights_and_offset_are_accumulated():
    X, y = make_problem(50, 4)
    weights, offset = np.arange(50) % 3, X[:, 3] ** 2
    moments = penreg.Moments().add(X, y, weights, offset=offset)
    assert (moments.rows, moments.cols, moments.targets, moments.weight) == (33, 4, 1, 49)
    assert_near(moments.means, np.average(np.column_stack([X, y - offset]), 0, weights))
    assert_same_fit(moments, X, y, weights=weights, offset=offset)
    assert repr(moments) == "Moments(rows=33, cols=4, targets=1, weight=49)"


def test_scale_decays_existing_rows_and_does_not_affect_copy():
    X, y = make_problem(60, 4)
    moments = penreg.Moments().add(X[:30], y[:30])
    copy = moments.copy()
    moments.scale(0.25).add(X[30:], y[30:])
    assert_same_fit(moments, X, y, weights=np.repeat([0.25, 1], 30))
    assert_same_fit(copy, X[:30], y[:30])
    assert_same_fit(moments.reset().add(X[30:], y[30:]), X[30:], y[30:])


def test_from_covariance_matches_fit_of_rows():
    X, y = make_problem(50, 3)
    table = pd.DataFrame(np.column_stack([X, y]), columns=list("abcy"))
    moments = penreg.Moments.from_covariance(table.mean()[::-1], table.cov(ddof=0), rows=50)
    assert moments.names == ("a", "b", "c")
    assert_same_fit(moments, X, y)
    with pytest.raises(ValueError, match="shape"):
        penreg.Moments.from_covariance([0, 0, 0], np.eye(2), rows=50)


def test_moments_support_multiple_targets():
    X, y = make_problem(50, 4)
    Y = np.column_stack([y, -y])
    assert_near(penreg.fit(penreg.Moments().add(X, Y)).coef, penreg.fit(X, Y).coef)


def test_add_aligns_by_name_and_merge_requires_same_order(diabetes):
    X, y = diabetes
    reversed_frame = X[X.columns[::-1]]
    moments = penreg.Moments().add(X[:200], y[:200]).add(reversed_frame[200:], y[200:])
    assert_near(penreg.fit(moments).predict(reversed_frame), penreg.fit(X, y).predict(X))
    with pytest.raises(ValueError, match="order"):
        moments.merge(penreg.Moments().add(reversed_frame, y))


def test_empty_block_leaves_moments_unchanged():
    X, y = make_problem(30, 4)
    assert_same_fit(penreg.Moments().add(X[:0], y[:0]).add(X, y).add(X[:0], y[:0]), X, y)


def test_rejected_block_leaves_moments_unchanged():
    X, y = make_problem(30, 4)
    moments = penreg.Moments()
    for _ in range(2):
        with pytest.raises(ValueError):
            moments.add(X[:, :3], y * np.nan)
        moments.add(X, y)
    assert_same_fit(moments, X, y, weights=np.full(30, 2))


def test_unsupported_uses_of_moments_are_rejected():
    X, y = make_problem(30, 4)
    moments = penreg.Moments().add(X, y > 0)
    with pytest.raises(ValueError, match="no rows"):
        penreg.fit(penreg.Moments())
    with pytest.raises(ValueError, match="weights"):
        penreg.fit(moments, weights=np.ones(30))
    with pytest.raises(ValueError, match=r"(?i)gaussian"):
        penreg.fit(moments, family="binomial")
    with pytest.raises(ValueError, match="each fold"):
        penreg.cv(moments)


def test_add_is_thread_safe():
    X, y = make_problem(8000, 40)
    moments = penreg.Moments()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(moments.add, np.split(X, 80), np.split(y, 80)))
    assert_same_fit(moments, X, y)


def test_dask_example_matches_single_process():
    example = runpy.run_path(ROOT / "python/examples/dask_cv.py")
    X, y = example["make_synthetic_data"](12_345)
    with example["create_local_cluster"]() as cluster, Client(cluster) as client:
        assert len(set(client.run(os.getpid).values())) == 2
        distributed = example["cross_validate"](X, y)
        local = penreg.cv(X.compute(), y.compute(), folds=np.arange(12_345) % 10)
    assert_near(distributed.mean, local.mean, 1e-6)
    assert_near(distributed.coef, local.coef, 1e-6)


def test_predict_requires_offset_after_fit_from_moments():
    X, y = make_problem(60, 5)
    offset = np.linspace(100, 200, 60)
    moments = penreg.Moments().add(X, y + offset, offset=offset)
    without_offset = penreg.Moments().add(X, y)
    derived = [
        moments.copy().scale(0.5),
        without_offset.copy().merge(moments),
        moments.copy().add(X, y),
        penreg.Moments.from_bytes(moments.to_bytes()),
    ]
    assert all(item.has_offset for item in derived)
    for model in (*map(penreg.fit, derived), penreg.cv([without_offset, moments, without_offset])):
        with pytest.raises(ValueError, match="offset"):
            model.predict(X)
    expected = penreg.fit(without_offset, lambdas=1).predict(X, index=0) + offset
    assert_near(penreg.fit(moments, lambdas=1).predict(X, index=0, offset=offset), expected)
    assert not moments.reset().add(X, y).has_offset


@pytest.mark.parametrize("sizes", [{"rows": 2**64 + 3}, {"rows": 3, "targets": 2**64 + 1}])
def test_from_covariance_rejects_sizes_beyond_64_bits(sizes):
    with pytest.raises(ValueError, match="64-bit"):
        penreg.Moments.from_covariance([0, 0], np.eye(2), **sizes)
