"""The question that several columns share, as survey tools write it in their names."""

import re

WORDED = (r"(.+) [-–] .+", r"(.+?) ?\[.+\]", r"(.+?) \(choice=.+\)", r"(.+?[?:]):? .+", r"(.+)___\w+", r"(.+\?)/.+")
CODED = (r"(?i)([a-z]{1,3}\d+[a-z]?)(?:[_./].+|[rc]\d+)", r"(?i)(q\d+)[a-z]")
LOOSE = (r"(.+?)[_./ ]?\d+", r"(.+?)[_./].+")


def stem_of(label: str, name: str, forms: tuple[str, ...]) -> str | None:
    texts = (label[:1000], name[:1000]) if forms is WORDED else (name[:200],)
    stem = next((match[1] for text in texts for form in forms if (match := re.fullmatch(form, text))), None)
    return stem and stem.removesuffix(" - Selected Choice")


def question_of(label: str, name: str) -> str | None:
    return stem_of(label, name, WORDED) or stem_of(label, name, CODED)
