from functools import cache
from io import BytesIO

import numpy as np
import openpyxl
import pytest
from export_briefings import ALL, FORMULA, JAPANESE, LEVELS, QUOTES, TAG, odd, survey, survey_table

from whatmatters.analysis.collinearity.association import association
from whatmatters.analysis.report.render.characters import printable
from whatmatters.analysis.report.render.files import export
from whatmatters.analysis.report.sections.settings_used import settings_table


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
        [(*row[3:6], row[7]) for row in rows("Ranking", case)], [(v.importance, v.low, v.high, v.held) for v in ranking]
    )


@pytest.mark.parametrize("case", ALL)
def test_caveats_findings_and_settings_are_carried(case):
    briefing = case()
    assert {*map(printable, [*briefing.trust, briefing.footer])} <= {row[1] for row in rows("Summary", case)}
    assert [row[2] for row in rows("Findings", case)] == [finding.message for finding in briefing.findings]
    settings = dict(rows("Settings", case))
    assert settings["Trees"] == settings["analyze: trees"] == 8
    assert {name for name, _ in settings_table(briefing)} <= set(settings)


def test_families_and_correlations():
    members = odd().verdicts.members
    assert {row[3]: row[4] for row in rows("Families")} == pytest.approx({n: v.importance for n, v in members.items()})
    np.testing.assert_allclose(
        np.array([row[1:] for row in rows("Correlations")], float), association(odd().study).shown
    )
    assert set(rows("Pairs")[0][:2]) == {QUOTES, JAPANESE}


def test_names_stay_text():
    cells = [cell for sheet in book(odd) for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert {FORMULA, TAG, QUOTES, JAPANESE, *LEVELS} <= {cell.value for cell in cells}


def test_effects_are_a_pivot_table_of_the_file():
    pivot = survey_table().groupby("food")["y"].agg(["size", "mean"])
    found = [row[2:5] for row in rows("Effects", survey) if row[1] == "food"]
    assert [row[0] for row in found[:3]] == ["1", "2", "3"]
    np.testing.assert_allclose([row[1:] for row in found[:3]], pivot[:3])
