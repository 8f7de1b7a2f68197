"""What every request passes through: a check of the host name, and the cookie that names a browser."""

import re
import secrets
from fnmatch import fnmatchcase
from ipaddress import ip_address
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import config

COOKIE = "whatmatters_visitor"
# Far longer than the work is kept, since only loading the page renews it.
COOKIE_SECONDS = 30 * 24 * 3600
TOKEN = re.compile(r"[0-9a-f]{64}")
UNKNOWN_HOST = "What Matters is not served under this name. To add it, start with --browser.serverAddress NAME."


def host_name(address: str) -> str:
    """Without a scheme, a port or brackets. Empty if it is no address."""
    try:
        return (urlsplit(address if "//" in address else f"//{address}").hostname or "").rstrip(".")
    except ValueError:
        return ""


class ServedHostsOnly:
    """Any site can point its own name at this machine, and its pages would then count as the dashboard's."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        named = [st.get_option("server.address") or "", st.get_option("browser.serverAddress")]
        listed = [*st.get_option("server.allowedHosts"), *st.get_option("server.corsAllowedOrigins")]
        self.patterns = {"localhost", *map(host_name, named + listed)} - {""}
        # Streamlit would refuse its WebSocket under every name but these, localhost included.
        config.set_option("server.allowedHosts", [])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._served(host_name(HTTPConnection(scope).headers.get("host", ""))):
            await self.app(scope, receive, send)
        else:
            refusal = PlainTextResponse(UNKNOWN_HOST, 400) if scope["type"] == "http" else WebSocketClose()
            await refusal(scope, receive, send)

    def _served(self, name: str) -> bool:
        try:
            # Nobody can point a numeric address elsewhere.
            return bool(ip_address(name))
        except ValueError:
            return any(fnmatchcase(name, pattern) for pattern in self.patterns)


class VisitorCookie:
    """Gives each browser a secret of its own. It is never in an address, and scripts cannot read it."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request = HTTPConnection(scope)

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # "Not modified" has no content type, so there the request says that it is for a page.
                kind = request.headers.get("accept") if message["status"] == 304 else headers.get("content-type")
                if (kind or "").startswith("text/html"):
                    headers.append("set-cookie", _cookie_for(request))
                    headers["cache-control"] = "no-store"
            await send(message)

        await self.app(scope, receive, send_with_cookie)


def _cookie_for(request: HTTPConnection) -> str:
    held = request.cookies.get(COOKIE, "")
    token = held if TOKEN.fullmatch(held) else secrets.token_hex(32)
    secure = "; Secure" if request.scope["scheme"] == "https" else ""
    return f"{COOKIE}={token}; Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax{secure}"
