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

KEY = "Observed is {} in the band, From and To its 95% interval, and Adjusted the same with other things equal."
FIGURES = {"observed": "Observed", "low": "From", "high": "To", "adjusted": "Adjusted"}


def which_way(briefing: Briefing) -> Section:
    names, curves, blocks = briefing.names, briefing.curves_by_driver, list[Block]()
    tiers = {verdict.name: verdict.tier for verdict in briefing.shown}
    for driver, curve in curves.items():
        only: Outputs = EVERYWHERE if driver in tiers else ("workbook", "terminal")
        topic = (f"How {names.target} differs by", curve.column)
        blocks.append(replace(_figure(curve, names), only=only, topic=topic, appendix=tiers.get(driver) == "low"))
    if not curves:
        blocks.append(Text("No driver has a tier, so there is no effect to show.", only=("page",)))
    if weaker := len(curves.keys() - tiers.keys()):
        more = f"For {count(weaker, 'weaker driver')}, raise Drivers to show under Edit."
        blocks.append(Text(more, quiet=True, only=("page",)))
    return Section("Which way each driver goes", "", [*blocks, _grid(briefing)], tab="Which way")


def _figure(curve: Curve, names: Names) -> Figure:
    if curve.opposed:
        return curve.opposed
    short, write, table = abridged(curve.labels, 32), curve.written, curve.table()
    rows, observed, adjusted = [], [], []
    for band in table.to_dict("records"):
        seen, size, equal = write(band["observed"]), f"{band['rows']:,}", band["adjusted"]
        hover = f"{band['label']}: {seen} ({write(band['low'])} to {write(band['high'])}), {size} rows."
        hover += f" {ADJUSTED}: {write(equal)}"
        rows.append(Row(short.short[band["label"]], (seen, size)))
        observed.append(Mark(band["observed"], band["low"], band["high"], hover=hover))
        adjusted.append(Mark(equal, equal, equal, colour=ORANGE, hover=hover))
    key = curve.method + short.key() + f" {curve.band_sizes}" * (len(rows) > MOST_IN_ROWS)
    return Bars(
        f"effect-{curve.column}", curve.finding, key, table, rows, [Panel(observed, OBSERVED)], names.axis,
        curve.is_chance, (OBSERVED, "Rows"), Panel(adjusted, ADJUSTED), along=curve.column * bool(curve.ordered),
        subtitle=curve.caveat, wide=False,
    )  # fmt: skip


def _grid(briefing: Briefing) -> Grid:
    rows = [
        (briefing.name(driver), curve.column, *band)
        for driver, curve in briefing.curves_by_driver.items()
        for band in curve.table()[["label", "rows", *FIGURES]].itertuples(index=False)
    ]
    table = pd.DataFrame(rows, columns=["Driver", "Column", "Band", "Rows", *FIGURES.values()])
    formats = dict.fromkeys(FIGURES.values(), ".1%") if briefing.names.is_chance else {}
    return Grid("Effects", table, formats, key=KEY.format(briefing.names.outcome) * bool(rows), only=("workbook",))


def effect_entry(briefing: Briefing, driver: str) -> Json | None:
    if not (curve := briefing.curves_by_driver.get(driver)):
        return None
    opposite = None
    if found := briefing.opposites.get(driver):
        lines = [{**line, "way": way} for line, way in zip(line_entries(found.pivot), found.ways, strict=True)]
        opposite = {"column": found.pivot.column, "by": found.pivot.by, "segments": lines}
    column, bands = briefing.evidence.effects[driver].column, curve.table().to_dict("records")
    return {"column": column, "sentence": curve.sentence, "bands": bands, "opposite": opposite}
