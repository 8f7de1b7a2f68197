"""What to say of a table so large that each refit draws its own sample."""

from ...modelling.cost import seconds_on_all_rows
from ...study.prepared import REFITS, prepared
from ...study.study import Study
from ...text import count


def sampling_sentence(study: Study) -> str | None:
    ready = prepared(study)
    if not ready.sampler.samples:
        return None
    drawn, available = ready.sampler.size, len(ready.data.rows)
    if study.settings.fitted:
        return f"For speed, the model is measured on {drawn:,} of the {available:,} rows."
    return f"For speed, each of the {REFITS} refits draws its own {drawn:,} of the {available:,} rows."


def all_rows_label(study: Study) -> str:
    forecast = time_on_all_rows(study)
    return f"Use all rows ({forecast})" if forecast else "Use all rows"


def time_on_all_rows(study: Study) -> str | None:
    """None where it is under a minute."""
    minutes = 0 if study.settings.fitted else seconds_on_all_rows(study) / 60
    rough = int(float(f"{minutes if minutes < 90 else minutes / 60:.1g}"))
    return f"about {count(rough, 'minute' if minutes < 90 else 'hour')}" if rough else None
