"""Is it the same for everyone? A ranking for each level or band of a column, and where they differ."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from math import hypot

import numpy as np

from ..collinearity.relatives import relatives
from ..errors import InputError
from ..modelling.as_it_is import own_problem
from ..modelling.fitting import numbered, over_splits, refit_recipe
from ..modelling.leaf_size import with_leaf_size
from ..running.run import Run
from ..stats.averages import Averages, observed
from ..stats.cuts import ACROSS_BANDS, ACROSS_LEVELS, Cut, across, cut
from ..stats.pair_search import rule_for
from ..stats.sample import ANSWERS, Sample, class_index, clusters_of
from ..stats.standard_error import Estimate, critical
from ..stats.survival import observed_in_time, watched_clusters
from ..stats.terms import room_for_columns, terms_of
from ..study.columns import check_names, feature
from ..study.dataset import dataset, features
from ..study.identifiers import is_free_text, unusable_columns
from ..study.prepared import REFITS, prepared
from ..study.settings import ROWS, VERDICTS
from ..study.splitting.sampling import Sampler
from ..study.splitting.splits import MIN_GROUPS
from ..study.study import Study, result
from ..study.time_at_risk.at_risk import check_not_duration
from ..study.time_at_risk.watch import Watch
from ..verdicts.measures import Measure
from ..verdicts.ratings import ratings
from ..verdicts.refits import Refits, resamples
from ..verdicts.tiers import drivers, judge, verdicts
from ..verdicts.verdict import Verdict, Verdicts
from .contrast import Contrast, differing
from .interactions import Interaction, Interactions, by_strength, interactions, strongest_columns
from .opposites import Opposite, as_drawn, opposite_of
from .pivot import pivot, steps_for
from .pushes import Push, Within

MOST_SEGMENTS = 12
FEWEST_ROWS, FEWEST_OF_A_CLASS = 50, 10
FEWEST_LEAVES = 16
OTHERS = "(all others)"
MOST_SUGGESTED = 4
EFFECT_CHANCE, SHARE_CHANCE, LEAST_SHARE_GAP = 0.03, 0.02, 0.1


@dataclass(frozen=True)
class Segment:
    """One that is too small has no `verdicts`, and says `why_not`. `pushes` are by driver."""

    name: str
    rows: int
    average: Estimate
    verdicts: Verdicts | None
    why_not: str | None
    pushes: dict[str, Push]

    def verdict(self, driver: str) -> Verdict | None:
        return next((v for v in self.verdicts.ranking if v.name == driver), None) if self.verdicts else None


@dataclass(frozen=True)
class Difference:
    """Beyond chance: the driver's effect differs, as its `pair` with the segments shows, or only its share does.

    `ends` are the two segments that differ most clearly. Where it is the greater in one, that comes first.
    """

    driver: str
    ends: tuple[str, str]
    pair: Interaction | None = None
    opposite: Opposite | None = None

    @property
    def in_effect(self) -> bool:
        return self.pair is not None


@dataclass(frozen=True)
class Segments:
    """`drivers` are those with a tier or a difference in any segment, strongest first.

    `confirmed` has each driver's confirmed columns, on all the rows.
    """

    by: str
    segments: tuple[Segment, ...]
    drivers: tuple[str, ...]
    differences: tuple[Difference, ...]
    confirmed: dict[str, tuple[str, ...]]

    @property
    def ranked(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.verdicts]


def segment_columns(study: Study) -> list[str]:
    unusable = {*unusable_columns(study), *study.settings.comments}
    return [name for name in study.table.frame if name != study.settings.target and name not in unusable]


@result(*ANSWERS)
def suggested_columns(study: Study, run: Run) -> tuple[str, ...]:
    """Those that change another's effect come first, and then the strongest that have a few levels.

    A survey's ratings come last: they say what people think, and not who they are.
    """
    rows = Sample.of(study).at_most(5000).rows
    changing = [pair.pivot.by for pair in interactions(study, run).pairs]
    strongest = features(study, strongest_columns(study, run)[:50])
    few = [f.name for f in strongest if len(np.unique(f.values[rows])) <= ACROSS_LEVELS]
    few.sort(key=ratings(study, run).averages.__contains__)
    return tuple(dict.fromkeys([*changing, *few] or [strongest[0].name]))[:MOST_SUGGESTED]


@result(*ROWS, kind="rows")
def segment_rows(study: Study, run: Run, by: str) -> Cut:
    """Among the study's rows. Only a multi-select's segments overlap."""
    found, data = _counted_segments(study, run, by), dataset(study)
    if data.outcome.watch is None:
        return found
    known = (np.intersect1d(data.rows, data.counted_rows[each], True, True)[1] for each in found.members)
    return found._replace(members=list(known))


@result(*ROWS, kind="rows")
def _counted_segments(study: Study, run: Run, by: str) -> Cut:
    """Among the rows behind an observed figure."""
    check_names(study, "the segments", [by])
    check_not_duration(study.settings, by)
    if by == study.settings.target:
        raise InputError(f'"{by}" is the target, so it cannot also make the segments. Choose another column.')
    if by in study.settings.comments or is_free_text(study, by):
        raise InputError(f'"{by}" holds identifiers or free text, which make no segments. Choose another column.')
    values, rows = feature(study, run, by), dataset(study).counted_rows
    found = across(values, rows) if values.kind != "category" else cut(values, rows, ACROSS_BANDS, MOST_SEGMENTS)
    if not values.options and (rest := np.flatnonzero(found.places(len(rows)) < 0)).size:
        found = Cut((*found.labels, OTHERS), [*found.members, rest], found.ordered)
    if len(found.labels) < 2:
        raise InputError(f'"{by}" has the same value in every row, so it makes no segments. Choose another column.')
    return _watched_long_enough(study, by, found, watch) if (watch := dataset(study).outcome.watch) else found


def _watched_long_enough(study: Study, by: str, found: Cut, watch: Watch) -> Cut:
    """A segment of newcomers has no figure."""
    seen, is_known = observed_in_time(watch, found.members, None), np.isin(watch.rows, dataset(study).rows)
    kept = [at for at, each in enumerate(found.members) if is_known[each].any() and not np.isnan(seen.mean[at, 1])]
    if len(kept) < 2:
        raise InputError(f'Fewer than two segments of "{by}" were watched until the horizon. Choose a shorter one.')
    labels, members = tuple(found.labels[at] for at in kept), [found.members[at] for at in kept]
    return Cut(labels, members, sum(at < found.ordered for at in kept))


def _averages(study: Study, run: Run, by: str) -> Averages:
    data, members = dataset(study), _counted_segments(study, run, by).members
    if watch := data.outcome.watch:
        return observed_in_time(watch, members, watched_clusters(study, watch))
    return observed(data.outcome, data.rows, members, clusters_of(study, data.rows))


@result(*ANSWERS)
def segments(study: Study, run: Run, by: str) -> Segments:
    parts, rows = segment_rows(study, run, by), dataset(study).rows
    whole, study = verdicts(study, run.part(0, 0.2)), with_leaf_size(study, run)
    ends = 0.2 + 0.7 * np.cumsum([0, *map(len, parts.members)]) / sum(map(len, parts.members))
    seen, found = _averages(study, run, by), []
    for at, (label, members) in enumerate(zip(parts.labels, parts.members, strict=True)):
        why_not = _too_small(study, rows[members])
        judged = None if why_not else _within(study, run.part(ends[at], ends[at + 1], f"Ranking {label}"), by, at)
        average = Estimate(*(float(each[at, class_index(study)]) for each in (seen.mean, seen.low, seen.high)))
        found.append(Segment(label, int(seen.rows[at]), average, judged, why_not, {}))
    if not any(segment.verdicts for segment in found):
        return Segments(by, tuple(found), (), (), {})
    return _compared(study, run.part(0.9, 1), by, parts, found, whole)


@result(*ANSWERS)
def interactions_with(study: Study, run: Run, by: str) -> Interactions:
    """With those that the segments show. They are among fewer pairs, so luck asks less of them."""
    found = interactions(study, run.part(0, 0.3))
    with suppress(InputError):
        known = [set(pair.names) for pair in found.pairs]
        shown = [each.pair for each in segments(study, run.part(0.3, 1), by).differences if each.pair]
        return replace(found, pairs=by_strength([*found.pairs, *(p for p in shown if set(p.names) not in known)]))
    return found


def _too_small(study: Study, rows: np.ndarray) -> str | None:
    outcome, clusters = dataset(study).outcome, clusters_of(study, rows)
    if len(rows) < FEWEST_ROWS:
        return f"it is too small, with under {FEWEST_ROWS} rows" + " whose outcome is known" * bool(outcome.watch)
    if not np.ptp(outcome.values[rows]):
        return "all its rows have the same outcome"
    if outcome.classes and len(rows) - np.bincount(outcome.values[rows]).max() < FEWEST_OF_A_CLASS:
        return f"it is too small, with under {FEWEST_OF_A_CLASS} rows outside its commonest class"
    if not prepared(study).splitter.can_split(rows) or (clusters is not None and clusters.max() + 1 < MIN_GROUPS):
        return "it has too few groups or stretches of time to hold any out"
    return None


@result(*VERDICTS)
def _within(study: Study, run: Run, by: str, at: int) -> Verdicts:
    """The study's own method and families on one segment's rows. Members of families are not judged alone."""
    ready, settings = prepared(study), study.settings
    data = replace(ready.data, rows=ready.data.rows[segment_rows(study, run, by).members[at]])
    sampler = Sampler.of(data, bounded=settings.max_rows is None)
    ready = replace(ready, data=data, sampler=sampler, outcome=sampler.reweighted(data.outcome))
    groups = tuple(sorted(driver.columns for driver in drivers(study)))
    if settings.fitted:
        problem = own_problem(study, sampler.draw(settings.seed), ready.outcome)
        judged = judge(study, run, resamples(study, run, problem, groups))
        return replace(judged, ranking=tuple(v for v in judged.ranking if v.share or v.columns != (by,)), members={})
    splits = ready.splitter.resplits(sampler.draw, REFITS, settings.seed)
    leaf = min(settings.min_samples_leaf or 1, max(1, len(splits[0].train) // FEWEST_LEAVES))
    related = relatives(study, run, groups)
    measure = Measure(groups, groups, settings.methods, related)
    each = over_splits(ready, refit_recipe(study, leaf), numbered(splits), measure, run)
    skill, *measured = map(np.array, zip(*each, strict=True))
    importance, own, parts = (dict(zip(groups, values.T, strict=True)) for values in measured)
    alone = {(name,): np.full(REFITS, np.nan) for f in ready.features for name in (f.name, *f.option_names)}
    fits = Refits(skill, alone | importance, ready.test_to_train(splits), own, parts, related.relations)
    judged = judge(study, run.part(1, 1), fits, data.rows)
    ranking = tuple(verdict for verdict in judged.ranking if verdict.measured or verdict.columns != (by,))
    return replace(judged, ranking=ranking, members={}, options={}, leaf=leaf)


def _compared(study: Study, run: Run, by: str, parts: Cut, found: list[Segment], whole: Verdicts) -> Segments:
    rows, ranked = dataset(study).rows, [at for at, segment in enumerate(found) if segment.verdicts]
    # Each segment is sampled alone, so that a small one keeps all its rows.
    samples = [Sample.of(study, rows[parts.members[at]]).at_most(60_000 // len(ranked)) for at in ranked]
    sample, group = Sample.joined(study, samples), np.repeat(ranked, [len(each.y) for each in samples])
    home = {name: verdict for verdict in whole.ranking for name in verdict.columns}
    best = {v.name: max((each.share for s in found if (each := s.verdict(v.name))), default=0) for v in whole.ranking}
    tiered = {v.name for s in found if s.verdicts for v in s.verdicts.in_tier("high", "medium", "low")}
    if tiered:
        # A small segment gives few tiers, and the reader will look for the drivers of the whole.
        tiered |= {v.name for v in whole.in_tier("high", "medium") if v.columns != (by,)}
    columns = sorted(strongest_columns(study, run), key=lambda name: home[name].name not in tiered)
    terms = terms_of(features(study, columns[: room_for_columns(sample)]), sample)
    tested = [name for name in terms if name != by] if len(ranked) > 1 else []
    # Whatever works together with the segments' column differs between them.
    paired = {name: p.strength for p in interactions(study, run).pairs if by in p.names for name in p.names}
    strengths = {name: paired[name] for name in tested if name in paired}
    strengths |= differing(terms, tested, group, sample, rule_for(Sample.of(study), EFFECT_CHANCE), run)
    speakers = {home[name].name: name for name in sorted(strengths, key=lambda name: strengths[name].value)}
    shown = sorted(tiered | speakers.keys(), key=lambda name: (-best[name], name))
    within, differences = {}, []
    for at in ranked:
        confirmed = [name for judged in (whole, found[at].verdicts) if judged for name in judged.confirmed]
        within[at] = Within(study, parts.members[at], tuple(name for name in terms if name in confirmed))
    for driver in shown:
        run.step(1.0, "Comparing the segments")
        members = [name for name in terms if home[name].name == driver]
        name = speakers.get(driver) or next((name for name in members if name != by), next(iter(members), None))
        if name is None:
            continue
        contrast = Contrast(features(study, [name])[0], members, terms, group, sample)
        seen = pivot(study, name, by, parts, steps := steps_for(study, name, parts))
        for at in ranked:
            if (own := found[at].verdict(driver)) and own.tier != "none":
                way = as_drawn(contrast.way(at), seen, at)
                found[at].pushes[driver] = Push(way, seen, at, *within[at].adjusted(name, members, steps))
        if driver in speakers:
            opposite, corners = opposite_of(study, driver, contrast, by, parts), seen.only(ranked).corners()
            lines = seen.only(ranked).by_swing(*(corners.lines if corners else (0, 1)))
            first, second = (found[ranked[at]].name for at in lines)
            differences.append(Difference(driver, (first, second), Interaction(strengths[name], seen), opposite))
        elif by not in members and (ends := _share_gap(driver, found, len(whole.ranking))):
            differences.append(Difference(driver, ends))
    differences.sort(key=lambda each: (each.opposite is None, -each.pair.strength.value if each.pair else 1))
    return Segments(by, tuple(found), tuple(shown), tuple(differences), {v.name: v.confirmed for v in whole.ranking})


def _share_gap(driver: str, found: Sequence[Segment], n_drivers: int) -> tuple[str, str] | None:
    """The two segments whose shares are furthest apart, of those that differ beyond chance."""
    shares = {s.name: v for s in found if s.verdicts and s.verdicts.has_skill and (v := s.verdict(driver))}
    pairs = list(combinations(sorted(shares, key=lambda name: -shares[name].share), 2))
    widen = critical(2 * REFITS - 1, SHARE_CHANCE / (n_drivers * len(pairs) or 1)) / critical(REFITS)
    gaps = {}
    for pair in pairs:
        more, less = (shares[name] for name in pair)
        margins = (max(v.share - v.share_low, v.share_high - v.share) for v in (more, less))
        if more.tier != "none" and more.share - less.share > max(widen * hypot(*margins), LEAST_SHARE_GAP):
            gaps[pair] = more.share - less.share
    return max(gaps, key=gaps.__getitem__, default=None)
