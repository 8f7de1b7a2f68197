"""A second table that matches few rows, or whose later rows may give the outcome away."""

from collections.abc import Iterator

from ..running.run import Run
from ..study.dataset import dataset
from ..study.related.join_notes import key_in_words, match_in_words, source_of
from ..study.study import Study
from ..text import capital, count
from .finding import Finding, Severity

# Below this share of matching rows, in both tables, the key is in doubt.
FEW_MATCH = 0.5


def check_joins(study: Study, run: Run) -> Iterator[Finding]:
    used = {study.settings.target, *dataset(study).columns}
    for link in study.table.links:
        join, match, file = link.join, link.match, source_of(link.table)
        if join.through is None and used.isdisjoint(link.columns):
            continue
        columns = () if join.through else link.columns
        # Many customers never complain, so it is the complaints that must find their customer.
        share = 1 - match.unused / match.other_rows if join.rows == "summary" else match.matched / match.rows
        if match.matched < match.rows and share < 1:
            is_few = max(share, match.matched / match.rows) < FEW_MATCH
            severity: Severity = "warning" if is_few else "note"
            message = (
                f"{capital(match_in_words(join, match))[:-1]} in {file}, on {key_in_words(join.on)}. The rest stay. "
                "If more should match, check the key and that both files cover the same period."
            )
            title = f"{count(match.rows - match.matched, 'row')} without a match in {file}"
            yield Finding("unmatched_rows", severity, title, message, columns, {"matched": match.matched})
        if match.undated:
            message = (
                f"With no {join.cutoff}, they get gaps for all of {file}. If only rows with one outcome have that "
                "date, the gaps give the outcome away. Choose a date that every row has."
            )
            title = f"{count(match.undated, 'row')} without a cut-off"
            yield Finding("join_cutoff", "warning", title, message, columns, {"rows": match.undated})
        elif join.cutoff is None and join.dated_by and match.most > 1:
            message = (
                f"All rows of {file} count, whatever their {join.dated_by}. Any that came after the outcome can pass "
                "for its drivers. If so, give the join a cut-off: a date, or a date column."
            )
            yield Finding("join_cutoff", "warning", f"No cut-off for {file}", message, columns)
