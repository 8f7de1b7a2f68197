"""The question that several columns share, as survey tools write it in their names."""

import re
from collections import Counter
from collections.abc import Iterable

SEEN_LETTERS = 30
WORDED = (r"(.+) [-–] .+", r"(.+?) ?\[.+\]", r"(.+?) \(choice=.+\)", r"(.+?[?:]):? .+", r"(.+)___\w+", r"(.+\?)/.+")
CODED = (r"(?i)([a-z]{1,3}\d+[a-z]?)(?:[_./].+|[rc]\d+)", r"(?i)(q\d+)[a-z]")
LOOSE = (r"(.+?)[_./ ]?\d+", r"(.+?)[_./].+")


def stem_of(label: str, name: str, forms: tuple[str, ...]) -> str | None:
    texts = (label[:1000], name[:1000]) if forms is WORDED else (name[:200],)
    stem = next((match[1] for text in texts for form in forms if (match := re.fullmatch(form, text))), None)
    return stem and stem.removesuffix(" - Selected Choice")


def question_of(label: str, name: str) -> str | None:
    return stem_of(label, name, WORDED) or stem_of(label, name, CODED)


def items_first(names: Iterable[str]) -> dict[str, str]:
    """For places that cut off a long name's end, which is all that tells the items of a grid apart."""
    stems = {name: stem for name in names if len(name) > SEEN_LETTERS and (stem := stem_of("", name, WORDED))}
    uses = Counter(stems.values())
    return {name: f"{name[len(stem) :].strip(' -–:/_[]')} · {stem}" for name, stem in stems.items() if uses[stem] > 1}
