"""From any answer to its section."""

from ...explore.change import Change
from ...explore.enough import ShortList
from ...explore.interactions import Interactions
from ...explore.questions import Answer, Topic, Unanswered
from ...explore.segments import Segments
from .change import change_section
from .enough import enough_section
from .pairs import pairs_section
from .section import Section, Voice
from .segments import segments_section


def section_of(topic: Topic, answer: Answer, voice: Voice) -> Section:
    match answer:
        case Segments():
            return segments_section(answer, voice)
        case Interactions():
            return pairs_section(answer, voice)
        case ShortList():
            return enough_section(answer, voice)
        case Change():
            return change_section(answer, voice)
        case Unanswered():
            return Section(topic, f"Not answered. {answer.why}")
