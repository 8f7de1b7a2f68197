"""Explore's "Who?": groups against planted rules, the check of the predictions, and the tab."""

import json

import numpy as np
import pandas as pd
import pytest
from claim_checks import check_of
from claim_checks.pivot_rows import Rows
from page_driving import charts, says, study_in
from page_driving import open_app as open_app
from planted import drivers_table, odd_tables, study_of

from whatmatters.analysis.explore.groups.who import groups, halves, meets
from whatmatters.analysis.explore.scores import row_list, score_check
from whatmatters.analysis.explore.scores.row_scores import Unseen
from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.sections.further import section_of
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.report.wording.rule_words import rule_in_full
from whatmatters.analysis.running.run import QUIET

STEPS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def customers(seed=0, n=2000):
    random, ways = np.random.default_rng(seed), np.array(["Bus", "Ferry", "Train"])
    frame = pd.DataFrame(
        {
            "customer_id": [f"C{at:05}" for at in range(n)],
            "plan": random.choice(["monthly", "yearly", "trial"], n),
            "months": random.integers(50, size=n),
            "spend": np.where(random.random(n) < 0.15, np.nan, random.random(n)),
            "shop": random.choice(list("abcdef"), n),
            "liked": random.choice(STEPS, n),
            "travel": [";".join(ways[row]) or None for row in random.random((n, 3)) < 0.4],
            "joined": pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(730, size=n), "D"),
        }
    )
    return frame, random


def checked_section(study, topic, answer):
    section = section_of(study, topic, answer, Names(study, as_words=True))
    rows = Rows.of(Briefing(study, None))
    for claim in section.claims:
        check_of(claim.kind)(claim, rows)
    json.dumps(section.json, allow_nan=False)
    return section


RULES = {
    "plan is monthly and months is under 10": lambda f: (f.plan == "monthly") & (f.months < 10),
    "months is 20 to 29": lambda f: f.months.between(20, 29),
    "spend is missing and plan is not trial": lambda f: f.spend.isna() & (f.plan != "trial"),
    "shop is b or e and spend is 0.6 or more": lambda f: f.shop.isin(["b", "e"]) & (f.spend >= 0.6),
    "liked is Agree or Strongly agree and travel includes Ferry": lambda f: (
        f.liked.isin(STEPS[3:]) & f.travel.str.contains("Ferry")
    ),
    "joined is before 2022-06-01": lambda f: f.joined < "2022-06-01",
}


@pytest.mark.parametrize(("at", "rule"), list(enumerate(RULES)))
def test_a_planted_rule_leads_in_words_that_a_filter_bears_out(at, rule):
    frame, random = customers()
    inside, settings = RULES[rule](frame), {"weight_by": "weight"} if at % 3 == 1 else {}
    y = inside * 3 + random.normal(size=len(frame)) if at % 2 else random.random(len(frame)) < 0.1 + 0.7 * inside
    study = study_of(frame.assign(y=y, weight=random.uniform(0.5, 2, len(frame))), **settings)
    found = groups(study)
    first, *_ = checked_section(study, "who", found).json["who"]
    assert set(first["rule"].split(" and ")) == set(rule.split(" and "))
    assert first["rows"] == inside.sum() > first["unseen"]["rows"]
    assert first["low"] < (3 if at % 2 else 0.8) < first["high"]
    assert sum(group.is_high for group in found.groups) == 1
    lows = [meets(study, group.conditions, np.arange(len(frame))) for group in found.groups[1:]]
    assert all((a & b).sum() <= min(a.sum(), b.sum()) / 2 for i, a in enumerate(lows) for b in lows[:i])


def test_a_table_with_no_pattern_has_no_groups():
    for seed in range(6):
        frame, random = customers(seed, 600)
        y = [random.random(600) < 0.04, random.lognormal(0, 2, 600)][seed % 2]
        study = study_of(frame.assign(y=y))
        section = checked_section(study, "who", groups(study))
        assert section.json["who"] == []
        assert section.lead.startswith("No group")


def test_luck_that_a_group_of_rows_shares_is_no_pattern():
    random = np.random.default_rng(0)
    clinic = np.repeat(np.arange(40), 40)
    frame = pd.DataFrame(random.normal(size=(40, 6))[clinic]).add_prefix("x")
    frame = frame.assign(clinic=clinic, y=random.normal(size=40)[clinic] + random.normal(size=len(clinic)))
    assert groups(study_of(frame, exclude=["clinic"])).groups
    study = study_of(frame, group_by="clinic")
    assert not groups(study).groups
    assert not set.intersection(*(set(clinic[rows]) for rows in halves(study)))


