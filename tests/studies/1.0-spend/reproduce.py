"""Reproduce a What Matters ranking from its data file.

    python reproduce.py DATA_FILE

Needs the whatmatters package. Exit status: 0 if the ranking matches the saved one, 1 if not, 2 for bad input.
"""

import argparse
import math
import sys

from whatmatters.analysis import InputError, analyze, read_table

SAVED_HEADLINE = 'These columns do not clearly predict spend'
SAVED_FROM = 'survey.csv · 240 rows · target spend · leaf size 1 · split by time (day)'

# How to read the file. None means "guess".
READING = {
    'sheet': None,
    'header_row': None,
    'separator': None,
    'decimal': None,
    'encoding': None,
    'date_order': None,
    'missing': None,
}

# None means "choose for me". The seed makes those choices repeat.
SETTINGS = {
    'target': 'spend',
    'task': None,
    'kinds': {},
    'exclude': ['rating'],
    'include': [],
    'probes': True,
    'drop_duplicates': False,
    'max_rows': None,
    'group_by': None,
    'time_by': 'day',
    'seed': 0,
    'test_share': 0.25,
    'trees': 8,
    'max_features': None,
    'min_samples_leaf': None,
    'balance_classes': False,
    'metric': None,
    'shuffles': 20,
    'families': None,
    'family_threshold': 0.6,
    'title': None,
    'display_names': {},
    'class_of_interest': None,
    'drivers': 12,
}

# Strongest first: columns, tier, importance.
SAVED_RANKING = [
    (['helpful'], 'none', 0.267254909),
    (['travel'], 'none', 0.156816392),
    (['record'], 'none', 0.078395549),
    (['shop'], 'none', -0.627821709),
    (['q1', 'q5'], 'none', -1.274923791),
    (['q2', 'q3', 'q4', 'q6'], 'none', -1.888309314),
]

SAVED_CAVEATS = [
    'The model is not clearly better than a constant guess (skill −1043% to 100%), so no tiers are given.',
    'The model is tested on the latest rows. A forest cannot follow a trend beyond what it has seen, so the tiers leave out steady growth or decline.',
    'Left out: day (used to split by time).',
    'Left out: rating (by choice).',
    'Importance is not cause: it shows what predicts the outcome, not what would happen if you changed it.',
    '"No evidence" is not "no effect": these data could not tell the column from noise.',
]

SAVED_FINDINGS = [
    "Not clearly better than a constant guess. Across refits the model's skill is −2.578 (−10.4 to 5.272), where a constant guess scores 0. Importances of a model that cannot predict mean nothing, so no tiers are given.",
    'Mostly rare levels in shop. Most rows of shop have a level with under 10 training rows. Such levels are pooled, so the model sees little of the column. Merge them into broader ones to measure it.',
    "The forest memorises its training rows. At leaf 1, the forest removes 83% of a constant guess's error on training rows but none on test rows. That is already the recommended size or more, so trust only the held-out importances.",
]

# Importances may differ by this much, since machines round differently.
TOLERANCE = 1e-6


def say(text=""):
    """Print a line, with any control characters in a name spelled out."""
    print("".join(c if c.isprintable() else repr(c)[1:-1] for c in text))


def show(report):
    sample = f", sampled from {report['sampled_from']:,}" if report["sampled_from"] else ""
    say(f"Drivers of {report['target']} ({report['rows']:,} rows{sample}; metric {report['metric']})")
    say()
    say(f"{'Tier':<12}{'Importance':>11}{'From':>9}{'To':>9}  Driver")
    for entry in report["ranking"]:
        tier = "No evidence" if entry["tier"] == "none" else entry["tier"].capitalize()
        numbers = f"{entry['importance']:>11.3f}{entry['low']:>9.3f}{entry['high']:>9.3f}"
        if not entry["measured"]:
            numbers = f"{'cannot be measured':>29}"
        members = "" if entry["name"] == " + ".join(entry["columns"]) else f" ({', '.join(entry['columns'])})"
        say(f"{tier:<12}{numbers}  {entry['name']}{members}")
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


def main():
    parser = argparse.ArgumentParser(description="Reproduce a What Matters ranking from its data file.")
    parser.add_argument("data_file", help="the table that the report was made from")
    path = parser.parse_args().data_file
    sys.stdout.reconfigure(errors="backslashreplace")
    try:
        table = read_table(path, **READING)
        report = analyze(table, **SETTINGS).to_dict()
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    show(report)
    changed = differences(report["ranking"])
    say("This differs from the saved ranking:" if changed else "This matches the saved ranking.")
    for line in changed:
        say(f"- {line}")
    return 1 if changed else 0


if __name__ == "__main__":
    sys.exit(main())
