"""The dashboard on a user's fitted model."""

import pickle
from urllib.parse import parse_qsl, urlsplit

import lightgbm
import numpy as np
import pandas as pd
import pytest
from page_driving import charts, press, says, study_in, upload, visit
from page_driving import open_app as open_app
from sklearn.linear_model import LinearRegression

from whatmatters.analysis import open_dashboard
from whatmatters.analysis.modelling.adapters import from_file
from whatmatters.analysis.report.sections.further import QUESTIONS
from whatmatters.analysis.saved import study_json
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import read_table
from whatmatters.components.server import from_python
from whatmatters.components.session import handed_over


def rows(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"y": 0.0, "size": random.normal(size=200), "kind": random.choice(["a", "b"], 200)})
    return frame.assign(y=2 * frame["size"] + (frame["kind"] == "a") + random.normal(size=200) / 2).round(3)


@pytest.fixture(scope="module")
def model_text():
    frame = rows(0).astype({"kind": "category"})
    options = {"verbose": -1, "num_threads": 1, "min_data_per_group": 5, "learning_rate": 0.3}
    return lightgbm.train(options, lightgbm.Dataset(frame[["size", "kind"]], frame["y"]), 12).model_to_string()


def study_of(target="y", **settings):
    table = read_table(rows(1).to_csv(index=False).encode(), name="test.csv")
    return Study(table, Settings(target=target, trees=10, shuffles=3, **settings))


def test_an_uploaded_model_finds_its_target_and_every_page_explains_it(open_app, model_text):
    app = upload(open_app(study_of("kind")), "model.txt", model_text)
    assert (study_in(app).settings.target, study_in(app).settings.fitted.name) == ("y", "model.txt")
    [boxes] = charts(visit(app, "Model"))
    assert [trace.name for trace in boxes.data] == ["Test"]
    assert not {"Model", "Trees", "Test share"} & {each.label for each in (*app.selectbox, *app.number_input)}
    [boxes] = charts(visit(upload(app, "train.csv", rows(0).to_csv(index=False)), "Model"))
    assert [trace.name for trace in boxes.data] == ["Train", "Test"]
    for page in ("Importance", "Correlation", "Groups", "Report"):
        assert charts(visit(app, page))
    assert says(app, "On these rows, the model explains")
    app.session_state["question"] = QUESTIONS["short_list"]
    assert "explained as it is" in visit(app, "Explore").warning[0].value
    assert study_in(press(visit(app, "Model"), "Set the model aside")).settings.fitted is None


def test_a_saved_study_asks_for_its_model_and_a_bad_file_changes_nothing(open_app, model_text):
    saved = study_json(study_of(fitted=from_file(model_text.encode(), "model.txt")))
    app = upload(open_app(study_of()), "study.json", saved)
    assert "model" in app.warning[0].value and "holds only its name" in app.warning[0].value
    app.file_uploader[0].set_value(("model.pkl", pickle.dumps({}), "application/octet-stream")).run()
    assert says(app, "is a pickle")
    assert says(upload(app, "model.txt", model_text.replace("size", "weight")), 'needs the column "weight"')
    assert says(upload(app, "model.txt", model_text[: len(model_text) // 3]), "damaged")
    assert study_in(app).settings.fitted is None
    assert study_in(upload(app, "model.txt", model_text)).settings.fitted.name == "model.txt"
    assert not app.warning


def test_a_damaged_file_leaves_the_open_model_and_its_training_rows(open_app, model_text):
    app = visit(open_app(study_of(fitted=from_file(model_text.encode(), "model.txt"))), "Model")
    before = study_in(upload(app, "train.csv", rows(0).to_csv(index=False)))
    for damaged in (model_text.replace("left_child=", "left_child=9"), model_text[:-900], "{}"):
        assert says(upload(app, "other.txt", damaged), "Your current study is unchanged")
    assert study_in(app) is before and before.settings.fitted.trained_on is not None


def test_python_hands_its_table_and_model_to_a_running_dashboard(open_app, monkeypatch):
    monkeypatch.setattr(handed_over, "LATEST", handed_over.Handed())
    app, model = open_app(study_of("kind")), LinearRegression().fit(rows(0)[["size"]], rows(0)["y"])
    with monkeypatch.context() as running:
        running.setattr(from_python.runtime, "exists", lambda: True)
        running.setattr(from_python.webbrowser, "open", lambda address: None)
        address = urlsplit(open_dashboard(rows(1), "y", model, trained_on=rows(0)))
    assert address.hostname == "127.0.0.1" and study_in(app.run()).settings.fitted is None
    app.query_params.update(parse_qsl(address.query))
    settings = study_in(app.run()).settings
    assert (settings.target, settings.fitted.name, len(settings.fitted.trained_on.frame)) == (
        "y",
        "LinearRegression",
        200,
    )
