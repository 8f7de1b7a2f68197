"""Rows get predictions from models that did not see them, with reasons that add up, and new rows get the same."""

import io
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from planted import QUICK, as_classes, drivers_table, study_of
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from whatmatters import cli
from whatmatters.analysis import InputError, analyze, explain, read_table
from whatmatters.analysis.explore.scores import row_scores
from whatmatters.analysis.explore.scores.new_rows import read_to_score
from whatmatters.analysis.explore.scores.row_scores import new_rows, row_contributions, unseen_scores
from whatmatters.analysis.modelling.row_models import folds
from whatmatters.analysis.report.render.scores_file import scored_file
from whatmatters.analysis.running.run import QUIET, Cancelled, Run
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import ReadOptions, table_from_frame


def customers(rows=400):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "Contract": random.choice(["Month-to-month", "Two year"], rows),
            "Has Partner": random.choice(["Yes", "No"], rows),
            "spend": random.uniform(10, 100, rows).round(2),
            "signed": (pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(365, size=rows), "D")),
            "branch": random.choice(["007", "012", "x9"], rows),
        },
        index=pd.RangeIndex(rows) * 3 + 10,
    ).assign(signed=lambda frame: frame["signed"].dt.strftime("%d/%m/%Y"))
    chance = 0.1 + 0.6 * (frame["Contract"] == "Month-to-month") + 0.15 * (frame["Has Partner"] == "No")
    return frame.assign(left=np.where(random.random(rows) < chance, "yes", "no"))


@pytest.fixture(scope="module")
def report():
    return analyze(customers(), "left", display_names={"Contract": "Kind of contract"}, **QUICK)


@pytest.mark.parametrize("new", [None, customers(30).drop(columns="left")], ids=["own rows", "new rows"])
def test_contributions_sum_to_the_prediction_and_the_reasons_are_the_largest(report, new):
    parts, scores, frame = report.contributions(new), report.score(new), customers() if new is None else new
    assert list(parts) == [*(entry["name"] for entry in report.ranking()), "baseline"]
    assert list(scores) == ["prediction", "reason_1", "reason_2", "reason_3"]
    assert parts.index.equals(frame.index) and scores.index.equals(frame.index)
    assert parts.sum(axis=1).to_numpy() == pytest.approx(scores["prediction"], abs=1e-12)
    assert parts["baseline"].to_numpy() == pytest.approx((customers()["left"] == "yes").mean(), abs=0.02)
    said = scores["reason_1"].str.extract(r"^Kind of contract is (.+) \((.+) points\)$")
    assert said[0].tolist() == frame["Contract"].tolist()
    assert said[1].str.replace("−", "-").astype(float).to_numpy() == pytest.approx(100 * parts["Contract"], abs=0.5)
    assert not scores.astype(str).stack().str.contains("random_").any()


@pytest.mark.parametrize("model", ["blend", "boosting", "linear"])
@pytest.mark.parametrize("outcome", ["plain", "log", "two", "three"])
def test_every_learner_and_outcome_adds_up_from_the_average(model, outcome):
    frame = drivers_table(250).drop(columns=["twin", "colour"])
    if outcome in ("two", "three"):
        frame = as_classes(frame, ["no", "yes"] if outcome == "two" else ["low", "no", "yes"])
    frame = frame.assign(y=np.exp(frame["y"] / 2)) if outcome == "log" else frame
    scale = {"target_scale": "log"} if outcome == "log" else {}
    study = study_of(frame, model=model, families=(), **scale)
    rows = tuple(np.flatnonzero(folds(study).of_row == 0).tolist())
    found = row_contributions(study, QUIET, rows)
    actual = frame["y"] if outcome in ("plain", "log") else frame["y"] == "yes"
    assert found.baselines + found.values.sum(axis=1) == pytest.approx(unseen_scores(study).predictions[[*rows]])
    assert unseen_scores(study).predictions.mean() == pytest.approx(actual.mean(), abs=0.05 * actual.std())
    assert found.baselines[0] == pytest.approx(actual.mean(), abs=0.1 * actual.std())
    assert np.corrcoef(found.values[:, 0], frame["strong"].iloc[[*rows]])[0, 1] > 0.7
    assert np.abs(found.values[:, 2]).mean() < np.abs(found.values[:, 0]).mean() / 4
    assert found.method == ("exact" if outcome == "plain" else "scaled")


def test_a_straight_line_gives_each_column_its_own_slope():
    frame = drivers_table(200).drop(columns="twin").assign(y=lambda rows: 2 * rows["strong"] - rows["medium"])
    found = row_contributions(study_of(frame, model="linear", families=()), QUIET, tuple(range(200)))
    for at, (name, slope) in enumerate([("strong", 2), ("medium", -1), ("noise", 0)]):
        assert np.polyfit(frame[name], found.values[:, at], 1)[0] == pytest.approx(slope, abs=0.02)


