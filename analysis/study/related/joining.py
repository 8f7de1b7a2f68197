"""A table with the columns of related tables added. Its own rows stay as they are, in number and in order."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal

import numpy as np
import pandas as pd

from ...errors import InputError, nearest_name_hint
from ...running.run import QUIET, Run
from ...tables import limits
from ...tables.join_records import Join, Link, Match
from ...tables.kinds import column_kind
from ...tables.table import Table
from ...tables.values.conversion import convert
from ...text import listing
from ..columns import without_codes
from ..guessing.name_words import words_of
from .join_notes import join_sentences, no_match, source_of
from .keys import Codes, Keys
from .proposing import proposed_key, rows_called
from .summaries import Runs, summaries

Asked = tuple[Table, Join]
# Rows that are plain copies, up to this share, are slips in a list that has one row for each key.
FEW_COPIES = 0.1
TIME_WORDS = {"day", "days", "week", "weeks", "month", "months", "year", "years", "time", "visit", "wave", "period"}


def joined(table: Table, asked: Sequence[Asked], run: Run = QUIET) -> Table:
    """`table` with each of these joined in turn, after any that it has."""
    for at, (other, join) in enumerate(asked):
        table = _with_join(table, other, join, run.nth(at, len(asked)))
    return table


def joined_like(table: Table, links: Sequence[Link]) -> Table:
    """Other rows with the same joins. It may be that none of them has a match."""
    for link in links:
        table = _with_join(table, link.table, link.join, QUIET, may_miss=True)
    return table


def asked_of(table: Table) -> list[Asked]:
    return [(link.table, link.join) for link in table.links]


def hosts(table: Table) -> dict[str | None, Table]:
    """Where a key can lie: in the table, or in the rows of a join that it holds only a summary of."""
    summarised = [link for link in table.links if link.join.rows == "summary" and link.join.through is None]
    return {None: table, **{link.join.name: _enriched(link, table.links) for link in summarised}}


def date_columns(table: Table) -> list[str]:
    return [str(name) for name, values in table.frame.items() if column_kind(values) == "date" and values.count()]


def time_columns(table: Table) -> list[str]:
    """Its dates, or else the numbers that are named for a time, such as the day of a visit."""
    numbers = (str(name) for name, values in table.frame.items() if column_kind(values) == "number" and values.count())
    return date_columns(table) or [name for name in numbers if TIME_WORDS & {*words_of(name)}]


def as_set(other: Table, join: Join) -> Table:
    """With the join's kinds and codes for "no value"."""
    changed = dict[str, pd.Series]()
    for name, kind in join.kinds:
        _check_column(name, other, "to set the kind of")
        changed[name] = convert(other.frame[name], kind, other.used)
    for name, codes in join.gaps:
        _check_column(name, other, 'to have codes for "no value"')
        changed[name] = without_codes(changed.get(name, other.frame[name]), codes)
    return replace(other, frame=pd.DataFrame({**other.frame, **changed}, copy=False)) if changed else other


def proposed(table: Table, other: Table) -> Join | None:
    """The likeliest key, and where it lies."""
    return _placed(table, other, Join())[0]


def _placed(table: Table, other: Table, join: Join) -> tuple[Join | None, Keys | None]:
    places = hosts(table)
    if join.through is not None and join.through not in places:
        raise InputError(f'{other.name} is to be joined through "{join.through}", which is no earlier summary.')
    if join.on is not None:
        holders = (name for name, host in places.items() if all(ours in host.frame for ours, _ in join.on))
        return replace(join, through=join.through or next(holders, None)), None
    found, made = [], frozenset(name for columns in table.summaries.values() for name in columns)
    for name, host in places.items():
        keys = Keys(host.frame, other.frame)
        if join.through in (None, name) and (proposal := proposed_key(host, other, keys, made)):
            found.append((proposal.score, replace(join, on=proposal.on, through=name), keys))
    return max(found, key=lambda each: each[0])[1:] if found else (None, None)


