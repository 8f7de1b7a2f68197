"""How far to trust the answer: the caveats, then every finding."""

import pandas as pd

from ...checks.finding import Finding
from ...text import count
from ..blocks import Grid, Section, Text
from ..briefing import Briefing
from ..wording.caveats import explained
from ..wording.reasons import doubt_lines

TITLE, MOST_PRESENTED = "How far to trust it", 4


def trust(briefing: Briefing) -> Section:
    found, doubts = briefing.findings, doubt_lines(briefing.verdicts, briefing.plain_names)
    table = pd.DataFrame(
        [(f.severity.capitalize(), f.title, f.message, ", ".join(f.columns), f.code) for f in found],
        columns=["Severity", "Finding", "Statement", "Columns", "Code"],
    )
    blocks = [
        *map(Text, briefing.trust),
        *(Text(line, quiet=True, only=("deck",), appendix=line not in doubts) for line in briefing.reasons),
        *(Text(f"Caution: {each.title}.", only=("present",)) for each in briefing.plain_warnings[:MOST_PRESENTED]),
        *(Text(f.message, f, only=("page", "terminal")) for f in found),
        *(Text(f.message, f, only=("deck", "html"), appendix=_is_detail(f)) for f in briefing.plain_findings),
        *[Text("The checks found nothing to report.", only=("html",))] * (not found),
        Grid("Findings", table, only=("workbook",)),
    ]
    json = {"findings": [each.to_dict() for each in briefing.own_findings]}
    return Section(TITLE, "", blocks, json, gist=f"{TITLE}: {_gist(briefing)}")


def _is_detail(finding: Finding) -> bool:
    """A leak that was kept is no warning, but the audience should know of it."""
    return finding.severity != "warning" and finding.code != "leak"


def _gist(briefing: Briefing) -> str:
    judged, names = briefing.verdicts, briefing.names
    subject, s, do = ("the model", "s", "does") if judged.of_a_model else ("these columns", "", "do")
    part = f"explain{s} {explained(judged.skill)} of {names.variation}"
    part = part if judged.has_skill else f"{do} not clearly predict {names.target_in_title}"
    warnings = f", with {count(len(briefing.warnings), 'warning')}" * bool(briefing.warnings)
    return f"{subject} {part}{warnings}"
