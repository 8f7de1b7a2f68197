"""What the Data page says of each column."""

import numpy as np
import pandas as pd

from ..running.run import Run
from ..tables import column_kind
from ..text import listing, quantity, shorten
from .choices import target_steps
from .columns import column, steps_of
from .dataset import dataset
from .feature import Feature
from .settings import COLUMNS, ROW_ORDER
from .study import Study, result

BARS = 14
SKETCH_ROWS = 50_000


@result(*COLUMNS)
def column_overview(study: Study, run: Run) -> pd.DataFrame:
    rows = []
    for name in study.table.frame:
        values = column(study, name)
        bars, summary = _sketch(values.iloc[:: len(values) // SKETCH_ROWS + 1].dropna(), steps_of(study, name))
        rows.append((name, column_kind(values), int(values.isna().sum()), bars, summary))
    return pd.DataFrame(rows, columns=["column", "kind", "gaps", "distribution", "values"])


def _sketch(values: pd.Series, steps: tuple[str, ...]) -> tuple[list[int], str]:
    kind = column_kind(values)
    if steps:
        sizes = values.value_counts().reindex(steps)
        return sizes.tolist(), f"{shorten(steps[0], 24)} to {shorten(steps[-1], 24)}"
    if kind in ("category", "text"):
        sizes = values.value_counts()
        sizes = sizes[sizes > 0]
        return sizes.head(BARS).tolist(), ", ".join(shorten(level, 24) for level in sizes.index[:3]) + ", …" * (
            len(sizes) > 3
        )
    numbers = Feature.of(values).values.astype(float)
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return [], ""
    low, high = numbers.min(), numbers.max()
    bins = min(BARS, len(np.unique(numbers)))
    bars = np.histogram((numbers / 2 - low / 2) / ((high / 2 - low / 2) or 1), bins)[0].tolist()
    if kind == "date":
        return bars, f"{values.min().date()} to {values.max().date()}"
    return bars, f"{quantity(low)} to {quantity(high)}"


def top_of_scale(study: Study) -> str:
    """Which answers to the target count as top. Empty where its plain numbers or its classes need no such word."""
    steps, boxes = [f"“{shorten(step, 40)}”" for step in target_steps(study)], study.settings.top_boxes
    if steps and boxes:
        return f"Counted as top: {listing(steps[: -boxes - 1 : -1], boxes)}."
    if dataset(study).outcome.steps:
        return f"The top answer is {steps[-1]} ({len(steps)}), and the bottom is {steps[0]} (1)."
    return ""


def time_columns(study: Study) -> list[str]:
    """What a split by time could use, dates first."""
    kinds = {name: column_kind(column(study, name)) for name in study.table.frame if name != study.settings.target}
    dates, numbers = ([name for name in kinds if kinds[name] == kind] for kind in ("date", "number"))
    return [*dates, ROW_ORDER, *numbers]
