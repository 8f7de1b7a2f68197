"""A study's answer: the ranking, the findings and what they rest on."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from .checks.finding import Finding
from .explore.opposites import Opposite
from .explore.questions import check_questions, compared_with
from .report.briefing import Briefing
from .report.curves import Curve
from .report.explore.entries import answer_entries, opposite_entry
from .report.reasons import UNMEASURED, reason
from .running.run import QUIET, Run
from .study.dataset import dataset
from .study.migration import FORMAT_1_NAMES, from_format_1
from .study.prepared import rows_seen
from .study.settings import Settings
from .study.starting import validated, with_task_of_metric
from .study.study import Study
from .tables import Table, refreshed, table_from_frame
from .verdicts.tiers import Verdict, Verdicts


@dataclass(frozen=True)
class Report:
    """What `analyze` returns. `to_dict()` and `frame()` are its lasting interface."""

    briefing: Briefing

    @property
    def study(self) -> Study:
        return self.briefing.study

    @property
    def verdicts(self) -> Verdicts:
        return self.briefing.verdicts

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.briefing.evidence.findings

    def to_dict(self) -> dict[str, Any]:
        """The strict JSON that `whatmatters report --json` prints."""
        data, judged = dataset(self.study), self.verdicts
        rows, settings = rows_seen(self.study), self.study.settings.to_dict()
        return {
            "target": self.study.settings.target,
            "task": data.outcome.task,
            "model": settings["model"],
            "target_scale": data.outcome.scale,
            "rows": rows,
            "sampled_from": data.available_rows if rows < data.available_rows else None,
            "metric": data.skill_metric.key,
            "skill": {"value": judged.skill, "low": judged.skill_low, "high": judged.skill_high},
            "skill_ahead": judged.skill_ahead,
            "headline": self.briefing.headline,
            "min_samples_leaf": judged.leaf,
            "excluded": dict(data.excluded),
            "findings": [finding.to_dict() for finding in self.findings],
            "ranking": self.ranking(),
            **answer_entries(self.briefing.answers, self.briefing.voice, _entry),
            "settings": settings,
        }

    def ranking(self) -> list[dict[str, Any]]:
        briefing, judged = self.briefing, self.verdicts
        notes = {note.family.name: note.why for note in briefing.evidence.families}
        effects = {
            name: _effect(briefing.evidence.effects[name].column, curve, briefing.opposites.get(name))
            for name, curve in briefing.curves_by_driver.items()
        }
        return [
            {
                **_entry(verdict),
                "note": notes.get(verdict.name) if verdict.measured else UNMEASURED,
                "reason": reason(verdict, briefing.names) or None,
                "members": [_measured(member) for member in judged.members_of(verdict)],
                "effect": effects.get(verdict.name),
            }
            for verdict in judged.ranking
        ]

    def frame(self) -> pd.DataFrame:
        """The ranking as a table, strongest first."""
        curves = self.briefing.curves_by_driver
        rows = [
            {**_entry(v), "own": v.own.value, "effect": curves[v.name].sentence if v.name in curves else None}
            for v in self.verdicts.ranking
        ]
        return pd.DataFrame(rows)

    def __repr__(self) -> str:
        shown = ["name", "tier", "share", "importance", "low", "high", "own", "held"]
        return self.frame()[shown].to_string(index=False, float_format="{:z.3f}".format)


def _measured(verdict: Verdict) -> dict[str, Any]:
    """What a family's member has too."""
    figures = {key: getattr(verdict, key) for key in ("importance", "low", "high", "tier", "held", "measured")}
    return {"name": verdict.name, "columns": list(verdict.columns), **figures, "unstable": verdict.unstable}


def _entry(verdict: Verdict) -> dict[str, Any]:
    return {
        **_measured(verdict),
        **{key: getattr(verdict, key) for key in ("share", "share_low", "share_high")},
        "own": verdict.own._asdict(),
        "stands_in_for": list(verdict.stands_in_for),
        "why_not": verdict.why_not,
        "carried_by": list(verdict.carried_by),
        "at_most": verdict.at_most if verdict.why_not else None,
    }


def _effect(column: str, curve: Curve, opposite: Opposite | None) -> dict[str, Any]:
    return {
        "column": column,
        "sentence": curve.sentence,
        "bands": curve.table().to_dict("records"),
        "opposite": opposite and opposite_entry(opposite),
    }


def report_of(study: Study, run: Run = QUIET, earlier: Table | None = None) -> Report:
    check_questions(validated(study), run.part(0, 0), earlier)
    return Report(Briefing.of(compared_with(study, earlier) if earlier else study, run, earlier))


def _table(frame: pd.DataFrame | Table) -> Table:
    return refreshed(frame) if isinstance(frame, Table) else table_from_frame(frame)


def analyze(
    frame: pd.DataFrame | Table,
    target: str,
    *,
    compare_with: pd.DataFrame | Table | None = None,
    cluster: str | None = None,
    **settings: Any,
) -> Report:
    """Rank what drives `target`, with intervals, tiers and findings.

    Args:
        frame: A DataFrame, which is not changed, or what `read_table` returned.
        target: The column to explain.
        compare_with: An earlier table with the same target, to say what changed since.
        cluster: The address of a Dask scheduler to send the refits, and so the data, to.
        **settings: Such as `exclude`, `group_by`, `time_by`, `min_samples_leaf` and `seed`. docs/api.md
            lists them all.

    Raises:
        InputError: The table or a setting cannot be used. The message says what to change.
    """
    table, earlier = _table(frame), None if compare_with is None else _table(compare_with)
    settings["target"] = target
    # A script that release 1.0 exported names exactly these.
    if settings.keys() == FORMAT_1_NAMES:
        settings = from_format_1(settings)
    return report_of(with_task_of_metric(Study(table, Settings.from_dict(settings))), Run(cluster=cluster), earlier)
