"""Whose importance it is: a driver's own, or that of the others that it follows. And why a column has no tier."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ..collinearity.relatives import Columns, Relation
from ..study.study import Study
from .confirming import Confirmation
from .evidence_of_shuffles import SURE_TAILS, Scale
from .own_part import OwnPart
from .refits import Refits
from .small_effects import Gaps
from .verdict import Verdict

# A stand-in keeps under this much of the own importance that a real driver, as closely related, would have.
STAND_IN_KEEPS = 0.4
# Of a column's variance: what the drivers must predict to be said to carry it. Of that, a part worth naming.
CARRIED, WORTH_NAMING = 0.1, 0.25


def by_the_rows(ranking: list[Verdict], scale: Scale, found: Confirmation) -> list[Verdict]:
    """A driver has a confirmed column. One that the model only leans on stands in for the drivers that predict it."""
    ranking = [replace(v, confirmed=_confirmed(v, found)) if v.measured else v for v in ranking]
    leading = {v.columns: v.name for v in ranking if v.confirmed}
    if scale.tail is None:
        return ranking
    for at, verdict in enumerate(ranking):
        if verdict.tier != "none" and not verdict.confirmed and _is_told(verdict, found):
            ranking[at] = replace(verdict, stands_in_for=_followed(verdict, scale.fits, found, leading))
    tiered = {v.columns: scale.sizes[v.columns] for v in ranking if v.confirmed or v.stands_in_for}
    among_tiered = replace(scale, sizes=tiered)
    return [
        (among_tiered if v.columns in tiered else scale).tiered(v, v.columns in tiered) if v.measured else v
        for v in ranking
    ]


def by_own_importance(ranking: list[Verdict], scale: Scale, found: Confirmation) -> list[Verdict]:
    """The shuffle's tiers stay. A stand-in is one that keeps little importance among rows that are otherwise alike."""
    relations, tiered = scale.fits.relations, {v.columns: v for v in ranking if v.tier != "none"}
    # An item under a halo has a tier only for what it shows of its own.
    following = {
        c for c, v in tiered.items() if _keeps_little(v, relations.get(c)) and not scale.under_halo.issuperset(c)
    }
    # Two that each follow the other are a family that was not made, and neither is the lesser.
    leading = {columns: verdict.name for columns, verdict in tiered.items() if columns not in following}

    def credited(verdict: Verdict) -> Verdict:
        if verdict.columns in following and (others := carriers(relations.get(verdict.columns), leading)):
            return replace(verdict, stands_in_for=others)
        return replace(verdict, confirmed=_confirmed(verdict, found)) if verdict.columns in tiered else verdict

    return [credited(verdict) for verdict in ranking]


def with_reasons(
    study: Study,
    ranking: list[Verdict],
    fits: Refits,
    found: Confirmation,
    with_own_part: Collection[str],
    rows: np.ndarray | None,
) -> list[Verdict]:
    """Others carry a column only if it has something to tell, and no part of its own."""
    leading = {v.columns: v.name for v in ranking if v.tier != "none" and not v.stands_in_for}
    gaps = Gaps(study, [name for verdict in ranking for name in verdict.confirmed], rows)

    def explained(verdict: Verdict) -> Verdict:
        columns, others = set(verdict.columns), carriers(fits.relations.get(verdict.columns), leading)
        verdict = replace(verdict, why_not="few_rows", at_most=verdict.share_high)
        if not columns.isdisjoint(with_own_part):
            return verdict
        if others and _is_told(verdict, found):
            return replace(verdict, why_not="carried", carried_by=others)
        bound = gaps.at_most(verdict.columns, also_plain=not columns.isdisjoint(found.related))
        # A flat column that others predict may hide an effect behind theirs.
        small = bound and not others and gaps.are_small(bound)
        return replace(verdict, why_not="small" if small else "few_rows", gap_at_most=bound)

    return [explained(v) if v.tier == "none" and v.measured else v for v in ranking]


def _followed(verdict: Verdict, fits: Refits, found: Confirmation, leading: Mapping[Columns, str]) -> tuple[str, ...]:
    """The drivers that predict its values, or else its blanks."""
    sharing = {other for name, other in found.blank_with if name in verdict.columns}
    by_blanks = tuple(name for columns, name in leading.items() if sharing.intersection(columns))
    return carriers(fits.relations.get(verdict.columns), leading) or by_blanks[:3]


def _is_told(verdict: Verdict, found: Confirmation) -> bool:
    related, columns = found.related.intersection(verdict.columns), verdict.columns
    return bool(related) and related <= found.told and not set(found.near_misses).intersection(columns)


def with_other_shapes(ranking: list[Verdict], scale: Scale, found: Confirmation) -> Confirmation:
    """Trees see shapes that lines cannot. What they lean on, with no relative to thank, is asked of unseen rows.

    It is confirmed if its own importance there is sure, and the lines leave something to explain. Else it gets a look.
    """
    confirmed, looks, fits = dict(found.confirmed), list(found.near_misses), scale.fits
    leading = {v.columns: v.name for v in ranking if _confirmed(v, found)}
    by_lines = max((part.explained + part.size.value for part in confirmed.values()), default=0)
    for verdict in (v for v in ranking if v.tier != "none" and v.columns not in leading):
        if _followed(verdict, fits, found, leading):
            continue
        name = max(verdict.columns, key=lambda name: np.nan_to_num(fits.importance[(name,)]).mean())
        if fits.interval(fits.skill).low > by_lines and fits.interval(fits.own[verdict.columns], SURE_TAILS[0]).low > 0:
            confirmed[name] = OwnPart(SURE_TAILS[0], verdict.own, 0.0)
        elif set(looks).isdisjoint(verdict.columns):
            looks.append(name)
    return replace(found, confirmed=confirmed, near_misses=tuple(name for name in looks if name not in confirmed))


def _confirmed(verdict: Verdict, found: Confirmation) -> Columns:
    names = [name for name in verdict.columns if name in found.confirmed]
    return tuple(sorted(names, key=lambda name: -found.confirmed[name].size.value))


def _keeps_little(verdict: Verdict, relation: Relation | None) -> bool:
    """An interval that reaches zero is not enough, as a weak driver's does too."""
    if relation is None:
        return False
    own, if_real = verdict.own, verdict.importance * (1 - relation.explained)
    return own.low <= 0 and own.value < STAND_IN_KEEPS * if_real and own.high < verdict.importance


def carriers(relation: Relation | None, leading: Mapping[Columns, str]) -> tuple[str, ...]:
    """The names of the leading drivers that predict a column, the closest first."""
    if relation is None:
        return ()
    credit = {leading[columns]: part for columns, part in relation.credit.items() if columns in leading and part > 0}
    if sum(credit.values()) * relation.explained < CARRIED:
        return ()
    return tuple(name for name, part in credit.items() if part >= WORTH_NAMING * max(credit.values()))[:3]
