"""The short list, in words and bars."""

import pandas as pd

from ...explore.enough import MOST_LOST, NEGLIGIBLE, Length, ShortList
from ...stats.standard_error import Estimate
from ...text import capital, count, listing, percent, verb
from ..blocks import Bars, Grid, Json, Mark, Panel, Row, Section, Text
from ..claims import Claim
from ..colours import GREY, MID_BLUE, PALE_GREY
from ..wording.names import Names
from ..wording.pivots import by_members

STEADY, MOST_NAMED = 0.8, 3


def enough_section(question: str, found: ShortList, names: Names) -> Section:
    json = {"enough": _enough(found)}
    if found.enough is None:
        sentence = f"There is no short list: even all the columns do not clearly predict {names.target}."
        return Section(question, sentence, [], json)
    enough, everything, claim = found.enough, found.lengths[-1], _claim(found, names)
    details = [f"The list: {listing(_called(found, names), 12)}."] * (MOST_NAMED < enough.kept < len(found.order))
    if len(found.columns) > enough.kept:
        details.append(f"It holds {count(len(found.columns), 'column')}, as related ones are kept together.")
    if found.held < STEADY:
        details.append("Other lists of this length do about as well.")
    if found.promised.value - enough.skill.value > NEGLIGIBLE and found.spare_columns:
        details.append(f"The list was chosen on these rows. On new ones, expect nearer {percent(enough.skill.value)}.")
    rows = [_added(found, at, names) for at in range(len(found.lengths))]

    def skill(length: Length) -> Estimate:
        return found.promised if length.kept == enough.kept else found.whole if length is everything else length.skill

    table = pd.DataFrame(
        [
            (each.kept, row, *skill(each), each.kept == enough.kept)
            for each, row in zip(found.lengths, rows, strict=True)
        ],
        columns=["Drivers kept", "List", "Skill", "From", "To", "Enough"],
    )

    def mark(length: Length) -> Mark:
        colour = MID_BLUE if length.kept <= enough.kept else GREY if length is everything else PALE_GREY
        return Mark(
            *skill(length), percent(skill(length).value) + " · the short list" * (length.kept == enough.kept), colour
        )

    title = f"The first driver alone explains {percent(skill(found.lengths[0]).value)}"
    key = "The short list is the shortest of these that does about as well as the best. Each rerun picks its own "
    key += "order, and the names give the usual one. Lines: 95% intervals."
    panel, axis = Panel([*map(mark, found.lengths)]), "Explained, on rows that the model has not seen"
    figure = Bars("short-list", title, key, table, [*map(Row, rows)], [panel], axis, is_percent=True)
    blocks = [figure, *map(Text, details), Grid("Short list", table, only=("workbook",))]
    return Section(question, claim.text, blocks, json, claims=[claim])


def _called(found: ShortList, names: Names) -> list[str]:
    return [by_members(name, found.confirmed[name], names) for name in found.names]


def _claim(found: ShortList, names: Names) -> Claim:
    kept, total, promised, whole = _called(found, names), len(found.order), found.promised.value, found.whole.value
    if len(kept) == total:
        text = "No shorter list was found to do as well: all the columns explain"
        text = text if total > 1 else "The only driver explains"
        text += f" {percent(whole)} of {names.variation}."
    else:
        # Not "7 drivers": a column can help to predict without the evidence for a tier.
        kept = kept if len(kept) <= MOST_NAMED else [f"a list of {len(kept)}"]
        subject = capital(listing(kept))
        does = (
            f"{verb(kept, 'is', 'are')} enough"
            if promised >= (1 - MOST_LOST) * whole
            else f"{verb(kept, 'comes', 'come')} close"
        )
        text = (
            f"{subject} {does}: {verb(kept, 'it explains', 'they explain')} {percent(promised)} of "
            f"{names.variation}, against {percent(whole)} for all the columns."
        )
    return Claim("short_list", text, tuple(found.columns), numbers={"promised": promised, "whole": whole})


def _added(found: ShortList, at: int, names: Names) -> str:
    before, kept = found.lengths[at - 1].kept if at else 0, found.lengths[at].kept
    if at and kept == len(found.order):
        return "All the columns"
    driver = found.order[before].name
    name = capital(by_members(driver, found.confirmed[driver], names))
    return f"{'+ ' * bool(at)}{name}{f' and {kept - before - 1} more' * (kept - before > 1)}{' alone' * (not at)}"


def _enough(found: ShortList) -> Json:
    skill, low, high = found.promised if found.enough else (0.0, 0.0, 0.0)
    return {
        "names": found.names,
        "columns": found.columns,
        "skill": skill,
        "low": low,
        "high": high,
        "skill_of_all": found.whole.value,
        "held": found.held,
        "lengths": [{"kept": length.kept, **length.skill._asdict()} for length in found.lengths],
    }
