"""Everything that the Report page and the exports say, worded once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..checks.finding import Finding
from ..checks.findings import all_findings
from ..collinearity.association import Association, association
from ..collinearity.families import FAMILY_SUFFIX, FamilyNote, clustered_order, family_notes
from ..importance.assessment import Assessment, assessment
from ..modelling.leaf_size import with_leaf_size
from ..modelling.recipe import max_features
from ..running.run import QUIET, Run
from ..study.dataset import dataset
from ..study.prepared import REFITS, rows_seen
from ..study.settings import SCORING, VERDICTS, joined_name
from ..study.splits import describe_split
from ..study.study import Study, result
from ..text import count, listing, number, percent, shorten, verb
from ..verdicts.directions import Direction, directions
from ..verdicts.tiers import HIGH_SHARE, MEDIUM_SHARE, TIER_LABELS, Verdict, Verdicts, verdicts
from . import wording
from .curves import Curve, curve_of

NOT_CAUSE = "Importance is not cause: it shows what predicts the outcome, not what would happen if you changed it."
NO_EVIDENCE = '"No evidence" is not "no effect": these data could not tell the column from noise.'
TIER_RULE = (
    f"High is at least {percent(HIGH_SHARE)} of the strongest driver's importance, and Medium at least "
    f"{MEDIUM_SHARE:.0%}. No evidence means that the interval reaches zero."
)
UNMEASURED = "Not measured"
BY_TIME = (
    "The model is tested on the latest rows. A forest cannot follow a trend beyond what it has seen, so the tiers "
    "leave out steady growth or decline."
)
HEATMAP_COLUMNS = 20


@dataclass(frozen=True)
class Evidence:
    verdicts: Verdicts
    findings: tuple[Finding, ...]
    directions: tuple[Direction, ...]
    assessed: Assessment
    families: tuple[FamilyNote, ...]
    heatmap_order: tuple[str, ...]


@result(*SCORING, *VERDICTS)
def evidence(study: Study, run: Run) -> Evidence:
    """The slow part of a briefing. Titles and display names do not touch it."""
    findings = all_findings(study, run.part(0, 0.92))
    return Evidence(
        verdicts(study, run),
        findings,
        directions(study, run.part(0.92, 1)),
        assessment(with_leaf_size(study, run), run),
        family_notes(study, run),
        tuple(clustered_order(study, association(study, run).most_related(HEATMAP_COLUMNS))),
    )


@dataclass(frozen=True)
class Briefing:
    """All text is plain: each output escapes it in its own way."""

    study: Study
    evidence: Evidence
    preview: bool = False

    @classmethod
    def of(cls, study: Study, run: Run = QUIET) -> "Briefing":
        return cls(study, evidence(study, run))

    @property
    def verdicts(self) -> Verdicts:
        return self.evidence.verdicts

    @property
    def association(self) -> Association:
        return association(self.study)

    def name(self, name: str) -> str:
        """The display name of a column or a family. A family named after its members follows theirs."""
        shown = dict(self.study.settings.display_names)
        if name in shown:
            return shown[name]
        for family in (note.family for note in self.evidence.families):
            if name == family.name == joined_name(family.columns):
                return joined_name(shown.get(column, column) for column in family.columns)
            if name == family.name and (head := name.removesuffix(FAMILY_SUFFIX)) in shown:
                return shown[head] + FAMILY_SUFFIX
        return name

    @property
    def target(self) -> str:
        return self.name(self.study.settings.target)

    @property
    def headline(self) -> str:
        return self.study.settings.title or self.finding_headline

    @property
    def finding_headline(self) -> str:
        target = shorten(self.target)
        if not self.verdicts.has_skill:
            return f"These columns do not clearly predict {target}"
        if high := [shorten(self.name(verdict.name)) for verdict in self.verdicts.in_tier("high")]:
            return f"{listing(high)} {verb(high, 'matters', 'matter')} most for {target}"
        return f"No single column stands out for {target}"

    @cached_property
    def shown(self) -> list[Verdict]:
        """The tier chart's bars: drivers with a tier or, if none has one, the strongest anyway."""
        tiered = self.verdicts.in_tier("high", "medium", "low")
        return (tiered or list(self.verdicts.ranking))[: self.study.settings.drivers]

    @cached_property
    def set_aside(self) -> list[Verdict]:
        """Those with no evidence, which the chart names but does not draw."""
        return self.verdicts.in_tier("none") if self.shown[0].tier != "none" else []

    @property
    def aside_lines(self) -> list[tuple[str, str]]:
        """A label and a line of names for those with no evidence, and for those that the split cannot measure."""
        lines = []
        for label, measured in ((TIER_LABELS["none"], True), (UNMEASURED, False)):
            if names := [shorten(self.name(v.name), 34) for v in self.set_aside if v.measured == measured]:
                lines.append((label, _fitted_listing(names, 80)))
        return lines

    def members_line(self, verdict: Verdict) -> str:
        """A family's members, strongest first, unless its name already lists them."""
        names = [self.name(column) for column in verdict.columns]
        if len(names) == 1 or shorten(self.name(verdict.name), 34) == joined_name(names):
            return ""
        members = self.verdicts.strongest_members(verdict)
        return _fitted_listing([shorten(self.name(column), 20) for column in members], 44)

    @property
    def importance_axis(self) -> str:
        return f"Importance: drop in {dataset(self.study).skill_metric.label} when shuffled"

    @property
    def footer(self) -> str:
        return wording.footer(self.study, leaf=self.verdicts.leaf, preview=self.preview, refits=True)

    @property
    def tier_key(self) -> str:
        """What the tier chart must say when it travels alone."""
        key = f"Lines: approximate 95% intervals over {REFITS} refits. Importance is not cause."
        if any(verdict.unstable for verdict in self.shown):
            key += " Unstable: the tier changed in over a fifth of the refits."
        if hidden := len(self.verdicts.ranking) - len(self.shown) - len(self.set_aside):
            key += f" {count(hidden, 'weaker driver')} not shown."
        if unmeasured := [shorten(self.name(v.name), 24) for v in self.verdicts.ranking if not v.measured]:
            key += f" Cannot be measured on this split: {listing(unmeasured, 3)}."
        if warnings := [finding.title for finding in self.warnings]:
            key += f" Caution: {'; '.join(shorten(title, 70) for title in warnings[:3])}"
            key += f"; and {len(warnings) - 3} more." if len(warnings) > 3 else "."
        return key

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.evidence.findings if finding.severity == "warning"]

    @cached_property
    def curves_by_driver(self) -> dict[str, Curve]:
        """For each High and Medium driver shown, the curve of the member that moves the prediction most."""
        outcome = dataset(self.study).outcome
        index = outcome.class_index(self.study.settings.class_of_interest) if outcome.classes else 0
        curves = {}
        for verdict in self.shown:
            if traced := [found for found in self.evidence.directions if found.driver == verdict.name]:
                best = max(traced, key=lambda found: found.pull(index))
                names = self.name(best.driver), self.name(best.column), self.target
                curves[verdict.name] = curve_of(best, outcome, index, *names)
        return curves

    @property
    def curves(self) -> list[Curve]:
        return list(self.curves_by_driver.values())

    @property
    def skill_sentence(self) -> str:
        judged = self.verdicts
        span = f"{percent(judged.skill_low)} to {percent(min(judged.skill_high, 1))}"
        if not judged.has_skill:
            return f"The model is not clearly better than a constant guess (skill {span}), so no tiers are given."
        gain = percent(judged.skill)
        return f"On rows it has not seen, the model has {gain} less squared error than a constant guess ({span})."

    @property
    def stability_sentence(self) -> str | None:
        strong = self.verdicts.in_tier("high", "medium")
        if shaky := [shorten(self.name(verdict.name)) for verdict in strong if verdict.unstable]:
            return f"Unstable: {listing(shaky)} changed tier in more than a fifth of the refits."
        if strong:
            held = min(verdict.held for verdict in strong)
            share = "every refit" if held == 1 else f"at least {percent(held)} of the refits"
            return f"Each High and Medium tier held in {share}."
        return None

    @property
    def left_out(self) -> list[str]:
        """One sentence for each reason that columns were left out or could not be measured."""
        by_reason = defaultdict(list)
        for name, why in dataset(self.study).excluded.items():
            by_reason[why].append(shorten(self.name(name)))
        lines = [f"Left out: {listing(names, 6)} ({why})." for why, names in by_reason.items()]
        if unmeasured := [shorten(self.name(v.name)) for v in self.verdicts.ranking if not v.measured]:
            lines.append(
                f"{listing(unmeasured)} cannot be measured on this split: constant or out of range when held out."
            )
        return lines

    @property
    def trust(self) -> list[str]:
        """How far to trust the answer, apart from the findings."""
        stability = [self.stability_sentence] if self.stability_sentence else []
        no_evidence = [NO_EVIDENCE] if self.verdicts.in_tier("none") else []
        by_time = [BY_TIME] if self.study.settings.time_by else []
        return [self.skill_sentence, *by_time, *stability, *self.left_out, NOT_CAUSE, *no_evidence]

    def ranking_table(self, judged: Sequence[Verdict] = ()) -> pd.DataFrame:
        rows = [
            (
                self.name(v.name),
                TIER_LABELS[v.tier] if v.measured else UNMEASURED,
                *((v.importance, v.low, v.high, v.held) if v.measured else (None,) * 4),
                ", ".join(v.columns),
            )
            for v in judged or self.verdicts.ranking
        ]
        table = pd.DataFrame(rows, columns=["Driver", "Tier", "Importance", "From", "To", "Tier held", "Columns"])
        return table.astype(dict.fromkeys(["Importance", "From", "To", "Tier held"], float))

    def opinion_table(self, opinions: dict[str, Verdicts]) -> pd.DataFrame:
        """Each model's skill, then its tier for each driver."""
        names = [verdict.name for verdict in self.verdicts.ranking]
        table = {"Driver": ["The model's skill", *map(self.name, names)]}
        for model, judged in opinions.items():
            tiers = {verdict.name: TIER_LABELS[verdict.tier] for verdict in judged.ranking}
            table[model] = [number(judged.skill), *(tiers[name] for name in names)]
        rows = list(zip(*(table[model] for model in opinions), strict=True))[1:]
        agreeing = [f"{row[1:].count(row[0])} of {len(row) - 1}" for row in rows]
        return pd.DataFrame({**table, "Others that agree": ["", *agreeing]})

    def settings_table(self) -> list[tuple[str, str | float]]:
        settings, data = self.study.settings, dataset(self.study)
        return [
            ("Table", self.study.table.name),
            ("Rows used", rows_seen(self.study)),
            ("Rows in the table", len(self.study.table.frame)),
            ("Target", settings.target),
            ("Task", data.outcome.task),
            ("Split", describe_split(settings)),
            ("Leaf size" if settings.min_samples_leaf else "Leaf size (recommended)", self.verdicts.leaf),
            ("Trees", settings.trees),
            ("max_features", max_features(settings, data.outcome)),
            ("Refits", REFITS),
            ("Importance metric", data.skill_metric.label),
            (
                "Families",
                "chosen by hand" if settings.families is not None else f"suggested at {settings.family_threshold:g}",
            ),
            ("Seed", settings.seed),
            ("Data fingerprint", self.study.table.fingerprint[:16]),
        ]

    def settings_text(self) -> list[tuple[str, str]]:
        return [
            (name, f"{value:,}" if name.startswith("Rows") else str(value)) for name, value in self.settings_table()
        ]


def _fitted_listing(names: list[str], room: int) -> str:
    """As many names as fit."""
    for most in range(min(len(names), 12), 2, -1):
        if len(line := listing(names, most)) <= room:
            return line
    return listing(names, 2)
