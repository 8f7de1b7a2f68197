"""Copies and rows made by oversampling are found and removed, and rows that merely coincide are not."""

import json

import numpy as np
import pandas as pd
import pytest
from planted import normal_columns, study_of
from scipy.spatial import KDTree

from whatmatters.analysis.checks.repeated_rows import check_duplicates, check_made_rows
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.guessing.between_rows import Cloud
from whatmatters.analysis.verdicts.tiers import verdicts
from whatmatters.cli import main

NUMBERS = ["x", "a", "b", "c", "d"]


def findings(study):
    return [*check_duplicates(study, QUIET), *check_made_rows(study, QUIET)]


def rare_outcome(rows=600, decimals=3):
    frame, random = normal_columns(NUMBERS, rows)
    y = random.random(rows) < 1 / (1 + np.exp(2.5 - 1.5 * frame["x"]))
    return frame.round(decimals).assign(shop=random.choice(list("pqr"), rows), y=np.where(y, "yes", "no"))


def oversampled(frame, decimals=3):
    """By SMOTE, to an even balance. A made row has a negative index."""
    random, rare = np.random.default_rng(1), frame[frame["y"] == "yes"]
    points, n = rare[NUMBERS].to_numpy(), len(frame) - 2 * len(rare)
    start = random.integers(len(rare), size=n)
    end = KDTree(points).query(points, 6)[1][start, random.integers(1, 6, n)]
    made = rare.iloc[start].set_axis(-1 - np.arange(n))
    made[NUMBERS] = (points[start] + random.random((n, 1)) * (points[end] - points[start])).round(decimals)
    return pd.concat([frame, made])


@pytest.mark.parametrize("ids", [lambda n: [f"B{row:05}" for row in range(n)], lambda n: 10**7 + 13 * np.arange(n)])
@pytest.mark.parametrize("copied", ["y == y", "y == 'yes'"])
def test_copies_are_found_whatever_an_id_says(ids, copied):
    frame = rare_outcome()
    table = pd.concat([frame, frame.query(copied).sample(400, replace=True, random_state=0)])
    study = study_of(table.assign(booking=ids(1000)))
    [finding] = findings(study)
    assert (finding.code, finding.severity, finding.evidence["rows"]) == ("duplicate_rows", "warning", 400)
    assert "all but booking" in finding.message
    assert "noise will pass for drivers" in finding.message
    assert list(dataset(study.changed(**finding.remedy.changes)).rows) == list(range(600))
    assert len(dataset(study.changed(drop_duplicates=True, guesses=2)).rows) == 1000


@pytest.mark.parametrize(
    ("real", "made", "shuffled", "wrong"), [(3, 3, False, 2), (2, 2, False, 2), (1, 9, True, 0), (3, 3, True, 5)]
)
def test_made_rows_are_found_and_set_aside(real, made, shuffled, wrong):
    table = oversampled(rare_outcome(decimals=real), made)
    table = table.sample(frac=1, random_state=0) if shuffled else table
    study = study_of(table.reset_index(drop=True).assign(n=range(len(table))))
    finding = findings(study)[-1]
    assert (finding.code, finding.severity) == ("made_rows", "warning")
    assert "noise will pass for drivers" in finding.message
    cured = study.changed(**finding.remedy.changes)
    assert len(set(table.index[dataset(cured).rows]) ^ set(range(600))) <= wrong
    assert [(each.code, each.severity) for each in findings(cured)] == [("made_rows", "note")]


def test_made_rows_are_found_in_a_class_too_large_for_one_block():
    table = oversampled(rare_outcome(5000, 4), 4).sample(frac=1, random_state=0)
    kept = table.index[dataset(study_of(table.reset_index(drop=True), drop_made_rows=True)).rows]
    assert len(set(kept) ^ set(range(5000))) <= 0.02 * (len(table) - 5000)


def test_without_the_made_rows_only_the_driver_has_a_tier():
    study = study_of(oversampled(rare_outcome()).reset_index(drop=True), drop_made_rows=True)
    assert [verdict.name for verdict in verdicts(study).ranking if verdict.tier != "none"] == ["x"]


def test_the_command_has_a_flag_for_each(tmp_path, capsys):
    table = oversampled(rare_outcome(300))
    pd.concat([table.head(50), table]).to_csv(tmp_path / "t.csv", index=False)
    flags = ["--drop-duplicates", "--drop-made-rows", "--model", "linear", "--json"]
    assert main(["report", str(tmp_path / "t.csv"), "--target", "y", *flags]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["rows"] == pytest.approx(300, abs=2)
    assert report["settings"]["drop_duplicates"] is report["settings"]["drop_made_rows"] is True


def coinciding():
    frame, random = rare_outcome(3000), np.random.default_rng(2)
    numbers, is_rare = frame[NUMBERS], frame["y"] == "yes"
    return {
        "fine": frame,
        "coarse": frame.assign(**numbers.round()),
        "on a lattice": frame.assign(**(3 * numbers).round()),
        "one-hot": pd.get_dummies(frame.assign(**numbers.round()), columns=NUMBERS),
        "mostly zero": frame.assign(**numbers.round(), spend=random.gamma(2, 30, 3000).round(2) * (frame["a"] > 0)),
        "one measure in three units": frame[["x", "y"]].assign(f=1.8 * frame["x"] + 32, k=frame["x"] + 273),
        "a fee in one class": frame[["x", "a", "y"]].assign(fee=frame["b"].mask(is_rare, 0.3 * frame["x"])),
        "gaps and extremes": frame.assign(a=frame["a"] * 1e300, b=frame["b"].mask(is_rare & (frame["x"] > 1), np.inf)),
    }


@pytest.mark.parametrize("kind", coinciding())
def test_rows_that_merely_coincide_are_not_reported(kind):
    study = study_of(coinciding()[kind].assign(customer=[f"C{row}" for row in range(3000)]))
    assert findings(study) == []
    assert len(dataset(study.changed(drop_made_rows=True)).rows) == 3000


def test_a_total_with_a_few_typos_is_no_third_measurement():
    start, stay, other = np.random.default_rng(0).integers(0, 140, (3, 200)).astype(float)
    end = start + stay + np.pad([100, -2], (0, 198))
    assert [Cloud.of(np.c_[start, stay, last]).points.shape[1] for last in (end, other)] == [2, 3]
