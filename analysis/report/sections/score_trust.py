"""Whether the predictions for rows can be trusted, in words and bars."""

from collections.abc import Callable
from math import nan

import numpy as np
import pandas as pd

from ...explore.scores.score_check import ScoreCheck
from ...text import capital, percent, with_interval
from ..blocks import Bars, Grid, Json, Mark, Panel, Row, Section, Text
from ..claims import Claim
from ..colours import MID_BLUE, ORANGE
from ..wording.names import Names
from ..wording.rule_words import outcome_is

# The chance that the reader is told the meaning of, or the nearest that a part has.
EXAMPLE_CHANCE = 0.3
ORDINALS = ("", "2nd ", "3rd ", *(f"{at}th " for at in range(4, 10)))


def trust_section(question: str, found: ScoreCheck, names: Names) -> Section:
    write = _format(found, names)
    claims = [top_claim(found, names), _face_value_claim(found, names, write), _size_claim(found, names)]
    table = pd.DataFrame(
        zip(_labels(found), found.rows, found.predicted, found.observed, found.low, found.high, strict=True),
        columns=["Predictions", "Rows", "Predicted", "Observed", "From", "To"],
    )
    blocks = [
        _bars(found, names, write, table),
        *(Text(claim.text) for claim in claims[1:]),
        Grid("Predictions checked", table, only=("workbook",)),
    ]
    return Section(question, claims[0].text, blocks, {"score_check": _json(found, names)}, claims=claims)


def trust_in_brief(found: ScoreCheck, names: Names) -> str:
    """For the scores of new rows, which have no outcome to check them against."""
    text = f"The study's own rows show how far to trust the scores. {top_claim(found, names).text}"
    return text + f" {_face_value_claim(found, names, _format(found, names)).text}" * (found.worst is not None)


def _format(found: ScoreCheck, names: Names) -> Callable[[float], str]:
    return names.format_for([*found.observed, *found.predicted])


def _labels(found: ScoreCheck) -> list[str]:
    return [*(capital(f"{nth}highest {found.part}") for nth in ORDINALS[: len(found.rows) - 1]), f"Lowest {found.part}"]


def top_claim(found: ScoreCheck, names: Names) -> Claim:
    write, rows = _format(found, names), names.rows
    text = (
        f"In the {found.part} of {rows} with the highest predictions, {outcome_is(write(found.observed[0]), names)}, "
        f"against {write(found.overall)} "
    ) + ("overall" if found.of_all_rows else f"for the {found.rows.sum():,} that could be checked")
    text += "." if found.top_stands_out else ". That is within chance, so do not rely on them."
    numbers = {"parts": len(found.rows), "observed": found.observed[0], "overall": found.overall}
    return Claim("top_scores", text, numbers=numbers)


def _face_value_claim(found: ScoreCheck, names: Names, write: Callable[[float], str]) -> Claim:
    usual = np.abs(found.predicted - EXAMPLE_CHANCE).argmin() if names.is_chance else len(found.rows) // 2
    at = int(usual) if found.worst is None else found.worst
    predicted, seen = found.predicted[at], found.observed[at]
    if found.worst is not None:
        verdict = f"Some predictions run too {'high' if predicted > seen else 'low'}"
    elif np.abs(found.predicted - found.observed).max() > np.ptp(found.observed) / 4:
        verdict = "The rows are too few to tell whether a prediction means what it says"
    else:
        verdict = "A prediction means about what it says"
    text = (
        f"{verdict}: where the model said {write(predicted)} on average, "
        f"it turned out {with_interval(seen, found.low[at], found.high[at], write)}."
    )
    numbers = {"parts": len(found.rows), "part": at, "predicted": predicted, "observed": seen}
    return Claim("face_value", text, numbers=numbers)


def _size_claim(found: ScoreCheck, names: Names) -> Claim:
    # One row's rate is mostly zero or huge, so how far a prediction misses it says nothing.
    if names.is_chance or (names.unit and 0 <= found.top_share <= 1):
        cases = f"the {names.rows} that {names.they_do}" if names.they_do else "the cases"
        cases = cases if names.is_chance else f"the total of {names.target.removesuffix(names.unit)}"
        text = f"The highest {found.part} holds {percent(found.top_share)} of {cases}."
        return Claim("top_share", text, numbers={"parts": len(found.rows), "share": found.top_share})
    write = names.format_for([found.typical_miss, found.plain_miss, 0])
    text = (
        f"A prediction is off by {write(found.typical_miss)} on average. "
        f"Guessing the average for all would be off by {write(found.plain_miss)}."
    )
    return Claim("typical_miss", text, numbers={"model": found.typical_miss, "guess": found.plain_miss})


def _bars(found: ScoreCheck, names: Names, write: Callable[[float], str], table: pd.DataFrame) -> Bars:
    seen, said = list[Mark](), list[Mark]()
    for _, rows, predicted, observed, low, high in table.itertuples(index=False):
        hover = f"{rows:,} {names.rows}: predicted {write(predicted)}, actual {write(observed)}"
        seen.append(Mark(observed, low, high, "", MID_BLUE, hover=hover))
        said.append(Mark(predicted, nan, nan, "", ORANGE, hover=hover))
    lines = [Row(name, (write(a.end), write(b.end))) for name, a, b in zip(_labels(found), seen, said, strict=True)]
    return Bars(
        "predictions-checked", f"{names.axis}, predicted and actual",
        f"Each row was predicted by {names.scoring_model('it')}. Lines: 95% intervals.", table, lines,
        [Panel(seen, "Actual")], names.axis, names.is_chance, ("Actual", "Predicted"), Panel(said, "Predicted"),
    )  # fmt: skip


def _json(found: ScoreCheck, names: Names) -> Json:
    figures = {"predicted": found.predicted, "observed": found.observed, "low": found.low, "high": found.high}
    parts = [
        {"rows": int(rows)} | {key: float(each[at]) for key, each in figures.items()}
        for at, rows in enumerate(found.rows)
    ]
    size = {"top_share": found.top_share} if names.is_chance else {"typical_miss": found.typical_miss}
    return {"parts": parts, "overall": found.overall, **size}
