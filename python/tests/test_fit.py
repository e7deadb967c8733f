"""Gaussian paths on dense doubles."""

import pathlib
import re

import numpy as np
import penreg
import pytest
from support import (
    NO_PREPROCESSING,
    ORTHOGONAL_RESIDUAL,
    ORTHOGONAL_X,
    ORTHOGONAL_Y,
    ROOT,
    assert_near,
    compute_duality_gaps,
    fit_coefficients,
    make_problem,
    parametrize_penalty,
)

NIST_DIRECTORY = pathlib.Path("/usr/share/gretl/data/nist")  # from Debian's gretl-data


@parametrize_penalty
@pytest.mark.parametrize(("lam", "per_observation"), [(8, False), (1, True)])
def test_orthogonal_fit_matches_soft_thresholding_formula(l1_ratio, lam, per_observation):
    least_squares = np.array([3, -2, 0.5])
    l2 = (1 - l1_ratio) / (ORTHOGONAL_Y.std() if l1_ratio > 0 else 1)
    coef = np.sign(least_squares) * np.maximum(abs(least_squares) - l1_ratio, 0) / (1 + l2)
    actual = fit_coefficients(
        ORTHOGONAL_X, ORTHOGONAL_Y, lam, l1_ratio=l1_ratio, per_observation=per_observation
    )
    assert_near(actual, [5, *coef])


def test_ridge_has_lower_test_error_than_interpolation():
    table = np.loadtxt(ROOT / "examples/data/worked.csv", delimiter=",", skiprows=1)
    X, y = table[:, :-1], table[:, -1]
    ridge = penreg.fit(X[:20], y[:20], l1_ratio=0, lambdas=[0, 1], **NO_PREPROCESSING)
    squared_errors = (ridge.predict(X).T - y) ** 2
    assert squared_errors[:, :20].mean(axis=1) == pytest.approx([0, 0.047], abs=5e-4)
    assert squared_errors[:, 20:].mean(axis=1) == pytest.approx([7.1006, 6.6512], abs=5e-5)
    assert penreg.fit(X[:20], y[:20], lambdas=[1, 5, 20], **NO_PREPROCESSING).nonzeros.tolist() == [
        14,
        12,
        5,
    ]


@pytest.mark.parametrize(
    ("name", "digits"),
    {"Norris": 11, "NoInt1": 14, "Longley": 11, "Wampler1": 8, "Wampler3": 8, "Filip": 6}.items(),
)
def test_least_squares_matches_nist_certified_values(name, digits):
    text = (NIST_DIRECTORY / f"{name}.dat").read_text()
    certified = dict(re.findall(r"^\s+B(\d+)\s+(\S+)", text, re.MULTILINE))
    table = np.loadtxt(text.splitlines()[60:])
    X, intercept = table[:, 1:], "0" in certified
    if X.shape[1] == 1:
        X = X ** np.arange(1, len(certified) - intercept + 1)
    actual = fit_coefficients(X, table[:, 0], 0, l1_ratio=0, intercept=intercept)[1 - intercept :]
    np.testing.assert_allclose(actual, np.array([*certified.values()], float), rtol=10.0**-digits)


@pytest.mark.parametrize("l1_ratio", [0.9, 1])
@pytest.mark.parametrize("data", ["diabetes", "wide", "spectra"])
def test_default_path_starts_at_zero_and_meets_tol(data, l1_ratio, diabetes):
    X, y = map(np.asarray, diabetes) if data == "diabetes" else make_problem(50, 600)
    if data == "spectra":
        X = X.cumsum(axis=1).cumsum(axis=1)
    path = penreg.fit(X, y, l1_ratio=l1_ratio)
    assert path.coef.shape == (100, X.shape[1])
    assert path.nonzeros[0] == 0 < path.nonzeros[1]
    assert path.converged.all()
    assert path.gap.max() <= 1e-7
    assert compute_duality_gaps(X, y, path).max() < 2e-7


@pytest.mark.parametrize("l1_ratio", [0, 0.001, 0.5])
def test_default_grid_ends_near_least_squares(l1_ratio, diabetes):
    last = penreg.fit(*diabetes, l1_ratio=l1_ratio).explained[-1]
    assert 1 - last < 1.01 * (1 - penreg.fit(*diabetes, lambdas=0).explained[0])


