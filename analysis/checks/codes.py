"""Values that stand for "no value": 99 on a scale of 1 to 5, or "Refused"."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..phrases import each_named, joined, named, phrase
from ..running.run import QUIET, Run
from ..study.columns import column
from ..study.dataset import dataset
from ..study.guessing.rating_rule import is_rating, looks_counted
from ..study.settings import COLUMNS
from ..study.study import Study, result
from ..tables import column_kind
from ..tables.surveys.off_scale import withheld_answers
from ..text import count, listing, verb
from .finding import Finding, Remedy, Severity

HIGH_CODE = re.compile(r"9+[5-9](\.9+)?|77+|88+|666+|255|32767|65535")
LOW_CODE = re.compile(r"-([1-9]|9+[5-9](\.9+)?|9\.9+|(\d)\3+|[12]00+|3276[78])")
CODE_AMONG_WORDS = re.compile(r"-?9+[7-9]|-[1-9]")
MOST_LEVELS = 200
# The values next to a suspect, which show how the column thins out towards that end.
EDGE = 5
PILE = 3
# In standard deviations: a blood pressure is never near zero, where a floor area can be.
FAR_ZERO = 3.5


def check_codes(study: Study, run: Run) -> Iterator[Finding]:
    target = study.settings.target
    codes = {name: found for name in (target, *dataset(study).real_columns) if (found := suggested_codes(study, name))}
    if not codes:
        return
    names, sizes = list(codes), {name: int(column(study, name).isin(codes[name]).sum()) for name in codes}
    sharing: dict[str, list[str]] = {}
    for name in names:
        sharing.setdefault(_spelled(codes[name]), []).append(name)
    where = [
        phrase(
            "{} in {} ({})",
            spelled,
            listing(each_named(alike), len(alike)),
            count(sum(sizes[n] for n in alike), "value"),
        )
        for spelled, alike in sharing.items()
    ]
    if target not in codes:
        harm = "Until they are gaps, they count as answers."
    elif column(study, target).iloc[dataset(study).rows].isin(codes[target]).any():
        harm = phrase("Taken as real values, they distort {} itself, and so the whole answer.", named(target))
    else:
        harm = phrase("The answer leaves out the rows that have them in {}.", named(target))
    message = phrase('These look like "no answer" or "no reading": {}. {}', joined("; ", where), harm)
    title = phrase('{} may {} for "no value"', listing(each_named(names), 3), verb(names, "have a code", "have codes"))
    remedy = Remedy("Treat them as gaps", {"gaps": codes})
    severity: Severity = "warning" if target in codes else "note"
    yield Finding("missing_code", severity, title, message, tuple(names), dict(sizes), remedy)


def _spelled(codes: Sequence[float | str]) -> str:
    return listing(
        [f"“{code}”" if re.search("[a-zA-Z]{2}", str(code)) else str(code).replace("-", "−") for code in codes],
        len(codes),
    )


def suggested_codes(study: Study, name: str) -> tuple[float | str, ...]:
    """The column's values that look like codes for "no value", other than those already in `gaps`."""
    return _suggested_codes(study, QUIET, name)


@result(*COLUMNS)
def _suggested_codes(study: Study, run: Run, name: str) -> tuple[float | str, ...]:
    return codes_in(column(study, name))


def codes_in(values: pd.Series) -> tuple[float | str, ...]:
    if column_kind(values) == "category":
        if len(values.cat.categories) > MOST_LEVELS:
            return ()
        chosen = values.cat.remove_unused_categories()
        return *_among_levels(chosen), *withheld_answers(list(chosen.cat.categories))
    if column_kind(values) != "number":
        return ()
    numbers = values.to_numpy(float)
    numbers = numbers[np.isfinite(numbers)]
    # Codes lie at the ends, which spares most columns a sort.
    if not len(numbers) or not (numbers.min() == 0 or _is_code(numbers.min()) or _is_code(numbers.max())):
        return ()
    return tuple(int(code) if code % 1 == 0 else code for code in _among(*np.unique(numbers, return_counts=True)))


def _among_levels(values: pd.Series) -> tuple[str, ...]:
    numerals = [level for level in values.cat.categories if re.fullmatch(r"0|-?[1-9]\d{0,9}", level)]
    if all(CODE_AMONG_WORDS.fullmatch(level) for level in numerals):
        return tuple(numerals) if len(values.cat.categories) - len(numerals) >= 2 else ()
    numerals.sort(key=int)
    codes = _among(np.array(numerals, float), values.value_counts()[numerals].to_numpy())
    return tuple(str(int(code)) for code in codes)


