"""The sentences that title the working charts and lead their pages, each built from the results."""

from collections.abc import Hashable, Iterable, Sequence

import pandas as pd

from ...checks.fit import OVERFIT_GAP
from ...collinearity.association import Association
from ...collinearity.dependence import Dependence
from ...importance.assessment import AGREE, PARTLY_AGREE, Assessment
from ...importance.drop_column import ScoreChange
from ...importance.noisy_copy import NoisyCopy
from ...metrics import Metric
from ...modelling.learners import Learner
from ...study.column_edits import left_out
from ...study.dataset import dataset
from ...study.settings import RELATED, Family
from ...study.study import Study
from ...text import capital, count, listing, number, percent, shorten, verb
from ...verdicts.disagreement import DROP_COLUMN, IMPURITY, PERMUTATION, below_probe
from .abridging import abridged
from .names import Names, quoted_if_question

METHODS = {
    IMPURITY: "is the forest's built-in score. It comes from training rows and favours columns with many values.",
    PERMUTATION: "shuffles a column in the test rows, and measures how far the score falls.",
    DROP_COLUMN: "refits without the column. It is slow, and near zero where another column can step in.",
}


def _short(names: Iterable[Hashable]) -> dict[Hashable, str]:
    """As a title says them. The chart's footer gives any stem that they lose."""
    return {name: quoted_if_question(short) for name, short in abridged(map(str, names)).short.items()}


def importance_axis(metric: Metric) -> str:
    return f"{'Rise' if metric.is_loss else 'Drop'} in {metric.label} when shuffled"


def table_lead(study: Study) -> str:
    data, target = dataset(study), shorten(study.settings.target)
    kind = f" (one of {len(data.outcome.classes)} classes)" if data.outcome.classes else " (a number)"
    kind = Names(study).unit or kind
    unused = f", with {len(names):,} left out" if (names := left_out(study)) else ""
    columns = count(len(data.real_columns), "column")
    return f"{count(len(data.counted_rows), 'row')} and {columns} will be used to explain {target}{kind}{unused}."


def agreement_title(assessed: Assessment) -> str:
    if not assessed.has_training_rows:
        return f"Shuffling {_short(assessed.order)[assessed.order[0]]} costs the model the most"
    agreement, start = assessed.agreement, f"at leaf {assessed.leaf}, " * assessed.learner.has_leaves
    if agreement is None:
        return capital(f"{start}no column changes the {assessed.metric.label}")
    state = "agree" if agreement >= AGREE else "partly agree" if agreement >= PARTLY_AGREE else "disagree"
    return capital(f"{start}train and test importances {state} ({percent(agreement)} overlap)")


def model_lead(assessed: Assessment, recommended: int | None, starred: Assessment | None, *, by_time: bool) -> str:
    """`starred` is the fit at the recommended leaf size, once there is one."""
    agreement, model, has_leaves = assessed.agreement, assessed.learner.noun, assessed.learner.has_leaves
    if agreement is None:
        other = "a smaller leaf" if has_leaves else "another model"
        return f"Shuffling changes nothing here. Try {other}, or another metric."
    if assessed.test_skill <= 0:
        return f"The {model} does no better than a constant guess on test rows, so these importances mean little."
    if starred and assessed.leaf > starred.leaf and starred.test_skill - assessed.test_skill >= OVERFIT_GAP / 2:
        return (
            f"These leaves are too large, and can hide real drivers: the test score is {number(assessed.test_score)}, "
            f"against {number(starred.test_score)} at leaf {starred.leaf}."
        )
    if agreement >= AGREE:
        return f"The two sides look alike: what the {model} uses in training also works on rows it has not seen."
    if by_time and assessed.probe_share < 0.1:
        lasting = " that no leaf size may close" * has_leaves
        return f"The test rows are from other times, so change over time shows as a gap{lasting}."
    if recommended and assessed.leaf >= recommended:
        return "Some gap remains at this leaf size, which is large enough. The Report relies on held-out rows only."
    cure = "Raise the leaf size until they match." if has_leaves else "Trust only the test rows."
    if assessed.probe_share >= 0.1:
        cure = cure.replace(" until they match", "")
        return f"Even a random probe looks important in training: the {model} is memorising. {cure}"
    return f"The {model} leans on patterns that do not carry over to test rows. {cure}"


