"""A column that looks like survey weights, and the rows that have none."""

from collections.abc import Iterator

from ..running.run import Run
from ..study.columns import column
from ..study.dataset import dataset
from ..study.study import Study
from ..study.weight_rule import looks_like_weights
from ..text import count, percent, quantity
from .finding import Finding, Remedy


def check_weights(study: Study, run: Run) -> Iterator[Finding]:
    data, chosen = dataset(study), study.settings.weight_by
    if chosen is None:
        yield from _suggestion(study)
    elif data.weightless:
        share = data.weightless / len(study.table.frame)
        message = f"Set aside: {count(data.weightless, 'row')} ({percent(share)}) where {chosen} is zero or empty."
        title = f"{count(data.weightless, 'row')} without a weight"
        yield Finding("missing_weight", "note", title, message, (chosen,), {"rows": data.weightless})


def _suggestion(study: Study) -> Iterator[Finding]:
    names = [
        name
        for name in study.table.frame
        if name != study.settings.target and looks_like_weights(column(study, name), study.table.labels.get(name, ""))
    ]
    if not names:
        return
    name, values = names[0], column(study, names[0])
    others = f" {count(len(names) - 1, 'other column')} could be weights too." if names[1:] else ""
    message = (
        f"{name} runs from {quantity(values.min())} to {quantity(values.max())}, and averages "
        f"{quantity(values.mean())}. If it says how much each row should count, use it so: the answer then speaks "
        f"for the population, and not just for those who took part.{others}"
    )
    remedy = Remedy(f"Weight by {name}", {"weight_by": name})
    title = f"{name} looks like survey weights"
    yield Finding("likely_weight", "note", title, message, tuple(names), {"mean": values.mean()}, remedy)
