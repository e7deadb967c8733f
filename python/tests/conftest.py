import os

import pytest

os.environ["MPLBACKEND"] = "agg"
pytest.register_assert_rewrite("support")


@pytest.fixture(scope="session")
def diabetes():
    """A frame of 442 x 10 and its response (Efron, Hastie, Johnstone and Tibshirani, 2004)."""
    from sklearn.datasets import load_diabetes

    return load_diabetes(return_X_y=True, as_frame=True, scaled=False)