def test_a_model_without_trees_adds_up_and_a_row_does_not_depend_on_the_others():
    study = study_of(drivers_table(100), model=KNeighborsRegressor())
    some, one = (row_contributions(study, QUIET, rows) for rows in [tuple(range(12)), (7,)])
    assert some.baselines + some.values.sum(axis=1) == pytest.approx(some.predictions)
    assert one.values[0] == pytest.approx(some.values[7]) and one.method == "estimated"


@pytest.mark.parametrize(
    "settings", [{"group_by": "who"}, {"drop_duplicates": True}, {"group_by": "who", "max_rows": 300}]
)
def test_a_model_that_memorises_gains_nothing_from_a_row_or_its_group(settings):
    people = drivers_table(150).assign(y=np.random.default_rng(5).normal(size=150), who=lambda rows: rows.index % 150)
    frame = pd.concat([people] * 3, ignore_index=True)

    def agreement(**more):
        study = study_of(frame, min_samples_leaf=1, model="forest", **more)
        return np.corrcoef(unseen_scores(study).predictions, frame["y"])[0, 1]

    assert agreement(**settings) < 0.25 < 0.8 < agreement()


@pytest.mark.parametrize("way", ["forward", "blocks"])
def test_rows_in_time_are_scored_from_other_stretches_with_or_without_an_outcome(way):
    frame = drivers_table(300).assign(day=pd.date_range("2024-01-01", periods=100).repeat(3))
    frame.loc[::7, "y"] = np.nan
    study = study_of(frame, time_by="day", **({"time_split": way} if way == "forward" else {}))
    dealt, unseen = folds(study), unseen_scores(study)
    for fold, learned in enumerate(dealt.learned_from):
        own, days = frame["day"][dealt.of_row == fold], frame["day"].iloc[learned]
        assert not own.isin(days).any()
        assert way != "forward" or days.max() < own.min() or not dealt.fair[own.index].any()
    assert np.corrcoef(unseen.predictions[::7], frame["strong"][::7])[0, 1] > 0.8
    assert frame["y"].iloc[unseen.checked].notna().all()


def test_other_orders_and_spellings_give_the_same_scores(report):
    new = customers().drop(columns="left")
    new = new[(new["signed"].str[:2] <= "12") & (new["branch"] != "x9")].head(20)
    other = new.assign(
        Contract=np.resize([" month-TO-month", "MONTH TO MONTH"], 20),
        branch=new["branch"].astype(int),
        signed=pd.to_datetime(new["signed"], dayfirst=True).dt.strftime("%d/%m/%y"),
        extra=1,
    ).assign(**{"Has Partner": np.resize(["1", "yes", "TRUE", "y"], 20)})
    same = new.assign(Contract="Month-to-month", **{"Has Partner": "Yes"})
    other = other.rename(columns={"Has Partner": "has_partner", "spend": " SPEND", "Contract": "Kind of contract"})
    pd.testing.assert_frame_equal(report.score(other.iloc[:, ::-1]), report.score(same))
    assert report.score(other).attrs["unlike_rows"] == 0
    days = new_rows(report.study, QUIET, table_from_frame(other)).features[3].values
    assert pd.to_datetime(days, unit="D").tolist() == pd.to_datetime(new["signed"], dayfirst=True).tolist()


@pytest.mark.parametrize("kind", ["pipeline", "booster"])
def test_a_fitted_model_gives_its_own_predictions_with_reasons(kind):
    frame = customers(300).drop(columns=["signed", "branch"]).assign(member=lambda rows: rows["spend"] > 50)
    X, stays = frame.drop(columns="left"), frame["left"] == "no"
    if kind == "booster":
        X = X.astype({"Contract": "category", "Has Partner": "category"})
        model = pytest.importorskip("lightgbm").LGBMClassifier(n_estimators=10, verbose=-1)
    else:
        flags = (OneHotEncoder(handle_unknown="ignore"), ["Contract", "Has Partner"])
        model = make_pipeline(make_column_transformer(flags, remainder="passthrough"), LogisticRegression())
    model.fit(X, frame["left"])
    report = explain(model, X[:200].assign(left=frame["left"]), "left", class_of_interest="no")
    new = X[200:].assign(Contract=X["Contract"].str.upper(), member=X["member"].map({True: "yes", False: "no"}))
    for rows, given in ((X[:200], None), (X[200:], new.iloc[:, ::-1])):
        chances, scores = model.predict_proba(rows)[:, 0], report.score(given)
        assert scores["prediction"].to_numpy() == pytest.approx(chances)
        assert report.contributions(given).sum(axis=1).to_numpy() == pytest.approx(chances)
        assert scores["reason_1"].str.startswith("Contract is").mean() > 0.9
    assert report.contributions()["baseline"].iloc[0] == pytest.approx(stays.mean(), abs=0.05)
    assert report.score(new.assign(Contract="Weekly")).attrs["unlike_rows"] == len(new)


