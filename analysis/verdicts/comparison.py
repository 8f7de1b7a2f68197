"""Is A more important than B, and by how many times?"""

from dataclasses import dataclass

import numpy as np

from ..collinearity.association import association
from ..modelling.leaf_size import with_leaf_size
from ..modelling.learners import learner_of
from ..modelling.recipe import max_features
from ..phrases import named, phrase
from ..running.run import Run
from ..study.dataset import dataset
from ..study.settings import RELATED, VERDICTS
from ..study.study import Study, result
from ..text import number, percent
from .refits import Refits
from .tiers import refits_of, verdicts
from .verdict import Verdict, Verdicts

NO_ANSWER = "There is no answer."


@dataclass(frozen=True)
class Ratio:
    """The stronger driver's size over the weaker's."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    """`winner` is None when it is too close to call. Without a ratio, `detail` says why it is withheld."""

    winner: str | None
    answer: str
    detail: str
    ratio: Ratio | None = None
    to_group: tuple[str, ...] = ()


@result(*VERDICTS)
def compare(study: Study, run: Run, first: str, second: str) -> Comparison:
    """Each name is a row of the ranking or a family's member.

    Two rows of the ranking are compared by what orders it. Members have no share, so they go by importance.
    """
    study = with_leaf_size(study, run.part(0, 0.1))
    judged = verdicts(study, run.part(0.1, 0.2))
    known = {**judged.members, **{verdict.name: verdict for verdict in judged.ranking}}
    by_share = study.settings.size_by == "share" and not {first, second} & judged.members.keys()
    a, b = sorted((known[first], known[second]), key=lambda v: -(v.share if by_share else v.importance))
    for part, whole in ((a, b), (b, a)):
        if set(part.columns) < set(whole.columns):
            detail = "Compare it with another member, or the family with another driver."
            return Comparison(None, phrase("{} is part of {}.", named(part.name), named(whole.name)), detail)
    for side in (a, b):
        if not side.measured:
            return Comparison(None, NO_ANSWER, named(side.name) + " cannot be measured on this split.")
    if not judged.has_skill:
        return _by_the_rows(judged, known[first], known[second])

    fits = refits_of(study, run)
    gap, low, high = fits.interval(_values(fits, a, by_share) - _values(fits, b, by_share))
    winner = (first if a.columns == known[first].columns else second) if low > 0 and a.tier != "none" else None
    answer = _verdict(a, b, bool(winner))
    if by_share:
        total = np.maximum([np.nanmean(parts) for parts in fits.parts.values()], 0).sum()
        answer += f": their shares differ by {_points(gap / total, low / total, high / total)}."
    else:
        answer += f": the gap in importance is {number(gap)} ({number(low)} to {number(high)})."

    for side in (a, b):
        neighbour, strength = association(study).strongest_outside(side.columns)
        if neighbour and strength >= RELATED:
            home = next(verdict for verdict in judged.ranking if side.columns[0] in verdict.columns)
            if neighbour in home.columns:
                detail = phrase(
                    "No ratio: {} shares importance with {}. Compare {} instead.",
                    named(side.name),
                    named(neighbour),
                    named(home.name),
                )
                return Comparison(winner, answer, detail)
            detail = phrase(
                "No ratio: {} is associated at {} with {}, so they share importance. Group them, and compare the "
                "family.",
                named(side.name),
                f"{strength:.2f}",
                named(neighbour),
            )
            return Comparison(winner, answer, detail, to_group=(*side.columns, neighbour))
    for side in (a, b):
        if side.tier == "none":
            return Comparison(winner, answer, phrase("No ratio: {} is not clear of zero.", named(side.name)))
    return _with_ratio(study, run.part(0.2, 1), a, b, by_share, Comparison(winner, answer, ""))


def _verdict(a: Verdict, b: Verdict, is_clear: bool) -> str:
    if is_clear:
        return phrase("{} matters more than {}", named(a.name), named(b.name))
    return phrase("{} and {} are too close to call", named(a.name), named(b.name))


def _points(*shares: float) -> str:
    """A gap and its interval, with the digits that tell the three apart."""
    digits = next((d for d in (0, 1) if len({round(100 * share, d) for share in shares}) == len(shares)), 2)
    gap, low, high = (f"{100 * share:z.{digits}f}".replace("-", "−") for share in shares)
    return f"{gap} {'point' if gap == '1' else 'points'} ({low} to {high})"


def _by_the_rows(judged: Verdicts, *sides: Verdict) -> Comparison:
    """A model without skill measures nothing. Confirmed drivers still have shares of what they explain in the rows."""
    for side in sides:
        if not side.confirmed:
            why = "is a family's member, which has no share" if side.name in judged.members else "is not confirmed"
            detail = phrase("The model is no better than a constant guess, and {} {}.", named(side.name), why)
            return Comparison(None, NO_ANSWER, detail)
    a, b = sorted(sides, key=lambda side: -side.share)
    is_clear = a.share - b.share > np.hypot(a.share - a.share_low, b.share_high - b.share)
    answer = _verdict(a, b, bool(is_clear)) + f": their shares are {percent(a.share)} and {percent(b.share)}."
    detail = "No ratio: the model is no better than a constant guess, so these shares come from the rows alone."
    return Comparison(a.name if is_clear else None, answer, detail)


def _with_ratio(study: Study, run: Run, a: Verdict, b: Verdict, by_share: bool, plain: Comparison) -> Comparison:
    """max_features moves importance between columns, so the range covers both of its usual values."""
    own, has_trees = (
        max_features(study.settings, dataset(study).outcome),
        learner_of(study.settings.model_in_use).has_trees,
    )
    others = [study.changed(max_features=value) for value in ("sqrt", 1.0) if value != own and has_trees]
    ranges = []
    for index, variant in enumerate([*others, study]):
        fits = refits_of(variant, run.part(index / (len(others) + 1), (index + 1) / (len(others) + 1)))
        sizes = [_values(fits, side, by_share) for side in (a, b)]
        if min(fits.interval(each).low for each in sizes) <= 0:
            where = "with the forest grown another way, " * (variant is not study)
            detail = f"No ratio: {where}one of the two is not clear of zero."
            return Comparison(plain.winner, plain.answer, detail)
        ranges.append(ratio_range(fits, *sizes))
    ratio = Ratio(float(sizes[0].mean() / sizes[1].mean()), np.min(ranges), np.max(ranges))
    detail = phrase(
        "{} is about {} times as important, and anything from {} to {} times fits the data."
        + " The range covers several ways of growing the forest." * has_trees,
        named(a.name),
        f"{ratio.value:.1f}",
        f"{ratio.low:.1f}",
        f"{ratio.high:.1f}",
    )
    return Comparison(plain.winner, plain.answer, detail, ratio)


def ratio_range(fits: Refits, a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """Fieller's interval: every r for which the interval of a − r·b holds zero."""
    cov = np.cov(a, b) * fits.error_factor(len(a))
    lead, middle = b.mean() ** 2 - cov[1, 1], a.mean() * b.mean() - cov[0, 1]
    root = np.sqrt(max(middle**2 - lead * (a.mean() ** 2 - cov[0, 0]), 0))
    return float((middle - root) / lead), float((middle + root) / lead)


def _values(fits: Refits, verdict: Verdict, by_share: bool) -> np.ndarray:
    return np.nan_to_num((fits.parts if by_share else fits.importance)[verdict.columns])
