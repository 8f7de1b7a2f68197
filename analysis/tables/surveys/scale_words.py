"""Levels that are ordered by their words: "Very poor" to "Excellent", "Never" to "Always", Monday to Sunday."""

import re
from collections.abc import Sequence

from .languages import in_english, negated

# Each ladder rises. A rung is a pattern for its spellings.
_LADDERS = (
    (
        *("never|none of the time|not at all", "almost never|hardly ever|very (rarely|seldom|infrequently)"),
        *("rarely|seldom|infrequently|not (very )?often|a little of the time", "once in a while", "occasionally"),
        *("sometimes|some of the time", "(about )?half (of )?the time", "(fairly|quite|somewhat) often|regularly"),
        *("often|frequently", "very (often|frequently)", "usually|mostly|most of the time", "(almost|nearly) always"),
        "always|all (of )?the time|every time|constantly",
    ),
    (
        *(
            "terrible|awful|extremely (poor|bad)",
            "very (poor|bad)",
            "poor|bad",
            "below average|(fairly|somewhat) (poor|bad)",
        ),
        *("fair", "average|ok|okay|neutral|acceptable|adequate|satisfactory|so-so|neither .*"),
        *("above average|(fairly|somewhat) good", "good", "very good", "great", "excellent|extremely good"),
        "outstanding|exceptional|superb|perfect",
    ),
    (
        *("none( at all)?|not at all|nothing( at all)?", "very little|hardly( at all)?|not (very )?much"),
        *("(only |just )?a little( bit)?|little|slightly|a few", "some|somewhat|to some extent"),
        *("moderately|a (moderate|fair) amount", "quite( a (bit|lot))?|fairly|mostly", "a lot|much|many|very"),
        *("very much|a great deal|to a great extent|most", "extremely|completely|all"),
    ),
    (
        *("none|zero", "very low|lowest|minimal", "low|mild|minor|slight", "(medium|mid)[- ]low|lower[- ]middle"),
        *("medium|med|mid|middle|moderate|normal|average", "(medium|mid)[- ]high|upper[- ]middle", "high|major"),
        *("very high|highest|severe", "critical|extreme|urgent|very severe"),
    ),
    (
        "xxs",
        "xs|extra small|very small|tiny",
        "s|small",
        "m|medium|med",
        "l|large|big",
        "xl|extra large|very large|huge",
        "xxl",
    ),
    (
        *("definitely (not|no|(would|will) not)", "no", "probably (not|no|(would|will) not)"),
        *("maybe|possibly|might or might not|neutral", "probably( yes| would| will)?", "yes"),
        "definitely( yes| would| will)?",
    ),
    ("beginner|novice|basic", "intermediate", "advanced", "expert"),
    ("detractors?", "passives?", "promoters?"),
    (
        *("no formal education|none", "(primary|elementary)( school| education)?", "(less than|some) high school"),
        *("(high school|secondary)( school| education| graduate| diploma| degree)?", "some college"),
        *("associate('?s)?( degree)?", "bachelor('?s)?( degree)?|tertiary|college( degree| graduate)?"),
        *("master('?s)?( degree)?|(post)?graduate degree", "doctorate|doctoral degree|ph\\.?d"),
    ),
)
_QUALITY = _LADDERS[1]
_CALENDAR = (
    ("mon(day)?", "tue(s|sday)?", "wed(nesday)?", "thu(r|rs|rsday)?", "fri(day)?", "sat(urday)?", "sun(day)?"),
    (
        *("jan(uary)?", "feb(ruary)?", "mar(ch)?", "apr(il)?", "may", "june?", "july?", "aug(ust)?"),
        *("sep(t|tember)?", "oct(ober)?", "nov(ember)?", "dec(ember)?"),
    ),
)

