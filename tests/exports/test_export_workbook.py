from datetime import datetime
from functools import cache
from io import BytesIO

import numpy as np
import openpyxl
import pytest
from export_briefings import ALL, FORMULA, JAPANESE, LEVELS, QUOTES, TAG, odd, one_date

from whatmatters.analysis.reporting.exports.characters import printable
from whatmatters.analysis.reporting.exports.files import export


@cache
def book(case):
    return openpyxl.load_workbook(BytesIO(export("excel", case())))


def rows(sheet, case=odd):
    return list(book(case)[sheet].values)[1:]


@pytest.mark.parametrize("case", ALL)
def test_the_ranking_is_the_briefings_in_numbers(case):
    ranking = case().verdicts.ranking
    assert [row[0] for row in rows("Ranking", case)] == [printable(case().name(v.name)) for v in ranking]
    np.testing.assert_allclose(
        [row[2:6] for row in rows("Ranking", case)], [(v.importance, v.low, v.high, v.held) for v in ranking]
    )


@pytest.mark.parametrize("case", ALL)
def test_caveats_findings_and_settings_are_carried(case):
    briefing = case()
    assert {*map(printable, [*briefing.trust, briefing.footer])} <= {row[1] for row in rows("Summary", case)}
    assert [row[2] for row in rows("Findings", case)] == [finding.message for finding in briefing.evidence.findings]
    settings = dict(rows("Settings", case))
    assert settings["Trees"] == settings["analyze: trees"] == 8
    assert {name for name, _ in briefing.settings_table()} <= set(settings)


def test_families_and_correlations():
    members = odd().verdicts.members
    assert {row[3]: row[4] for row in rows("Families")} == pytest.approx({n: v.importance for n, v in members.items()})
    np.testing.assert_allclose([row[1:] for row in rows("Correlations")], odd().association.matrix)
    assert set(rows("Pairs")[0][:2]) == {QUOTES, JAPANESE}


def test_names_stay_text():
    cells = [cell for sheet in book(odd) for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert {FORMULA, TAG, QUOTES, JAPANESE, *LEVELS} <= {cell.value for cell in cells}


def test_dates_are_dates():
    assert {type(row[2]) for row in rows("Directions", one_date)} == {datetime}
