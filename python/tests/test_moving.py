"""Each conversion of docs/moving.md, against glmnet and scikit-learn."""

import os
import subprocess

import numpy as np
import penreg
import pytest
import sklearn
from sklearn import linear_model
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import (
    NO_PREPROCESSING,
    ROOT,
    assert_near,
    fit_coefficients,
    make_problem,
    run_blocks,
    run_command,
)

PAGE_NAMESPACE = run_blocks(ROOT / "docs/moving.md")
FAMILIES = ["gaussian", "binomial", "poisson"]
LAMBDAS = np.geomspace(0.6, 0.003, 12)

# glmnet 5 moved `thresh` into `control`, and still takes it here with a warning.
SCRIPT = """
suppressMessages(library(glmnet))
table <- as.matrix(read.csv("table.csv", header = FALSE))
y <- table[, 1]; X <- table[, -1]
call_converged <- function(f, ...) suppressWarnings(f(X, y, ..., thresh = 1e-20, maxit = 1e7))
fit <- call_converged({function}, {arguments})
writeBin(as.numeric({result}), "result")
"""


def format_r_value(value):
    if isinstance(value, str) and value.endswith("()"):
        return value
    if isinstance(value, str | bool):
        return repr(value).replace("True", "TRUE").replace("False", "FALSE")
    return "c({})".format(",".join(map(repr, np.ravel(value).tolist())).replace("inf", "Inf"))


@pytest.fixture(scope="module")
def glmnet(tmp_path_factory):
    """Call a glmnet function. If RSCRIPT is set, a missing R or glmnet fails instead of skips."""
    rscript, directory = os.environ.get("RSCRIPT"), tmp_path_factory.mktemp("glmnet")
    probe_command = "Rscript -e 'library(glmnet)'"
    if not rscript and subprocess.run(probe_command, shell=True, capture_output=True).returncode:
        pytest.skip("needs R with glmnet")

    def call(X, y, arguments, result="as.matrix(coef(fit))", function="glmnet"):
        np.savetxt(directory / "table.csv", np.column_stack([y, X]), delimiter=",")
        argument_list = ", ".join(
            f"{name} = {format_r_value(value)}" for name, value in arguments.items()
        )
        script = SCRIPT.format(function=function, arguments=argument_list, result=result)
        (directory / "script.R").write_text(script)
        run_command(rscript or "Rscript", "script.R", cwd=directory)
        return np.fromfile(directory / "result")

    return call


def make_unstandardized_problem(family):
    """Return columns with distinct means and scales, which expose a wrong scaling convention."""
    X, y = make_problem(90, 6, family)
    return X * [1, 3, 0.5, 2, 1, 4] + [0, 2, 1, -3, 1, 0], y


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("alpha", [0, 0.4, 1])
def test_fit_matches_glmnet_with_factors_bounds_weights_and_offset(glmnet, family, alpha):
    X, y = make_unstandardized_problem(family)
    row_options = {"weights": 1 + np.arange(90) % 4, "offset": np.sin(np.arange(90))}
    factors, lower, upper = [2, 1, 0, np.inf, 5, 1], -0.1, [0.4, 9, 9, 9, 9, 9]
    glmnet_arguments = {"penalty.factor": factors, "lower.limits": lower, "upper.limits": upper}
    expected = glmnet(
        X, y, {"family": family, "alpha": alpha, "lambda": LAMBDAS} | row_options | glmnet_arguments
    )
    options = PAGE_NAMESPACE["glmnet_options"](alpha, family, factors) | row_options
    path = penreg.fit(X, y, lambdas=LAMBDAS, lower=lower, upper=upper, tol=1e-12, **options)
    assert_near(np.column_stack([path.intercept, path.coef]).ravel(), expected)


@pytest.mark.parametrize("family", FAMILIES)
def test_fit_matches_glmnet_without_intercept(glmnet, family):
    X, y = make_unstandardized_problem(family)
    arguments = {"family": family, "alpha": 0.4, "lambda": LAMBDAS, "intercept": False}
    options = PAGE_NAMESPACE["glmnet_options"](0.4, family)
    actual = PAGE_NAMESPACE["glmnet_without_intercept"](X, y, LAMBDAS, tol=1e-12, **options)
    assert_near(actual.ravel(), glmnet(X, y, arguments, "as.matrix(fit$beta)"))


