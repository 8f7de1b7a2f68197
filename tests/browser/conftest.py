"""One server, one browser and one tab for all tests: a new tab spends seconds on compiling the page's scripts."""

import os
import sys

import pytest
from driving import BASE, CHROMIUM, WINDOW, chromium, failures, new_visitor, serving

# Under a sub-path, as a team would serve it. It notes, and does not make, any look-up or temporary file.
WATCHED = """
import sys, tempfile
from streamlit import net_util
from streamlit.web.cli import main
def noting(what):
    return lambda *_, **__: print(what, flush=True)
net_util._make_blocking_http_get = net_util.get_internal_ip = noting("FORBIDDEN: a look-up")
tempfile.SpooledTemporaryFile.rollover = noting("FORBIDDEN: a temporary file")
main(["run", "app.py", "--server.baseUrlPath", "tools/matters", "--server.allowedHosts", "*.team.test",
      "--browser.serverAddress", "matters.test", *sys.argv[1:]])
"""
# Spinners and fades would keep a core busy with drawing while a test waits for the server.
STILL = """
    const still = new CSSStyleSheet();
    still.replaceSync("*, ::before, ::after { animation-duration: 0s !important; transition-duration: 0s !important }");
    document.adoptedStyleSheets.push(still);
"""


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log"
    with log.open("w") as file, serving([sys.executable, "-c", WATCHED], log=file, base=BASE) as (served_at, _):
        yield served_at + BASE
    assert "FORBIDDEN" not in log.read_text()


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        give_up = pytest.fail if os.environ.get("WHATMATTERS_NEED_BROWSER") else pytest.skip
        give_up("Browser tests need chromium on PATH.")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def tab(browser):
    return still_page(browser)


def still_page(browser):
    page = new_visitor(browser)
    page.context.add_init_script(STILL)
    return page


@pytest.fixture
def visit(browser, tab, address):
    """Opens a path as a new visitor. Afterwards, no page may have asked anything of another host."""
    pages, requests = [], []

    def note(request):
        requests.append(request.url)

    def visit(path="/", served_at=address, color_scheme="light"):
        page = still_page(browser) if pages else tab
        pages.append(page)
        page.on("request", note)
        page.emulate_media(color_scheme=color_scheme)
        page.goto(served_at + path)
        return page

    yield visit
    shown = [text for page in pages for text in failures(page) if "This step failed" in text or "Traceback" in text]
    for page in pages[1:]:
        page.context.close()
    if pages:
        tab.remove_listener("request", note)
        as_new(tab, address)
    assert shown == []
    assert [url for url in requests if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))] == []
    assert [url for url in requests if "nowhere" in url] == []


def as_new(tab, address):
    for other in tab.context.pages[1:]:
        other.close()
    # A page of the same site, so that the tab keeps its process, and with it the compiled scripts.
    tab.goto(f"{address}/_stcore/health")
    tab.evaluate("localStorage.clear(), sessionStorage.clear()")
    tab.context.clear_cookies()
    tab.set_viewport_size(WINDOW)
