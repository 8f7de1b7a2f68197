"""Each driver's effect, band by band."""

from dataclasses import replace

import pandas as pd

from ...text import count
from ..blocks import EVERYWHERE, MOST_IN_ROWS, Bars, Block, Figure, Grid, Json, Mark, Outputs, Panel, Row, Section, Text
from ..briefing import Briefing
from ..colours import ORANGE
from ..wording.abridging import abridged
from ..wording.curves import ADJUSTED, OBSERVED, Curve
from ..wording.names import Names
from ..wording.pivots import line_entries

TAB = "Which way"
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
    for column, curve in briefing.curves_by_column.items():
        driver = briefing.effects[column].driver
        only: Outputs = EVERYWHERE if driver in tiers or column in asked_for else ("workbook", "terminal")
        is_main = column in asked_for or (tiers.get(driver) != "low" and briefing.speakers[driver] == column)
        topic = (f"How {names.target} differs by", curve.column)
        blocks.append(replace(_figure(curve, names), only=only, topic=topic, appendix=not is_main))
    if not briefing.speakers:
        blocks.append(Text("No driver has a tier.", only=("page",)))
    if weaker := len(briefing.speakers.keys() - tiers.keys()):
        more = f"For {count(weaker, 'weaker driver')}, raise Drivers to show under Edit."
        blocks.append(Text(more, quiet=True, only=("page",)))
    entries = {column: effect_entry(briefing, column) for column in briefing.effects}
    # The tick columns of one question share its effect.
    entries |= {name: entries[v.name] for v in briefing.leading for name in v.confirmed if name not in entries}
    json = {"overall": briefing.overall, "effects": entries}
    return Section("Which way each driver goes", "", [*blocks, _grid(briefing)], json, tab=TAB)


def _figure(curve: Curve, names: Names) -> Figure:
    if curve.opposed:
        return curve.opposed
    short, write, table = abridged(curve.labels, 32), curve.written, curve.table()
    rows, observed, adjusted = [], [], []
    for at, band in enumerate(table.to_dict("records")):
        seen, size, equal = write(band["observed"]), f"{band['rows']:,}", band["adjusted"]
        hover = f"{band['label']}: {seen} ({write(band['low'])} to {write(band['high'])}), {size} rows."
        hover += f" {ADJUSTED}: {curve.adjusted_figure(at)}"
        rows.append(Row(short.short[band["label"]], (seen, size)))
        observed.append(Mark(band["observed"], band["low"], band["high"], hover=hover))
        adjusted.append(Mark(equal, band["adjusted_low"], band["adjusted_high"], colour=ORANGE, hover=hover))
    key = curve.method + short.key() + f" {curve.band_sizes}" * (len(rows) > MOST_IN_ROWS)
    return Bars(
        f"effect-{curve.column}", curve.finding, key, table, rows, [Panel(observed, OBSERVED)], names.axis,
        curve.is_chance, (OBSERVED, "Rows"), Panel(adjusted, ADJUSTED), along=curve.column * bool(curve.ordered),
        subtitle=curve.caveat, wide=False,
    )  # fmt: skip


def _grid(briefing: Briefing) -> Grid:
    rows = [
        (briefing.name(briefing.effects[column].driver), curve.column, *band)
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
