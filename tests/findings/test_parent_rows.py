"""A parent's values on one of its rows: noticed, and carried to the rest, against the table that was blanked."""

import numpy as np
import pandas as pd
import pytest

from whatmatters.analysis import InputError, analyze
from whatmatters.analysis.checks.findings import table_findings
from whatmatters.analysis.explore.changes.periods import Stacked
from whatmatters.analysis.explore.scores.new_rows import NewRows, matched_columns
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.column_edits import overruled
from whatmatters.analysis.study.columns import carried, column
from whatmatters.analysis.study.dataset import features
from whatmatters.analysis.study.renaming import with_new_names
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame


def orders(n=80):
    random = np.random.default_rng(0)
    order = np.repeat(np.arange(n), random.integers(1, 6, n))
    channel, rows = random.choice(["shop", "web"], n)[order], len(order)
    return pd.DataFrame(
        {
            "order": [f"#{1000 + each}" for each in order],
            "channel": channel,
            "coupon": np.where(random.random(n) < 0.3, random.integers(1, 4, n), np.nan)[order],
            "weight": np.where(random.random(rows) < 0.6, random.random(rows), np.nan),
            "y": (3 * (channel == "web") + random.normal(size=n)[order]).round(2),
        }
    )


def blanked(whole, names):
    return whole.assign(**{name: whole[name].mask(whole["order"].duplicated()) for name in names})


def study_of(frame, **settings):
    return Study(table_from_frame(frame), Settings(target="y", **settings))


def parent_findings(study):
    return [finding for finding in table_findings(study) if finding.code == "parent_rows"]


@pytest.mark.parametrize(
    ("also", "order"),
    [
        ([], "file"),
        ([], "shuffled"),
        ([], "reversed"),
        (["order"], "file"),
        (["y"], "shuffled"),
        (["order", "y"], "file"),
    ],
)
def test_the_remedy_gives_back_the_whole_table(also, order):
    whole, names = orders(), ["channel", "coupon", *also]
    rows = {"file": whole.index, "reversed": whole.index[::-1], "shuffled": whole.sample(frac=1, random_state=0).index}
    study = study_of(blanked(whole, names).loc[rows[order]])
    [finding] = parent_findings(study)
    mended = overruled(study, finding.remedy.changes)
    assert (mended.settings.fill_down, mended.settings.group_by, set(carried(mended))) == ("order", "order", set(names))
    for name in whole:
        assert column(mended, name).tolist() == pytest.approx(whole[name][rows[order]].tolist(), nan_ok=True)
    assert not parent_findings(mended)


def test_a_value_never_reaches_another_key_or_a_row_with_none():
    frame = blanked(orders(), ["channel"])
    lost = frame["order"] == frame["order"].value_counts().index[0]
    keyless = frame.index[frame["channel"].isna() & ~lost][:5]
    frame.loc[lost, "channel"], frame.loc[keyless, "order"] = None, None
    gaps = column(study_of(frame, fill_down="order"), "channel").isna()
    assert set(frame.index[gaps]) == {*frame.index[lost], *keyless}


def test_two_files_keep_their_own_parents():
    whole = orders()
    other = whole.assign(channel=whole["channel"].map({"shop": "web", "web": "shop"}))
    both = Stacked(*(table_from_frame(blanked(each, ["channel"])) for each in (whole, other)))
    values = column(Study(both, Settings(target="y", fill_down="order")), "channel")
    assert values.tolist() == [*whole["channel"], *other["channel"]]


def test_other_gaps_are_no_parent_rows():
    random, whole = np.random.default_rng(1), orders()
    claimed = np.r_[True, random.random(299) < 0.3]
    claims = {"claim": pd.Series([f"C{n}" for n in range(300)]), "paid": pd.Series(random.random(300))}
    policies = pd.DataFrame({"age": random.integers(20, 80, 300), **{k: v.where(claimed) for k, v in claims.items()}})
    panel = pd.DataFrame({"id": np.repeat(np.arange(100), 3), "change": np.tile([np.nan, np.nan, 1], 100)})
    panel["change"] *= random.random(300)
    for frame in (whole, policies.assign(y=random.random(300)), panel.assign(y=random.random(300))):
        assert not parent_findings(study_of(frame))


def test_the_setting_splits_by_its_key_and_the_parents_column_leads():
    frame = blanked(orders(), ["channel", "coupon"])
    report = analyze(frame, "y", fill_down="order", trees=10, min_samples_leaf=5)
    assert report.verdicts.ranking[0].name == "channel"
    settings = report.study.settings
    assert settings.group_by == "order"
    assert settings.limited_to({"y", "channel"}).fill_down is None
    assert with_new_names(settings, {"order": "Order"}).fill_down == "Order"
    with pytest.raises(InputError, match='Did you mean "order"'):
        analyze(frame, "y", fill_down="ordr")


def test_new_rows_get_the_studys_columns_carried_and_no_others():
    whole = orders()
    study = study_of(blanked(whole, ["channel"]), fill_down="order", group_by="order")
    new = pd.DataFrame({"order": ["a", "a", "b", "b"], "channel": ["web", None, "shop", None], "coupon": np.nan})
    new["weight"] = [0.5, np.nan, 0.25, np.nan]

    def read(frame):
        matched = matched_columns(study, table_from_frame(frame), QUIET)
        return NewRows.of(study, matched, features(study, ["channel", "weight"]), QUIET).features

    channel, weight = read(new)
    assert [channel.levels[code] for code in channel.values] == ["web", "web", "shop", "shop"]
    np.testing.assert_array_equal(weight.values, new["weight"])
    with pytest.raises(InputError, match='lack "order"'):
        read(new.drop(columns="order"))
