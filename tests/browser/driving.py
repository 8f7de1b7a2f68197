"""Serve the dashboard on loopback, and drive it as a user would. Tests, benchmarks and pictures share this."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# An emulated GPU draws more slowly than none.
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]
WINDOW = {"width": 1280, "height": 720}
# Chromium's own toolbar pages cost two seconds for each visitor. This list replaces Playwright's.
UNUSED = (
    "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "WebUIReloadButton", "SpareRendererForSitePerProcess",
    "MediaRouter", "DialMediaRouteProvider", "Translate", "OptimizationHints", "HttpsUpgrades", "PaintHolding",
)  # fmt: skip
BASE = "/tools/matters"
PATIENCE = 90_000
expect.set_options(timeout=PATIENCE)
# Streamlit's page looks idle between a click and the server's first word.
NOTE_UNANSWERED = """
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (message) {
        window.unanswered = true;
        this.addEventListener("message", () => (window.unanswered = false), { once: true });
        send.call(this, message);
    };
"""


@contextmanager
def serving(command=(sys.executable, "-m", "streamlit", "run", "app.py"), folder=ROOT, log=subprocess.DEVNULL, base=""):
    """Yields the server's address and its process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = ["--server.port", str(port), "--server.headless", "true"]
    process = subprocess.Popen([*command, *flags], cwd=folder, stdout=log, stderr=log)
    address = f"http://127.0.0.1:{port}"
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(600):
            try:
                direct.open(f"{address}{base}/_stcore/health", timeout=2).close()
                break
            except OSError:
                assert process.poll() is None, "the server exited"
                time.sleep(0.2)
        yield address, process
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=[*QUIET_FLAGS, *NO_GPU, f"--disable-features={','.join(UNUSED)}"]
        )


def new_visitor(browser, **options):
    page = browser.new_context(**{"viewport": WINDOW, **options}).new_page()
    page.set_default_timeout(PATIENCE)
    page.add_init_script(NOTE_UNANSWERED)
    return page


def settle(page, full=True):
    """Wait until the page is drawn and, if `full`, until nothing that it asked for is still on its way."""
    page.wait_for_function(
        """(full) => {
            const idle = document.querySelector('[data-testid="stApp"]')?.dataset.testScriptState === "notRunning"
                && !window.unanswered
                && document.querySelector("h1, .st-key-leave")
                && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')
                && !(full && document.querySelector('.st-key-dock [data-testid="stProgress"]'))
                && [...document.querySelectorAll(".wm-chart")].every((chart) => chart.querySelector(".main-svg"));
            // Looks are counted, not timed: a stalled browser has not been seen idle.
            window.idleLooks = idle ? (window.idleLooks ?? 0) + 1 : 0;
            const done = window.idleLooks > 8;
            if (done) window.idleLooks = 0;
            return done;
        }""",
        arg=full,
        polling=40,
    )


def upload(page, path):
    chooser = page.locator('input[type="file"]').element_handle()
    chooser.set_input_files(path)
    # The uploader is replaced once the file has been dealt with.
    page.wait_for_function("(chooser) => !chooser.isConnected", arg=chooser)
    settle(page, full=False)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label)
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    settle(page, full=False)


def go_to(page, title, full=True):
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    page.locator(f".st-key-page-{title.lower()} h1").wait_for()
    settle(page, full)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def plot(page, key):
    return page.locator(f".st-key-chart-{key} .js-plotly-plot")


def failures(page):
    return page.locator('[data-testid="stException"], [data-testid="stAlertContentError"]').all_inner_texts()


def clipped_text(page):
    """Text in any chart that pokes out of it."""
    return page.evaluate(
        """() => [...document.querySelectorAll(".js-plotly-plot")].flatMap((chart) => {
            const box = chart.getBoundingClientRect();
            return [...chart.querySelectorAll("text")].filter((text) => {
                const own = text.getBoundingClientRect();
                return own.width && (own.left < box.left - 1 || own.right > box.right + 1
                    || own.top < box.top - 1 || own.bottom > box.bottom + 1);
            }).map((text) => text.textContent);
        })"""
    )
