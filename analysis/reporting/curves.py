"""A driver's direction for one class of interest, with the sentence that its curve supports."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..study.outcome import Outcome
from ..text import count, quantity, shorten
from ..verdicts.directions import Direction, Shape, shape_of

# Of the outcome's standard deviation. A curve that spans less is called flat.
NEGLIGIBLE = 0.02
MOST_SHOWN_LEVELS = 10


@dataclass(frozen=True)
class Curve:
    """`values` go with `levels` for a category, else with `grid`. `rows` go with `levels` or lie between `edges`.

    Names are display names. Dates in `grid` and `edges` are days since 1970.
    """

    driver: str
    column: str
    outcome: str
    is_chance: bool
    is_date: bool
    levels: tuple[str, ...]
    grid: np.ndarray
    values: np.ndarray
    edges: np.ndarray
    rows: np.ndarray
    shape: Shape
    method: str
    all_levels_traced: bool = True

    def place(self, index: int) -> str:
        if self.levels:
            return shorten(self.levels[index], 24)
        value = self.grid[index]
        if not self.is_date:
            return quantity(value, np.ptp(self.grid))
        return pd.Timestamp(value, unit="D").round("s").strftime("%Y-%m-%d" + " %H:%M" * bool(np.ptp(self.grid) < 10))

    def levels_like(self, index: int) -> str:
        """A level, with those that the sentence could not tell apart from it."""
        alike = [self.place(at) for at in range(len(self.levels)) if self.value(at) == self.value(index)]
        return " or ".join(alike) if len(alike) <= 2 else f"{self.place(index)} or {len(alike) - 1} others"

    def value(self, index: int) -> str:
        value, span = self.values[index], np.ptp(self.values)
        if not self.is_chance:
            return quantity(value, span)
        return f"{value:.{0 if span >= 0.05 else 1 if span >= 0.005 else 2}%}"

    @property
    def sentence(self) -> str:
        column, outcome = shorten(self.column, 28), self.outcome[0].lower() + self.outcome[1:]
        # A model's curve must not be read as the rate among those rows.
        outcome = f"predicted {outcome}" if self.is_chance else outcome
        top, bottom = int(self.values.argmax()), int(self.values.argmin())
        if self.shape == "flat":
            return f"On average, {column} barely moves the {outcome}"
        if self.levels:
            return (
                f"{'The' if self.all_levels_traced else 'Among the commonest levels, the'} {outcome} is highest "
                f"where {column} is {self.levels_like(top)} ({self.value(top)}) "
                f"and lowest where it is {self.levels_like(bottom)} ({self.value(bottom)})"
            )
        if self.shape in ("rising", "falling"):
            return (
                f"As {column} goes from {self.place(0)} to {self.place(-1)}, the {outcome} "
                f"{'rises' if self.shape == 'rising' else 'falls'} from {self.value(0)} to {self.value(-1)}"
            )
        if self.shape == "u":
            return f"The {outcome} is lowest where {column} is near {self.place(bottom)}, and higher on both sides"
        if self.shape == "hump":
            return f"The {outcome} is highest where {column} is near {self.place(top)}, and lower on both sides"
        return f"The {outcome} goes up and down with {column}, between {self.value(bottom)} and {self.value(top)}"

    def table(self) -> pd.DataFrame:
        if self.levels:
            return pd.DataFrame({"level": self.levels, "prediction": self.values, "rows": self.rows})
        places = pd.to_datetime(self.grid, unit="D") if self.is_date else self.grid
        return pd.DataFrame({"value": places, "prediction": self.values})


def curve_of(direction: Direction, outcome: Outcome, class_index: int, driver: str, column: str, target: str) -> Curve:
    target = shorten(target, 24)
    if outcome.classes:
        values = direction.predictions[:, class_index]
        spread = np.std(outcome.values[outcome.usable] == class_index)
        label = f"Chance of {target} = {shorten(outcome.classes[class_index], 24)}"
    else:
        values = direction.predictions[:, 0] * outcome.unit
        spread = np.std(outcome.values[outcome.usable]) * outcome.unit
        label = f"Predicted {target}"
    shape = shape_of(values, NEGLIGIBLE * spread)
    levels, rows = direction.levels, direction.rows
    if levels:
        order = np.argsort(-values, kind="stable")
        if len(order) > MOST_SHOWN_LEVELS:
            order = np.concatenate([order[: MOST_SHOWN_LEVELS // 2], order[-MOST_SHOWN_LEVELS // 2 :]])
        levels, values, rows = tuple(levels[at] for at in order), values[order], rows[order]
    method = f"Other things equal ({'accumulated local effects' if direction.local else 'partial dependence'})"
    if driver != column:
        method += f", for the leading member of {shorten(driver)}"
    if len(levels) < len(direction.levels):
        method += f"; the highest and lowest of {len(direction.levels)} levels"
    if direction.hidden_levels:
        method += f"; {count(direction.hidden_levels, 'rarer level')} not shown"
    return Curve(
        driver=driver,
        column=column,
        outcome=label,
        is_chance=bool(outcome.classes),
        is_date=direction.kind == "date",
        levels=levels,
        grid=direction.grid,
        values=values,
        edges=direction.edges,
        rows=rows,
        shape=shape,
        method=f"{method}.",
        all_levels_traced=not direction.hidden_levels,
    )
