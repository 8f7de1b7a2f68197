"""Which questions a study's report asks, and their answers."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from ..errors import InputError
from ..running.run import Run
from ..stats.sample import ANSWERS
from ..study.own_model.with_model import of_the_rows
from ..study.study import Result, Study, result
from ..tables import Table
from ..text import shorten
from ..verdicts.effects import check_subject
from .changes.change import Change, between_periods, between_tables
from .changes.periods import Stacked, period_rows
from .enough import ShortList, short_list, with_all_drivers
from .groups.who import Groups, groups
from .interactions import Interactions, interactions
from .levers.lever import Lever, check_lever, what_if
from .scores.score_check import ScoreCheck, score_check
from .segments import Segments, interactions_with, segment_rows, segments

Topic = Literal["segments", "interactions", "short_list", "change", "who", "score_check", "lever"]


class Unanswered(NamedTuple):
    why: str


Answer = Segments | Interactions | ShortList | Change | Groups | ScoreCheck | Lever | Unanswered


class Question(NamedTuple):
    """Its answer is `attempt(study, run, *args)`."""

    topic: Topic
    study: Study
    args: tuple[Hashable, ...]


@result(*ANSWERS)
def attempt(study: Study, run: Run, compute: Result[Any], *args: Hashable) -> Any:
    """A question that no longer fits the study must not hold up the rest of its report."""
    try:
        return compute(study, run, *args)
    except InputError as error:
        return Unanswered(str(error))


@result()
def _earlier_file_missing(study: Study, run: Run, name: str) -> Change:
    raise InputError(f"The study compares with {name}, and holds none of its rows. Give that file again.")


def about_segments(study: Study, by: str) -> Question:
    return Question("segments", study, (segments, by))


def about_interactions(study: Study) -> Question:
    by = study.settings.segment_by
    return Question("interactions", of_the_rows(study), (interactions,) if by is None else (interactions_with, by))


def about_short_list(study: Study) -> Question:
    return Question("short_list", with_all_drivers(study), (short_list,))


def about_periods(study: Study, by: str, periods: tuple[str, ...]) -> Question:
    return Question("change", of_the_rows(study), (between_periods, by, periods))


def about_tables(study: Study, earlier: Table) -> Question:
    names = shorten(earlier.name, 40), shorten(study.table.name, 40)
    if names[0] == names[1] or Table.name in names:
        names = "the earlier table", "the later table"
    return Question("change", replace(of_the_rows(study), table=Stacked(earlier, study.table)), (between_tables, names))


def about_scores(study: Study) -> Question:
    return Question("score_check", study, (score_check,))


def about_who(study: Study) -> Question:
    return Question("who", of_the_rows(study), (groups,))


def about_lever(study: Study) -> Question:
    """A column that the short list spared may still be one to hold equal."""
    settings = study.settings
    return Question(
        "lever",
        of_the_rows(with_all_drivers(study)),
        (what_if, settings.lever, settings.after_lever, settings.lever_reference),
    )


def asked(study: Study, earlier: Table | None = None) -> list[Question]:
    """Those that are in the report."""
    settings, questions = study.settings, []
    if settings.segment_by is not None:
        questions.append(about_segments(study, settings.segment_by))
    if settings.follow_up or settings.interactions:
        questions.append(about_interactions(study))
    if settings.follow_up or settings.short_list:
        questions.append(about_short_list(study))
    if settings.period_by is not None:
        questions.append(about_periods(study, settings.period_by, settings.periods))
    elif settings.earlier_file is not None:
        missing = Question("change", study, (_earlier_file_missing, settings.earlier_file))
        questions.append(missing if earlier is None else about_tables(study, earlier))
    if settings.who:
        questions += [about_who(study), about_scores(study)]
    if settings.lever is not None:
        questions.append(about_lever(study))
    return questions


def with_follow_up(study: Study, topic: Topic, wanted: bool) -> Study:
    """Put one of the two that `follow_up` stands for in the report, or take it out."""
    settings = study.settings
    chosen = {key: settings.follow_up or getattr(settings, key) for key in ("interactions", "short_list")}
    chosen[topic] = wanted
    both = all(chosen.values())
    return study.changed(follow_up=both, **{key: value and not both for key, value in chosen.items()})


def compared_with(study: Study, earlier: Table) -> Study:
    return study.changed(earlier_file=earlier.name, period_by=None, periods=())


def answers_of(study: Study, run: Run, earlier: Table | None = None) -> dict[Topic, Answer]:
    questions = asked(study, earlier)
    return {
        topic: attempt(about, run.nth(at, len(questions)), *args) for at, (topic, about, args) in enumerate(questions)
    }


def check_questions(study: Study, run: Run, earlier: Table | None = None) -> None:
    """For a program or the command, where a question that cannot be answered is an error."""
    settings = study.settings
    for name in settings.effects_for:
        check_subject(study, name)
    if settings.segment_by is not None:
        segment_rows(study, run, settings.segment_by)
    if settings.period_by is not None:
        period_rows(study, settings.period_by, settings.periods)
    elif settings.periods:
        raise InputError("Periods need a column that tells them. Name it with period_by (--period-by).")
    if settings.lever is not None:
        check_lever(of_the_rows(study), run, settings.lever, settings.after_lever, settings.lever_reference)
    elif settings.after_lever or settings.lever_reference is not None:
        raise InputError("after_lever and lever_reference need a lever. Name it with lever (--lever).")
    if earlier is not None:
        if settings.period_by is not None:
            raise InputError("Compare with an earlier table or between two periods, not both.")
        _, about, args = about_tables(study, earlier)
        if isinstance(answer := attempt(about, run, *args), Unanswered):
            raise InputError(answer.why)
