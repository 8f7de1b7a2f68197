"""Ctrl-C while the command imports its libraries."""

import subprocess
import sys

import pytest

INTERRUPTED_IMPORT = """
import signal, sys
from whatmatters.cli import main

class Interrupter:
    def find_spec(self, name, *_):
        if name in ("pandas", "streamlit"):
            signal.raise_signal(signal.SIGINT)

sys.meta_path.insert(0, Interrupter())
sys.exit(main(sys.argv[1:]))
"""


@pytest.mark.parametrize("arguments", [["inspect", "a.csv"], ["report", "a.csv"], []], ids=str)
def test_it_ends_quietly(arguments):
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_IMPORT, *arguments], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (130, b"")
