"""Every page, on samples and on odd tables, without a browser."""

import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from page_driving import charts, error_follows, menu, picker, poll_from, press, says, study_in, upload, visit
from page_driving import open_app as open_app
from planted import drivers_table, odd_tables, study_of
from streamlit import config, context

from whatmatters.analysis import analyze
from whatmatters.analysis.importance.assessment import assessment
from whatmatters.analysis.modelling import learners
from whatmatters.analysis.modelling.leaf_size import with_leaf_size
from whatmatters.analysis.running.run import QUIET, Run
from whatmatters.analysis.saved import study_json
from whatmatters.analysis.study.columns import column, steps_of
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.starting import first_study
from whatmatters.analysis.tables import read_table, table_from_frame
from whatmatters.analysis.text import number
from whatmatters.components.shell import PAGES
from whatmatters.components.widgets.escaping import literal


@pytest.mark.parametrize("name", odd_tables())
def test_odd_tables_get_a_chart_on_every_page(open_app, name, monkeypatch):
    monkeypatch.setattr(learners.estimators, "BOOSTING_ROUNDS", 3)
    # Threads only slow such small fits, and `analyze` meets these tables with threads and all refits.
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    for module in ("study.prepared", "explore.segments"):
        monkeypatch.setattr(f"whatmatters.analysis.{module}.REFITS", 4)
    # A seed of its own, so that no other test finds these few refits in the cache.
    app = open_app(study_of(odd_tables()[name], trees=4, min_samples_leaf=None, seed=404))
    assert charts(app) == []
    for page in list(PAGES)[1:]:
        figures = charts(visit(app, page))
        # Explore has a sentence and no chart where there is nothing to find.
        assert figures or (page == "Explore" and any(each.value.startswith("**") for each in app.markdown))
        assert all(figure.layout.title.text and "target y" in figure.layout.annotations[-1].text for figure in figures)
    sections = {"Correlation": ("correlation_view", ["Dependence", "Experiment: copy a column"])}
    sections["Report"] = "section", ["How far to trust it", "Compare two", "Second opinion", "All the numbers"]
    for page, (key, tabs) in sections.items():
        for tab in tabs:
            app.session_state[key] = tab
            assert charts(visit(app, page))


@pytest.mark.parametrize("page", PAGES)
def test_without_a_table_each_page_offers_the_samples(open_app, page):
    app = open_app(None, page)
    assert charts(app) == []
    assert "Breast cancer" in [button.label for button in app.button]


def test_the_report_page_gives_analyzes_numbers(open_app):
    frame = drivers_table()
    tiers = charts(open_app(study_of(frame, min_samples_leaf=None), "Report"))[0]
    expected = analyze(frame, "y", trees=15).frame()
    tiered = expected["tier"] != "none"
    assert list(tiers.data[0].x) == pytest.approx([*expected["share"][tiered], expected["share"][~tiered].sum()])


def test_a_wide_table_shows_its_top_20_and_offers_the_rest(open_app):
    app = open_app(study_of(odd_tables()["more columns than rows"]), "Model")
    assert len(charts(app)[0].layout.yaxis.categoryarray) == 20 + 2
    app.toggle(key="all-boxes").set_value(True).run()
    assert len(charts(app)[0].layout.yaxis.categoryarray) == 60 + 2


def test_a_leak_is_removed_in_one_click_and_brought_back(open_app):
    app = open_app(study_of(drivers_table().assign(after=lambda frame: frame["y"] * 2)))
    next(button for button in app.button if button.label == "Leave out after").click().run()
    assert study_in(app).settings.exclude == ("after",)
    assert not any("give the answer away" in each.value for each in app.markdown)
    app.button(key="undo").click().run()
    assert any("after may give the answer away" in each.value for each in app.markdown)


def test_choices_survive_a_change_of_page_and_can_be_undone(open_app):
    app = open_app(study_of(drivers_table()), "Model")
    menu(app, "Metric").set_value("mae").run()
    assert "Rise in MAE" in charts(visit(visit(app, "Groups"), "Model"))[0].layout.xaxis.title.text
    app.button(key="undo").click().run()
    assert menu(app, "Metric").value == "r2"


def test_the_menu_of_samples_fits_the_table_and_keeps_a_saved_size(open_app):
    app = open_app(study_of(drivers_table().head(300), max_rows=123), "Model")
    sizes = menu(app, "Most rows to use")
    assert (sizes.options, sizes.value) == (["Choose for me", "Use all rows", "100", "123", "200"], 123)
    sizes.set_value(0).run()
    assert study_in(app).settings.max_rows is None
    app.button(key="undo").click().run()
    assert menu(app, "Most rows to use").value == 123


