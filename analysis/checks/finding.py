"""What a check reports."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Severity = Literal["warning", "note"]


@dataclass(frozen=True)
class Remedy:
    """A change of settings. Names in `exclude` and `include` add to those already there."""

    label: str
    changes: dict[str, Any]


@dataclass(frozen=True)
class Finding:
    """`message` holds the evidence in words, and `evidence` the figures behind it. Texts may be phrases."""

    code: str
    severity: Severity
    title: str
    message: str
    columns: tuple[str, ...] = ()
    evidence: dict[str, float] = field(default_factory=dict)
    remedy: Remedy | None = None
    # How to say that all is as it should be.
    acceptance: Remedy | None = None

    def worded(self, fill: Callable[[str], str]) -> "Finding":
        remedy = self.remedy and replace(self.remedy, label=fill(self.remedy.label))
        return replace(self, title=fill(self.title), message=fill(self.message), remedy=remedy)

    def to_dict(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "severity": self.severity,
            "columns": list(self.columns),
            "message": str(self.message),
            "evidence": {name: float(value) for name, value in self.evidence.items()},
            "remedy": self.remedy and str(self.remedy.label),
        }
