import ast
import runpy
import sys

import pytest
import sklearn
from export_briefings import TITLE, odd, odd_file

from whatmatters import analysis
from whatmatters.analysis.report.render.files import export


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the script as a program on these bytes, without the cost of a new interpreter."""
    script, path = tmp_path / "reproduce.py", tmp_path / "data.csv"
    script.write_bytes(export("script", odd()))

    def on(data):
        if data is not None:
            path.write_bytes(data)
        monkeypatch.setattr(sys, "argv", [str(script), str(path)])
        with pytest.raises(SystemExit) as stopped:
            runpy.run_path(str(script), run_name="__main__")
        return stopped.value.code, *capsys.readouterr()

    return on


def test_the_same_data_give_the_saved_ranking(run):
    status, out, err = run(odd_file())
    assert (status, err) == (0, "")
    assert "matches the saved ranking" in out
    assert "sampled from 300" in out
    for verdict in odd().verdicts.ranking:
        assert any(verdict.name in line and f"{verdict.importance:.3f}" in line for line in out.splitlines())
    assert all(sentence in out for sentence in odd().trust)
    assert out.replace("\n", "").isprintable()


def test_other_data_are_said_to_differ(run):
    status, out, _ = run(odd_file().replace(b"noise", b"other", 1))
    assert status == 1
    assert "other: was absent" in out
    assert "noise: was none, is absent" in out
    assert "libraries are those of the saved run" in out


def test_libraries_that_differ_are_named_only_where_the_ranking_does(run, tmp_path):
    script = tmp_path / "reproduce.py"
    script.write_bytes(script.read_bytes().replace(f"learn': '{sklearn.__version__}'".encode(), b"learn': '0.1'"))
    assert "scikit-learn" not in run(odd_file())[1]
    out = run(odd_file().replace(b"noise", b"other", 1))[1]
    assert out.endswith(f"may be why:\n- scikit-learn: was 0.1, is {sklearn.__version__}\n")


@pytest.mark.parametrize("data", [None, b"", b"a;b\n1;2\n"])
def test_bad_input_gets_one_message(run, data):
    status, out, err = run(data)
    assert (status, out, len(err.splitlines())) == (2, "", 1)


def test_names_stay_text_and_only_the_public_api_is_used():
    tree = ast.parse(export("script", odd()))
    saved = {node.targets[0].id: ast.literal_eval(node.value) for node in tree.body if isinstance(node, ast.Assign)}
    assert saved["SETTINGS"] == odd().study.settings.to_dict()
    assert saved["SAVED_HEADLINE"] == TITLE
    assert saved["READING"]["missing"] == ("-999",)
    assert len(saved["SAVED_FINDINGS"]) == len(odd().evidence.findings)
    [imported] = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module != "importlib"]
    assert imported.module == "whatmatters.analysis"
    assert {alias.name for alias in imported.names} <= set(analysis.__all__)
