"""Each column's importance on training rows against test rows."""

import pandas as pd

from ...importance.assessment import assessment
from ...modelling.leaf_size import with_leaf_size
from ...running.run import QUIET
from ...text import number
from ..blocks import Bars, Mark, Panel, Row, Section
from ..briefing import Briefing
from ..colours import MID_BLUE, ORANGE
from ..wording import chart_footers, leads
from ..wording.abridging import abridged

MOST_BARS = 12


def train_and_test(briefing: Briefing) -> Section | None:
    if (model := briefing.study.settings.fitted) and model.trained_on is None:
        return None
    study = with_leaf_size(briefing.study, QUIET)
    assessed = briefing.names.relabelled(assessment(study))
    order, probes = assessed.strongest(MOST_BARS), len(assessed.probes)
    short = abridged(order, 44)

    def side(heading: str, values: pd.DataFrame, colour: str) -> Panel:
        spans = values.loc[order].agg(["mean", "min", "max"], axis=1).to_numpy().tolist()
        return Panel([Mark(a, b, c, colour=colour, hover=f"{heading}: {number(a)}") for a, b, c in spans], heading)

    key = (
        f"One {assessed.learner.noun}, with {assessed.metric.label} {number(assessed.train_score)} on training "
        f"rows and {number(assessed.test_score)} on test rows. Means over shuffles of each column alone; "
        "lines span them."
    )
    key += chart_footers.drawn_of(len(order) - probes, len(assessed.order) - probes) + short.key()
    key += " Those marked as noise are random, and show what nothing looks like." * bool(probes)
    rows = [Row(short.rests[name] + " (noise)" * (name in assessed.probes)) for name in order]
    numbers = pd.DataFrame({"train": assessed.train.mean(axis=1), "test": assessed.test.mean(axis=1)}).reset_index()
    bars = Bars(
        "train-and-test", leads.agreement_title(assessed), key, numbers, rows,
        [side("Test rows", assessed.test, MID_BLUE)], leads.importance_axis(assessed.metric),
        second=side("Training rows", assessed.train, ORANGE),
    )  # fmt: skip
    footer = chart_footers.working_footer(study, preview=briefing.preview)
    return Section("Train against test", "", [bars], appendix=True, footer=footer)