def tuned_as_note(learner: Learner) -> str:
    return (
        f"These pages show the {learner.working.name} alone. The Report uses the {learner.name} together, "
        "at the same leaf size, so its scores can differ."
    )


def score_curve_title(stops: Sequence[Assessment]) -> str:
    first, last = stops[0], stops[-1]
    gaps = [number(abs(stop.train_score - stop.test_score)) for stop in (first, last)]
    if first is last:
        return f"Train and test {first.metric.label} differ by {gaps[0]} at leaf {first.leaf}"
    return f"The gap between train and test goes from {gaps[0]} at leaf {first.leaf} to {gaps[1]} at leaf {last.leaf}"


def importance_curve_title(means: pd.DataFrame, side: str) -> str:
    leaders = [_short(means.index)[name] for name in dict.fromkeys(means.loc[:, means.max() > 0].idxmax())]
    rows = "training rows" if side == "train" else "test rows"
    if not leaders:
        return f"No column matters on {rows} at the leaf sizes shown"
    if means.shape[1] == 1:
        return f"On {rows}, {leaders[0]} is first at the one leaf size so far"
    if len(leaders) == 1:
        until = "" if (means.max() > 0).all() else ", until no column matters"
        return f"On {rows}, {leaders[0]} stays first as the leaves grow{until}"
    return f"On {rows}, first place moves between {listing(leaders, 3)} as leaves grow"


def methods_title(table: pd.DataFrame) -> str:
    if table[PERMUTATION].max() <= 0:
        return "No column matters on the test rows"
    leaders = {method: _short(table.index)[table[method].idxmax()] for method in table}
    other = next((method for method in leaders if leaders[method] != leaders[PERMUTATION]), None)
    if other is None:
        by = ("permutation", "both methods", "all three methods")[len(leaders) - 1]
        return f"{leaders[PERMUTATION]} comes first by {by}"
    return f"Permutation puts {leaders[PERMUTATION]} first; {other.lower()} prefers {leaders[other]}"


def methods_lead(table: pd.DataFrame, probes: Sequence[str]) -> str:
    real = int((~table.index.isin(probes)).sum())
    if IMPURITY in table and (fooled := int(below_probe(table, probes)[IMPURITY].sum())):
        return (
            f"Impurity, the forest's default, ranks a random probe above {fooled:,} of {count(real, 'real column')}. "
            "Trust permutation, and check its order against drop-column."
        )
    top = [_short(table.index)[name] for name in table[PERMUTATION].nlargest(3).loc[lambda values: values > 0].index]
    if not top:
        return "Shuffling a column never lowers the test score."
    return f"On test rows, shuffling {listing(top)} costs the most. The methods' sizes differ; compare their order."


def causes_table(disagreements: pd.DataFrame, names: Names) -> pd.DataFrame:
    return disagreements.map(lambda text: names.fill(text, short=True))


def negative_note(table: pd.DataFrame) -> str | None:
    short = _short(table.index)
    negative = [short[name] for name in table.index[table.min(axis=1) <= -0.0005]]
    if not negative:
        return None
    return (
        f"{listing(negative)} {verb(negative, 'has', 'have')} a negative value: the test score was a little better "
        "without the column. That is luck or overfitting, so read it as zero, not as an opposite effect."
    )


def ranks_title(places: pd.DataFrame) -> str:
    """Of the first two methods."""
    first, second = places.columns[:2]
    moves = (places[second] - places[first]).abs()
    if not moves.max():
        return f"{first} and {second.lower()} give the same order"
    short, movers = _short(places.index), moves.index[moves == moves.max()]
    between = f"From {first.lower()} to {second.lower()}"
    if len(movers) > 1:
        names = listing([short[name] for name in movers], 3)
        return f"{between}, {names} move most: {count(moves.max(), 'place')} each"
    start, end = places.loc[movers[0]].iloc[:2]
    return f"{between}, {short[movers[0]]} moves most: rank {start} to {end}"


