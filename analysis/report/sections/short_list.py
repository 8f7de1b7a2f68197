"""The short list, in words and bars."""

import pandas as pd

from ...explore.enough import Length, ShortList
from ...text import count, listing, percent, verb
from ..blocks import Bars, Grid, Json, Mark, Panel, Row, Section, Text
from ..colours import GREY, MID_BLUE, PALE_GREY
from ..wording.names import Names

STEADY = 0.8


def enough_section(question: str, found: ShortList, names: Names) -> Section:
    json = {"enough": _enough(found)}
    if found.enough is None:
        sentence = f"There is no short list: even all the columns do not clearly predict {names.target}."
        return Section(question, sentence, [], json)
    enough, everything, total = found.enough, found.lengths[-1], len(found.order)
    kept, whole = [names.brief(name) for name in found.names], percent(everything.skill.value)
    if enough.kept == total:
        sentence = f"{'No driver can be spared' if total > 1 else 'There is only one driver'}: "
        sentence += f"{f'it takes all {total} to explain' if total > 1 else 'it explains'} {whole} of {names.target}."
    else:
        sentence = (
            f"{listing(kept, 5)} {verb(kept, 'is', 'are')} enough: {verb(kept, 'it explains', 'they explain')} "
            f"{percent(enough.skill.value)} of {names.target}, against {whole} for all {total:,} drivers."
        )
    columns = sum(len(driver.columns) for driver in found.order[: enough.kept])
    details = [f"The list holds {count(columns, 'column')}, as a family is kept whole."] * (columns > enough.kept)
    if found.held < STEADY:
        details.append(
            f"Other lists of this length do about as well: {percent(found.held)} of the refits chose exactly this one."
        )
    details.append("Each list was chosen on some rows, refitted, and scored on others.")
    rows = [_added(found, at, names) for at in range(len(found.lengths))]
    table = pd.DataFrame(
        [
            (each.kept, row, *each.skill, each.kept == enough.kept)
            for each, row in zip(found.lengths, rows, strict=True)
        ],
        columns=["Drivers kept", "List", "Skill", "From", "To", "Enough"],
    )

    def mark(length: Length) -> Mark:
        colour = MID_BLUE if length.kept <= enough.kept else GREY if length is everything else PALE_GREY
        return Mark(*length.skill, percent(length.skill.value) + ": enough" * (length.kept == enough.kept), colour)

    title = f"How much of {names.target} is explained, as drivers are added"
    key = "Enough: the shortest list that is within noise of the best. Lines: 95% intervals."
    panel, axis = Panel([*map(mark, found.lengths)]), "Explained, on rows that the model has not seen"
    figure = Bars("short-list", title, key, table, [*map(Row, rows)], [panel], axis, is_percent=True)
    return Section(
        question, sentence, [figure, *map(Text, details), Grid("Short list", table, only=("workbook",))], json
    )


def _added(found: ShortList, at: int, names: Names) -> str:
    before, kept = found.lengths[at - 1].kept if at else 0, found.lengths[at].kept
    if at and kept == len(found.order):
        return f"All {kept:,} drivers"
    name = names.short(found.order[before].name, 30)
    return f"{'+ ' * bool(at)}{name}{f' and {kept - before - 1} more' * (kept - before > 1)}{' alone' * (not at)}"


def _enough(found: ShortList) -> Json:
    skill, low, high = found.enough.skill if found.enough else (0.0, 0.0, 0.0)
    return {
        "names": found.names,
        "columns": [name for driver in found.order[: len(found.names)] for name in driver.columns],
        "skill": skill,
        "low": low,
        "high": high,
        "held": found.held,
        "lengths": [{"kept": length.kept, **length.skill._asdict()} for length in found.lengths],
    }
