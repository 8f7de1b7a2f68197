"""Another table's rows in the study's own columns and spellings, and those among them that it has no like of."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..study.columns import without_codes
from ..study.feature import GAP, Feature
from ..study.study import Study
from ..tables import Table, column_kind, convert
from ..text import listing, verb
from .matching import SAME_ANSWER, spelling_key

# How far past the numbers that were seen, as a share of their range, a row is still like them.
MARGIN = 0.1
# Where this share of rows has a level of its own, the model has learned what to do with one more.
ONE_OFFS = 0.01


@dataclass(frozen=True)
class NewRows:
    """`frame` has the model's columns. `unlike` has, for each column where any is, a flag for each row that is."""

    table: Table
    frame: pd.DataFrame
    unlike: dict[str, np.ndarray]

    @classmethod
    def of(cls, study: Study, table: Table, features: Sequence[Feature], learned_from: np.ndarray) -> "NewRows":
        columns, unlike = {}, {}
        for feature, given in zip(features, _columns(study, table, [each.name for each in features]), strict=True):
            read = _in_kind(feature, given.rename(feature.name), study)
            codes = dict(study.settings.gaps).get(feature.name)
            columns[feature.name] = values = without_codes(read, codes) if codes else read
            flags = _is_unlike(feature.at(learned_from), feature.on(values)) | (read.isna() & given.notna()).to_numpy()
            if flags.any():
                unlike[feature.name] = flags
        return cls(table, pd.DataFrame(columns, copy=False), unlike)

    @property
    def n_unlike(self) -> int:
        return int(np.count_nonzero(np.any(list(self.unlike.values()), axis=0)))


def _columns(study: Study, table: Table, names: Sequence[str]) -> list[pd.Series]:
    """By name, else by a name that differs only in case and punctuation, else by label or display name."""
    given = dict(() if table.unjoined is None else table.unjoined.items()) | dict(table.frame.items())
    spare = [str(name) for name in given if name not in study.table.frame]
    found = _matches(names, spare, _name_key) | {name: name for name in names if name in given}
    for called in (study.table.labels, dict(study.settings.display_names)):
        others = _matches([called[name] for name in names if name in called], spare, _name_key)
        found = {name: others[called[name]] for name in names if called.get(name) in others} | found
    if missing := [f'"{name}"' for name in names if name not in found]:
        them = verb(missing, "it", "them")
        raise InputError(
            f"The new rows lack {listing(missing, 12)}, which the model needs. "
            f"Add {them} to these rows, or leave {them} out of the study."
        )
    return [given[found[name]] for name in names]


def _name_key(name: str) -> str:
    return re.sub(r"[\s_.\-–]", "", name.casefold())


def _matches(given: Sequence[str], known: Sequence[str], key: Callable[[str], object]) -> dict[str, str]:
    """Each of `given` that has the key of just one of `known`."""
    by_key: dict[object, list[str]] = {}
    for each in known:
        by_key.setdefault(key(each), []).append(each)
    return {each: same[0] for each in given if len(same := by_key.get(key(each), [])) == 1}


def _in_kind(feature: Feature, given: pd.Series, study: Study) -> pd.Series:
    if given.isna().all():
        return given
    if feature.kind == "category":
        return _respelled(convert(given, "category"), [level for level in feature.levels if level != GAP])
    if column_kind(given) in ("category", "text") and feature.kind == "number":
        given = _respelled(convert(given, "category"), ["0", "1"])
    try:
        return convert(given, feature.kind, study.table.used)
    except InputError:
        raise InputError(
            f'The model needs {feature.kind}s in "{feature.name}", and the new rows have '
            f'"{given.dropna().iloc[0]}". Correct that column.'
        ) from None


def _respelled(given: pd.Series, known: Sequence[str]) -> pd.Series:
    """Any number of spellings may stand for one level, as yes, YES and 1 do for Yes."""
    levels, spelled = list(given.cat.categories), dict[str, str]()
    answers = {_answer_key(level) for level in known}
    # Among the steps of a scale, 1 is no yes.
    is_scale = sum(isinstance(_number_key(level), float) for level in known) > 2
    for key in (str, spelling_key, _number_key, *[_answer_key] * ({"yes", "no"} <= answers and not is_scale)):
        spelled |= _matches([level for level in levels if level not in spelled], known, key)
    codes, merged = pd.factorize(pd.Index([spelled.get(level, level) for level in levels], dtype="str"))
    return pd.Series(pd.Categorical.from_codes(np.append(codes, -1)[given.cat.codes], merged), name=given.name)


def _number_key(level: str) -> object:
    """A spreadsheet turns 007 into 7, and 1 into 1.0."""
    return float(level) if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", level) else spelling_key(level).replace("-", " ")


def _answer_key(level: str) -> str:
    return SAME_ANSWER.get(key := spelling_key(level), key)


def _is_unlike(seen: Feature, new: Feature) -> np.ndarray:
    """A new level, a gap where there was none, or a number well past those seen."""
    if seen.kind == "category":
        sizes = np.bincount(seen.values, minlength=len(new.levels))
        is_known = (sizes > 0) | ((sizes == 1).sum() > max(1, ONE_OFFS * len(seen.values)))
        if new.ticks is not None:
            is_known |= new.ticks.any(axis=1)
        return ~is_known[new.values]
    known, values = seen.values[np.isfinite(seen.values)].astype(float), new.values.astype(float)
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    margin = MARGIN * high - MARGIN * low
    return (values < low - margin) | (values > high + margin) | (np.isnan(values) & (len(known) == len(seen.values)))
