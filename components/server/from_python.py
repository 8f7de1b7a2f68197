"""Serve the dashboard from the caller's own process, which is how it gets a model without any pickle."""

import sys
import time
import tomllib
import webbrowser
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

from streamlit import config, runtime

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.study.study import Study

from ..session import handed_over
from ..session.workspace import Work

CONFIG = Path(__file__).parents[2] / ".streamlit" / "config.toml"


def serve(study: Study) -> str:
    """The first call starts the server. A script then waits here for Ctrl-C, as the server ends with it."""
    link, server = handed_over.offer(Work(study)), None
    if not runtime.exists():
        from whatmatters.app import app

        options = dict(_flat(tomllib.loads(CONFIG.read_text(encoding="utf-8"))))
        server = Thread(target=app.run, kwargs={"config": options}, daemon=True, name="whatmatters-server")
        server.start()
        while not (runtime.exists() and runtime.get_instance().state != runtime.RuntimeState.INITIAL):
            if not server.is_alive():
                raise InputError("The dashboard's server could not start. Check that its port is free.")
            time.sleep(0.05)
    base = config.get_option("server.baseUrlPath").strip("/")
    address = f"http://127.0.0.1:{config.get_option('server.port')}/{base}?{link}"
    if not config.get_option("server.headless"):
        webbrowser.open(address)
    if server and not (hasattr(sys, "ps1") or "ipykernel" in sys.modules or sys.flags.interactive):
        print(f"The dashboard is at {address}. Press Ctrl-C to stop it.", flush=True)
        with suppress(KeyboardInterrupt):
            while server.is_alive():
                time.sleep(0.2)
    return address


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
