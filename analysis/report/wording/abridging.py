"""Short, distinct names for long questions: what several of them share is said once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from string import ascii_uppercase
from typing import NamedTuple

from ...text import shorten

SHORTEST_STEM, MOST_STEMS = 10, 8
WORDS = re.compile(r"[^\s_]+[\s_]*|[\s_]+")
END_OF_QUESTION = re.compile(r"[-–:?|]\s*$")


class Abridged(NamedTuple):
    """By name: `rests` has lost only the shared words, `short` also fits, and `stems` says what was shared."""

    short: dict[str, str]
    rests: dict[str, str]
    stems: dict[str, str]

    def key(self, names: Iterable[str] | None = None) -> str:
        """For a footer, after a full stop."""
        used = dict.fromkeys(
            self.stems[name] for name in (self.short if names is None else names) if name in self.stems
        )
        return f" Shortened from {'; '.join(sorted(used))}." if used else ""


def abridged(names: Iterable[str], most: int = 32) -> Abridged:
    names = list(dict.fromkeys(names))
    rests, stems, groups = dict(zip(names, names, strict=True)), {}, _groups(names, most)
    endings = {stem: _shared_ending([name[len(stem) :] for name in members]) for stem, members in groups.items()}
    for stem, members in groups.items():
        rests |= {name: name[len(stem) : len(name) - len(endings[stem])].strip(" ?") for name in members}
    # A letter says which stem is meant, where two questions ask about the same thing.
    are_lettered = len(groups) > 1 and len(set(rests.values())) < len(rests)
    for letter, (stem, members) in zip(ascii_uppercase, groups.items(), strict=False):
        mark, ending = f"{letter}: " * are_lettered, endings[stem]
        for name in members:
            rests[name] = mark + rests[name]
            stems[name] = f"{mark}“{shorten(stem, 90)} …{f' {shorten(ending, 40)}' * bool(ending)}”"
    alike = defaultdict(list)
    for name in names:
        alike[shorten(rests[name], most)].append(name)
    short: dict[str, str] = {}
    for label, twins in alike.items():
        short |= dict(zip(twins, _told_apart([rests[n] for n in twins], most) if twins[1:] else [label], strict=True))
    return Abridged({name: short[name] for name in names}, rests, stems)


def _groups(names: list[str], most: int) -> dict[str, list[str]]:
    """Stems and their names, those that save the most letters first. A stem that ends a question is preferred."""
    too_long = {name for name in names if shorten(name, most) != " ".join(name.split())}
    sharing = defaultdict(list)
    for name in names if too_long else ():
        for word in list(WORDS.finditer(name))[:-1]:
            if word.end() >= SHORTEST_STEM:
                sharing[name[: word.end()]].append(name)
    sharing = defaultdict(list, {stem: members for stem, members in sharing.items() if _leaves_each(stem, members)})
    groups: dict[str, list[str]] = {}
    while len(groups) < MOST_STEMS:
        options = {stem: members for stem, members in sharing.items() if members[1:] and too_long.intersection(members)}
        if not options:
            break
        stem = max(options, key=lambda s: (bool(END_OF_QUESTION.search(s)), len(s) * (len(options[s]) - 1)))
        groups[stem], taken = options[stem], set(options[stem])
        sharing = defaultdict(list, {s: [n for n in members if n not in taken] for s, members in options.items()})
    return groups


def _leaves_each(stem: str, names: list[str]) -> bool:
    """False where a name is only the stem and the words that all end with, as "total cost | in orders" may be."""
    rests = [name[len(stem) :] for name in names]
    shortest = min(rests, key=len)
    return bool(END_OF_QUESTION.search(stem)) or " " not in shortest or not all(r.endswith(shortest) for r in rests)


def _shared_start(runs: Sequence[Sequence[str]]) -> list[str]:
    return [same[0] for same in takewhile(lambda items: len(set(items)) == 1, zip(*runs, strict=False))]


def _shared_ending(rests: list[str]) -> str:
    words = [WORDS.findall(rest)[:0:-1] for rest in rests]
    ending = "".join(reversed(_shared_start(words)))
    return ending if len(ending) >= SHORTEST_STEM else ""


def _told_apart(names: list[str], most: int) -> list[str]:
    """From the word at which they part or, failing that, numbered."""
    start = len("".join(_shared_start(names)).rpartition(" ")[0])
    end = len("".join(_shared_start([name[start:][::-1] for name in names])).rpartition(" ")[0])
    parts = ["…" * bool(start) + shorten(name[start : len(name) - end], most - 2) + "…" * bool(end) for name in names]
    if len(set(parts)) == len(parts):
        return parts
    return [f"{shorten(name, most - 4)} ({number})" for number, name in enumerate(names, 1)]
