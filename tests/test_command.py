"""The command, and saved studies."""

import json
from pathlib import Path

import pytest
from planted import drivers_table, study_of

from whatmatters.analysis import InputError, analyze, read_table
from whatmatters.analysis.saved import load_study, study_json
from whatmatters.analysis.verdicts.tiers import verdicts
from whatmatters.cli import main

QUICK_FLAGS = ["--trees", "15", "--min-samples-leaf", "8"]
VERSION_1 = Path(__file__).parent / "studies" / "version-1.json"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as leaving:
            status = leaving.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def data(tmp_path):
    drivers_table().to_csv(tmp_path / "data.csv", index=False)
    return tmp_path / "data.csv"


def test_inspect(run, tmp_path):
    (tmp_path / "a.csv").write_text("Sales\n\nprice;shop\n1,5;a\n2,5;b\n?;a\n-9;b\n")
    description = json.loads(run("inspect", tmp_path / "a.csv", "--json", "--missing", "?", "--missing=-9")[1])
    assert description["rows"] == 4
    assert description["columns"][0] == {
        "name": "price", "kind": "number", "missing": 2, "distinct": 2, "min": 1.5, "max": 2.5, "mean": 2.0,
        "label": None, "ordered": False, "levels": None,
    }  # fmt: skip
    assert "semicolon" in run("inspect", tmp_path / "a.csv")[1]


def test_the_command_and_analyze_agree(run, data):
    status, out, err = run("report", data, "--target", "y", "--trees", 15, "--exclude", "noise", "--seed", 4, "--json")
    table = read_table(data)
    expected = analyze(table.frame, "y", trees=15, exclude=["noise"], seed=4).to_dict()
    assert (status, err) == (0, "")
    assert json.loads(out) == {**expected, "notes": table.notes}
    assert expected["excluded"] == {"noise": "by choice"}


def test_the_readable_report(run, data):
    lines = run("report", data, "--target", "y", *QUICK_FLAGS)[1].splitlines()
    assert lines[0] == "data.csv · 600 rows · target y · forest and additive model · leaf size 8"
    assert lines[3].split() == ["driver", "tier", "share", "direction"]
    assert lines[4].split()[:4] == ["strong", "+", "twin", "High"] and lines[4].endswith("rises with it")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "{data}", "--target", "Colur"], 'Did you mean "colour"?'),
        (["report", "{data}"], "--target"),
        (["report", "{data}", "--target", "y", "--seed", "x"], "seed must be a whole number"),
        (["report", "{data}", "--study", "{data}"], "damaged"),
        (["report", "{data}", "--study", "absent.json"], "absent.json"),
        (["report", str(VERSION_1.with_suffix(".csv")), "--study", str(VERSION_1), "--include", "colur"], "colour"),
        (["inspect", "absent.csv"], "absent.csv"),
        (["inspect", "{empty}"], "empty"),
        (["reprot"], "invalid choice"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(run, data, arguments, message):
    empty = data.with_name("nothing.csv")
    empty.touch()
    status, out, err = run(*(argument.format(data=data, empty=empty) for argument in arguments))
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_saved_study_repeats_itself_and_follows_next_months_file(run, data, tmp_path):
    first = json.loads(
        run("report", data, "--target", "y", *QUICK_FLAGS, "--exclude", "colour", "--out", tmp_path / "out", "--json")[
            1
        ]
    )
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".pptx", ".html", ".xlsx", ".py", ".json"}
    saved = tmp_path / "out" / "study.json"
    again = json.loads(run("report", data, "--study", saved, "--json")[1])
    assert again == {**first, "since_saved": {"changes": [], "moves": []}}

    later = drivers_table(seed=5).drop(columns="colour").assign(fresh=lambda frame: frame["noise"].to_numpy()[::-1])
    later.assign(y=later["y"] + 2 * later["noise"]).to_csv(tmp_path / "later.csv", index=False)
    since = json.loads(run("report", tmp_path / "later.csv", "--study", saved, "--json")[1])["since_saved"]
    assert since["changes"][1:] == [
        "Columns that are gone: colour.",
        "New columns: fresh.",
        "The study left out colour. If that is among the new columns, leave it out again.",
    ]
    assert {"name": "noise", "before": "none", "after": "high"} in since["moves"]


def test_a_saved_study_holds_no_rows():
    frame = drivers_table().assign(colour=lambda table: table["colour"] + "-secret")
    study = study_of(frame)
    text = study_json(study, verdicts(study))
    assert "secret" not in text
    assert len(text) < 3000


