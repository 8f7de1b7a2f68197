"""A study's results with its wording: what the sections of a report are made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..checks.finding import Finding
from ..checks.findings import warnings_first
from ..checks.unknown_names import check_unknown_names
from ..collinearity.families import FAMILY_SUFFIX
from ..explore.opposites import Opposite
from ..explore.questions import Answer, Topic, answers_of, asked
from ..explore.segments import Segments
from ..running.run import QUIET, Run
from ..stats.sample import class_index
from ..study.dataset import dataset
from ..study.study import Study
from ..tables import Table
from ..text import count, listing, shorten, verb
from ..verdicts.tiers import Verdict, Verdicts
from .evidence import Evidence, evidence
from .wording import caveats, leads
from .wording.all_rows import sampling_sentence
from .wording.curves import Curve, curve_of
from .wording.names import Names
from .wording.pivots import opposite_figure
from .wording.reasons import reason_lines


@dataclass(frozen=True)
class Briefing:
    """All text is plain: each output escapes it in its own way."""

    study: Study
    evidence: Evidence
    preview: bool = False
    answers: Mapping[Topic, Answer] = field(default_factory=dict)

    @classmethod
    def of(cls, study: Study, run: Run = QUIET, earlier: Table | None = None) -> "Briefing":
        ranked = 1 / (1 + len(asked(study, earlier)) / 2)
        return cls(study, evidence(study, run.part(0, ranked)), answers=answers_of(study, run.part(ranked, 1), earlier))

    @property
    def verdicts(self) -> Verdicts:
        return self.evidence.verdicts

    @cached_property
    def names(self) -> Names:
        return Names(self.study, [note.family for note in self.evidence.families])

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
        if not self.verdicts.has_skill:
            return f"These columns do not clearly predict {self.target}"
        high = [verdict for verdict in self.leading if verdict.tier == "high"] or self.leading[:1]
        if not high:
            return f"No single column stands out for {self.target}"
        # "The q01 family" tells a reader nothing, so columns are named in its place.
        vague = [v for v in high if self.name(v.name).endswith(FAMILY_SUFFIX) and self._speaker(v) in v.columns]
        if vague and len(high) == 1:
            members = list(dict.fromkeys([self._speaker(high[0]), *self.verdicts.strongest_members(high[0])]))
            heads = [self.names.said(name, 40) for name in members[:3]]
            heads += [count(len(members) - 3, "related column")] * (len(members) > 3)
            return f"{listing(heads)} matter most for {self.target}"
        related = " (with related columns)" if len(vague) == 1 else " (and related)"
        heads = [self.names.said(v.name, 48).removesuffix(FAMILY_SUFFIX) + related * (v in vague) for v in high]
        most = 5 if sum(map(len, heads)) < 60 else 4
        sentence = f"{listing(heads, most)} {verb(heads, 'matters', 'matter')} most for {self.target}"
        return self.names.opening(high[0].name, sentence)

    def _speaker(self, verdict: Verdict) -> str:
        return self.evidence.effects[verdict.name].column

    @cached_property
    def leading(self) -> list[Verdict]:
        """The drivers of their own: those with a tier that stand in for no other."""
        return [verdict for verdict in self.verdicts.ranking if verdict.tier != "none" and not verdict.stands_in_for]

    @cached_property
    def shown(self) -> list[Verdict]:
        """Those with a bar each: drivers with a tier or, if none has one, the strongest anyway."""
        tiered = self.verdicts.in_tier("high", "medium", "low")
        return (tiered or list(self.verdicts.ranking))[: self.study.settings.drivers]

    @property
    def by_share(self) -> bool:
        """Bars show what set the tiers, so that the two agree."""
        return self.study.settings.size_by == "share" and self.shown[0].tier != "none"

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
        return leads.footer(self.study, leaf=self.verdicts.leaf, preview=self.preview, refits=True)

    @property
    def tier_key(self) -> str:
        """What the main chart must say when it travels alone."""
        key = "Lines: 95% intervals. Importance is not cause."
        if any(verdict.unstable for verdict in self.shown):
            key += " Unstable: the tier often changed on other rows."
        key += self.names.key(verdict.name for verdict in self.shown)
        if unmeasured := [verdict.name for verdict in self.verdicts.ranking if not verdict.measured]:
            key += f" Cannot be measured on this split: {self.names.listed(unmeasured, 3)}."
        if warnings := [finding.title for finding in self.warnings]:
            key += f" Caution: {'; '.join(shorten(title, 70) for title in warnings[:3])}"
            key += f"; and {len(warnings) - 3} more." if len(warnings) > 3 else "."
        return key

    @cached_property
    def own_findings(self) -> tuple[Finding, ...]:
        """Under the columns' own names. The wording is checked here, as no cached result may read it."""
        drivers = [*(verdict.name for verdict in self.verdicts.ranking), *self.verdicts.members]
        return warnings_first([*self.evidence.findings, *check_unknown_names(self.study, drivers)])

    @cached_property
    def findings(self) -> list[Finding]:
        return [finding.worded(self.names.fill) for finding in self.own_findings]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "warning"]

    @cached_property
    def curves_by_driver(self) -> dict[str, Curve]:
        """For every driver with a tier, strongest first."""
        index, curves = class_index(self.study), {}
        for name, effect in self.evidence.effects.items():
            curves[name] = curve_of(effect, index, self.names)
            if name in self.opposites:
                curves[name] = replace(curves[name], opposed=opposite_figure(self.opposites[name], self.names))
        return curves

    @cached_property
    def opposites(self) -> dict[str, Opposite]:
        """By driver. Those in the segments that the user chose come before those that were searched for."""
        chosen = self.answers.get("segments")
        differences = chosen.differences if isinstance(chosen, Segments) else ()
        return self.evidence.opposites | {each.driver: each.opposite for each in differences if each.opposite}

    @property
    def curves(self) -> list[Curve]:
        """Of the drivers that are shown."""
        return [self.curves_by_driver[v.name] for v in self.shown if v.name in self.curves_by_driver]

    @property
    def skill_sentence(self) -> str:
        return caveats.skill_sentence(self.study, self.verdicts, self.names)

    @property
    def basis(self) -> list[str]:
        """How the rows and the target were treated, where that is not the usual way. The footer gives a sample."""
        return [*caveats.time_sentences(self.study, self.verdicts), *caveats.basis_sentences(self.study, self.names)]

    @property
    def reasons(self) -> list[str]:
        return reason_lines(self.verdicts, self.names)

    @property
    def trust(self) -> list[str]:
        """How far to trust the answer, apart from the findings."""
        study, judged, names = self.study, self.verdicts, self.names
        return [
            self.skill_sentence,
            *self.basis,
            *filter(None, [sampling_sentence(study)]),
            *caveats.stability_sentences(judged, names),
            *caveats.left_out_sentences(study, judged, self.evidence.findings, names),
            caveats.NOT_CAUSE,
            *([caveats.NO_EVIDENCE] if judged.in_tier("none") else []),
        ]
