"""Free text as a multi-select, whose options are its commoner words and phrases. No outcome has a say in them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .comment_tokens import BREAK, HIRAGANA, PRIVATE, UNSPACED, Prose, tokens_of
from .comment_words import QUALIFIERS, Language

Words = tuple[str, ...]

LONGEST = 4
FEWEST_OPTIONS, MOST_PHRASES, ROWS_PER_PHRASE = 40, 300, 10
# So that no phrase is one person's, however often their comment was copied.
FEWEST_ROWS, FEWEST_TEXTS = 10, 3
# Words make a phrase if the rarer has this share of its rows in it. A phrase grows only by what mostly goes with it.
TOGETHER, GROWS = 0.3, 0.6
# A phrase with this share of a shorter one's rows takes its place. With the same rows as another, it adds nothing.
REPLACES, SAME_ROWS = 0.6, 0.9
_LETTERS_READ, _LETTERS_GLANCED, _TEXTS_AT_ONCE = 2_000_000, 100_000, 20_000
_PARTICLE = re.compile(f"[a-z]|[{HIRAGANA}]{{1,3}}")
_SPACE_BETWEEN_SIGNS = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")


@dataclass(frozen=True)
class Vocabulary:
    """Commonest first. A mention inside a longer phrase that negates it counts only for that phrase."""

    phrases: tuple[Words, ...]
    negations: frozenset[str]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(_SPACE_BETWEEN_SIGNS.sub("", " ".join(words)) for words in self.phrases)

    def ticks(self, texts: pd.Index) -> np.ndarray:
        """Texts × phrases."""
        starts = range(0, max(len(texts), 1), _TEXTS_AT_ONCE)
        return np.vstack([self._ticks(texts[at : at + _TEXTS_AT_ONCE]) for at in starts])

    def _ticks(self, texts: pd.Index) -> np.ndarray:
        tokens = tokens_of(pa.chunked_array([pa.array(texts, pa.large_string())]).combine_chunks())
        known = {word: code for code, word in enumerate({word for words in self.phrases for word in words})}
        codes = pc.index_in(pc.utf8_lower(tokens.flatten()), pa.array(known, pa.large_string()))
        codes = np.r_[codes.fill_null(-1).to_numpy(), [-1] * LONGEST].astype(np.int16)
        owners = pc.list_parent_indices(tokens).to_numpy()
        places = {}
        for words in self.phrases:
            at = np.flatnonzero(codes == known[words[0]])
            for step, word in enumerate(words[1:], 1):
                at = at[codes[at + step] == known[word]]
            places[words] = at[owners[at] == owners[at + len(words) - 1]]
        ticks = np.zeros((len(texts), len(self.phrases)), bool)
        negating = [words for words in self.phrases if self.negations & {*words}]
        for column, (words, at) in zip(ticks.T, places.items(), strict=True):
            for longer in negating if words not in negating else ():
                for start in _starts(words, longer):
                    at = at[~np.isin(at, places[longer] + start)]
            column[owners[at]] = True
        return ticks


def vocabulary_of(column: pd.Series) -> Vocabulary:
    """Empty for names, addresses and IDs."""
    texts = _some(column, _LETTERS_READ)
    prose = Prose.of(list(texts.index))
    language, rows, different = prose.language, Counter[Words](), Counter[Words]()
    if not _is_prose(prose, texts.index):
        return Vocabulary((), frozenset())
    for row, copies in zip(prose.rows, texts.tolist(), strict=True):
        found = set(_runs(row, language))
        different.update(found)
        rows.update(found if copies == 1 else dict.fromkeys(found, copies))
    common = {words: size for words, size in rows.items() if size >= FEWEST_ROWS and different[words] >= FEWEST_TEXTS}
    room = int(np.clip(column.count() // ROWS_PER_PHRASE, FEWEST_OPTIONS, MOST_PHRASES))
    candidates = Vocabulary(_whole_phrases(common, rows, language)[: 2 * room], language.negations)
    ticks = candidates.ticks(texts.index)
    return Vocabulary(_distinct(candidates, ticks, texts.to_numpy())[:room], language.negations)


def reads_like_comments(column: pd.Series) -> bool:
    """Many different texts, of several words each, that are no names or addresses."""
    texts = _some(column, _LETTERS_GLANCED)
    if len(texts) < max(3 * FEWEST_ROWS, texts.sum() / 5):
        return False
    prose = Prose.of(list(texts.index))
    words = [word for row in prose.rows for word in row if word not in (BREAK, PRIVATE)]
    fewest = 3 if prose.language.filler else 5
    return len(words) >= fewest * len(texts) and _is_prose(prose, texts.index)


def _some(column: pd.Series, letters: int) -> pd.Series:
    """How many rows have each text, of rows from all over the column."""
    filled = column.dropna()
    length = filled.iloc[:: len(filled) // 200 + 1].astype("str").str.len().mean() if len(filled) else 0
    return filled.iloc[:: int(length * len(filled) / letters) + 1].astype("str").value_counts(sort=False)


def _is_prose(prose: Prose, texts: pd.Index) -> bool:
    """A name or an address has a private part or only capitals in nearly every row, and little else."""
    uses = Counter(word for row in prose.rows for word in row if word != BREAK)
    filler = sum(uses[word] for word in prose.language.filler | prose.language.negations)
    private_rows = sum(PRIVATE in row or text.isupper() for row, text in zip(prose.rows, texts, strict=True))
    is_long = uses.total() >= 12 * len(prose.rows)
    has_sentences = is_long or filler >= 0.15 * uses.total()
    return uses[PRIVATE] < uses.total() / 3 and (has_sentences or private_rows < len(prose.rows) / 2)


def _runs(row: list[str], language: Language) -> Iterator[Words]:
    """Those that could be a phrase: they hold a word that says something, and no filler at either end."""
    for start, first in enumerate(row):
        if first in language.filler or _PARTICLE.fullmatch(first):
            continue
        says_something = False
        for end, last in enumerate(row[start : start + LONGEST], start + 1):
            if last in (BREAK, PRIVATE, ""):
                break
            is_content = _is_content(last, language)
            says_something |= is_content
            if is_content or (says_something and last in language.closing):
                yield tuple(row[start:end])


def _is_content(word: str, language: Language) -> bool:
    return not (
        word in language.filler or word in language.negations or word in QUALIFIERS or _PARTICLE.fullmatch(word)
    )


def _whole_phrases(common: dict[Words, int], rows: Counter[Words], language: Language) -> tuple[Words, ...]:
    """Commonest first, without chance neighbours and without the parts of a phrase. A phrase says more than a word, and
    counts double.
    """
    kept, parts = dict[Words, int](), set[Words]()
    for words in sorted(common, key=len):
        size, inner = common[words], set(_runs(list(words), language)) - {words}
        sides = [part for part in inner if not any(part != other and _starts(part, other) for other in inner)]
        if not _is_content(words[0], language):  # "not" and "too" change whatever follows
            is_whole = any(side in kept and side == words[-len(side) :] for side in sides)
        else:
            is_whole = size >= TOGETHER * min((rows[side] for side in sides), default=0)
            is_whole &= all(size >= GROWS * rows[side] for side in sides if side[1:])
        if is_whole:
            kept[words] = size
            parts.update(part for part in inner if size >= REPLACES * rows[part])
    return tuple(sorted(kept.keys() - parts, key=lambda words: (-kept[words] * min(len(words), 2), words)))


def _distinct(candidates: Vocabulary, ticks: np.ndarray, copies: np.ndarray) -> tuple[Words, ...]:
    """Of phrases that the same rows have, one speaks for all: a negation if there is one, and else the longest."""
    flags = ticks.astype(np.float32)
    shared = (flags.T * copies.astype(np.float32)) @ flags
    sizes, phrases, kept = shared.diagonal(), candidates.phrases, list[int]()
    for at in sorted(
        range(len(phrases)), key=lambda at: (not candidates.negations & {*phrases[at]}, -len(phrases[at]))
    ):
        either = sizes[at] + sizes[kept] - shared[at, kept]
        if sizes[at] >= FEWEST_ROWS and not (shared[at, kept] >= SAME_ROWS * either).any():
            kept.append(at)
    return tuple(phrases[at] for at in sorted(kept))


def _starts(part: Words, whole: Words) -> list[int]:
    return [at for at in range(len(whole) - len(part) + 1) if whole[at : at + len(part)] == part]
