"""What is asked of a join, and the record of one that was made."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import date
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

from ..errors import InputError
from ..text import listing
from .options import ReadOptions

if TYPE_CHECKING:
    from .table import Table

# Pairs of a column here and its counterpart in the second table.
Key = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Join:
    """None means "choose for me". Once a join is made, its record has every choice."""

    on: Key | None = None
    name: str | None = None  # what its rows are, such as "order lines"
    rows: Literal["summary", "latest"] | None = None  # what becomes of several rows with one key
    cutoff: str | None = None  # a date or a number, or a column here: only earlier rows count
    dated_by: str | None = None  # the second table's column of dates, or of numbers such as the day of a visit
    through: str | None = None  # the name of an earlier join whose rows hold the key
    # As the settings of these names, for the second table's columns. They apply before it is summarised.
    kinds: tuple[tuple[str, Any], ...] = ()
    gaps: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Join":
        known = [each.name for each in fields(cls)]
        if unknown := [name for name in values if name not in known]:
            raise InputError(f'A join has no "{unknown[0]}". It takes {listing(known, 9)}.')
        given = {name: value for name, value in values.items() if value is not None}
        on = _key(given.pop("on")) if "on" in given else None
        of_columns: dict[str, Any] = {name: _of_columns(name, given.pop(name, {})) for name in ("kinds", "gaps")}
        if isinstance(cutoff := given.get("cutoff"), date | Real):
            given["cutoff"] = cutoff.isoformat() if isinstance(cutoff, date) else str(cutoff)
        for name, value in given.items():
            if not isinstance(value, str) or not value.strip():
                raise InputError(f'The "{name}" of a join must be text, not {value!r}.')
        if given.get("rows", "summary") not in ("summary", "latest"):
            raise InputError(f'The "rows" of a join must be "summary" or "latest", not {given["rows"]!r}.')
        return cls(on, **given, **of_columns)

    def to_dict(self) -> dict[str, Any]:
        on, gaps = self.on and [list(pair) for pair in self.on], {name: list(codes) for name, codes in self.gaps}
        return {**asdict(self), "on": on, "kinds": dict(self.kinds), "gaps": gaps}


def _of_columns(choice: str, value: Any) -> tuple[tuple[str, Any], ...]:
    """A kind, or one or more codes, for each of some columns."""
    if not isinstance(value, Mapping) or not all(isinstance(name, str) for name in value):
        raise InputError(f'The "{choice}" of a join must map its columns to values, not {value!r}.')
    if choice == "kinds":
        return tuple((name, str(kind)) for name, kind in value.items())
    listed = {name: codes if isinstance(codes, list | tuple | set) else [codes] for name, codes in value.items()}
    return tuple((name, tuple(map(str, codes))) for name, codes in listed.items() if codes)


def _key(value: Any) -> Key:
    """From a name, a list of names or of pairs, or a mapping from the columns here to those there."""
    parts = list(value.items()) if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else [value]
    pairs = [tuple(part) if isinstance(part, list | tuple) else (part, part) for part in parts]
    if not pairs or not all(len(pair) == 2 and all(isinstance(name, str) for name in pair) for pair in pairs):
        raise InputError(f'The "on" of a join must be a column, a list of them or {{"here": "there"}}, not {value!r}.')
    return tuple(dict.fromkeys(pairs))


@dataclass(frozen=True)
class Match:
    """How the rows met. `unused` are the second table's rows that no row here has the key of."""

    rows: int
    matched: int
    other_rows: int
    unused: int
    most: int  # the most rows there for one row here
    loose: bool  # whether some keys met only without their letter case or leading zeros
    late: int = 0  # rows there that the cut-off keeps from every row here
    undated: int = 0  # rows here whose own cut-off is blank


@dataclass(frozen=True)
class Link:
    """A join that was made. `columns` are those that it added, and `sentences` say what it did."""

    table: "Table" = field(repr=False)
    join: Join
    match: Match
    columns: tuple[str, ...]
    sentences: tuple[str, ...]

    @property
    def saved(self) -> "SavedJoin":
        return SavedJoin(self.table.name, self.table.requested, self.join)

    def to_dict(self) -> dict[str, Any]:
        counts = {"rows_matched": self.match.matched, "rows_unused": self.match.unused}
        return {"file": self.table.name, **self.join.to_dict(), **counts, "columns": list(self.columns)}


@dataclass(frozen=True)
class SavedJoin:
    """All that makes a join again, but for the file's rows."""

    file: str
    reading: ReadOptions
    join: Join

    def to_dict(self) -> dict[str, Any]:
        return {"file": self.file, "reading": asdict(self.reading), "join": self.join.to_dict()}


def paired(saved: Sequence[SavedJoin], files: Sequence[str]) -> list[int | None]:
    """For each saved join, the position of the file with its name, or else of the next that is free."""
    free = dict(enumerate(files))

    def take(name: str | None) -> int | None:
        at = next((at for at, file in free.items() if name in (None, file)), None)
        free.pop(-1 if at is None else at, None)
        return at

    by_name = [take(each.file) for each in saved]
    return [take(None) if at is None else at for at in by_name]
