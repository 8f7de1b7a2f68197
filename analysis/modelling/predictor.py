"""A model with its encoding, which can be given rows that it never saw."""

from dataclasses import dataclass

from ..trees.ensemble import Model
from .encoding import Encoder


@dataclass(frozen=True)
class Predictor:
    encoder: Encoder
    model: Model
    # On a log scale, what to add to turn the typical amount that the model gives into an average.
    lift: float = 0.0
