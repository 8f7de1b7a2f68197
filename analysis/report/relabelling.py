"""The working pages' results, under the names that a reader knows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from ..collinearity.association import Association
from ..collinearity.dependence import Dependence
from ..importance.assessment import Assessment
from ..importance.noisy_copy import NoisyCopy
from ..study.settings import Family
from ..study.study import Study
from .names import Names


class Relabelling:
    """Two columns may have one display name, and a table's index may not, so those keep their own names too."""

    def __init__(self, study: Study, families: Sequence[Family] = ()) -> None:
        self._names = names = Names(study, families)
        own = list(study.table.frame)
        uses = Counter(map(names.full, own))
        self._new = {name: full + f" ({name})" * (uses[full] > 1) for name in own if (full := names.full(name)) != name}

    def name(self, name: str) -> str:
        return self._new.get(name, name)

    def names(self, names: Iterable[str]) -> list[str]:
        return [self.name(name) for name in names]

    def table(self, by_column: pd.DataFrame) -> pd.DataFrame:
        return by_column.rename(index=self._new)

    def assessment(self, assessed: Assessment) -> Assessment:
        if not self._new:
            return assessed
        sides = {side: getattr(assessed, side).rename(index=self._new) for side in ("train", "test", "impurity")}
        return replace(assessed, probes=tuple(self.names(assessed.probes)), **sides)

    def association(self, related: Association) -> Association:
        matrix = related.matrix.rename(index=self._new, columns=self._new)
        return replace(related, matrix=matrix, categories=frozenset(self.names(related.categories)))

    def dependence(self, found: Dependence) -> Dependence:
        return Dependence(found.skill.rename(self._new), found.by.rename(index=self._new, columns=self._new))

    def noisy_copy(self, copied: NoisyCopy) -> NoisyCopy:
        return replace(copied, column=self._names.short(copied.column))

    def family_importance(self, importance: pd.DataFrame) -> pd.DataFrame:
        """A family's name leaves out the stem, which it would repeat for each member."""
        families = importance["family"].map(lambda name: self._names.short(name, 200))
        return importance.assign(family=families, column=importance["column"].map(self.name))
