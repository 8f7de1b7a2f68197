"""Rows that were watched for different times, and the check for the claims of their curves."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from whatmatters.analysis.study.columns import column
from whatmatters.analysis.study.dataset import dataset

from .pivot_rows import Rows, close, is_level, says


@dataclass(frozen=True)
class WatchedRows(Rows):
    """`y` says whether the event ever came, and the mean is Kaplan and Meier's chance within the horizon."""

    @classmethod
    def of(cls, briefing, earlier=None):
        study = briefing.study
        settings, data = study.settings, dataset(study)
        frame = pd.DataFrame({name: column(study, name) for name in study.table.frame}).iloc[data.counted_rows]
        weights = frame[settings.weight_by] if settings.weight_by else pd.Series(1.0, frame.index)
        return cls(frame, is_level(frame[settings.target], data.outcome.classes[1]) * 1.0, weights, briefing, earlier)

    @property
    def table(self):
        ended = pd.DataFrame({"ended": self.weights, "events": self.weights * self.y})
        table = ended.groupby(self.frame[self.briefing.study.settings.duration]).sum()
        table["at_risk"] = table["ended"][::-1].cumsum()
        return table.assign(chance=1 - (1 - table["events"] / table["at_risk"]).cumprod())

    @property
    def _horizon(self):
        return dataset(self.briefing.study).outcome.watch.horizon

    @property
    def mean(self):
        table = self.table
        is_known = table.index[-1] >= self._horizon or (np.isclose(table["chance"].iloc[-1], 1) and self.y.mean() > 0.7)
        return max([0, *table["chance"].loc[: self._horizon]]) if is_known else np.nan

    @property
    def error(self):
        """Greenwood's."""
        table = self.table.loc[: self._horizon].query("events < at_risk")
        return (1 - self.mean) * np.sqrt(
            table.eval("events / at_risk / (at_risk - events)").sum() * self.weights.mean()
        )


def over_time(claim, rows):
    if not claim.bands:
        assert " over time, by " in claim.text
        return
    share, first, second = claim.numbers.values()
    says(claim.text, share, first, second)
    sooner, later = (rows.within(band).table["chance"] for band in claim.bands)
    close(first, (sooner >= share - 1e-9).idxmax())
    if "still has not" in claim.text:
        assert not (later.loc[:second] >= share).any() and later.index[-1] >= second
    else:
        assert later.max() >= share - 1e-9
        close(second, (later >= share - 1e-9).idxmax())