@pytest.mark.parametrize(
    ("key", "entered", "name", "expected"),
    [
        ("Seed", 7, "seed", 7),
        ("Metric", "mae", "metric", "mae"),
        ("Random probes", False, "probes", False),
        ("leaf", {"move": {"value": 3, "stamp": 0.5}}, "min_samples_leaf", 3),
    ],
)
def test_a_change_whose_callback_was_cut_short_is_applied_once(open_app, key, entered, name, expected):
    app = open_app(study_of(drivers_table()), "Model")
    space = app.session_state["workspace"]
    before = space.work.study
    # The state that a stopped callback leaves: Streamlit has the new value, and no longer sees it as a change.
    app.session_state[key] = entered
    app.run()
    assert space.work.study == before.changed(**{name: expected}) != before
    app.button(key="undo").click().run()
    app.run()
    assert space.work.study == before


def test_a_late_report_of_a_replaced_value_does_not_reverse_an_undo(open_app):
    app = open_app(study_of(drivers_table()), "Model")
    menu(app, "Metric").set_value("mae").run()
    late = poll_from(app)
    app.button(key="undo").click().run()
    app._run(late)
    assert (study_in(app).settings.metric, menu(app, "Metric").value) == (None, "r2")


def test_a_target_that_cannot_be_used_springs_back(open_app):
    study = study_of(drivers_table().assign(flat=1))
    app = open_app(study)
    menu(app, "Target").set_value("flat").run()
    assert "same value in every row" in app.error[0].value
    assert (menu(app, "Target").value, study_in(app)) == ("y", study)
    assert not press(app, "Close").error


def test_a_failed_fit_leaves_the_study_and_can_be_retried(open_app, monkeypatch):
    def fail(*_, **__):
        raise MemoryError

    study = study_of(drivers_table(seed=31))
    with monkeypatch.context() as patch:
        patch.setattr(learners, "build_forest", fail)
        app = open_app(study, "Model")
        assert "out of memory" in app.error[0].value
    assert study_in(app) == study
    assert charts(app.button(key="resume").click().run())


def test_redundant_columns_can_be_dropped_and_brought_back(open_app):
    app = open_app(study_of(drivers_table()), "Groups")
    app.multiselect(key="redundant").set_value(["twin"]).run()
    assert any(text.value.startswith("Without twin") for text in app.markdown)
    next(button for button in app.button if button.label == "Keep them out").click().run()
    assert dataset(study_in(app)).excluded == {"twin": "by choice"}
    assert dataset(study_in(app.button(key="undo").click().run())).excluded == {}


def test_a_late_report_does_not_bring_back_columns_that_were_put_back(open_app):
    app = open_app(study_of(drivers_table()), "Groups")
    app.multiselect(key="redundant").set_value(["twin"]).run()
    late = poll_from(app)
    next(button for button in app.button if button.label == "Put them back").click().run()
    app._run(late)
    assert next(box for box in app.multiselect if box.label.startswith("Refit without")).value == []


def test_a_comparison_follows_its_driver_into_a_family_despite_a_late_report(open_app):
    app = open_app(study_of(drivers_table(), families=()), "Report")
    app.session_state["section"] = "Compare two"
    app.run().selectbox(key="compare_first").set_value("strong")
    app.session_state["section"] = "Compare two"
    app.selectbox(key="compare_second").set_value("medium").run()
    late = poll_from(app)
    app.session_state["section"] = "Compare two"
    next(button for button in app.button if button.label == "Group them").click().run()
    app.session_state["section"] = "Compare two"
    app._run(late)
    [family] = study_in(app).settings.families
    assert set(family.columns) == {"strong", "twin"}
    assert menu(app, "Is this one more important…").value == family.name
    assert menu(app, "…than this one?").value == "medium"


def test_two_changes_of_one_kind_are_two_steps_and_a_refusal_stands_beside_its_control(open_app):
    app = open_app(study_of(drivers_table(60).assign(flat=1)))
    for target in ("strong", "medium"):
        menu(app, "Target").set_value(target).run()
    assert [menu(app.button(key=key).click().run(), "Target").value for key in ("undo", "redo")] == ["strong", "medium"]
    assert error_follows(menu(app, "Target").set_value("flat").run(), "Target")
    assert error_follows(upload(app, "empty.csv", " "), "Upload another table, or a saved study")


def test_a_study_opened_over_a_table_also_applies_to_the_next_that_it_fits(open_app):
    frame = drivers_table(60)
    app = open_app(study_of(frame))
    upload(app, "choices.json", study_json(study_of(frame, seed=9).changed(target="strong")))
    assert study_in(app).settings.seed == 9
    upload(app, "study.json", frame.drop(columns="strong").to_json(orient="records"))
    assert (study_in(app).table.name, study_in(app).settings.seed) == ("study.json", 0)
    assert says(app, "opened without the saved study")
    upload(app, "next.csv", drivers_table(70, seed=5).to_csv(index=False))
    assert (study_in(app).table.name, study_in(app).settings.target) == ("next.csv", "strong")
    assert study_in(app).settings.seed == 9
    assert study_in(press(app, literal("study.json"))).table.name == "study.json"


