"""The `whatmatters` command: the dashboard, `inspect` and `report`."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .command.console import BAD_INPUT, INTERRUPTED, print_result
from .command.flags import parser


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("--") and arguments[0] not in ("--help", "--version")):
        return serve(arguments)
    with _starting():
        options = parser(with_settings=arguments[0] == "report").parse_args(arguments)
        # Late, so that --help does not wait for scikit-learn.
        from .analysis.errors import InputError
        from .analysis.report.render.terminal import printable
        from .command import subcommands

    # A terminal that cannot show a name must not lose the whole result.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return print_result(getattr(subcommands, options.command)(options))
    except (InputError, MemoryError) as error:
        print(f"whatmatters: {printable(str(error)) or 'Out of memory. Try --max-rows.'}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


@contextmanager
def _starting() -> Iterator[None]:
    """Ctrl-C ends the process at once. As an exception it would reach a library half imported, which may rename it."""
    usual = signal.getsignal(signal.SIGINT)
    if usual is not signal.default_int_handler or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def serve(arguments: list[str]) -> int:
    with _starting():
        from streamlit.web.cli import main as streamlit

    return streamlit(["run", str(Path(__file__).with_name("app.py")), *arguments], prog_name="whatmatters")
