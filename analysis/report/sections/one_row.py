"""Some rows as a list, and the way from the average to one row's prediction. The dashboard alone shows these."""

from math import nan

import numpy as np
import pandas as pd

from ...explore.scores.new_rows import NewRows
from ...explore.scores.row_list import as_ids, id_columns, ids_of
from ...explore.scores.row_scores import Contributions
from ...study.dataset import dataset
from ...study.study import Study
from ...text import capital, count, one_format, shorten
from ..blocks import Bars, Mark, Panel, Row
from ..colours import BLUE, GREY, MID_BLUE, ORANGE, PALE_GREY
from ..wording.names import Names
from ..wording.row_reasons import REASONS, facts, scores_of

MOST_STEPS = 7
PREDICTION, ACTUAL, UNLIKE_IN = "Prediction", "Actual", "Unlike in"
REASON_HEADINGS = dict(zip(REASONS, ("Main reason", "Second reason", "Third reason"), strict=True))


def row_table(study: Study, rows: np.ndarray, found: Contributions, names: Names) -> pd.DataFrame:
    """The ID comes first."""
    ids, outcome = ids_of(study), dataset(study).outcome
    values = outcome.values[rows]
    actual = pd.Series(np.take(outcome.classes, values) if outcome.classes else outcome.in_own_units(values))
    table = scores_of(found, names).rename(columns={"prediction": PREDICTION, **REASON_HEADINGS})
    table.insert(1, ACTUAL, actual.where(outcome.usable[rows]))
    heading = names.full(str(ids.name))
    table.insert(0, "ID" if heading in table else heading, as_ids(ids.iloc[rows]).to_numpy())
    return table


def waterfall(found: Contributions, at: int, called: str, names: Names) -> Bars:
    values, start, end = found.values[at], found.average, float(found.predictions[at])
    order = np.argsort(-np.abs(values), kind="stable")[: np.count_nonzero(values)]
    shown = order[:MOST_STEPS]
    steps = [
        (capital(fact), float(value), MID_BLUE if value > 0 else ORANGE)
        for fact, value in zip(facts(found, np.full(len(shown), at), shown, names), values[shown], strict=True)
    ]
    # One number of decimals for all, so that the steps are seen to add up.
    scale, unit, units = (100, "%", " points") if names.is_chance else (1, "", "")
    figure = one_format([scale * start, scale * end, *([0] * names.is_chance)])

    # Every row starts from the same average. The last step takes in how far this row's model is from that.
    if figure(scale * abs(rest := end - start - float(values[shown].sum()))) != figure(0):
        steps.append(("Everything else", rest, PALE_GREY))

    def write(value: float) -> str:
        return figure(scale * value) + unit

    rows, marks = [Row("The average prediction")], [Mark(start, nan, nan, write(start), GREY)]
    for name, value, colour in steps:
        rows.append(Row(name))
        step = "+−"[value < 0] + figure(scale * abs(value)) + units
        marks.append(Mark(marks[-1].end + value, nan, nan, step, colour, marks[-1].end))
    rows.append(Row("This prediction"))
    marks.append(Mark(end, nan, nan, write(end), BLUE))
    numbers = pd.DataFrame({"Step": [row.name for row in rows], "Amount": [mark.end - mark.start for mark in marks]})
    title = f"{shorten(called, 48)}: predicted {write(end)}, against {write(start)} on average"
    key = f"From {names.scoring_model('this row')}. A step is what the model makes of a value, and no proof of cause."
    key += " Its size is approximate." * (found.method != "exact")
    return Bars(
        "one-row", title, key, numbers, rows, [Panel(marks)], predicted_words(names), names.is_chance, wordy=True
    )


def predicted_words(names: Names) -> str:
    """What a prediction is."""
    if names.they_do:
        return f"Chance that they {names.they_do}"
    return "Predicted " + names.outcome.removeprefix("the ").removeprefix("weighted ").removeprefix("average ")


def new_row_table(study: Study, rows: NewRows, scored: pd.DataFrame) -> pd.DataFrame:
    """The study's ID if the rows have it, else each one's number. Then only what was added to them."""
    table = scored[["prediction", *["unlike_in"] * bool(scored["unlike_in"].any()), *REASONS]]
    table = table.rename(columns={"prediction": PREDICTION, "unlike_in": UNLIKE_IN, **REASON_HEADINGS})
    known = [name for name in map(rows.found.get, id_columns(study)) if name in scored and name not in table]
    ids = as_ids(scored[known[0]]) if known else pd.Series(scored.index + 1, scored.index, name="Row")
    return pd.concat([ids, table], axis=1)


def scored_sentence(predictions: np.ndarray, names: Names) -> str:
    write = names.format_for(predictions[[predictions.argmin(), predictions.argmax()]])
    low, mean, high = map(write, (predictions.min(), predictions.mean(), predictions.max()))
    what = predicted_words(names)
    text = f"{count(len(predictions), 'row')} scored. The {what[0].lower()}{what[1:]} is {mean}"
    return text + f" on average, and runs from {low} to {high}" * (low != high) + "."