# How far each modifier takes a word from the middle. Below zero it turns the word round.
# The foreign ones are also in languages.py. They stay, since saved fingerprints rest on what is ordered without it.
_STRENGTHS = {
    "not at all|überhaupt nicht|gar nicht|pas du tout|nada": -3,
    "not|nicht|pas": -2,
    "not (very|so|too|that|really|particularly)|weniger|peu|plutôt pas|poco": -1,
    "slightly|a little|a bit|mildly|marginally": 1,
    "somewhat|partly|partially|tend to|rather|kind of|eher|plutôt|algo": 2,
    "moderately|fairly|reasonably|a moderate amount": 3,
    "quite|mostly|pretty|mainly|generally|assez|bastante": 4,
    "very|strongly|much|highly|far|really|a lot|very much|significantly|greatly|a great deal|sehr|très|muy": 6,
    "extremely|completely|totally|entirely|absolutely|definitely|fully|very strongly|tout à fait|totalmente": 7,
}
_UNMODIFIED, _VERY = 5, 6
_MIDDLE = (
    r"(neither|weder|ni|teils)\b.*|neutre|neutral|undecided|indifferent|mixed|moderate|average|ok(ay)?"
    "|(about |stayed )?the same|no change|(just |about )right|as expected|meets expectations"
)
_OPPOSITES = {
    "agree": "disagree",
    "satisfied": "dissatisfied|unsatisfied",
    "likely": "unlikely",
    "important": "unimportant",
    "happy": "unhappy|sad",
    "good": "bad|poor",
    "well": "badly|poorly",
    "easy": "difficult|hard",
    "better": "worse",
    "more": "less|fewer",
    "high": "low",
    "higher": "lower",
    "positive": "negative",
    "support": "oppose",
    "favou?r": "oppose",
    "approve": "disapprove",
    "like": "dislike",
    "true": "false",
    "fast": "slow",
    "strong": "weak",
    "increased?": "decreased?",
    "useful": "useless",
    "large|big": "small",
    "long": "short",
    "expensive": "cheap",
    "interesting": "boring",
    "safe": "unsafe|dangerous",
    "comfortable": "uncomfortable",
    "improved": "worsened",
    "conservative": "liberal",
    "gut": "schlecht",
    "de acuerdo": "en desacuerdo",
    "above expectations|exceeds expectations": "below expectations",
}
_NOTHING = re.compile(r"(not at all|not .* at all|no \w+|none|never)\b")
# Which of two words that are no known pair is the lower.
_LOW_WORD = re.compile(
    rf"{'|'.join(_OPPOSITES.values())}|hate|worst|dirty|rude|noisy|loud|late|ugly|dull|confusing|complicated|harmful"
    "|terrible|awful|below|mecontente?"
    "|worried|anxious|stressed|tired|pessimistic|hostile|opposed|against|risky|disappointed|disappointing|wrong"
)
_HIGH_WORD = re.compile(rf"{'|'.join(_OPPOSITES)}|love|best|excellent|above")

_A_YEAR = {"hour": 8760, "day": 365, "week": 52, "fortnight": 26, "month": 12, "quarter": 4, "year": 1}
_A_YEAR |= {"dai": 365, "annual": 1}
_TIMES = {"once": 1, "one": 1, "twice": 2, "two": 2, "other": 0.5, "couple": 2, "three": 3, "few": 3, "four": 4}
_TIMES |= {"five": 5, "six": 6, "several": 4, "multiple": 4, "many": 6}
_VAGUE_RATES = {"never": 0, "rarely": 0.1, "seldom": 0.1, "less often": 0.1, "most days": 250, "everyday": 365}
_PERIOD = re.compile(
    r"\b(?:(?P<unit>hour|day|week|fortnight|month|quarter|year)(?P<plural>s)?(?! (?:a|per) )"
    r"|(?P<adverb>hour|dai|week|fortnight|month|quarter|year|annual)ly)\b"
)
_RATE_WORDS = re.compile(
    rf"(?:\d+\b|[ +-]|(?:{'|'.join(_TIMES)}|an?|per|each|every|times?|days?|or|to|of|than|less|more|about|at least"
    r"|almost|nearly|often)\b)*"
)


def rating_ranks(levels: Sequence[str]) -> list[float] | None:
    """Ranks, if the levels are the steps of one scale. They are in lower case."""
    if set(levels) in ({"no", "yes"}, {"false", "true"}) or (len(levels) < 3 and min(map(len, levels)) < 3):
        return None
    # A level may explain itself: "Rarely (once a month)", "Neutral / no view", "Yes, often".
    bare = [re.sub(r"^(yes|no), | ?[(/].*", "", level) for level in levels]
    for texts in (levels, bare) if bare != list(levels) else (levels,):
        for ranks in (
            *(_on_ladder(texts, ladder) for ladder in _LADDERS + _CALENDAR),
            _by_rate(texts),
            _by_strength(texts),
        ):
            if ranks and len(set(ranks)) == len(levels):
                return ranks
    return None


