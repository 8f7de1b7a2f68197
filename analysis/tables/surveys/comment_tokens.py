"""Comments as runs of words. Punctuation, numbers, addresses and names each break a run, so no phrase holds one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from .comment_words import AFTER_A_PERSON, FIRST_NAMES, LANGUAGES, OPENERS, TITLES, Language

BREAK, _PAUSE, PRIVATE = ".", ",", "#"
# Scripts without spaces. A Chinese sign counts as a word, and so does a run of either kind of kana.
HIRAGANA, _KATAKANA, _HAN = "\u3040-\u309f", "\u30a0-\u30ff", "\u3400-\u9fff"
UNSPACED = HIRAGANA + _KATAKANA + _HAN
_STREETS = "street|st|road|rd|avenue|ave|lane|drive|boulevard|blvd"
_STEPS = (
    (r"[’`´]", "'"),
    (r"</?[a-zA-Z][^<>]{0,40}>|&#?\w{2,6};", f" {BREAK} "),
    # A street, then an e-mail or web address, a handle, or anything with a digit in it.
    (rf"(?i)\b\d+\w? (\pL+ ){{1,2}}({_STREETS})\b", " 0 "),
    (f"([{HIRAGANA}]+|[{_KATAKANA}]+|[{_HAN}])", r" \1 "),
    (r"\S*(@|#\pL|://|www\.|\.(com|org|net)\b)\S*|[\w\pL-]*[\d_][\w\pL-]*", " 0 "),
    (rf"(?i)\b({'|'.join(sorted(TITLES))})\.", r"\1 "),
    (r"[^\pL\pM\s0'-]*[.!?¡¿…][^\pL\pM\s0'-]*", f" {BREAK} "),
    (r"[^\pL\pM\s0'.-]+|(^|\s)['-]+|['-]+(\s|$)|--+", f" {_PAUSE} "),
    ("0", PRIVATE),
)
# Of its uses inside a sentence, a name has a capital in most, and a German noun an article before it in many.
_NAMED, _WITH_ARTICLE = 0.5, 0.25
# Among so many different words, an ordinary one is also written in lower case somewhere.
_MANY_WORDS = 300
# A second language counts if it has this share of the first one's filler, in words that the first lacks.
_SECOND_LANGUAGE = 0.15


def tokens_of(texts: pa.Array) -> pa.ListArray:
    for pattern, replacement in _STEPS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(texts))


@dataclass(frozen=True)
class Prose:
    """Some comments' words, in lower case, with `PRIVATE` in the place of each name."""

    rows: list[list[str]]
    language: Language

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Prose":
        tokens = tokens_of(pa.array(texts, pa.large_string()))
        written = tokens.to_pylist()
        lower = type(tokens).from_arrays(tokens.offsets, pc.utf8_lower(tokens.values)).to_pylist()
        language = _language_of(Counter(chain.from_iterable(lower)))
        hidden = dict.fromkeys(_names(written, lower, language), PRIVATE) | {_PAUSE: BREAK}
        return cls([[hidden.get(_root(word), word) for word in row] for row in lower], language)


def _root(word: str) -> str:
    return word.removesuffix("'s")


def _language_of(uses: Counter[str]) -> Language:
    """All that the comments are written in, as one. An unknown language has no filler."""
    found, first = Language(frozenset(), frozenset()), 0

    def new_uses(language: Language) -> int:
        return sum(uses[word] for word in (language.filler | language.negations) - found.filler - found.negations)

    while new_uses(best := max(LANGUAGES, key=new_uses)) > max(_SECOND_LANGUAGE * first, 0.02 * uses.total()):
        first = first or new_uses(best)
        found = Language(*(known | more for known, more in zip(found, best, strict=True)))
    return found


def _names(written: list[list[str]], lower: list[list[str]], language: Language) -> set[str]:
    """Of people, and with them those of places and brands, which look the same."""
    uses, small, capital, first, after_article, as_person, as_subject = (Counter[str]() for _ in range(7))
    common = language.filler | language.negations
    for spelled, row in zip(written, lower, strict=True):
        # In a shout or a headline, capitals tell nothing.
        is_headline = not any(map(str.islower, spelled)) and sum(word in common for word in row) > 1
        for before, word, after, form in zip([BREAK, *row], row, [*row[1:], BREAK], spelled, strict=False):
            root = _root(word)
            uses[root] += 1
            after_article[root] += before in language.articles
            as_person[root] += before in TITLES or (
                before in FIRST_NAMES and not (form.islower() and word.endswith("ed"))
            )
            if form.islower():
                small[root] += 1
            elif is_headline or form.isupper() or form == word:
                continue
            elif before != BREAK:
                capital[root] += 1
            else:
                first[root] += 1
                acts = after in AFTER_A_PERSON or after in language.negations or after.endswith("ed")
                as_subject[root] += acts or root != word

    def is_name(word: str) -> bool:
        if as_person[word] > _NAMED * uses[word]:
            return True
        if after_article[word] >= _WITH_ARTICLE * uses[word]:
            return False
        only_begins = (
            not small[word] and (first if len(small) >= _MANY_WORDS else as_subject)[word] > _NAMED * uses[word]
        )
        return only_begins or capital[word] > _NAMED * (capital[word] + small[word])

    return {
        word
        for word in uses.keys() - common - OPENERS - {BREAK, _PAUSE}
        if word in FIRST_NAMES or word in TITLES or is_name(word)
    }
