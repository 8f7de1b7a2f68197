"""A user's fitted model is explained as it is."""

import json
import pickle
import runpy

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from claim_checks import kinds_borne_out
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from whatmatters.analysis import InputError, analyze, explain, read_table
from whatmatters.analysis.checks.findings import table_findings
from whatmatters.analysis.modelling.adapters import fitted_model
from whatmatters.analysis.modelling.as_it_is import own_predictor
from whatmatters.analysis.modelling.fitting import main_fit, main_problem
from whatmatters.analysis.report.render.files import export
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.own_model.with_model import with_training_rows
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame
from whatmatters.analysis.verdicts.tiers import verdicts
from whatmatters.cli import main

COLUMNS = ["the size", "kind", "code", "flag", "gappy"]
KINDS = ["N/A", "male", "Male", " b", "b"]
CATEGORIES = dict.fromkeys(["kind", "code"], "category")
QUIET_CATBOOST = {"iterations": 10, "depth": 3, "verbose": False, "allow_writing_files": False, "thread_count": 1}


def untidy(seed, n=300):
    """Our reader would merge two of the levels, trim one, join two that differ in spacing, and take one for a gap."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"the size": random.normal(size=n), "kind": random.choice(KINDS, n)})
    frame = frame.assign(code=random.choice([2, 5, 9], n), flag=random.random(n) < 0.4)
    frame["gappy"] = np.where(random.random(n) < 0.2, np.nan, random.normal(size=n))
    levels = frame["kind"].map({"male": 2, "N/A": -2, " b": 1}).fillna(0) + (frame["code"] == 5) + frame["flag"]
    y = frame["the size"] + levels + frame["gappy"].isna() + random.normal(size=n) / 2
    return frame.assign(y=y, left=np.where(y > 1, "Yes", "No"))


def straight(seed, n=400, shuffled_ids=True):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n, 4)), columns=["a", "b", "unread", "noise"])
    frame["id"] = random.permutation(n) if shuffled_ids else seed * n + np.arange(n)
    return frame.assign(y=2 * frame["a"] + frame["b"] + 2 * frame["unread"] + random.normal(size=n))


TRAIN, TEST = untidy(0).astype(CATEGORIES), untidy(1)


def pipeline(last):
    steps = (OneHotEncoder(), ["kind", "code"]), (SimpleImputer(add_indicator=True), ["gappy", "the size"])
    return make_pipeline(make_column_transformer(*steps), last)


MODELS = {
    "pipeline": lambda: pipeline(LogisticRegression()).fit(TRAIN, TRAIN["left"]),
    "lightgbm": lambda: lightgbm.LGBMClassifier(n_estimators=15, min_data_per_group=5, verbose=-1).fit(
        TRAIN[COLUMNS], TRAIN["left"]
    ),
    "xgboost": lambda: xgboost.XGBClassifier(n_estimators=10, max_depth=3, enable_categorical=True).fit(
        TRAIN[COLUMNS], TRAIN["left"] == "Yes"
    ),
    "catboost": lambda: catboost.CatBoostClassifier(cat_features=[*CATEGORIES], **QUIET_CATBOOST).fit(
        TRAIN[COLUMNS], TRAIN["left"]
    ),
}


def study_of(model, frame, target, **settings):
    table = table_from_frame(frame) if isinstance(frame, pd.DataFrame) else frame
    return Study(table, Settings(target=target, fitted=fitted_model(model), **settings))


def predictions(study):
    predictor = own_predictor(study)
    return predictor.model(predictor.encoder.matrix(np.arange(len(study.table.frame))))


def findings(report):
    return {(finding.code, *finding.columns) for finding in report.findings}


@pytest.mark.parametrize("name", MODELS)
def test_the_model_gets_its_columns_as_it_learned_them(name, tmp_path):
    model, frame = MODELS[name](), TEST.drop(columns="y").iloc[:, ::-1]
    own = model.predict_proba(TEST.astype(CATEGORIES)[COLUMNS])
    assert predictions(study_of(model, frame, "left")) == pytest.approx(own, abs=1e-6)
    if name in ("lightgbm", "xgboost"):
        native = model.booster_ if name == "lightgbm" else model.get_booster()
        native.save_model(path := tmp_path / "model.json")
        from_a_file = study_of(path, read_table(frame.to_csv(index=False).encode()), "left")
        assert predictions(study_of(native, frame, "left")) == pytest.approx(own, abs=1e-6)
        assert predictions(from_a_file) == pytest.approx(own, abs=1e-6)
        assert [finding.code for finding in table_findings(from_a_file)] == ["class_codes"]


def test_codes_in_another_order_are_matched_by_the_rows():
    train, frame = (straight(seed).assign(y=lambda rows: pd.cut(rows["y"], [-99, -2, 2, 99])) for seed in (0, 1))
    model = LogisticRegression().fit(train[["a", "unread"]], train["y"].cat.codes)
    study = study_of(model, frame.assign(y=np.array(["low", "middle", "high"])[frame["y"].cat.codes]), "y")
    by_label = pd.DataFrame(predictions(study), columns=dataset(study).outcome.classes)
    assert by_label[["low", "middle", "high"]].to_numpy() == pytest.approx(model.predict_proba(frame[["a", "unread"]]))
    assert "0 as “low”, 1 as “middle” and 2 as “high”" in table_findings(study)[0].message


class WithRatio:
    def fit(self, X, y):
        return self

    def transform(self, X):
        return X.assign(gappy=X["gappy"] / X["code"])


class OnArrays:
    def predict(self, X):
        return X[:, 0] - X[:, 1]


def test_a_search_and_models_that_list_no_columns_get_what_they_take():
    search = GridSearchCV(pipeline(LinearRegression()), {}, cv=2).fit(TRAIN[COLUMNS], TRAIN["y"])
    study = study_of(search, TEST.drop(columns="flag"), "y")
    assert study.settings.fitted.name == "LinearRegression pipeline"
    assert predictions(study) == pytest.approx(search.predict(TEST[COLUMNS]))
    model = make_pipeline(WithRatio(), pipeline(LinearRegression())).fit(TEST[COLUMNS], TEST["y"])
    assert predictions(study_of(model, TEST[[*COLUMNS, "y"]], "y")) == pytest.approx(model.predict(TEST[COLUMNS]))
    frame = straight(0)[["b", "a", "y"]]
    assert predictions(study_of(OnArrays(), frame, "y")) == pytest.approx(frame["b"] - frame["a"])
    [finding] = table_findings(study_of(LinearRegression().fit(frame[["a", "b"]].to_numpy(), frame["y"]), frame, "y"))
    assert finding.code == "by_position" and "order: b and a." in finding.message


def test_a_file_of_xgboost_without_levels_takes_those_of_the_rows_and_says_so(tmp_path):
    train, frame = (rows[rows["kind"] != "N/A"].drop(columns="left") for rows in (untidy(0), TEST))
    model = xgboost.XGBRegressor(n_estimators=5, enable_categorical=True, n_jobs=1)
    model.fit(train[COLUMNS].astype(CATEGORIES), train["y"])
    saved = json.loads(model.get_booster().save_raw("json"))
    del saved["learner"]["gradient_booster"]["model"]["cats"]
    (path := tmp_path / "model.json").write_text(json.dumps(saved))
    fewer = frame[frame["kind"] != " b"]
    whole, part = (study_of(path, read_table(rows.to_csv(index=False).encode()), "y") for rows in (frame, fewer))
    settled = with_training_rows(part, table_from_frame(train))
    for study, rows, severity in ((whole, frame, "warning"), (settled, fewer, "note")):
        assert predictions(study) == pytest.approx(model.predict(rows[COLUMNS].astype(CATEGORIES)), abs=1e-5)
        said = {(f.columns, f.severity) for f in table_findings(study) if f.code == "assumed_levels"}
        assert said == {(("kind", "code"), severity)}


@pytest.mark.parametrize(
    "options", [{"linear_tree": True}, {"objective": lambda said, rows: (said - rows.get_label(), np.ones(len(said)))}]
)
def test_a_booster_that_only_its_library_can_run_is_asked(options):
    rows = lightgbm.Dataset(TRAIN[COLUMNS], TRAIN["y"])
    model = lightgbm.train({"verbose": -1, "num_threads": 1, **options}, rows, 5)
    frame = TEST.astype(CATEGORIES)
    assert predictions(study_of(model, frame, "y")) == pytest.approx(model.predict(frame[COLUMNS]))


def test_a_linear_model_has_the_figures_that_its_slopes_give(monkeypatch):
    train, frame = straight(0), straight(1).assign(near_a=lambda rows: rows["a"] + rows["noise"] / 5)
    model = LinearRegression().fit(train[["a", "b", "noise"]], train["y"])
    # It has the wrong sign, which only the model's own effect can show.
    model.coef_ = np.array([2, -0.3, 0.02])
    monkeypatch.setattr(LinearRegression, "fit", None)
    report = explain(model, frame, "y", effects_for=["b"], trees=10)
    found, said = report.to_dict(), model.predict(frame[["a", "b", "noise"]])
    assert found["skill"]["value"] == pytest.approx(r2_score(frame["y"], said))
    assert [(entry["name"], entry["confirmed"]) for entry in found["ranking"] if entry["tier"] != "none"] == [("a", [])]
    assert set(found["excluded"]) == {"unread", "id", "near_a"}
    # A shuffle adds 2 × slope × the covariance of the column with the outcome less the other terms.
    rest = frame["y"] - said + 2 * frame["a"]
    assert found["ranking"][0]["importance"] == pytest.approx(4 * rest.cov(frame["a"]) / frame["y"].var(), abs=0.06)
    bands = pd.DataFrame(found["effects"]["b"]["bands"])
    assert bands["adjusted"].is_monotonic_decreasing and bands["observed"].iloc[-1] > bands["observed"].iloc[0]
    assert findings(report) == {("ignored_driver", "unread")}
    assert "relies most on a" in found["headline"] and "resampling the rows" in " ".join(report.briefing.trust)
    assert report.contributions().sum(axis=1).to_numpy() == pytest.approx(said)
    assert report.score(frame.tail(3))["prediction"].to_numpy() == pytest.approx(said[-3:])
    assert {"matter_most", "skill"} <= kinds_borne_out(report.briefing)


def test_intervals_match_the_spread_between_tables_and_count_groups():
    model = LinearRegression().fit(straight(0)[["a", "b"]], straight(0)["y"])
    each = [verdicts(study_of(model, straight(seed, 150), "y")).ranking[0] for seed in range(1, 15)]
    margin = np.mean([verdict.high - verdict.importance for verdict in each])
    assert margin == pytest.approx(2 * np.std([verdict.importance for verdict in each]), rel=0.35)
    copies = pd.concat([straight(1, 150)] * 9)
    alone, grouped = (verdicts(study_of(model, copies, "y", group_by=by)) for by in (None, "id"))
    assert grouped.skill - grouped.skill_low == pytest.approx(3 * (alone.skill - alone.skill_low), rel=0.25)


def test_training_rows_an_id_and_a_leak_are_pointed_out():
    train, columns = straight(0, 300), ["a", "b", "unread", "id"]
    forest = RandomForestRegressor(10, max_features=1, random_state=0).fit(train[columns], train["y"])
    assert findings(explain(forest, train, "y", trees=10)) == {("training_rows",), ("leans_on_id", "id")}
    later = straight(1, 300, shuffled_ids=False)
    assert findings(explain(forest, later, "y", trees=10)) == {("leans_on_id", "id")}
    leaky = later.assign(after=later["y"] + later["noise"] / 10)
    model = LinearRegression().fit(leaky[["after", "a"]], leaky["y"])
    report = explain(model, leaky.head(150), "y", trained_on=leaky, trees=10)
    assert findings(report) == {("leak", "after"), ("training_rows",)}


def test_a_model_of_balanced_classes_still_gets_tiers():
    train, frame = (straight(seed, 1500).assign(y=lambda rows: rows["y"] > 4.5) for seed in (0, 1))
    model = LogisticRegression(class_weight="balanced").fit(train[["a", "b"]], train["y"])
    study = study_of(model, frame, "y")
    assert r2_score(frame["y"], predictions(study)[:, 1]) < 0
    assert [verdict.name for verdict in verdicts(study).leading] == ["a", "b"]
    assert [finding.code for finding in table_findings(study)] == ["miscalibrated"]


def test_the_command_the_script_and_a_saved_study_ask_for_the_model_again(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (model := MODELS["lightgbm"]()).booster_.save_model("model.txt")
    (frame := TEST.drop(columns="y")).to_csv("test.csv", index=False)
    report = explain(model, frame, "left", trees=10)
    for key, name in (("script", "reproduce.py"), ("study", "study.json")):
        (tmp_path / name).write_bytes(export(key, report.briefing))
    script = runpy.run_path("reproduce.py")["main"]
    assert script(model, frame) == 0
    monkeypatch.setattr("sys.argv", ["reproduce.py", "test.csv", "--fitted", "model.txt"])
    assert script() == 0
    assert main(["report", "test.csv", "--study", "study.json"]) == 2
    assert "explains the model LGBMClassifier" in capsys.readouterr().err
    assert main(["report", "test.csv", "--study", "study.json", "--fitted", "model.txt", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["model"], found["since_saved"]["moves"]) == ("model.txt", [])
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(model))
    assert main(["report", "test.csv", "--target", "left", "--fitted", "model.pkl"]) == 2
    assert "save_model" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "target", "message"),
    [
        (lambda frame: frame.drop(columns="gappy"), "left", 'needs the column "gappy"'),
        (lambda frame: frame, "kind", 'reads "kind"'),
        (lambda frame: frame, "y", "predicts 2 classes"),
        (lambda frame: frame.assign(left=frame["code"] + 1), "left", "predicts the classes No and Yes"),
        (lambda frame: frame.assign(kind="new"), "left", "cannot predict these rows"),
    ],
)
def test_rows_that_do_not_fit_the_model_get_a_message(change, target, message):
    with pytest.raises(InputError, match=message):
        dataset(study := study_of(MODELS["pipeline"](), change(TEST), target))
        own_predictor(study)


def test_levels_that_a_booster_does_not_know_are_named():
    study = study_of(MODELS["lightgbm"](), TEST.assign(kind=TEST["kind"].replace("male", "man")), "left")
    finding = table_findings(study)[0]
    assert (finding.code, finding.evidence) == ("unknown_levels", {"share": (TEST["kind"] == "male").mean()})


@pytest.mark.parametrize("name", ["pipeline", "catboost"])
def test_analyze_refits_a_model_that_reads_names_and_says_so(name):
    report = analyze(TRAIN[[*COLUMNS, "left"]].head(120), "left", model=MODELS[name](), families={}, probes=False)
    assert report.verdicts.ranking[0].name == "kind"
    assert ["explain(" in each.message for each in report.findings if each.code == "refitted"] == [True]


def test_a_pipeline_that_chooses_by_type_gets_its_long_categories_back():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"shop": random.choice([f"shop {n}" for n in range(20)], 400), "x": random.normal(size=400)})
    frame["y"] = frame["shop"].str[5:].astype(int) % 7 + frame["x"]
    words = OneHotEncoder(), make_column_selector(dtype_exclude="number")
    model = make_pipeline(make_column_transformer(words, remainder="passthrough"), LinearRegression())
    study = Study(table_from_frame(frame), Settings(target="y", model=model, min_samples_leaf=1))
    assert main_problem(study).test_skill(main_fit(study).model) == pytest.approx(1)
