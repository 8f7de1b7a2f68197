"""A column that looks like survey weights or a cross-table's counts, and the rows that have none."""

from collections.abc import Iterator

from ..phrases import named, phrase
from ..running.run import Run
from ..study.columns import column
from ..study.dataset import dataset
from ..study.guessing.weight_rule import looks_like_weights
from ..study.study import Study
from ..tables.layout.cross_tables import column_of_counts
from ..text import count, percent, quantity
from .finding import Finding, Remedy, Severity


def check_weights(study: Study, run: Run) -> Iterator[Finding]:
    data, chosen = dataset(study), study.settings.weight_by
    if counts := column_of_counts(study.table.frame):
        yield _cross_table(study, counts)
    if chosen is None:
        yield from _suggestion(study)
    elif data.weightless:
        share = data.weightless / len(study.table.frame)
        message = phrase(
            "Set aside: {} ({}) where {} is zero or empty.",
            count(data.weightless, "row"),
            percent(share),
            named(chosen),
        )
        title = f"{count(data.weightless, 'row')} without a weight"
        yield Finding("missing_weight", "note", title, message, (chosen,), {"rows": data.weightless})


def _cross_table(study: Study, name: str) -> Finding:
    """Weights would give the right averages, but still the evidence of only a few rows."""
    cases = int(study.table.frame[name].sum())
    message = phrase(
        "If so, these {} are {} cases. Each line now counts as one row, which can hide every driver. Count each line "
        "as many times as it says: on the Data page, with --counts, or with counts in analyze.",
        count(len(study.table.frame), "line"),
        f"{cases:,}",
    )
    title = named(name) + " looks like the number of cases on each line"
    severity: Severity = "note" if name == study.settings.target else "warning"
    return Finding("likely_counts", severity, title, message, (name,), {"cases": cases})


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
    message = phrase(
        "{} runs from {} to {}, and averages {}. If it says how much each row should count, use it so: the answer "
        "then speaks for the population, and not just for those who took part.{}",
        named(name),
        quantity(values.min()),
        quantity(values.max()),
        quantity(values.mean()),
        others,
    )
    remedy = Remedy("Weight by " + named(name), {"weight_by": name})
    title = named(name) + " looks like survey weights"
    yield Finding("likely_weight", "note", title, message, tuple(names), {"mean": values.mean()}, remedy)
