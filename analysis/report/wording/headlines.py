"""The claims that open a report: what matters most, or what may be a leak, and the overall figure."""

from collections.abc import Mapping, Sequence

from ...collinearity.families import has_default_name
from ...study.settings import Family
from ...study.study import Study
from ...text import capital, count, listing, one_format, percent, verb
from ...verdicts.effects import Effect
from ...verdicts.verdict import Verdict, Verdicts
from ..claims import Claim
from .names import Names


def leak_claim(columns: Sequence[str], names: Names) -> Claim:
    check = f"check {verb(columns, 'it', 'them')} before trusting this ranking"
    text = f"{names.listed(columns, 3, 64)} may give away the answer for {names.target_spelled_out}: {check}"
    return Claim("likely_leak", opened(text), tuple(columns))


def carriers_of(verdict: Verdict, study: Study, effects: Mapping[str, Effect]) -> list[str]:
    """The members that a family is named by. A name that the user or the file gave it says more than they do."""
    is_named = not has_default_name(Family(verdict.name, verdict.columns)) and verdict.name not in study.table.summaries
    if is_named or verdict.name in dict(study.settings.display_names):
        return [verdict.name]
    return [name for name, effect in effects.items() if effect.driver == verdict.name] or [verdict.name]


def for_an_audience(names: Names, study: Study, judged: Verdicts, effects: Mapping[str, Effect]) -> Names:
    """Each family goes by the member that carries it."""
    return names.carried_by({verdict.name: carriers_of(verdict, study, effects)[0] for verdict in judged.ranking})


def ranking_claim(study: Study, judged: Verdicts, effects: Mapping[str, Effect], names: Names) -> Claim:
    target = names.target_spelled_out
    if not (high := [verdict for verdict in judged.leading if verdict.tier == "high"] or judged.leading[:1]):
        text = "No single column stands out for" if judged.has_skill else "These columns do not clearly predict"
        text = "The model does not clearly predict" if judged.of_a_model and not judged.has_skill else text
        return Claim("matter_most", f"{text} {target}")
    carriers = [carriers_of(verdict, study, effects) for verdict in high]
    if len(high) == 1:
        heads = [names.unfamilied(name) for name in carriers[0][:3]]
        heads += [count(len(carriers[0]) - 3, "related column")] * (len(carriers[0]) > 3)
    else:
        heads = [names.unfamilied(first) + " (and related)" * bool(others) for first, *others in carriers]
    most = 5 if sum(map(len, heads)) < 60 else 4
    text = f"{listing(heads, most)} {verb(heads, 'matters', 'matter')} most for {target}"
    text = f"The model of {target} relies most on {listing(heads, most)}" if judged.of_a_model else text
    if behind := next((verdict for verdict in judged.leading if verdict.name == judged.close_behind), None):
        text += f"; {names.unfamilied(carriers_of(behind, study, effects)[0])} may matter as much"
        text += f" as {heads[-1]}" * (len(high) > 1)
    elif judged.order_is_close:
        text += "; the order is close"
    return Claim("matter_most", opened(text), tuple(v.name for v in high), numbers={v.name: v.share for v in high})


def overall_claim(overall: float, rows: int, names: Names) -> Claim:
    figure = percent(overall) if names.is_chance and overall < 0.99 else one_format([overall], names.is_chance)(overall)
    all_rows = f"{rows:,} {names.rows}"
    text = f"Over all {all_rows}, {names.outcome} is {figure}."
    text = f"Overall, {figure} of the {all_rows} {names.they_do}." if names.they_do else text
    return Claim("overall", text, numbers={"rows": rows, "mean": overall})


def opened(text: str) -> str:
    """A name such as pH or q1 keeps its case."""
    first = text.split()[0].rstrip(",")
    return capital(text) if first.isalpha() and first.islower() and len(first) > 1 else text
