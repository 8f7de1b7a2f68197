"""No reload, return, link or quick click loses work, and forgetting loses all of it."""

import json

import pytest
from driving import choose, click, expect, go_to, settle, upload
from planted import drivers_table
from pptx import Presentation


@pytest.fixture
def table(tmp_path):
    drivers_table(80).rename(columns={"medium": "b", "noise": "B"}).to_csv(tmp_path / "mine.csv", index=False)
    return tmp_path / "mine.csv"


def in_view(page):
    return page.locator(".wm-study")


def test_each_tab_and_visitor_keeps_its_own_work_until_all_is_forgotten(visit, address, table):
    first = visit()
    upload(first, table)
    second = first.context.new_page()
    second.goto(f"{address}/?sample=diabetes")
    expect(second.get_by_text("in place of your work on mine.csv")).to_be_visible()
    first.reload()
    expect(in_view(first)).to_contain_text("mine.csv")

    second.get_by_role("button", name="mine.csv").click()
    expect(in_view(second)).to_contain_text("mine.csv")
    second.go_back()
    assert second.url == "about:blank"
    second.go_forward()
    expect(in_view(second)).to_contain_text("mine.csv")

    stranger = visit(first.url, served_at="")
    expect(stranger.locator(".st-key-welcome")).to_be_visible()

    # A browser that is closed keeps only the cookies that have a date.
    lasting = [cookie for cookie in first.context.cookies() if cookie["expires"] > 0]
    later = stranger
    later.context.add_cookies(lasting)
    later.reload()
    expect(in_view(later)).to_contain_text("mine.csv")

    first.get_by_role("button", name="Forget my data").click()
    first.get_by_role("button", name="Yes, forget it all").click()
    later.reload()
    for tab in (first, second, later):
        expect(tab.locator(".st-key-welcome")).to_be_visible()


def test_what_is_typed_counts_without_enter_and_in_its_own_case(visit, table):
    page = visit()
    upload(page, table)
    for name in ("B", "b"):
        box = page.get_by_role("combobox", name="Target")
        box.click()
        box.fill(name)
        expect(page.get_by_role("option", name="B", exact=True)).to_be_visible()
        box.press("Enter")
        expect(in_view(page)).to_contain_text(f"Target {name}")
        settle(page, full=False)
    choose(page, "Target", "y")

    go_to(page, "Report")
    page.get_by_role("button", name="Edit").click()
    page.get_by_role("textbox", name="Title").fill("Typed in haste")
    with page.expect_download() as download:
        page.get_by_role("button", name="PowerPoint").click()
    with download.value.path().open("rb") as deck:
        assert Presentation(deck).slides[0].shapes.title.text == "Typed in haste"

    click(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Study").click()
    saved = json.loads(download.value.path().read_bytes())["settings"]
    assert (saved["title"], saved["min_samples_leaf"]) == ("Typed in haste", None)
