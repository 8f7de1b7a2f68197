"""A new stop of the slider shows a first look, which settles on the full numbers without a jump."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from page_driving import charts, visit
from page_driving import open_app as open_app
from planted import as_classes, drivers_table, study_of
from sklearn.metrics import r2_score

from whatmatters.analysis.importance.assessment import assessment, first_look, has_first_look
from whatmatters.analysis.modelling.fitting import main_fit, main_problem
from whatmatters.analysis.running.cache import RESULTS
from whatmatters.analysis.running.run import Run
from whatmatters.analysis.trees import builder
from whatmatters.analysis.verdicts import warm_up

FRAME = drivers_table(4000)
LARGE = {"trees": 150, "shuffles": 8, "min_samples_leaf": 50}


def test_the_first_look_is_of_the_real_forest_and_changes_no_final_number(monkeypatch):
    study = study_of(FRAME, **LARGE)
    alone = assessment(study)
    RESULTS.forget(study.table.fingerprint)
    first = first_look(study)
    monkeypatch.setattr(builder, "grow_trees", None)
    settled, problem = assessment(study), main_problem(study)
    assert settled is not alone and settled.train.equals(alone.train) and settled.test.equals(alone.test)
    assert (first.settling, settled.settling) == (True, False)
    assert (first.test.shape[1], settled.test.shape[1]) == (4, 8)
    assert first.test_score == settled.test_score
    assert settled.train_score == pytest.approx(r2_score(problem.y_train, main_fit(study).model(problem.X_train)))
    assert first.test.mean(axis=1).to_numpy() == pytest.approx(settled.test.mean(axis=1).to_numpy(), abs=0.15)


@pytest.mark.parametrize(("positives", "looks_first"), [(20, False), (300, True)])
def test_a_first_look_needs_enough_of_a_rare_outcome(positives, looks_first):
    study = study_of(FRAME.assign(y=FRAME["y"].rank() <= positives), metric="roc_auc", **LARGE)
    assert has_first_look(study) == looks_first
    assert np.isfinite(first_look(study).test).all(axis=None)
    assert not has_first_look(study_of(as_classes(FRAME.head(500)), **LARGE))


def test_boxes_settle_with_no_jump_in_order_axis_or_height(open_app, monkeypatch):
    monkeypatch.setattr("whatmatters.components.panels.model_panels.worth_prefetching", lambda study: False)
    study = study_of(FRAME, seed=5, **LARGE)
    app = open_app(study, "Model")
    before = charts(app)[0]
    work = app.session_state["workspace"]
    work.work = type(work.work)(study.changed(min_samples_leaf=10))
    first = charts(app.run())[0]
    settled = charts(visit(app, "Model"))[0]
    assert ["settling" in chart.layout.annotations[-1].text for chart in (before, first, settled)] == [0, 1, 0]
    assert "At leaf 10" in first.layout.title.text
    assert before.layout.yaxis == first.layout.yaxis == settled.layout.yaxis
    assert (first.layout.xaxis.range, first.layout.height) == (settled.layout.xaxis.range, settled.layout.height)
    boxes = next(trace for trace in settled.data if trace.name == "Test")
    drawn = pd.Series(boxes.x, boxes.y).groupby(level=0).mean()
    assert drawn.to_numpy() == pytest.approx(assessment(work.work.study).test.mean(axis=1)[drawn.index].to_numpy())


def test_the_warm_up_does_the_first_charts_work_first_and_can_make_way_between_steps(monkeypatch):
    order = []
    for name in ("score_drops", "build_forest", "contributions", "ensemble_of"):
        monkeypatch.setattr(warm_up, name, lambda *_, name=name, **__: order.append(name))
    warm_up.warm_up(Run(lambda done, label: order.append("pause")))
    assert [name for name in order if name != "pause"][:2] == ["score_drops", "build_forest"]
    assert all(before == "pause" for before, name in pairwise(order) if name != "pause")
