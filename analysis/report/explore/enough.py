"""The short list, in words and bars."""

import pandas as pd

from ...explore.enough import Length, ShortList
from ...text import count, listing, percent, verb
from ..charts.look import GREY, MID_BLUE, PALE_GREY
from .section import Bars, Mark, Panel, Section, Voice

STEADY = 0.8


def enough_section(found: ShortList, voice: Voice) -> Section:
    if found.enough is None:
        return Section(
            "short_list", f"There is no short list: even all the columns do not clearly predict {voice.target}."
        )
    enough, everything, total = found.enough, found.lengths[-1], len(found.order)
    names, whole = [voice.name(name) for name in found.names], percent(everything.skill.value)
    if enough.kept == total:
        sentence = f"{'No driver can be spared' if total > 1 else 'There is only one driver'}: "
        sentence += f"{f'it takes all {total} to explain' if total > 1 else 'it explains'} {whole} of {voice.target}."
    else:
        sentence = (
            f"{listing(names, 5)} {verb(names, 'is', 'are')} enough: {verb(names, 'it explains', 'they explain')} "
            f"{percent(enough.skill.value)} of {voice.target}, against {whole} for all {total:,} drivers."
        )
    columns = sum(len(driver.columns) for driver in found.order[: enough.kept])
    details = [f"The list holds {count(columns, 'column')}, as a family is kept whole."] * (columns > enough.kept)
    if found.held < STEADY:
        details.append(
            f"Other lists of this length do about as well: {percent(found.held)} of the refits chose exactly this one."
        )
    details.append("Each list was chosen on some rows, refitted, and scored on others.")
    rows = [_added(found, at, voice) for at in range(len(found.lengths))]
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

    figure = Bars(
        "short-list",
        f"How much of {voice.target} is explained, as drivers are added",
        rows,
        [Panel("", "", [mark(length) for length in found.lengths])],
        "Explained, on rows that the model has not seen",
        True,
        "Enough: the shortest list that is within noise of the best. Lines: 95% intervals.",
        table,
    )
    return Section("short_list", sentence, details, [figure], {"Short list": table})


def _added(found: ShortList, at: int, voice: Voice) -> str:
    before, kept = found.lengths[at - 1].kept if at else 0, found.lengths[at].kept
    if at and kept == len(found.order):
        return f"All {kept:,} drivers"
    name = voice.names.short(found.order[before].name, 30)
    return f"{'+ ' * bool(at)}{name}{f' and {kept - before - 1} more' * (kept - before > 1)}{' alone' * (not at)}"
