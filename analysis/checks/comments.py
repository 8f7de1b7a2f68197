"""Free text that could be a driver, by its words and phrases."""

from collections.abc import Iterator

from ..phrases import named, phrase
from ..running.run import Run
from ..study.columns import vocabulary
from ..study.dataset import dataset, features
from ..study.feature import LONG_CATEGORY
from ..study.identifiers import FREE_TEXT
from ..study.study import Study
from .finding import Finding, Remedy

FEWEST = 4


def unread_comments(study: Study, run: Run) -> list[str]:
    """Those that are left out, or that count as a category because some answers repeat."""
    data = dataset(study)
    left_out = [name for name, why in data.excluded.items() if why == FREE_TEXT]
    whole = [f.name for f in features(study, data.real_columns) if len(f.levels) > LONG_CATEGORY and not f.options]
    return [name for name in (*left_out, *whole) if len(vocabulary(study, run, name, False).phrases) >= FEWEST]


def check_comments(study: Study, run: Run) -> Iterator[Finding]:
    for name in unread_comments(study, run):
        size = len(vocabulary(study, run, name, False).phrases)
        state = "is left out" if name in dataset(study).excluded else "counts only where whole answers repeat"
        message = phrase(
            "It {}. Its {} commoner words and phrases can be one driver, to show which go with the outcome.",
            state,
            f"{size:,}",
        )
        remedy = Remedy("Use its phrases", {"comments": (name,)})
        title = phrase("{} holds comments", named(name))
        yield Finding("likely_comments", "note", title, message, (name,), {"phrases": size}, remedy)
