"""Which of a comment's phrases go with a higher or a lower outcome, beyond chance and beyond each other."""

from dataclasses import replace

import numpy as np

from ..stats.additive import Additive
from ..stats.averages import observed
from ..stats.sample import Sample
from ..study.columns import column
from ..study.feature import GAP, MIN_LEVEL_ROWS, Feature
from ..study.study import Study
from .confirming import tamed

# How often any phrase at all may be named by luck.
CHANCE = 0.02
MOST_TELLING, COMMONEST, TRIED_AT_ONCE = 12, 5, 3
MOST_ROWS, MOST_CLASSES = 30_000, 10


def telling(study: Study, feature: Feature) -> tuple[Feature, np.ndarray]:
    """The comments with only those options, the clearest first, and options × classes: 1, -1, or 0 for no sign.

    Where a class has none, the commonest stand in.
    """
    assert feature.ticks is not None
    sample = Sample.of(study, index=0).at_most(MOST_ROWS)
    flags = feature.ticks[feature.values[sample.rows]]
    # Unhappy people write more, which would set every word against them. So do those who write at all.
    letters = column(study, feature.name).iloc[sample.rows].astype("str").str.len().fillna(0).to_numpy(float)
    given = [np.log1p(letters), np.sqrt(letters), (letters > 0) * 1.0]
    members = [np.flatnonzero(flag) for flag in flags.T]
    seen = observed(sample.outcome, sample.rows, members, sample.clusters)
    overall = np.average(sample.in_own_units, axis=0, weights=sample.weights)
    # Only what the chart will show as well.
    plain = (seen.low > overall) * 1 - (seen.high < overall)
    plain[seen.rows < MIN_LEVEL_ROWS] = 0

    classes, ways, order = len(sample.outcome.classes), np.zeros_like(plain), list[int]()
    outputs = np.argsort(-overall, kind="stable")[:MOST_CLASSES] if classes > 2 else [0]
    for output in outputs:
        one = replace(sample, y=sample.in_own_units[:, output]) if classes else tamed(sample)
        chance = CHANCE / len(outputs) / len(feature.options)
        slopes = _beyond_each_other(one, flags, given, chance)
        if GAP in feature.options and (gain := Additive([], one).gain(flags[:, -1:] * 1.0)).p < chance:
            slopes[len(feature.options) - 1] = gain.slopes[0]
        kept: list[int] = []
        for at in (at for at, slope in slopes.items() if np.sign(slope) == plain[at, output]):
            alike = (other for other in kept if plain[other, output] == plain[at, output])
            if len(kept) < MOST_TELLING and not any(
                _say_the_same(*(feature.options[i] for i in (at, o))) for o in alike
            ):
                kept.append(at)
        ways[kept, output] = plain[kept, output]
        order += kept
    if classes == 2:
        ways[:, 1] = -ways[:, 0]
    if not ways.any(axis=0).all():
        order += np.flatnonzero(seen.rows)[:COMMONEST].tolist()
    order = list(dict.fromkeys(order))
    options = tuple(feature.options[at] for at in order)
    return replace(feature, options=options, ticks=feature.ticks[:, order]), ways[order]


def _beyond_each_other(sample: Sample, flags: np.ndarray, given: list[np.ndarray], chance: float) -> dict[int, float]:
    """The slope of each phrase that still counts beside the others. They join one at a time, the clearest first."""
    terms, chosen = flags.astype(np.float32), list[int]()
    terms -= terms.mean(axis=0)
    while len(chosen) < 2 * MOST_TELLING:
        fit = Additive([*given, flags[:, chosen]], sample)
        rough = fit.rough_gains(terms, np.ones((len(terms), 1)))[:, 0]
        gains = {int(at): fit.gain(flags[:, [at]] * 1.0) for at in np.argsort(-rough, kind="stable")[:TRIED_AT_ONCE]}
        if gains[best := min(gains, key=lambda at: gains[at].p)].p >= chance:
            break
        chosen.append(best)
    fit, places = Additive([*given, flags[:, chosen]], sample), np.array([-1] * len(given) + chosen)
    gains = {at: fit.without(places == at).gain(flags[:, [at]] * 1.0) for at in chosen}
    return {at: float(gain.slopes[0]) for at, gain in gains.items() if gain.p < chance}


def _say_the_same(first: str, second: str) -> bool:
    """One's words are all in the other, give or take an ending."""

    def alike(a: str, b: str) -> bool:
        stem = max(4, min(len(a), len(b)) - 1, max(len(a), len(b)) - 3)
        return a[:stem] == b[:stem]

    fewer, more = sorted((first.split(), second.split()), key=len)
    return all(any(alike(word, other) for other in more) for word in fewer)
