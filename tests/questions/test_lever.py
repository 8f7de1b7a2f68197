"""What if? finds a planted effect, says for which rows it holds, and says so where the rows cannot tell."""

import io
import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from claim_checks import check_of
from claim_checks.pivot_rows import Rows
from page_driving import charts, menu, open_app, says, study_in, visit  # noqa: F401
from planted import QUICK, normal_columns, odd_tables, study_of
from pptx import Presentation
from scipy.special import expit
from scipy.stats import ttest_ind

from whatmatters.analysis import InputError, analyze
from whatmatters.analysis.explore.levers import lever as module
from whatmatters.analysis.explore.levers.lever_levels import levels_of, lever_columns
from whatmatters.analysis.explore.questions import Unanswered, about_lever, attempt, check_questions
from whatmatters.analysis.report.render.powerpoint.deck import deck_bytes
from whatmatters.analysis.report.sections.further import section_of
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.saved import load_study, study_json
from whatmatters.analysis.tables import table_from_frame


def asked(frame, check=True, **settings):
    """The answer and its section, whose claims are recomputed from the rows."""
    study = study_of(frame, **{"lever": "offer", **settings})
    found, names = attempt(study, QUIET, *about_lever(study).args), Names(study, as_words=True)
    section = section_of(study, "lever", found, names)
    json.dumps(section.json, allow_nan=False)
    for claim in section.claims if check else ():
        check_of(claim.kind)(claim, Rows.of(SimpleNamespace(study=study, names=names, answers={"lever": found})))
    return found, section


def said(section):
    return " ".join([section.lead, *(block.text for block in section.texts)])


def offers(seed=0, rows=2000, pull=1.0, effect=2.0):
    """Those who spent little get the offer. It adds `effect`, and twice that for the new."""
    frame, random = normal_columns(["spent", "noise"], rows, seed)
    new, offer = random.integers(2, size=rows), (random.random(rows) < expit(-pull * frame["spent"])) * 1
    y = 4 * frame["spent"] + effect * offer * (1 + new) + random.normal(size=rows)
    return frame.assign(new=new, offer=offer, y=y), random


def holds(level, truth):
    return level.difference.low <= truth <= level.difference.high


def test_it_finds_the_effect_that_the_plain_gap_hides_and_for_whom_it_is_larger():
    found, section = asked(offers()[0], rows_are="customers")
    level = found.levels[1]
    assert level.plain.value < 0.5 and level.difference.value == pytest.approx(3, abs=0.2)
    assert [part.difference.value for part in found.for_whom.parts] == pytest.approx([2, 4], abs=0.25)
    assert section.lead.startswith("Other things equal, setting offer to yes, instead of no, raises")
    assert "larger where new is yes" in said(section) and "all 2,000 customers" in said(section)


@pytest.mark.parametrize("design", ["weights", "groups", "rate"])
def test_intervals_hold_the_truth_and_no_effect_is_seldom_called_one(design):
    held, called = [], []
    for seed in range(20):
        (frame, random), settings, truth = offers(seed, 600, effect=0), {}, 0.0
        if design == "weights":
            frame["w"], settings = np.where(frame["new"], 3, 1) * random.uniform(0.5, 1.5, 600), {"weight_by": "w"}
            frame["y"] += seed % 2 * 2 * frame["offer"] * frame["new"]
            truth = seed % 2 * 2 * np.average(frame["new"], weights=frame["w"])
        elif design == "groups":
            shop = random.integers(20, size=600)
            luck = random.normal(size=20)[shop]
            frame["offer"] = (random.random(600) < expit(luck - 0.5 * frame["spent"])) * 1
            frame["shop"], frame["y"], settings = pd.Categorical(shop), frame["y"] + luck, {"group_by": "shop"}
        else:
            frame["y"] = random.random(600) < expit(frame["spent"] - 1)
        found, _ = asked(frame, **settings)
        held.append(holds(found.levels[1], truth))
        called += [found.levels[1].is_clear or found.for_whom is not None] * (not truth)
    assert np.mean(held) >= 0.85 and sum(called) <= 2


def test_columns_that_confound_only_together_are_held_equal():
    frame, random = normal_columns(["a", "b"], 3000)
    both = np.tanh(frame["a"]) * np.tanh(frame["b"])
    frame["offer"] = random.random(3000) < expit(2 * both + 0.4 * frame["a"])
    level = asked(frame.assign(y=4 * both + frame["b"] + random.normal(size=3000)))[0].levels[1]
    assert level.plain.value > 0.8 and abs(level.difference.value) < 0.15


def experiment(rows=3000):
    frame, random = normal_columns(list("abcdef"), rows)
    frame["offer"] = random.choice(["Letter", "No letter", "Voucher"], rows)
    frame["visit"] = (random.random(rows) < 0.2 + 0.2 * (frame["offer"] == "Voucher")) * 1
    return frame.assign(y=frame["visit"] * random.gamma(4, 5, rows))


