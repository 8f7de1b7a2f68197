"""A share, an interval and a tier for each family and column."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..collinearity.families import families_in_use
from ..collinearity.halo import halo
from ..modelling.leaf_size import with_leaf_size
from ..running.run import Run
from ..study.prepared import prepared
from ..study.settings import VERDICTS, Family
from ..study.study import Study, result
from .confirming import Confirmation, confirm, confirmation
from .credit import by_own_importance, by_the_rows, with_other_shapes, with_reasons
from .evidence_of_shuffles import Scale, tail_for
from .refits import Refits, refits, skill_on_latest_rows
from .verdict import Verdict, Verdicts, tier_of

MOST_LOOKS = 3


def drivers(study: Study) -> list[Family]:
    """What gets ranked: the families, and each other column as a family of one."""
    families = families_in_use(study)
    grouped = {name for family in families for name in family.columns}
    return [*families, *(Family(name, (name,)) for name in prepared(study).data.real_columns if name not in grouped)]


def refits_of(study: Study, run: Run) -> Refits:
    return refits(study, run, tuple(sorted(driver.columns for driver in drivers(study))))


@result(*VERDICTS)
def verdicts(study: Study, run: Run) -> Verdicts:
    start = 0.0 if study.settings.min_samples_leaf else 0.2
    study = with_leaf_size(study, run.part(0, start))
    families_in_use(study, run.part(start, start + 0.02))
    judged = judge(study, run.part(0.88, 0.99), refits_of(study, run.part(start + 0.02, 0.88)))
    if (splitter := prepared(study).splitter).times is None or judged.of_a_model:
        return judged
    ahead = judged.skill if splitter.looks_ahead else skill_on_latest_rows(study, run.part(0.99, 1))
    return replace(judged, skill_ahead=ahead)


def judge(study: Study, run: Run, fits: Refits, rows: np.ndarray | None = None) -> Verdicts:
    """Of refits on all the study's rows, or on the given ones."""
    if study.settings.fitted:
        return _relied_on(study, fits)
    settings, ranked, skill = study.settings, drivers(study), fits.interval(fits.skill)
    confirms, has_skill = settings.methods.confirms, skill.low > 0
    by_shuffle, scale, by_share = _scales(study, fits, has_skill, frozenset(halo(study)))
    ranking = [scale.verdict(*driver) for driver in ranked]
    proposed = tuple(name for v in ranking if v.tier != "none" for name in v.columns)
    found = confirmation(study, run, proposed) if rows is None else confirm(study, run, proposed, rows)
    ranking = _with_shares(ranking, fits) if has_skill else ranking
    found = with_other_shapes(ranking, scale, found) if confirms else found
    ranking = by_the_rows(ranking, scale, found) if confirms else by_own_importance(ranking, scale, found)
    if confirms and not has_skill:
        ranking, by_share = _sized_by_the_rows(ranking, found), True
    ranking = _strongest_first(ranking, by_share)
    if sure_highs := by_share and not confirms:
        ranking = scale.without_doubtful_highs(ranking)
    untiered = {name for v in ranking if v.tier == "none" and v.measured for name in v.columns}
    unnamed = [name for name in found.confirmed if name in untiered] + list(found.near_misses)
    if has_skill or any(v.confirmed for v in ranking):
        ranking = with_reasons(study, ranking, fits, found, unnamed, rows)

    def member(name: str) -> Verdict:
        alone = by_shuffle.verdict(name, (name,))
        if not (confirms and has_skill and alone.measured):
            return alone
        return by_shuffle.tiered(replace(alone, confirmed=(name,) * (name in found.confirmed)), name in found.confirmed)

    judged = Verdicts(
        ranking=tuple(ranking),
        members={name: member(name) for driver in ranked if len(driver.columns) > 1 for name in driver.columns},
        skill=skill.value,
        skill_low=skill.low,
        skill_high=min(skill.high, 1.0),
        leaf=settings.min_samples_leaf or 0,
        options={
            f.name: tuple(by_shuffle.verdict(name, (name,)) for name in f.option_names)
            for f in prepared(study).features
            if f.options
        },
        worth_a_look=tuple(unnamed[:MOST_LOOKS]),
        twins={name: found.twins[name] for v in ranking for name in v.confirmed if name in found.twins},
        sure_highs=sure_highs,
    )
    return _with_closeness(judged, scale)


