"""What a join did, or why it could not, in sentences."""

from collections.abc import Sequence
from datetime import date

from ...errors import InputError
from ...tables.join_records import Join, Key, Match
from ...tables.table import Table
from ...text import count, listing, shorten
from ..time_at_risk.time_units import written_time


def source_of(table: Table) -> str:
    """The tables of one workbook share a file's name."""
    return table.name + f" ({table.used.sheet})" * bool(table.sheets[1:] and table.used.sheet)


def key_in_words(on: Key | None) -> str:
    return listing([ours if ours == theirs else f"{ours} = {theirs}" for ours, theirs in on or ()])


def codes_in_words(gaps: Sequence[tuple[str, Sequence[str]]]) -> str:
    return "; ".join(f"{listing(codes, len(codes))} in {name}" for name, codes in gaps)


def match_in_words(join: Join, match: Match) -> str:
    rows = f"{match.rows:,} {join.through}" if join.through else count(match.rows, "row")
    share = f"all {rows}" if match.matched == match.rows > 1 else f"{match.matched:,} of {rows}"
    loosely = ", if letter case and leading zeros are ignored" * match.loose
    return f"{share} {'has' if match.matched == 1 else 'have'} a match{loosely}."


def join_sentences(other: Table, join: Join, match: Match) -> tuple[str, ...]:
    """The first says what was joined, and how much of it matched."""
    said = [f"Joined {source_of(other)} on {key_in_words(join.on)}: {match_in_words(join, match)}"]
    if match.matched < match.rows:
        said.append(f"The rest stay, with {'no rows to count' if join.rows == 'summary' else 'gaps'}.")
    if match.unused:
        said.append(f"It has {count(match.unused, 'row')} that nothing here matches, of {match.other_rows:,}.")
    if join.rows == "summary":
        said.append(f"Its rows are summarised: up to {match.most:,} for each of the {join.through or 'rows here'}.")
    elif match.most > 1:
        order = f"by {join.dated_by}" if join.dated_by else "in the file"
        said.append(f"Where a key has several rows, the last {order} is taken.")
    if join.cutoff is not None:
        said.append(f"Only rows with {join.dated_by} before {join.cutoff} count, which leaves out {match.late:,}.")
        said += [f"With no {join.cutoff}, and so with gaps: {count(match.undated, 'row')}."] * bool(match.undated)
    elif join.rows == "summary" and join.dated_by:
        last = other.frame[join.dated_by].max()
        written = f"{last:%Y-%m-%d}" if isinstance(last, date) else written_time(last)
        said.append(f"The time since the last runs up to its latest {join.dated_by}, {written}.")
    if join.gaps:
        said.append(f"Taken as gaps: {codes_in_words(join.gaps)}.")
    return tuple(said)


def no_match(host: Table, other: Table, on: Key) -> InputError:
    def example(table: Table, names: Sequence[str]) -> str:
        first = table.frame[list(dict.fromkeys(names))].dropna().head(1).astype("str").to_numpy().ravel()
        held = f'holds values such as "{shorten(", ".join(first), 40)}"' if len(first) else "is blank"
        return f"in {source_of(table)}, {' + '.join(names)} {held}"

    ours, theirs = zip(*on, strict=True)
    return InputError(f"No row matches: {example(host, ours)}, and {example(other, theirs)}. Choose another key.")
