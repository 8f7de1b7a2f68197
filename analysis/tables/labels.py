"""Columns of words: categories, or identifiers and free text."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import Cells, matches
from .notes import Notes

_FEW_LEVELS = 20  # so few can be a category even if none repeats, as in a ten-row table
_IDENTIFIER_SHARE = 0.9  # distinct values per filled row
_SENTENCE_WORDS = 5


def read_labels(name: str, cells: Cells, notes: Notes) -> pd.Series:
    if _is_identifier(cells) or _is_free_text(cells):
        return cells.as_text()
    cells = _one_spelling_of_yes_and_no(name, cells, notes)
    _remark_on_lookalikes(name, cells, notes)
    return cells.as_category()


def _is_identifier(cells: Cells) -> bool:
    return len(cells.texts) > max(_FEW_LEVELS, _IDENTIFIER_SHARE * cells.filled)


def _is_free_text(cells: Cells) -> bool:
    """Sentences, many of them one-offs. A survey's fixed answers are long too, but they all repeat."""
    if len(cells.texts) < 5 or (cells.counts == 1).mean() < 0.4:
        return False
    if pc.mean(pc.count_substring(cells.texts, " ")).as_py() + 1 < _SENTENCE_WORDS:
        return False
    return len(cells.texts) > cells.filled / 2 or bool(matches(cells.texts, r"[.!?]$").mean() > 0.5)


def _one_spelling_of_yes_and_no(name: str, cells: Cells, notes: Notes) -> Cells:
    answers = np.flatnonzero(matches(cells.texts, r"(?i)^(yes|no|true|false)$"))
    if not len(answers):
        return cells
    texts = cells.texts.to_pylist()
    # Formats spell stored booleans differently, so those get a fixed spelling. Others keep their commonest.
    spellings = {"true": "True", "false": "False"}
    for position in sorted(answers, key=lambda position: (-cells.counts[position], texts[position])):
        texts[position] = spellings.setdefault(texts[position].lower(), texts[position])
    merged = cells.respelled(pa.array(texts, pa.large_string()))
    if len(merged.texts) < len(cells.texts):
        notes.about(name, "Merged spellings of yes, no, true or false that differ in case, in {columns}.")
    return merged


def _remark_on_lookalikes(name: str, cells: Cells, notes: Notes) -> None:
    """They are not merged, because codes such as "a" and "A" can mean different things."""
    folded = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(cells.texts, "NFKC")), ".")
    groups = folded.dictionary_encode().indices.to_numpy()
    sizes = np.bincount(groups)
    if sizes.max() > 1:
        notes.about(
            name,
            "Some levels of {columns} differ only in letter case, letter width or a final period "
            "({examples}). They were kept apart: if they mean the same, correct the file.",
            examples=cells.examples(groups == sizes.argmax()),
        )
