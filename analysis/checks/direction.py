"""Scales that run from best to worst, or whose words do not say which end is the top."""

from collections.abc import Iterator

from ..phrases import each_named, phrase
from ..running.run import Run
from ..study.columns import steps_of
from ..study.dataset import dataset
from ..study.study import Study
from ..tables.surveys.scales import lowest_first, sounds_ordered
from ..text import listing, shorten, verb
from .finding import Finding, Remedy, Severity


def check_direction(study: Study, run: Run) -> Iterator[Finding]:
    """Of the first such scale, with all the columns that share its ends."""
    target, chosen = study.settings.target, dict(study.settings.orders)
    scales = {name: steps_of(study, name) for name in (target, *dataset(study).real_columns) if name not in chosen}
    # A target's codes may run either way in any language.
    asked = {steps for name, steps in scales.items() if sounds_ordered(steps) or (name == target and len(steps) > 2)}
    spelled = {steps: lowest_first(steps) for steps in asked}
    doubted = {
        name: steps for name, steps in scales.items() if spelled.get(steps, steps) in (None, steps[::-1]) and steps
    }
    if not doubted:
        return
    first = next(iter(doubted.values()))
    names = [name for name, steps in doubted.items() if (steps[0], steps[-1]) == (first[0], first[-1])]
    why = "The words run the other way" if spelled[first] else "The words do not say which end is the better"
    message = phrase(
        "In {}, “{}” counts as the top and “{}” as the bottom. {}. The direction decides the top boxes, and what to "
        "fix first.",
        listing(each_named(names), 6),
        shorten(first[-1], 40),
        shorten(first[0], 40),
        why,
    )
    title = phrase("{} may be upside down", listing(each_named(names), 2))
    remedy = Remedy(f"Reverse {verb(names, 'it', 'them')}", {"orders": {name: doubted[name][::-1] for name in names}})
    severity: Severity = "warning" if spelled[first] and target in names else "note"
    yield Finding("scale_direction", severity, title, message, tuple(names), {}, remedy)
