"""A predictor gives other rows what its model gives the table's own."""

import numpy as np
import pandas as pd
import pytest
from planted import drivers_table, study_of

from whatmatters.analysis import InputError
from whatmatters.analysis.api import report_of
from whatmatters.analysis.modelling.fitting import FittedSplit, main_fit, main_problem


@pytest.fixture(scope="module")
def case():
    frame, random = drivers_table(), np.random.default_rng(1)
    frame["shop"] = random.choice([f"shop {number}" for number in range(30)], len(frame))
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(400, size=len(frame)), unit="D")
    frame["travel"] = [";".join(random.permutation(["Bus", "Car", "Ferry", "Tram"])[:2]) for _ in range(len(frame))]
    frame["y"] += 3 * frame["travel"].str.contains("Bus") + 2 * (frame["colour"] == "red")
    study = study_of(frame, probes=False)
    fitted = FittedSplit(main_problem(study), main_fit(study).model, 0)
    return frame.iloc[fitted.problem.split.test].drop(columns="y"), fitted


def predicted(fitted, rows):
    encoder = fitted.predictor.encoder
    return fitted.predictor.model(encoder.encoded([feature.on(rows[feature.name]) for feature in encoder.features]))


def test_columns_and_rows_may_come_in_any_order(case):
    rows, fitted = case
    assert predicted(fitted, rows.iloc[::-1, ::-1]) == pytest.approx(fitted.model(fitted.problem.X_test)[::-1])
    assert predicted(fitted, rows[rows["colour"] == "red"]) == pytest.approx(
        fitted.model(fitted.problem.X_test)[rows["colour"] == "red"]
    )


def test_new_levels_new_answers_and_gaps_get_a_prediction(case):
    rows, fitted = case
    assert np.isfinite(predicted(fitted, rows.assign(shop="new", colour=None, strong=np.nan, day=None))).all()
    with_bus, without = (predicted(fitted, rows.assign(travel=each)) for each in ("Car;Bus;Tram", "Car;Ferry;Tram"))
    assert (with_bus - without).mean() == pytest.approx(3, abs=1.2)


def test_a_missing_column_is_named_and_the_probes_are_not_asked_for():
    report, rows = report_of(study_of(drivers_table())), drivers_table(seed=1)
    with pytest.raises(InputError, match='"medium"'):
        report.score(rows.drop(columns="medium"))
    assert np.corrcoef(report.score(rows.drop(columns="y"))["prediction"], rows["y"])[0, 1] > 0.85