def wider_ranks(levels: Sequence[str]) -> list[float] | None:
    """Ranks of a scale in another language, or between any two words."""
    english = [in_english(level) for level in levels]
    return (rating_ranks(english) if english != list(levels) else None) or _between_two_words(english)


def rises(first: str, last: str) -> bool | None:
    """Whether the last is the higher of a scale's two ends. None if their words do not say."""
    # An amount rises from nothing, even an amount of pain. But "None" may also end a list of other things.
    if (starts := bool(_NOTHING.match(first))) != bool(_NOTHING.match(last)):
        is_amount = starts or last[:3] in ("not", "nev") or is_rating_word(first) or {*first.split()} & {*last.split()}
        return starts if is_amount else None
    for ends in ([first, last], [in_english(first), in_english(last)]):
        ranks = rating_ranks(ends) or _by_strength([*ends, "neutral"])
        if ranks and ranks[0] != ranks[1]:
            return ranks[0] < ranks[1]
    # One telling word is enough only in a rating: "High school" is not the top.
    leans = [_lean(end) for end in ends]
    is_told = any(lean and (all(leans) or is_rating_word(end)) for lean, end in zip(leans, ends, strict=True))
    return leans[0] < leans[1] if is_told and leans[0] != leans[1] else None


def is_calendar(levels: Sequence[str]) -> bool:
    return any(_on_ladder(levels, ladder) for ladder in _CALENDAR)


def unchosen_step(levels: Sequence[str]) -> str | None:
    """The one step that the others prove: "Disagree" beside "Agree", or "Good" between "Fair" and "Very good"."""
    own = {in_english(level): level for level in levels}
    sides = _sides(list(own))
    if _on_ladder(list(own), _QUALITY):
        alone = [side[_VERY] for side in sides.values() if list(side) == [_VERY]]
        return own[alone[0]].partition(" ")[2] if len(alone) == 1 and len(levels) > 3 else None
    if not _is_two_sided(list(own)) or any(_on_ladder(list(own), ladder) for ladder in _LADDERS):
        return None
    short, long = sorted(sides.values(), key=len)
    if len(long) != len(short) + 1 or not short.keys() < long.keys() or max(long) < _VERY:
        return None
    [lone], pair = long.keys() - short.keys(), max(short)
    step, model, image = own[long[lone]], own[long[pair]].split(), own[short[pair]].split()
    swap = (" ".join(word for word in one if word not in other) for one, other in ((model, image), (image, model)))
    wanted = (lone, _modified(short[pair])[1])
    return next(
        (
            each
            for each in (step.replace(next(swap), next(swap)), negated(step))
            if _modified(in_english(each)) == wanted
        ),
        None,
    )


def leaves_no_room(levels: Sequence[str], following: str) -> bool:
    """Whether a scale is whole without what follows. Above "Very good", one word may still be a step."""
    if _is_two_sided(levels):
        first, second = _sides(levels).values()
        return len(first) == len(second) and (max(first) >= _VERY or " " in following)
    strength = _modified(levels[-1])[0]
    return levels[-1] in ("always", "excellent") or strength > _VERY or (strength == _VERY and " " in following)


def _is_two_sided(levels: Sequence[str]) -> bool:
    """Whether the levels are degrees of two words, with or without a middle."""
    sides = _sides(levels)
    return len(sides) == 2 and "" not in sides and all(min(side) > 0 for side in sides.values())


def _sides(levels: Sequence[str]) -> dict[str, dict[int, str]]:
    """For each word, its levels by their strengths. The middle is on no side."""
    sides: dict[str, dict[int, str]] = {}
    for level in levels:
        if not re.fullmatch(_MIDDLE, level):
            strength, word = _modified(level)
            sides.setdefault(word, {})[strength] = level
    return sides


def _between_two_words(levels: Sequence[str]) -> list[float] | None:
    """From "Very lively" to "Very calm". If nothing says which is the higher, it is the first after "Neither"."""
    sides = _sides(levels)
    # "Tea", "Coffee" and "Neither" are no degrees, and nor are "Far East" and "Fully paid".
    if not _is_two_sided(levels) or not any(re.match("(very|extremely|strongly|somewhat) ", each) for each in levels):
        return None
    middle = next((level for level in levels if level.startswith("neither")), "")
    first, second = sorted(sides, key=lambda word: (middle.find(word), word))
    is_named = first in middle and second in middle
    if not is_named and (sides[first].keys() != sides[second].keys() or len(sides[first]) < 2):
        return None
    low = first if _lean(first) < _lean(second) or first == f"des{second}" else second
    ranks = {level: strength * (-1 if word == low else 1) for word in sides for strength, level in sides[word].items()}
    found = [float(ranks.get(level, 0)) for level in levels]
    return found if len(set(found)) == len(levels) else None


