"""Run the checks."""

from collections.abc import Iterable

from ..importance.assessment import Assessment, assessment
from ..modelling.leaf_size import recommended_leaf, with_leaf_size
from ..running.run import Run
from ..study.settings import SCORING, SPLIT, VERDICTS
from ..study.study import Study, result
from ..verdicts.tiers import verdicts
from .finding import Finding
from .fit import check_imbalance, check_overfit, check_skill, check_split_skill
from .leaks import check_leaks
from .rows_and_columns import check_duplicates, check_identifiers, check_rare_levels, check_sample_size, check_target
from .structure import check_drift, check_entities

TABLE_CHECKS = (
    check_leaks,
    check_entities,
    check_drift,
    check_duplicates,
    check_sample_size,
    check_target,
    check_identifiers,
    check_rare_levels,
)


@result(*SPLIT)
def table_findings(study: Study, run: Run) -> tuple[Finding, ...]:
    """Those that need no forest."""
    found: list[Finding] = []
    for index, check in enumerate(TABLE_CHECKS):
        stage = run.part(index / len(TABLE_CHECKS), (index + 1) / len(TABLE_CHECKS))
        stage.step(0.0, "Checking the table")
        found += check(study, stage)
    return warnings_first(found)


def fit_findings(study: Study, assessed: Assessment, recommended: int | None) -> tuple[Finding, ...]:
    """Those that one forest shows."""
    return warnings_first(
        [*check_split_skill(assessed), *check_overfit(assessed, recommended), *check_imbalance(study)]
    )


@result(*SCORING, *VERDICTS)
def all_findings(study: Study, run: Run) -> tuple[Finding, ...]:
    judged = verdicts(study, run.part(0, 0.8))
    about_table = table_findings(study, run.part(0.8, 0.85))
    assessed = assessment(with_leaf_size(study, run), run.part(0.85, 0.95))
    overfit = list(check_overfit(assessed, None))
    if overfit:
        overfit = list(check_overfit(assessed, recommended_leaf(study, run.part(0.95, 1))))
    return warnings_first([*check_skill(judged), *about_table, *overfit, *check_imbalance(study)])


def warnings_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.severity != "warning"))
