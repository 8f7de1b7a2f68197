"""What changed, in words and as a waterfall."""

from collections.abc import Callable
from math import floor, log10

import pandas as pd

from ...explore.change import Change, DriverChange
from ...explore.mix import Move
from ...text import capital, count, listing, one_format
from ...verdicts.refits import Estimate
from ..blocks import Bars, Block, Grid, Json, Lines, Mark, Panel, Row, Section, Text
from ..colours import GREY, MID_BLUE, ORANGE, PALE_GREY
from ..wording.names import Names
from ..wording.pivots import (
    contrast_sentence,
    lines_of,
    place,
)

MOST_STEPS, FEWEST_STEPS = 7, 4
# An effect that differs, and has kept its size to within this factor, has changed its shape.
SAME_SIZE = 1.2
REST = "Not from the mix"


def change_section(question: str, found: Change, names: Names) -> Section:
    names = names.measuring(found.outcome, found.class_index)
    write, (earlier, later) = names.format_for([found.before, found.after]), found.labels
    step = _step_format(found, names)
    ends = f"from {write(found.before)} in {earlier} to {write(found.after)} in {later}"
    mixes = [driver for driver in found.drivers if driver.clear]
    shifts = sorted((d for d in found.drivers if d.effect != "same"), key=lambda d: d.effect != "reversed")
    if not found.found:
        sentence = (
            f"Nothing clearly changed: {names.outcome} went {ends}, and no driver's mix or effect moved beyond chance."
        )
    else:
        sentence = f"{capital(names.outcome)} {_moved(found)} {ends}{_cause(found, mixes, names)}."
        if shifts:
            more = f", and {count(len(shifts) - 1, 'other effect')} changed" * (len(shifts) > 1)
            sentence += f" {_shifted(shifts[0], names)}{more}."
    sizes = f"{found.rows[0]:,} rows before and {found.rows[1]:,} after"
    details = [f"The change is {_with_interval(found.total, step)}, with {sizes}."]
    details += [
        f"{_move_sentence(d.move, names)}. The mix of {names.brief(d.name)} accounts for {_with_interval(d.mix, step)}."
        for d in mixes
        if d.move
    ]
    details += [f"{_shifted(d, names)}. {contrast_sentence(d.pivot, names)}".strip() for d in shifts if d.pivot]
    table = pd.DataFrame(
        [
            *((names.full(d.name), *d.mix, d.clear, d.effect.capitalize()) for d in found.drivers),
            (REST, *found.rest, None, None),
            (f"In all, from {earlier} to {later}", *found.total, found.clear, None),
        ],
        columns=["Part", "Change", "From", "To", "Beyond chance", "Effect"],
    )
    curves: list[Lines] = [lines_of(_shifted(d, names), d.pivot, names) for d in shifts if d.pivot]
    blocks: list[Block] = [
        _waterfall(found, names, f"{capital(names.outcome)}: {ends}", table),
        *map(Text, details + _column_notes(found, names)),
        *curves,
        Grid("What changed", table, only=("workbook",)),
    ]
    if curves:
        blocks.append(Grid("What changed, bands", pd.concat([each.numbers for each in curves]), only=("workbook",)))
    return Section(question, sentence, blocks, {"change": _change(found)})


def _moved(found: Change) -> str:
    return ("rose" if found.total.value > 0 else "fell") if found.clear else "did not clearly move,"


def _cause(found: Change, mixes: list[DriverChange], names: Names) -> str:
    along = [driver for driver in mixes if not found.clear or driver.mix.value * found.total.value > 0]
    if not along:
        return ", and no driver's mix clearly explains it" * found.clear
    moves = listing([_move_words(driver.move, names) for driver in along if driver.move], 3)
    if not found.clear:
        return f", despite {moves}"
    part = sum(driver.mix.value for driver in along) / found.total.value
    return f", {'mostly' if part > 0.5 else 'partly'} through {moves}"


def _move_words(move: Move, names: Names) -> str:
    rose, column = move.after > move.before, names.brief(move.column)
    if move.band is None:
        return f"{'higher' if rose else 'lower'} {column}"
    return f"a {'larger' if rose else 'smaller'} share with {column} = {place(move.band)}"


def _move_sentence(move: Move, names: Names) -> str:
    column, write = names.brief(move.column), one_format([move.before, move.after], move.band is not None)
    what = f"Average {column}" if move.band is None else f"The share with {column} = {place(move.band)}"
    return f"{what} went from {write(move.before)} to {write(move.after)}"


def _shift_word(driver: DriverChange) -> str:
    if driver.effect != "reversed" and 1 / SAME_SIZE < driver.growth < SAME_SIZE:
        return "changed shape"
    return {"reversed": "reversed", "stronger": "grew", "weaker": "shrank"}[driver.effect]


def _shifted(driver: DriverChange, names: Names) -> str:
    return f"The effect of {names.brief(driver.pivot.column if driver.pivot else driver.name)} {_shift_word(driver)}"


def _step_format(found: Change, names: Names) -> Callable[[float], str]:
    """Signed, and with the digits of the largest step. A change in a rate is in points."""
    scale = 100 if names.is_chance else 1
    largest = max(abs(end) for end in (*found.total, *(driver.mix.value for driver in found.drivers))) * scale
    decimals = max(0, (1 if names.is_chance and largest < 10 else 2) - floor(log10(largest or 1)))
    spec = f"+z,.{decimals}f" if largest < 1e12 and decimals < 9 else "+.2e"
    return lambda value: format(value * scale, spec).replace("-", "−") + " points" * names.is_chance


def _with_interval(estimate: Estimate, step: Callable[[float], str]) -> str:
    low, high = (step(end).removesuffix(" points") for end in estimate[1:])
    return f"{step(estimate.value)} ({low} to {high})"


def _column_notes(found: Change, names: Names) -> list[str]:
    new, gone, apart, weakest = found.columns
    lists = {
        f"New in {found.labels[1]}, so not compared": new,
        f"Gone since {found.labels[0]}": gone,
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
        remark = "" if driver.effect == "same" else f" · effect {_shift_word(driver)}"
        add(f"Mix of {names.short(driver.name, 28)}", driver.mix, _colour(driver.mix, driver.clear), remark)
    if hidden := len(found.drivers) - len(kept):
        others = found.total.value - found.rest.value - marks[-1].end
        add(f"Mix of {count(hidden, 'other driver')}", Estimate(others, others, others), PALE_GREY)
    add(REST, found.rest, GREY if found.found and found.rest.low * found.rest.high > 0 else PALE_GREY)
    rows.append("The whole change")
    marks.append(Mark(*found.total, step(found.total.value), _colour(found.total, found.clear)))
    key = (
        "Mix: the part that came from a driver's values moving. The rest is from changed effects, or from causes "
        "outside the table. Pale grey: within chance. Lines: 95% intervals."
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
