"""A column's name as a person would say it, and a long question without its padding."""

import re

from ...text import shorten

CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Z][a-z])(?=[A-Z].)")
JOINT = re.compile(r"_+|(?<=[^\W\d])\.(?=[^\W\d])")
PREFIXES = ("over", "under")
COUNT_OF = re.compile(r"^(no|num|nr) of ", re.IGNORECASE)
PADDING = re.compile(
    r"^(thinking (of|about)|on a scale|using a scale|in general|overall|all in all)\b[^,?]*, "
    r"|^please (say|tell us|indicate) |(?<=\bwhich )of (the following|these) (?=\w+s\b)|\beach of (?=the)",
    re.IGNORECASE,
)
WORDS_IN_A_SENTENCE, BRIEF = 6, 40


def in_words(name: str) -> str:
    """`MonthlyIncome` gives "monthly income". A code such as `q5_1`, and a name with spaces, stay as they are."""
    if not re.fullmatch(r"[\w.]+", name) or not re.search(r"[^\W\d_]{3}", name):
        return name
    words = CAMEL.sub(" ", JOINT.sub(" ", name)).split()
    if len(words) == 1:
        return name
    # Capitals that stand among small letters, as in StreamingTV, are an abbreviation.
    is_shouted = name.isupper()
    words = [w.lower() if (w.istitle() and len(w) > 1) or (is_shouted and w.isalpha()) else w for w in words]
    is_compound = len(words) == 2 and words[0] in PREFIXES and words[1].isalpha()
    return COUNT_OF.sub("number of ", ("" if is_compound else " ").join(words))


def is_camel(name: str) -> bool:
    return name.isalnum() and bool(CAMEL.search(name))


def unpadded(question: str, most: int) -> str:
    """A long question loses its padding. Past `most` letters its opening goes too: its subject tends to come last."""
    if len(question) <= min(most, BRIEF) or len(question.split()) < WORDS_IN_A_SENTENCE or not question.endswith("?"):
        return shorten(question, most)
    words = PADDING.sub("", question).split()
    words[0] = words[0][:1].upper() + words[0][1:]
    tails = ("…" * bool(at) + " ".join(words[at:]) for at in range(len(words)))
    return next((tail for tail in tails if len(tail) <= most), shorten(question, most))