def test_an_experiment_gets_welchs_comparison_and_its_other_outcome_is_named():
    frame = experiment()
    found, section = asked(frame)
    welch = ttest_ind(*(frame["y"][frame["offer"] == arm] for arm in ("Voucher", "No letter")), equal_var=False)
    assert found.randomised and found.levels[found.reference].label == "No letter"
    assert found.levels[2].difference[1:] == pytest.approx(tuple(welch.confidence_interval()), abs=0.005)
    assert "Visit looks like another outcome" in said(section) and "look randomised" in said(section)
    assert asked(frame, after_lever=["visit"])[0].offered == {}


@pytest.mark.parametrize("name", ["visits_after", "amount", "copy"])
def test_a_column_that_seems_to_come_after_is_offered_and_still_held_equal(name):
    frame, random = offers()
    luck = random.normal(size=len(frame))
    frame[name] = {"visits_after": frame["offer"] + luck, "amount": frame["offer"] * np.exp(luck)}.get(name, frame["y"])
    found, section = asked(frame)
    assert list(found.offered) == [name] and name in found.held_equal and "Caution" in said(section)
    marked, _ = asked(frame, after_lever=[name])
    assert marked.levels[1].difference == found.otherwise.difference and holds(marked.levels[1], 3)


@pytest.mark.parametrize("kind", ["number", "category"])
def test_a_column_made_from_the_lever_is_offered_with_the_figure_without_it(kind):
    frame, random = offers(pull=0)
    if kind == "number":
        frame["offer"] = frame["offer"] * 10 + random.random(len(frame))
        frame["made"] = (0.17 * frame["offer"]).round(2)
    else:
        frame["made"] = frame["offer"].map({0: "a", 1: "b"}) + random.choice(list("uvwxyz"), len(frame))
    found, section = asked(frame)
    assert found.offered == {"made": "lever"} and "cannot tell" in section.lead and "repeat each" in said(section)
    assert found.otherwise.difference.value == pytest.approx(3, abs=0.4)
    assert (f"between {found.otherwise.label} and" in said(section)) == (kind == "number")


def test_where_few_rows_overlap_it_says_which_and_where_none_do_it_cannot_tell():
    frame, random = offers(rows=3000, effect=0)
    frame["offer"] = frame["new"] * (random.random(3000) < 0.5)
    frame["y"] += 5 * frame["offer"]
    found, section = asked(frame)
    assert holds(found.levels[1], 5) and found.levels[1].holds_for == pytest.approx(frame["new"].sum(), rel=0.1)
    assert found.levels[1].mostly[:2] == ("new", "1") and section.lead.startswith("For 1,")
    found, section = asked(frame.assign(offer=frame["spent"] > 0.3))
    assert "the rows cannot tell" in section.lead and section.json["lever"]["levels"][1]["difference"] is None


def test_a_number_gets_bands_and_a_rate_gets_points_and_a_count():
    frame, random = normal_columns(["size"], 4000)
    frame["offer"] = (20 + 3 * frame["size"] + 8 * random.normal(size=4000)).round(1)
    frame["y"] = np.where(random.random(4000) < expit(frame["size"] - 0.08 * frame["offer"] + 1), "yes", "no")
    found, section = asked(frame, rows_are="customers", outcome_words="leave")
    differences = [level.difference.value for level in found.levels[1:]]
    assert found.levels[0].label.startswith("under") and differences[-1] < differences[0] < 0
    assert " points (" in section.lead and "fewer who leave" in said(section)


def test_an_exposure_is_summed_for_the_total():
    frame, random = offers(rows=4000)
    frame["years"] = random.gamma(2, 1, 4000)
    frame["y"] = random.poisson(frame["years"] * (np.exp(0.3 * frame["spent"]) + 0.5 * frame["offer"]))
    found, section = asked(frame, check=False, exposure="years")
    assert holds(found.levels[1], 0.5) and "per year" in section.lead
    assert section.json["lever"]["levels"][1]["total"] == pytest.approx(0.5 * frame["years"].sum(), rel=0.2)


def test_a_rare_level_of_a_huge_table_keeps_its_rows(monkeypatch):
    monkeypatch.setattr(module, "MOST_ROWS", 2000)
    frame, random = offers(1, rows=20_000, effect=0)
    frame["offer"] = (random.random(20_000) < expit(-4 - 0.5 * frame["spent"])) * 1
    level = asked(frame.assign(y=frame["y"] + frame["offer"]))[0].levels[1]
    assert holds(level, 1) and level.difference.high - level.difference.low < 0.4 and level.holds_for == 20_000