def _lean(text: str) -> int:
    """1 if a text has a word for much or for good, and -1 if it has one for the opposite."""
    return any(map(_HIGH_WORD.fullmatch, text.split())) - any(map(_LOW_WORD.fullmatch, text.split()))


def is_rating_word(level: str) -> bool:
    """Whether a level, on its own, sounds like a step of a scale."""
    known = (*(rung for ladder in _LADDERS[:4] for rung in ladder), _MIDDLE, *_OPPOSITES, *_OPPOSITES.values())
    return _modified(level)[0] != _UNMODIFIED or any(re.fullmatch(pattern, level) for pattern in known)


def _on_ladder(levels: Sequence[str], ladder: Sequence[str]) -> list[float] | None:
    ranks = []
    for level in levels:
        rank = next((float(rank) for rank, rung in enumerate(ladder) if re.fullmatch(rung, level)), None)
        if rank is None:
            return None
        ranks.append(rank)
    return ranks


def _by_rate(levels: Sequence[str]) -> list[float] | None:
    """Times a year: "Once a month or less", "2-3 times per week", "Daily"."""
    rates = []
    for level in levels:
        if level in _VAGUE_RATES:
            rates.append(_VAGUE_RATES[level])
            continue
        period = _PERIOD.search(level)
        if period is None or not _RATE_WORDS.fullmatch(rest := level[: period.start()] + level[period.end() :]):
            return None
        if not period["adverb"] and not re.search(r"\b(an?|per|each|every)\b", rest):  # a length of time
            return None
        counts = [float(_TIMES.get(word, word)) for word in re.findall(rf"\d+|\b(?:{'|'.join(_TIMES)})\b", rest)]
        count = sum(counts) / len(counts) if any(counts) else 1
        rate = _A_YEAR[period["unit"] or period["adverb"]] * (1 / count if period["plural"] else count)
        nudge = 0.9 if re.search("less|almost|nearly", rest) else 1.1 if "more" in rest else 1
        rates.append(rate * nudge)
    return rates


def _modified(level: str) -> tuple[int, str]:
    """The strength of a level, and the word that it modifies, which may be left unsaid."""
    level = re.sub(r"^not (.+) at all$", r"not at all \1", re.sub(r"^i ", "", level))
    found = [
        (strength, match["word"] or "")
        for modifier, strength in _STRENGTHS.items()
        for form in (rf"(?:{modifier})(?: (?P<word>.+))?", rf"(?P<word>.+) (?:{modifier})")
        if (match := re.fullmatch(form, level))
    ]
    return min(found, key=lambda pair: len(pair[1]), default=(_UNMODIFIED, level))


def _by_strength(levels: Sequence[str]) -> list[float] | None:
    """Any one word and its opposite, with modifiers: "Very helpful", "Somewhat unhelpful"."""
    steps = [(0, "") if re.fullmatch(_MIDDLE, level) else _modified(level) for level in levels]
    words = sorted({word for _, word in steps} - {""}, key=len)
    graded = len(levels) > 2 and any(strength not in (_UNMODIFIED, -2) for strength, _ in steps)
    low = None
    for up, down in _OPPOSITES.items():
        # The same words may stand round each: "easy to use", "hard to use".
        frames = {re.sub(rf"\b({down}|{up})\b", "#", word, count=1) for word in words}
        if len(frames) == 1 and "#" in (frame := frames.pop()) and (len(levels) > 2 or frame == "#"):
            low = "|".join(filter(None, (low, rf".*\b({down})\b.*")))
    if (
        low is None
        and graded
        and len(words) == 2
        and re.fullmatch(f"(un|dis|in|im|ir|non)-?{re.escape(words[0])}", words[1])
    ):
        low = re.escape(words[1])
    if low is None and not (graded and len(words) <= 1):
        return None
    return [float(-strength if low and re.fullmatch(low, word) else strength) for strength, word in steps]
