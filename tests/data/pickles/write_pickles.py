"""Write VERSION.pickle for the installed release: each picklable class, with its attributes."""

import pathlib
import pickle

import numpy as np
import pandas as pd
import penreg
import penreg.sklearn

SHARED = ["names", "cols", "targets"]
PATH = [*SHARED, "lambdas", "coef", "intercept", "gap", "family", "l1_ratio", "has_offset"]
CV = [*SHARED, "lambdas", "coef", "mean", "se", "rule", "index", "folds", "l1_ratio", "metric"]
KEPT = ["fold_errors", "predictions", "fold_of_row"]
ESTIMATORS = ["Ridge", "Lasso", "ElasticNet", "RidgeCV", "LassoCV", "ElasticNetCV"]

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(24, 3)), columns=["a", "b", "c"])
y = X @ [2, -1, 0] + rng.normal(size=24)
Y = pd.DataFrame({"first": y, "second": X["c"] + rng.normal(size=24)})
options = {"lambdas": [20, 5, 1], "folds": 3}
search = penreg.cv(X, Y, l1_ratio=[0, 1], rule="1se", **options)
kept = penreg.cv(X, y, keep_predictions=True, keep_fold_errors=True, **options)

models = {
    "lasso_path": (penreg.fit(X, y, grid_size=4), PATH),
    "ridge_path": (penreg.fit(X, Y, l1_ratio=0, grid_size=4), PATH),
    "path_of_one_target": (penreg.fit(X, Y, grid_size=4)[1], PATH),
    "binomial_path": (penreg.fit(X.to_numpy(), y > 0, family="binomial", grid_size=4), PATH),
    "path_of_cv": (kept.path, PATH),
    "cv": (kept, CV + KEPT),
    "search": (search, CV),
    "cv_of_one_target": (search[1], CV),
    "candidate": (search.candidates[1], CV),
    "moments": (penreg.Moments().add(X, Y), [*SHARED, "rows", "weight", "means"]),
    "empty_moments": (penreg.Moments(), [*SHARED, "rows"]),
    "forward": (penreg.Forward(3, 1), ["count", "gap"]),
}
for name in ESTIMATORS:
    models[name] = (getattr(penreg.sklearn, name)().fit(X, y), ["coef_", "intercept_"])

records = {
    name: {
        "pickle": pickle.dumps(model, protocol=4),
        "attributes": {attribute: getattr(model, attribute) for attribute in attributes},
        "predictions": model.predict(X) if hasattr(model, "predict") else None,
    }
    for name, (model, attributes) in models.items()
}
contents = {"X": X.to_numpy(), "Y": Y.to_numpy(), "records": records}
output_path = pathlib.Path(__file__).with_name(f"{penreg.__version__}.pickle")
output_path.write_bytes(pickle.dumps(contents, protocol=4))
