"""A study that an earlier release saved, on a file that it read differently."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from whatmatters.analysis import analyze
from whatmatters.analysis.saved import load_study, study_json
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import read_table
from whatmatters.analysis.tables.frames import taken_apart
from whatmatters.analysis.verdicts.tiers import verdicts

SHOPS = pd.DataFrame(np.random.default_rng(0).integers(100, 900, (40, 4)))
BODY = SHOPS.to_csv(index=False, header=False)


def saved_earlier(table, judged=None, **settings):
    document = json.loads(study_json(Study(table, Settings(**settings)), judged))
    del document["data"]["read_by"]
    return load_study(json.dumps(document))


def test_it_says_why_the_ranking_may_move():
    data = ("rating,a,b,c,d\n" + "".join(f"Good,{line}\n" for line in BODY.split()) + "Average,1,2,3,4").encode()
    then, now = read_table(data, footer_rows=1), read_table(data)
    saved = saved_earlier(then, target="d", exclude=["a"])
    study, notes = saved.applied_to(now)
    assert study.settings == saved.settings
    assert "now read differently" in notes[1]
    assert notes[1].endswith("It had 40 rows, and now has 41.")
    assert saved.applied_to(then)[1] == []
    assert len(load_study(study_json(Study(then, saved.settings))).applied_to(now)[1]) == 1


def test_choices_follow_the_columns_that_the_new_reading_renames():
    data = f"Rent,Staff,,Sales\n1,2,3,4\n{BODY}".encode()
    choices = {"exclude": ["1"], "gaps": {"2": ["4"]}, "families": {"size": ["2", "3"]}}
    study, notes = saved_earlier(read_table(data, header_row=2), target="4", **choices).applied_to(read_table(data))
    choices = {"exclude": ["Rent"], "gaps": {"Staff": ["4"]}, "families": {"size": ["Staff", "column 3"]}}
    assert study.settings == Settings(target="Sales", **choices)
    assert "4 → Sales" in notes[-2] and "follow them" in notes[-1]


def answers(levels):
    return read_table(SHOPS.add_prefix("x").assign(view=np.resize(levels, 40)).to_csv(index=False).encode())


QUICK = {"guesses": 2, "trees": 3, "min_samples_leaf": 3, "shuffles": 2}


def test_a_scale_that_is_read_anew_on_the_same_values():
    table = answers(["Strongly disagree", "Neutral", "Agree", "Strongly agree"])
    study = Study(table, Settings(target="view", **QUICK))
    four_steps = verdicts(study.changed(orders={"view": table.frame["view"].unique().tolist()}))
    for then, is_moved in ((four_steps, True), (verdicts(study), False)):
        saved = saved_earlier(table, then, target="view", **QUICK)
        assert saved.applied_to(table)[1] == []
        assert ["reads view in order" in note for note in saved.why_moved(verdicts(study), table)] == [True] * is_moved


TAGS = "Tag,Tag,y\n" + "a,b,1\nb,c,2\nc,,4\na,c,3\nb,a,7\na,,5\n" * 8
WATER = "water,water/well,water/tap,y\n" + "well,1,0,1\ntap,0,1,2\nwell tap,1,1,4\n" * 16


@pytest.mark.parametrize(
    ("text", "choices"),
    [(TAGS, {"target": "Tag (2)"}), (TAGS, {"target": "y", "exclude": ["Tag (2)"]}), (WATER, {"target": "water"})],
    ids=["repeat", "left out", "summary"],
)
def test_a_choice_keeps_a_column_that_is_now_part_of_a_multi_select(text, choices):
    now, truth = read_table(text.encode()), pd.read_csv(io.StringIO(text))
    saved = saved_earlier(taken_apart(now), **choices)
    study, notes = saved.applied_to(now)
    assert (now.frame.shape[1], study.settings, notes) == (truth.shape[1] - 1, saved.settings, [])
    assert study.table.frame.astype("str").fillna("").values.tolist() == truth.astype("str").fillna("").values.tolist()
    if choices["target"] == "water":
        assert analyze(now, **choices, **QUICK).to_dict()["target"] == "water"


def test_a_lone_value_that_was_taken_for_a_tick_is_set_against_the_blanks():
    then = answers(["Yes", "No", "No", "No"])
    now = answers(["Negative", "", "", ""])
    study, notes = saved_earlier(then, target="view", class_of_interest="Yes").applied_to(now)
    assert (study.settings.class_of_interest, dataset(study).outcome.values.mean()) == ("Negative", 0.25)
    assert "one value and blanks" in notes[-1]
    assert load_study(study_json(study)).applied_to(now)[0].table.fingerprint == study.table.fingerprint


def test_top_boxes_are_set_aside_where_the_order_is_gone():
    saved = saved_earlier(answers(["Low", "Medium", "High"]), target="view", top_boxes=1, exclude=["x0"])
    study, notes = saved.applied_to(answers(["Bus", "Tram", "Ferry"]))
    assert (study.settings.top_boxes, study.settings.exclude) == (None, ("x0",))
    assert "no top boxes" in notes[-1]
