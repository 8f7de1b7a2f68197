"""A user's model, which is explained as it is: what it says of itself, and how to ask it for predictions."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...errors import InputError
from ...metrics import Task
from ...tables import Table

RAW_SCORES = "A custom objective does that. Wrap the model in a class whose predict_proba turns them into chances."


class Reading(NamedTuple):
    """`matrix` turns rows into float32 codes, a column for each input. `model` predicts from any mix of such codes.

    `levels` are those that the model knows, by the place of each input for which it lists them. At the places in
    `assumed` it lists none, and they are those of the rows.
    """

    matrix: Callable[[pd.DataFrame], np.ndarray]
    model: Callable[[np.ndarray], np.ndarray]
    levels: dict[int, tuple[Any, ...]]
    assumed: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class FittedModel:
    """`inputs` are its names for its columns, or their number if it takes them by position, or None if it does not say.

    `classes` are in the order of its chances, and empty for a number. `values_of` gives a table's column in the form
    in which the model learned it, and `reading` is made from a frame of those.
    """

    name: str
    inputs: tuple[Hashable, ...] | int | None
    classes: tuple[Any, ...]
    values_of: Callable[[Table, str], pd.Series]
    reading: Callable[[pd.DataFrame], Reading]
    trained_on: Table | None = None

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"


def model_or_its_name(setting: str, value: Any) -> FittedModel | str:
    """A saved study holds only the name."""
    if isinstance(value, FittedModel | str):
        return value
    raise InputError(f"{setting} needs a name, not {type(value).__name__}. Give a fitted model to explain().")
