"""The manual's examples run, and its links and tables are complete."""

import re
import shlex
import shutil
from dataclasses import fields
from pathlib import Path

import pytest

from whatmatters.analysis.study.settings import Settings
from whatmatters.cli import main, parser

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if re.match("whatmatters (inspect|report)", line)]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python") or commands(page)])
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    for arguments in commands(page):
        # Fewer trees, only to save time.
        assert main(arguments + ["--trees", "10"] * (arguments[0] == "report")) == 0
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", PAGES[page].read_text(encoding="utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []


def test_every_setting_flag_and_page_is_documented():
    manual = "".join(path.read_text(encoding="utf-8") for path in PAGES.values())
    report = parser()._subparsers._group_actions[0].choices["report"]
    names = [f"`{field.name}`" for field in fields(Settings)] + re.findall(r"--(?!help)[a-z-]+", report.format_usage())
    assert [name for name in names if name not in manual] == []
    readme = PAGES["README.md"].read_text(encoding="utf-8")
    assert [page for page in PAGES if page != "README.md" and f"docs/{page}" not in readme] == []


def test_ci_runs_the_readmes_test_command():
    [command] = [block.strip() for block in blocks("README.md", "sh") if "pytest" in block]
    assert command in (ROOT / ".ci" / "run").read_text()
