"""The frames of `Report.contributions` and `Report.score`."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ...explore.scores.row_scores import Contributions, contribution_blocks, new_rows
from ...running.run import QUIET
from ...study.study import Study
from ...tables import Table
from ..briefing import Briefing
from ..wording.names import Names
from ..wording.row_reasons import METHODS, scores_of, unlike_sentence

BASELINE = "baseline"


def contributions_frame(briefing: Briefing, table: Table | None) -> pd.DataFrame:
    """The drivers are in the ranking's order."""
    places = {verdict.name: at for at, verdict in enumerate(briefing.verdicts.ranking)}

    def framed(found: Contributions) -> pd.DataFrame:
        names = [driver.name for driver in found.drivers]
        frame = pd.DataFrame(found.values, columns=names)[sorted(names, key=lambda name: places.get(name, len(places)))]
        return frame.rename(columns={BASELINE: f"{BASELINE} (driver)"}).assign(**{BASELINE: found.baselines})

    return _frame(briefing.study, table, framed)


def scores_frame(briefing: Briefing, table: Table | None) -> pd.DataFrame:
    names = Names(briefing.study)
    return _frame(briefing.study, table, lambda found: scores_of(found, names))


def _frame(study: Study, table: Table | None, framed: Callable[[Contributions], pd.DataFrame]) -> pd.DataFrame:
    rows, blocks = np.arange(len(study.table.frame)) if table is None else new_rows(study, QUIET, table), []
    for found in contribution_blocks(study, QUIET, rows):
        blocks.append(framed(found))
    frame = pd.concat(blocks, ignore_index=True)
    frame.attrs["method"] = METHODS[found.method]
    if not isinstance(rows, np.ndarray):
        frame.attrs |= {"unlike_rows": rows.n_unlike, "unlike": unlike_sentence(rows, Names(study))}
    return frame
