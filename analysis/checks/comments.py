"""Free text, which can be a driver by its words and phrases."""

from collections.abc import Iterator

from ..phrases import named, phrase
from ..running.run import Run
from ..study.columns import vocabulary
from ..study.dataset import dataset, features
from ..study.feature import LONG_CATEGORY
from ..study.identifiers import holds_comments
from ..study.study import Study
from .finding import Finding, Remedy


def check_comments(study: Study, run: Run) -> Iterator[Finding]:
    for feature in features(study, dataset(study).real_columns):
        name = feature.name
        if feature.vocabulary and name not in study.settings.comments:
            found, remedy = feature.vocabulary, Remedy("Leave it out", {"exclude": (name,)})
            message = (
                "{} is one driver, by its {} commoner words and phrases. If it was written after the outcome, it may "
                "only restate it, and take credit from the other drivers."
            )
        elif len(feature.levels) > LONG_CATEGORY and not feature.options and holds_comments(study, name):
            found, remedy = vocabulary(study, run, name, False), Remedy("Use its phrases", {"comments": (name,)})
            message = (
                "{} counts only where whole answers repeat. Its {} commoner words and phrases can be one driver, to "
                "show which go with the outcome."
            )
        else:
            continue
        title, size = phrase("{} holds comments", named(name)), len(found.phrases)
        message = phrase(message, named(name), f"{size:,}")
        yield Finding("likely_comments", "note", title, message, (name,), {"phrases": size}, remedy)
