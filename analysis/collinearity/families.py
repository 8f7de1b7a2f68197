"""Suggest families of related columns, and describe the ones in use."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from ..phrases import each_named, phrase
from ..running.run import QUIET, Run
from ..study.dataset import dataset, features
from ..study.feature import Feature
from ..study.settings import FAMILIES, SPLIT, Family, joined_name
from ..study.study import Study, result
from ..text import listing
from .association import Association, associate, association, association_rows
from .halo import beyond_halo, halo
from .one_hot import one_hot_blocks, shared_prefix

LONGEST_JOINED_NAME = 24
FAMILY_SUFFIX = " family"
HARDLY = 0.1


@dataclass(frozen=True)
class FamilyNote:
    """`why` says what holds the family together. `neighbour` is the closest column outside it."""

    family: Family
    why: str
    neighbour: str | None
    neighbour_strength: float


@result(*SPLIT)
def _blocks(study: Study, run: Run) -> list[list[str]]:
    return one_hot_blocks(features(study, dataset(study).real_columns), association_rows(study))


def _questions(study: Study) -> dict[frozenset[str], str]:
    """Each block of tick columns in use, with its question; and each summary of a related table, with its name."""
    blocks = (study.table.tick_blocks if study.settings.methods.joins_ticks else {}) | study.table.summaries
    used = set(dataset(study).real_columns)
    return {frozenset(used.intersection(columns)): name for name, columns in blocks.items()}


@result(*SPLIT)
def _joining_distances(study: Study, run: Run) -> pd.DataFrame:
    """For each pair, the distance at which complete linkage on 1 − |association| puts it in one branch."""
    matrix = association(study, run).matrix
    strength = matrix.abs().to_numpy(copy=True)
    if items := halo(study):
        among = np.ix_(*[matrix.index.get_indexer(items)] * 2)
        strength[among] = beyond_halo(strength[among])
    # Never quite zero, so that each block of one-hot or tick columns is joined before anything else.
    distance = np.maximum(1 - strength, 1e-9)
    for block in [*_blocks(study), *_questions(study)]:
        inside = np.flatnonzero(matrix.index.isin(list(block)))
        distance[np.ix_(inside, inside)] = 0
    if len(matrix) > 1:
        distance = squareform(hierarchy.cophenet(hierarchy.linkage(squareform(distance, checks=False), "complete")))
    return pd.DataFrame(distance, matrix.index, matrix.index)


def linkage_of(study: Study, names: Sequence[str]) -> np.ndarray:
    """The whole table's tree, pruned to `names`. Clustering them afresh could give other families."""
    if len(names) < 2:
        return np.empty((0, 4))
    distances = _joining_distances(study).loc[names, names].to_numpy()
    return hierarchy.linkage(squareform(distances, checks=False), "complete")


def clustered_order(study: Study, names: Sequence[str]) -> list[str]:
    return [names[at] for at in hierarchy.leaves_list(linkage_of(study, names))] if names[1:] else list(names)


@result(*SPLIT, "family_threshold")
def suggested_families(study: Study, run: Run) -> tuple[Family, ...]:
    association(study, run)
    names = list(dataset(study).real_columns)
    if len(names) < 2:
        return ()
    cut = 1 - study.settings.family_threshold + 1e-9
    labels = hierarchy.fcluster(linkage_of(study, names), cut, "distance")
    families: list[Family] = []
    for label, size in Counter(labels).items():
        if size > 1:
            columns = tuple(names[at] for at in np.flatnonzero(labels == label))
            taken = [*study.table.frame, *(family.name for family in families)]
            families.append(Family(family_name(study, columns, taken), columns))
    return tuple(families)


def tree_notes(study: Study, names: Sequence[str]) -> list[str]:
    """Each reason why the tree of these columns joins some of them elsewhere than their association says."""
    related, drawn, notes = association(study), set(names), []
    if len(items := [name for name in halo(study) if name in drawn]) > 1:
        pairs = related.matrix.loc[items, items].abs().to_numpy()[np.triu_indices(len(items), 1)]
        notes.append(
            phrase(
                "{} are ratings that all move together, typically at {} in the heatmap. One family of them would say "
                "nothing, so the tree joins them only by what they share beyond that general mood.",
                listing(each_named(items), 3),
                f"{np.median(pairs):.2f}",
            )
        )
    if any(len(drawn.intersection(block)) > 1 for block in [*_blocks(study), *_questions(study)]):
        notes.append("The columns of one category, one question or one summary join at 1, whatever the heatmap says.")
    at = related.matrix.index.get_indexer(pd.Index(names))
    if not related.measured[np.ix_(at, at)].all():
        notes.append("Pairs that could not be measured join last, as if at 0.")
    return notes


def tree_columns(study: Study, most: int) -> list[str]:
    """Up to `most` columns for the dendrogram. It takes families whole, so that none looks smaller than it is."""
    related = association(study)
    relatives = {column: family.columns for family in suggested_families(study) for column in family.columns}
    chosen: set[str] = set()
    for name in related.by_strength():
        joined = chosen.union(relatives.get(name, [name]))
        if len(joined) <= most:
            chosen = joined
        elif not chosen:
            return related.most_related(most)
    return [name for name in related.matrix.index if name in chosen]


