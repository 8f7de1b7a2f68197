"""Which few are enough? The skill of models that keep only the first drivers."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..importance.shuffle import shuffle
from ..modelling.fitting import FittedSplit, numbered, over_refits, over_splits, refit_recipe
from ..modelling.leaf_size import with_leaf_size
from ..modelling.recipe import Recipe
from ..running.run import Run
from ..stats.standard_error import Estimate
from ..study.column_edits import left_out, with_columns
from ..study.prepared import prepared, refit_splits
from ..study.settings import VERDICTS, Family
from ..study.splitting.splits import Splitter
from ..study.study import Study, result
from ..verdicts.refits import Columns
from ..verdicts.tiers import drivers, refits_of, verdicts

# Each length of list is refitted 15 times. Large leaves need fewer trees to settle.
TREES, TREES_FOR_SMALL_LEAVES, SMALL_LEAF = 25, 50, 10
CHOOSING_SHARE, SHUFFLES = 0.35, 2
# Every length up to this is tried. After it, each is a third longer than the last.
EVERY_LENGTH = 8
STEPS_BEYOND = 2
# As shares of the best skill: a loss that never matters, and one that noise never excuses.
NEGLIGIBLE, MOST_LOST = 0.02, 0.05


class Length(NamedTuple):
    """The first `kept` drivers. `loss` is their skill's shortfall from the best length's."""

    kept: int
    skill: Estimate
    loss: Estimate


@dataclass(frozen=True)
class ShortList:
    """`lengths` ends with all the drivers. `enough` is the shortest that will do, and None where there is no skill.

    `held` is the share of refits that, by themselves, chose the same drivers for a list that long. `promised`
    is the report's skill with only the list's columns, and `whole` with all of them, both at this `leaf` size.
    """

    order: tuple[Family, ...]
    lengths: tuple[Length, ...]
    enough: Length | None
    held: float
    whole: Estimate
    promised: Estimate
    leaf: int
    confirmed: dict[str, Columns]

    @property
    def names(self) -> list[str]:
        return [driver.name for driver in self.order[: self.enough.kept]] if self.enough else []

    @property
    def columns(self) -> list[str]:
        return [name for driver in self.order[: len(self.names)] for name in driver.columns]

    @property
    def spare_columns(self) -> list[str]:
        return [name for driver in self.order[self.enough.kept :] for name in driver.columns] if self.enough else []


@result(*VERDICTS)
def short_list(study: Study, run: Run) -> ShortList:
    """Each refit orders the drivers from its own training rows, so the rows that score a list never chose it."""
    if model := study.settings.fitted:
        raise InputError(f"A short list takes refits with fewer columns, and {model.name} is explained as it is.")
    ranked, judged = drivers(study), verdicts(study, run.part(0, 0.2))
    whole = Estimate(judged.skill, judged.skill_low, judged.skill_high)
    found = ShortList(
        tuple(ranked), (), None, 0.0, whole, whole, judged.leaf, {v.name: v.confirmed for v in judged.ranking}
    )
    if not judged.has_skill:
        return found
    study = with_leaf_size(study, run)
    interval, worth = refits_of(study, run).interval, _worth(study, run.part(0.2, 0.35, "Ordering the drivers"))
    skills = {len(ranked): _skills(study, run.part(0.35, 0.45, "Refitting with all drivers"), len(ranked))}
    kept = 0
    while True:
        best = max(skills.values(), key=np.mean)
        lengths = [Length(k, interval(skills[k]), interval(best - skills[k])) for k in sorted(skills)]
        enough = next(length for length in lengths if _will_do(length, float(best.mean())))
        kept += 1 if kept < EVERY_LENGTH else kept // 3
        if kept >= len(ranked) or lengths.index(enough) + STEPS_BEYOND < len(lengths) - 1:
            break
        start, end = (0.85 - 0.4 * 0.8**tried for tried in (len(skills) - 1, len(skills)))
        skills[kept] = _skills(study, run.part(start, end, f"Refitting with the first {kept}"), kept)
    places = np.argsort(np.argsort(-worth, kind="stable"))
    # By how often a driver made the list, so that the names are those whose skill was measured.
    chosen = np.lexsort((places.mean(axis=0), -(places < enough.kept).mean(axis=0)))[: enough.kept]
    order = sorted(range(len(ranked)), key=lambda at: (at not in chosen, places[:, at].mean()))
    held = float((places[:, chosen] < enough.kept).all(axis=1).mean())
    found = replace(found, order=tuple(ranked[at] for at in order), lengths=tuple(lengths), enough=enough, held=held)
    if not found.spare_columns:
        return found
    kept_skills = over_refits(_with_only(study, found), run.part(0.85, 1), _skill, "Refitting with the short list")
    return replace(found, promised=interval(np.array(kept_skills)))


def keeping_only(study: Study, found: ShortList) -> Study:
    return _with_only(study, found).changed(spared=found.spare_columns)


def with_all_drivers(study: Study) -> Study:
    """As it was before it kept only the short list, unless the user has since put one of the others back."""
    if not (spared := study.settings.spared) or not set(spared) <= set(left_out(study)):
        return study
    return with_columns(study, dict.fromkeys(spared, True))


def _with_only(study: Study, found: ShortList) -> Study:
    """The leaf size stays, or another might be chosen for the fewer columns."""
    used = dict.fromkeys(found.columns, True) | dict.fromkeys(found.spare_columns, False)
    return with_columns(study, used).changed(min_samples_leaf=found.leaf)


def _will_do(length: Length, best: float) -> bool:
    loss = length.loss
    return loss.value <= NEGLIGIBLE * abs(best) or (loss.low <= 0 and loss.value <= MOST_LOST * best)


def _recipe(study: Study) -> Recipe:
    recipe = refit_recipe(study)
    return replace(recipe, trees=min(recipe.trees, TREES_FOR_SMALL_LEAVES if recipe.leaf < SMALL_LEAF else TREES))


@result(*VERDICTS)
def _worth(study: Study, run: Run) -> np.ndarray:
    """Refits × drivers: importance on rows set aside from that refit's training rows."""
    ready, inner = prepared(study), []
    for number, (train, _) in enumerate(refit_splits(study)):
        splitter = ready.splitter if ready.splitter.can_split(train) else Splitter()
        inner.append(splitter.split(train, CHOOSING_SHARE, number))
    drops = partial(_drops, [driver.columns for driver in drivers(study)])
    return np.array(over_splits(ready, _recipe(study), numbered(inner), drops, run, ""))


def _drops(groups: list[Columns], fitted: FittedSplit, run: Run) -> np.ndarray:
    return np.nan_to_num(shuffle(fitted, groups, fitted.problem.outcome.skill_metric, SHUFFLES, run).mean(axis=1))


@result(*VERDICTS)
def _skills(study: Study, run: Run, kept: int) -> np.ndarray:
    """For each refit, the held-out skill of its own first drivers."""
    ranked, firsts = drivers(study), np.argsort(-_worth(study), kind="stable")[:, :kept]
    # The report's model has the probes, which cost it a little. Without them no list could be held against it.
    probes = {feature.name for feature in prepared(study).features if feature.is_probe}
    refits = [
        refit._replace(columns=probes.union(*(ranked[at].columns for at in first)))
        for refit, first in zip(numbered(refit_splits(study)), firsts, strict=True)
    ]
    return np.array(over_splits(prepared(study), _recipe(study), refits, _skill, run, ""))


def _skill(fitted: FittedSplit, run: Run) -> float:
    return fitted.problem.test_skill(fitted.model)
