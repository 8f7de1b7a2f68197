"""Another table's rows in the study's own columns and spellings, and those among them that it has no like of."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...errors import InputError
from ...running.run import Run
from ...study.columns import carried, column, without_codes
from ...study.dataset import dataset
from ...study.feature import EMPTY, GAP, Feature, finite
from ...study.own_model.model_inputs import fitted_of, model_inputs
from ...study.parents import carried_columns
from ...study.related.other_rows import joined_for_scoring
from ...study.study import Study
from ...tables import ReadOptions, Table, column_kind, convert
from ...tables.frames import taken_apart
from ...tables.values.cells import MISSING, cells_of
from ...tables.values.dates import possible_orders
from ...text import listing, verb
from ...verdicts.tiers import verdicts
from ..changes.matching import SAME_ANSWER, spelling_key

# How far past the numbers that were seen, as a share of their range, a row is still like them.
MARGIN = 0.1
# Where this share of rows has a level of its own, the model has learned what to do with one more.
ONE_OFFS = 0.01


@dataclass(frozen=True)
class NewRows:
    """`features` are the model's. `unlike` has, for each column where any is, a flag for each row that is.

    The model does without the columns that the rows are `lacking`.
    """

    table: Table
    features: tuple[Feature, ...]
    unlike: dict[str, np.ndarray]
    # A user's model may have learned from other rows than the study's, which are all that these are held against.
    is_for_fitted: bool
    lacking: tuple[str, ...]
    # The table's name for each of the study's columns.
    found: dict[str, str]

    @classmethod
    def of(cls, study: Study, matched: "Matched", features: Sequence[Feature], run: Run) -> "NewRows":
        table, found, lacking = matched
        source, own, unlike = _Source(study, table, found, _carried_like(study, table, found)), [], {}
        for at, feature in enumerate(features):
            run.step(at / len(features))
            read, is_unreadable = source.read(feature)
            codes = dict(study.settings.gaps).get(feature.name)
            new = feature.on(without_codes(read, codes) if codes else read)
            own.append(new if feature.given is None else replace(new, given=source.as_learned(feature, new, read)))
            flags = _is_unlike(feature.at(dataset(study).rows), new) | is_unreadable
            if flags.any():
                unlike[feature.name] = flags
        return cls(table, tuple(own), unlike, bool(study.settings.fitted), lacking, found)

    @property
    def n_unlike(self) -> int:
        return int(np.count_nonzero(np.any(list(self.unlike.values()), axis=0)))


class Matched(NamedTuple):
    """A table, joined as the study's was if it needs to be, and its name for each of the study's columns."""

    table: Table
    found: dict[str, str]
    lacking: tuple[str, ...]


def read_to_score(study: Study, read: Callable[[ReadOptions], Table]) -> Table:
    """As the study's file was, unless this one is laid out in another way. Each of its lines gets one score."""
    alike = replace(study.table.requested, counts=None, footer_rows=None)
    guessing = ReadOptions(date_order=alike.date_order, missing=alike.missing)
    with suppress(InputError):
        if alike != guessing and len(_names_in(study, table := read(alike))) > 1:
            return table
    return read(guessing)


def matched_columns(study: Study, table: Table, run: Run) -> Matched:
    """Only a driver's columns must be there. A user's fitted model cannot do without any."""
    used = model_inputs(study).names if study.settings.fitted else dataset(study).real_columns
    found = _names_in(study, table)
    if any(name in used and name not in found for link in study.table.links for name in link.columns):
        table = joined_for_scoring(table, study.table)
        found = _names_in(study, table)
    needed = lacking = [name for name in used if name not in found]
    if 0 < len(lacking) < len(used) and not study.settings.fitted:
        tiered = (driver for driver in verdicts(study, run).ranking if driver.tier != "none")
        needed = [name for driver in tiered for name in driver.columns if name in lacking]
    # Without the key, a parent's later rows would be scored with gaps.
    down = [found[name] for name in carried(study) if name in used and found.get(name) in table.frame]
    if (key := study.settings.fill_down) and key not in found and any(table.frame[name].hasnans for name in down):
        needed = list(dict.fromkeys([*needed, key]))
    if missing := [f'"{name}"' for name in needed]:
        them = verb(missing, "it", "them")
        raise InputError(
            f"The new rows lack {listing(missing, 12)}, which the model needs. "
            f"Add {them} to these rows, or leave {them} out of the study."
        )
    return Matched(table, found, tuple(lacking))


def _carried_like(study: Study, table: Table, found: dict[str, str]) -> dict[str, pd.Series]:
    key, known = found.get(study.settings.fill_down or ""), [found[name] for name in carried(study) if name in found]
    return carried_columns(table, key, known) if key and known else {}


def _names_in(study: Study, table: Table) -> dict[str, str]:
    """The same name, else one that differs only in case and punctuation, else a label or a display name."""
    given, names = {*table.frame, *(() if table.unjoined is None else table.unjoined)}, list(study.table.frame)
    found = {name: name for name in names if name in given}
    for called in ({}, study.table.labels, dict(study.settings.display_names)):
        wanted = {called.get(name, name): name for name in names if name not in found}
        matches = _matches(list(wanted), sorted(given - set(found.values())), _name_key)
        uses = Counter(matches.values())
        found |= {wanted[key]: match for key, match in matches.items() if uses[match] == 1}
    return found