def association_title(related: Association) -> str:
    if len(related.matrix) < 2:
        return "With one column there is no pair to compare"
    if (closest := related.pairs(1)).empty:
        return "No pair of columns could be measured"
    first, second, value, _ = closest.iloc[0]
    short = _short(related.matrix.index)
    return f"{short[first]} and {short[second]} are the closest pair ({value:.2f})".replace("(-", "(−")


def pair_list(related: Association, most: int) -> pd.DataFrame:
    pairs = related.pairs(most)
    short = abridged(related.matrix.index).short
    names = [f"{short[a]} · {short[b]}" for a, b in zip(pairs["column"], pairs["other"], strict=True)]
    return pd.DataFrame({"Value": pairs["association"], "Pair": names, "Measure": pairs["measure"]})


def association_lead(related: Association) -> str:
    strong = int((related.matrix.abs().to_numpy() >= RELATED).sum() - len(related.matrix)) // 2
    if not strong and not related.measured.all():
        return f"No pair of columns that could be measured is associated at {RELATED} or more."
    if not strong:
        return f"No pair of columns is associated at {RELATED} or more, so none is a close stand-in for another."
    return (
        f"{count(strong, 'pair')} of columns {'is' if strong == 1 else 'are'} associated at {RELATED} or more. "
        "Such columns stand in for each other, so each looks weaker alone."
    )


def dependence_title(found: Dependence) -> str:
    name, skill = found.skill.index[0], found.skill.iloc[0]
    among = " shown" * (len(found.skill) < found.by.shape[1])
    if skill < 0.1:
        return f"No column{among} can be predicted well from the others"
    short = _short([*found.skill.index, *found.by.columns])
    return (
        f"{short[name]} is the most predictable{among} ({skill:.2f}), chiefly from {short[found.by.loc[name].idxmax()]}"
    )


def copy_title(copied: NoisyCopy) -> str:
    name = shorten(copied.column, 24)
    if copied.before < 0.0005:
        return f"{name} has no importance to share with a copy"
    if not copied.copy:
        return f"The model ignores the copy, so {name} shares none of its importance"
    return f"Beside its copy, {name} shows {percent(max(copied.original, 0) / copied.before)} of the importance it had"


def suggestion_title(families: Sequence[Family], threshold: float) -> str:
    if not families:
        return f"No family forms at association {threshold:.2f}"
    return (
        f"{count(len(families), 'family', 'families')} {verb(families, 'forms', 'form')} at association {threshold:.2f}"
    )


def families_lead(families: Sequence[Family], suggested: bool) -> str:
    if not families:
        return "There are no families, so every column is judged alone. Lower the threshold, or make one yourself."
    columns = sum(len(family.columns) for family in families)
    what = count(len(families), f"{'suggested ' * suggested}family", f"{'suggested ' * suggested}families")
    return f"{count(columns, 'column')} are grouped into {what}. The Report judges each family as one."


def families_title(importance: pd.DataFrame) -> str:
    is_family = importance["column"].isna()
    family, _, whole = importance.loc[importance["importance"][is_family].idxmax()]
    alone = importance["importance"][~is_family & (importance["family"] == family)].max()
    return f"{shorten(family, 28)} scores {number(whole)} as one; its best member alone, {number(alone)}"


def score_change_sentence(change: ScoreChange, columns: Sequence[str], metric: Metric) -> str:
    outcome = (
        "no change"
        if abs(change.loss) < 0.0005
        else f"{number(abs(change.loss))} {'worse' if change.loss > 0 else 'better'}"
    )
    return (
        f"Without {listing([shorten(name, 24) for name in columns])}, test {metric.label} goes from "
        f"{number(change.before)} to {number(change.after)}: {outcome}."
    )
