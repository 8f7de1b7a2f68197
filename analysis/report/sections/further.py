"""From the answer to a further question to its section."""

from dataclasses import replace

from ...explore.changes.change import Change
from ...explore.enough import ShortList
from ...explore.groups.who import Groups
from ...explore.interactions import Interactions
from ...explore.levers.lever import Lever
from ...explore.questions import Answer, Topic, Unanswered
from ...explore.scores.score_check import ScoreCheck
from ...explore.segments import Segments
from ...study.study import Study
from ...text import shorten
from ..blocks import Section, Text
from ..briefing import Briefing
from ..wording.about_a_model import OF_THE_ROWS
from ..wording.caveats import known_rows_note
from ..wording.chart_footers import leafless_footer, table_footer
from ..wording.names import Names
from .by_segment import segments_section
from .score_trust import trust_section
from .short_list import enough_section
from .together import pairs_section
from .what_changed import change_section
from .what_if import lever_section
from .who_groups import groups_section

QUESTIONS: dict[Topic, str] = {
    "segments": "Is it the same for everyone?",
    "interactions": "What works together?",
    "short_list": "Which few are enough?",
    "change": "What changed?",
    "who": "Who?",
    "score_check": "Can the predictions be trusted?",
    "lever": "What if?",
}


def further_question(topic: Topic, briefing: Briefing) -> Section | None:
    answer = briefing.answers.get(topic)
    return None if answer is None else section_of(briefing.study, topic, answer, briefing.plain_names)


def section_of(study: Study, topic: Topic, answer: Answer, names: Names) -> Section:
    title, key = QUESTIONS[topic], "enough" if topic == "short_list" else topic
    match answer:
        case Segments():
            section = segments_section(title, answer, names)
        case Interactions():
            section = pairs_section(title, answer, names)
        case ShortList():
            section = enough_section(title, answer, names)
        case Change():
            section = change_section(title, answer, names)
        case Groups():
            section = groups_section(title, answer, names)
        case ScoreCheck():
            section = trust_section(title, answer, names)
        case Lever():
            section = lever_section(title, answer, names)
        case Unanswered():
            section = Section(title, f"Not answered. {answer.why}", json={key: None})
    has_figures = not all(isinstance(block, Text) for block in section.blocks)
    what = "What is said of the drivers" if topic == "segments" else "This"
    if note := known_rows_note(study, names, what) * (topic not in ("short_list", "who") and has_figures):
        section = replace(section, blocks=[*section.blocks, Text(note, quiet=True)])
    if study.settings.fitted and topic in ("interactions", "change", "who", "lever") and section.blocks:
        section = replace(section, blocks=[*section.blocks, Text(OF_THE_ROWS, quiet=True)])
    # A change is of other rows than the study's, and its own sentences count them.
    rowless = f"{shorten(study.table.name, 40)} · target {names.target_spelled_out}"
    modelless = dict.fromkeys(("interactions", "who", "lever"), table_footer(study))
    footer = {"change": rowless, **modelless}.get(topic, leafless_footer(study))
    return replace(
        section, json={**section.json, "answers": {key: section.lead}}, footer=footer, tab="Further questions"
    )
