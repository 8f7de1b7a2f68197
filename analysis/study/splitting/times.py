"""When each row happened, by the column or columns that the study names."""

import numpy as np
import pandas as pd

from ...errors import InputError
from ...running.run import Run
from ...tables import column_kind
from ..columns import column, feature
from ..settings import COLUMNS
from ..study import Study, result


@result(*COLUMNS, "time_by", kind="rows")
def times_of(study: Study, run: Run) -> np.ndarray:
    """Numbers that rise with time, and NaN where a row has none. Parts of a date come largest first."""
    everyone = np.arange(len(study.table.frame))
    parts = []
    for name in study.settings.columns_of("time_by", study.table.frame.columns):
        values = feature(study, run, name)
        if not values.is_ordered:
            raise InputError(f'A split by time needs dates or numbers, and "{name}" holds neither.')
        parts.append(values.numbers(everyone) if column_kind(column(study, name)) == "category" else values.values)
    if len(parts) < 2:
        return parts[0] if parts else everyone
    table = pd.DataFrame(dict(enumerate(parts)))
    return table.groupby(list(table), sort=True).ngroup().to_numpy(float)
