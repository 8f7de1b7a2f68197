"""Every choice that a user can make, as one frozen value."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, NamedTuple, get_args

from ..errors import InputError, nearest_name_hint
from ..metrics import METRICS, Task
from ..tables import Kind

# As `time_by`, this says that the file's own order is the order in time.
ROW_ORDER = "(row order)"
RELATED = 0.6


class Family(NamedTuple):
    name: str
    columns: tuple[str, ...]


def joined_name(columns: Iterable[str]) -> str:
    """The name of a family that lists its members."""
    return " + ".join(columns)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """None means "choose for me". docs/api.md describes each field."""

    target: str
    task: Task | None = None
    kinds: tuple[tuple[str, Kind], ...] = ()
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    probes: bool = True
    drop_duplicates: bool = False
    max_rows: int | None = None
    group_by: str | None = None
    time_by: str | None = None
    seed: int = 0
    test_share: float = 0.25
    trees: int = 100
    max_features: str | float | None = None
    min_samples_leaf: int | None = None
    balance_classes: bool = False
    metric: str | None = None
    shuffles: int = 20
    families: tuple[Family, ...] | None = None
    family_threshold: float = RELATED
    title: str | None = None
    display_names: tuple[tuple[str, str], ...] = ()
    class_of_interest: str | None = None
    drivers: int = 12

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not None or field.default is not None:
                object.__setattr__(self, field.name, _checked(field.name, value))
        if self.group_by is not None and self.time_by is not None:
            raise InputError("Split by group or by time, not both: clear group_by or time_by.")

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Settings":
        known = [field.name for field in fields(cls)]
        for name in values:
            if name not in known:
                raise InputError(f'There is no setting "{name}". {nearest_name_hint(name, known)}')
        if "target" not in values:
            raise InputError("Name the target: the column to explain.")
        return cls(**values)

    def retargeted(self, target: str) -> "Settings":
        """Choices that were about the old target go; the rest stay."""
        return replace(
            self,
            target=target,
            task=None,
            metric=None,
            title=None,
            class_of_interest=None,
            group_by=None if self.group_by == target else self.group_by,
            time_by=None if self.time_by == target else self.time_by,
        )

    def limited_to(self, names: set[str]) -> "Settings":
        """Without the choices about columns that are not among `names`."""
        remains = []
        for name, columns in self.families or ():
            kept = tuple(column for column in columns if column in names)
            remains.append(Family(joined_name(kept) if name == joined_name(columns) else name, kept))
        return replace(
            self,
            kinds=tuple(pair for pair in self.kinds if pair[0] in names),
            exclude=tuple(names.intersection(self.exclude)),
            include=tuple(names.intersection(self.include)),
            group_by=self.group_by if self.group_by in names else None,
            time_by=self.time_by if self.time_by in {*names, ROW_ORDER} else None,
            families=self.families and tuple(family for family in remains if len(family.columns) > 1),
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values that `from_dict` takes back."""
        return {
            **vars(self),
            "kinds": dict(self.kinds),
            "exclude": list(self.exclude),
            "include": list(self.include),
            "display_names": dict(self.display_names),
            "families": None if self.families is None else {name: list(c) for name, c in self.families},
        }


# What each stage's results depend on. Each stage includes those before it.
ROWS = ("target", "task", "kinds", "exclude", "include", "probes", "drop_duplicates", "max_rows")
ROWS_AND_ROLES = (*ROWS, "group_by", "time_by", "seed")
SPLIT = (*ROWS_AND_ROLES, "test_share")
FOREST_SHAPE = (*SPLIT, "trees", "max_features")
FOREST = (*FOREST_SHAPE, "min_samples_leaf")
SCORING = (*FOREST, "balance_classes", "metric", "shuffles")
FAMILIES = (*SPLIT, "families", "family_threshold")

WHOLE_RANGES = {
    "max_rows": (20, 10**9),
    "seed": (0, 2**32 - 1),
    "trees": (1, 2000),
    "min_samples_leaf": (1, 10**7),
    "shuffles": (1, 200),
    "drivers": (1, 2000),
}
SHARE_RANGES = {"test_share": (0.05, 0.5), "family_threshold": (0.05, 1.0), "max_features": (0.01, 1.0)}
CHOICES = {"task": get_args(Task), "metric": tuple(METRICS), "max_features": ("sqrt", "log2")}


def _checked(name: str, value: Any) -> Any:
    """The value in its one hashable form, so that equal settings share cached results."""
    if name in CHOICES and (isinstance(value, str) or name not in SHARE_RANGES):
        return _choice(name, value, CHOICES[name])
    if name in WHOLE_RANGES:
        return int(_in_range(name, value, Integral, "a whole number", *WHOLE_RANGES[name]))
    if name in SHARE_RANGES:
        return float(_in_range(name, value, Real, "a number", *SHARE_RANGES[name]))
    if name in ("probes", "drop_duplicates", "balance_classes"):
        return bool(_choice(name, value, (True, False)))
    if name in ("exclude", "include"):
        return tuple(sorted(_names(name, value)))
    if name == "kinds":
        return tuple(sorted((key, _choice(name, kind, get_args(Kind))) for key, kind in _pairs(name, value)))
    if name == "display_names":
        return tuple(sorted((key, _name(name, shown)) for key, shown in _pairs(name, value)))
    if name == "families":
        return _families(value)
    return _name(name, value)


def _choice(name: str, value: Any, choices: tuple[Any, ...]) -> Any:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}.")
    return value


def _in_range(name: str, value: Any, kind: type, what: str, low: float, high: float) -> Any:
    wrong_type = isinstance(value, bool) or not isinstance(value, kind)
    if wrong_type or not low <= value <= high:
        raise InputError(f"{name} must be {what} from {low:,} to {high:,}, not {value!r}.")
    return value


def _name(setting: str, value: Any) -> str:
    if not isinstance(value, str | Real):
        raise InputError(f"{setting} needs a name, not {value!r}.")
    return str(value)


def _names(setting: str, value: Any) -> tuple[str, ...]:
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return tuple(dict.fromkeys(_name(setting, item) for item in values))


def _pairs(setting: str, value: Any) -> list[tuple[str, Any]]:
    try:
        pairs = value.items() if isinstance(value, Mapping) else value
        return [(_name(setting, key), item) for key, item in pairs]
    except (TypeError, ValueError):
        raise InputError(f"{setting} must map names to values, not {value!r}.") from None


def _families(value: Any) -> tuple[Family, ...]:
    families = tuple(Family(name, _names("families", items)) for name, items in _pairs("families", value))
    for family in families:
        if not family.name.strip() or len(family.columns) < 2:
            raise InputError("A family needs a name and at least two columns.")
    for name, uses in Counter(family.name for family in families).items():
        if uses > 1:
            raise InputError(f'Two families are called "{name}". Give each its own name.')
    for name, uses in Counter(column for family in families for column in family.columns).items():
        if uses > 1:
            raise InputError(f'"{name}" is in two families. A column can be in only one.')
    return families
