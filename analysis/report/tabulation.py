"""A briefing's numbers and settings as tables."""

from collections.abc import Sequence

import pandas as pd

from ..modelling.learners import learner_of
from ..modelling.recipe import max_features
from ..study.dataset import dataset
from ..study.prepared import REFITS, rows_seen
from ..study.splits import describe_split
from ..text import one_format
from ..verdicts.tiers import TIER_LABELS, Verdict, Verdicts
from .bars import UNMEASURED
from .briefing import Briefing
from .caveats import TIER_RULE
from .reasons import reason

SCORES = ("Importance", "From", "To", "Of its own")
SHARES = ("Share", "Tier held")
# For a `rounded` table.
PRINTED = {**dict.fromkeys(SCORES, "%.3f"), "Share": "%.1f%%", "Tier held": "%.0f%%"}


def ranking_table(briefing: Briefing, judged: Sequence[Verdict] = ()) -> pd.DataFrame:
    credited = briefing.verdicts.has_skill
    rows = [
        (
            briefing.name(v.name),
            TIER_LABELS[v.tier] if v.measured else UNMEASURED,
            v.share if credited and v.measured else None,
            *((v.importance, v.low, v.high) if v.measured else (None,) * 3),
            v.own.value if credited and v.measured else None,
            v.held if v.measured else None,
            reason(v, briefing.names),
            ", ".join(v.columns),
        )
        for v in judged or briefing.verdicts.ranking
    ]
    table = pd.DataFrame(rows, columns=["Driver", "Tier", "Share", *SCORES, "Tier held", "Note", "Columns"])
    return table.astype(dict.fromkeys([*SCORES, *SHARES], float))


def members_table(briefing: Briefing) -> pd.DataFrame | None:
    """Families' members and multi-selects' options, each shuffled alone."""
    judged = briefing.verdicts
    members = [member for verdict in judged.ranking for member in judged.members_of(verdict)]
    return ranking_table(briefing, members)[["Driver", "Tier", *SCORES[:3], "Tier held"]] if members else None


def rounded(table: pd.DataFrame) -> pd.DataFrame:
    """Shares become percents. Adding zero turns a rounded −0.000 into 0.000."""
    figures = {name: (table[name] * (100 if name in SHARES else 1)).round(3) + 0.0 for name in PRINTED if name in table}
    return table.assign(**figures)


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    texts = {
        name: ["" if pd.isna(value) else (PRINTED[str(name)] % value).replace("-", "−") for value in values]
        for name, values in rounded(table).items()
        if name in PRINTED
    }
    return table.assign(**{str(name): values for name, values in texts.items()})


def ranking_key(briefing: Briefing) -> str:
    return (
        f"Share: its part of what the model explains. {briefing.importance_axis}, with a 95% interval. Of its own: the "
        f"same for just the part that no other column predicts. Tier held: in how many of {REFITS} refits. {TIER_RULE}"
    )


def effects_table(briefing: Briefing) -> pd.DataFrame:
    rows = [
        (briefing.name(driver), curve.column, *band)
        for driver, curve in briefing.curves_by_driver.items()
        for band in curve.table().itertuples(index=False)
    ]
    return pd.DataFrame(rows, columns=["Driver", "Column", "Band", "Rows", "Observed", "From", "To", "Adjusted"])


def opinion_table(briefing: Briefing, opinions: dict[str, Verdicts]) -> pd.DataFrame:
    """Each model's skill, then its tier for each driver."""
    names = [verdict.name for verdict in briefing.verdicts.ranking]
    table = {"Driver": ["Variation explained", *map(briefing.name, names)]}
    written = one_format([max(judged.skill, 0) for judged in opinions.values()], percents=True)
    for model, judged in opinions.items():
        tiers = {verdict.name: TIER_LABELS[verdict.tier] for verdict in judged.ranking}
        table[model] = [written(max(judged.skill, 0)), *(tiers[name] for name in names)]
    rows = list(zip(*(table[model] for model in opinions), strict=True))[1:]
    agreeing = [f"{row[1:].count(row[0])} of {len(row) - 1}" for row in rows]
    return pd.DataFrame({**table, "Others that agree": ["", *agreeing]})


def settings_table(briefing: Briefing) -> list[tuple[str, str | float]]:
    study = briefing.study
    settings, data, learner = study.settings, dataset(study), learner_of(study.settings.model)
    forest: list[tuple[str, str | float]] = [
        ("Leaf size" if settings.min_samples_leaf else "Leaf size (recommended)", briefing.verdicts.leaf),
        ("Trees", settings.trees),
        ("max_features", max_features(settings, data.outcome)),
    ]
    families = "chosen by hand" if settings.families is not None else f"suggested at {settings.family_threshold:g}"
    return [
        ("Table", study.table.name),
        ("Rows used", rows_seen(study)),
        ("Rows in the table", len(study.table.frame)),
        ("Target", settings.target),
        ("Task", data.outcome.task + ", on a log scale" * (data.outcome.scale == "log")),
        *([("Weights", settings.weight_by)] if settings.weight_by is not None else []),
        ("Split", describe_split(settings)),
        ("Model", learner.label),
        *forest[: 3 if learner.leaf_from else int(learner.has_leaves)],
        ("Refits", REFITS),
        ("Importance metric", data.skill_metric.label),
        ("Tiers set by", "share" if settings.size_by == "share" else "importance"),
        ("Families", families),
        ("Seed", settings.seed),
        ("Data fingerprint", study.table.fingerprint[:16]),
    ]


def settings_text(briefing: Briefing) -> list[tuple[str, str]]:
    return [(name, f"{value:,}" if name.startswith("Rows") else str(value)) for name, value in settings_table(briefing)]
