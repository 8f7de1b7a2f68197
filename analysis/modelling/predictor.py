"""A model with its encoding, which can be given rows that it never saw."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..trees.ensemble import Model
from .encoding import Encoder


@dataclass(frozen=True)
class Predictor:
    encoder: Encoder
    model: Model
    # On a log scale, what to add to turn the typical amount that the model gives into an average.
    lift: float = 0.0

    def __call__(self, frame: pd.DataFrame) -> np.ndarray:
        """A number for each row, on the model's scale, or rows × classes. The columns may come in any order.

        The probes are no column of anyone's table, so a frame that lacks them gets random ones.
        """
        random, features = np.random.default_rng(0), []
        for feature in self.encoder.features:
            if feature.name in frame:
                features.append(feature.on(frame[feature.name]))
            elif feature.is_probe:
                features.append(feature.at(random.integers(len(feature.values), size=len(frame))))
            else:
                raise InputError(f'The model needs the column "{feature.name}". Add it to these rows.')
        return self.model(self.encoder.encoded(features))
