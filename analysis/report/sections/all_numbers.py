"""The whole ranking as tables."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ...study.prepared import REFITS
from ...verdicts.tiers import TIER_LABELS, Verdict
from ..blocks import Grid, Section
from ..briefing import Briefing
from ..wording.caveats import tier_rule
from ..wording.reasons import NOT_MEASURED, reason

FORMATS = {"Share": ".1%", **dict.fromkeys(["Importance", "From", "To", "Of its own"], ".3f"), "Tier held": ".0%"}


def all_numbers(briefing: Briefing) -> Section:
    judged, whole = briefing.verdicts, ranking_grid(briefing)
    members = [member for verdict in judged.ranking for member in judged.members_of(verdict)]
    # A lone column needs no list of members.
    table = whole.table.assign(Columns=whole.table["Columns"].where(whole.table["Columns"] != whole.table["Driver"]))
    blocks = [replace(whole, table=table)]
    if members:
        alone = ranking_grid(briefing, members).table[["Driver", "Tier", "Importance", "From", "To", "Tier held"]]
        blocks.append(Grid("Members", alone, FORMATS, "Members and options, each alone", only=("page",)))
    return Section("All the numbers", "", blocks, appendix=True)


def ranking_grid(briefing: Briefing, judged: Sequence[Verdict] = ()) -> Grid:
    credited = briefing.verdicts.has_skill
    rows = [
        (
            briefing.name(v.name),
            TIER_LABELS[v.tier] if v.measured else NOT_MEASURED,
            v.share if (credited or v.confirmed) and v.measured else None,
            *((v.importance, v.low, v.high) if v.measured else (None,) * 3),
            v.own.value if credited and v.measured else None,
            v.held if v.measured else None,
            reason(v, briefing.verdicts, briefing.names),
            ", ".join(v.columns),
        )
        for v in judged or briefing.verdicts.ranking
    ]
    table = pd.DataFrame(rows, columns=["Driver", "Tier", *FORMATS, "Note", "Columns"])
    key = (
        f"Share: its part of what the model explains. {briefing.importance_axis}, with a 95% interval. Of its own: the "
        f"same for just the part that no other column predicts. Tier held: in how many of {REFITS} refits. "
        f"{tier_rule(briefing.study, briefing.verdicts)}"
    )
    return Grid("Ranking", table.astype(dict.fromkeys(FORMATS, float)), FORMATS, key=key)


def narrow_grid(briefing: Briefing) -> Grid:
    """The ranking in the width of a terminal."""
    names, ranking = briefing.names, briefing.verdicts.ranking
    rows = [
        (
            names.short(v.name, 40),
            tier + ", unstable" * v.unstable + ", stand-in" * bool(v.stands_in_for),
            *(share, importance, low and f"{low} to {high}", own, held),
        )
        for v, (_, tier, share, importance, low, high, own, held, *_) in zip(
            ranking, ranking_grid(briefing).texts(), strict=True
        )
    ]
    figures = dict.fromkeys(["share", "importance", "interval", "own", "tier held"], "")
    table, key = pd.DataFrame(rows, columns=["driver", "tier", *figures]), names.key(v.name for v in ranking)
    return Grid("Ranking", table, figures, key=key.strip(), only=("terminal",))
