"""The generated survey has the quirks of an export, and its planted truth is found."""

from whatmatters.analysis.checks.findings import table_findings
from whatmatters.analysis.study.column_edits import overruled
from whatmatters.analysis.study.columns import steps_of
from whatmatters.analysis.study.dataset import dataset, features
from whatmatters.analysis.verdicts.tiers import verdicts
from whatmatters.samples import SAMPLES, survey


def test_it_is_marked_as_generated_and_read_as_a_survey():
    study = SAMPLES["survey"].study()
    assert "generated" in study.table.name and "Generated" in SAMPLES["survey"].about
    assert {steps_of(study, name) for name in survey.ITEMS} == {survey.AGREEMENT}
    assert steps_of(study, "age") == tuple(survey.AGES)
    assert set(features(study, ["contact"])[0].options) == set(survey.CONTACTS)
    assert dataset(study).outcome.task == "regression"


def test_after_its_remedies_the_poorly_rated_driver_leads_and_no_idle_item_is_high_or_medium():
    study = SAMPLES["survey"].study().changed(trees=30)
    findings = table_findings(study)
    unsure = [name for name in survey.ITEMS if (study.table.frame[name] == "Don't know").any()]
    gaps = {"years": (99,), **dict.fromkeys(unsure, ("Don't know",))}
    assert [finding.remedy.changes for finding in findings] == [{"gaps": gaps}, {"weight_by": "weight"}]
    for finding in findings:
        study = overruled(study, finding.remedy.changes)
    ranking = verdicts(study).ranking
    assert [verdict.name for verdict in ranking[:2]] == ["problems", "reliable"]
    assert {v.name for v in ranking if v.tier in ("high", "medium")} == {"problems", "reliable", "value", "contact"}
    ratings = {item.name: item.values[item.values < item.steps].mean() for item in features(study, survey.ITEMS)}
    assert ratings["problems"] < min(ratings["reliable"], ratings["value"]) - 0.5
