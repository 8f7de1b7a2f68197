"""Ways in which a page could lose a choice, or go on showing an error whose cause is gone."""

import warnings
from io import BytesIO
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
from page_driving import menu, picker, press, says, study_in, upload, visit
from page_driving import open_app as open_app
from planted import drivers_table, study_of
from sklearn.ensemble import RandomForestRegressor

from whatmatters.analysis.running.run import Run
from whatmatters.analysis.saved import study_json
from whatmatters.analysis.study.column_edits import with_columns
from whatmatters.analysis.study.columns import column
from whatmatters.components.server.lifecycle import log_each_warning_once
from whatmatters.components.session import state
from whatmatters.components.widgets.escaping import literal

FRAME = drivers_table(60)


def upload_sheets(app, **sheets):
    file = BytesIO()
    with pd.ExcelWriter(file) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    return app.file_uploader[0].set_value(("book.xlsx", file.getvalue(), "application/zip")).run()


def turn_to(app, sheet):
    menu(app, "Sheet").set_value(sheet)
    return study_in(press(app, "Read the file again"))


def test_trying_sheets_leaves_the_first_table_under_back_to(open_app):
    first = study_of(FRAME, exclude=["noise"])
    app = upload_sheets(open_app(first), **{name: FRAME.head(30 + at) for at, name in enumerate("abcdef")})
    assert [len(turn_to(app, name).table.frame) for name in "bcdef"] == [31, 32, 33, 34, 35]
    assert study_in(app.button(key="undo").click().run()).table.used.sheet == "e"
    assert study_in(press(app, "table")) == first


def test_the_target_stays_on_a_sheet_that_has_it(open_app):
    app = upload_sheets(open_app(None), a=FRAME, b=FRAME[["strong", "medium"]], c=FRAME.drop(columns="y"))
    assert [turn_to(app, name).settings.target for name in "bca"] == ["medium"] * 3
    menu(app, "Target").set_value("twin").run()
    assert [turn_to(app, name).settings.target for name in "cba"] == ["twin", "medium", "twin"]


def test_the_same_file_again_has_its_choices_and_undo_gives_the_defaults(open_app):
    text = FRAME.to_csv(index=False)
    app = upload(open_app(None), "mine.csv", text)
    defaults, chosen = study_in(app).settings, study_in(menu(app, "Target").set_value("medium").run()).settings
    upload(app, "other.csv", FRAME.head(40).to_csv(index=False))
    assert not says(app, "your choices are back")
    assert study_in(upload(app, "mine.csv", text)).settings == chosen != defaults
    assert says(app, "your choices are back")
    assert study_in(press(app, "Undo this")).settings == defaults


def test_a_closed_tabs_work_is_under_back_to(open_app, monkeypatch):
    monkeypatch.setattr(state, "visitor", lambda: "one browser")
    theirs = study_of(FRAME.head(50), exclude=["noise"])
    closed = open_app(theirs).session_state["worker"]
    closed.visitor_present = lambda: False
    assert study_in(press(open_app(study_of(FRAME)), literal("table (closed tab)"))) == theirs


def test_merging_names_the_other_family_and_keeps_the_name_of_this_one(open_app):
    families = {"First": ["twin", "noise"], "Second": ["strong", "medium"]}
    app = press(open_app(study_of(FRAME, families=families), "Groups"), "Merge with the family First")
    assert study_in(app).settings.families == (("Second", ("strong", "medium", "twin", "noise")),)
    assert says(app, 'The family "First" is now part of "Second"')


def test_a_column_that_is_added_during_the_refit_is_dropped_too(open_app):
    app = open_app(study_of(FRAME), "Groups")
    picker(app, "Refit without").set_value(["twin"]).run()
    picker(app, "Refit without").set_value(["twin", "noise"])
    assert study_in(press(app, "Keep them out")).settings.exclude == ("noise", "twin")


def test_equal_periods_leave_the_good_comparison_in_the_report(open_app):
    app = open_app(study_of(drivers_table(120).assign(wave=np.repeat([1, 2], 60)), trees=4, period_by="wave"))
    good = study_in(app)
    app.query_params["about"] = "change"
    visit(app, "Explore")
    assert app.toggle[0].value

    def on_the_tab():
        app.session_state["question"] = "What changed?"
        return app.run()

    menu(app, "Earlier period").set_value("2")
    on_the_tab().toggle[0].set_value(True)
    assert literal("do not overlap") in on_the_tab().error[0].value
    assert study_in(app) == good
    menu(app, "Earlier period").set_value("1")
    assert on_the_tab().toggle[0].value and not app.error


def test_a_column_with_an_order_can_be_a_number_again():
    study = study_of(FRAME.assign(size=[1, 2, 3] * 20), kinds={"size": "category"}, orders={"size": ["3", "1", "2"]})
    assert list(column(with_columns(study, {}, {"size": "number"}), "size")) == [1, 2, 3] * 20


def test_an_error_goes_with_its_cause(open_app):
    app = upload(open_app(study_of(FRAME)), "study.json", study_json(study_of(FRAME.assign(z=FRAME["y"]), "z")))
    assert app.run().error and not press(app, "Set the study aside").error
    picker(menu(app, "Column").set_value("noise").run(), "Codes").set_value(["none"]).run()
    assert app.error
    assert not menu(menu(app, "Column").set_value("twin").run(), "Column").set_value("noise").run().error


def test_the_data_page_owns_up_to_raw_codes_and_a_weight_is_not_left_out(open_app):
    frame = FRAME.assign(w=[1, 2] * 30, age=[20, 30, 99] * 20)
    app = open_app(study_of(frame, weight_by="w", exclude=["noise"], gaps={"age": [99]}))
    assert any(literal('"no value" in age show here') in each.value for each in app.caption)
    roles = app.dataframe[0].value.set_index("column")["role"]
    assert list(roles[["w", "noise", "age", "y"]]) == ["used as weights", "left out: by choice", "used", "target"]
    assert says(app, "with 1 left out")


def test_filters_that_a_thread_empties_raise_no_alarm_and_come_back():
    def fit_after_the_race(item, run):
        warnings.resetwarnings()
        RandomForestRegressor(2).fit(FRAME[["strong"]], FRAME["y"])
        warnings.warn("a real one", stacklevel=1)

    with warnings.catch_warnings(record=True) as heard:
        filters = list(warnings.filters)
        Run(jobs=1).map(fit_after_the_race, [0], "")
        assert warnings.filters == filters
    assert [str(each.message) for each in heard] == ["a real one"]


def test_the_server_logs_a_warning_once():
    logged = []
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: logged.append(str(message))
        log_each_warning_once()
        for text in ("one", "one", "two", "one"):
            warnings.resetwarnings()
            warnings.warn(text, stacklevel=1)
    assert logged == ["one", "two"]


def test_go_to_explore_names_the_question_that_is_not_answered(open_app):
    app = open_app(study_of(FRAME, trees=4, earlier_file="spring.csv"), "Report")
    [link] = [link.proto for link in app.get("page_link") if link.proto.label == "Go to Explore"]
    app.query_params.update(parse_qsl(link.query_string))
    assert says(visit(app, "Explore"), "This study compares with spring.csv")
