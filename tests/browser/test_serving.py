"""The server's names and cookie, and a visit through a proxy."""

import socket
import socketserver
import threading
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from driving import BASE, expect, go_to, plot, upload
from planted import drivers_table

WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


@pytest.fixture
def port(address):
    return urlsplit(address).port


class Proxy(socketserver.StreamRequestHandler):
    """One request to a connection, with the header that a real proxy adds."""

    def handle(self):
        head = list(iter(lambda: self.rfile.readline().rstrip(), b""))
        if b"upgrade: websocket" not in map(bytes.lower, head):
            head = [*(line for line in head if not line.lower().startswith(b"connection:")), b"Connection: close"]
        with socket.create_connection(("127.0.0.1", self.server.upstream)) as server:
            server.sendall(b"\r\n".join([*head, b"X-Forwarded-For: 127.0.0.1", b"", b""]))
            threading.Thread(target=self.copy, args=(self.rfile.read1, server), daemon=True).start()
            self.copy(server.recv, self.request)
            with suppress(OSError):
                self.request.shutdown(socket.SHUT_RDWR)

    def copy(self, read, destination):
        with suppress(OSError, ValueError):
            while data := read(65536):
                destination.sendall(data)


@pytest.fixture
def proxy(port):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as server:
        server.upstream, server.daemon_threads, server.block_on_close = port, True, False
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def answer(port, path="/", **headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("GET", BASE + path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    response = connection.getresponse()
    connection.close()
    return response


def test_only_served_names_and_own_pages_get_an_answer(port):
    names = {"localhost:80": 200, "[::1]:80": 200, "a.team.test": 200, "other.test": 400, "localhost.other.test": 400}
    assert {name: answer(port, Host=name).status for name in names} == names
    for host, origin, status in [("a.team", "a.team", 101), ("a.team", "other", 403), ("other", "other", 403)]:
        opened = answer(port, "/_stcore/stream", Host=f"{host}.test", Origin=f"http://{origin}.test", **WEBSOCKET)
        assert opened.status == status
    for host in ("localhost", "127.0.0.1", "matters.test"):
        assert answer(port, "/_stcore/stream", Host=host, Origin=f"http://{host}", **WEBSOCKET).status == 101


def test_a_page_that_the_browser_has_cached_still_sets_the_cookie(port):
    cached = answer(port, Accept="text/html", If_None_Match=answer(port).headers["etag"])
    assert cached.status == 304
    assert "whatmatters_visitor=" in cached.headers["set-cookie"]


def test_through_a_proxy_a_large_upload_is_charted_and_kept_and_no_cluster_is_offered(visit, proxy, tmp_path):
    (tmp_path / "padded.csv").write_text(drivers_table(60).assign(note="word " * 5000).to_csv(index=False))
    page = visit(f"{BASE}/", served_at=proxy)
    upload(page, tmp_path / "padded.csv")
    go_to(page, "Model", full=False)
    page.reload()
    expect(plot(page, "boxes")).to_contain_text("padded.csv")
    page.get_by_text("More settings").click()
    expect(page.get_by_role("spinbutton", name="Seed")).to_be_visible()
    expect(page.get_by_text("Dask cluster")).to_have_count(0)
