"""Run the pages without a browser, and read what they show."""

import json
import sys
import time

import plotly.graph_objects as go
import pytest
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from whatmatters.components.session.workspace import Work, Workspace
from whatmatters.components.shell import PAGES
from whatmatters.components.widgets.escaping import literal


@pytest.fixture
def open_app(tmp_path, monkeypatch):
    # AppTest leaves its script as __main__, which any process spawned later would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    # It would also search all installed packages for components, of which the dashboard uses none.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)
    # Beside pages/, AppTest would skip the navigation.
    (tmp_path / "entry.py").write_text("from whatmatters.app import main\nmain()\n")
    apps = []

    def open_app(study, page="Data"):
        app = AppTest.from_file(str(tmp_path / "entry.py"), default_timeout=120)
        app.session_state["workspace"] = Workspace(Work(study) if study else None)
        apps.append(app)
        return visit(app.run(), page)

    yield open_app
    for app in apps:
        app.session_state["worker"].follow([])


def menu(app, label):
    return next(box for box in app.selectbox if box.label == label)


def visit(app, page):
    app.switch_page(str(PAGES[page])).run()
    while app.session_state["plan"].awaited and not app.session_state["worker"].failures:
        time.sleep(0.05)
        app.run()
    return app


def charts(app):
    assert not app.exception
    assert [error.value for error in app.error] == []
    drawn = [each.proto for each in app.get("bidi_component") if each.proto.component_name == "chart"]
    specs = [json.loads(json.loads(chart.json)["figure"]) for chart in drawn]
    # The dashboard skips Plotly's validation for speed, so it happens here.
    return [go.Figure(spec) for spec in specs]


def poll_from(app):
    """What a progress poll would send now. Unlike AppTest, a browser says nothing of unclicked buttons."""
    report = app._tree.get_widget_states()
    return type(report)(widgets=[widget for widget in report.widgets if not widget.HasField("trigger_value")])


def study_in(app):
    return app.session_state["workspace"].work.study


def press(app, label, nth=0):
    return [button for button in app.button if button.label == label][nth].click().run()


def says(app, text):
    return any(literal(text) in element.value for element in (*app.markdown, *app.info, *app.error))


def upload(app, name, content):
    return app.file_uploader[0].set_value((name, content.encode(), "text/plain")).run()


def error_follows(app, label):
    elements = [each for each in app.main if not hasattr(each, "children")]
    [at] = [at for at, each in enumerate(elements) if each.type == "error"]
    return getattr(elements[at - 1], "label", None) == label


def picker(app, label):
    return next(box for box in app.multiselect if box.label.startswith(label))