def _with_join(table: Table, other: Table, asked: Join, run: Run, may_miss: bool = False) -> Table:
    run.step(0.0, "Looking for the key")
    join, keys = _placed(table, as_set(other, asked), asked)
    if join is None:
        raise InputError(
            f"No column of {other.name} looks like a key of {table.name}. Name the key: a column of each that says "
            "which rows belong together."
        )
    taken = {*table.frame, *(str(link.join.name) for link in table.links)}
    name = join.name or rows_called(other, table) or "related rows"
    if join.name is None and any(link.join.name == name for link in table.links):
        # The airports by destination, after those by origin.
        before = {part for link in table.links for pair in link.join.on or () for part in pair}
        name += "".join(f" by {part}" for pair in join.on or () for part in pair if part not in before)
    join = replace(join, name=_free(name, taken, "table"))
    main = table.main or table
    if join.through is None:
        added, link = _attached(table, other, join, keys, run, may_miss)
        return replace(added, main=main, links=(*table.links, link))
    # The summary that it passes through gains columns, so the joins are made again.
    links = [*table.links, _attached(hosts(table)[join.through], other, join, keys, run)[1]]
    for at, link in enumerate(links):
        if link.join.through is None:
            main, remade = _attached(main, _enriched(link, links), link.join, None, run, may_miss)
            links[at] = replace(remade, table=link.table)
        else:
            main = replace(main, notes=[*main.notes, *_notes(link)])
    return replace(main, main=table.main, links=tuple(links))


def _enriched(link: Link, links: Sequence[Link]) -> Table:
    table = link.table
    for later in (each for each in links if each.join.through == link.join.name):
        table = _attached(table, later.table, later.join, None, QUIET)[0]
    return replace(table, notes=link.table.notes)


def _attached(
    host: Table, as_read: Table, join: Join, keys: Keys | None, run: Run, may_miss: bool = False
) -> tuple[Table, Link]:
    assert join.on and join.name
    other = as_set(as_read, join)
    for pair in join.on:
        for name, table in zip(pair, (host, other), strict=True):
            _check_column(name, table, "for the key")
    keys = keys or Keys(host.frame, other.frame)
    codes, own_key = keys.codes(join.on), {theirs for _, theirs in join.on}
    matched, used = codes.matched
    if not matched and not may_miss:
        raise no_match(host, other, join.on)
    is_loose = keys.codes(join.on, exactly=True).matched != (matched, used)
    run.step(0.3, "Matching the rows")
    join = replace(join, rows=join.rows or _usual_rows(other, codes), dated_by=_dated_by(other, join, own_key))
    dates = None if join.dated_by is None else other.frame[join.dated_by].to_numpy()
    cutoffs = None if dates is None or join.cutoff is None else _cutoffs(host, join.cutoff, dates.dtype.kind == "M")
    runs = Runs.of(codes, dates, cutoffs)
    if not runs.size.any() and not may_miss:
        raise InputError(
            f"No matching row of {other.name} has its {join.dated_by} before {join.cutoff}. Choose a later cut-off."
        )
    undated = 0 if cutoffs is None else int(pd.isna(cutoffs).sum())
    counts = len(codes.here), matched, len(codes.there), len(codes.there) - used, int(runs.size.max())
    match = Match(*counts, is_loose, used - runs.reached, undated)

    rows, names = str(join.name), [name for name in other.frame if name not in own_key]
    limits.check_shape(len(host.frame), host.frame.shape[1] + len(names) * (1 + (join.rows == "summary")))
    if join.rows == "summary":
        until = cutoffs if cutoffs is not None or dates is None else np.nanmax(dates)
        made = summaries(other, own_key, runs, rows, until, join.dated_by)
    elif names:
        made = ((name, runs.latest(other.frame[name])) for name in names)
    else:
        raise InputError(f"{other.name} has no column besides its key. A summary would count its rows.")
    columns, new_names = dict[str, pd.Series](), {}
    for name, values in made:
        new_names[name] = _free(name, {*host.frame, *host.summaries, *columns}, rows)
        columns[new_names[name]] = values
        run.step(min(0.4 + 0.3 * len(columns) / (len(names) + 1), 1), "Adding the columns")
    link = Link(as_read, join, match, tuple(columns), join_sentences(other, join, match))
    return _with_columns(host, link, pd.DataFrame(columns, copy=False), new_names), link


