"""Who has the highest and the lowest outcome, in words and bars."""

from collections.abc import Callable
from math import nan

import pandas as pd

from ...explore.groups.who import Group, Groups
from ...text import capital, count, percent, with_interval
from ..blocks import Bars, Grid, Json, Mark, Panel, Row, Section, Text
from ..claims import Band, Claim
from ..colours import GREY, MID_BLUE, ORANGE
from ..wording.names import Names
from ..wording.rule_words import condition_words, outcome_is, rule_in_full, rule_said


def groups_section(question: str, found: Groups, names: Names) -> Section:
    json = {"who": [_entry(group) for group in found.groups]}
    method = f"Rules were sought on {count(found.searched_rows, 'row')} and checked on {found.unseen_rows:,} others."
    if not found.groups:
        lead = f"No group of {names.rows} stands out from chance for {names.outcome}"
        lead += ", though a small difference may exist."
        return Section(question, lead, [Text(method)], json)
    write = names.format_for([found.overall, *(group.observed for group in found.groups)])
    claims = [_claim(group, found, names, write) for group in found.groups]
    table = pd.DataFrame(
        [
            (rule_said(g.conditions, names), g.rows, g.observed, *g.interval, g.unseen_rows, g.unseen.value)
            for g in found.groups
        ],
        columns=["Group", "Rows", "Observed", "From", "To", "Rows checked on", "Observed there"],
    )
    first = found.groups[0 if found.groups[0].is_high else -1]
    are_several = len(found.groups) > 1
    checked = f"{method} Among those others, the {('first ' if first.is_high else 'last ') * are_several}group has "
    checked += f"{with_interval(*first.unseen, write)}, against {write(found.unseen_overall)}."
    checked += " A row can be in more than one group." * are_several
    blocks = [_bars(found, names, write, table), Text(checked, quiet=True), Grid("Who", table, only=("workbook",))]
    return Section(question, claims[found.groups.index(first)].text, blocks, json, claims=claims)


def _size(rows: int, names: Names) -> str:
    return f"{rows:,} {names.rows}"


def _claim(group: Group, found: Groups, names: Names, write: Callable[[float], str]) -> Claim:
    whom = f"the {_size(group.rows, names)} where {rule_said(group.conditions, names)}"
    return Claim(
        "group",
        f"Among {whom}, {outcome_is(write(group.observed), names)}, against {write(found.overall)} overall.",
        bands=tuple(Band(each.column, condition_words(each)) for each in group.conditions),
        numbers={"rows": group.rows, "observed": group.observed, "overall": found.overall, "high": group.is_high},
    )


def _bars(found: Groups, names: Names, write: Callable[[float], str], table: pd.DataFrame) -> Bars:
    rows, marks = list[Row](), list[Mark]()
    for group in found.groups:
        rule, size = capital(rule_said(group.conditions, names)), _size(group.rows, names)
        hover = (
            f"{size}, {percent(group.rows / found.rows)} of all: {write(group.observed)}. "
            f"On the {group.unseen_rows:,} that the search never saw: {with_interval(*group.unseen, write)}"
        )
        colour = MID_BLUE if group.is_high else ORANGE
        rows.append(Row(rule))
        marks.append(Mark(group.observed, *group.interval, f"{write(group.observed)} · {size}", colour, hover=hover))
    middle, everyone = sum(group.is_high for group in found.groups), f"All {names.rows}"
    rows.insert(middle, Row(everyone))
    marks.insert(middle, Mark(found.overall, nan, nan, f"{write(found.overall)} · {_size(found.rows, names)}", GREY))
    ways = " and ".join(dict.fromkeys("highest" if group.is_high else "lowest" for group in found.groups))
    key = "Bars: all rows in the group. Lines: 95% intervals, from the rows that the search never saw."
    title = f"Groups in which {names.outcome} is {ways}"
    return Bars("who", title, key, table, rows, [Panel(marks)], names.axis, names.is_chance, wordy=True)


def _entry(group: Group) -> Json:
    low, high = group.interval
    return {
        "rule": rule_in_full(group.conditions),
        "rows": group.rows,
        "observed": group.observed,
        "low": low,
        "high": high,
        "columns": list(dict.fromkeys(each.column for each in group.conditions)),
        "unseen": {"rows": group.unseen_rows, "observed": group.unseen.value},
    }
