"""What is asked of a join, and the record of one that was made."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import date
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
    cutoff: str | None = None  # a date, or a date column here: only earlier rows count
    dated_by: str | None = None  # the second table's date column
    through: str | None = None  # the name of an earlier join whose rows hold the key

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Join":
        known = [each.name for each in fields(cls)]
        if unknown := [name for name in values if name not in known]:
            raise InputError(f'A join has no "{unknown[0]}". It takes {listing(known, 9)}.')
        given = {name: value for name, value in values.items() if value is not None}
        on = _key(given.pop("on")) if "on" in given else None
        if isinstance(given.get("cutoff"), date):
            given["cutoff"] = given["cutoff"].isoformat()
        for name, value in given.items():
            if not isinstance(value, str) or not value.strip():
                raise InputError(f'The "{name}" of a join must be text, not {value!r}.')
        if given.get("rows", "summary") not in ("summary", "latest"):
            raise InputError(f'The "rows" of a join must be "summary" or "latest", not {given["rows"]!r}.')
        return cls(on, **given)

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "on": self.on and [list(pair) for pair in self.on]}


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
