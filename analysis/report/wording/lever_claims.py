"""What changing a lever would do, in sentences."""

from dataclasses import dataclass
from functools import cached_property
from math import floor, log10

from ...explore.levers.comes_after import Sign
from ...explore.levers.lever import Level, Lever
from ...stats.standard_error import Estimate
from ...text import capital, count, dates_in_words, listing, one_format, percent, verb
from ..claims import Band, Claim
from .names import Names

OUTSIDE = "A cause outside the table could still explain"
SIGNS: dict[Sign, str] = {
    "settles": "one of its values settles the outcome",
    "outcome": "it all but repeats the outcome",
    "follows": "it has one value wherever {lever} is {reference}",
    "lever": "the two all but repeat each other",
    "name": "its name says so",
}
MOST_NAMED = 5
# With fewer rows at a level, half a standard deviation in another column passes for chance.
FEWEST_ALIKE = 50


@dataclass(frozen=True)
class LeverWords:
    found: Lever
    names: Names

    @cached_property
    def column(self) -> str:
        return self.names.brief(self.found.column)

    @property
    def level(self) -> Level:
        return self.found.levels[self.found.leading]

    @property
    def reference(self) -> Level:
        return self.found.levels[self.found.reference]

    @property
    def unit(self) -> int:
        """A rate's difference is in points."""
        return 100 if self.names.is_chance else 1

    @cached_property
    def _decimals(self) -> int:
        """Two digits of the interval's width, or three of a difference that is large beside it."""
        value, low, high = (self.unit * each for each in self.level.difference or self.level.plain)
        size = max(high - low, abs(value) / 10) or 1
        return max(1 - floor(log10(size)), 0) if not self.names.is_chance else 1 if size >= 0.5 else 2

    def amount(self, value: float, sign: str = "") -> str:
        is_long = self._decimals > 8 or abs(value) >= 1e15
        return format(self.unit * value, f"{sign}z.2e" if is_long else f"{sign}z,.{self._decimals}f").replace("-", "−")

    def figure(self, difference: Estimate, sign: str = "+", unit: bool = True) -> str:
        value, low, high = difference
        points = " points" * (self.names.is_chance and unit)
        return f"{self.amount(value, sign)}{points} ({self.amount(low)} to {self.amount(high)})"

    def said(self, label: str, column: str | None = None) -> str:
        return self.names.place(column or self.found.column, dates_in_words(label), 40)

    def where(self, column: str, label: str) -> str:
        said = self.said(label, column)
        return f"{self.names.brief(column)} {'includes' if column in self.found.ticked else 'is'} {said}"

    def _claim(self, kind: str, text: str, *bands: Band, **numbers: float) -> Claim:
        pair = (Band(self.found.column, each.label) for each in (self.level, self.reference))
        return Claim(kind, text, (self.found.column,), (*pair, *bands), numbers)

    def lead(self) -> Claim:
        level, outcome = self.level, self.names.outcome
        if level.difference is None:
            text = f"The {self.names.rows} at each level of {self.column} are too unlike: the rows cannot tell what "
            return self._claim("lever_untold", text + "changing it would do.")
        value, low, high = level.difference
        # Not "setting education to 17 to 18".
        setting = f"setting {self.column} {'at' if ' to ' in level.label else 'to'}"
        text = f"{setting} {self.said(level.label)}, instead of {self.said(self.reference.label)}, "
        if not level.is_clear:
            text += f"makes no clear difference to {outcome}: {self.figure(level.difference)}"
            text += ", which may be chance" * (low > 0 or high < 0)
            others = [each for each in self.found.levels if each is not level and each is not self.reference]
            if any(each.difference for each in others):
                text += ". Nor does any other level"
                text += " that the rows can tell about" * (not all(each.difference for each in others))
        else:
            size = level.difference if value > 0 else Estimate(-value, -high, -low)
            text += f"{'raises' if value > 0 else 'lowers'} {outcome} by {self.figure(size, '')}"
        opening = f"for {level.holds_for:,} of the {self.found.rows:,} {self.names.rows}, " * (level.part is not None)
        opening = "other things equal, " * bool(self.found.held_equal and not opening) + opening
        return self._claim("lever_difference", capital(f"{opening}{text}."), difference=value, low=low, high=high)

    def averages(self) -> Claim | None:
        """Without a stop, for the chart's title."""
        if (difference := self.level.difference) is None:
            return None
        ends = [self.level.at, self.level.at - difference.value]
        if self.names.is_chance and not 0 <= min(ends) <= max(ends) <= 1:
            return None
        write = one_format(ends, self.names.is_chance)
        subject = "for these, " * (self.level.part is not None) + self.names.outcome
        text = f"{capital(subject)} {'would be' if self.found.held_equal else 'is'} {write(ends[0])} where "
        text += f"{self.where(self.found.column, self.level.label)}, against {write(ends[1])} where it is "
        text += self.said(self.reference.label)
        return self._claim("lever_averages", text, level=ends[0], reference=ends[1])

    def total(self) -> Claim | None:
        level, names = self.level, self.names
        if not (level.difference and level.is_clear and self.found.total_of):
            return None
        total, *ends = (level.units * each for each in level.difference)
        if names.is_chance and abs(total) < 2:
            return None
        about, low, high = (_roughly(abs(each), names.is_chance) for each in (total, *sorted(ends, key=abs)))
        if names.is_chance:
            what = f"{'more' if total > 0 else 'fewer'} " + (f"who {names.they_do}" if names.they_do else "cases")
        else:
            what = f"{'more' if total > 0 else 'less'} in total "
            what += names.target.removeprefix("the ").removesuffix(names.unit)
        rows = f"{'all' if level.part is None else 'these'} {level.holds_for:,} {self.names.rows}"
        rows += " (each counted by its weight)" * (self.found.total_of == "weights")
        rows = f"{level.units:,.0f} such {self.names.rows}" if self.found.total_of == "like" else rows
        text = (
            f"If {self.column} were {self.said(level.label)} for {rows}, instead of {self.said(self.reference.label)}, "
            f"that would be about {about} {what} ({low} to {high})."
        )
        return self._claim("lever_total", text, total=total, rows=level.holds_for)

    def for_whom(self) -> Claim | None:
        if not (whom := self.found.for_whom):
            return None
        first, second = (whom.parts[at] for at in whom.ends)
        larger, smaller = first.difference, second.difference
        is_opposite = min(larger.high, smaller.high) < 0 < max(larger.low, smaller.low)
        size = f"{self.amount(larger.value, '+')}{' points' * self.names.is_chance}"
        where, other = self.where(whom.column, first.label), f"{self.amount(smaller.value, '+')} where it"
        other += f" {'includes' if whom.column in self.found.ticked else 'is'} {self.said(second.label, whom.column)}"
        text = f"It goes opposite ways: {size} where {where}" if is_opposite else f"It is larger where {where}: {size}"
        bands = (Band(whom.column, each.label) for each in (first, second))
        return self._claim(
            "lever_for_whom", f"{text}, against {other}.", *bands, larger=larger.value, smaller=smaller.value
        )

    def part(self) -> Claim | None:
        """Which rows the figure is for, if not all."""
        level = self.level
        if level.part is None:
            return None
        text = f"Given what is held equal, only these {level.holds_for:,} {self.names.rows} could well have had "
        text += "either level. For the rest, the rows "
        if not (mostly := level.mostly):
            return self._claim("lever_part", text + "cannot tell.", rows=level.holds_for)
        text += f"cannot tell. {capital(self.where(mostly.column, mostly.label))} for {percent(mostly.share)} of them, "
        text += f"against {percent(mostly.share_of_rest)} of the rest."
        numbers = {"rows": level.holds_for, "share": mostly.share, "rest": mostly.share_of_rest}
        return self._claim("lever_part", text, Band(mostly.column, mostly.label), **numbers)

    def basis(self) -> Claim:
        found = self.found
        after = (
            f" Not held equal, as {verb(found.after, 'it comes', 'they come')} after it: {self._listed(found.after)}."
        )
        after *= bool(found.after)
        if found.randomised:
            others = count(len(found.checked), "other column")
            if (fewest := min(self.level.rows, self.reference.rows)) < FEWEST_ALIKE:
                text = f"The levels do not clearly differ in {others}, though with only {fewest} {self.names.rows} at "
                text += "one a large difference could hide. This"
            else:
                text = f"The levels look randomised, as their {self.names.rows} are alike in {others}, so this"
            text += " is the plain comparison. It is the effect only if they were assigned by chance."
            return Claim("lever_randomised", text, (found.column, *found.checked))
        if self.level.difference is None and found.held_equal:
            text = (
                f"{capital(self.column)} goes too closely with what was held equal: {self._listed(found.held_equal)}."
            )
            text += " If one of these comes after it, mark it so."
        elif found.held_equal:
            text = f"Held equal, and taken to come before it: {self._listed(found.held_equal)}.{after} "
            text += f"{OUTSIDE} the figures."
        else:
            text = f"There is no column to hold equal, so this is the plain comparison.{after} {OUTSIDE} it."
        return self._claim("lever_basis", text, plain=self.level.plain.value)

    def offer(self) -> str:
        """About the columns that seem to come after the lever and are not marked so."""
        found, names = self.found, list(self.found.offered)
        if not names:
            return ""
        it, comes = verb(names, "it", "they"), verb(names, "comes", "come")
        then = "the rows cannot tell"
        if (other := found.otherwise) and other.difference:
            which = f" between {self.said(other.label)} and {self.said(self.reference.label)}" * (len(found.levels) > 2)
            then = f"the difference{which} is {self.figure(other.difference)}"
            then += f", for {other.holds_for:,} of the {self.names.rows}" * (other.part is not None)
        if found.set_aside:
            looks = verb(names, "looks like another outcome, and is", "look like other outcomes, and are")
            return (
                f"{capital(self._listed(names))} {looks} not held equal. If {it} {comes} before {self.column}, {then}."
            )
        sign = SIGNS[found.offered[names[0]]].format(lever=self.column, reference=self.said(self.reference.label))
        why = f" ({sign})" * (len(names) == 1)
        return (
            f"Caution: {self._listed(names)} may come after {self.column}{why}, but {verb(names, 'is', 'are')} taken "
            f"to come before it. If {it} {comes} after, {then}."
        )

    def _listed(self, columns: tuple[str, ...] | list[str]) -> str:
        return listing([self.names.said(name, 40) for name in columns], MOST_NAMED)


def _roughly(amount: float, whole: bool) -> str:
    """To two digits."""
    decimals = 1 - floor(log10(amount or 1))
    decimals = min(decimals, 0) if whole else decimals
    return f"{round(amount, decimals):,.{max(decimals, 0)}f}" if 1e-6 < amount < 1e15 or whole else f"{amount:.1e}"
