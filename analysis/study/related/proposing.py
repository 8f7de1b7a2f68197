"""The likeliest key between two tables, by the names of their columns and the values that they share."""

from itertools import combinations, product
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...tables.join_records import Key
from ...tables.kinds import column_kind
from ...tables.table import Table
from ..guessing.name_words import words_of
from .keys import KeyColumn, Keys

ID_WORDS = frozenset(("id", "ids", "key", "code", "no", "nr", "ref", "uuid", "guid", "sku", "pk", "fk"))
NUMBERED = ID_WORDS | {"number", "num"}
# How far a pair of names speaks for a key.
SAME, AKIN, BARE, UNLIKE = 1.0, 0.7, 0.5, 0.25
# A key that repeats in both tables is as often a mere attribute, such as the region.
REPEATS_IN_BOTH = 0.3
UNIQUE = 0.9
# Small whole numbers meet by chance, so with unlike names nearly all of them must.
CLEAR, FEWEST_KEYS = 0.8, 20
GLANCE_ROWS, MOST_COLUMNS, MOST_UNNAMED, MOST_PARTS = 1000, 200, 8, 6


class Proposal(NamedTuple):
    score: float
    on: Key


def is_named_like_an_id(name: str) -> bool:
    words = words_of(name)
    return bool(words) and (words[-1] in NUMBERED or (words[0] == "id" and len(words) > 1))


def rows_called(table: Table, beside: Table) -> str:
    """Beside shop_orders.csv, the rows of shop_order_lines.csv are "order lines". Empty if it has no name."""
    own, other = (_title(each).replace("_", " ").replace("-", " ").split() for each in (table, beside))
    while own[1:] and other[1:] and own[0] == other[0]:
        own, other = own[1:], other[1:]
    return " ".join(word.lower() if word.istitle() else word for word in own)


def _title(table: Table) -> str:
    if table.sheets[1:] and table.used.sheet and words_of(table.used.sheet)[:1] != ["sheet"]:
        return table.used.sheet
    return "" if table.name == "table" else PurePath(table.name).name.split(".")[0]


def proposed_key(here: Table, there: Table, keys: Keys, skipped: frozenset[str] = frozenset()) -> Proposal | None:
    """None if nothing is likely. `skipped` are columns here that cannot be it."""
    ours, theirs = _could_be_keys(here.frame, skipped), _could_be_keys(there.frame, frozenset())
    our_words = {name: _subject(name, rows_called(here, there), keys.here[name]) for name in ours}
    their_words = {name: _subject(name, rows_called(there, here), keys.there[name]) for name in theirs}
    likeness = {(a, b): _likeness(our_words[a], their_words[b]) for a in ours for b in theirs}
    named = sorted((pair for pair in likeness if likeness[pair] > UNLIKE), key=lambda pair: -likeness[pair])
    unnamed = [pair for pair in product(_foremost(here, ours), _foremost(there, theirs)) if likeness[pair] == UNLIKE]
    best, parts = Proposal(0.0, ()), []
    for pair in [*named[:MOST_COLUMNS], *unnamed]:
        if likeness[pair] > best.score:
            fit, single = _fit(keys, (pair,), likeness[pair])
            best = max(best, Proposal(likeness[pair] * fit, (pair,)), key=lambda each: each.score)
            parts += [pair] * (likeness[pair] >= AKIN and single < 1)
    for on in (on for size in (2, 3) for on in combinations(parts[:MOST_PARTS], size)):
        weight = min(likeness[pair] for pair in on)
        if weight > best.score and all(len(set(names)) == len(on) for names in zip(*on, strict=True)):
            fit, single = _fit(keys, on, weight)
            best = max(best, Proposal(weight * fit * (single >= UNIQUE), on), key=lambda each: each.score)
    return best if best.on else None


def _could_be_keys(frame: pd.DataFrame, skipped: frozenset[str]) -> list[str]:
    """Those named like an ID first, and then those with the most values."""
    glances = {str(name): values.dropna() for name, values in frame.iloc[:GLANCE_ROWS].items() if name not in skipped}
    names = [name for name, values in glances.items() if column_kind(values) != "number" or not (values % 1).any()]
    return sorted(names, key=lambda name: (not is_named_like_an_id(name), -glances[name].nunique()))[:MOST_COLUMNS]


def _foremost(table: Table, names: list[str]) -> list[str]:
    """Measurements have many values, and must not crowd out the codes."""
    worded = [name for name in names if column_kind(table.frame[name]) in ("category", "text")]
    return list(dict.fromkeys([*worded[:MOST_UNNAMED], *names[:MOST_UNNAMED]]))


class _Subject(NamedTuple):
    """What a column identifies. A bare "id" identifies the rows of its own table, unless it `repeats`."""

    words: tuple[str, ...]
    is_bare: bool
    is_id: bool
    letters: str
    repeats: bool


def _subject(name: str, rows: str, key: KeyColumn) -> _Subject:
    own = [word for word in words_of(name) if word not in NUMBERED]
    words = tuple(word.removesuffix("s") for word in own or words_of(rows))
    repeats = not own and len(key.exact.texts) < UNIQUE * key.exact.filled
    return _Subject(words, not own, is_named_like_an_id(name), "".join(words_of(name)), repeats)


def _likeness(one: _Subject, other: _Subject) -> float:
    if one.is_bare and other.is_bare and not (one.repeats or other.repeats):
        return SAME if one.words and one.words == other.words else (BARE + UNLIKE) / 2
    if one.letters == other.letters:
        return SAME
    if one.words and other.words:
        if one.words == other.words:
            return SAME if one.is_id == other.is_id else AKIN
        # As "cust" is short for "customer".
        short, long = sorted([one.words[-1], other.words[-1]], key=len)
        if len(short) > 2 and long.startswith(short):
            return AKIN
    return BARE if one.is_id and other.is_id and (one.is_bare or other.is_bare) else UNLIKE


def _fit(keys: Keys, on: Key, likeness: float) -> tuple[float, float]:
    """How much of both tables the key matches, and keys per row in the one where it repeats less."""
    codes, (ours, theirs) = keys.codes(on), on[0]
    sizes, matched = codes.sizes, codes.matched
    shares = matched[0] / len(codes.here), matched[1] / len(codes.there)
    single = float(max(np.count_nonzero(side) / max(side.sum(), 1) for side in sizes))
    is_unique = single >= UNIQUE
    shared = np.count_nonzero(sizes[0] * sizes[1])
    kinds = {column_kind(keys.here[ours].values), column_kind(keys.there[theirs].values)}
    if (on[1:] or likeness == UNLIKE) and max(shares) < BARE:
        return 0.0, single
    if likeness == UNLIKE:
        by_chance = bool(kinds & {"number", "date"}) and not (min(shares) >= CLEAR and shared >= FEWEST_KEYS)
        if not is_unique or by_chance:
            return 0.0, single
    is_id = is_named_like_an_id(ours) or is_named_like_an_id(theirs)
    if not is_unique and not is_id and (kinds & {"number", "date"} or shared < FEWEST_KEYS):
        return 0.0, single
    return float(np.sqrt(shares[0] * shares[1])) * (single if is_unique else REPEATS_IN_BOTH), single
