"""What the second opinion found, in words and as a table."""

import pandas as pd

from ...study.study import Study
from ...text import listing, one_format
from ...verdicts.verdict import TIER_LABELS, Verdicts
from .names import Names


def opinion_sentence(opinions: dict[str, Verdicts]) -> str:
    own, *_ = opinions.values()
    high = {verdict.name for verdict in own.in_tier("high")}
    if not high:
        skilled = [model.lower() for model, judged in opinions.items() if judged.has_skill]
        return f"Clearly better than a constant guess: {listing(skilled) or 'none of the models'}."
    differing = [
        model.lower() for model, judged in opinions.items() if {v.name for v in judged.in_tier("high")} != high
    ]
    if not differing:
        return f"The High tier is the same under all {len(opinions)} models."
    return f"The High tier differs under {listing(differing)}. Weigh each opinion by how much that model explains."


def opinion_note(study: Study) -> str:
    """What the models' opinions are of."""
    if study.settings.fitted:
        return "The first is your model as it is. The others are ours, fitted on these rows with the same columns."
    if not study.settings.methods.confirms:
        return "Each model is refitted on the same splits."
    return (
        "Each model is refitted on the same splits, and divides the credit its own way. The rows confirm drivers by "
        "the same test for all, so agreement speaks for a driver's size, and is no further proof that it is real."
    )


def opinion_table(opinions: dict[str, Verdicts], ranked: Verdicts, names: Names) -> pd.DataFrame:
    """Each model's skill, then its tier for each driver."""
    drivers = [verdict.name for verdict in ranked.ranking]
    table = {"Driver": ["Variation explained", *map(names.full, drivers)]}
    written = one_format([max(judged.skill, 0) for judged in opinions.values()], percents=True)
    for model, judged in opinions.items():
        tiers = {verdict.name: TIER_LABELS[verdict.tier] for verdict in judged.ranking}
        table[model] = [written(max(judged.skill, 0)), *(tiers[name] for name in drivers)]
    rows = list(zip(*(table[model] for model in opinions), strict=True))[1:]
    agreeing = [f"{row[1:].count(row[0])} of {len(row) - 1}" for row in rows]
    return pd.DataFrame({**table, "Others that agree": ["", *agreeing]})
