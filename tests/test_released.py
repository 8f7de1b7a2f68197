"""What each release saved keeps giving its ranking. The table has each trait that later defaults treat otherwise."""

import json
import runpy
import sys
from pathlib import Path

import pytest

from whatmatters.analysis import analyze, read_table
from whatmatters.analysis.saved import load_study_file, study_json
from whatmatters.analysis.verdicts.tiers import verdicts

STUDIES = Path(__file__).parent / "studies"
TABLE = STUDIES / "survey.csv"


@pytest.mark.parametrize("folder", ["1.0-rating", "1.0-spend", "2.0-rating"])
def test_an_old_study_and_script_give_their_saved_ranking(folder, monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(sys, "argv", ["reproduce.py", str(TABLE)])
    with pytest.raises(SystemExit) as stopped:
        runpy.run_path(str(STUDIES / folder / "reproduce.py"), run_name="__main__")
    assert (stopped.value.code, capsys.readouterr().out.splitlines()[-1]) == (0, "This matches the saved ranking.")

    study, differences = load_study_file(STUDIES / folder / "study.json").applied_to(read_table(TABLE))
    saved = json.loads((STUDIES / folder / "study.json").read_text())["ranking"]
    assert differences == []
    assert [(v.name, v.tier, v.importance) for v in verdicts(study).ranking] == [
        (entry["name"], entry["tier"], pytest.approx(entry["importance"], abs=1e-9)) for entry in saved
    ]
    # Saved again in today's format, it keeps its methods.
    (tmp_path / "again.json").write_text(study_json(study))
    assert load_study_file(tmp_path / "again.json").settings == study.settings


def test_max_features_of_1_still_means_all_columns_and_says_so():
    with pytest.warns(UserWarning, match="in scikit-learn it means one"):
        report = analyze(read_table(TABLE), "rating", max_features=1, trees=3, min_samples_leaf=20)
    assert repr(report.to_dict()["settings"]["max_features"]) == "1.0"
