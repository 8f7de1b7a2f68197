"""Column names that are unique, non-empty text."""

from collections.abc import Sequence

import pyarrow as pa

from ..notes import Notes
from ..values.cells import clean


def tidy_names(raw: Sequence[str], notes: Notes, *, remark_on_blanks: bool = True) -> list[str]:
    given = clean(pa.array(raw, pa.large_string())).to_pylist()
    taken = set(given)
    names: dict[str, None] = {}
    for position, original in enumerate(given, start=1):
        name = stem = original or f"column {position}"
        copy = 1
        # A made-up name must not displace one that a later column really has.
        while name in names or (name != original and name in taken):
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
        if original and name != original:
            notes.about(name, "Numbered the repeats of a column name: {columns}.")
        elif not original and remark_on_blanks:
            notes.about(name, "Gave a name to each column that had none: {columns}.")
    return list(names)
