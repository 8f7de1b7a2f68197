"""Who: the groups with the highest and the lowest outcome, found on half of the rows and checked on the rest."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...running.run import Run
from ...stats.averages import observed
from ...stats.sample import Sample, class_index, clusters_of
from ...stats.standard_error import Estimate
from ...stats.survival import chances_by
from ...study.dataset import features
from ...study.prepared import prepared
from ...study.settings import SPLIT
from ...study.study import Study, result
from .conditions import Condition, merged
from .rule_search import RuleSearch, are_near_copies, gap_of

EACH_WAY = 3
MOST_SEARCHED = 15_000
# Shared among the rules that the search proposes.
CHANCE = 0.05


@dataclass(frozen=True)
class Group:
    """`rows` and `observed` are of all the study's rows, as a pivot table gives them.

    `unseen` is of the `unseen_rows` among them that the search did not read, so it owes nothing to the search's luck.
    """

    conditions: tuple[Condition, ...]
    is_high: bool
    rows: int
    observed: float
    unseen_rows: int
    unseen: Estimate

    @property
    def interval(self) -> tuple[float, float]:
        return min(self.unseen.low, self.observed), max(self.unseen.high, self.observed)


@dataclass(frozen=True)
class Groups:
    """The highest outcome comes first. `overall` is that of all the `rows`."""

    groups: tuple[Group, ...]
    overall: float
    rows: int
    searched_rows: int
    unseen_rows: int
    unseen_overall: float


def halves(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """The rows to search and those to check on. A group or a stretch of time is on one side."""
    ready = prepared(study)
    searched, unseen = ready.splitter.split(ready.data.rows, 0.5, study.settings.seed)
    return np.sort(searched), np.sort(unseen)


def meets(study: Study, conditions: tuple[Condition, ...], rows: np.ndarray) -> np.ndarray:
    columns = features(study, [each.column for each in conditions])
    return np.all([each.holds(feature, rows) for each, feature in zip(conditions, columns, strict=True)], axis=0)


@result(*SPLIT, "class_of_interest")
def groups(study: Study, run: Run) -> Groups:
    """The ranking plays no part: it has read every row, and would leave none to check on."""
    data, (searched, unseen) = prepared(study).data, halves(study)
    sample, check = Sample.of(study, searched).at_most(MOST_SEARCHED), Sample.of(study, unseen)
    some = data.rows[:: len(data.rows) // (2 * MOST_SEARCHED) + 1]
    search = RuleSearch(features(study, data.real_columns), some, sample, run.part(0, 0.4))
    proposed: list[tuple[tuple[Condition, ...], int]] = []
    for sign in (1, -1):
        for rule in islice(search.rules(sign), EACH_WAY):
            run.step(0.4 + 0.25 * len(proposed) / EACH_WAY, "Searching for groups")
            proposed.append((merged(rule), sign))
    overall, found = _observed(study, data.counted_rows), list[Group]()
    for conditions, sign in proposed:
        run.step(0.95, "Checking the groups on other rows")
        alike = [each.conditions for each in found if each.is_high == (sign > 0)]
        # A group must stand out by rows of its own, and not by those that it shares with an earlier one.
        own = np.all([meets(study, conditions, check.rows), *(~meets(study, each, check.rows) for each in alike)], 0)
        gap, error = gap_of(check, own)
        inside = meets(study, conditions, data.rows)
        is_copy = any(are_near_copies(inside, meets(study, each, data.rows)) for each in alike)
        if is_copy or not sign * gap > error.margin(CHANCE / len(proposed)):
            continue
        rows, others = (each[meets(study, conditions, each)] for each in (data.counted_rows, unseen))
        group = Group(conditions, sign > 0, len(rows), _observed(study, rows), len(others), _average(study, others))
        # On a log scale the search and a pivot table can disagree.
        if sign * (group.observed - overall) > 0:
            found.append(group)
    ranked = tuple(sorted(found, key=lambda each: -each.observed))
    return Groups(ranked, overall, len(data.counted_rows), len(sample.rows), len(unseen), _average(study, unseen).value)


def _observed(study: Study, rows: np.ndarray) -> float:
    if watch := prepared(study).data.outcome.watch:
        return chances_by(watch.at(watch.rows.searchsorted(rows)), [watch.horizon], None)[0].value
    return _average(study, rows).value


def _average(study: Study, rows: np.ndarray) -> Estimate:
    seen = observed(prepared(study).data.outcome, rows, [np.arange(len(rows))], clusters_of(study, rows))
    return Estimate(*(float(each[0, class_index(study)]) for each in (seen.mean, seen.low, seen.high)))
