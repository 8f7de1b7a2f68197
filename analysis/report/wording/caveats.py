"""How far to trust the answer, in sentences."""

from collections import defaultdict
from collections.abc import Sequence

from ...checks.finding import Finding
from ...study.columns import carried
from ...study.dataset import ROLE_REASONS, dataset
from ...study.prepared import prepared
from ...study.study import Study
from ...study.time_at_risk.at_risk import OTHER_ENDS
from ...text import percent, verb, with_interval
from ...verdicts.verdict import HIGH_SHARE, MEDIUM_SHARE, Verdicts
from ..claims import Claim
from . import about_a_model
from .names import Names

NOT_CAUSE = "Importance is not cause: it shows what predicts the outcome, not what would happen if you changed it."
NO_EVIDENCE = '"No evidence" is not "no effect": these data could not tell the column from noise.'
BY_TIME = {
    "blocks": "The model is tested on whole stretches of time that it has not seen, from all over the period.",
    "forward": "The model is tested on the latest rows. A forest cannot follow a trend beyond what it has seen, so "
    "the tiers leave out steady growth or decline.",
}


def tier_rule(study: Study, judged: Verdicts) -> str:
    """The rule that was used."""
    rule = f"High is at least {percent(HIGH_SHARE)} of the strongest driver, and Medium at least {MEDIUM_SHARE:.0%}. "
    if study.settings.methods.confirms and not judged.of_a_model:
        return rule + "No evidence means that the rows show no clear part of its own, given the drivers."
    rule += "High also takes very clear evidence, without which a driver is Medium. " * judged.sure_highs
    return rule + "No evidence means that the model does not clearly get worse when the column is shuffled."


def skill_claim(judged: Verdicts, names: Names) -> Claim:
    if judged.has_skill:
        part = with_interval(judged.skill, judged.skill_low, judged.skill_high, explained)
        text = f"These columns explain {part} of {names.variation}, on unseen rows."
        text = f"On these rows, the model explains {part} of {names.variation}." if judged.of_a_model else text
    elif judged.leading:
        text = f"These columns do not clearly predict {names.target} row by row, but its average differs with some."
    else:
        rows = "these rows" if judged.of_a_model else "rows it has not seen"
        text = f"On {rows}, the model is not clearly better than a constant guess, so no tiers are given."
    return Claim("skill", text, numbers={"skill": judged.skill, "low": judged.skill_low, "high": judged.skill_high})


def explained(skill: float) -> str:
    """Never all or nothing by rounding alone."""
    return f"{skill:.1%}" if 0 < skill < 0.01 or 0.99 < skill < 0.9995 else f"{skill:.0%}"


def closing_sentences(judged: Verdicts) -> list[str]:
    both = [about_a_model.NOT_CAUSE, about_a_model.NO_EVIDENCE] if judged.of_a_model else [NOT_CAUSE, NO_EVIDENCE]
    return both[: 1 + bool(judged.in_tier("none"))]


def time_sentences(study: Study, judged: Verdicts) -> list[str]:
    """Of how the model is tested."""
    if model := study.settings.fitted:
        together = "the groups of rows" if study.settings.group_by else "stretches of time"
        return [
            about_a_model.BASIS.format(
                model.name, "the rows" if prepared(study).splitter.clusters is None else together
            )
        ]
    if study.settings.time_by is None:
        return []
    sentence, ahead = BY_TIME[study.settings.time_split], judged.skill_ahead
    if study.settings.time_split == "blocks" and ahead is not None:
        result = f"explains {explained(ahead)} of" if ahead > 0 else "does no better than a constant guess on"
        sentence += f" Fitted on earlier rows only, it {result} the latest ones."
    return [sentence]


def basis_sentences(study: Study, names: Names) -> list[str]:
    """One line for each way in which the rows or the target were not taken as they came."""
    settings, lines = study.settings, []
    if dataset(study).outcome.scale == "log":
        lines.append(f"Shares are for {names.target} on a log scale, where ratios count. Its averages are plain ones.")
    for link in study.table.links:
        before = f" Only rows with {link.join.dated_by} before {link.join.cutoff} count." * bool(link.join.cutoff)
        lines.append(link.sentences[0] + before)
    if (key := settings.fill_down) is not None:
        what = f"Values of {names.listed(down)} are" if (down := carried(study)) else "No column has values to be"
        lines.append(f"{what} carried down to the other rows of each {names.said(key, 48)}.")
    lines += _time_at_risk(study, names)
    if settings.weight_by is not None:
        lines.append(f"Rows are weighted by {names.said(settings.weight_by, 48)}, in shares and in averages.")
    return lines


def _time_at_risk(study: Study, names: Names) -> list[str]:
    settings, data = study.settings, dataset(study)
    target, watch = names.brief(settings.target), data.outcome.watch
    if settings.exposure is not None:
        return [f"Each figure is a rate: the sum of {target} over the sum of {names.brief(settings.exposure)}."]
    if watch is None:
        return []
    lines = [f"Each figure is the chance{names.unit}. The event is “{data.outcome.classes[1]}” in {target}."]
    if lost := int(watch.lost.sum()):
        lines[0] += f" Rows whose watch ended sooner ({lost:,}) count for as long as it lasted."
    if data.outcome.classes[0] == OTHER_ENDS:
        lines.append(
            f"Any other value of {target} only ends the watch, so chances are as if no other event could occur."
        )
    return lines


def known_rows_note(study: Study, names: Names, what: str) -> str:
    """For an answer that cannot count a row for just a part of the horizon."""
    data = dataset(study)
    if not data.outcome.watch or data.available_rows == len(data.counted_rows):
        return ""
    return (
        f"{what} counts only the rows whose outcome{names.unit} is known, weighted to stand for their like. So a "
        "figure can differ a little from the drivers' own charts."
    )


def stability_sentences(judged: Verdicts, names: Names) -> list[str]:
    strong = judged.in_tier("high", "medium") if judged.has_skill else []
    reruns = "resamples of the rows" if judged.of_a_model else "reruns on other rows"
    if shaky := [verdict.name for verdict in strong if verdict.unstable]:
        return [f"Less certain: {names.listed(shaky)} changed tier in over a fifth of the {reruns}."]
    if not strong:
        return []
    held = min(verdict.held for verdict in strong)
    share = f"every {reruns.replace('s ', ' ', 1)}" if held == 1 else f"at least {percent(held)} of the {reruns}"
    return [f"Each High and Medium tier held in {share}."]


def unranked_sentence(columns: str, why: str) -> str:
    """A column that splits or weighs the rows is in use, though it is no driver."""
    return f"{'Not ranked' if why in ROLE_REASONS.values() else 'Left out'}: {columns} ({why})."


def left_out_sentences(study: Study, judged: Verdicts, findings: Sequence[Finding], names: Names) -> list[str]:
    """One for each reason, unless a finding or the line on weights already gives it."""
    said = {name for finding in findings if finding.code == "identifier" for name in finding.columns}
    by_reason = defaultdict(list)
    for name, why in dataset(study).excluded.items():
        if name not in said and name not in (study.settings.weight_by, study.settings.exposure):
            by_reason[why].append(name)
    lines = [unranked_sentence(names.listed(columns, 6), why) for why, columns in by_reason.items()]
    if unmeasured := [verdict.name for verdict in judged.ranking if not verdict.measured]:
        are = verb(unmeasured, "it is", "they are")
        lines.append(f"Cannot be measured, as in held-out rows {are} constant or new: {names.listed(unmeasured)}.")
    return lines
