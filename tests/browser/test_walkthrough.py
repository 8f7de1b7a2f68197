"""The dashboard in Chromium, as an analyst uses it."""

import struct

import pandas as pd
import pytest
from driving import choose, click, clipped_text, expect, failures, go_to, plot, settle, upload
from planted import as_classes, drivers_table, odd_tables, study_of
from pptx import Presentation

from whatmatters.analysis.saved import study_json

LATER_PAGES = ["Model", "Importance", "Correlation", "Groups", "Report"]


@pytest.fixture
def sales(tmp_path):
    as_classes(drivers_table(300)).rename(columns={"y": "bought"}).to_csv(tmp_path / "sales.csv", index=False)
    return tmp_path / "sales.csv"


def in_view(page):
    return page.locator(".wm-study")


def boxes(page):
    return plot(page, "boxes").evaluate("chart => ({order: chart.layout.yaxis.categoryarray, x: chart.data[0].x})")


def save(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def make_family(page, name, columns):
    click(page, "New family")
    page.get_by_role("textbox", name="Name").fill(name)
    for column in columns:
        choose(page, "Columns", column)
    click(page, "Create family")


def test_from_upload_to_a_saved_chart(visit, sales, tmp_path):
    page = visit()
    upload(page, sales)
    (tmp_path / "empty.csv").touch()
    upload(page, tmp_path / "empty.csv")
    assert "empty" in failures(page)[0]
    go_to(page, "Model")
    before = boxes(page)
    page.get_by_role("slider").first.press("Home")
    expect(plot(page, "boxes")).to_contain_text("At leaf 1,")
    assert boxes(page)["order"] == before["order"]
    assert boxes(page)["x"] != before["x"]
    click(page, "Recommended")
    assert boxes(page) == before

    go_to(page, "Groups")
    make_family(page, "The rest", ["medium", "noise"])
    chosen = in_view(page).text_content()
    page.reload()
    expect(plot(page, "families")).to_contain_text("The rest")
    expect(in_view(page)).to_have_text(chosen)
    settle(page)
    edit, name = page.locator(".st-key-row-family-The-rest").get_by_role("button", name="Edit"), {"name": "Name"}
    for give_up in (lambda: page.mouse.click(5, 400), page.get_by_role("button", name="Cancel").click):
        edit.click()
        expect(page.get_by_role("textbox", **name)).to_have_value("The rest")
        page.get_by_role("textbox", **name).fill("Abandoned")
        give_up()
        expect(page.get_by_role("textbox", **name)).to_be_hidden()
        settle(page)
    edit.click()
    expect(page.get_by_role("textbox", **name)).to_have_value("The rest")
    page.keyboard.press("Escape")

    go_to(page, "Report")
    expect(plot(page, "tiers")).to_contain_text("strong + twin")
    tools = page.locator(".st-key-tools-tiers")
    png = save(page, tools.get_by_role("button", name="PNG")).read_bytes()
    assert struct.unpack(">I", png[16:20])[0] >= 2400
    assert "most for bought" in save(page, tools.get_by_role("button", name="SVG")).read_text(encoding="utf-8")
    numbers = pd.read_csv(save(page, tools.get_by_role("button", name="CSV")))
    assert set(numbers["Driver"]) == {"strong + twin", "The rest", "colour"}
    with save(page, page.get_by_role("button", name="PowerPoint")).open("rb") as deck:
        assert "most for bought" in Presentation(deck).slides[0].shapes.title.text
    click(page, "Edit")
    page.get_by_role("textbox", name="Title").fill("Why they buy")
    page.keyboard.press("Enter")
    expect(plot(page, "tiers")).to_contain_text("Why they buy")
    page.keyboard.press("Escape")

    click(page, "Present")
    slide = page.locator(".st-key-slide-tiers").bounding_box()
    assert slide["width"] / slide["height"] == pytest.approx(16 / 9, rel=0.02)
    expect(page.get_by_test_id("stHeader")).to_be_hidden()
    expect(page.locator(".wm-slide-number")).to_contain_text("1 / ")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".wm-slide-number")).to_contain_text("2 / ")
    expect(page.locator(".st-key-slide-1")).to_be_in_viewport(ratio=0.95)
    page.keyboard.press("Escape")
    settle(page)
    expect(page.get_by_role("button", name="Present")).to_be_in_viewport()


def test_the_boxes_share_the_first_screen_and_follow_a_drag_without_blanking(visit):
    page = visit("/model?sample=titanic")
    settle(page)
    slider, area = (
        page.get_by_role("slider").first.bounding_box(),
        plot(page, "boxes").locator(".nsewdrag").first.bounding_box(),
    )
    assert slider["y"] < area["y"]
    assert min(720, area["y"] + area["height"]) - area["y"] >= 300
    expect(page.locator(".wm-scores")).to_contain_text("0.814")

    page.evaluate(
        """() => {
            window.seen = new Set();
            (function look() {
                const chart = document.querySelector(".st-key-chart-boxes");
                const shapes = [...chart.querySelectorAll(".boxlayer path.box")];
                const drawn = shapes.some((box) => box.checkVisibility({visibilityProperty: true}));
                window.seen.add(drawn ? `drawn at ${chart.getBoundingClientRect().top}` : "blank");
                requestAnimationFrame(look);
            })();
        }"""
    )
    middle = slider["y"] + slider["height"] / 2
    page.mouse.move(slider["x"] + 10, middle)
    page.mouse.down()
    page.mouse.move(slider["x"] + 10 + (slider["width"] - 20) * 7 / 11, middle, steps=12)
    # The button is still held down.
    expect(plot(page, "boxes")).to_contain_text("At leaf 20, train and test importances agree")
    page.mouse.up()
    expect(page.locator(".wm-scores")).to_contain_text("0.832")
    [state] = page.evaluate("[...window.seen]")
    assert state.startswith("drawn")


def test_a_large_table_gets_a_labelled_preview_and_can_be_stopped(visit, tmp_path):
    drivers_table(70_000).round(3).to_parquet(tmp_path / "large.parquet")
    slow = study_of(drivers_table(), max_rows="all", trees=2000, min_samples_leaf=20)
    (tmp_path / "study.json").write_text(study_json(slow), encoding="utf-8")
    page = visit()
    upload(page, tmp_path / "study.json")
    upload(page, tmp_path / "large.parquet")
    go_to(page, "Model", full=False)
    expect(plot(page, "boxes")).to_contain_text("PREVIEW from")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()


def test_markup_and_long_names_stay_text_and_fit(visit, tmp_path):
    frame = odd_tables()["markup names"]
    frame.assign(**{"A very long column name " * 8: frame["y"] + frame["=1+1"] * 3}).to_csv(
        tmp_path / "<i>.csv", index=False
    )
    page = visit(color_scheme="dark")
    upload(page, tmp_path / "<i>.csv")
    expect(in_view(page)).to_contain_text("<i>.csv")
    for title in LATER_PAGES:
        go_to(page, title)
        expect(page.locator(".js-plotly-plot").first).to_contain_text("<b>x</b>")
        assert clipped_text(page) == []
        assert page.get_by_test_id("stMain").locator("img").count() == 0
