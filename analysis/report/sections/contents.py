"""The sections of a report, in order, and the outputs that have each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ..blocks import EVERYWHERE, Figure, Grid, Json, Output, Outputs, Section, Text
from ..briefing import Briefing
from .all_numbers import all_numbers
from .as_time_goes import as_time_goes
from .family_members import family_members
from .fix_first import fix_first
from .further import QUESTIONS, further_question
from .ranking import the_answer
from .related import related_columns
from .settings_used import how_it_was_read, settings_used
from .train_and_test import train_and_test
from .trust import trust
from .which_way import which_way
from .why_not import why_not

# The first is the answer. A section is built only for its outputs, and is None where it has nothing to say.
SECTIONS: list[tuple[Callable[[Briefing], Section | None], Outputs]] = [
    (the_answer, EVERYWHERE),
    (fix_first, EVERYWHERE),
    (which_way, EVERYWHERE),
    (as_time_goes, EVERYWHERE),
    *((partial(further_question, topic), EVERYWHERE) for topic in QUESTIONS),
    (why_not, ("page", "html", "terminal")),
    (trust, EVERYWHERE),
    (train_and_test, ("deck", "html")),
    (family_members, ("deck", "workbook", "terminal")),
    (related_columns, ("deck", "html", "workbook")),
    (all_numbers, ("page", "html", "terminal")),
    (how_it_was_read, ("terminal",)),
    (settings_used, ("deck", "html", "workbook", "json")),
]
# These take time to build, and a deck without its appendix has no use for them.
FOR_A_REVIEWER = (train_and_test, related_columns)


def sections_of(briefing: Briefing, output: Output) -> list[Section]:
    unused = FOR_A_REVIEWER if output == "deck" and not briefing.study.settings.appendix else ()
    wanted = (build for build, outputs in SECTIONS if output in outputs and build not in unused)
    built = (section for build in wanted if (section := build(briefing)))
    footer, shown = briefing.footer, (section.shown_in(output, briefing.names.fill) for section in built)
    return [replace(s, footer=s.footer or footer) for s in shown if s.lead or s.blocks or output == "json"]


def sharing_slides(sections: Sequence[Section]) -> list[Section]:
    """Answers that have no picture go together, before the last section. A lone one joins it."""
    bare = [each for each in sections if each.lead and not any(isinstance(b, Figure | Grid) for b in each.blocks)]
    *others, last = (each for each in sections if not any(each is one for one in bare))
    texts = [Text(" ".join([each.title, *(text.text for text in each.statements())])) for each in bare]
    if len(bare) < 2:
        return [*others, replace(last, blocks=[*texts, *last.blocks])]
    return [*others, Section("Further answers", "", texts, gist=bare[0].lead.removesuffix(".")), last]


def json_of(briefing: Briefing) -> Json:
    """Where two sections give an object under one key, the objects are joined."""
    found: Json = {}
    for section in sections_of(briefing, "json"):
        found |= {key: found[key] | value if key in found else value for key, value in section.json.items()}
    return found
