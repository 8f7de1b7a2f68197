"""Built into a wheel and installed elsewhere, the command still serves its samples and theme."""

import shutil
import socket
import subprocess
import sys

from driving import ROOT, expect, plot, serving


def lend_machine_code(package):
    """Only to save time: the server would compile every kernel again. Numba may know a source file by its date."""
    for module in package.rglob("*.py"):
        shutil.copystat(ROOT / module.relative_to(package), module)
    for cached in (ROOT / "analysis").rglob("*.nb[ic]"):
        copy = package / cached.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(cached, copy)


def test_the_wheel_serves_the_dashboard_on_loopback(visit, tmp_path, monkeypatch):
    ignored = shutil.ignore_patterns(".git", ".venv", "build", "*.egg-info", "__pycache__", ".*_cache")
    source, installed = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored), tmp_path / "installed"
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    subprocess.run([sys.executable, "-m", "pip", *install, "--target", installed, source], check=True)
    shutil.rmtree(source)
    assert {path.name.partition("-")[0] for path in installed.iterdir()} <= {"bin", "whatmatters"}

    lend_machine_code(installed / "whatmatters")
    monkeypatch.setenv("PYTHONPATH", str(installed))
    script = "import sys, whatmatters.cli as cli; assert 'installed' in cli.__file__; sys.exit(cli.main())"
    with serving([sys.executable, "-c", script], tmp_path) as (address, _):
        page = visit("/correlation?sample=titanic", served_at=address)
        expect(plot(page, "heatmap")).to_contain_text("pclass and fare are the closest pair")
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(246, 248, 251)")
        # A server that listened on every interface would also answer at this other loopback address.
        with socket.socket() as probe:
            probe.settimeout(2)
            assert probe.connect_ex(("127.0.0.2", int(address.rpartition(":")[2]))) != 0