def test_grid_size_and_grid_ratio_define_grid():
    assert_near(
        penreg.fit(ORTHOGONAL_X, ORTHOGONAL_Y, grid_size=3, grid_ratio=0.25).lambdas, [24, 12, 6]
    )


def test_lambdas_keep_order_and_duplicates():
    path = penreg.fit(ORTHOGONAL_X, ORTHOGONAL_Y, lambdas=(8, 1e6, 0, 8))
    assert path.lambdas.tolist() == [8, 1e6, 0, 8]
    assert_near(path.coef, [[2, -1, 0], [0, 0, 0], [3, -2, 0.5], [2, -1, 0]])


def test_max_nonzeros_truncates_path():
    X, y = make_problem(40, 60)
    full, truncated = penreg.fit(X, y), penreg.fit(X, y, max_nonzeros=6)
    assert_near(truncated.coef, full.coef[: np.argmax(full.nonzeros > 6)], 1e-3)


def test_ridge_reports_df_gcv_and_deviance_ratio():
    path = penreg.fit(ORTHOGONAL_X, ORTHOGONAL_Y, l1_ratio=0, lambdas=8)
    rss = ((path.predict(ORTHOGONAL_X, index=0) - ORTHOGONAL_Y) ** 2).sum()
    assert_near(path.df, [2.5])
    assert_near(path.gcv, [rss / 8 / (1 - 2.5 / 8) ** 2])
    assert_near(path.explained, [1 - rss / 8 / ORTHOGONAL_Y.var()])
    assert (path.weight, path.l1_ratio, path.family, path.cols) == (8, 0, "gaussian", 3)


def test_single_fit_accessors_match_coef():
    X, y = make_problem(30, 50)
    path = penreg.fit(X, y)
    for index in (0, 40, -1):
        columns, values = path.selected(index)
        assert np.array_equal(path.coef_at(index), path.coef[index])
        assert np.array_equal(columns, np.flatnonzero(path.coef[index]))
        assert np.array_equal(values, path.coef[index, columns])
        assert_near(path.predict(X, index=index), X @ path.coef[index] + path.intercept[index])
    with pytest.raises(IndexError, match="100"):
        path.predict(X, index=100)


def test_scale_response_makes_elastic_net_scale_equivariant():
    X, y = make_problem(40, 8)
    small, large = (
        fit_coefficients(X, k * y, k * 9, l1_ratio=0.5, scale_response=True) for k in (1, 500)
    )
    assert_near(large / 500, small)


@parametrize_penalty
@pytest.mark.parametrize("unit", [1e-100, 1e-9, 1e9, 1e100])
def test_rescaling_column_rescales_its_coefficient(l1_ratio, unit):
    X, y = make_problem(40, 5)
    expected = fit_coefficients(X, y, 4, l1_ratio=l1_ratio)
    X[:, 1] *= unit
    actual = fit_coefficients(X, y, 4, l1_ratio=l1_ratio)
    actual[2] *= unit
    assert_near(actual, expected)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_lasso_accuracy_is_independent_of_response_scale(unit):
    X, y = make_problem(30, 60)
    assert_near(fit_coefficients(X, y * unit, 2 * unit) / unit, fit_coefficients(X, y, 2), 1e-4)


def test_ridge_is_linear_in_y():
    assert_near(
        fit_coefficients(ORTHOGONAL_X, 1e3 * ORTHOGONAL_Y, 8, l1_ratio=0), [5000, 1500, -1000, 250]
    )


@parametrize_penalty
def test_large_means_do_not_change_coefficients(l1_ratio):
    X, y = make_problem(40, 5)
    unshifted, shifted = (
        fit_coefficients(X + shift, y + shift, 4, l1_ratio=l1_ratio) for shift in (0, 1e8)
    )
    assert_near(shifted[1:], unshifted[1:])


@parametrize_penalty
@pytest.mark.parametrize("lam", [0, 4])
def test_constant_column_has_zero_coefficient(l1_ratio, lam):
    X, y = make_problem(41, 4)
    *others, constant = fit_coefficients(np.insert(X, 4, 0.1, axis=1), y, lam, l1_ratio=l1_ratio)
    assert constant == 0
    assert_near(others, fit_coefficients(X, y, lam, l1_ratio=l1_ratio))