@pytest.mark.parametrize("family", FAMILIES)
def test_glmnet_without_intercept_with_weights_and_bounds(glmnet, family):
    X, y = make_unstandardized_problem(family)
    weights = 1 + 5 * (X[:, 0] > 0.5)
    arguments = {"family": family, "alpha": 0.4, "lambda": LAMBDAS, "intercept": False}
    arguments |= {"weights": weights, "lower.limits": -0.1, "upper.limits": 0.3}
    options = PAGE_NAMESPACE["glmnet_options"](0.4, family) | {"tol": 1e-12}
    actual = PAGE_NAMESPACE["glmnet_without_intercept"](
        X, y, LAMBDAS, weights, -0.1, 0.3, **options
    )
    assert_near(actual.ravel(), glmnet(X, y, arguments, "as.matrix(fit$beta)"))


@pytest.mark.parametrize(("family", "scale_response"), [("gaussian", None), ("gaussian()", False)])
def test_glmnet_scales_response_unless_family_is_object(glmnet, family, scale_response):
    X, y = make_unstandardized_problem("gaussian")
    expected = glmnet(X, y, {"family": family, "alpha": 0.4, "lambda": 0.3})
    options = {"l1_ratio": 0.4, "per_observation": True, "scale_response": scale_response}
    assert_near(fit_coefficients(X, y, 0.3, **options), expected)


def test_glmnet_sorts_lambdas_and_omits_intercept_from_df(glmnet):
    X, y = make_unstandardized_problem("gaussian")
    lambdas, df = glmnet(X, y, {"lambda": LAMBDAS[::-1]}, "c(fit$lambda, fit$df)").reshape(2, -1)
    path = penreg.fit(X, y, lambdas=LAMBDAS[::-1], per_observation=True)
    assert_near(path.lambdas[::-1], lambdas)
    assert_near(path.nonzeros[::-1], df)
    assert_near(path.df[::-1], df + 1)


def test_glmnet_default_grid_ignores_bounds(glmnet):
    X, y = make_unstandardized_problem("gaussian")
    lambda_max = 90 * glmnet(X, -y, {"lower.limits": 0}, "fit$lambda[1]")[0]
    assert_near(penreg.fit(X, -y).lambdas[0], lambda_max)
    assert penreg.fit(X, -y, lower=0).lambdas[0] < 0.9 * lambda_max


def test_cv_glmnet_interpolates_on_default_grid(glmnet):
    X, y = make_unstandardized_problem("gaussian")
    arguments, result = {"foldid": 1 + np.arange(90) % 4}, "c(fit$lambda, fit$cvm)"
    lambdas, interpolated = glmnet(X, y, arguments, result, "cv.glmnet").reshape(2, -1)
    actual = PAGE_NAMESPACE["cv_glmnet"](
        X, y, arguments["foldid"], lambdas, per_observation=True
    ).mean
    assert_near(actual, glmnet(X, y, arguments | {"lambda": lambdas}, "fit$cvm", "cv.glmnet"))
    assert np.abs(actual / interpolated - 1).max() > 1e-4


def test_cv_glmnet_clips_probabilities(glmnet):
    X, y = make_unstandardized_problem("binomial")
    X[0, 0], y[0] = 60, 0
    foldid = 1 + np.arange(90) % 4
    arguments = {"family": "binomial", "lambda": LAMBDAS, "foldid": foldid}
    expected = glmnet(X, y, arguments, "fit$cvm", "cv.glmnet")
    options = PAGE_NAMESPACE["glmnet_options"](1, "binomial") | {
        "tol": 1e-12,
        "keep_predictions": True,
    }
    result = PAGE_NAMESPACE["cv_glmnet"](X, y, foldid, LAMBDAS, **options)
    clipped = result.predictions.clip(1e-5, 1 - 1e-5)
    assert_near(-2 * np.log(np.where(y[:, None], clipped, 1 - clipped)).mean(axis=0), expected)
    assert result.mean[-1] > 1.2 * expected[-1]


def test_default_lasso_grid_is_glmnet_grid_times_row_count(glmnet):
    X, y = make_unstandardized_problem("gaussian")
    expected = glmnet(X, y, {"alpha": 1}, "fit$lambda")
    assert 10 < len(expected) < 100
    assert_near(penreg.fit(X, y).lambdas[: len(expected)], 90 * expected)


