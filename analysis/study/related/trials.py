"""Trying a join before it changes the study, and the study that it then gives."""

from collections.abc import Sequence
from dataclasses import replace

from ...errors import InputError
from ...running.run import Run
from ...tables import Table
from ...tables.join_records import Join, SavedJoin
from ..settings import Family
from ..starting import carried_over
from ..study import Study, result
from .joining import asked_of, hosts, joined, proposed

# These take the study's table as an argument too: they return tables, whose names its fingerprint leaves out.


@result(kind="rows")
def hosts_before(study: Study, run: Run, table: Table, at: int) -> dict[str | None, Table]:
    """Where the key of the join at this position can lie. Under None is the table as the earlier joins left it."""
    return hosts(table if at >= len(table.links) else joined(table.main or table, asked_of(table)[:at], run))


@result()
def proposal(study: Study, run: Run, table: Table, other: Table) -> Join:
    """With no key, if none is likely."""
    run.step(0.0, "Looking for the key")
    return proposed(table, other) or Join()


@result(kind="rows")
def trial(study: Study, run: Run, table: Table, at: int, other: Table, join: Join) -> Table | str:
    """The table with this join at this position, or why that cannot be."""
    before = hosts_before(study, run.part(0, 0), table, at)[None]
    try:
        return joined(before, [(other, join), *asked_of(table)[at + 1 :]], run)
    except InputError as error:
        return str(error)


def without_join(table: Table, at: int) -> Table:
    """The joins that go through it go too."""
    gone = table.links[at].join.name
    return joined(
        table.main or table, [each for each in asked_of(table) if gone not in (each[1].name, each[1].through)]
    )


def rejoined(main: Table, saved: Sequence[SavedJoin], at_hand: Table) -> Table:
    """With the saved joins, as far as `at_hand` holds their files."""
    files = {(link.table.name, link.table.requested): link.table for link in at_hand.links}
    for each in saved:
        if (other := files.get((each.file, each.reading))) is None:
            break
        main = joined(main, [(other, each.join)])
    return main


def on_table(study: Study, table: Table) -> Study:
    """The study with more or fewer joined columns. Among families that were set by hand, a new summary is one more."""
    carried = carried_over(replace(study, table=table), table, study.settings.target)[0]
    if carried.settings.families is None:
        return carried
    families = dict(carried.settings.families)
    taken = {column for columns in families.values() for column in columns}
    for name, columns in table.summaries.items():
        is_untouched = set(families.get(name, ())) == set(study.table.summaries.get(name, ())) & set(columns)
        free = tuple(column for column in columns if column not in taken or column in families.get(name, ()))
        if is_untouched and free[1:]:
            families[name] = free
    return carried.changed(families=[Family(*each) for each in families.items()])
