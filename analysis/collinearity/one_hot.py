"""Find the blocks of 0/1 columns that together spell one category."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..study.feature import Feature

SEPARATORS = r"[_=:.\- ]"


def one_hot_blocks(columns: Sequence[Feature], rows: np.ndarray) -> list[list[str]]:
    flags = {f.name: flag for f in columns if (flag := _as_flag(f, rows)) is not None}
    blocks = []
    for block in _by_prefix(flags) + _complete_runs(flags):
        if all(name in flags for name in block):
            blocks.append(block)
            flags = {name: flag for name, flag in flags.items() if name not in block}
    return blocks


def shared_prefix(names: Sequence[str]) -> str:
    """Such as "colour" for colour_red and colour_blue."""
    return max(set.intersection(*(set(_prefixes(name)) for name in names)), key=len, default="")


def _prefixes(name: str) -> list[str]:
    return [name[: separator.start()] for separator in re.finditer(SEPARATORS, name)]


def _as_flag(feature: Feature, rows: np.ndarray) -> np.ndarray | None:
    values = feature.values[rows]
    if feature.kind == "category":
        spelled = [level.casefold() for level in feature.levels]
        return values == 1 if spelled in (["0", "1"], ["false", "true"], ["no", "yes"]) else None
    return values == 1 if ((values == 0) | (values == 1)).all() else None


def _by_prefix(flags: dict[str, np.ndarray]) -> list[list[str]]:
    """Columns named alike and never on together. One level may have been dropped."""
    named = defaultdict(list)
    for name in flags:
        for prefix in _prefixes(name):
            named[prefix].append(name)
    candidates = sorted((names for names in named.values() if len(names) > 1), key=len, reverse=True)
    return [names for names in candidates if _exclusive_beyond_chance([flags[name] for name in names])]


def _exclusive_beyond_chance(flags: list[np.ndarray]) -> bool:
    sizes = np.sum(flags, axis=1)
    overlaps_by_chance = (sizes.sum() ** 2 - (sizes**2).sum()) / 2 / len(flags[0])
    return bool(np.sum(flags, axis=0).max() == 1 and overlaps_by_chance >= 3)


def _complete_runs(flags: dict[str, np.ndarray]) -> list[list[str]]:
    """Neighbouring columns, whatever their names, of which exactly one is on in every row."""
    names, runs = list(flags), []
    for start, first in enumerate(names):
        covered = flags[first].copy()
        for end in range(start + 1, len(names)):
            if (covered & flags[names[end]]).any():
                break
            covered |= flags[names[end]]
            if covered.all():
                runs.append(names[start : end + 1])
                break
    return runs