def test_a_saved_study_opens_for_a_new_visitor_on_next_months_file(open_app):
    frame = drivers_table(120)
    app = upload(open_app(None), "study.json", study_json(study_of(frame, title="Why they buy")))
    visit(upload(app, "later.csv", frame.drop(columns="colour").to_csv(index=False)), "Report")
    assert "Why they buy" in charts(app)[0].layout.title.text
    assert says(app, "Columns that are gone: colour")


def test_a_bad_upload_keeps_the_work_and_a_table_can_have_no_header(open_app):
    app = upload(open_app(None), "table.csv", drivers_table(60).to_csv(index=False))
    chosen = study_in(menu(app, "Target").set_value("medium").run())
    for name, content, cause in [
        ("a.csv", "", "empty"),
        ("study.json", '{"format": "whatmatters-study", "v', "damaged"),
    ]:
        assert says(upload(app, name, content), cause) and study_in(app) == chosen
    next(box for box in app.number_input if box.label == "Header row").set_value(0)
    assert study_in(press(app, "Read the file again")).table.frame.shape == (61, 6)


def test_another_header_row_keeps_what_fits_and_gives_back_the_rest(open_app):
    app = upload(open_app(None), "table.csv", drivers_table(60).drop(columns="colour").round().to_csv(index=False))
    menu(app, "Target").set_value("medium").run()
    app.multiselect[0].set_value(["noise"]).run()
    chosen, targets = study_in(app), []
    for row in (2, 1):
        next(box for box in app.number_input if box.label == "Header row").set_value(row)
        study = study_in(press(app, "Read the file again"))
        targets.append((study.table.used.header_row, list(study.table.frame).index(study.settings.target)))
    assert targets == [(row, list(chosen.table.frame).index("medium")) for row in (2, 1)]
    assert study.settings == chosen.settings


def test_a_family_needs_a_name_of_its_own_and_says_whose_columns_it_took(open_app):
    study = study_of(drivers_table(60), families={"Mine": ["medium", "noise"]})
    app = open_app(study, "Groups")
    for name in ("Strong ", "random_num", "mine", "Theirs"):
        assert study_in(app) == study
        app.text_input[0].set_value(name)
        app.multiselect[0].set_value(["strong", "twin"] if name != "Theirs" else ["strong", "noise"])
        assert says(press(app, "Create family"), "is the name of") == (name != "Theirs")
    assert says(app, 'The family "Mine" is gone')
    assert study_in(press(app, "Undo this")) == study


def test_dropping_columns_gives_the_score_that_was_promised(open_app):
    study = study_of(drivers_table(200), min_samples_leaf=None)
    app = open_app(study, "Groups")
    app.multiselect(key="redundant").set_value(["strong", "twin"]).run()
    promise = next(text.value for text in app.markdown if text.value.startswith("Without"))
    after = study_in(press(app, "Keep them out"))
    assert (
        after.settings.min_samples_leaf
        != with_leaf_size(after.changed(min_samples_leaf=None), QUIET).settings.min_samples_leaf
    )
    assert literal(number(assessment(after).test_score)) in promise