def families_in_use(study: Study, run: Run = QUIET) -> tuple[Family, ...]:
    """The user's families, less any columns now left out; or the suggested ones."""
    if study.settings.families is None:
        return suggested_families(study, run)
    return narrowed(study, study.settings.families, set(dataset(study).real_columns))


def family_name(study: Study, columns: Sequence[str], taken: Collection[str]) -> str:
    """Short families list their members. Long ones take their source's name, or the member's closest to the target."""
    name = joined_name(columns)
    if question := _questions(study).get(frozenset(columns)):
        name = question
    elif len(columns) > 2 and len(name) > LONGEST_JOINED_NAME:
        shared, prefix = _shared_level(study, columns), shared_prefix(columns)
        if shared and shared.parent:
            head = shared.parent
        elif prefix and _is_block(study, columns):
            head = prefix
        else:
            head = _closest_to_target(study, QUIET, tuple(columns))
        name = head + FAMILY_SUFFIX
    while name in taken:
        name += FAMILY_SUFFIX
    return name


@result(*SPLIT)
def _closest_to_target(study: Study, run: Run, columns: tuple[str, ...]) -> str:
    """A headline names the family, so its name should not credit a bystander."""
    outcome = dataset(study).outcome
    kind: Literal["category", "number"] = "category" if outcome.classes else "number"
    target = Feature(study.settings.target, kind, outcome.values, outcome.classes)
    strength = associate([target, *features(study, columns)], association_rows(study), run).matrix.iloc[0, 1:]
    return str(strength.abs().round(6).idxmax())


def has_default_name(family: Family) -> bool:
    """Whether `family_name` could have made the name. Such a name follows the members when they change."""
    heads = {*family.columns, shared_prefix(family.columns)}
    return family.name in {joined_name(family.columns), *(head + FAMILY_SUFFIX for head in heads)}


def narrowed(study: Study, families: Sequence[Family], kept: Collection[str]) -> tuple[Family, ...]:
    """The families with only the `kept` columns, where two or more remain."""
    remains: list[Family] = []
    for family in families:
        name, columns = family.name, tuple(column for column in family.columns if column in kept)
        if len(columns) < 2:
            continue
        if columns != family.columns and has_default_name(family):
            others = {*dict(families), *dict(remains)} - {name}
            name = family_name(study, columns, {*study.table.frame, *others})
        remains.append(Family(name, columns))
    return tuple(remains)


@result(*FAMILIES)
def family_notes(study: Study, run: Run) -> tuple[FamilyNote, ...]:
    related = association(study, run)
    return tuple(
        FamilyNote(family, _why(study, family, related), *related.strongest_outside(family.columns))
        for family in families_in_use(study)
    )


def _why(study: Study, family: Family, related: Association) -> str:
    columns = list(family.columns)
    if question := _questions(study).get(frozenset(columns)):
        return (
            "Summaries of one related table." if question in study.table.summaries else "The options of one question."
        )
    if _is_block(study, columns):
        return "One-hot columns of one category."
    if shared := _shared_level(study, columns):
        return f'{shared.columns} of them share the level "{shared.level}" on the same rows.'
    pairs = related.shown.loc[columns, columns].abs().to_numpy()[np.triu_indices(len(columns), 1)]
    if np.isnan(pairs).all():
        return "Their association could not be measured."
    weakest, unmeasured = np.nanmin(pairs), int(np.isnan(pairs).sum())
    several = len(pairs) - unmeasured > 1
    if weakest < HARDLY:
        why = "Some are hardly associated." if several else "Hardly associated."
    else:
        why = f"Associated at {weakest:.2f}{' or more' * several}."
    return why + f" {unmeasured} of the {len(pairs)} pairs could not be measured." * bool(unmeasured)


def _is_block(study: Study, columns: Sequence[str]) -> bool:
    return any(set(columns) == set(block) for block in _blocks(study))


class SharedLevel(NamedTuple):
    """`parent` is a member that marks the same rows under another name."""

    level: str
    columns: int
    parent: str | None


def _shared_level(study: Study, columns: Sequence[str]) -> SharedLevel | None:
    rows = association_rows(study)
    levels_by_rows: dict[bytes, dict[str, str]] = defaultdict(dict)
    for feature in features(study, tuple(columns)):
        if 2 < len(feature.levels) <= 30:
            codes = feature.values[rows]
            for code in np.unique(codes):
                levels_by_rows[np.packbits(codes == code).tobytes()][feature.name] = feature.levels[code]
    shared = [levels for levels in levels_by_rows.values() if len(levels) > 1]
    # Where several levels line up, the columns are plain copies.
    if len(shared) != 1:
        return None
    level, uses = Counter(shared[0].values()).most_common(1)[0]
    parent = next((name for name, own in shared[0].items() if own != level), None)
    return SharedLevel(level, uses, parent) if uses > 1 else None
