"""What turns LightGBM's and XGBoost's rows × scores into predictions. Float32 scores round as they do in XGBoost."""

import numpy as np


def exp(scores: np.ndarray) -> np.ndarray:
    # NumPy's own float32 exp is often a step off the C library's.
    with np.errstate(over="ignore"):
        return np.exp(scores, dtype=np.float64, out=np.empty_like(scores), casting="same_kind")


def chance(scores: np.ndarray, slope: float = 1.0) -> np.ndarray:
    return 1 / (1 + exp(-slope * scores))


def two_chances(scores: np.ndarray, slope: float = 1.0) -> np.ndarray:
    second = chance(scores[:, 0], slope)
    return np.stack([1 - second, second]).T  # Scorers read one class at a time.


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True, dtype=np.float64).astype(odds.dtype)


def signed_square(scores: np.ndarray) -> np.ndarray:
    return scores * np.abs(scores)


def softplus(scores: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, scores)
