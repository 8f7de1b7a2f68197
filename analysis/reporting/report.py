"""A study's answer: the ranking, the findings and what they rest on."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..checks.finding import Finding
from ..checks.findings import all_findings
from ..collinearity.families import family_notes
from ..running.run import QUIET, Run
from ..study.dataset import dataset
from ..study.migration import FORMAT_1_NAMES, from_format_1
from ..study.prepared import rows_seen
from ..study.settings import Settings
from ..study.starting import validated
from ..study.study import Study
from ..tables import Table, refreshed, table_from_frame
from ..verdicts.tiers import Verdict, Verdicts, verdicts


@dataclass(frozen=True)
class Report:
    """What `analyze` returns. `to_dict()` and `frame()` are its lasting interface."""

    study: Study
    verdicts: Verdicts
    findings: tuple[Finding, ...]

    def to_dict(self) -> dict[str, Any]:
        """The strict JSON that `whatmatters report --json` prints."""
        data, judged = dataset(self.study), self.verdicts
        rows, settings = rows_seen(self.study), self.study.settings.to_dict()
        notes = {note.family.name: note.why for note in family_notes(self.study)}
        return {
            "target": self.study.settings.target,
            "task": data.outcome.task,
            "model": settings["model"],
            "target_scale": data.outcome.scale,
            "rows": rows,
            "sampled_from": data.available_rows if rows < data.available_rows else None,
            "metric": data.skill_metric.key,
            "skill": {"value": judged.skill, "low": judged.skill_low, "high": judged.skill_high},
            "min_samples_leaf": judged.leaf,
            "excluded": dict(data.excluded),
            "findings": [finding.to_dict() for finding in self.findings],
            "ranking": [
                {
                    **_entry(verdict),
                    "note": notes.get(verdict.name) if verdict.measured else UNMEASURED,
                    "members": [_entry(judged.members[c]) for c in verdict.columns if c in judged.members],
                }
                for verdict in judged.ranking
            ],
            "settings": settings,
        }

    def frame(self) -> pd.DataFrame:
        """The ranking as a table, strongest first."""
        return pd.DataFrame([_entry(verdict) for verdict in self.verdicts.ranking])

    def __repr__(self) -> str:
        return self.frame().drop(columns="columns").to_string(index=False)


UNMEASURED = "Cannot be measured on this split: in the held-out rows it is constant, or beyond the training range."


def _entry(verdict: Verdict) -> dict[str, Any]:
    return {**vars(verdict), "columns": list(verdict.columns), "unstable": verdict.unstable}


def report_of(study: Study, run: Run = QUIET) -> Report:
    findings = all_findings(validated(study), run)
    return Report(study, verdicts(study), findings)


def analyze(frame: pd.DataFrame | Table, target: str, *, cluster: str | None = None, **settings: Any) -> Report:
    """Rank what drives `target`, with intervals, tiers and findings.

    Args:
        frame: A DataFrame, which is not changed, or what `read_table` returned.
        target: The column to explain.
        cluster: The address of a Dask scheduler to send the refits, and so the data, to.
        **settings: Such as `exclude`, `group_by`, `time_by`, `min_samples_leaf` and `seed`. docs/api.md
            lists them all.

    Raises:
        InputError: The table or a setting cannot be used. The message says what to change.
    """
    table = refreshed(frame) if isinstance(frame, Table) else table_from_frame(frame)
    settings["target"] = target
    # A script that release 1.0 exported names exactly these.
    if settings.keys() == FORMAT_1_NAMES:
        settings = from_format_1(settings)
    return report_of(Study(table, Settings.from_dict(settings)), Run(cluster=cluster))
