"""The line under a chart: its table, its rows and its model."""

import re

from ...collinearity.association import Association, on_training_rows
from ...modelling.fitting import WORKING_ROWS
from ...modelling.learners import Learner, learner_of
from ...study.dataset import dataset
from ...study.prepared import REFITS, prepared, rows_seen
from ...study.splitting.splits import describe_split
from ...study.study import Study
from ...text import count, shorten
from .names import Names

PREVIEW = "PREVIEW"


def footer(study: Study, *, leaf: int | None = None, preview: bool = False, refits: bool = False) -> str:
    """What a cropped chart still has to say: the table, its rows and the model. `refits` is for the Report's charts."""
    return _footer(
        study, learner_of(study.settings.model_in_use), leaf or study.settings.min_samples_leaf, preview, refits
    )


def working_footer(study: Study, *, preview: bool = False) -> str:
    """For a chart of the one model that the working pages fit."""
    learner = learner_of(study.settings.model_in_use).working
    is_cut = not learner.refits and prepared(study).sampler.size > WORKING_ROWS
    return _footer(study, learner, study.settings.min_samples_leaf, preview) + f" · {WORKING_ROWS:,} shuffled" * is_cut


def table_footer(study: Study, *, preview: bool = False, refits: bool = False) -> str:
    """For a chart in which the study's model plays no part."""
    return _footer(study, None, None, preview, refits)


def preview_warning(footer: str) -> str | None:
    found = re.search(rf"(?<=[·.] ){PREVIEW}[^·.]*", footer)
    return found[0].strip() if found else None


def _footer(study: Study, learner: Learner | None, leaf: int | None, preview: bool, refits: bool = False) -> str:
    data, settings = dataset(study), study.settings
    parts = [shorten(study.table.name, 40), rows_used(study, refits), f"target {Names(study, ()).target_spelled_out}"]
    if preview:
        parts[1] = f"{PREVIEW} from {len(data.rows):,} of {data.available_rows:,} rows"
        parts[1] += f", {settings.trees} trees" if learner and learner.has_trees else ""
    if data.outcome.scale == "log":
        parts[-1] += " (log scale)"
    elif data.outcome.unit != 1:
        parts[-1] += f" (in units of {data.outcome.unit:g})"
    if learner:
        parts.append(learner.name + (f" · leaf size {leaf}" if leaf and learner.has_leaves else ""))
    if settings.weight_by:
        parts.append(f"weights {shorten(settings.weight_by, 24)}")
    if settings.group_by or settings.time_by:
        parts.append(shorten(describe_split(settings), 48))
    return " · ".join(parts)


def rows_used(study: Study, refits: bool) -> str:
    ready = prepared(study)
    used, available = ready.sampler.size, ready.data.available_rows
    if refits and ready.sampler.samples and not study.settings.fitted:
        return f"{rows_seen(study):,} of {available:,} rows, in {REFITS} samples of {used:,}"
    if (watch := ready.data.outcome.watch) and used == available < len(watch.rows):
        return f"{len(watch.rows):,} rows, {used:,} with a known outcome"
    return f"a sample of {used:,} of {available:,} rows" if used < available else count(used, "row")


def leafless_footer(study: Study) -> str:
    """For charts whose fits may each have another leaf size."""
    return footer(study.changed(min_samples_leaf=None))


def association_footer(study: Study, related: Association) -> str:
    row = "training row" if on_training_rows(study.settings) else "row"
    return f"{table_footer(study)} · measured on {count(related.rows, row)}"


def drawn_of(drawn: int, total: int, which: str = "strongest") -> str:
    """For a footer, after a full stop."""
    return f" The {drawn:,} {which} of {total:,} columns." if drawn < total else ""