@pytest.mark.parametrize(
    ("family", "measure", "metric", "convert"),
    [
        *((family, "deviance", "deviance", lambda error: error) for family in FAMILIES),
        ("gaussian", "mae", "absolute", lambda error: error),
        ("binomial", "class", "misclassification", lambda error: error),
        ("binomial", "auc", "auc", lambda error: 1 - error),
        ("binomial", "mse", "squared", lambda error: 2 * error),
        ("binomial", "mae", "absolute", lambda error: 2 * error),
    ],
)
def test_cv_matches_cv_glmnet_curve_and_default_prediction(
    glmnet, family, measure, metric, convert
):
    X, y = make_unstandardized_problem(family)
    foldid = 1 + np.arange(90) % 4
    arguments = {"family": family, "alpha": 0.7, "lambda": LAMBDAS, "foldid": foldid}
    r_expression = "c(fit$cvm, fit$cvsd, predict(fit, X))"
    expected = glmnet(X, y, arguments | {"type.measure": measure}, r_expression, "cv.glmnet")
    options = PAGE_NAMESPACE["glmnet_options"](0.7, family)
    result = PAGE_NAMESPACE["cv_glmnet"](X, y, foldid, LAMBDAS, metric=metric, tol=1e-12, **options)
    assert_near(convert(result.mean), expected[:12])
    assert_near(abs(convert(result.se) - convert(0)), expected[12:24], 1e-4)
    assert_near(result.predict(X, scale="link"), expected[24:])


TIGHT_TOLERANCE = {"tol": 1e-12, "max_iter": 10**5}
SAGA = {"solver": "saga"} | ({"penalty": "elasticnet"} if sklearn.__version__[:4] == "1.7." else {})
PER_OBSERVATION = {"per_observation": True}


@pytest.mark.parametrize(
    ("estimator", "lam", "options"),
    [
        (linear_model.Ridge(5), 5, {"l1_ratio": 0}),
        (linear_model.Lasso(0.2, **TIGHT_TOLERANCE), 0.2, PER_OBSERVATION),
        (
            linear_model.Lasso(0.2, positive=True, **TIGHT_TOLERANCE),
            0.2,
            {"lower": 0, **PER_OBSERVATION},
        ),
        (
            linear_model.ElasticNet(0.2, l1_ratio=0.3, **TIGHT_TOLERANCE),
            0.2,
            {"l1_ratio": 0.3, **PER_OBSERVATION},
        ),
        (
            linear_model.LogisticRegression(C=0.25, l1_ratio=0.5, **SAGA, **TIGHT_TOLERANCE),
            4,
            {"family": "binomial", "l1_ratio": 0.5},
        ),
        (
            linear_model.PoissonRegressor(alpha=0.2, solver="newton-cholesky", **TIGHT_TOLERANCE),
            0.2,
            {"family": "poisson", "l1_ratio": 0, **PER_OBSERVATION},
        ),
    ],
)
@pytest.mark.parametrize("standardize", [False, True])
def test_fit_matches_sklearn_estimators(estimator, lam, options, standardize):
    X, y = make_unstandardized_problem(options.get("family", "gaussian"))
    scaler = StandardScaler(with_std=standardize)
    make_pipeline(scaler, estimator).fit(X, y)
    coef = estimator.coef_.ravel() / (scaler.scale_ if standardize else 1)
    actual = fit_coefficients(X, y, lam, standardize=standardize, scale_response=False, **options)
    assert_near(actual[1:], coef)


@pytest.mark.parametrize(
    ("rss_factor", "l1_ratio", "factor"),
    [(1, 0, 1), (1 / 2, 0, 2), (1, 1, 1 / 2), (1 / 2, 1, 1), (1 / (2 * 90), 1, 90)],
)
def test_textbook_objective_is_stationary(rss_factor, l1_ratio, factor):
    X, y = make_unstandardized_problem("gaussian")
    coef = fit_coefficients(X, y, factor * 0.01, l1_ratio=l1_ratio, **NO_PREPROCESSING)[1:]
    penalty_gradient = 0.01 * (np.sign(coef) if l1_ratio else 2 * coef)
    neg_gradient = 2 * rss_factor * (y - X @ coef) @ X
    assert_near(neg_gradient[coef != 0], penalty_gradient[coef != 0], 1e-3)
