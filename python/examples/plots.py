"""Write the README's two plots, path.png and cv.png, into the given output directory."""

import pathlib
import sys

import pandas as pd
import penreg

X = pd.read_csv(pathlib.Path(__file__).resolve().parents[2] / "examples/data/diabetes.csv")
y = X.pop(X.columns[-1])
model = penreg.cv((X - X.mean()) / X.std(ddof=0), y)  # standardized, to compare the curves
for name, result in {"path": model.path, "cv": model}.items():
    result.plot().figure.savefig(pathlib.Path(sys.argv[1]) / f"{name}.png", dpi=110)
