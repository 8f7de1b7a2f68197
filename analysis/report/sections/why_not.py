"""Why the other columns are no drivers: one by one on the page, and by kind of reason elsewhere."""

from ..blocks import Section, Text
from ..briefing import Briefing
from ..wording.reasons import doubt_lines, reason


def why_not(briefing: Briefing) -> Section:
    judged = briefing.verdicts
    each = [f"{briefing.name(v.name)}: {why}" for v in judged.ranking if (why := reason(v, judged, briefing.names))]
    lines, notes = each or ["Every column that was used is a driver of its own."], doubt_lines(judged, briefing.names)
    lines = lines if judged.has_skill or judged.leading else [briefing.skill_sentence]
    on_page = [Text(line, only=("page",)) for line in (*notes, *lines)]
    by_kind = [Text(line, only=("html", "terminal")) for line in briefing.reasons]
    return Section("Why not this column?", "", [*on_page, *by_kind])
