"""With a duration: each driver's bands as curves over time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...explore.pivot import Pivot
from ...study.dataset import dataset
from ...study.time_at_risk.time_units import span_of, unit_of, written_time
from ...text import capital, one_format, percent
from ...verdicts.over_time import MILESTONES, Course
from ..blocks import DRAWN, FEWEST_ROWS, Block, Grid, Json, Lines, Section
from ..briefing import Briefing
from ..claims import Band, Claim
from ..wording.chart_footers import table_footer
from ..wording.curves import Curve
from ..wording.names import Names

TITLE = "Over time"
MOST_CURVES, MOST_ON_SLIDES = 4, 2
KEY = f"Observed, with 95% intervals. A curve ends where under {FEWEST_ROWS} rows are still watched."
HEADER = ["Column", "Band", "Time", "Still watched", "Observed", "From", "To"]


def as_time_goes(briefing: Briefing) -> Section | None:
    study = briefing.study
    if (watch := dataset(study).outcome.watch) is None:
        return None
    names, duration = briefing.names.at_any_time, str(study.settings.duration)
    shown = {*(curve.name for curve in briefing.curves), *study.settings.effects_for}
    blocks, claims, tables = list[Block](), list[Claim](), dict[str, pd.DataFrame]()
    for column, curve in briefing.curves_by_column.items():
        effect = briefing.effects[column]
        if effect.course is None or not len(curve.solid):
            continue
        bands = [effect.bands.labels.index(label) for label in curve.own_labels]
        course = Course(effect.course.times, *(each[bands] for each in effect.course[1:]))
        tables[column] = _table(curve, course)
        if column in shown:
            claims.append(_sooner(curve, course, names, duration))
            figure = _figure(curve, course, names, duration, claims[-1].text, tables[column])
            blocks.append(replace(figure, only=(*DRAWN, "terminal"), appendix=len(blocks) >= MOST_ON_SLIDES))
    if tables:
        key = f"Observed is {names.outcome} by each value of {names.said(duration)}, with its 95% interval."
        formats = dict.fromkeys(HEADER[-3:], ".1%")
        blocks.append(Grid(TITLE, pd.concat(tables.values(), ignore_index=True), formats, key=key, only=("workbook",)))
    json = {"horizon": watch.horizon, "over_time": {column: _entries(table) for column, table in tables.items()}}
    footer = table_footer(study, preview=briefing.preview, refits=True)
    return Section(TITLE, "", blocks, json, footer=footer, claims=claims)


def _chosen(curve: Curve) -> np.ndarray:
    """The highest band and the lowest, and a few that lie evenly between."""
    order = curve.solid[np.argsort(curve.observed[curve.solid], kind="stable")]
    return np.unique(order[np.linspace(0, len(order) - 1, MOST_CURVES).round().astype(int)])


def _sooner(curve: Curve, course: Course, names: Names, duration: str) -> Claim:
    """When the highest band and the lowest come to one round share."""
    top, bottom = (int(curve.solid[pick(curve.observed[curve.solid])]) for pick in (np.argmax, np.argmin))
    end, start = course.times[-1], capital(names.outcome)
    met = [[at for at in range(len(MILESTONES)) if course.reached[band, at] <= end] for band in (top, bottom)]
    if top == bottom or not met[0]:
        return Claim("over_time", f"{start} over time, by {curve.column}", (curve.name,))
    # One that both reach, unless that is far short of where the highest comes.
    at = next((at for at in met[0][:2] if at in met[1]), met[0][0])

    def when(time: float) -> str:
        span = span_of(names.full(duration), time)
        return f"after {span}" if span else f"at {names.brief(duration)} {written_time(time)}"

    first, is_reached = course.reached[top, at], at in met[1]
    second = course.reached[bottom, at] if is_reached else min(course.longest[bottom], end)
    where = "includes" if curve.are_options else "is"
    text = f"{start} reaches {MILESTONES[at]:.0%} {when(first)} where {curve.column} {where} {curve.place(top)}, and "
    text += f"{'' if is_reached else 'still has not '}{when(second)} where it {where} {curve.place(bottom)}"
    bands = tuple(Band(curve.name, curve.own_labels[band]) for band in (top, bottom))
    numbers = {"share": MILESTONES[at], "first": float(first), "second": float(second)}
    return Claim("over_time", text, (curve.name,), bands, numbers)


def _figure(curve: Curve, course: Course, names: Names, duration: str, title: str, table: pd.DataFrame) -> Lines:
    bands, unit = _chosen(curve), unit_of(names.full(duration))
    mean, low, high = np.moveaxis(course.chances[bands], 2, 0)
    # Before anything has happened there is nothing to doubt.
    high = np.where((course.times == 0) & (mean == 0), 0, high)
    times, labels = tuple(map(written_time, course.times)), tuple(curve.labels[band] for band in bands)
    along = f"{unit.capitalize()}s" if unit else names.short(duration)
    seen = Pivot(along, times, len(times), curve.column, labels, course.watched[bands], mean, low, high)
    key = KEY + f" {len(bands)} of {len(curve.labels):,} bands are drawn." * (len(bands) < len(curve.labels))
    write = one_format(mean.ravel().tolist(), True) if mean[~np.isnan(mean)].any() else percent
    return Lines(f"over-time-{curve.column}", title, key, table, seen, f"{names.axis} so far", True, write, wide=False)


def _table(curve: Curve, course: Course) -> pd.DataFrame:
    rows = [
        (curve.name, label, float(time), int(course.watched[band, at]), *course.chances[band, at])
        for band, label in enumerate(curve.own_labels)
        for at, time in enumerate(course.times)
        if not np.isnan(course.chances[band, at, 0])
    ]
    return pd.DataFrame(rows, columns=HEADER)


def _entries(table: pd.DataFrame) -> list[Json]:
    keys = ["label", "time", "watched", "observed", "low", "high"]
    return [dict(zip(keys, row, strict=True)) for row in table[HEADER[1:]].astype(object).itertuples(index=False)]
