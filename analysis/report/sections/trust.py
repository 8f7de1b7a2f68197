"""How far to trust the answer: the caveats, then every finding."""

import pandas as pd

from ..blocks import Grid, Section, Text
from ..briefing import Briefing

MOST_PRESENTED = 4


def trust(briefing: Briefing) -> Section:
    found = briefing.findings
    table = pd.DataFrame(
        [(f.severity.capitalize(), f.title, f.message, ", ".join(f.columns), f.code) for f in found],
        columns=["Severity", "Finding", "Statement", "Columns", "Code"],
    )
    blocks = [
        *map(Text, briefing.trust),
        *(Text(line, quiet=True, only=("deck",)) for line in briefing.reasons),
        *(Text(f"Caution: {each.title}.", only=("present",)) for each in briefing.warnings[:MOST_PRESENTED]),
        *(Text(each.message, each, only=("page", "deck", "html", "terminal")) for each in found),
        *[Text("The checks found nothing to report.", only=("html",))] * (not found),
        Grid("Findings", table, only=("workbook",)),
    ]
    return Section("How far to trust it", "", blocks, {"findings": [each.to_dict() for each in briefing.own_findings]})
