"""A tidy table, with the record of how it was read."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .join_records import Link
from .kinds import column_kind
from .options import ReadOptions
from .surveys.scales import MOST_STEPS, implied_scale, scale_of


@dataclass(frozen=True, eq=False)
class Table:
    """A tidy frame and the notes on how it was read. Unpacks as `frame, notes`.

    The frame has a RangeIndex and unique names, and each column's dtype gives its kind (see `column_kind`).
    """

    frame: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    name: str = "table"
    requested: ReadOptions = field(default_factory=ReadOptions)
    used: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    labels: dict[str, str] = field(default_factory=dict)  # for a column's name, the wording to show for it
    tick_blocks: dict[str, tuple[str, ...]] = field(default_factory=dict)  # for a question, its tick columns
    offers: dict[str, ReadOptions] = field(default_factory=dict)  # other readings that the values suggest
    unjoined: pd.DataFrame | None = None  # all the file's columns, if some became part of a multi-select
    # For a column that tidying may have changed: what it became, and what it was.
    untidied: dict[str, tuple[pd.Series, pd.Series]] = field(default_factory=dict)
    written: dict[str, pd.Series] = field(default_factory=dict)  # with `keep_cells`, the text that was in the file
    links: tuple[Link, ...] = ()  # the related tables whose columns were added
    main: "Table | None" = None  # what it was before them

    @property
    def summaries(self) -> dict[str, tuple[str, ...]]:
        """For the rows of a related table, such as "order lines", the columns that summarise them."""
        summarised = (link for link in self.links if link.join.rows == "summary" and link.join.through is None)
        return {str(link.join.name): link.columns for link in summarised}

    def as_given(self, name: str) -> pd.Series:
        """A column before it was tidied, for a model that learned from it so. One that was edited since is as it is."""
        tidy, given = self.untidied.get(name, (None, None))
        return given if given is not None and self.frame[name].equals(tidy) else self.frame[name]

    def __iter__(self) -> Iterator[Any]:
        return iter((self.frame, self.notes))

    @property
    def starts(self) -> tuple[int, ...]:
        """The first row of each file that it holds."""
        return (0,)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the names, kinds and values, whatever format they came from."""
        digest = hashlib.sha256()
        for name, column in self.frame.items():
            digest.update(json.dumps([name, column_kind(column), len(column)]).encode())
            for part in _canonical_parts(column):
                digest.update(part)
        return digest.hexdigest()

    @cached_property
    def meaning(self) -> str:
        """A digest of what a result may read besides the values: labels, tick blocks, the order of levels."""
        unread = ("frame", "notes", "name", "requested", "sheets", "unjoined", "untidied", "written", "main")
        told = [getattr(self, each.name) for each in fields(self) if each.name not in unread]
        levels = [(list(kind.categories), kind.ordered) for kind in self.frame.dtypes if kind == "category"]
        return hashlib.sha256(repr([told, levels]).encode()).hexdigest()


def _canonical_parts(column: pd.Series) -> list[Any]:
    """The values in a fixed binary layout, which no library's own hashing promises."""
    kind = column_kind(column)
    if kind == "number":
        values = column.to_numpy("<f8", na_value=np.nan) + 0.0  # adding zero turns -0.0 into 0.0
        values[np.isnan(values)] = np.nan  # NaN has many bit patterns
        beyond_float = column.dtype == np.int64 and np.abs(values).max(initial=0) >= 2**53
        return [np.ascontiguousarray(column, "<i8") if beyond_float else values]
    if kind == "date":
        return [np.ascontiguousarray(column.to_numpy("datetime64[us]").view("i8"), "<i8")]
    codes, labels = pd.factorize(column)
    texts = pa.array(labels.astype("str")).to_pylist()
    # An order counts only where it says more than the values plainly do.
    scale = tuple(step for step in scale_of(column) or () if step in labels.array)
    order = [scale] if scale[1:] and scale != implied_scale(texts, widely=False) else []
    return [codes.astype("<i4"), json.dumps(texts + order).encode()]


def describe(table: Table) -> dict[str, Any]:
    """What `whatmatters inspect --json` prints: strict JSON, with no NaN or infinity."""
    read_as = {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(table.used).items()}
    return {
        "name": table.name,
        "rows": len(table.frame),
        "notes": list(table.notes),
        "read_as": read_as,
        "sheets": list(table.sheets),
        "joins": [link.to_dict() for link in table.links],
        "columns": [
            _describe_column(str(name), table.labels.get(str(name)), column) for name, column in table.frame.items()
        ],
    }


def _describe_column(name: str, label: str | None, column: pd.Series) -> dict[str, Any]:
    kind = column_kind(column)
    scale = scale_of(column)
    listed = isinstance(column.dtype, pd.CategoricalDtype) and len(column.cat.categories) <= MOST_STEPS
    summary: dict[str, Any] = {
        "name": name,
        "label": label,
        "kind": kind,
        "ordered": scale is not None,
        "levels": list(scale) if scale else list(map(str, column.cat.categories)) if listed else None,
        "missing": int(column.isna().sum()),
        "distinct": None,
        "min": None,
        "max": None,
        "mean": None,
    }
    if kind == "number":
        values = column.dropna().to_numpy()
        summary["distinct"] = len(np.unique(values))
        finite = values[np.isfinite(values)]
        if len(finite):
            summary.update(min=finite.min().item(), max=finite.max().item(), mean=_mean(finite))
        return summary
    summary["distinct"] = int(column.nunique())
    if kind == "date" and summary["distinct"]:
        dates = column.dropna()
        whole_days = (dates == dates.dt.normalize()).all()
        for key, moment in (("min", dates.min()), ("max", dates.max())):
            summary[key] = (moment.date() if whole_days else moment).isoformat()
    return summary


def _mean(finite: np.ndarray) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        mean = finite.mean()
    if not np.isfinite(mean):  # the sum overflowed
        scale = np.abs(finite).max()
        mean = (finite / scale).mean() * scale
    return float(mean)
