"""Columns that cannot drive anything, judged by their values and never their names."""

import numpy as np
import pandas as pd
from scipy.stats import kstest

from ..errors import InputError
from ..running.run import QUIET, Run
from ..tables import column_kind, options_of
from .columns import check_names, vocabulary
from .columns import column as column_of
from .methods import Methods
from .settings import COLUMNS
from .study import Study, result

EMPTY = "empty"
CONSTANT = "the same value in every row"
ROW_COUNTER = "row counter"
ID_NUMBER = "ID number"
FREE_TEXT = "identifier or free text"

GLANCE_ROWS = 1000
FEWEST_PHRASES = 4
MOST_COMPARED_ROWS = 20_000
# With this many pairs of consecutive numbers, a measurement has no repeat less than once in 1,000 tables.
TELLING_NEIGHBOURS = 18


@result(*COLUMNS)
def unusable_columns(study: Study, run: Run) -> dict[str, str]:
    """Those whose values make no bands, each with the reason."""
    thorough = study.settings.methods.finds_issued_ids

    def useful_after_all(column: pd.Series, why: str) -> bool:
        if why == FREE_TEXT:
            return study.settings.methods.full_categories and options_of(column) is not None
        # A budget can look like an ID. Losing a real driver costs more than keeping an ID.
        return why == ID_NUMBER and tracks_target(column, column_of(study, study.settings.target), bends=thorough)

    columns = {name: column_of(study, name) for name in study.table.frame}
    reasons = {name: why_unusable(column, study.settings.methods) for name, column in columns.items()}
    return {name: why for name, why in reasons.items() if why and not useful_after_all(columns[name], why)}


@result(*COLUMNS)
def left_out_at_first(study: Study, run: Run) -> dict[str, str]:
    """The unusable columns, but for comments, which count by their phrases."""
    settings = study.settings
    check_names(study, "comments", settings.comments)
    if settings.target in settings.comments:
        raise InputError(f'"{settings.target}" is the target, so its phrases cannot also be a driver.')
    return {
        name: why
        for name, why in unusable_columns(study).items()
        if why != FREE_TEXT or not (name in settings.comments or holds_comments(study, name))
    }


def is_free_text(study: Study, name: str) -> bool:
    return column_kind(column_of(study, name)) == "text" and name in unusable_columns(study)


def holds_comments(study: Study, name: str) -> bool:
    reads = study.settings.methods.reads_comments
    return reads and len(vocabulary(study, QUIET, name, False).phrases) >= FEWEST_PHRASES


def why_unusable(column: pd.Series, methods: Methods) -> str | None:
    kind = column_kind(column)
    glance = column.iloc[:GLANCE_ROWS]
    # A gap counts as a value: whether a cell is filled can matter.
    if glance.nunique(dropna=False) < 2 and column.nunique(dropna=False) < 2:
        return EMPTY if column.isna().all() else CONSTANT
    if kind == "text":
        return FREE_TEXT
    if kind == "number" and _distinct_whole_numbers(glance) and _distinct_whole_numbers(column):
        values = column.dropna().to_numpy(float)
        if why := _why_numbers_identify(values):
            return why
        if methods.finds_sorted_ids and len(values) >= 5 and (np.diff(values) == -1).all():
            return ROW_COUNTER
        if (methods.finds_issued_ids and _look_issued(values)) or (methods.finds_sorted_ids and _run_one_way(values)):
            return ID_NUMBER
    return None


def _distinct_whole_numbers(column: pd.Series) -> bool:
    values = column.dropna()
    whole = np.isfinite(values).all() and (values % 1 == 0).all()
    # Slack for a few repeated rows.
    return bool(len(values) >= 0.9 * len(column) and whole and values.nunique() >= 0.9 * len(values))


def _why_numbers_identify(values: np.ndarray) -> str | None:
    distinct = pd.unique(values)
    n, low, high = len(distinct), values.min(), values.max()
    steps = np.diff(distinct)
    if (n >= 5 and (steps == 1).all()) or (n >= 30 and high - low < 1.1 * n):
        return ROW_COUNTER
    # A measurement this dense would repeat often; a counter with rows removed does not.
    dense = n == len(values) and high - low < 3 * n
    ordered = n == len(values) and ((steps > 0).all() or (steps < 0).all())
    long = n >= 50 and low >= 1e6 and len(f"{low:.0f}") == len(f"{high:.0f}")
    return ID_NUMBER if n >= 30 and (dense or ((ordered or long) and _flat(distinct))) else None


def _look_issued(values: np.ndarray) -> bool:
    """Whether the numbers avoid repeating, or fill all that their digits allow, as no price or income does."""
    steps = np.diff(np.sort(values))
    # A measurement repeats a value about half as often as it hits the one next to it.
    if (neighbours := (steps == 1).sum()) >= TELLING_NEIGHBOURS and (steps == 0).sum() <= neighbours // 25:
        return True
    low, high = values.min(), values.max()
    fills_its_digits = low >= 1e4 and len(f"{low:.0f}") == len(f"{high:.0f}") and high >= 8 * low
    return bool(len(values) >= 100 and fills_its_digits and steps.all() and _flat(values))


def _run_one_way(values: np.ndarray) -> bool:
    """Long numbers that share their first digits, and nearly always rise or fall. Answers come in bursts."""
    is_serial = len(values) >= 30 and values.min() >= 1e6 and np.ptp(values) < values.min() / 10
    return bool(is_serial and abs(np.sign(np.diff(values)).mean()) >= 0.8)


@result(*COLUMNS)
def identifying_columns(study: Study, run: Run) -> tuple[str, ...]:
    """Those that only tell rows apart, also where the target moves with them because of the file's order."""
    unusable = left_out_at_first(study)

    def identifies(values: pd.Series) -> bool:
        if column_kind(values) == "number":
            # A glance spares a wide table the full test.
            glance = values.to_numpy()[:20]
            whole = not (glance[np.isfinite(glance)] % 1).any()
            return whole and why_unusable(values, study.settings.methods) in (ROW_COUNTER, ID_NUMBER)
        return unusable.get(str(values.name)) == FREE_TEXT

    return tuple(name for name in study.table.frame if identifies(column_of(study, name)))


def tracks_target(numbers: pd.Series, target: pd.Series, bends: bool = False) -> bool:
    """Whether the target clearly rises or falls with these numbers or, with `bends`, towards both their ends."""
    step = len(numbers) // MOST_COMPARED_ROWS + 1
    ranks, target = numbers.iloc[::step].rank(), target.iloc[::step]
    if column_kind(target) == "number":
        signs = target.rank().to_frame()
    else:
        signs = pd.DataFrame({level: target == level for level in target.value_counts().index[:10]}, dtype=float)
    shapes = [ranks, (ranks - ranks.mean()).abs()] if bends else [ranks]
    strength = pd.concat([*shapes, signs], axis=1).corr().iloc[: len(shapes), len(shapes) :].abs().max(axis=None)
    return bool(strength >= max(0.15, 4 / np.sqrt(len(ranks))))


def _flat(values: np.ndarray) -> bool:
    """Issued numbers spread evenly over their range. Prices and sizes pile up."""
    spread = (values - values.min()) / np.ptp(values)
    return bool(kstest(spread, "uniform").statistic < max(0.05, 1.4 / np.sqrt(len(values))))
