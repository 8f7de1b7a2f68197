"""What a learner is told."""

from dataclasses import dataclass, replace
from math import ceil, log2, sqrt
from typing import Any

from ..study.outcome import Outcome
from ..study.settings import Settings
from .learners import learner_of

FEWEST_REFIT_TREES = 25
# How many of a refit's splits should try each column, and how many training rows make one split at leaf size 1.
FEWEST_TRIES, ROWS_PER_SPLIT = 50, 2.4
# A third of a narrow table's columns would too often hold none that matters.
FEWEST_TRIED = 5


@dataclass(frozen=True)
class Recipe:
    """`model` is a key of `LEARNERS`, or a user's own."""

    model: Any
    trees: int
    leaf: int
    max_features: str | float
    seed: int
    balance_classes: bool = False

    @classmethod
    def of(cls, settings: Settings, outcome: Outcome, leaf: int | None = None) -> "Recipe":
        leaf = leaf or settings.min_samples_leaf
        assert leaf is not None, "choose the leaf size first"
        return cls(settings.model_in_use, settings.trees, leaf, max_features(settings, outcome), settings.seed)

    def for_refits(self, rows: int, width: int) -> "Recipe":
        """The refits are averaged, so half the trees do as well. Where large leaves make them alike, a third do.

        Small trees on a wide table seldom try any one column. That luck would widen its interval, so they stay many.
        """
        if not learner_of(self.model).thins_refits:
            return self
        enough = round(self.trees / min(3, max(2, sqrt(self.leaf / 2))))
        tries = rows / (ROWS_PER_SPLIT * self.leaf) * self.columns_tried(width) / width
        return replace(self, trees=min(self.trees, max(enough, FEWEST_REFIT_TREES, ceil(FEWEST_TRIES / tries))))

    def columns_tried(self, width: int) -> int:
        return max(1, int(self._unrounded(width)))

    def cells_per_row(self, width: int) -> float:
        """What a fit's time follows: the columns read at each split, for 100 trees."""
        return (self._unrounded(width) + 2) * self.trees / 100

    def _unrounded(self, width: int) -> float:
        tried = self.max_features
        if isinstance(tried, str):
            return {"sqrt": sqrt(width), "log2": log2(width), "third": max(width / 3, min(width, FEWEST_TRIED))}[tried]
        return min(tried, width) if isinstance(tried, int) else tried * width


def max_features(settings: Settings, outcome: Outcome) -> str | float:
    return settings.max_features or ("sqrt" if outcome.classes else learner_of(settings.model).tried_for_numbers)
