"""Items that all move together."""

from collections.abc import Iterator

from ..collinearity.halo import halo
from ..phrases import each_named, phrase
from ..study.study import Study
from ..text import listing
from .finding import Finding


def check_halo(study: Study) -> Iterator[Finding]:
    if items := halo(study):
        ranked = " So they are not merged into one family, and each is judged beside the others."
        message = phrase(
            "{} all move together, as when a general mood colours every answer. Each will seem to matter in a "
            "simple table.{} Trust the top of their ranking more than small differences further down.",
            listing(each_named(items)),
            ranked * (study.settings.families is None),
        )
        yield Finding("halo", "note", f"{len(items)} columns move together", message, items, {"items": len(items)})
