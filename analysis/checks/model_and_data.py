"""Where a fitted model and the rows part, and whether these rows can judge it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..modelling.as_it_is import Levelled, guessed_codes, own_predictor, own_problem, scored_model
from ..modelling.fitting import FittedSplit, over_refits
from ..modelling.leaf_size import with_leaf_size
from ..phrases import each_named, named, phrase
from ..running.run import Run
from ..stats.sample import clusters_of
from ..stats.standard_error import mean_with_error
from ..study.column_edits import with_columns
from ..study.dataset import dataset
from ..study.identifiers import identifying_columns
from ..study.own_model.fitted_model import RAW_SCORES
from ..study.own_model.model_inputs import fitted_of, model_inputs
from ..study.own_model.with_model import of_the_rows, on_the_same_columns, on_training_rows
from ..study.study import Study
from ..tables import column_kind
from ..tables.values.cells import clean_text, text_of
from ..text import listing, number, percent, quantity
from ..verdicts.resampling import sways
from ..verdicts.tiers import verdicts
from ..verdicts.verdict import TIER_LABELS, Verdicts
from .finding import Finding, Severity
from .leaks import check_leaks

# Of the variation in the model's predictions: what it leans on has a hand in this much, and what it ignores in less.
LEANS = 0.01
# Our own model, which the user's is held against, gets at most this many rows.
OWN_ROWS, OWN_REFITS = 10_000, 3
# Of our model's error. More training rows seldom bring it down to the first. They often do to the second, which so
# counts only where the outcomes go further than the model says, and only as a note.
MEMORISED_ERROR, SUSPECT_ERROR, TIMID_CHANCE = 0.4, 0.87, 0.01
# Where ours has this much skill, a model with far less error may just suit the outcome better.
NOTHING_TO_MEMORISE = 0.9
SHARED_ROWS, STRANGE_LEVELS = 0.2, 0.05
LEAK_ADVICE = "The model leans on that. If it is known only after the outcome, train the model without it."


def model_findings(study: Study, run: Run) -> Iterator[Finding]:
    judged, sway = verdicts(study, run), sways(study, run.part(0, 0.05))
    yield from _check_skill(study, judged)
    # To leave a leak out of the ranking would not take it out of the model.
    leaks = check_leaks(study, run.part(0.05, 0.05), LEAK_ADVICE)
    yield from (replace(leak, remedy=None) for leak in leaks if max(sway[name] for name in leak.columns) >= LEANS)
    yield from _check_identifiers(study, sway)
    # Rows that are too few, or too odd, for our own model can still be asked of the user's.
    with suppress(InputError):
        yield from check_training_rows(study, run.part(0.05, 0.3, "Fitting our own model"), judged)
    with suppress(InputError):
        yield from _check_ignored(study, run.part(0.3, 1, "Fitting our own model"), judged, sway)


def check_reading(study: Study, run: Run) -> Iterator[Finding]:
    """What had to be assumed, or could not be matched, to give the model these rows."""
    inputs, target = model_inputs(study), study.settings.target
    if codes := guessed_codes(study):
        pairs = listing([f"{code} as “{name}”" for code, name in codes.items()], 8)
        message = phrase(
            "The model knows its classes only as numbers, which are taken so: {}. If it was trained on another "
            "coding, write that coding in {}.",
            pairs,
            named(target),
        )
        yield Finding("class_codes", "note", "The model's classes are matched to the labels", message, (target,))
    if isinstance((model := fitted_of(study.settings)).inputs, int):
        message = phrase(
            "The model knows its columns only by position, and gets them in the table's order: {}. If it was trained "
            "on another order, put the table in that one.",
            listing(each_named(inputs.names), 12),
        )
        yield Finding("by_position", "note", "The model's columns are matched by their order", message)
    if assumed := inputs.reading.assumed:
        names, has_training = tuple(inputs.names[at] for at in assumed), model.trained_on is not None
        message = phrase(
            "XGBoost before 3.1 knows the values of {} only by their places. They are taken from {} rows: for {}, {}. "
            "If its training had other values, or another order, the model reads the wrong ones. {}",
            listing(each_named(names), 6),
            "the training" if has_training else "these",
            named(names[0]),
            listing([f"“{text_of(level)}”" for level in inputs.reading.levels.get(assumed[0], ())], 8),
            "Check the order." if has_training else "Give its training rows too.",
        )
        title = "The model does not list the values of its categories"
        yield Finding("assumed_levels", "note" if has_training else "warning", title, message, names)
    for at, levels in inputs.reading.levels.items():
        name, known = inputs.names[at], {clean_text(text_of(level)) for level in levels}
        sizes = inputs.frame.iloc[:, at][study.table.frame[name].notna()].value_counts()
        strange = sizes[[size > 0 and clean_text(text_of(value)) not in known for value, size in sizes.items()]]
        if (share := strange.sum() / len(inputs.frame)) >= STRANGE_LEVELS:
            message = phrase(
                "In {} of the rows, {} is a value that the model does not know, such as “{}”, and so counts as a gap. "
                "It knows {}.",
                percent(share),
                named(name),
                text_of(strange.index[0]),
                listing([f"“{text_of(level)}”" for level in levels]),
            )
            title = phrase("The model does not know some values of {}", named(name))
            yield Finding("unknown_levels", "warning", title, message, (name,), {"share": share})
    if isinstance(scored_model(study, run), Levelled):
        problem = own_problem(study)
        outcome, rows = problem.outcome, problem.split.test
        said, seen = outcome.mean(rows, own_predictor(study).model(problem.X_test)), outcome.class_shares(rows)
        at = int((said - seen).argmax())
        message = (
            f"Its chance of “{outcome.classes[at]}” averages {percent(said[at])}, and {percent(seen[at])} of these "
            "rows are. Training on balanced classes can do that. For skill and effects, its odds are scaled to the "
            "rows' rate, which changes no row's place. Predictions for rows stay its own."
        )
        evidence = {"predicted": said[at], "observed": seen[at]}
        yield Finding("miscalibrated", "note", "The model's chances do not match the rate", message, (), evidence)


def _check_skill(study: Study, judged: Verdicts) -> Iterator[Finding]:
    if judged.has_skill:
        return
    message = phrase(
        "On these rows the model's skill is {} ({} to {}), where a constant guess scores 0, so no tiers are given. "
        "Check that it was trained to predict {}",
        *map(number, (judged.skill, judged.skill_low, judged.skill_high)),
        named(study.settings.target),
    )
    problem = own_problem(study)
    if not (outcome := problem.outcome).classes:
        sides = (own_predictor(study).model(problem.X_test), problem.y_test)
        said, seen = (quantity(outcome.in_own_units(each).mean()) for each in sides)
        message += f", in the same units: its predictions average {said}, and the rows {seen}"
    message += "."
    if not outcome.classes and len(np.unique(problem.y_test)) == 2:
        message += f" It may give raw scores and not chances. {RAW_SCORES}"
    evidence = {"skill": judged.skill, "low": judged.skill_low, "high": judged.skill_high}
    yield Finding("no_skill", "warning", "Not clearly better than a constant guess", message, (), evidence)


def _check_identifiers(study: Study, sway: dict[str, float]) -> Iterator[Finding]:
    for name in identifying_columns(study):
        values = study.table.frame[name]
        # Sentences differ in every row too, and a model may well read them.
        if name not in sway or (column_kind(values) == "text" and values.head(200).str.contains(" ").mean() > 0.5):
            continue
        how = f"it has a hand in {percent(sway[name])} of the variation in the model's predictions"
        message = phrase(
            "{} looks like an ID, yet {}. What a model learns from an ID seldom holds for new rows. If it is one, "
            "train the model without it.",
            named(name),
            how if sway[name] else "the model splits on it, and takes all of these rows for one end of its range",
        )
        title = phrase("The model leans on {}, which looks like an ID", named(name))
        severity: Severity = "note" if 0 < sway[name] < LEANS else "warning"
        yield Finding("leans_on_id", severity, title, message, (name,), {"share": sway[name]})


def _own_study(study: Study) -> Study:
    """Our default model on the same rows."""
    rows = min(len(dataset(study).rows), OWN_ROWS)
    return of_the_rows(study).changed(model="blend", max_rows=max(rows, 20), min_samples_leaf=None)


def check_training_rows(study: Study, run: Run, judged: Verdicts) -> Iterator[Finding]:
    if training := on_training_rows(study):
        shared = _shared_rows(study, training)
        if shared >= SHARED_ROWS:
            message = (
                f"{percent(shared)} of these rows are also among the training rows. On those, what it memorised "
                "counts as important. Give rows that it never saw."
            )
            title = "These rows are among those that the model was trained on"
            yield Finding("training_rows", "warning", title, message, (), {"share": shared})
        return
    if not judged.has_skill:
        return
    is_timid, error = _is_timid(study), 1 - judged.skill_low
    if not is_timid and error > MEMORISED_ERROR:
        return
    own = with_leaf_size(_own_study(on_the_same_columns(study)), run.part(0, 0.5))
    ours = max(float(np.mean(over_refits(own, run.part(0.5, 1), _skill, which=slice(OWN_REFITS)))), 0.0)
    if ours >= NOTHING_TO_MEMORISE or error > (SUSPECT_ERROR if is_timid else MEMORISED_ERROR) * (1 - ours):
        return
    message = (
        f"The model explains {percent(judged.skill)} here, and ours, with the same columns, {percent(ours)} of rows "
        "that it did not see. Either it learned from far more rows or suits them better, or these are its training "
        "rows, on which what it memorised counts as important. Give its training rows too, to settle it."
    )
    severity: Severity = "warning" if error <= MEMORISED_ERROR * (1 - ours) else "note"
    title = "These may be rows that the model was trained on"
    yield Finding("training_rows", severity, title, message, (), {"skill": judged.skill, "own_skill": ours})


def _skill(fitted: FittedSplit, run: Run) -> float:
    return fitted.problem.test_skill(fitted.model)


def _is_timid(study: Study) -> bool:
    """A model that is merely good errs as often either way. On rows that it learned, it stops short of the outcome."""
    problem = own_problem(study)
    outcome, rows, said = problem.outcome, problem.split.test, scored_model(study)(problem.X_test)
    truth = np.eye(len(outcome.classes))[problem.y_test] if outcome.classes else problem.y_test
    further = ((truth - said) * (said - outcome.mean(rows, said))).reshape(len(rows), -1).sum(axis=1)
    weights = outcome.weights_or_ones(rows)
    mean, error = mean_with_error(further, weights, clusters_of(study, rows))
    return mean > error.margin(TIMID_CHANCE)


def _shared_rows(study: Study, training: Study) -> float:
    """Beyond what rows share by chance, which is as often as a training row has its like among the others."""
    names = [*sorted(model_inputs(study).used & model_inputs(training).used), study.settings.target]
    given, learned = (
        pd.util.hash_pandas_object(frame.astype(dict.fromkeys(frame.select_dtypes("number"), float)), index=False)
        for frame in (study.table.frame[names], training.table.frame[names])
    )
    shared, by_chance = given.isin(learned).mean(), learned.duplicated(keep=False).mean()
    return float(shared) if shared - by_chance >= SHARED_ROWS else 0.0


def _check_ignored(study: Study, run: Run, judged: Verdicts, sway: dict[str, float]) -> Iterator[Finding]:
    """A likely leak is rightly ignored, and would hide the real drivers from our own model too."""
    own = _own_study(study)
    leaks = {name for finding in check_leaks(own, run.part(0, 0.1)) for name in finding.columns}
    leaks -= {name for name in leaks if sway.get(name, 0) >= LEANS}
    if not set(dataset(own).real_columns) - leaks:
        return
    ours = verdicts(with_columns(own, dict.fromkeys(leaks, False)), run.part(0.1, 1))
    tiered = {
        v.columns[0] for v in (*judged.ranking, *judged.members.values()) if v.tier != "none" and not v.columns[1:]
    }
    heeded = tiered | {name for name in sway if sway[name] >= LEANS}
    for verdict in (each for each in ours.leading if each.tier in ("high", "medium") and each.confirmed):
        name = verdict.confirmed[0]
        if not heeded.isdisjoint([name, *ours.twins.get(name, ())]):
            continue
        message = phrase(
            "In our own verdict on these rows, {} {} a {} driver, with {} of what is explained, but {}.",
            named(name),
            "leads" if verdict.columns[1:] else "is",
            TIER_LABELS[verdict.tier],
            percent(verdict.share),
            "the model's predictions hardly move with it"
            if name in model_inputs(study).names
            else "the model does not read it",
        )
        if relatives := [other for other in verdict.columns if other in heeded]:
            message += phrase(" It goes by the related {} instead.", listing(each_named(relatives), 3))
        severity: Severity = "warning" if verdict.tier == "high" and not relatives else "note"
        title = phrase("The model ignores {}", named(name))
        yield Finding("ignored_driver", severity, title, message, (name,), {"share": verdict.share})


def check_refitted(study: Study) -> Iterator[Finding]:
    """For `analyze`, which takes only the kind of model and its parameters."""
    if getattr(model := study.settings.model, "was_fitted", False):
        message = (
            f"{model.name} came fitted, but analyze() refits copies of it on this table, so the report says what "
            "drives the target and not what your model relies on. For that, call explain(model, frame, target)."
        )
        yield Finding("refitted", "warning", "The model was refitted", message)
