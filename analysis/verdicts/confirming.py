"""Ask the rows which columns matter in their own right. A model also leans on whatever is related to those."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import skew

from ..collinearity.association import association
from ..running.run import QUIET, Run
from ..stats.pair_search import Rule, search
from ..stats.sample import Sample
from ..stats.screening import Screen
from ..stats.terms import Terms, room_for_columns, terms_of
from ..study.columns import column
from ..study.outcome import LONG_TAIL_SKEW
from ..study.prepared import prepared
from ..study.settings import SPLIT
from ..study.study import Study, result
from .own_part import Given, OwnPart, Rows

# Of the columns that are confirmed, about this share may be useless (Benjamini and Hochberg).
FALSE_SHARE = 0.008
# A column is tested, and is worth a look, if its chance is under this and under one in as many as there are columns.
LOOK = 0.05
# With many rows, the slightest misfit of the others' lines is beyond chance. A part must be this much of theirs.
LEAST_PART = 0.001
# Slow columns line up with a slow outcome by luck more often than a few stretches of time can show. So the chance
# counts this many times over, unless the column also helps to predict stretches that a model has not seen.
DOUBT_IN_TIME = 5
PAIRS = Rule(chance=0.01, least=0.005, most=3, strict=False)
MOST_CANDIDATES, MOST_TWINS = 40, 3
NEAR_COPY = 0.8
# What is left of a column is little if it is under half of what it showed alone and not this clear, or a mere trace.
CLEAR, TRACE = 0.01, 0.02
# Rows × columns to screen, and rows × terms to test.
MOST_CELLS, FEWEST_ROWS = 1_000_000, 2000
MOST_TESTED_CELLS, FEWEST_TESTED_ROWS, ROWS_FOR_PAIRS = 1_500_000, 10_000, 4000


@dataclass(frozen=True)
class Confirmation:
    """`near_misses` fell just short, the nearest first. The rows cannot tell a confirmed column from its `twins`.

    `related` are the columns that go with the outcome when taken alone. Of those, the `told` no longer do, given
    the confirmed ones.
    """

    confirmed: dict[str, OwnPart]
    near_misses: tuple[str, ...]
    twins: dict[str, tuple[str, ...]]
    related: frozenset[str]
    told: frozenset[str]
    # For a column that is told, a confirmed one that is blank on the same rows, as follow-up questions are.
    blank_with: tuple[tuple[str, str], ...] = ()


@result(*SPLIT)
def confirmation(study: Study, run: Run, proposed: tuple[str, ...]) -> Confirmation:
    return confirm(study, run, proposed)


def confirm(study: Study, run: Run, proposed: Sequence[str], rows: np.ndarray | None = None) -> Confirmation:
    """On all the study's rows, or the given ones. No seed plays a part. `proposed` are those that a model leans on."""
    ready = prepared(study)
    features = {feature.name: feature for feature in ready.features_of(ready.data.real_columns)}
    sample = tamed(Sample.of(study, rows, index=0).at_most(max(FEWEST_ROWS, MOST_CELLS // len(features))))
    terms = terms_of(list(features.values()), sample)
    if not terms or not np.ptp(sample.outcomes):
        return Confirmation({}, (), {}, frozenset(), frozenset())
    look = min(LOOK, 1 / len(terms))
    run.step(0.0, "Asking the rows")
    screen = Screen(terms, sample.outcomes, sample.weights)
    related = {name: surprise for name, surprise in screen.surprise().items() if surprise > -np.log(LOOK)}
    found = _forward(screen, look, run.part(0, 0.2))
    proposed = [name for name in proposed if name in terms]
    pairs = _pairs(terms, found, proposed, sample)
    # Which of two near copies came first is partly luck, so both are tested.
    copies = [other for name in found for other in _near_copies(study, name, terms)]
    swapped = [(copy, b) for pair in pairs for a, b in (pair, pair[::-1]) for copy in _near_copies(study, a, terms)]
    pairs = list({frozenset(pair): pair for pair in (*pairs, *swapped) if pair[0] != pair[1]}.values())
    candidates = list(dict.fromkeys([*found, *(name for pair in pairs for name in pair), *copies]))
    width = 1 + sum(terms[name].fine.shape[1] for name in candidates)
    places = _most_telling(sample, max(FEWEST_TESTED_ROWS, MOST_TESTED_CELLS // width))
    table = Rows(features, {name: each.at(places) for name, each in terms.items()}, sample.at(places), pairs)
    given = Given(table, candidates)
    # The screen sees only smooth shapes, and a model sees any.
    unseen = [name for name in proposed if name not in candidates and _has_finer_shapes(terms[name])]
    if unseen := [name for name in unseen[:MOST_CANDIDATES] if given.own_part(name).p < look]:
        given = Given(table, [*candidates, *unseen])
    doubted = set() if ready.splitter.times is None else terms.keys() - set(proposed)
    confirmed, dropped = _backward(table, given, doubted, run.part(0.3, 0.9, "Asking the rows"))
    near = sorted((name for name, part in dropped.items() if _chance(part) < look), key=lambda name: dropped[name].p)
    told = _told(table, confirmed, dropped, related) - set(near)
    alike = _blank_alike(study, told.intersection(proposed), confirmed)
    return Confirmation(confirmed, tuple(near), _twins(study, table, confirmed), frozenset(related), told, alike)


def tamed(sample: Sample) -> Sample:
    """A few huge amounts would drown what the other rows show, so a long tail is tested by its square root."""
    apart = sample.y - np.median(sample.y)
    # The root of a rate would be lower wherever exposures are short.
    if sample.outcome.is_rate:
        return sample
    if sample.outcome.classes or not apart.any() or abs(skew(apart / np.abs(apart).max())) < LONG_TAIL_SKEW:
        return sample
    usual = np.median(np.abs(apart[apart != 0]))
    return replace(sample, y=np.sign(apart) * (np.sqrt(1 + np.abs(apart) / usual) - 1))


def _most_telling(sample: Sample, most: int) -> np.ndarray | slice:
    """Of two classes the rarer is kept first, which leaves the odds' slopes as they are."""
    if len(sample.y) <= most:
        return slice(None)
    shuffled = np.random.default_rng(0).permutation(len(sample.y))
    if len(sample.outcome.classes) == 2:
        labels = pd.Series(sample.y[shuffled])
        shuffled = shuffled[np.argsort(labels.groupby(labels).cumcount(), kind="stable")]
    return np.sort(shuffled[:most])


def _has_finer_shapes(terms: Terms) -> bool:
    return terms.line is not None and terms.fine.shape[1] > terms.coarse.shape[1]


def _forward(screen: Screen, look: float, run: Run) -> list[str]:
    found: list[str] = []
    half = screen.spare_rows / 2
    while len(found) < MOST_CANDIDATES and screen.spare_rows > half:
        run.step(1 - 0.9 ** len(found))
        name, surprise = max(screen.surprise().items(), key=lambda pair: pair[1])
        if surprise < -np.log(look) or name in found:
            break
        screen.add(name)
        found.append(name)
    return found


def _pairs(terms: dict[str, Terms], found: list[str], proposed: list[str], sample: Sample) -> list[tuple[str, str]]:
    """A column that acts only together with another shows nothing by itself."""
    places = sample.some(ROWS_FOR_PAIRS)
    sample, room = sample.at(places), room_for_columns(sample)
    names = list(dict.fromkeys([*found, *(proposed if len(terms) > room else []), *terms]))[:room]
    some = {name: terms[name].at(places) for name in names}
    some = {name: each if name in found else replace(each, fine=each.coarse) for name, each in some.items()}
    strongest = replace(sample, y=sample.outcomes[:, sample.outcomes.var(axis=0).argmax()])
    return list(search(some, list(combinations(some, 2)), strongest, PAIRS, QUIET))


def _chance(part: OwnPart) -> float:
    return part.p if part.size.value >= LEAST_PART * part.explained else max(part.p, LOOK)


def _backward(table: Rows, given: Given, doubted: set[str], run: Run) -> tuple[dict[str, OwnPart], dict[str, OwnPart]]:
    """Drop the weakest until all pass. Before one goes, it is tested in a model of just the others that remain."""
    candidates, misfit = given.names, given.misfit()
    tests = replace(run, cluster=None).map(lambda name, _: given.own_part(name, misfit), candidates, "")
    kept, dropped, fresh = dict(zip(candidates, tests, strict=True)), {}, set[str]()

    def doubt(name: str) -> tuple[float, float]:
        return _chance(kept[name]) * (DOUBT_IN_TIME if name in doubted else 1), kept[name].p

    while kept:
        run.step(1.0)
        weakest = max(reversed(kept), key=doubt)
        if doubt(weakest)[0] <= FALSE_SHARE * len(kept) / len(table.terms):
            break
        if weakest in fresh:
            dropped[weakest], fresh = kept.pop(weakest), set()
        else:
            kept[weakest] = Given(table, [name for name in kept if name != weakest]).own_part(weakest, misfit)
            fresh.add(weakest)
    # One may have gone for a column that held all it tells, as first names hold gender, and that then went too.
    rest = Given(table, kept) if dropped else given
    for name in list(dropped)[:-1]:
        bar = FALSE_SHARE * (len(kept) + 1) / len(table.terms) / (DOUBT_IN_TIME if name in doubted else 1)
        if _chance(rest.own_part(name)) <= bar and _chance(part := rest.own_part(name, misfit)) <= bar:
            kept[name] = part
            del dropped[name]
            rest = Given(table, kept)
    return kept, dropped


def _told(
    table: Rows, confirmed: Collection[str], dropped: dict[str, OwnPart], related: dict[str, float]
) -> frozenset[str]:
    """To fail the test is not enough: even a lenient one must find little left of what the column showed alone."""
    screen = Screen(
        {name: table.terms[name] for name in (*confirmed, *related)}, table.sample.outcomes, table.sample.weights
    )
    for name in confirmed:
        screen.add(name)
    left = screen.surprise()
    if len(table.sample.outcome.classes) == 2:
        # Straight lines misfit a rate, which the test on the odds does not.
        left |= {name: -np.log(max(part.p, 1e-300)) for name, part in dropped.items()}
    little = {name: max(min(alone / 2, -np.log(CLEAR)), TRACE * alone) for name, alone in related.items()}
    return frozenset(name for name in related if name not in confirmed and left[name] < little[name])


def _blank_alike(study: Study, told: Collection[str], confirmed: Collection[str]) -> tuple[tuple[str, str], ...]:
    blanks = {name: column(study, name).isna() for name in (*told, *confirmed) if told}
    pairs = ((name, other) for name in sorted(told) if blanks[name].any() for other in confirmed)
    return tuple(pair for pair in pairs if blanks[pair[0]].equals(blanks[pair[1]]))


def _near_copies(study: Study, name: str, among: Collection[str]) -> list[str]:
    close = association(study).matrix[name].drop(name).abs().nlargest(MOST_TWINS)
    return [str(other) for other in close.index[close >= NEAR_COPY] if other in among]


def _twins(study: Study, table: Rows, confirmed: dict[str, OwnPart]) -> dict[str, tuple[str, ...]]:
    def hides(other: str, name: str) -> bool:
        return Given(table, [*confirmed, other], odds=False).own_part(name).p > LOOK

    spare = table.terms.keys() - confirmed.keys()
    twins = {name: [other for other in _near_copies(study, name, spare) if hides(other, name)] for name in confirmed}
    return {name: tuple(others) for name, others in twins.items() if others}
