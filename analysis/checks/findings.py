"""Run the checks."""

from collections.abc import Iterable

from ..importance.assessment import Assessment, assessment
from ..modelling.leaf_size import recommended_leaf, with_leaf_size
from ..running.run import Run
from ..study.settings import SCORING, SPLIT, VERDICTS
from ..study.study import Study, result
from ..verdicts.tiers import verdicts
from .better_model import better_model
from .codes import check_codes
from .comments import check_comments
from .direction import check_direction
from .drift import check_drift
from .entities import check_entities
from .finding import Finding
from .fit import check_imbalance, check_overfit, check_skill, check_split_skill, may_overfit
from .joins import check_joins
from .leaks import check_leaks
from .likely_at_risk import check_likely_at_risk
from .model_and_data import check_reading, check_refitted, model_findings
from .moving_together import check_halo
from .parent_rows import check_parent_rows
from .repeated_rows import check_duplicates, check_made_rows
from .rows_and_columns import check_identifiers, check_likely_codes, check_rare_levels, check_sample_size
from .target import check_scale, check_set_aside, check_task, check_wild_values
from .time_at_risk import check_time_at_risk
from .unrecorded import check_unrecorded
from .weights import check_weights

TABLE_CHECKS = (
    check_parent_rows,
    check_joins,
    check_codes,
    check_direction,
    check_likely_at_risk,
    check_time_at_risk,
    check_wild_values,
    check_leaks,
    check_scale,
    check_weights,
    check_entities,
    check_drift,
    check_unrecorded,
    check_duplicates,
    check_made_rows,
    check_sample_size,
    check_set_aside,
    check_comments,
    check_identifiers,
    check_likely_codes,
    check_rare_levels,
)

# The others are about how our own models learn and are tested.
CHECKS_FOR_A_MODEL = (check_reading, check_wild_values, check_weights, check_sample_size, check_set_aside)


@result(*SPLIT)
def table_findings(study: Study, run: Run) -> tuple[Finding, ...]:
    """Those that need no model."""
    found: list[Finding] = []
    checks = CHECKS_FOR_A_MODEL if study.settings.fitted else TABLE_CHECKS
    for index, check in enumerate(checks):
        stage = run.nth(index, len(checks))
        stage.step(0.0, "Checking the table")
        found += check(study, stage)
    # These follow from the gaps, and their remedies would hide the cause.
    symptoms = ("repeated_entity", "duplicate_rows") if any(each.code == "parent_rows" for each in found) else ()
    return warnings_first(each for each in found if each.code not in symptoms)


def fit_findings(study: Study, assessed: Assessment, recommended: int | None) -> tuple[Finding, ...]:
    """Those that one fit shows."""
    return warnings_first(
        [*check_split_skill(assessed), *check_overfit(study, assessed, recommended), *check_imbalance(study)]
    )


@result(*SCORING, *VERDICTS)
def all_findings(study: Study, run: Run) -> tuple[Finding, ...]:
    if study.settings.fitted:
        verdicts(study, run.part(0, 0.5))
        about_table = table_findings(study, run.part(0.5, 0.52))
        return warnings_first([*model_checks(study, run.part(0.52, 1)), *about_table, *check_imbalance(study)])
    judged = verdicts(study, run.part(0, 0.8))
    about_table = table_findings(study, run.part(0.8, 0.85))
    overfit = _overfit(with_leaf_size(study, run), run.part(0.85, 0.97))
    # Any model beats a forest that memorises, and the cure for that is its leaf size.
    better = () if any(finding.remedy for finding in overfit) else better_model(study, run.part(0.97, 1))
    return warnings_first(
        [
            *check_refitted(study),
            *check_skill(judged),
            *check_task(study),
            *about_table,
            *check_halo(study),
            *overfit,
            *better,
            *check_imbalance(study),
        ]
    )


@result(*VERDICTS)
def model_checks(study: Study, run: Run) -> tuple[Finding, ...]:
    """Of a user's fitted model."""
    verdicts(study, run.part(0, 0.3))
    return warnings_first(model_findings(study, run.part(0.3, 1)))


def _overfit(study: Study, run: Run) -> list[Finding]:
    """Each step is slower than the one before, and is taken only if it could matter."""
    if not may_overfit(study, run.part(0, 0.3)):
        return []
    assessed = assessment(study, run.part(0.3, 0.8))
    if not list(check_overfit(study, assessed, None)):
        return []
    return list(check_overfit(study, assessed, recommended_leaf(study, run.part(0.8, 1))))


def warnings_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.severity != "warning"))
