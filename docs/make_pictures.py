"""Regenerate the manual's pictures from the running dashboard: python docs/make_pictures.py"""

import sys
from pathlib import Path

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests" / "browser"))

from driving import chromium, click, expect, go_to, new_visitor, serving, settle  # noqa: E402

with serving() as (address, _), chromium() as browser:
    page = new_visitor(browser, device_scale_factor=1.5)
    page.goto(f"{address}/model?sample=titanic")
    expect(page.get_by_role("button", name="Recommended:")).to_be_visible()
    settle(page)
    page.screenshot(path=DOCS / "pictures" / "model.png")
    click(page, "Recommended:")
    for title in ("Groups", "Explore", "Report"):
        go_to(page, title)
        page.mouse.move(0, 0)
        page.screenshot(path=DOCS / "pictures" / f"{title.lower()}.png")
