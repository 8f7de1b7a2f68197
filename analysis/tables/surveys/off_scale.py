"""Answers that are no step of a scale: "Don't know", "Not applicable", "Other"."""

import re
from collections.abc import Sequence

_OPENING = r"(\W*\d+\W+)?(i |i'm |i am )?"
_WITHHELD = (
    r"(do|does|did|have|can|could|would) ?(not|n'?t|'t) (know|say|remember|recall|choose|answer)\b.*"
    r"|(prefer|(would |'d )?rather) not\b.*|declined? to .*|refused?( to .*)?|(not sure|unsure)(\W+\w.*)?"
    r"|no (opinion|answer|response)\b.*|not (answered|stated)\b.*|dk\W+\w.*"
    r"|(ich )?wei(ß|ss) (es )?nicht|keine (angabe|antwort|meinung)|verweigert"
    r"|(je )?ne sa(is|it) pas|sans (opinion|avis|réponse)|no (sabe|contesta|responde)\b.*|no (lo )?sé|ns/n[cr]"
    r"|prefi[e]?ro n(o|ão) .*|não (sei|sabe|respondeu)\b.*"
)
_ELSEWHERE = (
    r"(do|does|did|have|can|could|would) ?(not|n'?t|'t) (apply|judge|assess|use|used|tried|heard|seen)\b.*"
    r"|(have )?never heard\b.*"
    r"|declined?|no (experience|basis)\b.*|not (applicable|asked|used|relevant)\b.*|(n/?a|dk)\b.*|.*\(n/a\)"
    r"|unknown|missing|inapplicable|k\. ?a|skipped|nicht zutreffend|non concernée?|no aplica|não se aplica|[-?.]"
)
_OTHER = r"other( \(.*)?"
_OFF_SCALE = re.compile(rf"{_OPENING}({_WITHHELD}|{_ELSEWHERE}|{_OTHER})")
_RATED = re.compile(" (sure|relevant|known|applicable)$")
_DECISION = re.compile("approved|accepted|granted|authori[sz]ed|delivered")


def plain(level: str) -> str:
    return level.lower().replace("’", "'").replace("–", "-").replace("—", "-").replace("_", " ").rstrip(". ") or level


def is_off_scale(level: str) -> bool:
    return bool(_OFF_SCALE.fullmatch(plain(level)))


def on_scale(levels: Sequence[str]) -> list[str]:
    """The levels that could be steps. Beside "Very sure", "Not sure" is one."""
    off = [level for level in levels if is_off_scale(level)]
    rated = {word[1] for level in levels if off and level not in off and (word := _RATED.search(plain(level)))}
    return [level for level in levels if level not in off or re.sub("^(not |un)", "", plain(level)) in rated]


def is_other(level: str) -> bool:
    """Unlike the rest that are off a scale, this is an answer."""
    return bool(re.fullmatch(_OPENING + _OTHER, plain(level)))


def withheld_answers(levels: Sequence[str]) -> list[str]:
    """Those that say only that no answer was given, beside two or more that are answers."""
    found = [level for level in levels if re.fullmatch(f"{_OPENING}({_WITHHELD})", plain(level))]
    found = [level for level in found if level not in on_scale(levels)]
    if found and any(_DECISION.fullmatch(plain(level)) for level in levels):  # a loan can be refused
        found = [level for level in found if "refuse" not in plain(level)]
    return found if len(levels) - len(found) > 1 else []