def test_the_cluster_box_sends_the_refits_to_that_cluster(open_app, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setitem(config._config_options, "server.address", SimpleNamespace(value="127.0.0.1"))
    monkeypatch.setattr(type(context), "headers", {"Host": "localhost:8501"})
    app = open_app(study_of(drivers_table(60, seed=41), trees=4), "Model")
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with LocalCluster(n_workers=1, processes=False, **options) as cluster:
        next(box for box in app.text_input if "Dask" in box.label).set_value(cluster.scheduler_address).run()
        assert charts(visit(app, "Importance"))
        assert cluster.scheduler.n_tasks >= len(dataset(study_in(app)).real_columns)


def test_pages_neither_calculate_nor_run_a_long_loop_themselves(open_app):
    """A page may only pick from a table. Any loop that reports progress belongs in a job, which can be stopped."""
    picking = {"__len__", "__iter__", "__getitem__", "__contains__", "iloc", "shape", "head", "empty", "itertuples"}
    pages, seen, faults = str(PAGES["Data"].parent), set(), set()

    def note(frame, event, _):
        if threading.current_thread().name != "ScriptRunner.scriptThread":
            sys.setprofile(None)
        elif event == "call" and frame.f_code is Run.step.__code__:
            faults.add(f"a long loop in {frame.f_back.f_code.co_name}")
        elif event == "call" and (caller := frame.f_back.f_code.co_filename).startswith(pages):
            seen.add(Path(caller))
            library = frame.f_globals.get("__name__", "").partition(".")[0]
            if library in ("numpy", "pandas", "scipy", "sklearn") and frame.f_code.co_name not in picking:
                faults.add(f"{Path(caller).name} calls {library}'s {frame.f_code.co_name}")

    app = open_app(study_of(drivers_table(60, seed=42), trees=4, min_samples_leaf=None))
    threading.setprofile(note)
    try:
        for page in PAGES:
            visit(app, page)
    finally:
        threading.setprofile(None)
    assert (faults, seen) == (set(), set(PAGES.values()))


def test_weights_codes_and_an_order_are_set_on_the_data_page(open_app):
    frame = drivers_table(90).assign(weight=np.tile([0.0, 1.0, 3.0], 30), age=np.tile([20, 30, 99], 30))
    app = open_app(study_of(frame))
    assert error_follows(menu(app, "Row weights").set_value("noise").run(), "Row weights")
    menu(app, "Row weights").set_value("weight").run()
    assert len(dataset(study_in(app)).rows) == 60
    assert "weight" not in picker(app, "Left out").options

    menu(app, "Column").set_value("age").run()
    picker(app, "Codes").set_value(["99"]).run()
    assert (study_in(app).settings.gaps, column(study_in(app), "age").max()) == ((("age", (99,)),), 30)
    assert picker(app, "Codes").value == ["99"]
    assert picker(app, "Codes").set_value([]).run() and study_in(app).settings.gaps == ()

    menu(app, "Column").set_value("colour").run()
    picker(app, "Levels").set_value(["red"])
    assert says(press(app, "Use this order"), "at least two levels")
    picker(app, "Levels").set_value(["red", "blue"])
    assert steps_of(study_in(press(app, "Use this order")), "colour") == ("red", "blue")
    assert steps_of(study_in(press(app, "Reverse it")), "colour") == ("blue", "red")


def test_what_was_chosen_for_the_target_is_said_and_can_be_changed(open_app):
    frame, random = drivers_table(300), np.random.default_rng(0)
    answers = np.array(["Strongly disagree", "Disagree", "Agree", "Strongly agree"])[random.integers(4, size=300)]
    frame = frame.assign(y=np.exp(frame["y"] / 2), code=random.choice([1, 2, 3, 5, 6, 7], 300), view=answers)
    app = open_app(study_of(frame))
    assert says(app, "y is explained on a log scale")
    assert dataset(study_in(press(app, "Use the plain scale"))).outcome.scale == "plain"
    assert not says(app, "log scale")

    assert says(menu(app, "Target").set_value("code").run(), "Is code a rating")
    assert len(dataset(study_in(press(app, "Labels"))).outcome.classes) == 6
    assert not says(app, "Is code a rating")

    assert menu(menu(app, "Target").set_value("view").run(), "Task").value == "regression"
    outcome = dataset(study_in(menu(app, "Task").set_value(2).run())).outcome
    assert list(outcome.values == outcome.class_index(None)) == list(np.isin(answers, ["Agree", "Strongly agree"]))
    assert dataset(study_in(menu(app, "Task").set_value("regression").run())).outcome.classes == ()


def test_a_date_in_parts_stays_in_the_split_menu_and_can_look_forward(open_app):
    frame = drivers_table(96).assign(year=np.repeat(range(2010, 2018), 12), month=np.tile(range(1, 13), 8))
    app = open_app(study_of(frame, time_by="year + month"))
    menu(app, "Held out, in a split by time").set_value("forward").run()
    assert (menu(app, "Split").value, study_in(app).settings.time_split) == ((None, "year + month"), "forward")


def test_the_first_target_is_named_like_the_file_or_first_in_a_table_that_ends_with_who_or_when():
    frame = drivers_table(60).rename(columns={"y": "ozone"})
    frame = frame[["ozone", "strong", "medium"]].assign(day=np.arange(60) % 30)
    files = [read_table(frame.to_csv(index=False).encode(), name=name) for name in ("air.csv", "Strong.csv")]
    assert [first_study(table).settings.target for table in files] == ["ozone", "strong"]


def test_survey_weights_are_not_the_first_guess_at_a_target_but_a_body_weight_can_be():
    frame, spread = drivers_table(60).rename(columns={"y": "score"}), np.linspace(0.5, 1.5, 60) ** 1.1
    tables = [table_from_frame(frame.assign(weight=spread * size)) for size in (1, 70)]
    assert [first_study(table).settings.target for table in tables] == ["score", "weight"]
