import hashlib
import json
from base64 import b64encode
from functools import cache
from html.parser import HTMLParser

import numpy as np
import pytest
from export_briefings import ALL, JAPANESE, TAG, TITLE, odd, one_date, survey
from planted import drivers_table, study_of
from plotly.graph_objects import Figure

from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.colours import IN_THE_DARK, PALE_GREY
from whatmatters.analysis.report.render.characters import printable
from whatmatters.analysis.report.render.files import export
from whatmatters.analysis.report.sections.settings_used import settings_text


class Page(HTMLParser):
    """Each element as (tag, attributes, the pieces of text that follow its start)."""

    def __init__(self, markup):
        super().__init__()
        self.elements = [("", {}, [])]
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes), []))

    def handle_endtag(self, tag):
        self.elements.append(("", {}, []))

    def handle_data(self, data):
        self.elements[-1][2].append(data)

    def texts(self, tag, kind=None):
        return ["".join(text) for name, about, text in self.elements if name == tag and about.get("type") == kind]

    @property
    def prose(self):
        return "".join("".join(text) for name, _, text in self.elements if name not in ("script", "style"))

    @property
    def charts(self):
        return [json.loads(text) for text in self.texts("script", "application/json")]


@cache
def page(case):
    return Page(export("html", case()).decode())


@pytest.mark.parametrize("case", ALL)
def test_caveats_findings_and_settings_read_without_scripts(case):
    briefing, prose = case(), page(case).prose
    findings = [finding.message for finding in briefing.plain_findings]
    settings = [cell for row in settings_text(briefing) for cell in row]
    for text in (briefing.headline, briefing.footer, *briefing.trust, *briefing.reasons, *findings, *settings):
        assert printable(text) in prose


@pytest.mark.parametrize("case", ALL)
def test_the_charts_hold_the_briefings_numbers(case):
    tiers, *others = page(case).charts
    sizes = [verdict.share if case().verdicts.has_skill else verdict.importance for verdict in case().shown]
    assert tiers["data"][0]["x"][: len(sizes)] == sizes
    effects = [chart["data"] for chart in others if chart["name"].startswith("effect")]
    drawn = [[trace["x" if traces[0]["orientation"] == "h" else "y"] for trace in traces] for traces in effects]
    for each, curve in zip(drawn, case().curves, strict=True):
        # A lone column has nothing to hold equal, so its bars are drawn once.
        expected = [curve.observed] if case is one_date else [curve.observed, curve.adjusted]
        np.testing.assert_array_equal(np.array(each, float), expected)
    for chart in (tiers, *others[:4]):
        Figure(chart["data"], chart["layout"])


def test_columns_with_no_evidence_share_one_grey_bar():
    bars, judged = page(survey).charts[0]["data"][0], survey().verdicts
    assert len(judged.in_tier("none")) > 1
    assert bars["marker"]["color"].count(PALE_GREY) == 1
    assert (bars["x"][-1], sum(bars["x"])) == pytest.approx((sum(v.share for v in judged.in_tier("none")), 1))


def test_display_names_reach_the_findings_and_the_appendix():
    frame = drivers_table(150)
    names = {"twin": "Its double", "giveaway": "The refund paid"}
    shown = Page(export("html", Briefing.of(study_of(frame.assign(giveaway=frame["y"]), display_names=names))).decode())
    assert "The refund paid may give the answer away" in shown.prose
    for chart in shown.charts[-2:]:
        assert set(names.values()) <= {tick.removesuffix(" ◇") for tick in chart["layout"]["yaxis"]["ticktext"]}


@pytest.mark.parametrize("palette", [{}, IN_THE_DARK])
def test_a_heatmaps_digits_can_be_read_on_every_shade(palette):
    def luminance(colour):
        channels = np.array(list(bytes.fromhex(palette.get(colour, colour)[1:]))) / 255
        return ((channels + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722] + 0.05

    [cells] = page(odd).charts[-1]["data"]
    ratios = np.array([luminance(shade) / luminance(cells["textfont"]["color"]) for _, shade in cells["colorscale"]])
    assert np.maximum(ratios, 1 / ratios).min() >= 4.5


def test_nothing_is_fetched_and_only_its_own_scripts_may_run():
    elements = page(odd).elements
    addresses = [about[key] for _, about, _ in elements for key in ("src", "href") if key in about]
    assert all(address.startswith(("#", "data:")) for address in addresses)
    [policy] = [about["content"] for _, about, _ in elements if about.get("http-equiv") == "Content-Security-Policy"]
    rules = {rule.split()[0]: rule.split()[1:] for rule in policy.split(";")}
    digests = [b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in page(odd).texts("script")]
    assert rules["default-src"] == ["'none'"]
    assert rules["script-src"] == [f"'sha256-{digest}'" for digest in digests]
    assert len(digests) == 2


def test_names_stay_text():
    assert page(odd).texts("h1") == page(odd).texts("title") == [printable(TITLE)]
    assert TAG in page(odd).texts("th")
    assert JAPANESE in page(odd).prose
    assert not page(odd).texts("i")


def test_row_counts_have_separators_and_the_seed_has_none():
    shown = dict(settings_text(Briefing.of(study_of(drivers_table(1200), seed=2024))))
    assert (shown["Rows used"], shown["Seed"]) == ("1,200", "2024")
