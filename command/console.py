"""What the command writes to the terminal, and how it ends."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

BAD_INPUT = 2
INTERRUPTED = 130
# For a console whose code page lacks these.
PLAIN_SIGNS = str.maketrans({"−": "-", "→": "->", "…": "...", "·": "|", "×": "x", "²": "2"})


def print_result(text: str) -> int:
    if not (sys.stdout.encoding or "utf").lower().startswith("utf"):
        text = text.translate(PLAIN_SIGNS)
    try:
        print(text, flush=True)
    except OSError as error:
        # Or Python would fail again as it flushes on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            print(f"whatmatters: The result could not be written: {error.strerror}.", file=sys.stderr)
            return BAD_INPUT
    return 0


@contextmanager
def progress_bar() -> Iterator[Callable[..., None] | None]:
    try:
        yield _show_progress if sys.stderr.isatty() else None
    finally:
        if sys.stderr.isatty():
            print("\r\033[K", end="", file=sys.stderr)


def _show_progress(fraction: float, label: str) -> None:
    line = f"{'#' * round(20 * fraction):.<20} {fraction:4.0%} {label}"
    print(f"\r\033[K{line[: shutil.get_terminal_size().columns - 1]}", end="", file=sys.stderr, flush=True)