def test_constant_column_is_fitted_without_intercept():
    ones = np.ones((8, 1))
    assert_near(
        fit_coefficients(np.hstack([ones, ORTHOGONAL_X]), ORTHOGONAL_Y, 8, intercept=False),
        [0, 4, 2, -1, 0],
    )
    assert_near(fit_coefficients(ones, [17] * 8, 8, l1_ratio=0, **NO_PREPROCESSING), [0, 8.5])


@parametrize_penalty
@pytest.mark.parametrize("noise", [0, 1])
def test_response_orthogonal_to_x_gives_intercept_only_fits(l1_ratio, noise):
    path = penreg.fit(ORTHOGONAL_X, 7 + noise * ORTHOGONAL_RESIDUAL, l1_ratio=l1_ratio)
    assert np.isfinite(path.lambdas).all()
    assert np.abs(path.coef).max() < 1e-14
    assert path.intercept == pytest.approx(7)


def test_single_column_or_row_is_accepted():
    assert_near(fit_coefficients(ORTHOGONAL_X[:, :1], ORTHOGONAL_Y, 8), [5, 2])
    assert_near(fit_coefficients([[1, 2, 3]], [4], 8), [4, 0, 0, 0])


@parametrize_penalty
def test_lambda_zero_resolves_nearly_collinear_columns(l1_ratio):
    X = ORTHOGONAL_X @ [[1, 1], [0, 0.01], [0, 0]]
    assert_near(fit_coefficients(X, 3 * X[:, 1] - 2 * X[:, 0], 0, l1_ratio=l1_ratio), [0, -2, 3])


def test_elastic_net_gives_duplicate_columns_equal_coefficients():
    expected = (24 - 0.004) / (16 + 0.004)
    assert_near(
        fit_coefficients(ORTHOGONAL_X[:, [0, 0]], ORTHOGONAL_Y, 0.008, l1_ratio=0.5),
        [5, expected, expected],
        1e-4,
    )


@pytest.mark.parametrize("option", [{"solver": "descent"}, {"kernels": "portable"}, {"threads": 1}])
def test_solver_kernels_and_threads_do_not_change_solution(option):
    X, y = make_problem(40, 30)
    assert_near(fit_coefficients(X, y, 3, **option), fit_coefficients(X, y, 3))


def test_warm_start_at_solution_reduces_iterations():
    X, y = make_problem(40, 30)
    cold = penreg.fit(X, y, lambdas=1, solver="descent")
    warm = penreg.fit(X, y, lambdas=1, solver="descent", start=cold.coef[0])
    assert warm.iterations[0] < cold.iterations[0] / 2
    assert_near(warm.coef, cold.coef, 1e-3)


@pytest.mark.parametrize("function", [penreg.fit, penreg.cv])
def test_nonconverged_fit_warns_at_call_site_and_is_flagged(function):
    with pytest.warns(penreg.ConvergenceWarning) as recorded:
        result = function(
            *make_problem(40, 30), lambdas=[1e6, 0.1], solver="descent", max_iterations=2
        )
    assert recorded[0].filename == __file__
    assert getattr(result, "path", result).converged.tolist() == [True, False]
    assert "1 fit did not converge" in repr(result)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_nonfinite_value_is_reported_with_index(value):
    X, y = make_problem(40, 20)
    X[31, 17] = value
    with pytest.raises(ValueError, match=r"31.*17"):
        penreg.fit(X, y)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("lambdas", [-1]),
        ("lambdas", [np.nan]),
        ("lambdas", []),
        ("lambdas", np.ones((2, 2))),
        ("l1_ratio", 1.5),
        ("l1_ratio", [0.1, 0.9]),
        ("family", "gamma"),
        ("tol", 0),
        ("intercept", "no"),
        ("grid_size", 2.5),
        ("start", np.zeros((3, 1))),
        ("lower", [0, 0]),
        ("weights", [1, 1]),
        ("offset", [np.nan] * 8),
    ],
)
def test_invalid_option_is_rejected_by_name(name, value):
    with pytest.raises(ValueError, match="(?i)" + name.rstrip("s").replace("_", ".")):
        penreg.fit(ORTHOGONAL_X, ORTHOGONAL_Y, **{name: value})