@dataclass(frozen=True)
class _Source:
    """A reader guesses from all of a column, so it may read a few new rows in another way than it did the study's."""

    study: Study
    table: Table
    found: dict[str, str]
    carried: dict[str, pd.Series]

    def read(self, feature: Feature) -> tuple[pd.Series, np.ndarray]:
        """The column as the study would have it, and which of its values could not be read."""
        name = self.found[feature.name]
        if name in self.table.frame:
            tidy, written = self.table.frame[name], self.table.as_given(name).reset_index(drop=True)
        else:
            assert self.table.unjoined is not None
            tidy = written = self.table.unjoined[name]
        tidy = self.carried.get(name, tidy)
        if feature.kind == "date" and not self.table.requested.date_order:
            tidy = self._in_studys_order(feature.name, written, tidy)
        twins = self._twins(feature.name, written)
        has_twins = bool((twins >= 0).any())
        values = _in_kind(feature, tidy.mask(twins >= 0).rename(feature.name), self.study, may_fail=has_twins)
        is_unreadable = values.isna().to_numpy() & (twins < 0)
        is_unreadable[is_unreadable] = self._are_filled(self.table.written.get(name, written)[is_unreadable])
        if has_twins:
            known = convert(column(self.study, feature.name), feature.kind).take(twins).set_axis(values.index)
            values = _either(known, values, twins >= 0)
        return values, is_unreadable

    def _are_filled(self, written: pd.Series) -> np.ndarray:
        cells, markers = cells_of(written), self.table.used.missing or MISSING
        return cells.spread(~np.isin(cells.texts.to_pylist(), markers), False)

    def as_learned(self, feature: Feature, new: Feature, read: pd.Series) -> pd.Series:
        """For a user's model: values as they came, but in the study's spelling where only that would be known."""
        assert feature.given is not None
        whole = self.table if self.found[feature.name] in self.table.frame else taken_apart(self.table)
        before, given = feature.given, fitted_of(self.study.settings).values_of(whole, self.found[feature.name])
        if feature.kind != "category":
            return read if before.dtype.kind != "O" and given.dtype.kind == "O" else given
        codes, firsts = np.unique(feature.values, return_index=True)
        places = pd.Index(codes).get_indexer(new.values)
        is_other = (places >= 0) & (given.notna() & ~given.astype(object).isin(before.unique().tolist())).to_numpy()
        if not is_other.any():
            return given
        return given.astype(object).mask(is_other, before.to_numpy(object)[firsts[places]]).infer_objects()

    def _twins(self, name: str, written: pd.Series) -> np.ndarray:
        """For each row, one of the study's whose cell was written the same, or −1."""
        before = self.study.table.as_given(name)
        block = next((block for block in self.study.table.tick_blocks.values() if name in block), ())
        if not block and not (before.dtype.kind == written.dtype.kind == "O"):
            return np.full(len(written), -1)
        old, new = (cells_of(each).as_category().cat for each in (before, written))
        codes, firsts = np.unique(old.codes, return_index=True)
        row_of = np.full(len(old.categories) + 2, -1)
        # A blank means something only in a tick box.
        row_of[codes] = np.where((codes >= 0) | bool(block), firsts, -1)
        places = old.categories.get_indexer(new.categories)
        return row_of[np.append(np.where(places < 0, -2, places), -1)[new.codes]]

    def _in_studys_order(self, name: str, written: pd.Series, tidy: pd.Series) -> pd.Series:
        """01/02/2024 is read as it was in the study, unless the other dates rule that out."""
        before = self.study.table.as_given(name)
        orders = possible_orders(cells_of(before).texts) if before.dtype.kind == "O" else []
        order = self.study.table.used.date_order or (orders[0] if len(orders) == 1 else None)
        if order is None or written.dtype.kind != "O" or column_kind(tidy) != "date":
            return tidy
        return convert(written.astype("str"), "date", ReadOptions(date_order=order)).fillna(tidy)


def _either(first: pd.Series, second: pd.Series, takes_first: np.ndarray) -> pd.Series:
    if column_kind(first) == "category":
        levels = first.cat.categories.union(second.cat.categories, sort=False)
        first, second = (each.cat.set_categories(levels, ordered=False) for each in (first, second))
    return first.where(takes_first, second)


def _name_key(name: str) -> str:
    return re.sub(r"[\s_.\-–]", "", name.casefold())


def _matches(given: Sequence[str], known: Sequence[str], key: Callable[[str], object]) -> dict[str, str]:
    """Each of `given` that has the key of just one of `known`."""
    by_key: dict[object, list[str]] = {}
    for each in known:
        by_key.setdefault(key(each), []).append(each)
    return {each: same[0] for each in given if len(same := by_key.get(key(each), [])) == 1}


def _in_kind(feature: Feature, given: pd.Series, study: Study, may_fail: bool) -> pd.Series:
    gaps = pd.Series(index=given.index, name=given.name, dtype=EMPTY[feature.kind])
    if given.isna().all():
        return gaps
    if feature.kind == "category":
        given = convert(given, "category")
        return given if feature.vocabulary else _respelled(given, [level for level in feature.levels if level != GAP])
    if column_kind(given) in ("category", "text") and feature.kind == "number":
        given = _respelled(convert(given, "category"), ["0", "1"])
    try:
        return convert(given, feature.kind, study.table.used)
    except InputError:
        if may_fail:
            return gaps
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
    keys: list[Callable[[str], object]] = [str, spelling_key, _number_key, _answer_key]
    for key in keys if {"yes", "no"} <= answers and not is_scale else keys[:-1]:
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
    known, values = seen.values[np.isfinite(seen.values)].astype(float), finite(new.values)
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    margin = MARGIN * high - MARGIN * low
    return (values < low - margin) | (values > high + margin) | (np.isnan(values) & (len(known) == len(seen.values)))
