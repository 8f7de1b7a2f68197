"""scikit-learn's logistic and Poisson regressions, as the additive models use it."""

import numpy as np
from scipy.special import logit
from sklearn import config_context
from sklearn.linear_model import LogisticRegression, PoissonRegressor


def log_odds(X: np.ndarray, y: np.ndarray, weights: np.ndarray, ridge: float) -> tuple[float, np.ndarray]:
    """The intercept and the slopes, for a `y` of 0 and 1."""
    if not X.shape[1] or not np.ptp(y):
        return float(logit(np.clip(np.average(y, weights=weights), 1e-9, 1 - 1e-9))), np.zeros(X.shape[1])
    model = LogisticRegression(C=1 / ridge, solver="newton-cholesky", tol=2e-4)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        model.fit(X, y, weights)
    return float(model.intercept_[0]), model.coef_[0]


def log_rates(X: np.ndarray, y: np.ndarray, weights: np.ndarray, ridge: float) -> tuple[float, np.ndarray]:
    """The intercept and the slopes, for a `y` that is never negative."""
    mean = max(float(np.average(y, weights=weights)), 1e-300)
    if not X.shape[1] or not np.ptp(y):
        return float(np.log(mean)), np.zeros(X.shape[1])
    model = PoissonRegressor(alpha=ridge / len(y), solver="newton-cholesky", tol=2e-4)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        model.fit(X, y / mean, weights)
    return float(model.intercept_ + np.log(mean)), model.coef_
