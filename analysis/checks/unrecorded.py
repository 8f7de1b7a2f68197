"""A column that was not recorded in some periods, so that its blanks mean two things."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ..explore.changes.periods import FEWEST_ROWS, MOST_PERIODS, period_columns
from ..phrases import named, phrase
from ..running.run import Run
from ..stats.cuts import cut
from ..stats.variance import explained_by
from ..study.columns import column
from ..study.dataset import dataset, features
from ..study.feature import GAP
from ..study.guessing.name_words import words_of
from ..study.study import Study
from ..tables import column_kind
from ..text import percent
from .drift import DRIFT_SHARE, MOST_DATES, PERIODS
from .finding import Finding, Remedy

PERIOD_WORDS = {"year", "yr", "quarter", "month", "wave", "round", "period"}


def check_unrecorded(study: Study, run: Run) -> Iterator[Finding]:
    """Its blanks in the other periods have another outcome, and the period then seems to matter."""
    data = dataset(study)
    clocks = [
        name
        for name in period_columns(study)
        if column_kind(column(study, name)) == "date" or PERIOD_WORDS.issuperset(words_of(name)[-1:] or [""])
    ]
    blanks = {name: column(study, name).isna().to_numpy()[data.rows] for name in data.real_columns if clocks}
    blanks = {name: flags for name, flags in blanks.items() if flags.sum() >= 2 * FEWEST_ROWS}
    clocks = clocks[:MOST_DATES] * bool(blanks)
    cuts = {each.name: cut(each, data.rows, PERIODS[-1], MOST_PERIODS) for each in features(study, clocks)}
    for (by, periods), name in product(cuts.items(), list(blanks)):
        if name == by or (blank := blanks.get(name)) is None:
            continue
        never = np.zeros(len(blank), np.intp)
        for label, members in zip(periods.labels, periods.members, strict=True):
            never[members] = label != GAP and len(members) >= FEWEST_ROWS and blank[members].all()
        if np.bincount(never[blank], minlength=2).min() < FEWEST_ROWS:
            continue
        among_blanks = explained_by(never[blank], data.outcome, data.rows[blank])
        if among_blanks >= DRIFT_SHARE + explained_by(never, data.outcome, data.rows):
            del blanks[name]
            message = phrase(
                "{} is wholly blank for some values of {}, which hold {} of the rows. Its other blanks go with a "
                "different {}, so they mean something else. That distorts its effect, and can make {} seem to matter.",
                named(name), named(by), percent(never.mean()), named(study.settings.target), named(by),
            )  # fmt: skip
            title, remedy = named(name) + " was not always recorded", Remedy("Leave it out", {"exclude": (name,)})
            yield Finding("unrecorded", "warning", title, message, (name, by), {"share": among_blanks}, remedy)
