import posixpath
from dataclasses import replace
from functools import cache
from io import BytesIO
from itertools import combinations
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
from export_briefings import ALL, FORMULA, LEVELS, STEM, TAG, crowded, no_skill, odd, survey, survey_table
from lxml import etree
from planted import drivers_table, study_of

from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.render.characters import one_line
from whatmatters.analysis.report.render.files import export
from whatmatters.analysis.report.render.powerpoint.chart_parts import round_scale
from whatmatters.analysis.report.render.powerpoint.slide_text import fitted, height_of, label
from whatmatters.analysis.report.sections.settings_used import settings_text
from whatmatters.analysis.report.wording.caveats import NOT_CAUSE
from whatmatters.analysis.text import width_of

SCHEMAS = "http://schemas.openxmlformats.org"
PREFIXES = {
    "a": f"{SCHEMAS}/drawingml/2006/main",
    "c": f"{SCHEMAS}/drawingml/2006/chart",
    "p": f"{SCHEMAS}/presentationml/2006/main",
}
# From ECMA-376, for the elements that the deck adds to by hand. PowerPoint refuses any other order.
CHILD_ORDER = {
    "chartSpace": "date1904 roundedCorners AlternateContent chart spPr txPr externalData",
    "plotArea": "layout barChart scatterChart catAx valAx spPr",
    "ser": "idx order tx spPr invertIfNegative marker dPt dLbls errBars cat val xVal yVal smooth",
    "dPt": "idx invertIfNegative spPr",
    "errBars": "errBarType errValType noEndCap plus minus spPr",
    "catAx": "axId scaling delete axPos majorGridlines title numFmt majorTickMark minorTickMark tickLblPos spPr txPr "
    "crossAx crosses auto lblAlgn lblOffset tickLblSkip noMultiLvlLbl",
}


def find(element, path):
    return element.xpath(path, namespaces=PREFIXES)


class Deck:
    def __init__(self, data):
        self.zip = ZipFile(BytesIO(data))
        count = len(find(self.xml("ppt/presentation.xml"), "//p:sldId"))
        self.names = [f"ppt/slides/slide{number + 1}.xml" for number in range(count)]
        self.slides = [self.xml(name) for name in self.names]
        self.texts = [find(slide, "//a:t/text()") for slide in self.slides]

    def xml(self, name):
        return etree.fromstring(self.zip.read(name))

    def linked(self, name, kind):
        folder, file = posixpath.split(name)
        links = [
            link.get("Target") for link in self.xml(f"{folder}/_rels/{file}.rels") if link.get("Type").endswith(kind)
        ]
        return [posixpath.normpath(f"{folder}/{link}") for link in links]

    def charts(self, slide=None):
        names = self.names if slide is None else [self.names[slide]]
        return [chart for name in names for chart in self.linked(name, "/chart")]

    def sheet(self, chart):
        [book] = self.linked(chart, "/package")
        return openpyxl.load_workbook(BytesIO(self.zip.read(book)))["Sheet1"]

    def numbers(self, chart, part):
        return [float(value) for value in find(self.xml(chart), f"//c:{part}//c:v/text()")]


@cache
def deck(case, appendix=True):
    return Deck(export("deck", replace(case(), study=case().study.changed(appendix=appendix))))


@pytest.mark.parametrize("case", ALL)
def test_every_slide_has_a_real_title_and_the_footer(case):
    for slide, texts in zip(deck(case).slides, deck(case).texts, strict=True):
        assert find(slide, "//p:sp[.//p:ph[@type='title']]//a:t/text()")
        footer = case().footer if texts[0].startswith("Appendix") else case().footer.partition(" · leaf")[0]
        assert one_line(footer) in texts
        ids = find(slide, "//p:cNvPr/@id")
        assert len(ids) == len(set(ids))


@pytest.mark.parametrize("case", ALL)
def test_caveats_findings_and_settings_are_carried(case):
    briefing, texts = case(), {text for texts in deck(case).texts for text in texts}
    findings = [finding.message for finding in briefing.plain_findings]
    settings = [cell for row in settings_text(briefing) for cell in row]
    assert {*map(one_line, [*briefing.trust, *briefing.reasons, *findings, *settings])} <= texts


def test_the_first_slide_works_alone():
    briefing, texts = odd(), deck(odd).texts[0]
    assert {one_line(briefing.headline), *briefing.explained, NOT_CAUSE} <= set(texts)
    assert len(briefing.curves) == 3
    assert {f"{curve.finding}." for curve in briefing.curves} <= set(texts)
    assert any(text.startswith(f"Caution: {FORMULA} may leak") for text in texts)


def test_no_skill_gives_no_tier_and_no_direction():
    texts = {text for texts in deck(no_skill).texts for text in texts}
    assert "No evidence" in texts
    assert not {"High", "Medium", "Low", "What the rows show"} & texts


def test_the_first_slides_shares_are_the_rankings_and_make_a_whole():
    built, judged = deck(odd), odd().verdicts
    drawn = [value for chart in built.charts(0) for value in built.numbers(chart, "val")]
    assert drawn == pytest.approx([v.share for v in judged.ranking])
    assert sum(int(text[:-1]) for text in built.texts[0] if text[:-1].isdigit() and text.endswith("%")) == 100
    assert f"Unexplained: {1 - judged.skill:.0%}" in built.texts[0]


