"""scikit-learn's penalized regressors, fitted by libpenreg.

Each class extends its namesake in sklearn.linear_model and replaces only `fit`, so parameters,
attributes and meanings are scikit-learn's. Parameters that only select an algorithm (`solver`,
`selection`, `precompute`, `gcv_mode`, `copy_X`, `random_state`) are accepted and have no effect.
"""

from ._elastic_net import ElasticNet, ElasticNetCV, Lasso, LassoCV
from ._ridge import Ridge, RidgeCV

__all__ = ["ElasticNet", "ElasticNetCV", "Lasso", "LassoCV", "Ridge", "RidgeCV"]
