"""Two quarters of one table, from upload to a deck."""

from driving import click, clipped_text, expect, go_to, settle, upload
from planted import normal_columns
from pptx import Presentation


def test_an_earlier_file_explains_the_change_on_the_page_and_in_the_deck(visit, tmp_path):
    frame, random = normal_columns(["wait", "price", "idle"], 800)
    later = frame.index >= 400
    frame["wait"] += later
    frame["y"] = frame["price"].where(later, -frame["price"]) - frame["wait"] + random.normal(0, 0.5, 800)
    frame[~later].to_csv(tmp_path / "spring.csv", index=False)
    frame[later].to_csv(tmp_path / "summer.csv", index=False)

    page = visit()
    upload(page, tmp_path / "summer.csv")
    go_to(page, "Explore")
    click(page, "What changed?", "tab")
    upload(page, tmp_path / "spring.csv")
    expect(page.get_by_text("The effect of price reversed").first).to_be_visible()
    page.get_by_text("Add to report").click()
    settle(page)
    assert clipped_text(page) == []

    go_to(page, "Report")
    with page.expect_download() as download:
        page.get_by_role("button", name="PowerPoint").click()
    titles = [slide.shapes.title.text for slide in Presentation(download.value.path()).slides]
    means = frame.groupby(later)["y"].mean()
    [answer] = [title for title in titles if "spring.csv" in title]
    assert "fell" in answer and f"{means[True]:.2f}".replace("-", "−") in answer