def _with_columns(host: Table, link: Link, added: pd.DataFrame, new: dict[str, str]) -> Table:
    other = link.table
    blocks = {question: block for question, block in other.tick_blocks.items() if new.keys() >= set(block)}
    return replace(
        host,
        frame=pd.concat([host.frame, added], axis=1),
        unjoined=None if host.unjoined is None else pd.concat([host.unjoined, added], axis=1),
        notes=[*host.notes, *_notes(link)],
        labels=host.labels | {new[name]: label for name, label in other.labels.items() if name in new},
        tick_blocks={question: tuple(map(new.__getitem__, block)) for question, block in blocks.items()}
        | host.tick_blocks,
    )


def _notes(link: Link) -> list[str]:
    """How its file was read can decide what matches."""
    return [" ".join(link.sentences), *(f"{source_of(link.table)}: {note}" for note in link.table.notes)]


def _free(name: str, taken: set[str], suffix: str) -> str:
    while name in taken:
        name += f" ({suffix})"
    return name


def _check_column(name: str, table: Table, job: str) -> None:
    if name not in table.frame:
        raise InputError(f'{table.name} has no column "{name}" {job}. {nearest_name_hint(name, table.frame)}')


def _usual_rows(other: Table, codes: Codes) -> Literal["summary", "latest"]:
    sizes = codes.sizes[1]
    if sizes.max() == 1 and other.frame.shape[1] > 1:
        return "latest"
    repeats = other.frame[np.append(sizes > 1, False)[codes.there]]
    extra = len(repeats) - (sizes > 1).sum()
    return "latest" if 0 < extra <= FEW_COPIES * sizes.sum() and repeats.duplicated().sum() == extra else "summary"


def _dated_by(other: Table, join: Join, own_key: set[str]) -> str | None:
    """Unless it is named, the fullest date column, and of those the first."""
    dates = date_columns(other)
    if join.dated_by is not None:
        _check_column(join.dated_by, other, "to date its rows")
        values = other.frame[join.dated_by]
        if column_kind(values) not in ("date", "number") or not values.count():
            raise InputError(f'"{join.dated_by}" holds no dates or numbers, so it cannot date any rows.')
        return join.dated_by
    if join.cutoff is not None and not dates:
        such_as = f", such as {listing(times, 3)}" if (times := time_columns(other)) else ""
        raise InputError(f"{other.name} has no dates. For a cut-off, name the column that dates its rows{such_as}.")
    dates = [name for name in dates if name not in own_key or join.cutoff is not None]
    return max(dates, key=lambda name: other.frame[name].count(), default=None)


def _cutoffs(host: Table, cutoff: str, are_dates: bool) -> np.ndarray:
    kind, example = ("date", "2024-06-30") if are_dates else ("number", "365")
    columns = [str(name) for name, values in host.frame.items() if column_kind(values) == kind]
    if cutoff in columns:
        return host.frame[cutoff].to_numpy()
    try:
        moment = np.datetime64(datetime.fromisoformat(cutoff).replace(tzinfo=None)) if are_dates else float(cutoff)
    except ValueError:
        column = f", or a {kind} column of {host.name}: {listing(columns, 6)}" if columns else ""
        raise InputError(f'"{cutoff}" is no cut-off. Give a {kind} such as {example}{column}.') from None
    return np.full(len(host.frame), moment)
