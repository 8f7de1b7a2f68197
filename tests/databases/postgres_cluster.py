"""A PostgreSQL cluster of the tests' own, in a temporary folder and on a free loopback port."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

INITDB = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
USER, PASSWORD = "ana", "Zq7@x/y#w:k%zz &v"


@contextmanager
def running_cluster():
    """Yields the port. PostgreSQL will not run as root, who hands it to nobody."""
    owner = {"user": "nobody"} if os.name == "posix" and os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:

        def run(program, *arguments):
            command = [Path(INITDB).with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **owner)

        Path(folder, "password").write_text(PASSWORD)
        for path in (folder, Path(folder, "password")) if owner else ():
            shutil.chown(path, **owner)
        run("initdb", "-U", USER, "--pwfile=password", "-A", "password", "-E", "UTF8", "--no-locale", "--no-sync")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        options = f"-p {port} -h 127.0.0.1 -c unix_socket_directories= -c fsync=off -c timezone=UTC -c jit=off"
        run("pg_ctl", "-l", "log", "-o", options, "start")
        try:
            yield port
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
