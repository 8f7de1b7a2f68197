"""The settings behind the results, and how the file was read."""

import json
from dataclasses import asdict

import pandas as pd

from ...modelling.learners import learner_of
from ...modelling.recipe import max_features
from ...study.dataset import dataset
from ...study.prepared import REFITS, rows_seen
from ...study.related.join_notes import key_in_words
from ...study.splitting.splits import describe_split
from ...study.time_at_risk.time_units import written_time
from ..blocks import Grid, Section, Text
from ..briefing import Briefing
from ..wording.about_a_model import RESAMPLING
from ..wording.caveats import unranked_sentence

HEADER = ["Setting", "Value"]
KEY = "To rerun this study, export its Python script or its study.json, which hold every setting."


def settings_used(briefing: Briefing) -> Section:
    """The workbook has them in words first, then as `analyze` and `read_table` take them."""
    settings = briefing.study.settings.to_dict()
    exact = [
        (f"{call}: {name}", value if isinstance(value, str | float | int) else json.dumps(value, ensure_ascii=False))
        for call, values in (("analyze", settings), ("read_table", asdict(briefing.study.table.requested)))
        for name, value in values.items()
        if value is not None
    ]
    joins = [link.to_dict() for link in briefing.study.table.links]
    words = pd.DataFrame(settings_text(briefing), columns=HEADER, dtype=object)
    blocks = [
        Grid("Settings", words, title="The settings behind these results", key=KEY, only=("deck", "html")),
        Grid(
            "Settings",
            pd.DataFrame([*settings_table(briefing), *exact], columns=HEADER, dtype=object),
            only=("workbook",),
        ),
    ]
    return Section("Settings", "", blocks, {"settings": settings, "joins": joins}, appendix=True)


def how_it_was_read(briefing: Briefing) -> Section:
    left_out = [unranked_sentence(name, why) for name, why in dataset(briefing.study).excluded.items()]
    return Section("How the file was read", "", [*map(Text, [*briefing.study.table.notes, *left_out])], appendix=True)


def settings_table(briefing: Briefing) -> list[tuple[str, str | float]]:
    study = briefing.study
    settings, data, learner = study.settings, dataset(study), learner_of(study.settings.model_in_use)
    leaf = "Leaf size" if settings.min_samples_leaf else f"Leaf size ({learner.default_leaf})"
    trees = [("Trees", settings.trees), ("max_features", max_features(settings, data.outcome))]
    watch = data.outcome.watch
    families = "chosen by hand" if settings.families is not None else f"suggested at {settings.family_threshold:g}"
    return [
        ("Table", study.table.name),
        *(("Joined", f"{link.table.name}, on {key_in_words(link.join.on)}") for link in study.table.links),
        ("Rows used", rows_seen(study)),
        ("Rows in the table", len(study.table.frame)),
        ("Target", settings.target),
        ("Task", data.outcome.task + ", on a log scale" * (data.outcome.scale == "log")),
        *([("Exposure", settings.exposure)] if settings.exposure is not None else []),
        *([("Duration", str(settings.duration)), ("Horizon", written_time(watch.horizon))] if watch else []),
        *([("Weights", settings.weight_by)] if settings.weight_by is not None else []),
        *([("Split", describe_split(settings))] if learner.refits else []),
        ("Model", learner.label),
        *([(leaf, briefing.verdicts.leaf)] if learner.has_leaves else []),
        *(trees if learner.has_trees else []),
        ("Refits", REFITS) if learner.refits else ("Intervals", f"{RESAMPLING}; the model is not refitted"),
        ("Importance metric", data.skill_metric.label),
        ("Tiers set by", "share" if settings.size_by == "share" else "importance"),
        ("Families", families),
        ("Seed", settings.seed),
        ("Data fingerprint", study.table.fingerprint[:16]),
    ]


def settings_text(briefing: Briefing) -> list[tuple[str, str]]:
    return [(name, f"{value:,}" if name.startswith("Rows") else str(value)) for name, value in settings_table(briefing)]
