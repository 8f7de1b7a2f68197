"""What a reader calls each column, each family and the outcome."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar, cast

import pandas as pd

from ...collinearity.association import Association
from ...collinearity.dependence import Dependence
from ...collinearity.families import FAMILY_SUFFIX
from ...importance.assessment import Assessment
from ...phrases import filled
from ...stats.sample import class_index
from ...study.dataset import dataset
from ...study.feature import GAP
from ...study.outcome import TOP, YES_WORDS, Outcome
from ...study.settings import Family, joined_name
from ...study.study import Study
from ...study.time_at_risk.at_risk import unit_words
from ...text import capital, listing, one_format, shorten
from .abridging import Abridged, abridged
from .flag_words import FLAG_WORDS, names_a_kind
from .plain_words import in_words, is_camel, unpadded

ByColumn = TypeVar("ByColumn", pd.DataFrame, Assessment, Association, Dependence)
LONGEST, LONGEST_TARGET, LONGEST_HEADLINE_TARGET = 64, 40, 84
# A stem is said once where a name is longer than this.
COMFORTABLE = 36
DONE = re.compile(r"(\w{3,}[^e]ed|died|left|quit)$")
# These are done to a row: "the share that released" would say another thing.
UNDERGONE = re.compile(
    r"(re)?(released|approved|admitted|hired|promoted|arrested|convicted|rejected|denied|selected|fired|injured|killed"
    r"|infected|diagnosed|treated|vaccinated|hospitali[sz]ed|discharged|employed|insured|funded|refunded|delayed)$"
)
# These only say that there is an event, and "the status rate" is no English.
MARKERS = {"status", "state", "outcome", "cens", "censor", "censored", "delta", "fustat", "d", "y"}
MARKERS |= {"type", "class", "label", "target", "result", "group"}
# How to answer is no part of a question's name.
_HOW = r"(please )?(select|tick|check|choose|mark|pick) (all|any|as many|one|only|up to)\b"
INSTRUCTION = re.compile(
    rf"(?<=\S)\s*[(\[]{_HOW}[^()\[\]]*[)\]]|(?<=[?.:]) {_HOW}[\w ]*[.:]?(?=$| [-–\[])",
    re.IGNORECASE,
)


class Names:
    """The user's display name, else the file's label, else the column's own. A family follows its members.

    With `as_words`, which is for the report, an own name reads as words everywhere but in `full`.
    """

    _measured: tuple[Outcome, int] | None = None
    _carriers: Mapping[str, str] = {}

    def __init__(self, study: Study, families: Sequence[Family] = (), *, as_words: bool = False) -> None:
        self._study, self._as_words = study, as_words
        chosen, self._target = dict(study.settings.display_names), study.settings.target
        questions = [name for name in study.table.tick_blocks if name in dict(families)]
        labels = {n: INSTRUCTION.sub("", study.table.labels.get(n, n)) for n in (*study.table.frame, *questions)}
        # A label that two columns share would not tell them apart.
        shared = {label for label, uses in Counter(labels.values()).items() if uses > 1}
        self._full = {
            name: f"{label} ({name})" if label in shared else label for name, label in labels.items() if label != name
        } | chosen
        self._families, self._chosen, self._flags = dict(families), chosen, dict[str, bool]()
        # These are already in words, every one of which is needed.
        self._summaries = {name: rows for rows, columns in study.table.summaries.items() for name in columns}
        whole = {self._target, *chosen, *self._summaries}
        self._columns = [name for name in study.table.frame if name not in whole]

    @cached_property
    def _abridged(self) -> Abridged:
        return abridged(map(self.full, self._columns), COMFORTABLE)

    @cached_property
    def _capitals_are_habit(self) -> bool:
        """As is that of Age, among names like MonthlyIncome."""
        names = self._study.table.frame.columns
        return self._as_words and 3 * sum(map(is_camel, names)) > len(names)

    @cached_property
    def _words(self) -> dict[str, str]:
        """No two may read alike."""
        own = [name for name in self._study.table.frame if name not in self._full and self._as_words]
        habit = self._capitals_are_habit
        words = {name: name.lower() if habit and name.isalpha() and name.istitle() else in_words(name) for name in own}
        words |= {name: " ".join(map(in_words, name.split())) for name in own if name in self._summaries}
        uses = Counter(words.values())
        return {name: new for name, new in words.items() if uses[new] == 1 and new != name}

    def full(self, name: str) -> str:
        parts, suffix = self._parts(name)
        return joined_name(self._full.get(part, part) for part in parts) + suffix

    def short(self, name: str, most: int = LONGEST) -> str:
        """For a label. It lacks the stem that it shares with other questions. What the user typed is never cut."""
        text, first = self._called(name, most), self._parts(self.carrier(name))[0][0]
        is_capital = self._capitals_are_habit if first[:1].islower() else first in self._words and first[:1].isupper()
        return capital(text) if is_capital and first not in self._full else text

    def said(self, name: str, most: int = LONGEST) -> str:
        """Inside a sentence, where a question needs quotation marks."""
        return quoted_if_question(self._called(name, most))

    def _called(self, name: str, most: int) -> str:
        parts, suffix = self._parts(name := self.carrier(name))
        fulls = [self._full.get(part, part) for part in parts]
        rests = [self._words.get(p) or self._abridged.rests.get(f, f) for p, f in zip(parts, fulls, strict=True)]
        text = joined_name(rests) + suffix
        if self._chosen.keys() & {name, *parts}:
            return text
        # A summary that does not fit loses the name of its table first.
        is_long_summary = len(text) > most and name in self._summaries
        return unpadded(text.removesuffix(f" in {self._summaries[name]}") if is_long_summary else text, most)

    def brief(self, name: str) -> str:
        """Inside a sentence that has several names."""
        return self.said(name, 48)

    def level(self, name: str, label: str) -> str:
        """A flag's 0 and 1 are no and yes."""
        frame = self._study.table.frame
        if label not in FLAG_WORDS or name not in frame:
            return label
        if name not in self._flags:
            values = {str(value).removesuffix(".0") for value in frame[name].dropna().unique()[:3]}
            self._flags[name] = values == {*FLAG_WORDS} and not names_a_kind(self.said(name))
        return FLAG_WORDS[label] if self._flags[name] else label

    def place(self, name: str, label: str, most: int = 32) -> str:
        """A column's band, inside a sentence."""
        return level_said(self.level(name, label), most)

    @cached_property
    def _distinct(self) -> dict[str, str]:
        """Two columns may have one display name, and a table's index may not, so those keep their own names too."""
        full = {name: self.full(name) for name in self._study.table.frame}
        uses = Counter(full.values())
        return {name: new + f" ({name})" * (uses[new] > 1) for name, new in full.items() if new != name}

    def labels(self, names: Iterable[str]) -> list[str]:
        """In full and distinct, for a chart that abridges them itself."""
        return [self._distinct.get(name, name) for name in names]

    def scoring_model(self, row: str) -> str:
        """What predicts one of the table's rows."""
        return "the fitted model, as it is" if self._study.settings.fitted else f"a model that never saw {row}"

    def relabelled(self, result: ByColumn) -> ByColumn:
        """A result that is indexed by column, under the `labels`."""
        new, found = self._distinct, cast(Any, result)
        if isinstance(result, Assessment):
            sides = {side: getattr(found, side).rename(index=new) for side in ("train", "test", "impurity")}
            return replace(found, probes=tuple(self.labels(found.probes)), **sides) if new else found
        if isinstance(result, Association):
            matrix = found.matrix.rename(index=new, columns=new)
            return replace(found, matrix=matrix, categories=frozenset(self.labels(found.categories)))
        if isinstance(result, Dependence):
            return Dependence(found.skill.rename(new), found.by.rename(index=new, columns=new))
        return found.rename(index=new)

    @cached_property
    def outcome(self) -> str:
        """What is averaged, such as "the average price"."""
        outcome, index = self._measured or (dataset(self._study).outcome, class_index(self._study))
        weighted = "weighted " * (self._study.settings.weight_by is not None)
        if outcome.is_rate:
            return f"the {weighted}rate of {self.target.removeprefix('the ')}"
        if not outcome.classes:
            noun = self.target.removeprefix("the ")
            return f"the {weighted}average {noun}" + f" (1 to {len(outcome.steps)})" * bool(outcome.steps)
        share = f"the {weighted}share" + f" of {self.rows_are}" * bool(self.rows_are)
        return f"{share} that {self.they_do}" if self.they_do else self._share(share, outcome, index) + self.unit

    def _share(self, share: str, outcome: Outcome, index: int) -> str:
        level, target = shorten(outcome.classes[index].removeprefix(TOP), 60), self._bare_target
        if self.full(self._target).endswith("?"):
            return f"{share} answering “{level}”"
        # A table's outcome is often just y, and its rate is understood.
        is_marker = target.casefold() in MARKERS and (outcome.watch is not None or len(target) > 1)
        if len(outcome.classes) > 2 or level.casefold() not in YES_WORDS or not self.target_fits or is_marker:
            return f"{share} with {target} “{level}”" if len(level) <= 24 else f"{share} that are “{level}”"
        is_done = DONE.match(target) or target.startswith(("is ", "has ", "was "))
        return f"{share} that {_done(target)}" if is_done else f"{share.partition('share')[0]}{target} rate"

    @cached_property
    def unit(self) -> str:
        """What follows the target wherever it is named: " per year", " within 12 months" or nothing."""
        settings = self._study.settings
        if not (settings.exposure or settings.duration):
            return ""
        return filled(unit_words(settings, dataset(self._study).outcome, self.full), self.brief)

    @property
    def at_any_time(self) -> "Names":
        """The same names, with no horizon."""
        names = copy(self)
        vars(names).pop("outcome", None)
        names.unit = ""
        return names

    @property
    def rows_are(self) -> str:
        return (self._study.settings.rows_are or "").strip()

    @property
    def rows(self) -> str:
        """What the rows are, whether or not the user said."""
        return self.rows_are or "rows"

    @property
    def they_do(self) -> str:
        """What the rows of the class of interest do, if the user said."""
        is_own_class = self._measured is None or self._measured[1] == self.class_index
        return self._outcome_words + self.unit if self._outcome_words and self.is_chance and is_own_class else ""

    @property
    def _outcome_words(self) -> str:
        return (self._study.settings.outcome_words or "").strip()

    @property
    def axis(self) -> str:
        return capital(self.outcome.removeprefix("the ").removeprefix("rate of " * bool(self.unit)))

    @cached_property
    def is_chance(self) -> bool:
        return bool(dataset(self._study).outcome.classes)

    @cached_property
    def class_index(self) -> int:
        return class_index(self._study)

    def measuring(self, outcome: Outcome, index: int) -> "Names":
        """The same names, where the outcome has other steps or classes than the study's own."""
        names = copy(self)
        names._measured = outcome, index
        vars(names).pop("outcome", None)
        return names

    def carried_by(self, carriers: Mapping[str, str]) -> "Names":
        """The same names for an audience, who never saw the families: each of these goes by one of its members."""
        names = copy(self)
        names._carriers = carriers
        return names

    def carrier(self, name: str) -> str:
        return self._carriers.get(name, name)

    def goes_by_members(self, name: str) -> bool:
        """True of a family that neither the user nor the file has named."""
        return name not in self._chosen and (
            name.endswith(FAMILY_SUFFIX) or name in self._study.table.summaries or len(self._parts(name)[0]) > 1
        )

    def unfamilied(self, name: str, most: int = LONGEST) -> str:
        """As `said`, for an audience. A family that is named after a member, or after its flags' stem, says so."""
        said = self.said(name, most)
        if not (self.goes_by_members(name) and said.endswith(FAMILY_SUFFIX)):
            return said
        is_member = name.removesuffix(FAMILY_SUFFIX) in self._families.get(name, ())
        return said.removesuffix(FAMILY_SUFFIX) + " (and related)" * is_member

    def format_for(self, outcomes: Iterable[float]) -> Callable[[float], str]:
        return one_format(outcomes, self.is_chance)

    @property
    def target_fits(self) -> bool:
        return len(self.full(self._target)) <= LONGEST_TARGET

    @property
    def target(self) -> str:
        """For sentences that come again and again. The headline and the footers spell out a long one."""
        return self._bare_target + self.unit

    @property
    def _bare_target(self) -> str:
        if self._as_words and self._outcome_words and not self.is_chance:
            return self._outcome_words
        if self.target_fits:
            return self.said(self._target)
        return "the answer" if self.full(self._target).endswith("?") else "the outcome"

    @property
    def target_spelled_out(self) -> str:
        if self._as_words and self._outcome_words:
            return f"whether {self.rows_are or 'they'} {self.they_do}" if self.they_do else self.target
        said = self.said(self._target, LONGEST_HEADLINE_TARGET)
        is_done = self._as_words and DONE.match(said) and self.outcome.endswith(f"that {_done(said)}{self.unit}")
        return (f"whether {self.rows_are or 'they'} {_done(said)}" if is_done else said) + self.unit

    @property
    def target_in_title(self) -> str:
        return self.target_spelled_out if self.target_fits else self.target

    @property
    def variation(self) -> str:
        """What a skill is a share of."""
        is_log = dataset(self._study).outcome.scale == "log"
        return f"the variation in {self.target_in_title}" + " on a log scale" * is_log

    def is_family(self, name: str) -> bool:
        return name in self._families

    def listed(self, names: Iterable[str], most: int = 4, each: int = 40) -> str:
        return listing([self.said(name, each) for name in names], most)

    def key(self, names: Iterable[str]) -> str:
        """The stems that these names lost, for a footer."""
        return self._abridged.key(self._full.get(part, part) for name in names for part in self._parts(name)[0])

    def fill(self, text: str, *, short: bool = False) -> str:
        """With each reference as a name. Unless `short`, a column's own name stays whole, as it stands in the file."""

        def called(name: str) -> str:
            if name == self._target and (short or self.full(name) != name):
                return self._bare_target
            return self.said(name) if short or self.full(name) != name else name

        said = filled(text, called)
        return said if self.target_fits or not text.startswith(self._target) else capital(said)

    def _parts(self, name: str) -> tuple[Sequence[str], str]:
        """The columns that a name is made of, and what follows them."""
        columns, head = () if name in self._chosen else self._families.get(name, ()), name.removesuffix(FAMILY_SUFFIX)
        if columns and name == joined_name(columns):
            return columns, ""
        return ([head], name[len(head) :]) if head in columns else ([name], "")


def _done(target: str) -> str:
    return "were " * bool(UNDERGONE.match(target)) + target


def level_said(level: str, most: int) -> str:
    """Inside a sentence, where the stop in "2. Married" would end it."""
    text = "missing" if level == GAP else shorten(level, most)
    return f"“{text}”" if re.search(r"[.,:;?!] ", text) else text


def quoted_if_question(text: str) -> str:
    return f"“{text}”" if text.endswith("?") else text
