"""Find the pairs of columns whose effects do not add up."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from ..running.run import Run
from .additive import Additive
from .sample import Sample
from .standard_error import Estimate
from .terms import Terms, product

Key = TypeVar("Key", bound=Hashable)
# In each round, this many of the likeliest pairs get the exact test.
SHORTLIST = 8
MOST_RIVALS = 3
# Of the least size, on the scale of odds or beside more bends. A ceiling, a floor or a bend explains the rest.
ON_RECHECK = 0.4
# Two effects must differ by this much of the outcome's usual distance from its average.
LEAST_GAP = 0.15
MOST_FOUND = 6


class Rule(NamedTuple):
    """`chance` is that of any false find. `least` is a share of the outcome's variance."""

    chance: float
    least: float
    most: int
    strict: bool = True


def least_gap(sample: Sample) -> float:
    """In the units of `y`. A share of the variance would hide a large difference in a rate, which is mostly luck."""
    apart = sample.y - np.average(sample.y, weights=sample.weights)
    return LEAST_GAP * float(np.average(np.abs(apart), weights=sample.weights))


def rule_for(sample: Sample, chance: float) -> Rule:
    """The one rule of segments, pairs and periods. Over four even cells, a gap moves each by a quarter of it."""
    variance = float(np.cov(sample.y, aweights=sample.weights, ddof=0))
    return Rule(chance, (least_gap(sample) / 4) ** 2 / (variance or 1), MOST_FOUND)


def search(
    terms: Mapping[Key, Terms], pairs: Sequence[tuple[Key, Key]], sample: Sample, rule: Rule, run: Run
) -> dict[tuple[Key, Key], Estimate]:
    """One pair a round, each tested with those before it in the model, so that its relatives do not follow it in.

    Under a strict rule, a pair must also show beside more bends in each of its scales, and with classes in the odds.
    """
    found: dict[tuple[Key, Key], Estimate] = {}
    base, waiting = [each.fine for each in terms.values()], list(pairs)
    bar, rivals = rule.chance / max(len(pairs), 1), _rivals(sample) if rule.strict else []
    while waiting and len(found) < rule.most:
        run.step(1 - 0.6 ** len(found), "Testing pairs")
        plain = Additive(base, sample)
        on_odds = [(Additive([t[places] for t in base], sample.at(places), odds=True), places) for places in rivals]
        promise = _promise(plain, slice(None), terms, waiting)
        if on_odds:
            promise = np.minimum(promise, np.max([_promise(*each, terms, waiting) for each in on_odds], axis=0))
        passed = []
        for pair in (waiting[at] for at in np.argsort(-promise, kind="stable")[:SHORTLIST] if promise[at] > 1):
            run.step(1 - 0.6 ** len(found), "Testing pairs")
            joint = product(terms[pair[0]].coarse, terms[pair[1]].coarse)
            if (gain := plain.gain(joint)).p > bar or gain.size < rule.least:
                continue
            # Where two scales go together, their product can pass for a bend in either that its line has missed.
            bends = [product(terms[key].coarse, terms[key].coarse) for key in pair if terms[key].line is not None]
            if rule.strict and bends:
                beyond = Additive([*base, *bends], sample).gain(joint)
                if beyond.p > rule.chance or beyond.size < ON_RECHECK * rule.least:
                    continue
            checks = (fit.gain(joint[places]) for fit, places in on_odds)
            if not on_odds or any(c.p * len(on_odds) <= bar and c.size >= ON_RECHECK * rule.least for c in checks):
                passed.append((pair, joint, gain))
        if not passed:
            break
        pair, joint, gain = max(passed, key=lambda each: each[2].size)
        found[pair] = plain.interval(gain)
        base.append(joint)
        waiting.remove(pair)
    return found


def _rivals(sample: Sample) -> list[np.ndarray]:
    """The rows of the class of interest with those of one other class, for each of the commonest others."""
    if not sample.outcome.classes:
        return []
    labels = sample.outcome.values[sample.rows]
    others = np.bincount(labels[labels != sample.index])
    commonest = np.argsort(-others, kind="stable")[: min(MOST_RIVALS, np.count_nonzero(others))]
    return [np.flatnonzero((labels == sample.index) | (labels == other)) for other in commonest]


def _promise(
    fit: Additive, places: np.ndarray | slice, terms: Mapping[Key, Terms], pairs: Sequence[tuple[Key, Key]]
) -> np.ndarray:
    """For all pairs at once, roughly how many standard deviations each one's gain lies above chance."""
    coarse = np.hstack([each.coarse[places] for each in terms.values()])
    widths = np.array([each.coarse.shape[1] for each in terms.values()])
    starts, degrees = np.cumsum(widths) - widths, np.outer(widths, widths)
    sums = np.add.reduceat(np.add.reduceat(fit.rough_gains(coarse, coarse), starts), starts, axis=1)
    above, place = (sums - degrees) / np.sqrt(2 * degrees), {key: at for at, key in enumerate(terms)}
    return np.array([above[place[first], place[second]] for first, second in pairs])
