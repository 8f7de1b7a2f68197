"""A study that an earlier release saved, on a file that it read differently."""

import json

import numpy as np
import pandas as pd

from whatmatters.analysis.saved import TierMove, load_study, study_json
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import read_table

SHOPS = pd.DataFrame(np.random.default_rng(0).integers(100, 900, (40, 4)))
BODY = SHOPS.to_csv(index=False, header=False)


def saved_earlier(table, **settings):
    document = json.loads(study_json(Study(table, Settings(**settings))))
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


def test_a_scale_that_is_read_anew_on_the_same_values():
    full = answers(["Disagree", "Neutral", "Agree"])
    saved = saved_earlier(full, target="x0")
    assert saved.applied_to(full)[1] == saved.why_moved([], full) == []
    assert "reads view in order" in saved.why_moved([TierMove("view", "low", "high")], full)[0]
    short = answers(["Strongly disagree", "Neutral", "Agree", "Strongly agree"])
    assert "nobody chose" in saved_earlier(short, target="view").applied_to(short)[1][0]


def test_top_boxes_are_set_aside_where_the_order_is_gone():
    saved = saved_earlier(answers(["Low", "Medium", "High"]), target="view", top_boxes=1, exclude=["x0"])
    study, notes = saved.applied_to(answers(["Bus", "Tram", "Ferry"]))
    assert (study.settings.top_boxes, study.settings.exclude) == (None, ("x0",))
    assert "no top boxes" in notes[-1]
