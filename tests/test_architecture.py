"""Imports go one way, from file to report, and the public names stay few."""

import ast
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from whatmatters import analysis

ROOT = Path(__file__).parents[1]
LAYERS = [
    "errors", "phrases", "text", "compiled", "metrics", "running", "tables", "study", "stats", "trees", "modelling",
    "importance", "collinearity", "verdicts", "explore", "checks", "saved", "report", "api",
]  # fmt: skip


def imports_of(path):
    package = list(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            yield from ([*start, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_before_it_and_never_the_dashboard(layer):
    files = [*(ROOT / "analysis" / layer).rglob("*.py"), *(ROOT / "analysis").glob(f"{layer}.py")]
    imported = [name for path in files for name in imports_of(path)]
    assert files
    assert {name[1] for name in imported if name[0] == "analysis"} <= set(LAYERS[: LAYERS.index(layer) + 1])
    outward = [name for name in imported if name[0] in ("streamlit", "whatmatters", "components", "pages", "app")]
    assert outward == [["components", "server", "from_python", "serve"]] * (layer == "api")
    assert ["importlib", "import_module"] not in imported


def test_the_library_loads_without_the_dashboard():
    script = "import sys, whatmatters.analysis; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "whatmatters.analysis.api" in modules and not {"streamlit", "whatmatters.components"} & {*modules}


def test_the_parts_of_the_report_import_one_way():
    order = ["colours", "claims", "blocks", "wording", "evidence", "briefing", "sections", "render", "charts"]
    for path in (ROOT / "analysis" / "report").rglob("[!_]*.py"):
        part = path.relative_to(ROOT).with_suffix("").parts[2]
        imported = {name[2] for name in imports_of(path) if name[:2] == ["analysis", "report"]}
        assert imported <= set(order[: order.index(part) + 1]), path


def test_no_file_name_is_used_twice():
    sources = [
        *ROOT.glob("*.py"),
        *(p for top in ("analysis", "command", "components", "samples") for p in (ROOT / top).rglob("*.py")),
    ]
    uses = Counter(path.name for path in sources if path.name != "__init__.py")
    assert [name for name in uses if uses[name] > 1] == []


def test_every_part_of_analysis_has_its_layer():
    assert {path.stem for path in (ROOT / "analysis").iterdir() if not path.name.startswith("_")} == set(LAYERS)


def test_pages_import_no_numerical_library():
    imported = {name[0] for path in (ROOT / "pages").glob("*.py") for name in imports_of(path)}
    assert imported == {"streamlit", "whatmatters"}


def test_the_public_names():
    assert analysis.__all__ == [
        "InputError",
        "analyze",
        "explain",
        "open_dashboard",
        "permutation_importance",
        "read_query",
        "read_table",
        "shapley_values",
    ]


def test_every_folder_of_source_is_packaged():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    sources = [
        path for top in ("analysis", "command", "components", "pages", "samples") for path in (ROOT / top).rglob("*.py")
    ]
    assert {".".join(["whatmatters", *path.relative_to(ROOT).parts[:-1]]) for path in sources} == set(listed[1:])


@pytest.mark.parametrize("start", ["import runpy; runpy.run_path('app.py')", "import whatmatters.app"])
def test_a_process_knows_the_package_by_one_name(start):
    script = f"{start}; import sys, whatmatters.samples, whatmatters.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert "whatmatters.analysis.errors" in modules
    assert not {"analysis", "command", "components", "samples"} & {*modules}
