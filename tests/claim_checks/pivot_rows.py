"""A study's rows as a reader with a pivot table has them. Bands are found from their labels alone."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from whatmatters.analysis.stats.sample import class_index
from whatmatters.analysis.study.columns import column, steps_of
from whatmatters.analysis.study.dataset import dataset, features

FIGURE = re.compile(r"(?<![\w.])([<>]?)(−?\d[\d,]*(?:\.(\d+))?)(?:e([+−]?\d+))?(%?)")


@dataclass(frozen=True)
class Rows:
    """`y` is the outcome as a number, or 1 for the class of interest. `briefing` is for what only a model can say."""

    frame: pd.DataFrame
    y: pd.Series
    weights: pd.Series
    briefing: object
    earlier: object = None

    @classmethod
    def of(cls, briefing, earlier=None):
        study = briefing.study
        settings, data = study.settings, dataset(study)
        frame = pd.DataFrame({name: column(study, name) for name in study.table.frame}).iloc[data.rows]
        y, classes = frame[settings.target], data.outcome.classes
        if (steps := steps_of(study, settings.target)) and (settings.top_boxes or not classes):
            y = y.astype(object).map({step: at for at, step in enumerate(steps, 1)})
        if settings.top_boxes:
            y = y > (len(steps) or y.max()) - settings.top_boxes
        elif classes:
            y = is_level(y, classes[class_index(study)])
        weights = frame[settings.weight_by] if settings.weight_by else pd.Series(1.0, frame.index)
        if settings.exposure:
            y, weights = y / frame[settings.exposure], weights * frame[settings.exposure]
        elif watch := data.outcome.watch:
            # The weights come from a model of who was watched.
            y &= frame[settings.duration] <= watch.horizon
            weights = weights if data.outcome.weights is None else pd.Series(data.outcome.weights)[frame.index]
        return cls(frame, y.astype(float), weights.astype(float), briefing, earlier)

    def __len__(self):
        return len(self.y)

    @property
    def mean(self):
        return np.average(self.y, weights=self.weights)

    @property
    def error(self):
        """The plain standard error of the mean."""
        return np.sqrt((self.weights**2 * (self.y - self.mean) ** 2).sum()) / self.weights.sum()

    def where(self, chosen):
        return replace(self, frame=self.frame[chosen], y=self.y[chosen], weights=self.weights[chosen])

    def within(self, *bands):
        return self.where(np.all([self.has(band) for band in bands], axis=0))

    def has(self, band):
        """For each row, whether it is in the band."""
        name, label = band
        if name not in self.frame:
            # A block of tick columns, whose bands are its members.
            return self.frame[label].astype(str).str.casefold().isin(["1", "1.0", "yes", "y", "true"]).to_numpy()
        if (vocabulary := features(self.briefing.study, [name])[0].vocabulary) and label != "(missing)":
            return mentions(label, self.frame[name], vocabulary).to_numpy()
        return described_by(label, self.frame[name]).to_numpy()


def mentions(label, comments, vocabulary):
    """A search for whole words, once the longer phrases that negate them are struck out."""

    def whole(words):
        return re.compile(rf"(?<![\w@])(?<!\w['-]){re.escape(words)}(?![\w@]|['-]\w)")

    texts = comments.astype(object).fillna("").str.lower().str.replace("’", "'")
    negating = [other for other in vocabulary.labels if vocabulary.negations & {*other.split()}]
    for other in negating if label not in negating else ():
        texts = texts.str.replace(whole(other), ".", regex=True) if whole(label).search(other) else texts
    return texts.str.contains(whole(label)).astype(bool)


def is_level(values, label):
    return values == float(label) if pd.api.types.is_float_dtype(values) else values.astype(str) == label


def described_by(label, values):
    if label == "(missing)":
        return values.isna() | values.isin([label, np.inf, -np.inf])
    if pd.api.types.is_datetime64_any_dtype(values):
        if label.isalpha():
            return values.dt.day_name().eq(label) | values.dt.month_name().eq(label)
        if label.endswith(":59") and "–" in label:
            return values.dt.hour.eq(int(label.partition(":")[0]))
        first, *_, last = 2 * [pd.Timestamp(end) for end in label.split(" to ")]
        return (values if ":" in label else values.dt.floor("D")).between(first, last)
    if not pd.api.types.is_numeric_dtype(values):
        return _levels_described_by(label, values.astype("category"))
    ends = [float(word) for word in label.replace(",", "").replace("−", "-").split() if word[-1].isdigit()]
    values = values.astype(float).where(np.isfinite(values))
    if label.startswith("under"):
        return values < ends[0]
    if "under" in label or "or more" in label:
        return (values >= ends[0]) & (values < [*ends, np.inf][1])
    # A lone value is written to seven digits.
    lone = ends[0] % 1 != 0 and not ends[1:] and not values.eq(ends[0]).any()
    return (values / ends[0] - 1).abs() < 1e-6 if lone else values.between(ends[0], ends[-1])


def _levels_described_by(label, values):
    """One level, a run of a scale's steps, or one of the options that a cell lists."""
    levels = list(values.cat.categories)
    for first, last in (
        (a, b) for a in levels[:20] for b in levels[:20] if label == f"{a} to {b}" and label not in levels
    ):
        return values.isin(levels[levels.index(first) : levels.index(last) + 1])
    listed = re.compile(rf"(^|[;,|]\s*){re.escape(label)}\s*($|[;,|])")
    listing = [level for level in levels if listed.search(level)]
    # Only a multi-select has many answers that list one option.
    return values.isin(listing if len(listing) > 2 or label not in levels else [label])


def close(claimed, found):
    assert np.isclose(claimed, found, rtol=1e-5, atol=1e-9), f"claimed {claimed}, and the rows give {found}"


def says(text, *values):
    """Each value stands in the text, rightly rounded, and in this order."""
    figures = FIGURE.finditer(text)
    for value in values:
        assert any(_rounds_to(value, *figure.groups("")) for figure in figures), f"{value} is not in: {text}"


def _rounds_to(value, bound, digits, decimals, power, percent):
    unit = 10.0 ** int(power.replace("−", "-") or 0) / (100 if percent else 1)
    written = float(digits.replace(",", "").replace("−", "-")) * unit
    if bound:
        return value < written if bound == "<" else value > written
    return abs(value - written) <= 0.5001 * unit * 10.0 ** -len(decimals) + 1e-6 * abs(value)
