"""What changing a lever would do, in words and bars."""

import pandas as pd

from ...explore.levers.lever import Level, Lever
from ...stats.standard_error import UNKNOWN, Estimate
from ...text import capital, count, dates_in_words, shorten
from ..blocks import Bars, Grid, Json, Mark, Panel, Row, Section, Text
from ..colours import BLUE, GREY, MID_BLUE, PALE_BLUE
from ..wording.lever_claims import LeverWords
from ..wording.names import Names

# The plain gap gets a bar of its own, if the levels are few.
MOST_WITH_PLAIN = 4
HEADINGS = {
    "label": "Level", "rows": "Rows", "observed": "Observed", "plain_difference": "Plain gap",
    "difference": "Difference", "low": "From", "high": "To", "holds_for": "Holds for rows", "total": "Total",
}  # fmt: skip


def lever_section(question: str, found: Lever, names: Names) -> Section:
    words, json = LeverWords(found, names), _entry(found)
    lead, averages = words.lead(), words.averages()
    details = [claim for claim in (words.part(), words.basis(), words.total(), words.for_whom()) if claim]
    table = pd.DataFrame(json["levels"])[list(HEADINGS)].rename(columns=HEADINGS)
    table = table.astype(dict.fromkeys(["Difference", "From", "To", "Total"], float))
    title = averages.text if averages else f"{names.axis}, by {words.column}"
    rates = dict.fromkeys(list(HEADINGS.values())[2:7], ".1%") if names.is_chance else {}
    key = f"Each difference is from {found.levels[found.reference].label}, with its 95% interval."
    blocks = [
        _figure(words, title, table),
        *[Text(words.offer())] * bool(found.offered),
        *(Text(claim.text) for claim in details),
        Grid("What if", table, rates, key=f"{key} It is empty where the rows cannot tell.", only=("workbook",)),
    ]
    if whom := json["for_whom"]:
        parts = pd.DataFrame(whom["bands"]).rename(columns={**HEADINGS, "label": "Band"})
        parts.insert(0, "Column", names.full(whom["column"]))
        blocks.append(Grid("What if, for whom", parts, rates, only=("workbook",)))
    json["sentences"] = [block.text for block in blocks if isinstance(block, Text)]
    return Section(question, lead.text, blocks, {"lever": json}, claims=[lead, *filter(None, [averages]), *details])


def _figure(words: LeverWords, title: str, table: pd.DataFrame) -> Bars:
    found, names, bars = words.found, words.names, list[tuple[Row, Mark]]()

    def add(name: str, difference: Estimate | None, colour: str, hollow: bool = False) -> None:
        text = words.figure(difference, unit=False) if difference else "the rows cannot tell"
        value, low, high = (words.unit * each for each in difference or UNKNOWN)
        bars.append((Row(name), Mark(value, low, high, text, colour, hollow=hollow)))

    others = [level for level in found.levels if level is not words.reference]
    has_plain = len(others) < MOST_WITH_PLAIN or not any(level.difference for level in others)
    for level in others:
        name = _called(words, level)
        name += f", for {level.holds_for:,} {names.rows}" * (level.part is not None)
        add(name, level.difference, BLUE if level.is_clear else PALE_BLUE)
        if level is words.level and (whom := found.for_whom):
            for part in whom.parts:
                add(f"… where {words.where(whom.column, part.label)}", part.difference, MID_BLUE)
        if has_plain and (found.held_equal or not level.difference):
            add("… with nothing held equal", level.plain, GREY, hollow=True)
    key = "Lines: 95% intervals."
    key += " Pale: it may be chance." * any(mark.colour == PALE_BLUE and mark.end == mark.end for _, mark in bars)
    key += " Hollow: the plain gap, which is not the effect." * any(mark.hollow for _, mark in bars)
    key += f" Not shown: {count(found.left_out, 'rarer level')}." * bool(found.left_out)
    axis = f"Difference from where {words.where(found.column, words.reference.label)}" + ", in points" * names.is_chance
    return Bars("what-if", title, key, table, [row for row, _ in bars], [Panel([mark for _, mark in bars])], axis)


def _called(words: LeverWords, level: Level) -> str:
    """A level such as 1 or Yes says little without its column."""
    label = shorten(dates_in_words(words.names.level(words.found.column, level.label)), 48)
    are_telling = all(len(each.label) > 8 and each.label[0].isalpha() for each in words.found.levels)
    return label if are_telling else f"{capital(words.names.short(words.found.column, 32))}: {label}"


def _entry(found: Lever) -> Json:
    def figures(difference: Estimate | None) -> Json:
        return dict(zip(("difference", "low", "high"), difference or (None, None, None), strict=True))

    def entry(level: Level) -> Json:
        is_reference = level is found.levels[found.reference]
        return {
            "label": level.label,
            "rows": level.rows,
            "observed": level.observed,
            **figures(Estimate(0.0, 0.0, 0.0) if is_reference else level.difference),
            "plain_difference": level.plain.value,
            "clear": level.is_clear,
            "holds_for": None if is_reference else level.holds_for,
            "total": level.units * level.difference.value if found.total_of and level.difference else None,
        }

    whom, leading = found.for_whom, found.levels[found.leading].label
    bands = (
        [{"label": part.label, "rows": part.rows, **figures(part.difference)} for part in whom.parts] if whom else []
    )
    return {
        "column": found.column,
        "reference": found.levels[found.reference].label,
        "levels": [entry(level) for level in found.levels],
        "randomised": found.randomised,
        "held_equal": list(found.held_equal),
        "after": list(found.after),
        "may_come_after": list(found.offered),
        "for_whom": whom and {"level": leading, "column": whom.column, "bands": bands},
    }
