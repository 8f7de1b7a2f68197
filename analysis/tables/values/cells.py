"""Cells of text: cleaning them, and the spellings of a gap."""

import unicodedata
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

EXACT_INTEGERS = 2**53  # float64 holds every whole number below this
MISSING = (
    *(
        "?",
        "NA",
        "N/A",
        "n/a",
        "N/a",
        "n.a.",
        "N.A.",
        "NaN",
        "nan",
        "NULL",
        "null",
        "Null",
        "<NA>",
        "NaT",
        "\\N",
    ),
    *("#N/A", "#NA", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
# Gaps among numbers and dates, but real levels among words.
NO_VALUE = r"(?i)^([-–—.*?_]+|#+|none|na|n/a|nan|nil|null|missing|unknown|0000-00-00.*)$"

_UNTIDY = r"^ | $|  |[^ -~]"
_INVISIBLE = r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\x{200b}\x{feff}]"


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def clean(texts: pa.Array) -> pa.Array:
    """Remove the differences that nobody can see: spacing, control characters and split accents."""
    untidy = matches(texts, _UNTIDY)
    if not untidy.any():
        return texts
    fixed = pc.replace_substring_regex(texts.filter(untidy), _INVISIBLE, "")
    fixed = pc.utf8_trim(pc.replace_substring_regex(fixed, r"[\s\v\p{Z}]{2,}|[^\P{Z} ]|[\t-\r]", " "), " ")
    if not pc.all(pc.string_is_ascii(fixed)).as_py():
        fixed = pa.array([unicodedata.normalize("NFC", text) for text in fixed.to_pylist()], texts.type)
    return pc.replace_with_mask(texts, pa.array(untidy), fixed)


def clean_text(text: str | None) -> str:
    return clean(pa.array([text or ""], pa.large_string()))[0].as_py()


@dataclass(frozen=True)
class Cells:
    """A column as its distinct texts, so that each is judged once however often it occurs."""

    texts: pa.Array
    codes: np.ndarray  # for each row, a position in `texts`, or -1 for a gap
    counts: np.ndarray  # for each text, how many rows hold it
    written: "Cells | None" = None  # what they were, if cleaning changed any

    @classmethod
    def of(cls, column: pa.Array | pa.ChunkedArray) -> "Cells":
        if isinstance(column, pa.ChunkedArray):
            column = column.combine_chunks()
        encoded = column.dictionary_encode()
        codes = encoded.indices.cast(pa.int32()).fill_null(-1).to_numpy()
        return cls.counted(encoded.dictionary.cast(pa.large_string()), codes).tidied()

    @classmethod
    def counted(cls, texts: pa.Array, codes: np.ndarray) -> "Cells":
        """Without the texts that no row holds."""
        cells = cls(texts, codes, np.bincount(codes + 1, minlength=len(texts) + 1)[1:])
        return cells.without(cells.counts == 0)

    def tidied(self) -> "Cells":
        cells = self._without_blanks()
        if (texts := clean(cells.texts)).equals(cells.texts):
            return cells
        return replace(cells.respelled(texts)._without_blanks(), written=cells)

    def _without_blanks(self) -> "Cells":
        return self.without(pc.equal(self.texts, "").to_numpy(zero_copy_only=False))

    @property
    def filled(self) -> int:
        return int(self.counts.sum())

    def count(self, chosen: np.ndarray) -> int:
        return int(self.counts[chosen].sum())

    def examples(self, chosen: np.ndarray) -> list[str]:
        return self.texts.take(np.flatnonzero(chosen)[:3]).to_pylist()

    def spread(self, values: np.ndarray, gap: object) -> np.ndarray:
        """From a value for each distinct text to a value for each row."""
        return np.append(values, np.array([gap], values.dtype))[self.codes]

    def without(self, gaps: np.ndarray) -> "Cells":
        if not gaps.any():
            return self
        positions = np.where(gaps, -1, np.cumsum(~gaps) - 1).astype(np.int32)
        return Cells(self.texts.filter(~gaps), self.spread(positions, -1), self.counts[~gaps])

    def respelled(self, texts: pa.Array) -> "Cells":
        """The cells with new texts, merging those that are now the same."""
        if texts is self.texts:
            return self
        encoded = texts.dictionary_encode()
        positions = encoded.indices.to_numpy()
        counts = np.bincount(positions, self.counts).astype(np.int64)
        return Cells(encoded.dictionary, self.spread(positions, -1), counts)

    def as_text(self) -> pd.Series:
        return pd.Series(pd.array(self.texts.take(pa.array(self.codes, mask=self.codes < 0)), dtype="str"))

    def as_category(self) -> pd.Series:
        """Levels are sorted: by value if all are numbers, else by their characters."""
        order = pc.sort_indices(self.texts).to_numpy()
        if matches(self.texts, r"^-?(\d+(\.\d+)?(e[-+]?\d+)?|inf)$").all():
            order = order[np.argsort(self.texts.cast(pa.float64()).to_numpy()[order], kind="stable")]
        levels = pd.Index(pd.array(self.texts.take(order), dtype="str"))
        return pd.Series(pd.Categorical.from_codes(self.spread(np.argsort(order), -1), levels))


def spelled(number: float) -> str:
    """The shortest text of a number: 1 rather than 1.0."""
    return str(int(number)) if number % 1 == 0 and abs(number) < EXACT_INTEGERS else repr(number)


def text_of(value: object) -> str:
    if isinstance(value, float | np.floating):
        return spelled(float(value))
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return text.encode(errors="replace").decode()  # lone surrogates are not text


def cells_of(column: pd.Series) -> Cells:
    """Any column as texts."""
    if isinstance(column.dtype, pd.StringDtype):
        return Cells.of(pa.array(column, pa.large_string()))
    if column.dtype == object:
        # Cell by cell, since lists cannot be hashed and True would be taken for 1.
        gaps = column.isna().to_numpy()
        return Cells.of(pa.array([text_of(value) for value in column], pa.large_string(), mask=gaps))
    codes, values = pd.factorize(column)
    if types.is_datetime64_any_dtype(values.dtype):
        values = values.astype("str")  # leaves out the time when all are at midnight
    texts = pa.array([text_of(value) for value in values], pa.large_string())
    # Encoding again merges values that are spelled alike, such as 1 and "1".
    return Cells.of(texts.dictionary_encode().take(pa.array(codes, mask=codes < 0)))
