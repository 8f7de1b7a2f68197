"""Rows that are copies of others, or were made from them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..phrases import each_named, named, phrase
from ..running.run import Run
from ..study.columns import carried
from ..study.dataset import compared_columns, dataset, row_hashes
from ..study.guessing.made_rows import oversampled_classes
from ..study.study import Study
from ..text import count, listing, percent
from .finding import Finding, Remedy

FEWEST_COPIES, COPIES_SHARE = 3, 0.02
# Related columns make rows match more often than unrelated ones would.
BEYOND_CHANCE = 4
# Among the repeated rows alone, this share and number of matches by chance show that they only coincide.
CROWDED, FEWEST_MATCHES = 0.15, 9
MOST_TRIED, MOST_AGREEMENT = 30, 0.8
HARM = "The model is then tested on rows that it has as good as seen, so noise will pass for drivers."


def check_duplicates(study: Study, run: Run) -> Iterator[Finding]:
    data, settings = dataset(study), study.settings
    if dropped := data.duplicates_dropped:
        message = phrase("Set aside: {} identical to an earlier one{}.", count(dropped, "row"), _but_for_ids(study))
        remedy = Remedy("Put them back", {"drop_duplicates": False})
        yield Finding("duplicate_rows", "note", "Repeated rows set aside", message, (), {"rows": dropped}, remedy)
        return
    compared = compared_columns(study)
    # Such a split keeps copies on one side.
    if any(name in compared for role in ("group_by", "time_by") for name in settings.columns_of(role, compared)):
        return
    hashes = pd.Series(row_hashes(study)[data.available])
    repeats = hashes.duplicated().to_numpy()
    copies, share = int(repeats.sum()), float(repeats.mean())
    if copies < FEWEST_COPIES or share < COPIES_SHARE:
        return
    distinct, repeated = data.available[~repeats], data.available[~repeats & hashes.duplicated(keep=False)]
    if share < COPIES_SHARE + BEYOND_CHANCE * _matches_by_chance(study, distinct) / len(distinct):
        return
    # Rows may also coincide in just one corner of the table, such as where an amount is 0.
    if _matches_by_chance(study, repeated) >= max(CROWDED * len(repeated), FEWEST_MATCHES):
        return
    message = phrase(
        "{} ({}) repeat an earlier row{}, far more than chance gives. {} Keep one of each, unless they are separate "
        "cases.",
        count(copies, "row"),
        percent(share),
        _but_for_ids(study),
        HARM,
    )
    remedy = Remedy("Keep one of each", {"drop_duplicates": True})
    evidence = {"rows": copies, "share": share}
    title = f"{count(copies, 'row')} are copies of other rows"
    yield Finding("duplicate_rows", "warning", title, message, (), evidence, remedy)


def _but_for_ids(study: Study) -> str:
    frame, compared = study.table.frame, set(compared_columns(study))
    ids = [name for name in frame if name not in compared]
    return phrase(" in all but {}", listing(each_named(ids), 3)) if ids else ""


def _matches_by_chance(study: Study, distinct: np.ndarray) -> float:
    """Where rows merely coincide, others miss by one column. How often that column agrees says how many match."""
    random, frame = np.random.default_rng(0), study.table.frame.assign(**carried(study))
    names = compared_columns(study)
    factors = 2 * random.integers(2**62, size=len(names), dtype=np.uint64) + np.uint64(1)

    def part(at: int) -> np.ndarray:
        return factors[at] * pd.util.hash_pandas_object(frame[names[at]].iloc[distinct], index=False).to_numpy()

    whole, matches = sum(map(part, range(len(names)))), 0.0
    for at in np.argsort([frame[name].iloc[:1000].nunique() for name in names], kind="stable")[:MOST_TRIED]:
        own = part(at)
        misses = len(distinct) - len(pd.unique(whole - own))
        agrees = min(float((pd.Series(own).value_counts(normalize=True) ** 2).sum()), MOST_AGREEMENT)
        matches += misses * agrees / (1 - agrees)
    return matches


def check_made_rows(study: Study, run: Run) -> Iterator[Finding]:
    if dropped := dataset(study).made_dropped:
        message = (
            f"Set aside: {count(dropped, 'row')} that oversampling seems to have made. If made rows were rounded and "
            "mixed in, some remain and some real ones go, so the table from before the oversampling is safer."
        )
        remedy = Remedy("Put them back", {"drop_made_rows": False})
        yield Finding("made_rows", "note", "Made rows set aside", message, (), {"rows": dropped}, remedy)
    elif not study.settings.drop_made_rows and (classes := oversampled_classes(study, run)):
        tried, between = sum(each.tried for each in classes), sum(each.between for each in classes)
        labels = [f"{each.label:g}" if isinstance(each.label, float) else str(each.label) for each in classes]
        message = phrase(
            "{} of {} tried where {} is {} lie on a straight line between two others, as rows made by oversampling "
            "(SMOTE) do. {} Set them aside, or use the table from before the oversampling.",
            str(between),
            count(tried, "row"),
            named(study.settings.target),
            listing(labels),
            HARM,
        )
        remedy = Remedy("Set made rows aside", {"drop_made_rows": True})
        evidence = {"tried": tried, "share": between / tried}
        yield Finding("made_rows", "warning", "Rows were made from other rows", message, (), evidence, remedy)
