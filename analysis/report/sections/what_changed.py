"""What changed, in words and as a waterfall."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from ...explore.changes.change import Change
from ...stats.standard_error import Estimate
from ...text import count
from ..blocks import Bars, Block, Grid, Json, Lines, Mark, Panel, Row, Section, Text
from ..colours import GREY, MID_BLUE, ORANGE, PALE_GREY
from ..wording.change_claims import (
    cause_claim,
    change_claim,
    everywhere_claim,
    move_claim,
    period_words,
    shift_claim,
    shift_word,
)
from ..wording.names import Names
from ..wording.pivots import Crossing, gap_format

MOST_STEPS, FEWEST_STEPS = 7, 4
# The deck moves the charts of further effects to its appendix.
MAIN_EFFECTS = 2
REST = "Everything else"


def change_section(question: str, found: Change, names: Names) -> Section:
    names = names.measuring(found.outcome, found.class_index)
    periods, step = period_words(found, names), _step_format(found, names)
    (earlier, later), whole, cause = periods.values(), change_claim(found, names), cause_claim(found, names)
    shifts = sorted(
        (d for d in found.drivers if d.effect != "same"), key=lambda d: (d.effect != "reversed", -d.strength)
    )
    sizes = f"{count(found.rows[0], 'row')} before and {found.rows[1]:,} after"
    claims, details = [whole, cause], [f"The change is {_with_interval(found.total, step)}, with {sizes}."]
    if not found.clear and found.total.low * found.total.high > 0:
        details[0] += " That is borderline, and too near none to be called clear."
    if everywhere := everywhere_claim(found, names):
        claims.append(everywhere)
        details.append(everywhere.text)
    for driver in found.drivers:
        if driver.move:
            claims.append(move := move_claim(driver.move, found, names))
            details.append(f"{move.text}, which accounts for {_with_interval(driver.mix, step)}.")
    curves: list[Lines] = []
    for driver in shifts:
        assert driver.pivot
        crossing = Crossing(driver.pivot, names, periods)
        text, said = crossing.details(shift_claim(driver, crossing))
        claims += said
        details.append(text)
        curves.append(replace(crossing.lines(said[0].text), appendix=len(curves) >= MAIN_EFFECTS))
    table = pd.DataFrame(
        [
            *((names.full(d.name), *d.mix, d.clear, d.effect.capitalize()) for d in found.drivers),
            (REST, *found.rest, None, None),
            (f"In all, from {earlier} to {later}", *found.total, found.clear, None),
        ],
        columns=["Part", "Change", "From", "To", "Beyond chance", "Effect"],
    )
    blocks: list[Block] = [
        _waterfall(found, names, f"The parts of the change from {earlier} to {later}", table),
        *map(Text, details + _column_notes(found, later, earlier, names)),
        *curves,
        Grid("What changed", table, only=("workbook",)),
    ]
    if curves:
        blocks.append(Grid("What changed, bands", pd.concat([each.numbers for each in curves]), only=("workbook",)))
    lead = f"{whole.text}{cause.text}."
    if shifts and shifts[0].pivot:
        lead += f" The effect of {names.brief(shifts[0].pivot.column)} {shift_word(shifts[0])}."
    return Section(question, lead, blocks, {"change": _change(found)}, claims=claims)


def _step_format(found: Change, names: Names) -> Callable[[float], str]:
    """Signed, and with the digits of the largest step."""
    size = gap_format([*found.total, *(driver.mix.value for driver in found.drivers)], names.is_chance)
    return lambda value: ("+" if value > 0 else "−") * (size(abs(value)) != size(0)) + size(abs(value))


def _with_interval(estimate: Estimate, step: Callable[[float], str]) -> str:
    low, high = (step(end).partition(" ")[0] for end in estimate[1:])
    return step(estimate.value) + f" ({low} to {high})" * (low != high)


def _column_notes(found: Change, later: str, earlier: str, names: Names) -> list[str]:
    new, gone, apart, weakest = found.columns
    lists = {
        f"New in {later}, so not compared": new,
        f"Gone since {earlier}": gone,
        "Not compared, as the two have no values in common": apart,
    }
    notes = [f"{label}: {names.listed(each, 12)}." for label, each in lists.items() if each]
    return notes + [f"Not compared: the {count(weakest, 'column')} that matter least."] * bool(weakest)


def _waterfall(found: Change, names: Names, title: str, table: pd.DataFrame) -> Bars:
    step = _step_format(found, names)
    notable = [d for d in found.drivers if d.clear or d.effect != "same"]
    kept = notable[:MOST_STEPS] + [d for d in found.drivers if not (d.clear or d.effect != "same")]
    kept = kept[: max(FEWEST_STEPS, min(len(notable), MOST_STEPS))]
    rows, marks = list[str](), list[Mark]()

    def add(name: str, part: Estimate, colour: str, remark: str = "") -> None:
        start = marks[-1].end if marks else 0.0
        rows.append(name)
        end, low, high = (start + each for each in part)
        marks.append(Mark(end, low, high, step(part.value) + remark, colour, start))

    for driver in kept:
        remark = "" if driver.effect == "same" else f" · effect {shift_word(driver)}"
        speaker = driver.move.column if driver.move else driver.pivot.column if driver.pivot else driver.name
        add(f"Shift in {names.said(speaker, 28)}", driver.mix, _colour(driver.mix, driver.clear), remark)
    if hidden := len(found.drivers) - len(kept):
        others = found.total.value - found.rest.value - marks[-1].end
        add(f"Shifts in {count(hidden, 'other driver')}", Estimate(others, others, others), PALE_GREY)
    add(REST, found.rest, GREY if found.found and found.rest.low * found.rest.high > 0 else PALE_GREY)
    rows.append("The whole change")
    marks.append(Mark(*found.total, step(found.total.value), _colour(found.total, found.clear)))
    key = (
        "A shift is the part that came from a driver and its related columns taking other values. Everything else is "
        "from changed effects, or from causes outside the table. Pale grey: within chance. Lines: 95% intervals."
    )
    axis = f"Change in {names.outcome}"
    return Bars("what-changed", title, key, table, [*map(Row, rows)], [Panel(marks)], axis, names.is_chance)


def _colour(part: Estimate, clear: bool) -> str:
    return (MID_BLUE if part.value > 0 else ORANGE) if clear else PALE_GREY


def _change(found: Change) -> Json:
    return {
        "before": found.before,
        "after": found.after,
        "low": found.total.low,
        "high": found.total.high,
        "clear": found.clear,
        "periods": [{"name": name, "rows": rows} for name, rows in zip(found.labels, found.rows, strict=True)],
        "drivers": [
            {"name": d.name, "mix": mix, "low": low, "high": high, "clear": d.clear, "effect": d.effect}
            for d in found.drivers
            for mix, low, high in [d.mix]
        ],
        "rest": found.rest._asdict(),
        "new_columns": list(found.columns.new),
        "gone_columns": list(found.columns.gone),
        "not_compared": list(found.columns.apart),
    }
