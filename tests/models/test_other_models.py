"""Pages, titles, footers and checks follow from what a learner declares, and the charts agree with each other."""

import numpy as np
import pandas as pd
import pytest
from page_driving import charts, picker, press, says, study_in, visit
from page_driving import open_app as open_app
from planted import drivers_table, normal_columns, study_of
from sklearn.neighbors import KNeighborsRegressor

from whatmatters.analysis.checks.fit import check_overfit
from whatmatters.analysis.importance.assessment import assessment
from whatmatters.analysis.importance.noisy_copy import copy_experiment
from whatmatters.analysis.modelling.fitting import main_fit, main_problem
from whatmatters.analysis.modelling.leaf_size import with_leaf_size
from whatmatters.analysis.modelling.learners import LEARNERS
from whatmatters.analysis.report.charts.family_charts import family_bars
from whatmatters.analysis.report.wording import chart_footers, leads
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.report.wording.opinions import opinion_note
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.settings import MODELS
from whatmatters.analysis.verdicts.disagreement import disagreements, ranks
from whatmatters.analysis.verdicts.second_opinion import second_opinion
from whatmatters.components.widgets import chart_frame

FRAME = drivers_table(300)


def words_of(chart):
    return " ".join(part.text for part in (chart.layout.title, *chart.layout.annotations)).replace("<br>", " ")


def all_words(app):
    texts = [each.value for each in (*app.markdown, *app.caption)] + [each.proto.body for each in app.get("html")]
    return " ".join([text for text in texts if "<style" not in text] + [*map(words_of, charts(app))]).lower()


@pytest.mark.parametrize("model", MODELS)
def test_a_learner_has_just_what_it_declares(model):
    study, learner = study_of(FRAME, model=model), LEARNERS[model]
    X = main_problem(study).X_test

    def moves(**change):
        return not np.array_equal(main_fit(study).model(X), main_fit(study.changed(**change)).model(X))

    assert moves(trees=5) == moves(max_features=0.3) == learner.has_trees
    assert moves(min_samples_leaf=30) == learner.has_leaves
    assert (main_fit(study).impurity is not None) == learner.has_impurity


def test_with_a_linear_model_no_page_speaks_of_a_forest(open_app):
    app = open_app(study_of(FRAME, model="linear", min_samples_leaf=None), "Model")
    assert not {"Trees", "max_features"} & {widget.label for widget in (*app.number_input, *app.selectbox)}
    for page in ("Model", "Importance", "Groups"):
        said = all_words(visit(app, page)).replace("there is no leaf size to tune", "")
        assert "linear model" in said
        assert [word for word in ("forest", "leaf", "impurity", "three") if word in said] == []
    assert "linear" not in words_of(charts(app)[0])
    picker(app, "Refit without").set_value(["twin"]).run()
    assert study_in(press(app, "Keep them out")).settings.min_samples_leaf is None


def test_the_blend_is_tuned_as_a_forest_and_says_so(open_app):
    study = study_of(FRAME)
    app = open_app(study, "Model")
    assert "random forest · leaf size 8" in words_of(charts(app)[0])
    assert "the report uses the forest and additive model together" in all_words(app)
    assert "forest and additive model · leaf size 8" in chart_footers.footer(study)
    assert {"Trees", "max_features"} <= {widget.label for widget in (*app.number_input, *app.selectbox)}


def test_boostings_usual_leaf_is_never_called_recommended(open_app):
    study = study_of(FRAME.assign(y=FRAME["y"] + 4 * np.random.default_rng(1).normal(size=300)), model="boosting")
    app = open_app(study.changed(min_samples_leaf=2), "Model")
    [slider] = [each.proto for each in app.get("bidi_component") if each.proto.component_name == "live_slider"]
    assert '"recommended": null' in slider.json
    [finding] = check_overfit(study, assessment(study_in(app)), 18)
    assert finding.remedy.label == "Use the usual leaf size"
    assert "recommended" not in all_words(app)


@pytest.mark.parametrize(
    ("model", "others"),
    [
        ("blend", ["Extra trees", "Gradient boosting", "Linear model"]),
        ("linear", ["Random forest", "Extra trees", "Gradient boosting"]),
        (KNeighborsRegressor(), ["Random forest", "Extra trees", "Gradient boosting", "Linear model"]),
    ],
)
def test_the_second_opinion_is_of_the_other_kinds(model, others, monkeypatch):
    monkeypatch.setattr("whatmatters.analysis.verdicts.second_opinion.verdicts", lambda study, run: study)
    study = study_of(FRAME.head(99), model=model)
    (_, own), *rest = second_opinion(study).items()
    assert (own.settings.model, [label for label, _ in rest]) == (study.settings.model, others)
    assert "same test for all" in opinion_note(study)
    assert "same test" not in opinion_note(study.changed(guesses=2))


