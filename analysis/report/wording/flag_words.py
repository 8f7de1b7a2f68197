"""When a column's 0 and 1 may be read as no and yes."""

import re

from ...study.guessing.name_words import names_codes, words_of

FLAG_WORDS = {"0": "no", "1": "yes"}
# The numbers in such a column tell kinds apart: its 1 is no yes, and its 5 no more than its 4.
KINDS = re.compile(
    r"(sex|gender|race|ethnicity|class|group|id|status|format|mode|version|arm|side"
    r"|colou?r|season|year|period|wave|level|condition)$"
)


def names_a_kind(column: str) -> bool:
    """So may an abbreviation, for all we know."""
    words = [word for word in words_of(column) if not word.isdigit()]
    return max(map(len, words), default=0) < 3 or names_codes(column) or bool(KINDS.match(words[-1]))
