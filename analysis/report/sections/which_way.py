"""Each driver's effect, band by band."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...text import capital, count, listing, shorten, verb, with_interval
from ..blocks import EVERYWHERE, MOST_IN_ROWS, Bars, Block, Figure, Grid, Json, Mark, Outputs, Panel, Row, Section, Text
from ..briefing import Briefing
from ..colours import ORANGE
from ..wording.abridging import abridged
from ..wording.chart_footers import table_footer
from ..wording.curves import ADJUSTED, OBSERVED, Curve
from ..wording.headlines import opened
from ..wording.names import Names
from ..wording.pivots import line_entries

TAB = "Which way"
MOST_CHARTED, MOST_LISTED = 4, 8
KEY = (
    "Observed is {} in the band, and Adjusted what it would be if every row were in the band, each with its 95% "
    "interval. Adjusted is empty where the rows cannot tell."
)
FIGURES = {
    "observed": "Observed",
    "low": "From",
    "high": "To",
    "adjusted": "Adjusted",
    "adjusted_low": "Adjusted from",
    "adjusted_high": "Adjusted to",
}


def which_way(briefing: Briefing) -> Section:
    names, blocks, asked_for = briefing.names, list[Block](), briefing.study.settings.effects_for
    tiers = {verdict.name: verdict.tier for verdict in briefing.shown}
    charted, listed = _for_the_deck(briefing)
    for column, curve in briefing.curves_by_column.items():
        is_shown = briefing.effects[column].driver in tiers or column in asked_for
        only: Outputs = EVERYWHERE if is_shown else ("workbook", "terminal")
        topic = (capital(names.outcome), curve.gist)
        blocks.append(replace(_figure(curve, names), only=only, topic=topic, appendix=column not in charted))
    blocks += [_also(briefing, listed)] if listed else []
    if not briefing.speakers:
        blocks.append(Text("No driver has a tier.", only=("page",)))
    if weaker := len(briefing.speakers.keys() - tiers.keys()):
        more = f"For {count(weaker, 'weaker driver')}, raise Drivers to show under Edit."
        blocks.append(Text(more, quiet=True, only=("page",)))
    entries = {column: effect_entry(briefing, column) for column in briefing.effects}
    # The tick columns of one question share its effect.
    entries |= {name: entries[v.name] for v in briefing.leading for name in v.confirmed if name not in entries}
    json = {"overall": briefing.overall, "effects": entries}
    claims = [claim for curve in briefing.curves_by_column.values() for claim in curve.claims]
    blocks, footer = [*blocks, _grid(briefing)], table_footer(briefing.study, preview=briefing.preview, refits=True)
    return Section("Which way each driver goes", "", blocks, json, footer=footer, tab=TAB, claims=claims)


def _for_the_deck(briefing: Briefing) -> tuple[list[str], list[str]]:
    """The columns that get a chart, and those that get a line: a High family's other members, then Medium drivers."""
    drivers = [v for v in briefing.shown if v in briefing.leading and v.name in briefing.speakers]
    main = [briefing.speakers[v.name] for at, v in enumerate(drivers) if v.tier != "low" or at < 2]
    high = {v.name for v in drivers if v.tier == "high"}
    members = [name for name, effect in briefing.evidence.effects.items() if effect.driver in high and name not in main]
    ordered = [name for name in (*main, *members) if len(briefing.curves_by_column[name].solid)]
    # One column is too few for a table.
    charted = [*ordered[: MOST_CHARTED + (len(ordered) == MOST_CHARTED + 1)], *briefing.study.settings.effects_for]
    first = sorted(ordered, key=lambda name: briefing.effects[name].driver not in high)
    return charted, [name for name in first if name not in charted][:MOST_LISTED]


def _also(briefing: Briefing, columns: list[str]) -> Grid:
    names, curves = briefing.names, [briefing.curves_by_column[column] for column in columns]
    rows = [(names.short(curve.name), curve.sentence) for curve in curves]
    whom = "the model of " * briefing.verdicts.of_a_model + names.target_in_title
    title = f"{names.listed(columns, 4, 64)} also {verb(columns, 'matters', 'matter')} for {whom}"
    return Grid("Also", pd.DataFrame(rows, columns=["Driver", "What the rows show"]), {}, opened(title), only=("deck",))


def _figure(curve: Curve, names: Names) -> Figure:
    if curve.opposed:
        return curve.opposed
    drawn = curve.drawn
    short, write, table = abridged(curve.labels, 80), curve.written, curve.table()
    rows, observed, adjusted = [], [], []
    for at, band in zip(drawn.tolist(), table.iloc[drawn].to_dict("records"), strict=True):
        seen, size, equal = write(band["observed"]), f"{band['rows']:,}", band["adjusted"]
        hover = f"{curve.labels[at]}: {with_interval(band['observed'], band['low'], band['high'], write)}, {size} rows."
        hover += f" {ADJUSTED}: {curve.adjusted_figure(at)}"
        rows.append(Row(short.short[curve.labels[at]], (seen, size)))
        observed.append(Mark(band["observed"], band["low"], band["high"], hover=hover))
        adjusted.append(Mark(equal, band["adjusted_low"], band["adjusted_high"], colour=ORANGE, hover=hover))
    key = curve.method + short.key() + f" {curve.band_sizes}" * (len(rows) > MOST_IN_ROWS)
    if thin := [label for at, label in enumerate(curve.labels) if at not in drawn]:
        why = "Too few rows" + " watched so long" * bool(np.isnan(curve.observed).any())
        key += f" {why} to draw: {listing([*map(shorten, thin)], 4)}."
    # With no other column to hold equal, the second set of bars would repeat the first.
    adds_nothing = np.isnan(curve.adjusted[drawn]).all() or np.allclose(
        curve.adjusted[drawn], curve.observed[drawn], 1e-9, 0
    )
    second = None if adds_nothing else Panel(adjusted, ADJUSTED)
    return Bars(
        f"effect-{curve.column}", curve.finding, key, table, rows, [Panel(observed, OBSERVED)], names.axis,
        curve.is_chance, (OBSERVED, "Rows"), second, along=curve.column * bool(curve.ordered),
        subtitle=f"{curve.size} {curve.caveat}".strip(), wide=False,
    )  # fmt: skip


def _grid(briefing: Briefing) -> Grid:
    rows = [
        (briefing.name(briefing.effects[column].driver), briefing.own_names.short(column), *band)
        for column, curve in briefing.curves_by_column.items()
        for band in curve.table()[["label", "rows", *FIGURES]].itertuples(index=False)
    ]
    table = pd.DataFrame(rows, columns=["Driver", "Column", "Band", "Rows", *FIGURES.values()])
    formats = dict.fromkeys(FIGURES.values(), ".1%") if briefing.names.is_chance else {}
    return Grid("Effects", table, formats, key=KEY.format(briefing.names.outcome) * bool(rows), only=("workbook",))


def effect_entry(briefing: Briefing, column: str) -> Json:
    curve, opposite = briefing.curves_by_column[column], None
    if found := briefing.opposite_of(column):
        lines = [{**line, "way": way} for line, way in zip(line_entries(found.pivot), found.ways, strict=True)]
        opposite = {"column": found.pivot.column, "by": found.pivot.by, "segments": lines}
    table = curve.table()
    return {
        "column": column,
        "sentence": curve.sentence,
        "bands": table.astype(object).where(table.notna(), None).to_dict("records"),
        "held_equal": list(briefing.effects[column].held_equal),
        "adjusted_share": curve.adjusted_share,
        "opposite": opposite,
    }
