import os

import pytest
from driving import CHROMIUM, chromium, failures, new_visitor, serving


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        give_up = pytest.fail if os.environ.get("WHATMATTERS_NEED_BROWSER") else pytest.skip
        give_up("Browser tests need chromium on PATH.")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def address(browser):
    with serving() as (served_at, _):
        yield served_at


@pytest.fixture
def visit(browser, address):
    """Opens a path as a new visitor. Afterwards, no page may have asked anything of another host."""
    pages, requests = [], []

    def visit(path="/", served_at=address, **options):
        page = new_visitor(browser, **options)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(served_at + path)
        pages.append(page)
        return page

    yield visit
    shown = [text for page in pages for text in failures(page) if "This step failed" in text or "Traceback" in text]
    for page in pages:
        page.context.close()
    assert shown == []
    assert [url for url in requests if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))] == []
    assert [url for url in requests if "nowhere" in url] == []