def test_tick_boxes_are_read_as_in_the_study_even_in_one_row():
    ticks = np.random.default_rng(0).random((200, 3)) < 0.5
    frame = pd.DataFrame(
        {f"Used? [{name}]": np.where(ticks[:, at], name, None) for at, name in enumerate(["Bus", "Car", "Tram"])}
    )
    study = study_of(frame.assign(y=ticks @ [3.0, 1, 0] + np.arange(200) % 7 / 10))
    one = new_rows(study, QUIET, table_from_frame(pd.DataFrame([["Bus", None, None]], columns=frame.columns)))
    assert [each.levels[each.values[0]] for each in one.features] == ["Yes", "No", "No"] and not one.n_unlike


def test_unlike_rows_are_scored_and_counted(report):
    new = customers(40).drop(columns="left").reset_index(drop=True).astype({"spend": object})
    new.loc[0, "Contract"], new.loc[1, "spend"], new.loc[2, "spend"], new.loc[3, "spend"] = "Weekly", 5000, None, "lots"
    scores = report.score(new)
    assert scores["prediction"].between(0, 1).all() and scores.attrs["unlike_rows"] == 4
    assert scores.attrs["unlike"].startswith("4 of 40 rows are unlike any that the model learned from, in spend and")


def test_a_missing_or_unreadable_column_is_named(report):
    with pytest.raises(InputError, match='lack "Contract", which'):
        report.score(customers().drop(columns=["spend", "Contract"]))
    without = report.score(customers(50).drop(columns=["spend", "branch"]))
    assert without["prediction"].corr(report.score(customers(50))["prediction"]) > 0.95
    assert "Scored without spend and branch" in without.attrs["unlike"] and not without.attrs["unlike_rows"]
    assert not without.astype(str).stack().str.contains("spend|branch").any()
    with pytest.raises(InputError, match='needs numbers in "spend"'):
        report.score(customers().assign(spend="lots"))


def test_the_download_keeps_text_as_text_in_any_blocks_and_can_be_stopped(report, monkeypatch):
    new = customers(50).drop(columns="left").assign(id=[f"{at:05}" for at in range(50)], prediction="=1+1")
    new.loc[10, "Contract"] = "@SUM(A1)"
    whole = scored_file(report.study, QUIET, read_table(new.to_csv(index=False).encode())).csv
    monkeypatch.setattr(row_scores, "BLOCK_ROWS", 10)
    assert scored_file(report.study, QUIET, read_table(new.to_csv(index=False).encode())).csv == whole
    written = pd.read_csv(io.BytesIO(whole), dtype=str, encoding="utf-8-sig")
    assert written["id"].tolist() == new["id"].tolist() and written["unlike_in"].count() == 1
    assert not written.stack().dropna().str.match("[=@+]").any() and written["Contract"][0] == "'@SUM(A1)"
    assert written["prediction"].astype(float).to_numpy() == pytest.approx(report.score(new)["prediction"])

    def stop(done, label):
        if label == "Scoring rows" and done > 0.2:
            raise Cancelled

    with pytest.raises(Cancelled):
        scored_file(report.study, Run(stop, jobs=1), table_from_frame(new))


def test_the_download_has_the_files_own_cells_and_separator_whatever_the_study_was_read_with(report):
    new = customers(40).drop(columns="left").reset_index(drop=True)
    new["spend"] = [f"{amount:.2f}".replace(".", ",") for amount in new["spend"]]
    new.loc[:3, "spend"] = ["ask Sales", "N/A", "-1,50", "12,50 €"]
    new.loc[4, "Contract"], new["share"] = " two  YEAR", "5%"
    data = new.to_csv(index=False, sep=";").encode()
    asked = ReadOptions(separator=",", footer_rows=2)
    study = Study(replace(report.study.table, requested=asked), report.study.settings)
    table = read_to_score(study, lambda options: read_table(data, keep_cells=True, **asdict(options)))
    csv = io.BytesIO(scored_file(study, QUIET, table).csv)
    back = pd.read_csv(csv, sep=";", decimal=",", dtype=dict.fromkeys(new, str), keep_default_na=False)
    assert back[list(new)].to_numpy().tolist() == new.to_numpy().tolist()
    assert back["prediction"].between(0, 1).all() and back["unlike_in"][0] == "spend"


def test_the_command_adds_scores_to_the_folder_and_no_other_export_gains_them(tmp_path, capsys):
    customers(120).to_csv(tmp_path / "old.csv", index=False)
    customers(5).drop(columns="left").assign(id=[f"newcomer {at}" for at in range(5)]).to_csv(tmp_path / "new.csv")
    command = [
        "report",
        str(tmp_path / "old.csv"),
        "--target",
        "left",
        "--trees",
        "10",
        "--score",
        str(tmp_path / "new.csv"),
    ]
    assert cli.main(command) == 2 and "--out" in capsys.readouterr().err
    assert cli.main([*command, "--out", str(tmp_path / "out")]) == 0
    assert "that the model learned from" in capsys.readouterr().err
    assert [path.name for path in (tmp_path / "out").iterdir() if b"newcomer" in path.read_bytes()] == ["scores.csv"]
    assert len(pd.read_csv(tmp_path / "out" / "scores.csv")) == 5
