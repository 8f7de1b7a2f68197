"""The results that a report rests on. Titles and display names do not touch them."""

from dataclasses import dataclass

from ..checks.finding import Finding
from ..checks.findings import all_findings
from ..collinearity.families import FamilyNote, family_notes
from ..explore.opposites import Opposite, opposites
from ..running.run import Run
from ..stats.sample import ANSWERS
from ..study.settings import SCORING
from ..study.study import Study, result
from ..verdicts.effects import Effect, effects
from ..verdicts.ratings import Ratings, ratings
from ..verdicts.tiers import verdicts
from ..verdicts.verdict import Verdicts


@dataclass(frozen=True)
class Evidence:
    verdicts: Verdicts
    findings: tuple[Finding, ...]
    effects: dict[str, Effect]
    families: tuple[FamilyNote, ...]
    ratings: Ratings
    opposites: dict[str, Opposite]


@result(*SCORING, *ANSWERS)
def evidence(study: Study, run: Run) -> Evidence:
    findings = all_findings(study, run.part(0, 0.95))
    found = effects(study, run.part(0.95, 1))
    done = run.part(1, 1)
    return Evidence(
        verdicts(study, done), findings, found, family_notes(study, done), ratings(study, done), opposites(study, done)
    )
