"""The answer: the headline, and each driver's share and tier."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...study.dataset import dataset
from ...study.prepared import rows_seen
from ...study.settings import joined_name
from ...text import count, listing, number, one_format, percent, verb, with_interval
from ...verdicts.verdict import TIER_LABELS, Verdict, Verdicts
from ..blocks import Bars, Json, Mark, Panel, Row, Section, Text, Whole
from ..briefing import Briefing
from ..claims import Claim
from ..colours import TIER_COLOURS
from ..wording.caveats import tier_rule
from ..wording.headlines import carriers_of
from ..wording.names import Names
from ..wording.reasons import NOT_MEASURED, UNMEASURED, gap_of, own_part, reason
from .all_numbers import narrow_grid, ranking_grid
from .which_way import effect_entry

DETAIL = 46
OWN_KEY = "Its own: how much of what it tells no other column could."


def the_answer(briefing: Briefing) -> Section:
    bars, tally = _bars(briefing, briefing.shown, briefing.names), _tally(briefing)
    overall = briefing.overall_claim.text
    blocks = [
        replace(bars, only=("page", "html")),
        replace(plain_bars(briefing, briefing.shown), subtitle=overall, only=("present", "deck")),
        _for_a_reviewer(briefing, bars),
        Text(overall, only=("workbook", "terminal")),
        Text(briefing.skill_sentence, only=("workbook", "terminal")),
        *(Text(each.message, each, only=("workbook",)) for each in briefing.warnings),
        *(Text(sentence, quiet=True, only=("page",)) for sentence in briefing.basis),
        narrow_grid(briefing),
        replace(ranking_grid(briefing), only=("workbook",)),
    ]
    claims = [briefing.headline_claim, briefing.overall_claim, briefing.skill_claim, tally]
    return Section("The answer", briefing.headline, blocks, _json(briefing), claims=claims)


def _bars(briefing: Briefing, shown: Sequence[Verdict], names: Names) -> Bars:
    """A row for each of `shown`. The rest share rows: other drivers, stand-ins, No evidence and the unmeasured."""
    judged, by_share, drawn = briefing.verdicts, briefing.by_share, {verdict.name for verdict in shown}
    rest = [verdict for verdict in judged.ranking if verdict.name not in drawn]
    groups = (
        ("Others", "more driver", [v for v in rest if v.tier != "none" and not v.stands_in_for]),
        ("Stand-ins", "stand-in", [v for v in rest if v.stands_in_for]),
        (TIER_LABELS["none"], "column", [v for v in rest if v.tier == "none" and v.measured]),
        (NOT_MEASURED, "column", [v for v in rest if not v.measured]),
    )
    parts = [*([verdict] for verdict in shown), *(group for *_, group in groups if group)]
    bars = [_own_bar(briefing, verdict, names) for verdict in shown]
    bars += [_shared_bar(briefing, *each, names) for each in groups if each[2]]
    rows, marks = zip(*bars, strict=True)
    if by_share:
        percents = _percents(judged)
        figures = [f"{total}%" if (total := sum(percents[v.name] for v in part)) else "<1%" for part in parts]
    else:
        written = one_format(mark.end for mark in marks)
        figures = [written(mark.end) * (at < len(shown)) for at, mark in enumerate(marks)]
    figured = [r._replace(figures=(text * (r.group != NOT_MEASURED),)) for r, text in zip(rows, figures, strict=True)]
    return Bars(
        "tiers", _tally(briefing).text, briefing.tier_key, ranking_grid(briefing).table, figured, [Panel(list(marks))],
        "Share of what is explained" if by_share else briefing.importance_axis, by_share, ("Share" * by_share,),
        whole=Whole(judged.skill, *briefing.explained) if by_share and judged.has_skill else None,
    )  # fmt: skip


def _for_a_reviewer(briefing: Briefing, bars: Bars) -> Bars:
    """With the rule for the tiers, and each driver's own part."""
    if not briefing.leading:
        return replace(bars, key=f"{briefing.skill_sentence} {bars.key}", only=("deck",), appendix=True)
    own = ["" if (part := own_part(verdict)) is None else f"{part:.0%}" for verdict in briefing.shown]
    rows = [row._replace(figures=(*row.figures, "".join(own[at : at + 1]))) for at, row in enumerate(bars.rows)]
    key = f"{tier_rule(briefing.study, briefing.verdicts)} {OWN_KEY} {bars.key}"
    return replace(bars, rows=rows, headings=(*bars.headings, "Its own"), key=key, only=("deck",), appendix=True)


