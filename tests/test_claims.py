"""Every claim of the answer, the effects and what to fix first, recomputed from the rows of many seeded tables."""

from dataclasses import replace
from functools import cache
from inspect import getmembers, isfunction

import numpy as np
import pandas as pd
import pytest
from claim_checks import check_of, claims_of, kinds_borne_out, of_the_answer
from claim_checks.pivot_rows import Rows
from planted import study_of

from whatmatters.analysis.report.briefing import Briefing

SEEDS = range(8)
STEPS = ["Strongly disagree", "Disagree", "Agree", "Strongly agree"]
WAYS = np.array(["Bus", "Ferry", "Train"])


@cache
def briefing_of(seed):
    """Every shape of effect. The seed chooses the size, the kind of outcome, the weights and the wording."""
    random = np.random.default_rng(seed)
    n = int(random.integers(300, 700))
    x, hump, bowl = random.normal(size=(3, n))
    step, ticks, flag = random.integers(4, size=n), random.random((n, 3)) < 0.4, random.random(n) < 0.4
    shop = random.choice(5, n, p=[0.4, 0.3, 0.2, 0.085, 0.015])
    frame = pd.DataFrame(
        {
            "NetIncome": np.where(random.random(n) < 0.1, np.nan, x * 10.0 ** random.integers(-2, 5)),
            "hump": hump,
            "bowl": (bowl * 9).round(),
            "liked": np.array(STEPS)[step],
            "travel": [";".join(WAYS[row]) or None for row in ticks],
            "OverTime": np.where(flag, "Yes", "No"),
            "shop": np.array(list("abcde"))[shop],
            "plan": np.where(x + random.normal(size=n) > 0, "gold", "basic"),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(300, size=n), "D"),
        }
    )
    y = 2 * x * (-1) ** seed - 2 * abs(hump) + 2 * abs(bowl) + step + 2 * ticks[:, 1] + 2 * flag + shop
    y += random.normal(size=n) - 2.2 * (-1) ** seed * (frame["plan"] == "gold")
    settings = {"effects_for": list(frame), "families": {}, "trees": 6, "shuffles": 2}
    if seed % 3 == 1:
        y = np.where(y > np.quantile(y, 0.7), "yes", "no")
        settings |= {"rows_are": "staff", "outcome_words": "leave"} if seed % 2 else {}
    if seed % 4 == 2:
        frame["weight"], settings["weight_by"] = random.uniform(0.5, 2, n), "weight"
    if seed == 0:
        frame["total"] = 3 * y
    if seed == 3:
        frame["desk"] = pd.Categorical([f"d{at % (n // 6)}" for at in range(n)])
        settings |= {"effects_for": list(frame), "exclude": ["desk"]}
    if seed == 5:
        frame = frame.assign(**{f"item{at}": random.binomial(4, 0.3 + at / 10, n) + 1 for at in range(4)})
        y = y / 4 + frame["item0"] + frame["item3"]
    return Briefing.of(study_of(frame.assign(y=y), **settings))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_rows_bear_out_every_claim(seed):
    assert {"overall", "skill", "size"} <= kinds_borne_out(briefing_of(seed))


def test_the_tables_reach_every_kind():
    kinds = {name for name, check in getmembers(of_the_answer, isfunction) if check.__module__.endswith("the_answer")}
    reached = {claim.kind for seed in SEEDS for claim in claims_of(briefing_of(seed))}
    assert {kind for kind in kinds if not kind.startswith("_")} <= reached


@pytest.mark.parametrize(
    ("kind", "falsified"),
    [
        ("trend", lambda claim: replace(claim, text=claim.text.replace("rate rises", "rate falls"))),
        ("extremes", lambda claim: replace(claim, bands=claim.bands[::-1])),
        ("size", lambda claim: replace(claim, text=claim.text.replace(" have ", " have 1"))),
        ("overall", lambda claim: replace(claim, text=claim.text.replace(" is ", " is 1"))),
    ],
)
def test_a_false_claim_is_caught(kind, falsified):
    briefing = briefing_of(4)
    claim = next(claim for claim in claims_of(briefing) if claim.kind == kind)
    with pytest.raises(AssertionError):
        check_of(kind)(falsified(claim), Rows.of(briefing))