def test_a_stand_in_says_whom_it_follows_and_stays_off_the_first_slide():
    briefing = odd()
    first, second, *rest = briefing.verdicts.ranking
    judged = replace(briefing.verdicts, ranking=(replace(first, stands_in_for=(second.name,)), second, *rest))
    briefing = Briefing(
        briefing.study.changed(title=None, accepted_leaks=[FORMULA]), replace(briefing.evidence, verdicts=judged)
    )
    built = Deck(export("deck", briefing))
    assert first.name not in briefing.headline
    assert f"{briefing.curves[0].finding}." not in built.texts[0]
    assert f"stands in for {second.name}" in built.texts[0]
    assert "Stand-ins" in built.texts[0]


def test_thirty_drivers_are_all_drawn_with_their_intervals():
    built, shown = deck(crowded), crowded().shown
    charts = [*built.charts(1), *built.charts(2)]
    values, below, above = (
        np.concatenate([built.numbers(c, part) for c in charts])[:30] for part in ("val", "minus", "plus")
    )
    assert len(shown) == 30
    np.testing.assert_allclose(
        np.c_[values, values - below, values + above], [(v.share, v.share_low, v.share_high) for v in shown]
    )


@pytest.mark.parametrize("case", [odd, survey])
def test_effects_hold_both_averages(case):
    drawn = [deck(case).numbers(chart, "val") for chart in deck(case).charts()]
    for curve in case().curves:
        assert [*curve.observed, *curve.adjusted[~np.isnan(curve.adjusted)]] in drawn


def test_what_to_fix_first_is_strong_and_poorly_rated():
    built, shares = deck(survey), {v.name: v.share for v in survey().verdicts.ranking}
    [chart] = built.charts(1)
    assert built.texts[1][0] == "Fix first: food matters more than most, yet is rated below average"
    drawn = sorted(zip(built.numbers(chart, "xVal"), built.numbers(chart, "yVal"), strict=True))
    np.testing.assert_allclose(
        drawn, sorted((m, shares[name]) for name, m in survey_table().iloc[:, :5].mean().items())
    )


def test_a_shared_stem_is_said_once_on_a_slide():
    assert [sum(STEM in text for text in texts) for texts in deck(survey).texts[:2]] == [1, 1]
    assert not any(STEM in " ".join(find(deck(survey).xml(c), "//c:v/text()")) for c in deck(survey).charts())


def test_an_identifier_is_said_to_be_left_out_once():
    frame = drivers_table(120).assign(customer=[f"C-{number}" for number in range(120)])
    built = Deck(export("deck", Briefing.of(study_of(frame, appendix=True))))
    assert sum("customer" in text.lower() for texts in built.texts for text in texts) == 1


@pytest.mark.parametrize("case", [odd, no_skill, survey])
def test_each_charts_workbook_holds_what_it_shows(case):
    built, seen = deck(case), set()
    for chart in built.charts():
        sheet = built.sheet(chart)
        assert not [cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f" or cell.hyperlink]
        for reference in find(built.xml(chart), "//c:strRef | //c:numRef"):
            cells = np.ravel(sheet[find(reference, "c:f/text()")[0].removeprefix("Sheet1!").replace("$", "")])
            shown = find(reference, ".//c:v/text()")
            if reference.tag.endswith("numRef"):
                known = [cell.value for cell in cells if cell.value is not None]
                assert known == pytest.approx([float(value) for value in shown])
            else:
                assert [cell.value for cell in cells] == shown
                seen.update(shown)
    assert case is not odd or {FORMULA, TAG, *LEVELS} <= seen


@pytest.mark.parametrize("case", ALL)
def test_chart_xml_is_in_schema_order(case):
    for chart in deck(case).charts():
        for parent, order in CHILD_ORDER.items():
            for element in find(deck(case).xml(chart), f"//c:{parent}"):
                places = [order.split().index(etree.QName(child).localname) for child in element]
                assert places == sorted(places)


@pytest.mark.parametrize("case", ALL)
def test_nothing_overlaps_or_leaves_the_slide(case):
    [size] = find(deck(case).xml("ppt/presentation.xml"), "//p:sldSz")
    width, height = int(size.get("cx")), int(size.get("cy"))
    assert width * 9 == height * 16
    for slide in deck(case).slides:
        boxes = []
        for shape in find(slide, "//p:sp[.//a:t]//a:xfrm | //p:graphicFrame/p:xfrm"):
            x, y, across, down = (int(value) for value in find(shape, "a:off/@* | a:ext/@*"))
            assert 0 <= x < x + across <= width
            assert 0 <= y < y + down <= height
            # Less a hair, for rounding.
            boxes.append((x, y, x + across - 10, y + down - 10))
        for a, b in combinations(boxes, 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_text_shrinks_before_it_is_cut():
    assert fitted("word " * 8, (20, 10), 200, 25) == (("word " * 8).strip(), 10)
    text, size = fitted("年" * 200, (20, 10), 200, 25)
    assert text.endswith("…")
    assert height_of(text, size, 200) <= 25
    assert width_of(label("W" * 100, 12, 150), 12) <= 150


@pytest.mark.parametrize(("low", "high"), [(0, 0), (0.2, 0.61), (-3e-9, 1e-8), (1e15, 3e15), (-5, -5), (1999, 2001)])
def test_a_scale_holds_its_values(low, high):
    scale = round_scale(low, high)
    assert scale.low <= low <= high <= scale.high
    assert 1 <= round((scale.high - scale.low) / scale.step) <= 8
