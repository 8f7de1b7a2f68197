"""Multi-select answers in one cell: "Bus; Ferry"."""

import re
from collections import Counter
from itertools import chain, pairwise

import numpy as np
import pandas as pd

from ..kinds import column_kind

MOST_OPTIONS = 60
OTHER_OPTIONS = "(other)"
_SEPARATORS = (";", "|", ",")
_LOOKED_AT = 2000  # different answers


def options_of(column: pd.Series) -> pd.DataFrame | None:
    """One boolean column for each option of a multi-select column, commonest first; None for any other column.

    A gap chooses nothing. Write-ins, and options past the commonest `MOST_OPTIONS`, share the last column.
    """
    if column_kind(column) not in ("category", "text"):
        return None
    start = pd.Series(column.dropna().iloc[: 10 * _LOOKED_AT].unique()[:_LOOKED_AT]).astype("str").tolist()
    separator = next((mark for mark in _SEPARATORS if _are_choices(start, mark)), None)
    if separator is None:
        return None
    codes, texts = pd.factorize(column)
    answers = [_split(str(text), separator) for text in texts]
    rows = Counter[str]()
    for answer, count in zip(answers, np.bincount(codes[codes >= 0]).tolist(), strict=True):
        rows.update(dict.fromkeys(answer, count))
    ranked = sorted(rows, key=lambda option: (-rows[option], option))
    has_write_ins = sum(count == 1 for count in rows.values()) > 2
    options = [option for option in ranked[:MOST_OPTIONS] if rows[option] > has_write_ins]

    positions = {option: position for position, option in enumerate(options)}
    ticks = np.zeros((len(answers) + 1, len(options) + 1), bool)  # the last row serves the gaps
    owners = np.repeat(np.arange(len(answers)), [len(answer) for answer in answers])
    ticks[owners, [positions.get(option, -1) for option in chain.from_iterable(answers)]] = True
    named = _rejoined(options, ticks, answers, separator) | ({OTHER_OPTIONS: -1} if ticks[:, -1].any() else {})
    return pd.DataFrame({name: ticks[codes, position] for name, position in named.items()}, index=column.index)


def _split(text: str, separator: str) -> list[str]:
    if text.startswith("[") and text.endswith("]"):  # a list, as a program prints it
        text = text[1:-1]
    parts = re.split(rf"[{separator}](?![^()]*\))", text) if "(" in text else text.split(separator)
    return [option for part in parts if (option := part.strip(" '\""))]


def _are_choices(texts: list[str], separator: str) -> bool:
    """Options recur, and one that leads here follows there. The parts of a name or an address keep their places."""
    if sum(separator in text for text in texts) < max(1, len(texts) / 5):
        return False
    answers = [answer for text in texts if (answer := _split(text, separator))]
    mentions = Counter(chain.from_iterable(answers))
    common = {option for option, count in mentions.most_common(MOST_OPTIONS) if count > 1}
    if len(common) < 2 or sum(mentions[option] for option in common) < 0.6 * mentions.total():
        return False
    if sum(len(set(answer)) < len(answer) for answer in answers) > len(answers) / 20:  # a sequence, or coordinates
        return False
    leading = {option for answer in answers for option in answer[:-1]} | {a[0] for a in answers if len(a) == 1}
    following = {option for answer in answers for option in answer[1:]}
    moving = common & leading & following
    if not moving or 2 * len(moving) < len(common) - 1:
        return False
    # In "Soho, London, UK" each part settles the next. Among options, most are followed by several others.
    successors = Counter(first for first, _ in {pair for a in answers for pair in pairwise(a)})
    return len(mentions) <= 3 or 4 * sum(successors[option] > 1 for option in common) >= len(common)


def _rejoined(options: list[str], ticks: np.ndarray, answers: list[list[str]], separator: str) -> dict[str, int]:
    """Each option's position. Parts that never come apart are one option with a comma in it."""
    groups: dict[bytes, list[int]] = {}
    for position in range(len(options)):
        groups.setdefault(ticks[:, position].tobytes() if separator == "," else bytes(position), []).append(position)
    return {
        ", ".join(sorted((options[p] for p in group), key=answers[ticks[:, group[0]].argmax()].index)): group[0]
        for group in groups.values()
    }
