"""reproduce.py: the study as a short program that a reviewer can read and run."""

from dataclasses import asdict
from importlib import metadata
from string import Template
from typing import Any

from ..briefing import Briefing

# Those that read a table or compute its ranking.
LIBRARIES = (
    "whatmatters", "numpy", "pandas", "scipy", "scikit-learn", "numba", "rfpimp", "pyarrow", "python-calamine",
    "pyreadstat",
)  # fmt: skip
# Names reach the script only through `repr`, never in a comment or a docstring, which they could end.
SCRIPT = Template('''\
"""Reproduce a What Matters ranking from its data file.

    python reproduce.py DATA_FILE [EARLIER_FILE] [--join FILE ...]

If READING holds a query, DATA_FILE is the SQLite file or the database's URL.
A report on a fitted model needs that model again: add --fitted MODEL_FILE or, from Python, call main(model, frame).

Needs the whatmatters package. Exit status: 0 if the ranking matches the saved one, 1 if not, 2 for bad input.
"""

import argparse
import math
import sys
from importlib import metadata

from whatmatters.analysis import InputError, analyze, explain, read_table

SAVED_HEADLINE = $headline
SAVED_FROM = $footer

# How to read the file. None means "guess".
READING = $reading

# The related tables. Give each file with --join, in this order.
JOINS = $joins

# None means "choose for me". The seed makes those choices repeat.
SETTINGS = $settings

# Strongest first: columns, tier, importance.
SAVED_RANKING = $ranking

SAVED_VERSIONS = $versions

SAVED_CAVEATS = $caveats

SAVED_FINDINGS = $findings

# Importances may differ by this much, since machines round differently.
TOLERANCE = 1e-6


def say(text=""):
    """Print a line, with any control characters in a name spelled out."""
    print("".join(c if c.isprintable() else repr(c)[1:-1] for c in text))


def show(report):
    sample = f", sampled from {report['sampled_from']:,}" if report["sampled_from"] else ""
    say(f"Drivers of {report['target']} ({report['rows']:,} rows{sample}; metric {report['metric']})")
    say()
    say(f"{'Tier':<12}{'Share':>7}{'Importance':>11}{'From':>9}{'To':>9}  Driver")
    for entry in report["ranking"]:
        tier = "No evidence" if entry["tier"] == "none" else entry["tier"].capitalize()
        numbers = f"{entry['share']:>7.1%}{entry['importance']:>11.3f}{entry['low']:>9.3f}{entry['high']:>9.3f}"
        if not entry["measured"]:
            numbers = f"{'cannot be measured':>36}"
        members = "" if entry["name"] == " + ".join(entry["columns"]) else f" ({', '.join(entry['columns'])})"
        say(f"{tier:<12}{numbers}  {entry['name']}{members}")
    say()
    for entry in report["ranking"]:
        for sentence in filter(None, [entry["effect"] and entry["effect"]["sentence"], entry["reason"]]):
            say(f"- {entry['name']}: {sentence}")
    say()
    for sentence in report.get("answers", {}).values():
        say(sentence)
        say()
    say("Findings:" if report["findings"] else "Findings: none.")
    for finding in report["findings"]:
        say(f"- {finding['severity'].capitalize()}: {finding['message']}")
    say()
    say(f"Caveats of the saved report ({SAVED_FROM}):")
    for caveat in SAVED_CAVEATS:
        say(f"- {caveat}")
    say()


def differences(ranking):
    """One line for each driver whose tier or importance is not as saved."""
    saved = {frozenset(columns): (tier, importance) for columns, tier, importance in SAVED_RANKING}
    lines = []
    for entry in ranking:
        now = f"{entry['tier']} ({entry['importance']:.6f})"
        tier, importance = saved.pop(frozenset(entry["columns"]), (None, None))
        if tier is None:
            lines.append(f"{entry['name']}: was absent, is {now}")
        elif tier != entry["tier"] or not math.isclose(importance, entry["importance"], abs_tol=TOLERANCE):
            lines.append(f"{entry['name']}: was {tier} ({importance:.6f}), is {now}")
    return lines + [f"{' + '.join(sorted(columns))}: was {tier}, is absent" for columns, (tier, _) in saved.items()]


def other_versions():
    """One line for each library that is not the release that made the saved ranking."""
    lines = []
    for name, saved in SAVED_VERSIONS.items():
        now = next((found.version for found in metadata.distributions(name=name)), "not installed")
        if now != saved:
            lines.append(f"{name}: was {saved}, is {now}")
    return lines


def main(model=None, frame=None):
    parser = argparse.ArgumentParser(description="Reproduce a What Matters ranking from its data file.")
    parser.add_argument("data_file", help="the table that the report was made from")
    parser.add_argument("earlier_file", nargs="?", help="the table that it was compared with, if any")
    parser.add_argument("--join", metavar="FILE", action="append", default=[], help="a table that was joined to it")
    parser.add_argument("--fitted", metavar="MODEL_FILE", help="the model that the report explains, if any")
    files = parser.parse_args(None if frame is None else [""])
    model = files.fitted if model is None else model
    if len(files.join) != len(JOINS):
        parser.error(f"give each table that the study joins with --join, in this order: {[j['file'] for j in JOINS]}")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        table = read_table(files.data_file, **READING) if frame is None else frame
        earlier = read_table(files.earlier_file, **READING) if files.earlier_file else None
        join = [{"table": read_table(file, **j["reading"]), **j["join"]} for file, j in zip(files.join, JOINS)]
        given = {"join": join, "compare_with": earlier, **SETTINGS}
        made = analyze(table, **given) if model is None else explain(frame=table, **given | {"model": model})
        report = made.to_dict()
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    show(report)
    changed = differences(report["ranking"])
    say("This differs from the saved ranking:" if changed else "This matches the saved ranking.")
    for line in changed:
        say(f"- {line}")
    if changed:
        others = other_versions()
        say("These libraries differ too, which may be why:" if others else "The libraries are those of the saved run.")
        for line in others:
            say(f"- {line}")
    return 1 if changed else 0


if __name__ == "__main__":
    sys.exit(main())
''')


def script_bytes(briefing: Briefing) -> bytes:
    study = briefing.study
    values = {
        "headline": briefing.headline,
        "footer": briefing.footer,
        "reading": asdict(study.table.requested),
        "joins": [link.saved.to_dict() for link in study.table.links],
        "settings": study.settings.to_dict(),
        "ranking": [(list(v.columns), v.tier, round(float(v.importance), 9)) for v in briefing.verdicts.ranking],
        "versions": {name: found.version for name in LIBRARIES for found in [*metadata.distributions(name=name)][:1]},
        "caveats": briefing.trust,
        "findings": [f"{found.title}. {found.message}" for found in briefing.findings],
    }
    return SCRIPT.substitute({name: _literal(value) for name, value in values.items()}).encode()


def _literal(value: Any) -> str:
    """Python source, with one item of a list or a dict on each line."""
    if value and isinstance(value, dict):
        return "{\n" + "".join(f"    {key!r}: {item!r},\n" for key, item in value.items()) + "}"
    if value and isinstance(value, list):
        return "[\n" + "".join(f"    {item!r},\n" for item in value) + "]"
    return repr(value)
