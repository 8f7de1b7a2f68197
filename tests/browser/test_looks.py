"""Themes, narrow windows, and controls that open late."""

from driving import choose, click, clipped_text, expect, go_to, plot, settle, upload
from planted import odd_tables

WHITE, NIGHT = "#ffffff", "#161c26"


def paper(page, key):
    return plot(page, key).evaluate("chart => chart.layout.paper_bgcolor")


def test_opening_a_popover_or_a_fold_changes_no_setting(visit):
    page = visit("/report?sample=diabetes")
    settle(page)
    before = plot(page, "tiers").text_content()
    for tab in ("Compare two", "All the numbers"):
        click(page, tab, role="tab")
    click(page, "Edit")
    expect(page.get_by_role("spinbutton", name="Drivers to show")).to_have_value("12")
    page.keyboard.press("Escape")
    click(page, "Which way", role="tab")
    assert plot(page, "tiers").text_content() == before

    go_to(page, "Model")
    page.get_by_role("slider").first.press("Home")
    expect(plot(page, "boxes")).to_contain_text("At leaf 1,")
    page.get_by_text("More settings").click()
    for name, value in {"Seed": "0", "Trees": "100", "Shuffles": "20"}.items():
        expect(page.get_by_role("spinbutton", name=name)).to_have_value(value)
    rows = page.get_by_role("combobox", name="Most rows to use")
    expect(rows).to_have_value("Choose for me")
    for size, footer in (("200", "a sample of 200 of 442 rows"), ("Use all rows", "· 442 rows")):
        choose(page, "Most rows to use", size)
        go_to(page, "Data", full=False)
        go_to(page, "Model", full=False)
        page.get_by_text("More settings").click()
        expect(rows).to_have_value(size)
        expect(plot(page, "boxes")).to_contain_text(footer)


def test_charts_follow_the_theme_at_once_and_are_saved_light(visit):
    page = visit("/correlation?sample=titanic")
    settle(page)
    assert paper(page, "heatmap") == WHITE
    page.get_by_test_id("stMainMenu").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    expect(page.get_by_test_id("stHeader")).to_have_css("background-color", "rgb(22, 28, 38)")
    page.keyboard.press("Escape")
    settle(page)
    assert paper(page, "heatmap") == NIGHT
    with page.expect_download() as download:
        page.get_by_role("button", name="SVG").click()
    assert "rgb(22, 28, 38)" not in download.value.path().read_text(encoding="utf-8")


def test_twenty_columns_fit_a_laptops_first_screen_and_a_phones_width(visit, tmp_path):
    odd_tables()["more columns than rows"].to_csv(tmp_path / "wide.csv", index=False)
    page = visit()
    upload(page, tmp_path / "wide.csv")
    expect(page.get_by_test_id("stCaptionContainer").first).to_have_css("opacity", "1")
    go_to(page, "Model", full=False)
    expect(plot(page, "boxes")).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("(chart) => chart.layout.width < 700", arg=plot(page, "boxes").element_handle())
    assert clipped_text(page) == []


def test_a_narrow_window_shows_each_chart_whole(visit):
    page = visit("/model?sample=diabetes")
    for title in ("Model", "Importance", "Report"):
        page.set_viewport_size({"width": 1280, "height": 800})
        go_to(page, title)
        page.set_viewport_size({"width": 700, "height": 800})
        for chart in page.locator(".js-plotly-plot").element_handles():
            page.wait_for_function("(chart) => chart.getBoundingClientRect().right <= 700", arg=chart)
        settle(page)
        assert clipped_text(page) == []
    click(page, "Present")
    slide = page.locator(".st-key-slide-tiers .js-plotly-plot").bounding_box()
    assert 650 <= slide["width"] <= 700
    assert clipped_text(page) == []
