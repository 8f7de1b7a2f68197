"""A study's answer: the ranking, the findings and what they rest on."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from .checks.finding import Finding
from .errors import InputError
from .explore.questions import check_questions, compared_with
from .modelling.adapters import fitted_model
from .report.briefing import Briefing
from .report.render.files import read_template, write_all
from .report.render.row_frames import contributions_frame, scores_frame
from .report.sections.contents import json_of
from .report.sections.ranking import verdict_entry
from .running.run import QUIET, Run
from .study.column_edits import with_parents_together
from .study.columns import check_names, with_named_columns
from .study.migration import FORMAT_1_NAMES, from_format_1
from .study.own_model.estimator import Estimator
from .study.own_model.with_model import with_model, with_model_and_its_target, with_training_rows
from .study.related.joining import joined
from .study.settings import Settings
from .study.starting import first_study, validated, with_task_of_metric
from .study.study import Study
from .tables import Table, refreshed, table_from_frame
from .tables.frames import counted
from .tables.join_records import Join
from .verdicts.verdict import Verdicts

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True)
class Report:
    """What `analyze` and `explain` return. `to_dict()` and `frame()` are its lasting interface."""

    briefing: Briefing
    index: pd.Index | None = field(default=None, compare=False)

    @property
    def study(self) -> Study:
        return self.briefing.study

    @property
    def verdicts(self) -> Verdicts:
        return self.briefing.verdicts

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.briefing.own_findings

    def to_dict(self) -> dict[str, Any]:
        """The strict JSON that `whatmatters report --json` prints."""
        return json_of(self.briefing)

    def ranking(self) -> list[dict[str, Any]]:
        return self.to_dict()["ranking"]

    def frame(self) -> pd.DataFrame:
        """The ranking as a table, strongest first."""
        curves = self.briefing.curves_by_driver
        rows = [
            {**verdict_entry(v), "own": v.own.value, "effect": curves[v.name].sentence if v.name in curves else None}
            for v in self.verdicts.ranking
        ]
        return pd.DataFrame(rows)

    def contributions(self, frame: pd.DataFrame | Table | None = None) -> pd.DataFrame:
        """A column for each driver, and "baseline". Each row sums to its prediction.

        Without `frame`, these are the table's own rows, each from a model that did not see it.
        """
        return self._of_rows(contributions_frame, frame)

    def score(self, frame: pd.DataFrame | Table | None = None) -> pd.DataFrame:
        """Each row's "prediction", and "reason_1" to "reason_3" in words. `frame` is as for `contributions`."""
        return self._of_rows(scores_frame, frame)

    def _of_rows(self, made: Callable[[Briefing, Table | None], pd.DataFrame], frame: Any) -> pd.DataFrame:
        found = made(self.briefing, None if frame is None else _table(frame))
        index = self.index if frame is None else _index(frame)
        return found if index is None else found.set_axis(index)

    def figures(self) -> dict[str, "Figure"]:
        """Each chart as a Plotly figure, by name. The first is "tiers"."""
        from .report.render.notebook import plotly_figures

        return plotly_figures(self.briefing)

    def save(self, folder: str | PathLike[str], template: str | PathLike[str] | None = None) -> list[Path]:
        """Write the deck, HTML, workbook, script and study. `template` is a company's PowerPoint file."""
        briefing = self.briefing if template is None else replace(self.briefing, template=read_template(Path(template)))
        return write_all(briefing, Path(folder).expanduser())

    def _repr_html_(self) -> str:
        from .report.render.notebook import notebook_html

        return notebook_html(self.briefing)

    def __repr__(self) -> str:
        shown = ["name", "tier", "share", "importance", "low", "high", "own", "held"]
        return self.frame()[shown].to_string(index=False, float_format="{:z.3f}".format)


def report_of(study: Study, run: Run = QUIET, earlier: Table | None = None) -> Report:
    check_questions(validated(study), run.part(0, 0), earlier)
    return Report(Briefing.of(compared_with(study, earlier) if earlier else study, run, earlier))


def _table(frame: pd.DataFrame | Table) -> Table:
    return refreshed(frame) if isinstance(frame, Table) else table_from_frame(frame)


def _index(frame: Any) -> pd.Index | None:
    given = frame.frame if isinstance(frame, Table) else frame
    return given.index if isinstance(given, pd.DataFrame) else None


def _asked(join: Any) -> tuple[Table, Join]:
    choices = dict(join) if isinstance(join, dict) else {"table": join}
    if "table" not in choices:
        raise InputError('Give a join as a table, or as a dict such as {"table": lines, "on": "order_id"}.')
    return _table(choices.pop("table")), Join.from_dict(choices)


