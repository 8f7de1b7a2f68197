"""What works together, in words and lines."""

from dataclasses import replace

import pandas as pd

from ...explore.interactions import Interactions
from ...text import capital, count, percent, verb
from ..blocks import Grid, Json, Section, Text
from ..wording.names import Names
from ..wording.pivots import Crossing, gap_format, line_entries

# The deck moves the charts of further pairs to its appendix.
MAIN_PAIRS = 3


def pairs_section(question: str, found: Interactions, names: Names) -> Section:
    json = {"interactions": _interactions(found)}
    if len(found.columns) < 2:
        return Section(question, "There is only one column, so there are no pairs.", [], json)
    if not found.pairs:
        missed = "A modest pair takes many rows to show, and more with many columns to search."
        lead = "No pair of columns stands out from chance in these rows, though a weaker one may exist."
        return Section(question, lead, [Text(missed), Text(_tested(found, names))], json)
    crossings = [Crossing(pair.pivot, names) for pair in found.pairs]
    findings = [each.finding() for each in crossings]
    details, claims = zip(*map(Crossing.details, crossings, findings), strict=True)
    figures = [
        replace(each.lines(claim.text), appendix=at >= MAIN_PAIRS)
        for at, (each, claim) in enumerate(zip(crossings, findings, strict=True))
    ]
    table = pd.DataFrame(
        [(*map(names.full, pair.names), *pair.strength) for pair in found.pairs],
        columns=["Column", "Other", "Strength", "From", "To"],
    )
    column, by = map(names.brief, found.pairs[0].names)
    blocks = [
        # The lead gives this one's finding.
        replace(figures[0], wide=True, title=f"{names.axis}, by {column} and {by}"),
        *map(Text, [*details, _tested(found, names)]),
        *figures[1:],
        Grid("Work together", table, only=("workbook",)),
        Grid("Work together, bands", pd.concat([figure.numbers for figure in figures]), only=("workbook",)),
    ]
    rest = found.pairs[1:]
    others = f" {count(len(rest), 'other pair')} {verb(rest, 'does', 'do')} too." * bool(rest)
    lead = f"{capital(column)} and {by} work together: how {names.outcome} varies with one depends on the other."
    return Section(question, lead + others, blocks, json, claims=[claim for each in claims for claim in each])


def _tested(found: Interactions, names: Names) -> str:
    some = "" if len(found.columns) == found.available else f"strongest {len(found.columns)} of the "
    least = percent(found.least) if found.is_ratio else gap_format([found.least], names.is_chance)(found.least)
    text = f"Every pair of the {some}{count(found.available, 'column')} was tested."
    text += f" Effects that differ by under {least} do not count"
    return text + ", nor do those that differ only because a rate is near 0% or 100%" * names.is_chance + "."


def _interactions(found: Interactions) -> list[Json]:
    return [
        {"names": list(pair.names), "strength": value, "low": low, "high": high, "observed": line_entries(pair.pivot)}
        for pair in found.pairs
        for value, low, high in [pair.strength]
    ]
