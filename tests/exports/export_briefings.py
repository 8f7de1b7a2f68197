"""Small briefings that the export tests share. Each is computed once."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from whatmatters.analysis import read_table
from whatmatters.analysis.checks.finding import Finding
from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame

FORMULA, TAG, QUOTES, JAPANESE = "=1+1", "</script><script>", 'a"""\'\\n$x', "年齢"
LEVELS = ("=2+2", "<r>a&b</r>", "{=3+3}", "mailto:a")
TITLE = '<script>"""\n\\ \x01 {{ 7 * 7 }}'
FILE_NAME = '=<b>"\x02\udce9.csv'
STEM = "Thinking of your last stay, how satisfied were you with the"
QUICK = {"trees": 8, "min_samples_leaf": 5, "shuffles": 3}


@cache
def odd_file():
    """With -999 for gaps, so that the reading options matter."""
    rng = np.random.default_rng(0)
    size, age, level = rng.normal(size=300), rng.normal(size=300), rng.choice(LEVELS, 300)
    frame = pd.DataFrame(
        {
            FORMULA: size,
            TAG: level,
            QUOTES: age + rng.normal(size=300) * 0.3,
            JAPANESE: age,
            "noise": np.where(rng.random(300) < 0.1, -999, rng.normal(size=300)),
            "y": 2 * size + 4 * (level == LEVELS[0]) - 2 * age + rng.normal(size=300) * 0.5,
        }
    )
    return frame.to_csv(index=False, sep=";").encode()


@cache
def odd():
    """Awkward names everywhere, a family, a sample and a warning."""
    table = read_table(odd_file(), name=FILE_NAME, separator=";", missing=["-999"])
    names = {"noise": "@noise\x03\n<i>"}
    briefing = Briefing.of(Study(table, Settings(target="y", title=TITLE, display_names=names, max_rows=280, **QUICK)))
    return with_findings(briefing, Finding("leak", "warning", f"{FORMULA} may leak", f"{TAG} is suspect.", (FORMULA,)))


@cache
def no_skill():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"a": rng.normal(size=120), "b": rng.normal(size=120), "y": rng.choice(["no", "yes"], 120)})
    return _of(frame)


@cache
def one_date():
    days = np.random.default_rng(2).integers(0, 600, 200)
    frame = pd.DataFrame({"day": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"), "y": days > 300})
    return _of(frame)


@cache
def crowded():
    """Thirty drivers with long names, and many long findings."""
    briefing, long = odd(), "A question from a survey that goes on and on, with WIDE WORDS, number"
    weakest = briefing.verdicts.ranking[-1]
    figures = {"importance": 0.01, "share": 0.002, "share_low": 0.001, "share_high": 0.003, "tier": "low"}
    more = [replace(weakest, name=f"{long} {n}", **figures) for n in range(27)]
    ranking = (*briefing.verdicts.ranking[:-1], *more, weakest)
    effect = briefing.evidence.effects[FORMULA]
    effects = {**briefing.evidence.effects, **{v.name: replace(effect, driver=v.name, column=v.name) for v in more}}
    evidence = replace(briefing.evidence, verdicts=replace(briefing.verdicts, ranking=ranking), effects=effects)
    findings = [Finding("leak", "warning", f"{long} {n} may leak", f"{long} {n}. " * 4) for n in range(12)]
    return with_findings(Briefing(briefing.study.changed(drivers=30, title=long * 2), evidence), *findings)


@cache
def survey_table():
    """The food and the beds matter alike, but only the food is rated poorly."""
    rng = np.random.default_rng(3)
    moods = {"food": 2.3, "beds": 3.9, "pool": 2.4, "lift": 3.6, "view": 3.5}
    frame = pd.DataFrame({item: np.clip(np.round(rng.normal(mood, 1, 400)), 1, 5) for item, mood in moods.items()})
    frame["hour"] = rng.permutation(400) % 20
    return frame.assign(y=frame["food"] + frame["beds"] + np.cos(frame["hour"] / 2) + rng.normal(0, 0.5, 400))


@cache
def survey():
    """With the questions as labels."""
    labels = {item: f"{STEM} {item}?" for item in list(survey_table())[:5]}
    table = replace(table_from_frame(survey_table()), labels=labels)
    return Briefing.of(Study(table, Settings(target="y", **QUICK)))


def with_findings(briefing, *findings):
    return replace(briefing, evidence=replace(briefing.evidence, findings=(*findings, *briefing.evidence.findings)))


def _of(frame):
    return Briefing.of(Study(table_from_frame(frame), Settings(target="y", **QUICK)))


ALL = (odd, no_skill, one_date, crowded, survey)
