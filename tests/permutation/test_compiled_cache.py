"""Numba's disk cache must work under both of the package's names."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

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