def test_importance_says_how_many_it_draws_and_counts_them_all(open_app):
    frame, random = normal_columns(["a", "b"], 150)
    flags = pd.DataFrame(random.random((150, 28)) < 0.3).add_prefix("flag ")
    study = study_of(frame.join(flags).assign(y=frame["a"] + random.normal(size=150)), min_samples_leaf=1, trees=8)
    app, found = open_app(study, "Importance"), assessment(study)
    fooled = (found.impurity.drop(list(found.probes)) <= found.impurity[list(found.probes)].max()).sum()
    assert fooled > 20 and says(app, f"above {fooled} of 30 real columns")
    assert "The 20 strongest of 30 columns" in words_of(charts(app)[0])


@pytest.mark.parametrize(
    ("values", "blamed"), [((1, 0.9, 0), True), ((0.1, 1, 0.9), False), ((0.2, 0.1, 1), False), ((1, 0.3, 0.3), True)]
)
def test_a_twin_is_blamed_only_for_a_gap_that_it_would_make(values, blamed):
    study = study_of(FRAME)
    table = pd.DataFrame([values, (1, 1, 1)], ["strong", "medium"], ["Impurity", "Permutation", "Drop-column"])
    assert (disagreements(study, assessment(study), table)["cause"].item() == "a correlated twin") == blamed


@pytest.mark.parametrize(("leader", "cause"), [("strong", "the leader has a twin"), ("noise", "no clear cause")])
def test_a_column_rises_by_drop_column_where_a_twin_sinks_the_leader(leader, cause):
    study = study_of(FRAME)
    table = pd.DataFrame([(1, 0.1), (0.2, 1)], [leader, "medium"], ["Permutation", "Drop-column"])
    causes = leads.causes_table(disagreements(study, assessment(study), table), Names(study)).set_index("column")
    assert causes.at["medium", "cause"] == cause
    assert ("Dropping strong costs little, as twin" in causes.at["medium", "evidence"]) == (leader == "strong")


def test_leaves_that_cost_much_of_the_score_are_called_too_large(open_app):
    study = study_of(FRAME, min_samples_leaf=None)
    best = assessment(with_leaf_size(study, QUIET))
    app = open_app(study.changed(min_samples_leaf=70), "Model")
    assert says(app, "too large") and says(app, f"against {best.test_score:.3f} at leaf {best.leaf}")
    assert not says(open_app(study, "Model"), "too large")


@pytest.mark.parametrize(("model", "ignored"), [("boosting", True), ("forest", False)])
def test_the_experiment_says_when_the_model_ignores_the_copy(model, ignored):
    copied = copy_experiment(study_of(FRAME, model=model), QUIET, "medium", 0)
    assert ("ignores the copy" in leads.copy_title(copied)) == ignored


def test_ties_make_no_move_and_equal_moves_are_all_named():
    tied = pd.DataFrame({"Impurity": [9, 1, 2, 3], "Permutation": [5, 0, 0, 0]}, [*"abcd"])
    assert leads.ranks_title(ranks(tied)) == "Impurity and permutation give the same order"
    crossed = tied.assign(Permutation=[5, 3, 2, 1])
    assert leads.ranks_title(ranks(crossed)) == "From impurity to permutation, b and d move most: 2 places each"


def test_one_leaf_size_says_nothing_of_growing_leaves():
    means = pd.DataFrame({1: [0.2, 0.1], 5: [0.3, 0.1]}, ["a", "b"])
    assert leads.importance_curve_title(means, "test") == "On test rows, a stays first as the leaves grow"
    assert leads.importance_curve_title(means[[1]], "test") == "On test rows, a is first at the one leaf size so far"


def test_a_negative_bar_has_its_value():
    study = study_of(FRAME)
    importance = pd.DataFrame({"family": "pair", "column": [None, "strong", "twin"], "importance": [0.4, 0.3, -0.02]})
    chart = family_bars(importance, assessment(study).metric, "", None, Names(study))
    assert [text.strip() for text in chart.spec["data"][1]["text"]] == ["0.400", "0.300", "−0.020"]


@pytest.mark.parametrize("preview", [False, True])
def test_a_previews_csv_is_marked(preview, monkeypatch):
    study, saved = study_of(FRAME, max_rows=200), []
    importance = pd.DataFrame({"family": "pair", "column": [None, "strong"], "importance": [0.4, 0.3]})
    footer = chart_footers.working_footer(study, preview=preview)
    monkeypatch.setattr(chart_frame, "plot", lambda *_: None)
    monkeypatch.setattr(chart_frame.st, "download_button", lambda _, data, name, *a, **k: saved.extend([data(), name]))
    chart_frame.draw(family_bars(importance, assessment(study).metric, footer, None, Names(study)), "families")
    assert (b"PREVIEW from 200 of 300 rows" in saved[0]) == preview
    assert saved[1] == ("families-preview.csv" if preview else "families.csv")
