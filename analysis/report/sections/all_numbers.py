"""The whole ranking as tables."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ...study.prepared import REFITS
from ...text import number, shorten
from ...verdicts.verdict import TIER_LABELS, Verdict
from ..blocks import DRAWN, Grid, Section, Text
from ..briefing import Briefing
from ..wording.about_a_model import RESAMPLING
from ..wording.caveats import tier_rule
from ..wording.curves import Curve
from ..wording.names import Names
from ..wording.reasons import NOT_MEASURED, reason

SKILL = "Skill on {} rows: {} ({} to {}). A constant guess scores 0, and a perfect model 1."
FORMATS = {"Share": ".1%", **dict.fromkeys(["Importance", "From", "To", "Of its own"], ".3f"), "Tier held": ".0%"}


def all_numbers(briefing: Briefing) -> Section:
    judged, whole = briefing.verdicts, ranking_grid(briefing)
    members = [member for verdict in judged.ranking for member in judged.members_of(verdict)]
    # A lone column needs no list of members.
    table = whole.table.assign(Columns=whole.table["Columns"].where(whole.table["Columns"] != whole.table["Driver"]))
    skill = SKILL.format(
        "these" if judged.of_a_model else "unseen", *map(number, (judged.skill, judged.skill_low, judged.skill_high))
    )
    blocks = [replace(whole, table=table, only=DRAWN), Text(skill, only=("terminal",)), _narrow_numbers(briefing)]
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
    reruns = RESAMPLING if briefing.verdicts.of_a_model else f"{REFITS} refits"
    key = (
        f"Share: its part of what the model explains. {briefing.importance_axis}, with a 95% interval. Of its own: the "
        f"same for just the part that no other column predicts. Tier held: in how many of {reruns}. "
        f"{tier_rule(briefing.study, briefing.verdicts)}"
    )
    return Grid("Ranking", table.astype(dict.fromkeys(FORMATS, float)), FORMATS, key=key)


def narrow_grid(briefing: Briefing) -> Grid:
    """The ranking in the width of a terminal, under the names that flags take."""
    names, ranking, curves = briefing.own_names, briefing.verdicts.ranking, briefing.curves_by_driver
    rows = [
        (
            names.short(v.name, 40),
            tier + ", unstable" * v.unstable + ", stand-in" * bool(v.stands_in_for),
            share,
            _direction(curves[v.name], v, names) if v.name in curves else "",
        )
        for v, (_, tier, share, *_) in zip(ranking, ranking_grid(briefing).texts(), strict=True)
    ]
    table, key = (
        pd.DataFrame(rows, columns=["driver", "tier", "share", "direction"]),
        names.key(v.name for v in ranking),
    )
    return Grid("Ranking", table, {"share": ""}, key=key.strip(), only=("terminal",))


def _direction(curve: Curve, verdict: Verdict, names: Names) -> str:
    return shorten(f"{names.short(curve.name, 28)}: " * (curve.name != verdict.name) + curve.reading.direction, 56)


def _narrow_numbers(briefing: Briefing) -> Grid:
    names, texts = briefing.own_names, ranking_grid(briefing).texts()
    rows = [
        (names.short(v.name, 40), importance, low and f"{low} to {high}", own, held)
        for v, (_, _, _, importance, low, high, own, held, *_) in zip(briefing.verdicts.ranking, texts, strict=True)
    ]
    figures = dict.fromkeys(["importance", "interval", "own", "tier held"], "")
    return Grid("Numbers", pd.DataFrame(rows, columns=["driver", *figures]), figures, only=("terminal",))
