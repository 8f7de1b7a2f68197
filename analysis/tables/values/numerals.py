"""Numbers as people write them: decimal commas, thousands separators, currency and percent signs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import EXACT_INTEGERS, matches

OTHER_MARK = {".": ",", ",": "."}
LEADING_ZERO = r"^0\d+$"
MULTIPLIERS = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "k": 1e3, "mn": 1e6, "m": 1e6, "bn": 1e9, "b": 1e9}

_CURRENCY = r"(?:US|[ACRS]|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|kr\.?|zł|Kč"
SIGNS = rf"{_CURRENCY}|%"
_SAME_CURRENCY = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "PLN": "zł", "BRL": "R$"}
_MULTIPLIED = rf"(?i)\d ?(?P<letter>{'|'.join(MULTIPLIERS)})\+?(?: ?(?:{_CURRENCY})|\))?$"
_AMOUNT = r"\p{Sc}?-?[\d.,]*\d%?"
BOUND = (
    rf"(?i)^(?:(?:[<>]=?|[≤≥]|(?:less|fewer|more|greater) than|under|over|below|above) ?({_AMOUNT})(?: [a-z]+)?"
    rf"|({_AMOUNT})(?: ?\+(?: [a-z]+)?|(?: [a-z]+)? (?:or|and) (?:more|less|over|under|above|below|older|younger)))$"
)
# Three digits follow the only mark, so it may be either a decimal mark or a thousands separator.
_AMBIGUOUS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"


def _pattern(decimal: str) -> str:
    group = f"[{OTHER_MARK[decimal]} '’]"
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}}"  # the last is Indian grouping
    if decimal == ",":
        whole = whole.rpartition("|")[0]
    return rf"(?i)^[-+]?((({whole})([{decimal}]\d*)?|[{decimal}]\d+)(e[-+]?\d+)?|inf|infinity)$"


_NUMBER = {mark: _pattern(mark) for mark in ".,"}


@dataclass(frozen=True)
class Numerals:
    """Texts stripped of signs, and whether each is a number under either decimal mark."""

    bare: pa.Array
    fits: dict[str, np.ndarray]

    @classmethod
    def of(cls, texts: pa.Array) -> "Numerals":
        decorated = ~matches(texts, r"^-?[\d.,]+$")
        if decorated.any():
            texts = pc.replace_with_mask(texts, pa.array(decorated), _undecorated(texts.filter(decorated)))
        return cls(texts, {mark: matches(texts, pattern) for mark, pattern in _NUMBER.items()})

    @property
    def numeric(self) -> np.ndarray:
        return self.fits["."] | self.fits[","]

    @property
    def ambiguous(self) -> np.ndarray:
        return matches(self.bare, _AMBIGUOUS)

    def proven_mark(self) -> str | None:
        """The decimal mark under which more of the texts are numbers."""
        point, comma = self.fits["."].sum(), self.fits[","].sum()
        return None if point == comma else "." if point > comma else ","

    def values(self, decimal: str) -> np.ndarray:
        """NaN where a text is no number."""
        texts = pc.if_else(pa.array(self.fits[decimal]), self.bare, None)
        texts = pc.replace_substring_regex(texts, f"[{OTHER_MARK[decimal]} '’]", "")
        return pc.replace_substring(texts, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)


def scaled_amounts(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """For amounts such as 1.5M, 270K and 10,000+: the texts without those endings, and what multiplies each."""
    has_plus, has_letter = matches(texts, r"\d ?\+$|[^\W\d]\+$"), matches(texts, _MULTIPLIED)
    if not has_letter.any() and not has_plus.any():
        return texts, np.ones(1)
    letters = pc.utf8_lower(pc.extract_regex(texts, _MULTIPLIED).flatten()[0]).to_pylist()
    factors = np.array([MULTIPLIERS.get(letter, 1.0) for letter in letters])
    # On its own, m may be metres or months, and B a seat.
    is_sure = matches(texts, rf"{_CURRENCY}|\d ?([kK]|bn|[mb]illion)|\.\d+ ?[MB]")[has_letter].any()
    # A plus on the highest value alone is the open end of a scale.
    if not (is_sure if has_letter.any() else has_plus.sum() > max(1, matches(texts, r"\d").sum() / 2)):
        return texts, np.ones(1)
    return pc.replace_substring_regex(
        texts, rf"(?i)(\d) ?(?:{'|'.join(MULTIPLIERS)})? ?\+?( ?(?:{_CURRENCY})|\))?$", r"\1\2"
    ), factors


def surely_amounts(texts: pa.Array) -> bool:
    """A letter after a number proves nothing: 400m is a race, and 403b a pension plan."""
    return bool(matches(texts, rf"{_CURRENCY}|(?i:\d ?(bn|mn|thousand|[mb]illion)|\.\d+ ?[mb]\b|[kmb]\+)").any())


def may_be_labels(texts: pa.Array) -> bool:
    """Whether m or b would be taken for millions or billions on no better ground than a k elsewhere."""
    return bool(matches(texts, r"(?i)\d ?[mb]$").any()) and not surely_amounts(texts)


def currencies(texts: pa.Array) -> list[str]:
    """The different currencies that the texts name."""
    signs = pc.unique(pc.extract_regex(texts, rf"(?P<sign>{_CURRENCY})").flatten()[0].drop_null()).to_pylist()
    return list({_SAME_CURRENCY.get(sign, sign.rstrip(".")): sign for sign in signs}.values())


def _undecorated(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_normalize(texts, "NFKC")  # full-width digits
    for pattern, replacement in (
        (r"[−–]", "-"),
        ("∞", "inf"),
        (rf"^([-+(]?) ?(?:{_CURRENCY}) ?", r"\1"),
        (rf" ?(?:{SIGNS})(\)?)$", r"\1"),
        (r"^\( ?([\d.,' ]*\d) ?\)$", r"-\1"),  # accountants' negatives
        (r"^([\d.,' ]*\d)-$", r"-\1"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


@dataclass(frozen=True)
class DecimalGuess:
    mark: str
    proven: bool
    doubts: dict[int, str]  # for a column's position, a value that the other mark would change


def guess_decimal(columns: Sequence[Sequence[str]], separator: str | None) -> DecimalGuess:
    """The file's decimal mark, from the first cells of each column."""
    texts = pa.array([cell for column in columns for cell in column], pa.large_string())
    owners = np.repeat(np.arange(len(columns)), [len(column) for column in columns])
    numerals = Numerals.of(texts)

    def per_column(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(owners[chosen], minlength=len(columns))

    of_numbers = per_column(numerals.numeric) > per_column(~numerals.numeric & matches(texts, r"\d"))
    lead = np.sign(per_column(numerals.fits["."]) - per_column(numerals.fits[","]))[of_numbers]
    if lead.any():
        return DecimalGuess("." if lead.sum() >= 0 else ",", True, {})

    ambiguous = numerals.ambiguous & of_numbers[owners]
    doubts = dict(zip(owners[ambiguous][::-1].tolist(), texts.filter(ambiguous).to_pylist()[::-1], strict=True))
    if not doubts or separator == ",":
        return DecimalGuess(".", False, doubts)
    seen = "," if matches(texts.filter(ambiguous), ",").any() else "."
    # What writes 987 rather than 987.000 would not keep the zeros of a fraction in 12.500.
    keeps_zeros = per_column(ambiguous & matches(numerals.bare, "0$")) > 0
    has_whole = per_column(matches(numerals.bare, r"^-?[1-9]\d{0,2}$")) > 0
    groups = (keeps_zeros & has_whole).any() or (seen == "," and separator != ";")
    return DecimalGuess(OTHER_MARK[seen] if groups else seen, False, doubts)


def plain_numbers(texts: pa.Array, decimal: str) -> np.ndarray | None:
    """The fast path: values if every text is a bare number that loses nothing as a float, else None."""
    if decimal == ",":
        if pc.any(pc.match_substring(texts, ".")).as_py():
            return None
        texts = pc.replace_substring(texts, ",", ".")
    try:
        texts[:16].cast(pa.float64())  # a cast does not stop at the first failure, and failures are slow
        values = texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    if has_fraction(values[:16]) or has_fraction(values):
        return values
    if (np.abs(values) >= EXACT_INTEGERS).any():
        return None
    suspects = texts.filter(pc.and_(pc.starts_with(texts, "0"), pc.greater(pc.binary_length(texts), 1)))
    return None if matches(suspects, LEADING_ZERO).any() else values


def has_fraction(values: np.ndarray) -> bool:
    return bool((np.floor(values) < values).any())


def narrowed(values: np.ndarray) -> np.ndarray:
    """Whole numbers with no gaps are int64, whether the format stored 1 or 1.0."""
    if values.dtype == np.int64 or has_fraction(values[:16]) or has_fraction(values):
        return values
    return values.astype(np.int64) if (np.abs(values) < EXACT_INTEGERS).all() else values
