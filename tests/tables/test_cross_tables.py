"""A line for each combination, with how many cases have it."""

import pandas as pd
import pytest

from whatmatters.analysis import InputError, analyze, read_table
from whatmatters.analysis.tables.layout.cross_tables import column_of_counts

LINES = pd.MultiIndex.from_product([["easy", "hard"], ["f", "m"], ["yes", "no"]], names=["dept", "sex", "admitted"])
# Men seem to be favoured only because they apply to the easy department.
CROSS = LINES.to_frame(index=False).assign(Freq=[30, 10, 150, 50, 40, 160, 10, 40])
FAST = {"trees": 5, "min_samples_leaf": 20}


def read(frame, **options):
    return read_table(frame.to_csv(index=False).encode(), **options)


def test_the_counts_are_offered_and_then_the_driver_shows():
    table = read(CROSS.reset_index().assign(index=range(1, 9)))
    assert "likely_counts" in [each["code"] for each in analyze(table, "admitted", **FAST).to_dict()["findings"]]
    [offer] = table.offers.values()
    counted = read(CROSS.reset_index().assign(index=range(1, 9)), counts=offer.counts)
    assert counted.frame.astype(str).value_counts().to_dict() == dict(zip(LINES, CROSS["Freq"], strict=True))
    report = analyze(counted, "admitted", **FAST).to_dict()
    assert [name for entry in report["ranking"] for name in entry["confirmed"]] == ["dept"]
    assert not [each for each in report["findings"] if each["severity"] == "warning"]


def test_a_frame_is_counted_as_its_file_is():
    report = analyze(CROSS, "admitted", counts="Freq", **FAST)
    assert report.study.table.fingerprint == read(CROSS, counts="Freq").fingerprint
    assert report.study.table.requested.counts == "Freq" and len(report.score()) == CROSS["Freq"].sum()


def test_repeated_lines_and_amounts_are_no_cross_table():
    assert column_of_counts(read(pd.concat([CROSS, CROSS])).frame) is None
    assert column_of_counts(read(CROSS.assign(Freq=CROSS["Freq"] / 7)).frame) is None


@pytest.mark.parametrize(
    ("counts", "message"), [(-1, "is -1 in row 1"), (0.5, "whole numbers"), (0, "leaves nothing"), (1e12, "limit")]
)
def test_bad_counts_get_a_clear_message(counts, message):
    with pytest.raises(InputError, match=message):
        read(CROSS.assign(Freq=counts), counts="Freq")
