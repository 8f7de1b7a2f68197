"""What comes round again in a date: its month, its weekday and its hour."""

from calendar import day_name, month_name

import numpy as np

from .feature import GAP, Feature


def month(days: np.ndarray) -> np.ndarray:
    months = np.floor(np.nan_to_num(days)).astype("datetime64[D]").astype("datetime64[M]").astype(int)
    return np.where(np.isnan(days), np.nan, months % 12)


def weekday(days: np.ndarray) -> np.ndarray:
    # 1970 began on a Thursday; Monday is 0, which keeps the weekend together.
    return (np.floor(days) + 3) % 7


def hour(days: np.ndarray) -> np.ndarray:
    return np.floor(days % 1 * 24 + 1e-6)


# Each part's names, and the days that it takes to come round twice.
PARTS = {
    month: (tuple(month_name[1:]), 700),
    weekday: (tuple(day_name), 13),
    hour: (tuple(f"{each}:00–{each}:59" for each in range(24)), 1.9),
}


def cycles_of(date: Feature, rows: np.ndarray) -> list[Feature]:
    """As ordered categories of the same name: those that differ among the rows, and come round twice."""
    days, found = date.numbers(rows), []
    days = days[~np.isnan(days)]
    for part, (names, twice) in PARTS.items():
        if len(days) and np.ptp(days) >= twice and np.ptp(part(days)):
            codes = np.nan_to_num(part(date.values), nan=len(names)).clip(0, len(names)).astype(np.int8)
            found.append(Feature(date.name, "category", codes, (*names, GAP), len(names)))
    return found
