"""The families, and the members of each."""

import pandas as pd

from ...verdicts.verdict import TIER_LABELS
from ..blocks import Block, Grid, Section, Text
from ..briefing import Briefing
from .ranking import detail_of, fitted_listing

HEADER = ["Family", "Tier", "Importance", "Member", "Member alone", "Why a family", "Closest outside", "Association"]
FORMATS = {"Importance": ".3f", "Member alone": ".3f", "Association": ".2f"}


def family_members(briefing: Briefing) -> Section:
    judged, names, notes = briefing.verdicts, briefing.names, {n.family.name: n for n in briefing.evidence.families}
    rows, summary, is_abridged = [], [], False
    for family in (verdict for verdict in judged.ranking if verdict.name in notes):
        note = notes[family.name]
        members = sorted((judged.members[name] for name in family.columns), key=lambda v: -v.importance)
        whole = (TIER_LABELS[family.tier], family.importance) if family.measured else ("Cannot be measured", None)
        outside = (names.full(note.neighbour), note.neighbour_strength) if note.neighbour else (None, None)
        for member in members:
            alone = member.importance if member.measured else None
            rows.append((names.full(family.name), *whole, names.full(member.name), alone, note.why, *outside))
        if family in briefing.shown:
            listed = fitted_listing([names.short(member.name, 40) for member in members], 260, 60)
            summary.append((names.short(family.name), listed, note.why))
            said = f"{names.short(family.name)} {detail_of(briefing, family, names)}"
            is_abridged |= any(names.short(column) not in said for column in family.columns)
    table = pd.DataFrame(summary, columns=["Family", "Members, strongest first", "What they share"])
    blocks: list[Block] = [
        *(Text(f"{v.name}: {', '.join(v.columns)}", only=("terminal",)) for v in judged.ranking if v.columns[1:]),
        Grid("Families", pd.DataFrame(rows, columns=HEADER), FORMATS, only=("workbook",)),
    ]
    if is_abridged:
        blocks.append(Grid("Families", table, title="Related columns are judged together, as families", only=("deck",)))
    return Section("Families", "", blocks, appendix=True)