def _tally(briefing: Briefing) -> Claim:
    leading, target = briefing.leading, briefing.names.target_in_title
    if not leading:
        return Claim("tally", f"No driver of {target} can be told from noise", numbers={"drivers": 0})
    high = [verdict for verdict in leading if verdict.tier == "high"]
    text, numbers = f"{count(len(leading), 'driver')} of {target}", {"drivers": float(len(leading))}
    if high and briefing.by_share:
        share = sum(_percents(briefing.verdicts)[verdict.name] for verdict in high)
        which = verb(high, "the strongest holds", f"the {len(high)} High ones hold")
        which = verb(high, "it holds", "they hold") if high == leading else which
        return Claim(
            "tally", f"{text}: {which} {share}% of what is explained", numbers={**numbers, "share": share / 100}
        )
    tiers = Counter(verdict.tier for verdict in leading)
    sizes = listing([f"{tiers[tier]} {name}" for tier, name in TIER_LABELS.items() if tier in tiers])
    return Claim("tally", f"{text}: {sizes}", numbers=numbers)


def plain_bars(briefing: Briefing, shown: Sequence[Verdict]) -> Bars:
    """For an audience, who never saw the families: each goes by the member that carries it."""
    names = briefing.plain_names
    rows = list((bars := _bars(briefing, shown, names)).rows)
    for at, verdict in enumerate(shown):
        first, *others = carriers_of(verdict, briefing.study, briefing.evidence.effects)
        if first != verdict.name and not verdict.stands_in_for:
            related = count(len(verdict.columns) - 1, "related column")
            detail = fitted_listing([*map(names.brief, others)], DETAIL - 5) if others else related
            rows[at] = rows[at]._replace(detail=f"with {detail}")
    return replace(bars, rows=rows)


def _own_bar(briefing: Briefing, v: Verdict, names: Names) -> tuple[Row, Mark]:
    name, group = names.short(v.name), TIER_LABELS[v.tier] if v.measured else NOT_MEASURED
    shares, scores = (v.share, v.share_low, v.share_high), (v.importance, v.low, v.high)
    if v.tier == "none":
        hover = "{}: {} ({} to {})".format(name, *map(number, scores))
    else:
        hover = f"{name}: a share of {with_interval(*shares, percent)}."
        hover += "" if (own := own_part(v)) is None else f" Of what it tells, {own:.0%} is its own."
    sizes, colour = shares if briefing.by_share else scores, TIER_COLOURS[v.tier]
    mark = Mark(*sizes, "unstable" * v.unstable, colour, hollow=bool(v.stands_in_for), hover=hover)
    return Row(name, detail=detail_of(briefing, v, names), group=group), mark


def _shared_bar(briefing: Briefing, heading: str, noun: str, group: list[Verdict], names: Names) -> tuple[Row, Mark]:
    """It has no interval."""
    first, value = group[0], sum(v.share for v in group) if briefing.by_share else 0.0
    listed = [names.short(name, 30) for v in group for name in (v.columns if first.tier == "none" else [v.name])]
    row = Row(count(len(listed), noun), (), fitted_listing(listed, DETAIL), heading)
    if len(group) == 1:
        row = Row(names.short(first.name), (), detail_of(briefing, first, names) * bool(first.stands_in_for), heading)
    colour, hover = TIER_COLOURS["none" if first.tier == "none" else "low"], f"{heading}: {row.detail or row.name}"
    return row, Mark(value, value, value, "", colour, hollow=bool(first.stands_in_for), hover=hover)