def analyze(
    frame: pd.DataFrame | Table,
    target: str,
    *,
    counts: str | None = None,
    join: Any = (),
    compare_with: pd.DataFrame | Table | None = None,
    cluster: str | None = None,
    **settings: Any,
) -> Report:
    """Rank what drives `target`, with intervals, tiers and findings.

    Args:
        frame: A pandas, Polars or Arrow table, which is not changed, or what `read_table` returned.
        target: The column to explain.
        counts: In a cross-table, the column that says how many rows each line stands for.
        join: Related tables whose columns to add. Each is a table, or a dict of "table" and choices such as "on" and
            "cutoff", which docs/related-tables.md lists.
        compare_with: An earlier table with the same target, to say what changed since.
        cluster: The address of a Dask scheduler to send the refits, and so the data, to.
        **settings: Such as `exclude`, `group_by`, `time_by`, `min_samples_leaf` and `seed`. docs/api.md
            lists them all.

    Raises:
        InputError: The table or a setting cannot be used. The message says what to change.
    """
    table, earlier = (
        each if each is None or counts is None else counted(_table(each), counts) for each in (frame, compare_with)
    )
    study, earlier = _study(table, target, join, earlier, settings)
    study = with_task_of_metric(_for_its_estimator(study, frame))
    return replace(report_of(study, Run(cluster=cluster), earlier), index=_index(table))


def explain(
    model: Any,
    frame: pd.DataFrame | Table,
    target: str,
    *,
    trained_on: pd.DataFrame | Table | None = None,
    join: Any = (),
    compare_with: pd.DataFrame | Table | None = None,
    cluster: str | None = None,
    **settings: Any,
) -> Report:
    """Rank what a fitted model relies on to predict `target`. It is never refitted.

    Args:
        model: A scikit-learn estimator or pipeline, a LightGBM, XGBoost or CatBoost model, or the path of a LightGBM
            or XGBoost file.
        frame: Rows that the model was not trained on, with its columns as it learned them, and the target.
        target: The column that the model predicts.
        trained_on: Its training rows, to set its importances there against those on `frame`.
        **settings: As for `analyze`, and so are the other arguments.

    Raises:
        InputError: The model, the table or a setting cannot be used. The message says what to change.
    """
    fitted = fitted_model(model)
    study, earlier = _study(frame, target, join, compare_with, settings)
    study = with_model(study, fitted)
    if trained_on is not None:
        study = with_training_rows(study, _table(trained_on))
    return replace(report_of(study, Run(cluster=cluster), earlier), index=_index(frame))


def open_dashboard(
    frame: pd.DataFrame | Table,
    target: str | None = None,
    model: Any = None,
    *,
    trained_on: pd.DataFrame | Table | None = None,
) -> str:
    """Serve the dashboard on this machine, with the table open, and give its address.

    In a notebook this returns at once. A script waits here until Ctrl-C. `model` and `trained_on` are as for `explain`.
    """
    table = _table(frame)
    study = first_study(table) if target is None else _study(table, target, (), None, {})[0]
    if model is not None:
        study = (with_model_and_its_target if target is None else with_model)(study, fitted_model(model))
        study = with_training_rows(study, None if trained_on is None else _table(trained_on))
    elif trained_on is not None:
        raise InputError("Training rows are those of a fitted model. Give that too, as model.")
    study = validated(study)
    # The one way from here to the dashboard. It is taken only now, so that all else runs without Streamlit.
    from ..components.server.from_python import serve

    return serve(study)


def _for_its_estimator(study: Study, frame: Any) -> Study:
    """A pipeline's columns must be there, and it may choose others by their type in the user's frame."""
    if not isinstance(estimator := study.settings.model, Estimator) or not estimator.by_name:
        return study
    check_names(study, f"the {estimator.name}", estimator.named)
    given = frame.select_dtypes("category") if isinstance(frame, pd.DataFrame) else ()
    return study.changed(model=replace(estimator, categories=tuple(map(str, given))))


def _study(
    frame: Any, target: str, join: Any, compare_with: Any, settings: dict[str, Any]
) -> tuple[Study, Table | None]:
    table = joined(
        _table(frame), [*map(_asked, join if isinstance(join, list | tuple) else [join] * (join is not None))]
    )
    earlier = None if compare_with is None else _table(compare_with)
    settings["target"] = target
    # A script that release 1.0 exported names exactly these.
    if settings.keys() == FORMAT_1_NAMES:
        settings = from_format_1(settings)
    chosen = Settings.from_dict(settings)
    table, earlier = with_named_columns(table, chosen), earlier and with_named_columns(earlier, chosen)
    return with_parents_together(Study(table, chosen), settings), earlier
