"""What turns LightGBM's and XGBoost's rows × scores into predictions."""

import numpy as np
from scipy.special import expit


def chance(scores: np.ndarray, slope: float = 1.0) -> np.ndarray:
    return expit(slope * scores)


def two_chances(scores: np.ndarray, slope: float = 1.0) -> np.ndarray:
    second = chance(scores, slope)
    return np.hstack([1 - second, second])


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def signed_square(scores: np.ndarray) -> np.ndarray:
    return scores * np.abs(scores)


def softplus(scores: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, scores)
