"""Columns of words: categories, or identifiers and free text."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..notes import Notes
from .cells import Cells, matches

_FEW_LEVELS = 20  # so few can be a category even if none repeats, as in a ten-row table
_IDENTIFIER_SHARE = 0.9  # distinct values per filled row
_SENTENCE_WORDS = 5


def read_words(name: str, cells: Cells, notes: Notes) -> pd.Series:
    if _is_identifier(cells) or _is_free_text(cells):
        return cells.as_text()
    cells = _one_spelling_of_yes_and_no(name, cells, notes)
    groups = _lookalike_groups(cells)
    if np.bincount(groups).max() > 1:
        cells = _one_spelling_of_words(name, cells, groups, notes)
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
    groups = {position: cells.texts[position].as_py().lower() for position in answers}
    # Formats spell stored booleans differently, so those get a fixed spelling.
    merged = _in_commonest_spelling(cells, groups, {"true": "True", "false": "False"})
    if len(merged.texts) < len(cells.texts):
        notes.about(name, "Merged spellings of yes, no, true or false that differ in case, in {columns}.")
    return merged


def _one_spelling_of_words(name: str, cells: Cells, groups: np.ndarray, notes: Notes) -> Cells:
    """Male, male and MALE are one level. In codes, such as a and A or AaBb and aabb, case can carry meaning."""
    alike = np.bincount(groups)[groups] > 1
    words = np.flatnonzero(alike & matches(cells.texts, r"\p{L}{3}"))
    if not len(words):
        return cells
    # A word has at most one spelling of its own, such as PayPal.
    irregular = [groups[position] for position in words if not _has_ordinary_case(cells.texts[position].as_py())]
    if len(set(irregular)) < len(irregular):
        return cells
    template = (
        "Merged levels of {columns} that differ only in letter case, letter width or a final period ({examples})."
    )
    notes.about(name, template, examples=cells.examples(groups == groups[words[0]]))
    return _in_commonest_spelling(cells, {position: groups[position] for position in words}, {})


def _in_commonest_spelling(cells: Cells, groups: Mapping[Any, Hashable], fixed: Mapping[Hashable, str]) -> Cells:
    """`groups` gives the group of each position to respell, and `fixed` the spelling of some groups."""
    texts, spellings = cells.texts.to_pylist(), dict(fixed)
    for position in sorted(groups, key=lambda position: (-cells.counts[position], texts[position])):
        texts[position] = spellings.setdefault(groups[position], texts[position])
    return cells.respelled(pa.array(texts, pa.large_string()))


def _has_ordinary_case(text: str) -> bool:
    return text in (text.lower(), text.upper(), text.title(), text.capitalize())


def _remark_on_lookalikes(name: str, cells: Cells, notes: Notes) -> None:
    groups = _lookalike_groups(cells)
    sizes = np.bincount(groups)
    if sizes.max() > 1:
        notes.about(
            name,
            "Some codes in {columns} differ only in letter case, letter width or a final period "
            "({examples}). They were kept apart: if they mean the same, correct the file.",
            examples=cells.examples(groups == sizes.argmax()),
        )


def _lookalike_groups(cells: Cells) -> np.ndarray:
    folded = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(cells.texts, "NFKC")), ".")
    return folded.dictionary_encode().indices.to_numpy()
