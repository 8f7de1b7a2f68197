"""A study's results with its wording: what the sections of a report are made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..checks.finding import Finding, Remedy
from ..checks.findings import warnings_first
from ..checks.unknown_names import check_unknown_names
from ..explore.opposites import Opposite
from ..explore.questions import Answer, Topic, answers_of, asked
from ..explore.segments import Segments
from ..phrases import each_named
from ..running.run import QUIET, Run
from ..stats.sample import class_index
from ..study.dataset import dataset
from ..study.study import Study
from ..tables import Table
from ..text import listing
from ..verdicts.effects import Effect, effect_of, overall
from ..verdicts.verdict import Verdict, Verdicts
from .claims import Claim
from .evidence import Evidence, evidence
from .wording import about_a_model, caveats, chart_footers, headlines
from .wording.all_rows import sampling_sentence
from .wording.curves import Curve, curve_of
from .wording.names import Names
from .wording.pivots import opposite_figure
from .wording.reasons import reason_lines

KEPT = ": a likely leak, kept by choice"


@dataclass(frozen=True)
class Briefing:
    """All text is plain: each output escapes it in its own way. `template` is a PowerPoint file for the deck."""

    study: Study
    evidence: Evidence
    preview: bool = False
    answers: Mapping[Topic, Answer] = field(default_factory=dict)
    template: bytes | None = None

    @classmethod
    def of(cls, study: Study, run: Run = QUIET, earlier: Table | None = None) -> "Briefing":
        ranked = 1 / (1 + len(asked(study, earlier)) / 2)
        return cls(study, evidence(study, run.part(0, ranked)), answers=answers_of(study, run.part(ranked, 1), earlier))

    @property
    def verdicts(self) -> Verdicts:
        return self.evidence.verdicts

    @cached_property
    def names(self) -> Names:
        return Names(self.study, [note.family for note in self.evidence.families], as_words=True)

    @cached_property
    def own_names(self) -> Names:
        """For the analyst's tables, where a column must be found again in the file."""
        return Names(self.study, [note.family for note in self.evidence.families])

    @cached_property
    def plain_names(self) -> Names:
        """For what an audience reads, where a family goes by the member that carries it."""
        return headlines.for_an_audience(self.names, self.study, self.verdicts, self.evidence.effects)

    def name(self, name: str) -> str:
        """The display name of a column or a family, in full."""
        return self.names.full(name)

    @property
    def target(self) -> str:
        return self.names.target_spelled_out

    @property
    def headline(self) -> str:
        return self.study.settings.title or self.finding_headline

    @property
    def finding_headline(self) -> str:
        return self.headline_claim.text

    @cached_property
    def headline_claim(self) -> Claim:
        if leaks := [name for f in self.own_findings if f.acceptance for name in f.columns]:
            return headlines.leak_claim(leaks, self.names)
        return headlines.ranking_claim(self.study, self.verdicts, self.evidence.effects, self.names)

    @property
    def leading(self) -> list[Verdict]:
        return self.verdicts.leading

    @cached_property
    def shown(self) -> list[Verdict]:
        """Those with a bar each: drivers with a tier or, if none has one, the strongest anyway."""
        tiered = self.verdicts.in_tier("high", "medium", "low")
        return (tiered or list(self.verdicts.ranking))[: self.study.settings.drivers]

    @property
    def by_share(self) -> bool:
        """Bars show what set the tiers, so that the two agree."""
        by_share = self.study.settings.size_by == "share" or not self.verdicts.has_skill
        return by_share and self.shown[0].tier != "none"

    @property
    def importance_axis(self) -> str:
        return f"Importance: drop in {dataset(self.study).skill_metric.label} when shuffled"

    @property
    def explained(self) -> tuple[str, str]:
        """The labels of the two parts of the target's variation."""
        skill = self.verdicts.skill
        return f"Explained: {caveats.explained(skill)}", f"Unexplained: {caveats.explained(1 - skill)}"

    @property
    def footer(self) -> str:
        return chart_footers.footer(self.study, leaf=self.verdicts.leaf, preview=self.preview, refits=True)

    @property
    def tier_key(self) -> str:
        """What the main chart must say when it travels alone."""
        key = f"Lines: 95% intervals{', from resampling the rows' * self.verdicts.of_a_model}. Importance is not cause."
        if any(verdict.unstable for verdict in self.shown):
            key += " Unstable: the tier often changed on other rows."
        key += self.names.key(verdict.name for verdict in self.shown)
        if unmeasured := [verdict.name for verdict in self.verdicts.ranking if not verdict.measured]:
            key += f" Cannot be measured on this split: {self.names.listed(unmeasured, 3)}."
        if warnings := [finding.title for finding in self.plain_warnings]:
            key += f" Caution: {'; '.join(warnings[:3])}"
            key += f"; and {len(warnings) - 3} more." if len(warnings) > 3 else "."
        return key

    @cached_property
    def own_findings(self) -> tuple[Finding, ...]:
        """Under the columns' own names. The wording is checked here, as no cached result may read it."""
        drivers = [*(verdict.name for verdict in self.verdicts.ranking), *self.verdicts.members]
        return warnings_first([*map(self._weighed, self.evidence.findings), *check_unknown_names(self.study, drivers)])

    def _weighed(self, finding: Finding) -> Finding:
        """A likely leak is a warning until the user accepts it."""
        accepted = self.study.settings.accepted_leaks
        if finding.code != "leak":
            return finding
        if set(finding.columns) <= set(accepted):
            return replace(finding, severity="note", title=listing(each_named(finding.columns), 3) + KEPT)
        return replace(finding, acceptance=Remedy("Keep it", {"accepted_leaks": (*accepted, *finding.columns)}))

    @cached_property
    def findings(self) -> list[Finding]:
        return [finding.worded(self.names.fill) for finding in self.own_findings]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "warning"]

    @cached_property
    def plain_findings(self) -> list[Finding]:
        """For an audience: with the names of the other slides."""

        def told(text: str) -> str:
            return headlines.opened(self.plain_names.fill(text, short=True))

        return [finding.worded(told) for finding in self.own_findings]

    @property
    def plain_warnings(self) -> list[Finding]:
        return [finding for finding in self.plain_findings if finding.severity == "warning"]

    @cached_property
    def effects(self) -> dict[str, Effect]:
        """By column: those of the drivers, strongest first, and then those that the user asked for."""
        asked_for = {name: effect_of(self.study, QUIET, name) for name in self.study.settings.effects_for}
        return self.evidence.effects | asked_for

    @cached_property
    def curves_by_column(self) -> dict[str, Curve]:
        index, curves = class_index(self.study), {}
        for name, effect in self.effects.items():
            curves[name] = curve_of(effect, index, self.names)
            if self.verdicts.of_a_model:
                curves[name] = replace(
                    curves[name], method=curves[name].method + about_a_model.EFFECTS, of_a_model=True
                )
            if opposite := self.opposite_of(name):
                curves[name] = replace(curves[name], opposed=opposite_figure(opposite, self.names))
        return curves

    @cached_property
    def speakers(self) -> dict[str, str]:
        """For every driver with a tier, strongest first, the column whose effect speaks for it."""
        effects = self.evidence.effects.values()
        first = {effect.driver: effect.column for effect in reversed(effects)}
        return {effect.driver: first[effect.driver] for effect in effects}

    @cached_property
    def curves_by_driver(self) -> dict[str, Curve]:
        return {driver: self.curves_by_column[column] for driver, column in self.speakers.items()}

    def opposite_of(self, column: str) -> Opposite | None:
        driver = self.effects[column].driver
        if not (found := self.opposites.get(driver)):
            return None
        shown_by = found.pivot.column if found.pivot.column in self.effects else self.speakers.get(driver)
        return found if column == shown_by else None

    @property
    def overall(self) -> float:
        """The average outcome, or the rate of the class of interest."""
        return float(overall(self.study).mean[0, class_index(self.study)])

    @cached_property
    def opposites(self) -> dict[str, Opposite]:
        """By driver. Those in the segments that the user chose come before those that were searched for."""
        chosen = self.answers.get("segments")
        differences = chosen.differences if isinstance(chosen, Segments) else ()
        return self.evidence.opposites | {each.driver: each.opposite for each in differences if each.opposite}

    @property
    def curves(self) -> list[Curve]:
        """Of the drivers that are shown."""
        shown = {verdict.name for verdict in self.shown}
        return [curve for name, curve in self.curves_by_column.items() if self.effects[name].driver in shown]

    @property
    def skill_sentence(self) -> str:
        return self.skill_claim.text

    @property
    def skill_claim(self) -> Claim:
        return caveats.skill_claim(self.verdicts, self.names)

    @property
    def overall_claim(self) -> Claim:
        return headlines.overall_claim(self.overall, len(dataset(self.study).counted_rows), self.names)

    @property
    def basis(self) -> list[str]:
        """How the rows and the target were treated, where that is not the usual way. The footer gives a sample."""
        return [*caveats.time_sentences(self.study, self.verdicts), *caveats.basis_sentences(self.study, self.names)]

    @property
    def reasons(self) -> list[str]:
        return reason_lines(self.verdicts, self.plain_names)

    @property
    def trust(self) -> list[str]:
        """How far to trust the answer, apart from the findings."""
        study, judged, names = self.study, self.verdicts, self.plain_names
        return [
            self.skill_sentence,
            *self.basis,
            *filter(None, [sampling_sentence(study)]),
            *caveats.stability_sentences(judged, names),
            *caveats.left_out_sentences(study, judged, self.evidence.findings, names),
            *caveats.closing_sentences(judged),
        ]
