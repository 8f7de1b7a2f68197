"""A second table that matches few rows, or whose later rows may give the outcome away."""

from collections.abc import Iterator

from ..running.run import Run
from ..study.dataset import dataset
from ..study.related.join_notes import codes_in_words, key_in_words, match_in_words, source_of
from ..study.related.joining import TIME_WORDS, as_set, time_columns
from ..study.study import Study
from ..tables import Table, column_kind
from ..tables.join_records import Join
from ..text import capital, count
from .codes import codes_in
from .finding import Finding, Severity

# Below this share of matching rows, in both tables, the key is in doubt.
FEW_MATCH = 0.5


def numeric_codes(other: Table, join: Join) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """Once they are in a total, no later check can find them."""
    keys = {theirs for _, theirs in join.on or ()}
    numbers = (name for name, values in other.frame.items() if column_kind(values) == "number" and name not in keys)
    return tuple((str(name), tuple(map(str, codes))) for name in numbers if (codes := codes_in(other.frame[name])))


def _numbered_by(other: Table, join: Join) -> str | None:
    """A "day" or a "visit" says when a row was. A "lead time" does not."""
    keys = {theirs for _, theirs in join.on or ()}
    return next((name for name in time_columns(other) if name.casefold() in TIME_WORDS and name not in keys), None)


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
        if join.rows == "summary" and (codes := numeric_codes(as_set(link.table, join), join)):
            message = (
                f'These look like "no answer" or "no reading": {codes_in_words(codes)}. They count in the totals and '
                "averages. To treat them as gaps, change the join."
            )
            yield Finding("join_codes", "warning", f'{file} may have codes for "no value"', message, columns)
        if match.undated:
            message = (
                f"With no {join.cutoff}, they get gaps for all of {file}. If only rows with one outcome have that "
                "date, the gaps give the outcome away. Choose a date that every row has."
            )
            title = f"{count(match.undated, 'row')} without a cut-off"
            yield Finding("join_cutoff", "warning", title, message, columns, {"rows": match.undated})
        elif join.cutoff is None and match.most > 1 and (time := join.dated_by or _numbered_by(link.table, join)):
            message = (
                f"All rows of {file} count, whatever their {time}. Any that came after the outcome can pass "
                "for its drivers. If so, give the join a cut-off."
            )
            yield Finding("join_cutoff", "warning", f"No cut-off for {file}", message, columns)