@pytest.mark.parametrize(
    ("levels", "reference"),
    [
        (["Treated", "Control", "No reply"], "Control"),
        (["Yes", "No internet service", "No"], "No"),
        ([5, -5, 0], "0"),
        (["B", "A"], "A"),
        (["small", "regular+aide", "regular+aide", "regular"], "regular"),
        (["Sent", None], "(missing)"),
        (["red", "green", "green"], "green"),
    ],
)
def test_the_reference_is_where_nothing_was_done(levels, reference):
    study = study_of(pd.DataFrame({"offer": levels * 20, "y": np.linspace(0, 1, 20 * len(levels))}))
    found = levels_of(study, QUIET, "offer")
    assert found.labels[found.usual_reference] == reference


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lever": "ofer"}, 'Did you mean "offer"'),
        ({"lever": "y"}, "is the target"),
        ({"lever": "offer", "after_lever": ["offer"]}, "cannot also come after"),
        ({"lever": "offer", "after_lever": ["nose"]}, 'Did you mean "noise"'),
        ({"lever": "offer", "lever_reference": "2"}, "no level"),
        ({"lever": "new", "group_by": "new"}, "splits the rows"),
        ({"after_lever": ["noise"]}, "need a lever"),
    ],
)
def test_a_choice_that_cannot_be_used_gets_a_message(settings, message):
    with pytest.raises(InputError, match=message):
        check_questions(study_of(offers(rows=100)[0], **settings), QUIET)


@pytest.mark.parametrize("name", odd_tables())
def test_an_odd_table_gets_an_answer_or_a_reason(name):
    frame = odd_tables()[name].head(600)
    for lever in lever_columns(study_of(frame))[:2]:
        found, section = asked(frame, check=False, lever=lever)
        assert "nan" not in said(section).split() and (isinstance(found, Unanswered) or section.figures)


def test_the_choices_follow_the_study():
    frame = offers(rows=100)[0]
    study = study_of(frame, lever="offer", after_lever=["noise"], lever_reference=1)
    saved, settings = load_study(study_json(study)), study.settings
    renamed = saved.applied_to(table_from_frame(frame.rename(columns={"offer": "Offer", "noise": "Noise"})))[0].settings
    assert (renamed.lever, renamed.after_lever, renamed.lever_reference) == ("Offer", ("Noise",), "1")
    assert settings.retargeted("noise").after_lever == () == settings.retargeted("offer").after_lever
    assert settings.limited_to({"y", "noise"}).lever_reference is None


def test_the_report_has_it_though_the_lever_is_in_a_family():
    frame = offers(rows=500)[0]
    report = analyze(frame, "y", **QUICK, lever="offer", families={"both": ["offer", "spent"]})
    entry = report.to_dict()["lever"]
    assert (entry["column"], entry["reference"]) == ("offer", "0")
    assert [level["observed"] for level in entry["levels"]] == pytest.approx(list(frame.groupby("offer")["y"].mean()))
    assert entry["levels"][1]["low"] < 3 < entry["levels"][1]["high"]
    titles = [slide.shapes.title.text for slide in Presentation(io.BytesIO(deck_bytes(report.briefing))).slides]
    assert report.to_dict()["answers"]["lever"].removesuffix(".") in titles


def test_the_tab_takes_the_offer_and_adds_the_answer_to_the_report(open_app):  # noqa: F811
    app = open_app(study_of(offers(rows=400)[0].rename(columns={"noise": "calls_after"})))

    def shown():
        app.session_state["question"] = "What if?"
        return visit(app, "Explore")

    menu(shown(), "Column to change").set_value("offer")
    [button] = [each for each in shown().button if each.label == "Mark as coming after"]
    button.click()
    assert len(charts(shown())) == 1 and study_in(app).settings.lever is None
    app.toggle[0].set_value(True)
    assert says(shown(), "Not held equal") and study_in(app).settings.after_lever == ("calls_after",)
    app.toggle[0].set_value(False)
    assert says(shown(), "Not held equal") and study_in(app).settings.after_lever == ()


def test_few_rows_are_not_called_alike_and_a_plain_comparison_has_no_caution_about_what_it_holds_equal():
    frame, random = normal_columns(list("abc"), 60)
    frame = frame.assign(offer=["no", "no", "no", "yes"] * 15, y=random.normal(size=60))
    found, section = asked(frame.assign(copy=frame["y"] * 2))
    assert found.randomised and "with only 15 rows" in said(section)
    assert "alike" not in said(section) and "Caution" not in said(section)


def test_levels_over_which_another_column_drifts_do_not_look_randomised():
    # Each level alone is within 2.9 standard errors of the rest, and the drift is 3.6.
    frame, _ = normal_columns(["a", "b", "y"], 1500)
    frame["offer"] = np.arange(1500) % 5
    frame["a"] += 0.066 * frame["offer"] - frame.groupby("offer")["a"].transform("mean")
    assert not asked(frame)[0].randomised