def _relied_on(study: Study, fits: Refits) -> Verdicts:
    """The shuffle alone decides. A model relies on a stand-in as much as on a driver, so the rows are not asked."""
    ranked, skill = drivers(study), fits.interval(fits.skill)
    has_skill = skill.low > 0
    by_shuffle, scale, by_share = _scales(study, fits, has_skill, frozenset())
    ranking = [scale.verdict(*driver) for driver in ranked]
    if has_skill:
        ranking = [
            replace(v, why_not="no_gain", at_most=v.share_high) if v.tier == "none" else v
            for v in _with_shares(ranking, fits)
        ]
    ranking = _strongest_first(ranking, by_share)
    members = {name: by_shuffle.verdict(name, (name,)) for _, columns in ranked if columns[1:] for name in columns}
    judged = Verdicts(tuple(ranking), members, skill.value, skill.low, min(skill.high, 1.0), 0, of_a_model=True)
    return _with_closeness(judged, scale)


def _scales(study: Study, fits: Refits, has_skill: bool, in_halo: frozenset[str]) -> tuple[Scale, Scale, bool]:
    """The scale of the shuffles, the one that sets the tiers, and whether that is by share."""
    sizes = {driver.columns: fits.importance[driver.columns] for driver in drivers(study)}
    by_shuffle = Scale(fits, sizes, tail_for(study, len(sizes)) if has_skill else None, in_halo)
    by_share = study.settings.size_by == "share" and has_skill
    return by_shuffle, replace(by_shuffle, sizes=fits.parts) if by_share else by_shuffle, by_share


def _strongest_first(ranking: list[Verdict], by_share: bool) -> list[Verdict]:
    return sorted(ranking, key=lambda v: (v.tier == "none", -v.share, -v.importance) if by_share else (-v.importance,))


def _with_shares(ranking: list[Verdict], fits: Refits) -> list[Verdict]:
    """A part below zero, which only overfitting gives, counts as none."""
    parts = np.maximum([fits.interval(fits.parts[verdict.columns] * verdict.measured) for verdict in ranking], 0)
    shares = np.minimum(parts / (parts[:, 0].sum() or np.inf), 1).tolist()
    return [
        replace(verdict, share=share, share_low=low, share_high=high, own=fits.interval(fits.own[verdict.columns]))
        for verdict, (share, low, high) in zip(ranking, shares, strict=True)
    ]


def _sized_by_the_rows(ranking: list[Verdict], found: Confirmation) -> list[Verdict]:
    """A model without skill has no shares to give. The confirmed drivers share what their own parts explain."""
    parts = np.array([np.sum([(0, 0, 0), *(found.confirmed[name].size for name in v.confirmed)], 0) for v in ranking])
    shares = np.minimum(parts / (parts[:, 0].sum() or np.inf), 1)
    return [
        replace(v, tier=tier_of(share, shares[:, 0].max()), held=1.0, share=share, share_low=low, share_high=high)
        if v.confirmed
        else v
        for v, (share, low, high) in zip(ranking, shares.tolist(), strict=True)
    ]


def _with_closeness(judged: Verdicts, scale: Scale) -> Verdicts:
    """Whether two of the High drivers, or the last of them and the next, could as well be the other way round."""
    first = judged.leading[: max(sum(v.tier == "high" for v in judged.leading), 1) + 1]

    def are_close(a: Verdict, b: Verdict) -> bool:
        if not judged.has_skill:
            return a.share_low <= b.share
        return scale.fits.interval(np.nan_to_num(scale.sizes[a.columns] - scale.sizes[b.columns])).low <= 0

    close = [b for a, b in pairwise(first) if are_close(a, b)]
    behind = close[0].name if close and close[0].tier != "high" else None
    return replace(judged, order_is_close=bool(close), close_behind=behind)
