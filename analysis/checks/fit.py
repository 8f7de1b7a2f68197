"""Whether the model, and the way it is scored, deserve belief."""

from collections.abc import Iterator

from ..importance.assessment import Assessment
from ..modelling.fitting import main_fit, main_problem
from ..running.run import Run
from ..study.dataset import dataset
from ..study.study import Study
from ..text import capital, number, percent
from ..verdicts.verdict import Verdicts
from .finding import Finding, Remedy, Severity

OVERFIT_GAP = 0.25
PROBE_SHARE = 0.15
RARE_SHARE = 0.15


def may_overfit(study: Study, run: Run) -> bool:
    """Whether training and test skill lie far enough apart for `check_overfit` to find anything."""
    model, problem = main_fit(study, run).model, main_problem(study)
    train = problem.split.train
    return problem.outcome.skill(train, model(problem.X_train), train) - problem.test_skill(model) >= OVERFIT_GAP / 2


def check_overfit(study: Study, assessed: Assessment, recommended: int | None) -> Iterator[Finding]:
    gap, learner = assessed.train_skill - assessed.test_skill, assessed.learner
    signs = []
    if gap >= OVERFIT_GAP and assessed.train_skill >= OVERFIT_GAP:
        signs.append(
            f"the {learner.noun} explains {percent(assessed.train_skill)} on the rows that it learned from, "
            f"but {percent(assessed.test_skill) if assessed.test_skill > 0 else 'nothing'} on test rows"
        )
    if assessed.probe_share >= PROBE_SHARE and gap >= OVERFIT_GAP / 2:
        signs.append(f"pure noise gets {percent(assessed.probe_share)} of the top column's importance in training")
    if not signs:
        return
    message = capital(f"{', and '.join(signs)}.")
    severity: Severity = "warning"
    remedy = None
    if not learner.has_leaves:
        message += " Trust only the held-out importances."
        severity = "note"
    elif recommended is None or recommended > assessed.leaf:
        message += " A simpler model would be safer: raise the leaf size."
        remedy = Remedy(f"Use the {learner.default_leaf} leaf size", {"min_samples_leaf": None})
    else:
        message += " The model is already as simple as advised, so trust only the held-out importances."
        severity = "note"
    evidence = {"train_skill": assessed.train_skill, "test_skill": assessed.test_skill}
    yield Finding("overfit", severity, "The model memorises its training rows", message, (), evidence, remedy)


def check_skill(judged: Verdicts) -> Iterator[Finding]:
    if judged.leading and not judged.has_skill:
        message = (
            "On rows it has not seen, the model is not clearly better than a constant guess. The drivers are those "
            "whose averages clearly differ, and their shares divide only what those differences explain."
        )
        evidence = {"skill": judged.skill, "low": judged.skill_low, "high": judged.skill_high}
        yield Finding("weak_drivers", "note", "The drivers do not clearly predict single rows", message, (), evidence)
    elif not judged.has_skill:
        message = (
            f"Across refits the model's skill is {number(judged.skill)} ({number(judged.skill_low)} to "
            f"{number(judged.skill_high)}), where a constant guess scores 0. Importances of a model that "
            "cannot predict mean nothing, so no tiers are given."
        )
        evidence = {"skill": judged.skill, "low": judged.skill_low, "high": judged.skill_high}
        yield Finding("no_skill", "warning", "Not clearly better than a constant guess", message, (), evidence)


def check_split_skill(assessed: Assessment) -> Iterator[Finding]:
    """An early sign from one split, for the time before the refits have run."""
    if assessed.test_skill <= 0:
        message = (
            f"On the test rows the model's skill is {number(assessed.test_skill)}, where a constant guess "
            "scores 0. Importances of a model that cannot predict mean nothing."
        )
        evidence = {"skill": assessed.test_skill}
        yield Finding("no_skill", "warning", "No better than a constant guess", message, (), evidence)


def check_imbalance(study: Study) -> Iterator[Finding]:
    data = dataset(study)
    if data.metric(study.settings).key != "accuracy":
        return
    shares = data.outcome.class_shares(data.rows)
    if shares.min() < RARE_SHARE * 2 / len(shares):
        message = (
            f"Only {percent(shares.min())} of rows are {data.outcome.classes[shares.argmin()]}. A model can "
            "miss all of them and still have high accuracy, which makes every importance look like zero."
        )
        remedy = Remedy("Use Brier skill", {"metric": None})
        columns = (study.settings.target,)
        title = "Accuracy hides the rare outcome"
        yield Finding("imbalance", "warning", title, message, columns, {"share": shares.min()}, remedy)
