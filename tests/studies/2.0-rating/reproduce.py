"""Reproduce a What Matters ranking from its data file.

    python reproduce.py DATA_FILE [EARLIER_FILE]

Needs the whatmatters package. Exit status: 0 if the ranking matches the saved one, 1 if not, 2 for bad input.
"""

import argparse
import math
import sys

from whatmatters.analysis import InputError, analyze, read_table

SAVED_HEADLINE = 'helpful + spend matters most for rating'
SAVED_FROM = 'survey.csv · 240 rows · target rating · leaf size 5'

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
    'target': 'rating',
    'kinds': {},
    'gaps': {},
    'orders': {},
    'categories': 'full',
    'guesses': 2,
    'task': None,
    'target_scale': None,
    'top_boxes': None,
    'exclude': [],
    'include': [],
    'probes': True,
    'probe_columns': [],
    'drop_duplicates': False,
    'max_rows': None,
    'weight_by': None,
    'group_by': None,
    'time_by': None,
    'seed': 0,
    'time_split': 'blocks',
    'test_share': 0.25,
    'model': 'forest',
    'trees': 30,
    'max_features': None,
    'min_samples_leaf': None,
    'balance_classes': False,
    'metric': None,
    'shuffles': 20,
    'families': None,
    'family_threshold': 0.6,
    'size_by': 'share',
    'segment_by': None,
    'follow_up': False,
    'interactions': False,
    'short_list': False,
    'period_by': None,
    'periods': [],
    'earlier_file': None,
    'title': None,
    'display_names': {},
    'class_of_interest': None,
    'drivers': 12,
}

# Strongest first: columns, tier, importance.
SAVED_RANKING = [
    (['helpful', 'spend'], 'high', 1.342033502),
    (['q1'], 'none', 0.0268367),
    (['q6'], 'none', 0.003716818),
    (['q2'], 'none', 0.002229603),
    (['q5'], 'none', 0.002199227),
    (['q3'], 'none', 0.00165944),
    (['q4'], 'none', 0.000476896),
    (['travel'], 'none', 0.00103484),
    (['random_num'], 'none', -0.000147922),
    (['record'], 'none', -0.000418195),
    (['shop'], 'none', -0.000773632),
    (['day'], 'none', -0.001638746),
]

SAVED_CAVEATS = [
    'These columns explain 89% (85% to 93%) of the variation in rating, on unseen rows.',
    'Each High and Medium tier held in every rerun on other rows.',
    'Importance is not cause: it shows what predicts the outcome, not what would happen if you changed it.',
    '"No evidence" is not "no effect": these data could not tell the column from noise.',
]

SAVED_FINDINGS = [
    'spend may give the answer away. spend alone explains 100% of the differences in rating. If that is known only after the outcome, leave it out; if it is an honest driver, keep it.',
    '6 columns move together. q1, q2, q3 and 3 more all move together, as when a general mood colours every answer. Each will seem to matter in a simple table. So they are not merged into one family, and each is judged beside the others. Trust the top of their ranking more than small differences further down.',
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


def main():
    parser = argparse.ArgumentParser(description="Reproduce a What Matters ranking from its data file.")
    parser.add_argument("data_file", help="the table that the report was made from")
    parser.add_argument("earlier_file", nargs="?", help="the table that it was compared with, if any")
    files = parser.parse_args()
    sys.stdout.reconfigure(errors="backslashreplace")
    try:
        table = read_table(files.data_file, **READING)
        earlier = read_table(files.earlier_file, **READING) if files.earlier_file else None
        report = analyze(table, compare_with=earlier, **SETTINGS).to_dict()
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