def detail_of(briefing: Briefing, verdict: Verdict, names: Names) -> str:
    """Whom it stands in for. Else the members that carry a family, unless its name already lists just those."""
    if followed := [names.said(name, 32) for name in verdict.stands_in_for]:
        return f"stands in for {fitted_listing(followed, 32)}"
    if 0 < len(verdict.confirmed) < len(verdict.columns):
        return "through " + fitted_listing([names.said(column, 32) for column in verdict.confirmed], DETAIL - 8)
    if len(verdict.columns) == 1 or names.short(verdict.name) == joined_name(map(names.short, verdict.columns)):
        return ""
    return fitted_listing([names.short(column, 24) for column in briefing.verdicts.strongest_members(verdict)], DETAIL)


def fitted_listing(names: list[str], room: int, most: int = 12) -> str:
    """As many names as fit."""
    lines = (listing(names, shown) for shown in range(min(len(names), most), 1, -1))
    return next(
        (line for line in lines if len(line) <= room), names[0] + f" and {len(names) - 1} more" * bool(names[1:])
    )


def _percents(judged: Verdicts) -> dict[str, int]:
    """Whole percents that sum to 100, the same on every chart. No evidence is rounded as one, under its first name."""
    tiered, others = judged.in_tier("high", "medium", "low"), judged.in_tier("none")
    exact = 100 * np.array([*(v.share for v in tiered), sum(v.share for v in others)])
    whole = np.floor(exact).astype(int)
    whole[np.argsort(whole - exact, kind="stable")[: round(exact.sum()) - whole.sum()]] += 1
    first = [verdict.name for verdict in (*tiered, *(v for v in others if v.measured))]
    return defaultdict(int, zip(first, whole.tolist(), strict=False))


def _json(briefing: Briefing) -> Json:
    study, judged, data = briefing.study, briefing.verdicts, dataset(briefing.study)
    rows, notes = rows_seen(study), {note.family.name: note.why for note in briefing.evidence.families}
    ranking = [
        {
            **verdict_entry(verdict),
            "note": notes.get(verdict.name) if verdict.measured else UNMEASURED,
            "reason": reason(verdict, judged, briefing.names) or None,
            "members": [_member_entry(member) for member in judged.members_of(verdict)],
            "effect": effect_entry(briefing, column) if (column := briefing.speakers.get(verdict.name)) else None,
            "twins": {name: list(judged.twins[name]) for name in verdict.confirmed if name in judged.twins},
            "gap_at_most": gap_of(verdict, briefing.names),
        }
        for verdict in judged.ranking
    ]
    return {
        "target": study.settings.target,
        "task": data.outcome.task,
        "model": study.settings.to_dict()["fitted" if judged.of_a_model else "model"],
        "intervals": "resampling the rows" if judged.of_a_model else "refits",
        "target_scale": data.outcome.scale,
        "rows": rows,
        "sampled_from": data.available_rows if rows < data.available_rows else None,
        "metric": data.skill_metric.key,
        "skill": {"value": judged.skill, "low": judged.skill_low, "high": judged.skill_high},
        "skill_ahead": judged.skill_ahead,
        "headline": briefing.headline,
        "min_samples_leaf": judged.leaf or None,
        "excluded": dict(data.excluded),
        "ranking": ranking,
        "worth_a_look": list(judged.worth_a_look),
        "order_is_close": judged.order_is_close,
    }


def _member_entry(verdict: Verdict) -> Json:
    figures = {key: getattr(verdict, key) for key in ("importance", "low", "high", "tier", "held", "measured")}
    return {"name": verdict.name, "columns": list(verdict.columns), **figures, "unstable": verdict.unstable}


def verdict_entry(verdict: Verdict) -> Json:
    return {
        **_member_entry(verdict),
        **{key: getattr(verdict, key) for key in ("share", "share_low", "share_high")},
        "own": verdict.own._asdict(),
        "confirmed": list(verdict.confirmed),
        "stands_in_for": list(verdict.stands_in_for),
        "why_not": verdict.why_not,
        "carried_by": list(verdict.carried_by),
        "at_most": verdict.at_most if verdict.why_not else None,
    }