def test_a_pattern_in_the_searched_half_alone_is_dropped():
    frame, random = customers()
    frame["y"] = random.normal(size=len(frame))
    searched, unseen = halves(study_of(frame))
    for rows, expected in ((searched, []), (np.r_[searched, unseen], ["plan is trial"])):
        lifted = frame.assign(y=frame.y + (frame.index.isin(rows) & (frame.plan == "trial")))
        assert [rule_in_full(g.conditions) for g in groups(study_of(lifted)).groups if g.is_high] == expected


@pytest.mark.parametrize("frame", odd_tables().values(), ids=list(odd_tables()))
def test_odd_tables_get_an_answer(frame):
    study = study_of(frame)
    assert section_of(study, "who", groups(study), Names(study)).lead


@pytest.mark.parametrize(
    ("said", "words"),
    [(lambda p: p, "means about what it says"), (np.sqrt, "run too high"), (lambda p: p[::-1], "within chance")],
)
def test_the_check_tells_true_chances_from_false(said, words, monkeypatch):
    random = np.random.default_rng(len(words))
    chances = random.random(3000) ** 2
    study = study_of(pd.DataFrame({"x": chances, "y": random.random(3000) < chances}))
    monkeypatch.setattr(score_check, "unseen_scores", lambda *_: Unseen(said(chances), np.arange(3000)))
    section = section_of(study, "score_check", score_check.score_check(study), Names(study))
    assert words in " ".join(claim.text for claim in section.claims)


@pytest.mark.parametrize("as_classes", [False, True])
def test_the_rows_bear_out_the_check(as_classes):
    frame = drivers_table(300).assign(weight=np.linspace(1, 3, 300))
    study = study_of(frame.assign(y=frame.y > 1) if as_classes else frame, weight_by="weight")
    assert len(checked_section(study, "score_check", score_check.score_check(study)).claims) == 3


def test_no_condition_is_there_only_to_rule_out_a_stray_row():
    frame, random = customers(n=1200)
    inside = (frame.plan == "monthly") & (frame.months < 8)
    frame["y"], frame["state"] = inside | (random.random(1200) < 0.03), random.choice(list("ABCDEFGHIJ"), 1200)
    stray = np.intersect1d(np.flatnonzero(inside), halves(study_of(frame))[0])[0]
    frame.loc[inside & (frame.state == "A"), "state"] = "B"
    frame.loc[stray, ["y", "state"]] = False, "A"
    found = groups(study_of(frame))
    assert {each.column for each in found.groups[0].conditions} == {"plan", "months"}


def test_the_tab_lists_searches_explains_and_scores(open_app):
    frame, random = customers(n=400)
    frame["y"] = random.random(400) < 0.1 + 0.7 * (frame.plan == "monthly")
    app = open_app(study_of(frame), "Explore")

    def show(view):
        app.session_state["question"], app.session_state["who-view"] = "Who?", view
        return app

    assert len(charts(show("Groups").run())) == 1
    assert says(app, "where plan is monthly")
    app.toggle[0].set_value(True)
    assert study_in(show("Rows").run()).settings.who
    listed = app.dataframe[0].value
    assert listed["Prediction"].is_monotonic_decreasing
    assert listed["Main reason"].str.startswith("plan is monthly (+").all()
    app.text_input[0].set_value("c00007")
    [bars] = charts(show("Rows").run())[0].data
    [row] = app.dataframe[0].value.itertuples()
    assert row.customer_id == "C00007"
    assert sum(bars.x[:-1]) == pytest.approx(row.Prediction, abs=0.005)
    trials = row_list.listed_rows(study_in(app), QUIET, "id", "TRIAL")
    assert trials.tolist() == frame.index[frame.plan == "trial"].tolist()
    by_outcome = frame.y[row_list.listed_rows(study_in(app), QUIET, "highest actual", "")]
    assert by_outcome.is_monotonic_decreasing and len(by_outcome) == len(frame)

    new = frame.drop(columns="y").head(30).iloc[:, ::-1].assign(shop=["z"] * 4 + ["a"] * 26)
    for rows, words in ((new.drop(columns="plan"), 'lack "plan"'), (new, "30 rows scored")):
        show("New rows").run().file_uploader[0].set_value(("new.csv", rows.to_csv(index=False).encode(), "text/csv"))
        show("New rows").run()
        assert says(show("New rows").run(), words)
    assert app.warning[0].value.startswith("4 of 30 rows")
    assert app.dataframe[0].value["customer_id"].tolist() == new["customer_id"].tolist()
