"""SPSS, Stata and SAS store a date or a duration as a number, and its display format says what the number counts."""

import re

import numpy as np
import pandas as pd

from ..values.dates import UNIT

_DAY = 86_400
_STATA_AND_SAS_START = np.datetime64("1960-01-01")
_SPSS_START = np.datetime64("1582-10-14")
_MONTHS = {"months": 1, "quarters": 3, "halves": 6}
_LONGEST_DURATION = 1e8  # seconds, or three years. Past that, a format such as HH:MM shows a moment's time of day

# For each program: when its calendar starts, its steps in a second and in a day, and what its formats show.
_SPSS = (
    (_SPSS_START, 1, _DAY),
    {"days": "[AEJS]?DATE|QYR|MOYR|WKYR", "moments": "DATETIME|YMDHMS", "durations": "[DM]?TIME"},
)
_STATA = (
    (_STATA_AND_SAS_START, 1000, 1),
    {"durations": "%-?t[cC][HhMmSsAaPp:._]+", "moments": "%-?t[cC].*", "days": "%-?t?d.*", "weeks": "%-?tw.*"}
    | {unit: f"%-?t{unit[0]}.*" for unit in _MONTHS},
)
_SAS = (
    (_STATA_AND_SAS_START, 1, 1),
    {
        "days": "DATE|DAY|DOWNAME|JUL(DAY|IAN)|MON(NAME|TH|YY)|QTRR?|YEAR|WEEK(DAY|[UVW])|(WEEK|WORD)DAT[EX]|YYMON"
        "|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|([BE]|IS)8601DA|NLDATE[A-Z]*|EURDF(D[DE]|MY|W[DK]X)",
        "moments": "DATETIME|(DATE|MDY)AMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|([BE]|IS)8601(D[NTXZ]|LX)|NLDATM[A-Z]*",
        "durations": "TIME(AMPM)?|TOD|HHMM|HOUR|MMSS|([BE]|IS)8601(T[MXZ]|LZ)|NLTIM(E|AP)",
    },
)
_CALENDARS = {"sav": _SPSS, "por": _SPSS, "dta": _STATA, "sas7bdat": _SAS, "xport": _SAS}


def as_displayed(column: pd.Series, display_format: str | None, file_format: str) -> pd.Series:
    """Dates, times of day or durations where the format shows those, else the column itself."""
    (start, per_second, per_day), patterns = _CALENDARS[file_format]
    shows = next(
        (unit for unit, names in patterns.items() if re.fullmatch(rf"(?:{names})[\d.]*", display_format or "")), None
    )
    if shows is None or column.dtype.kind not in "if":
        return column
    # Far enough out to be no date, and near enough not to overflow.
    steps = column.to_numpy(float).clip(-1e15, 1e15)
    if shows in _MONTHS:
        days = _days_to(start, np.floor(steps) * _MONTHS[shows])
    elif shows == "weeks":  # Stata's year has 52, the last of them longer
        days = _days_to(start, steps // 52 * 12) + np.floor(steps) % 52 * 7
    else:
        days = steps // per_day
    seconds = steps / per_second if shows in ("moments", "durations") else days * _DAY
    if shows != "durations" or (np.abs(seconds) > _LONGEST_DURATION).any():
        return pd.Series(_moments(seconds + start.astype("datetime64[s]").astype(float)))
    if ((seconds < 0) | (seconds >= _DAY)).any():
        return pd.Series(pd.to_timedelta(seconds.round(6), unit="s"))
    return pd.Series(_moments(seconds)).dt.time  # as in a text file, a few slots of the day are levels


def _days_to(start: np.datetime64, months: np.ndarray) -> np.ndarray:
    firsts = start.astype("datetime64[M]") + months.clip(-1e6, 1e6).astype("timedelta64[M]")
    return (firsts.astype("datetime64[D]") - start) / np.timedelta64(1, "D")


def _moments(seconds_since_1970: np.ndarray) -> np.ndarray:
    return (seconds_since_1970.clip(-9e12, 9e12) * 1e6).round().astype(UNIT)
