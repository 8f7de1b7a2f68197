"""What the server does outside any page: keep data in, serve Plotly, warm up, and let kept work expire."""

import asyncio
import gc
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.resources import files
from threading import Thread
from typing import Any

from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from streamlit import net_util

from whatmatters.analysis.running.jobs import Worker
from whatmatters.analysis.running.run import Run
from whatmatters.analysis.verdicts.warm_up import warm_up

from ..session.work_store import STORE
from .middleware import ServedHostsOnly, VisitorCookie

MIDDLEWARE = [Middleware(ServedHostsOnly), Middleware(VisitorCookie)]
SWEEP_SECONDS = 60


def _plotly_script(_: Request) -> Response:
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"), media_type="text/javascript")


# Beside any page's address, so that it also works under a base path.
ROUTES = [Route("/{base:path}plotly.min.js", _plotly_script)]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    _keep_data_in()
    log_each_warning_once()
    Thread(target=_warm_up, daemon=True, name="whatmatters-warm-up").start()
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()


def _keep_data_in() -> None:
    # Zero is no limit. Otherwise an upload of over 1 MB goes through a temporary file.
    MultiPartParser.spool_max_size = 0
    # Streamlit asks an outside host for this machine's address before it refuses a page from another site.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def log_each_warning_once() -> None:
    """Python's own record of what it has shown is wiped whenever scikit-learn swaps the filters: for every tree."""
    show, shown = warnings.showwarning, set()

    def show_if_new(message: Warning | str, *details: Any, **more: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            show(message, *details, **more)

    warnings.showwarning = show_if_new  # type: ignore[assignment]


def _warm_up() -> None:
    warm_up(Run(lambda done, label: Worker.make_way()))
    import_module("rfpimp")
    # The libraries' objects last for good; scanning them would stall a slider step now and then.
    gc.collect()
    if STORE.empty:
        gc.freeze()


async def _sweep() -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        STORE.expire()
