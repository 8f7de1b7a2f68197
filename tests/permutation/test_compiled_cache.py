"""Numba's disk cache must work under both of the package's names, and is not needed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba

from whatmatters.analysis import compiled

SAMPLE = """
from .compiled import compiled

@compiled
def double(number):
    return 2 * number
"""


def test_each_import_name_gets_its_own_cache_entry(tmp_path):
    package = tmp_path / "outer" / "inner"
    package.mkdir(parents=True)
    shutil.copy(compiled.__file__, package)
    (package / "sample.py").write_text(SAMPLE)

    def cache_hits(module: str, folder: Path):
        script = f"from {module} import double; assert double(2) == 4; print(len(double.stats.cache_hits))"
        environment = {**os.environ, "PYTHONPATH": str(folder), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return int(subprocess.check_output([sys.executable, "-c", script], cwd=folder, env=environment))

    assert cache_hits("inner.sample", package.parent) == 0
    assert cache_hits("outer.inner.sample", tmp_path) == 0
    assert cache_hits("inner.sample", package.parent) == 1


def test_a_cache_that_cannot_be_written_does_not_fail_the_call(tmp_path, monkeypatch):
    def triple(number):
        return 3 * number

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    function = compiled.compiled(triple)
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").write_text("A file, where the folder was.")
    assert function(2) == 6
