"""A list that was laid out for printing, with rules and a title on each page."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..values.cells import matches
from .footers import SPACE
from .head import RULE
from .headers import Layout


def rules_and_titles(table: pa.Table, rows: np.ndarray, repeats: np.ndarray, layout: Layout) -> np.ndarray:
    """Those of `rows` that only set off the pages. `repeats` are the repeats of the header."""
    found = np.zeros(len(table), bool)
    if layout.is_ruled:
        found |= matches(pc.binary_join_element_wise(*table.columns, "").combine_chunks(), f"^{RULE}$")
        has_first = matches(table.column(0).combine_chunks(), r"\S")
        if not layout.names[0] and has_first.any():
            has_others = matches(pc.binary_join_element_wise("", *table.columns[1:], "").combine_chunks(), r"\S")
            if not (has_first & has_others).any():  # each row starts with a bar, so these stand outside the frame
                found |= has_first
    # Above a repeat of the header, a title fills the same few cells as its fellow above the first header.
    lines = rows[~found[rows]]
    places = np.flatnonzero(np.isin(lines, repeats))
    titles = [title for title in layout.titles if not re.fullmatch(RULE, "".join(title))]
    for title in reversed(titles if len(places) else []):
        if 2 * sum(map(bool, title)) > len(layout.names):
            break
        places = places[places > 0] - 1
        for column, cell in zip(table.columns, title + [""] * table.num_columns, strict=False):
            filled = pc.not_equal(pc.utf8_trim(column.take(lines[places]), SPACE), "").to_numpy()
            places = places[filled == bool(cell)]
        found[lines[places]] = True
    return rows[found[rows]]