def test_the_version_1_study_opens_whole(run):
    """Never edit the files in tests/studies: they stand for what users have saved."""
    document = json.loads(VERSION_1.read_text(encoding="utf-8"))
    saved = load_study(VERSION_1.read_bytes())
    assert document["settings"].items() <= saved.settings.to_dict().items()
    assert (saved.reading.separator, saved.reading.missing) == (";", ("-999",))
    report = json.loads(run("report", VERSION_1.with_suffix(".csv"), "--study", VERSION_1, "--json")[1])
    assert report["since_saved"]["changes"] == []
    assert [entry["columns"] for entry in report["ranking"][:2]] == [
        entry["columns"] for entry in document["ranking"][:2]
    ]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda study: study.update(version=3), "newer What Matters"),
        (lambda study: study.update(version="1"), "damaged"),
        (lambda study: study.update(format="other"), "not a What Matters study"),
        (lambda study: study.pop("settings"), 'damaged: "settings" should hold'),
        (lambda study: study.update(ranking=[3]), r"ranking\[0\].columns. should hold a list"),
        (lambda study: study["settings"].update(trees="many"), "trees must be a whole number"),
        (lambda study: study["settings"].update(cluster="anywhere"), 'no setting "cluster"'),
        (lambda study: study["reading"].update(decimal=3), "decimal mark"),
    ],
)
def test_a_damaged_or_newer_study_gets_a_message(damage, message):
    document = json.loads(VERSION_1.read_text(encoding="utf-8"))
    damage(document)
    with pytest.raises(InputError, match=message):
        load_study(json.dumps(document))


def test_half_a_surrogate_pair_in_a_study_does_no_harm(run, data, tmp_path):
    saved = json.loads(study_json(study_of(drivers_table())))
    saved["settings"]["title"] = saved["data"]["name"] = "half \ud800"
    (tmp_path / "study.json").write_text(json.dumps(saved))
    status, out, _ = run("report", data, "--study", tmp_path / "study.json", "--json")
    assert (status, json.loads(out)["settings"]["title"]) == (0, "half ?")


def test_flags_for_codes_weights_and_all_rows(run, tmp_path):
    frame = drivers_table(200).assign(w=[1, 2, 0, None] * 50).rename(columns={"noise": "a=b"})
    frame.loc[[0, 4, 8], "y"] = 98, 99, 99
    frame.to_csv(tmp_path / "data.csv", index=False)
    flags = ["--gap", "y=98", "--gap", "y=99", "--gap", "a=b=1", "--weight-by", "w", "--max-rows", "all"]
    report = json.loads(run("report", tmp_path / "data.csv", "--target", "y", "--json", *flags, *QUICK_FLAGS)[1])
    assert (report["rows"], report["excluded"]) == (97, {"w": "used as weights"})
    assert report["settings"]["gaps"] == {"a=b": ["1"], "y": ["98", "99"]}
    assert "COLUMN=VALUE" in run("report", tmp_path / "data.csv", "--target", "y", "--gap", "99")[2]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_gets_a_message(data, capsys, monkeypatch):
    with open("/dev/full", "w") as full:
        monkeypatch.setattr("sys.stdout", full)
        assert main(["inspect", str(data)]) == 2
    assert "could not be written: No space left" in capsys.readouterr().err


def test_a_console_without_a_minus_sign_gets_a_hyphen(data, tmp_path, monkeypatch):
    with open(tmp_path / "console", "w", encoding="cp1252") as console:
        monkeypatch.setattr("sys.stdout", console)
        main(["inspect", str(data)])
    shown = (tmp_path / "console").read_text("cp1252")
    assert f"{drivers_table()['strong'].min():.3g}" in shown
    assert "\\u" not in shown


@pytest.mark.parametrize("shift", [0, 2])
def test_a_renamed_column_is_no_move(shift):
    frame = drivers_table()
    saved = load_study(study_json(study_of(frame), verdicts(study_of(frame))))
    new_name = "MEDIUM" if shift else "middling"
    later = frame.rename(columns={"medium": new_name})
    study, notes = saved.applied_to(study_of(later[[*later.columns[shift:], *later.columns[:shift]]]).table)
    assert notes[1:] == [f"Columns that seem to be renamed: medium → {new_name}."]
    assert saved.moves(verdicts(study), study.table) == []


def test_choices_follow_a_renamed_column_so_that_a_leak_stays_out():
    frame = drivers_table(60).assign(refund=lambda table: 2 * table["y"], Case_Weight=[1, 2] * 30)
    choices = {"exclude": ["refund"], "weight_by": "Case_Weight", "families": {"strong + twin": ["strong", "twin"]}}
    saved = load_study(study_json(study_of(frame, **choices)))
    later = frame.rename(columns={"refund": "Refund", "Case_Weight": "case weight", "twin": "sibling"})
    study, notes = saved.applied_to(study_of(later).table)
    assert (study.settings.exclude, study.settings.weight_by) == (("Refund",), "case weight")
    assert study.settings.families == (("strong + sibling", ("strong", "sibling")),)
    assert "follow them" in notes[-1]
