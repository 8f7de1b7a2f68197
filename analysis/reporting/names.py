"""What a reader calls each column and family."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..checks.finding import Finding
from ..collinearity.families import FAMILY_SUFFIX
from ..study.settings import Family, joined_name
from ..study.study import Study
from ..text import capital, listing, shorten
from .abridging import abridged

LONGEST = 64
# A stem is said once where a name is longer than this.
COMFORTABLE = 36
# A finding is finished prose, in which a column of such a name could not be told from the word.
PROSE = frozenset(["a", "A", "it", "is", "of", "the", "to", "one", "row", "rows", "time", "value", "class", "target"])


class Names:
    """The user's display name, else the file's label, else the column's own. A family follows its members."""

    def __init__(self, study: Study, families: Sequence[Family]) -> None:
        chosen, self._target = dict(study.settings.display_names), study.settings.target
        labels = study.table.labels
        # A label that two columns share would not tell them apart.
        shared = {label for label, uses in Counter(labels.values()).items() if uses > 1}
        self._full = {
            name: f"{label} ({name})" if label in shared else label for name, label in labels.items()
        } | chosen
        self._families, self._chosen = dict(families), chosen
        columns = [name for name in study.table.frame if name != self._target and name not in chosen]
        self._abridged = abridged(map(self.full, columns), COMFORTABLE)

    def full(self, name: str) -> str:
        parts, suffix = self._parts(name)
        return joined_name(self._full.get(part, part) for part in parts) + suffix

    def short(self, name: str, most: int = LONGEST) -> str:
        """Without the stem that it shares with other questions."""
        parts, suffix = self._parts(name)
        rests = [self._abridged.rests.get(full, full) for full in (self._full.get(part, part) for part in parts)]
        return shorten(joined_name(rests) + suffix, most)

    def is_family(self, name: str) -> bool:
        return name in self._families

    def listed(self, names: Iterable[str], most: int = 4, each: int = 40) -> str:
        return listing([self.short(name, each) for name in names], most)

    def opening(self, name: str, sentence: str) -> str:
        """A sentence that starts with the name. A column keeps its case, and the rest of a question does not."""
        return capital(sentence) if self.key([name]) else sentence

    def key(self, names: Iterable[str]) -> str:
        """The stems that these names lost, for a footer."""
        return self._abridged.key(self._full.get(part, part) for name in names for part in self._parts(name)[0])

    def in_finding(self, finding: Finding) -> Finding:
        renamed = {name: self.short(name) for name in (*finding.columns, self._target) if name in self._full}
        names = sorted(renamed.keys() - PROSE, key=len, reverse=True)
        if not names:
            return finding
        pattern = re.compile(rf"(?<![\w.,])({'|'.join(map(re.escape, names))})(?!\w|[.,]\d)")
        title, message = (pattern.sub(lambda found: renamed[found[0]], t) for t in (finding.title, finding.message))
        return replace(finding, title=title, message=message)

    def _parts(self, name: str) -> tuple[Sequence[str], str]:
        """The columns that a name is made of, and what follows them."""
        columns, head = () if name in self._chosen else self._families.get(name, ()), name.removesuffix(FAMILY_SUFFIX)
        if columns and name == joined_name(columns):
            return columns, ""
        return ([head], name[len(head) :]) if head in columns else ([name], "")
