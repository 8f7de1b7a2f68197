"""Recompute every claim of the reports on real tables, in plain pandas.

    python -m whatmatters.benchmarks.claims FOLDER [--max-rows N]

The folder holds public tables under the names in `TARGETS`. The exit status is 1 if a claim is false.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from whatmatters.analysis import analyze, read_table
from whatmatters.tests.claim_checks import checked

# A file, its target, and other settings.
TARGETS = [
    ("titanic3.csv", "survived", {}),
    ("titanic3.csv", "survived", {"exclude": ["boat", "body"]}),
    ("telco_churn.csv", "Churn", {}),
    ("bank.csv", "y", {}),
    ("bank_full.csv", "y", {}),
    ("winequality-red.csv", "quality", {}),
    ("bike_day.csv", "cnt", {}),
    ("bike_hour.csv", "cnt", {"exclude": ["casual", "registered"]}),
    ("SeoulBikeData_cp1252.csv", "Rented Bike Count", {}),
    ("penguins.csv", "species", {}),
    ("penguins_raw.csv", "Species", {}),
    ("ames_kaggle_train.csv", "SalePrice", {}),
    ("bank_personal_loan_sheets.xlsx", "Personal Loan", {}),
    ("mammography.csv", "column 7", {}),
    ("hr_attrition.csv", "Attrition", {"rows_are": "staff", "outcome_words": "leave"}),
    ("email_test.csv", "spend", {"exclude": ["visit", "conversion"]}),
    ("lalonde.csv", "re78", {}),
    ("rossi.csv", "arrest", {"exclude": ["week"]}),
    ("northwind_orders.csv", "freight", {}),
]
# With --follow-up, the columns that make a file's segments and its periods.
QUESTIONS = {
    "titanic3.csv": ("pclass", "sex"),
    "telco_churn.csv": ("Contract", "PaperlessBilling"),
    "bank.csv": ("job", "month"),
    "bike_day.csv": ("season", "dteday"),
    "bike_hour.csv": ("workingday", "yr"),
    "penguins.csv": ("sex", "year"),
    "ames_kaggle_train.csv": ("GrLivArea", "YrSold"),
    "hr_attrition.csv": ("Department", "OverTime"),
    "lalonde.csv": ("age", "treat"),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--max-rows", type=int)
    parser.add_argument("--follow-up", action="store_true", help="also check the further questions")
    options = parser.parse_args()
    made, false = Counter[str](), Counter[str]()
    for name, target, settings in (entry for entry in TARGETS if (options.folder / entry[0]).exists()):
        table = read_table(options.folder / name)
        segment_by, period_by = QUESTIONS.get(name, (None, None))
        asked = {"follow_up": True, "segment_by": segment_by, "period_by": period_by} if options.follow_up else {}
        report = analyze(table, target, max_rows=options.max_rows, **asked, **settings)
        print(f"{name}: {report.briefing.headline}", flush=True)
        for claim, fault in checked(report.briefing):
            made[claim.kind] += 1
            if fault:
                false[claim.kind] += 1
                print(f"  FALSE ({claim.kind}): {claim.text} {fault}")
    for kind, total in made.most_common():
        print(f"{kind:<20}{total - false[kind]:>5} of {total} hold")
    print(f"{made.total() - false.total()} of {made.total()} claims hold.")
    return int(bool(false) or not made)


if __name__ == "__main__":
    sys.exit(main())
