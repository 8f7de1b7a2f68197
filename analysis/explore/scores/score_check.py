"""Whether rows' scores can be trusted: what happened to the rows in each tenth of them, which the model never saw."""

from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...running.run import Run
from ...stats.averages import observed
from ...stats.sample import class_index, clusters_of
from ...study.prepared import prepared
from ...study.study import Study, result
from ...text import count
from .row_scores import SCORES, unseen_scores

PARTS = {10: "tenth", 5: "fifth", 3: "third"}
ROWS_PER_PART, FEWEST_PER_PART = 20, 5
# In 95% margins. Above 1, as a miss is the largest of ten.
CLEAR_MISS = 1.45
# A smaller miss, as a share of the range that the parts span, would change no decision.
SMALL_MISS = 0.05


@dataclass(frozen=True)
class ScoreCheck:
    """The arrays have an entry for each part of the rows, the highest scores first.

    `typical_miss` is the mean distance of a row's number from its prediction, and `plain_miss` from the average.
    Where some rows could not be checked, it is not `of_all_rows`.
    """

    rows: np.ndarray
    predicted: np.ndarray
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray
    overall: float
    top_share: float
    typical_miss: float
    plain_miss: float
    of_all_rows: bool

    @property
    def part(self) -> str:
        return PARTS[len(self.rows)]

    @property
    def top_stands_out(self) -> bool:
        return bool(self.low[0] > self.overall)

    @property
    def worst(self) -> int | None:
        """The part whose predictions miss most, if any misses by more than luck and by enough to matter."""
        misses = np.abs(self.predicted - self.observed)
        margins = np.where(self.predicted > self.observed, self.high - self.observed, self.observed - self.low)
        misses *= (misses > CLEAR_MISS * margins) & (misses > SMALL_MISS * np.ptp(self.observed))
        return int(misses.argmax()) if misses.any() else None


@result(*SCORES)
def score_check(study: Study, run: Run) -> ScoreCheck:
    unseen, outcome, index = unseen_scores(study, run), prepared(study).data.outcome, class_index(study)
    # Shuffled, or equal scores would be ranked by the file's order, which may follow the outcome.
    rows = np.random.default_rng(0).permutation(unseen.checked)
    if len(rows) < min(PARTS) * FEWEST_PER_PART:
        raise InputError(f"The predictions cannot be checked on only {count(len(rows), 'row')}. Add rows.")
    predictions = unseen.predictions[rows]
    n_parts = next((n for n in PARTS if len(rows) >= n * ROWS_PER_PART), min(PARTS))
    parts = np.array_split(np.argsort(-predictions, kind="stable"), n_parts)
    seen = observed(outcome, rows, parts, clusters_of(study, rows))
    y = outcome.seen(rows, index)
    totals = seen.weight * seen.mean[:, index]
    overall = float(outcome.mean(rows, y))
    return ScoreCheck(
        rows=seen.rows,
        predicted=np.array([outcome.mean(rows[part], predictions[part]) for part in parts]),
        observed=seen.mean[:, index],
        low=seen.low[:, index],
        high=seen.high[:, index],
        overall=overall,
        top_share=float(totals[0] / (totals.sum() or 1)),
        typical_miss=float(outcome.mean(rows, np.abs(y - predictions))),
        plain_miss=float(outcome.mean(rows, np.abs(y - overall))),
        of_all_rows=len(rows) == len(prepared(study).data.counted_rows),
    )