def _is_code(value: float) -> bool:
    return value in (7, 8, 9) or bool((LOW_CODE if value < 0 else HIGH_CODE).fullmatch(f"{value:.12g}"))


def _among(values: np.ndarray, sizes: np.ndarray) -> list[float]:
    """`values` are distinct and rising. Each end is judged against what lies between the two ends' suspects."""
    first = next((at for at, value in enumerate(values) if value >= 0 or not _is_code(value)), len(values))
    last = next((at for at in range(len(values), 0, -1) if values[at - 1] < 10 or not _is_code(values[at - 1])), 0)
    high = next((at for at in range(last, len(values)) if _apart(values[first:], sizes[first:], at - first)), None)
    kept = values[:high], sizes[:high]
    low = next((at for at in range(first, 0, -1) if _apart_below(*kept, at)), 0)
    real, real_sizes = values[low:high], sizes[low:high]
    inner = [0.0] if _is_far_zero(real, real_sizes) else _single_digit_codes(real, real_sizes)
    return sorted([*values[:low].tolist(), *inner, *values[low + len(real) :].tolist()])


def _apart(values: np.ndarray, sizes: np.ndarray, cut: int) -> bool:
    """Whether the values from `cut` on lie far above the others, or pile up beyond a clear gap."""
    if cut < 2 or sizes[cut:].sum() < 2 or _are_prices(values[:cut]):
        return False
    gap, span = values[cut] / 2 - values[cut - 1] / 2, values[cut - 1] / 2 - values[0] / 2
    spacing = np.diff(values[:cut][-EDGE:] / 2).mean()
    piled = sizes[cut:].max() >= PILE * np.median(sizes[:cut][-EDGE:])
    return bool(gap >= 2 * span or (piled and gap >= span / 10 and gap >= 4 * spacing))


def _are_prices(values: np.ndarray) -> bool:
    """999 is in keeping with 199 and 499."""
    return sum(f"{value:.12g}".endswith("9") for value in values[-10:]) > len(values[-10:]) / 2


def _apart_below(values: np.ndarray, sizes: np.ndarray, cut: int) -> bool:
    """As `_apart`. Below a column that is otherwise never negative, a smaller gap is enough."""
    # A scale such as -2 to 2 runs as far one way as the other.
    if values[-1] == -values[0]:
        return False
    if _apart(-values[::-1], sizes[::-1], len(values) - cut):
        return True
    real, real_sizes = values[cut:], sizes[cut:]
    if len(real) < 2 or real[0] < 0 or sizes[:cut].sum() < PILE:
        return False
    skips = real[0] / 2 - values[cut - 1] / 2 >= np.median(np.diff(real[:EDGE]))
    piled = sizes[:cut].max() >= PILE * np.median(real_sizes[:EDGE])
    starts_at_zero = real_sizes[0] >= 0.6 * real_sizes.max()
    return bool(skips or (cut == 1 and len(real) > EDGE and (piled or starts_at_zero)))


def _is_far_zero(values: np.ndarray, sizes: np.ndarray) -> bool:
    if len(values) < 10 or values[0] != 0 or not PILE <= sizes[0] <= sizes.sum() / 2:
        return False
    others = values[1:] / values[-1]
    mean = np.average(others, weights=sizes[1:])
    spread = np.sqrt(np.average((others - mean) ** 2, weights=sizes[1:]))
    return bool(mean >= FAR_ZERO * spread and others[0] >= max(mean / 4, 4 * np.median(np.diff(others))))


def _single_digit_codes(values: np.ndarray, sizes: np.ndarray) -> list[float]:
    """9, perhaps with 7 and 8, above a short scale."""
    if not is_rating(values) or values[0] not in (0, 1) or values[-1] != 9 or sizes[-1] < PILE:
        return []
    steps = int(np.argmax(np.diff(values) != 1)) + 1
    is_scale = steps >= 2 and sizes[steps - 1] >= 10 and not looks_counted(values[:steps], sizes[:steps])
    return values[steps:].tolist() if is_scale and np.isin(values[steps:], (7, 8, 9)).all() else []
