"""What is said of a change between two periods: its size, how much of it the drivers explain, and what else moved."""

import numpy as np

from ...explore.changes.change import Change, DriverChange
from ...explore.changes.mix import Move
from ...text import YEARS, capital, listing, one_format, percent
from ..claims import Band, Claim
from .names import Names, level_said
from .pivots import Crossing, gap_format

# Parts of the whole change. A driver is named from the first, and those named explain it partly or mostly.
WORTH_NAMING, PARTLY, MOSTLY = 0.1, 0.2, 0.5
FEWEST_BANDS = 3


def period_words(found: Change, names: Names) -> dict[str, str]:
    """A date, a year and a file speak for themselves. Any other value needs its column's name."""
    are_years = all(label.isdecimal() and YEARS[0] <= int(label) <= YEARS[1] for label in found.labels)
    if found.dated or are_years or not found.by:
        return {label: label for label in found.labels}
    by = names.brief(found.by)
    return {label: f"{by} {label if label.isdecimal() else f'“{level_said(label, 32)}”'}" for label in found.labels}


def _periods(found: Change) -> tuple[Band, ...]:
    return tuple(Band(found.by, label) for label in found.labels)


def change_claim(found: Change, names: Names) -> Claim:
    write, (earlier, later) = names.format_for([found.before, found.after]), period_words(found, names).values()
    change, ends = found.total.value, f"from {write(found.before)} in {earlier} to {write(found.after)} in {later}"
    if not found.clear:
        moved = "did not clearly change: it went"
    elif found.is_amount and found.before > 0:
        moved = f"{'rose' if change > 0 else 'fell'} {percent(abs(change) / found.before)},"
    else:
        moved = f"{'rose' if change > 0 else 'fell'} by {gap_format([change], names.is_chance)(abs(change))},"
    numbers = {"before": found.before, "after": found.after}
    return Claim("change", f"{capital(names.outcome)} {moved} {ends}", (), _periods(found), numbers)


def cause_claim(found: Change, names: Names) -> Claim:
    """It goes on from the change's sentence. `part` is the share of the change that its columns' shifts come to."""
    moved, total = [driver for driver in found.drivers if driver.move], found.total.value
    if not found.clear:
        moves = [driver.move for driver in moved if driver.move]
        text = f", despite {listing([_move_words(move, names) for move in moves], 3)}" if moves else ""
        return Claim("despite", text, tuple(move.column for move in moves), _periods(found))
    named = [driver for driver in moved if driver.mix.value / total >= WORTH_NAMING]
    part = sum(driver.mix.value for driver in named) / total
    if part >= PARTLY:
        how = "mostly" if part > MOSTLY else "partly"
        text = f", {how} through {listing([_move_words(d.move, names) for d in named if d.move], 3)}"
    else:
        named, part = list(found.drivers), 1 - found.rest.value / total
        how = "none" if part <= 0 else "almost none" if part < WORTH_NAMING else "little" if part < PARTLY else ""
        doubt = np.hypot.reduce([0, *(driver.mix.high - driver.mix.value for driver in named)]) / abs(total)
        how *= bool(part + doubt < MOSTLY)
        text = f". Shifts in the drivers explain {how} of it" if how else ". No one driver clearly explains much of it"
    return Claim("cause", text, tuple(driver.name for driver in named), _periods(found), {"part": part})


def _move_words(move: Move, names: Names) -> str:
    rose, column = move.after > move.before, names.brief(move.column)
    if move.band is None:
        return f"{'higher' if rose else 'lower'} {column}"
    return f"a {'larger' if rose else 'smaller'} share where {column} is {names.place(move.column, move.band)}"


def move_claim(move: Move, found: Change, names: Names) -> Claim:
    column, write = names.brief(move.column), one_format([move.before, move.after], move.band is not None)
    what = (
        f"Average {column}"
        if move.band is None
        else f"The share where {column} is {names.place(move.column, move.band)}"
    )
    bands = (*_periods(found), *([] if move.band is None else [Band(move.column, move.band)]))
    text = f"{what} went from {write(move.before)} to {write(move.after)}"
    return Claim("move", text, (move.column,), bands, {"before": move.before, "after": move.after})


def everywhere_claim(found: Change, names: Names) -> Claim | None:
    """Where the outcome moved the same way in all the bands of the strongest column."""
    if not found.clear or not (seen := found.across) or len(seen.labels) < FEWEST_BANDS or not seen.solid.all():
        return None
    if seen.rows.sum() < sum(found.rows) or (np.diff(seen.mean, axis=0) * np.sign(found.total.value) <= 0).any():
        return None
    crossing, way = Crossing(seen, names), "rose" if found.total.value > 0 else "fell"
    text = f"It {way} in all {len(seen.labels)} groups by {crossing.column}."
    return crossing.claim("everywhere", text, crossing.shared_cells)


def shift_word(driver: DriverChange) -> str:
    """The test says that the effect differs. Any more than that must show on its chart."""
    assert driver.pivot
    if driver.pivot.opposed():
        return "reversed" if driver.effect == "reversed" else "changed"
    if driver.effect == "stronger" and driver.pivot.swings_more(1, 0):
        return "grew"
    return "shrank" if driver.effect == "weaker" and driver.pivot.swings_more(0, 1) else "changed"


def shift_claim(driver: DriverChange, crossing: Crossing) -> Claim:
    if (word := shift_word(driver)) in ("grew", "shrank"):
        return crossing.finding()
    cells = crossing.shared_cells if word == "reversed" else {}
    return crossing.claim("opposite" if cells else "depends", f"The effect of {crossing.column} {word}", cells)
