"""What the server does outside any page: name each browser, serve Plotly, warm up, and let kept work expire."""

import asyncio
import gc
import re
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.resources import files
from threading import Thread

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whatmatters.analysis.importance.permutation import warm_up

from .shelf import SHELF

COOKIE = "whatmatters_visitor"
TOKEN = re.compile(r"[0-9a-f]{64}")


class VisitorCookie:
    """Gives each browser a secret of its own. It is never in an address, and scripts cannot read it."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or TOKEN.fullmatch(HTTPConnection(scope).cookies.get(COOKIE, "")):
            await self.app(scope, receive, send)
            return

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    secure = "; Secure" if scope["scheme"] == "https" else ""
                    cookie = f"{COOKIE}={secrets.token_hex(32)}; Path=/; HttpOnly; SameSite=Lax{secure}"
                    headers.append("set-cookie", cookie)
                    headers["cache-control"] = "no-store"
            await send(message)

        await self.app(scope, receive, send_with_cookie)


def _plotly_script(_: Request) -> Response:
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"), media_type="text/javascript")


# Beside any page's address, so that it also works under a base path.
ROUTES = [Route("/{base:path}plotly.min.js", _plotly_script)]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    Thread(target=_warm_up, daemon=True, name="whatmatters-warm-up").start()
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()


def _warm_up() -> None:
    warm_up()
    import_module("rfpimp")
    # The libraries' objects last for good; scanning them would stall a slider step now and then.
    gc.collect()
    if SHELF.empty:
        gc.freeze()


async def _sweep() -> None:
    while True:
        await asyncio.sleep(60)
        SHELF.expire()
