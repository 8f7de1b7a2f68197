"""The rules that a setting's value must meet. Each gives the value's one hashable form, or raises InputError."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from math import isfinite
from numbers import Integral, Real
from typing import Any, NamedTuple

from ..errors import InputError
from .own_model.estimator import Estimator

Rule = Callable[[str, Any], Any]


class Family(NamedTuple):
    name: str
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Choice:
    options: tuple[Any, ...]

    def __call__(self, setting: str, value: Any) -> Any:
        if value not in self.options:
            raise InputError(f"{setting} must be one of {', '.join(map(str, self.options))}, not {value!r}.")
        return self.options[self.options.index(value)]


@dataclass(frozen=True)
class Between:
    """Whole numbers if the ends are. `words` pass as they are."""

    low: float
    high: float
    words: tuple[str, ...] = ()

    def __call__(self, setting: str, value: Any) -> Any:
        if isinstance(value, str) and value in self.words:
            return value
        whole = isinstance(self.low, int)
        wrong_type = isinstance(value, bool) or not isinstance(value, Integral if whole else Real)
        if wrong_type or not self.low <= value <= self.high:
            what = f"{'a whole number' if whole else 'a number'} from {self.low:,} to {self.high:,}"
            raise InputError(f"{setting} must be {' or '.join([what, *self.words])}, not {value!r}.")
        return int(value) if whole else float(value)


@dataclass(frozen=True)
class EachName:
    """A mapping from names to values that meet `rule`."""

    rule: Rule

    def __call__(self, setting: str, value: Any) -> tuple[tuple[str, Any], ...]:
        return tuple(sorted((key, self.rule(setting, item)) for key, item in dict(_pairs(setting, value)).items()))


class ModelChoice(Choice):
    def __call__(self, setting: str, value: Any) -> Any:
        if isinstance(value, Estimator):
            return value
        if isinstance(value, type) or not all(hasattr(value, method) for method in ("fit", "predict", "get_params")):
            return super().__call__(setting, value)
        return Estimator.of(value)


yes_or_no = Choice((True, False))


def above_zero(setting: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < float("inf"):
        raise InputError(f"{setting} must be a number above zero, not {value!r}.")
    return float(value)


def columns_tried(setting: str, value: Any) -> Any:
    if not isinstance(value, Integral) or isinstance(value, bool):
        return Between(0.01, 1.0, ("sqrt", "log2", "third"))(setting, value)
    if value == 1:
        warnings.warn("max_features=1 means all columns here, as 1.0 does; in scikit-learn it means one.", stacklevel=2)
        return 1.0
    return Between(2, 10**6)(setting, value)


def name(setting: str, value: Any) -> str:
    if not isinstance(value, str | Real):
        raise InputError(f"{setting} needs a name, not {value!r}.")
    # Half of a surrogate pair is not text, and could not be written to any file.
    return str(value).encode(errors="replace").decode()


def names(setting: str, value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name(setting, item) for item in _listed(value)))


def set_of_names(setting: str, value: Any) -> tuple[str, ...]:
    return tuple(sorted(names(setting, value)))


def levels(setting: str, value: Any) -> tuple[str, ...]:
    return names(setting, [_cell(setting, item) for item in _listed(value)])


def cell_values(setting: str, value: Any) -> tuple[float | str, ...]:
    cells = {_cell(setting, item) for item in _listed(value)}
    return tuple(sorted(cells, key=lambda item: (isinstance(item, str), item)))


def _cell(setting: str, item: Any) -> float | str:
    if isinstance(item, Real) and not isinstance(item, bool) and isfinite(item):
        return int(item) if item % 1 == 0 else float(item)  # type: ignore[call-overload]
    return name(setting, item)


def _listed(value: Any) -> Iterable[Any]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _pairs(setting: str, value: Any) -> list[tuple[str, Any]]:
    try:
        pairs = value.items() if isinstance(value, Mapping) else value
        return [(name(setting, key), item) for key, item in pairs]
    except (TypeError, ValueError):
        raise InputError(f"{setting} must map names to values, not {value!r}.") from None


def families(setting: str, value: Any) -> tuple[Family, ...]:
    found = tuple(Family(key, names(setting, items)) for key, items in _pairs(setting, value))
    for family in found:
        if not family.name.strip() or len(family.columns) < 2:
            raise InputError("A family needs a name and at least two columns.")
    for repeated, uses in Counter(family.name for family in found).items():
        if uses > 1:
            raise InputError(f'Two families are called "{repeated}". Give each its own name.')
    for repeated, uses in Counter(column for family in found for column in family.columns).items():
        if uses > 1:
            raise InputError(f'"{repeated}" is in two families. A column can be in only one.')
    return found
