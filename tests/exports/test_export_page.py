import hashlib
import json
from base64 import b64encode
from functools import cache
from html.parser import HTMLParser

import pytest
from export_briefings import ALL, JAPANESE, TAG, TITLE, odd
from planted import drivers_table, study_of

from whatmatters.analysis.reporting.briefing import Briefing
from whatmatters.analysis.reporting.exports.characters import printable
from whatmatters.analysis.reporting.exports.files import export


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
    findings = [finding.message for finding in briefing.evidence.findings]
    settings = [cell for row in briefing.settings_text() for cell in row]
    for text in (briefing.headline, briefing.footer, *briefing.trust, *findings, *settings):
        assert printable(text) in prose


@pytest.mark.parametrize("case", ALL)
def test_the_charts_hold_the_briefings_numbers(case):
    tiers, *others = page(case).charts
    assert tiers["data"][0]["x"] == [verdict.importance for verdict in case().shown]
    drawn = [chart["data"][0]["y"] for chart in others if chart["name"].startswith("direction")]
    assert drawn == [curve.values.tolist() for curve in case().curves]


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
    shown = dict(Briefing.of(study_of(drivers_table(1200), seed=2024)).settings_text())
    assert (shown["Rows used"], shown["Seed"]) == ("1,200", "2024")
