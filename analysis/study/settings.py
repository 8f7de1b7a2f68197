"""Every choice that a user can make, as one frozen value."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import MISSING, dataclass, fields, replace
from typing import Any, NoReturn, get_args

from ..errors import InputError, nearest_name_hint
from ..metrics import METRICS, Task
from ..tables import Kind
from . import rules
from .declaring import Declaration, Stage, setting
from .methods import RELEASES, Methods
from .own_model.estimator import Estimator
from .own_model.fitted_model import FittedModel, model_or_its_name
from .rules import Between, Choice, EachName
from .rules import Family as Family

# As `time_by`, this says that the file's own order is the order in time.
ROW_ORDER = "(row order)"
ALL_ROWS = "all"
RELATED = 0.6
NO_LEVER: dict[str, Any] = {"lever": None, "after_lever": (), "lever_reference": None}
MODELS = ("blend", "forest", "sklearn-forest", "extra-trees", "boosting", "linear")


def joined_name(columns: Iterable[str]) -> str:
    """The name of a family that lists its members."""
    return " + ".join(columns)


class UndeclaredSetting(AttributeError):
    """A result read a setting that is not part of its key."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """None means "choose for me"."""

    target: str = setting(MISSING, "columns", rules.name, "The column to explain.", "COLUMN")
    kinds: tuple[tuple[str, Kind], ...] = setting(
        (), "columns", EachName(Choice(get_args(Kind))), "Each column's kind, to overrule the reader."
    )
    gaps: tuple[tuple[str, tuple[float | str, ...]], ...] = setting(
        (),
        "columns",
        EachName(rules.cell_values),
        'Values that mean "no value" in one column.',
        "COLUMN=VALUE",
        "--gap",
    )
    orders: tuple[tuple[str, tuple[str, ...]], ...] = setting(
        (), "columns", EachName(rules.levels), "A column's levels, lowest first. Its other levels are off the scale."
    )
    fill_down: str | None = setting(
        None, "columns", rules.name, "Carry a parent's values to its other rows, and split by this key.", "KEY"
    )
    comments: tuple[str, ...] = setting(
        (), "columns", rules.set_of_names, "Free text, whose commoner words and phrases are one driver.", "COLUMN"
    )
    categories: str = setting(
        "full", "columns", Choice(("full", "codes")), "Categories count in full, or are codes with rare levels pooled."
    )
    guesses: int = setting(max(RELEASES), "columns", Choice(tuple(RELEASES)), "The release whose methods are used.")

    fitted: Any = setting(None, "rows", model_or_its_name, "A model to explain as it is. A saved study has its name.")
    task: Task | None = setting(
        None, "rows", Choice(get_args(Task)), "Whether the target is classes or a number.", "TASK"
    )
    target_scale: str | None = setting(
        None, "rows", Choice(("plain", "log")), "The scale on which a number is explained.", "SCALE"
    )
    top_boxes: int | None = setting(
        None, "rows", Between(1, 99), "Explain this many top steps of a rating against the rest.", "N"
    )
    exposure: str | None = setting(
        None, "rows", rules.name, "The target is a count or an amount for each unit of this.", "COLUMN"
    )
    duration: str | None = setting(
        None, "rows", rules.name, "The time until the target's event, or until the watch ended.", "COLUMN"
    )
    horizon: float | None = setting(
        None, "rows", rules.above_zero, "With a duration: explain the chance of the event within this time.", "NUMBER"
    )
    exclude: tuple[str, ...] = setting((), "rows", rules.set_of_names, "A column to leave out.", "COLUMN")
    include: tuple[str, ...] = setting((), "rows", rules.set_of_names, "A left-out column to put back.", "COLUMN")
    probes: bool = setting(True, "rows", rules.yes_or_no, "Two columns of noise, to show what nothing looks like.")
    probe_columns: tuple[str, ...] = setting((), "rows", rules.set_of_names, "The table's own columns that are probes.")
    drop_duplicates: bool = setting(False, "rows", rules.yes_or_no, "Keep one of each set of identical rows.", "")
    drop_made_rows: bool = setting(False, "rows", rules.yes_or_no, "Set aside rows that oversampling made.", "")
    max_rows: int | str | None = setting(
        None, "rows", Between(20, 10**9, (ALL_ROWS,)), 'Use one sample of this many rows, or "all".', "N"
    )
    weight_by: str | None = setting(
        None, "rows", rules.name, "The column that says how much each row counts.", "COLUMN"
    )
    group_by: str | None = setting(None, "rows", rules.name, "Keep each group on one side of every split.", "COLUMN")
    time_by: str | None = setting(
        None, "rows", rules.name, f'Hold out stretches of time, by a column or by "{ROW_ORDER}".', "COLUMN"
    )
    seed: int = setting(0, "rows", Between(0, 2**32 - 1), "For splits, probes, models and shuffles.", "N")

    associate_on: str = setting("all", "split", Choice(("all", "training")), "The rows on which columns are related.")
    time_split: str = setting(
        "blocks", "split", Choice(("blocks", "forward")), "Hold out stretches from all over, or the latest rows.", "WAY"
    )
    test_share: float = setting(0.25, "split", Between(0.05, 0.5), "The rows that the working pages hold out.")

    model: Any = setting("blend", "model", rules.ModelChoice(MODELS), "The kind of model.", "MODEL")
    trees: int = setting(100, "model", Between(1, 2000), "The trees in a forest.", "N")
    max_features: str | float | None = setting(
        None, "model", rules.columns_tried, "The columns tried at each split. It moves importance between relatives."
    )
    min_samples_leaf: int | None = setting(
        None, "leaf", Between(1, 10**7), "The leaf size: the fewest rows behind any prediction.", "N"
    )

    balance_classes: bool = setting(
        False, "scoring", rules.yes_or_no, "Weigh the classes equally, on the working pages only."
    )
    metric: str | None = setting(None, "scoring", Choice(tuple(METRICS)), "The score on the working pages.")
    shuffles: int = setting(20, "scoring", Between(1, 200), "The shuffles behind each box plot.")

    families: tuple[Family, ...] | None = setting(None, "families", rules.families, "Columns to judge as one.")
    family_threshold: float = setting(
        RELATED, "families", Between(0.05, 1.0), "The weakest association inside a suggested family."
    )
    size_by: str = setting("share", "tiers", Choice(("share", "shuffle")), "What orders the drivers and sets tiers.")

    effects_for: tuple[str, ...] = setting(
        (), "answers", rules.names, "A column whose effect to give, with a tier or not.", "COLUMN", "--effect"
    )
    segment_by: str | None = setting(None, "answers", rules.name, "Rank the drivers for each level of it.", "COLUMN")
    follow_up: bool = setting(False, "answers", rules.yes_or_no, "Add what works together, and the short list.", "")
    interactions: bool = setting(False, "answers", rules.yes_or_no, "Add only what works together.")
    short_list: bool = setting(False, "answers", rules.yes_or_no, "Add only the short list.")
    spared: tuple[str, ...] = setting((), "answers", rules.set_of_names, "The columns that the short list left out.")
    period_by: str | None = setting(
        None, "answers", rules.name, "Say what changed between two periods of it.", "COLUMN"
    )
    periods: tuple[str, ...] = setting(
        (), "answers", rules.names, "The earlier period, then the later. Default: the last two.", "NAME", "--period"
    )
    earlier_file: str | None = setting(None, "answers", rules.name, "The name of the table that is compared with.")
    who: bool = setting(False, "answers", rules.yes_or_no, "Add the groups with the highest and lowest outcome.", "")
    lever: str | None = setting(None, "answers", rules.name, "Say what changing this column would do.", "COLUMN")
    after_lever: tuple[str, ...] = setting(
        (), "answers", rules.set_of_names, "A column that comes after the lever, and so is not held equal.", "COLUMN"
    )
    lever_reference: str | None = setting(
        None, "answers", rules.name, "The lever's level that the others are set against.", "LEVEL"
    )

    title: str | None = setting(None, "wording", rules.name, "The headline.")
    display_names: tuple[tuple[str, str], ...] = setting((), "wording", EachName(rules.name), "Names for the report.")
    class_of_interest: str | None = setting(
        None, "wording", rules.name, "The class that sentences speak of. With a duration, the event.", "CLASS"
    )
    drivers: int = setting(12, "wording", Between(1, 2000), "How many drivers to chart.")
    rows_are: str | None = setting(None, "wording", rules.name, 'What the rows are, such as "customers".', "WORDS")
    outcome_words: str | None = setting(
        None, "wording", rules.name, 'What rows of the class do, such as "leave"; or what the number is.', "WORDS"
    )
    accepted_leaks: tuple[str, ...] = setting(
        (), "wording", rules.set_of_names, "A likely leak that is an honest driver.", "COLUMN", "--accept-leak"
    )
    appendix: bool = setting(False, "wording", rules.yes_or_no, "End the deck with the material for a reviewer.", "")

    def __post_init__(self) -> None:
        self._take(dict(vars(self)))

    def _take(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            if name not in DECLARED:
                raise InputError(f'There is no setting "{name}". {nearest_name_hint(name, DECLARED)}')
            unset = value is None and DEFAULTS[name] is None
            vars(self)[name] = None if unset else DECLARED[name].rule(name, value)
        if vars(self).get("group_by") is not None and vars(self).get("time_by") is not None:
            raise InputError("Split by group or by time, not both: clear group_by or time_by.")

    @property
    def methods(self) -> Methods:
        release = RELEASES[self.guesses]
        return release if self.categories == "full" else replace(release, full_categories=False)

    @property
    def event(self) -> str | None:
        """With a duration the class of interest decides the rows, so their results depend on it under this name."""
        if "class_of_interest" not in vars(self) and "event" in vars(self):
            return vars(self)["event"]
        return self.class_of_interest if self.duration else None

    @property
    def model_in_use(self) -> Any:
        return self.fitted or self.model

    def _undeclared(self, name: str) -> NoReturn:
        if name in DECLARED:
            raise UndeclaredSetting(f"This result reads the setting {name}, which it does not declare.")
        raise AttributeError(name)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Settings":
        if "target" not in values:
            raise InputError("Name the target: the column to explain.")
        return cls(target=values["target"]).changed(**values)

    def only(self, names: Iterable[str]) -> "Settings":
        """A copy on which reading any other setting raises."""
        visible = object.__new__(Settings)
        vars(visible).update({name: getattr(self, name) for name in names})
        return visible

    def changed(self, **changes: Any) -> "Settings":
        copy = self.only(vars(self))
        copy._take(changes)
        return copy

    def retargeted(self, target: str) -> "Settings":
        """Choices that were about the old target go; the rest stay."""
        about_target = ["task", "target_scale", "top_boxes", "metric", "title", "class_of_interest", "outcome_words"]
        about_target += ["exposure", "duration", "horizon"]
        roles = [role for role in (*ROLES, "segment_by", "period_by") if getattr(self, role) == target]
        periods = () if self.period_by == target else self.periods
        kept: dict[str, Any] = {"periods": periods, "effects_for": [n for n in self.effects_for if n != target]}
        # The old target may well come after the lever too, but that is for the user to say.
        kept |= NO_LEVER if self.lever == target else {"after_lever": [n for n in self.after_lever if n != target]}
        kept["comments"] = [name for name in self.comments if name != target]
        return self.changed(target=target, accepted_leaks=(), **kept, **dict.fromkeys([*about_target, *roles]))

    def limited_to(self, names: Collection[str]) -> "Settings":
        """Without the choices about columns that are not among `names`."""
        remains = []
        for name, columns in self.families or ():
            kept = tuple(column for column in columns if column in names)
            remains.append(Family(joined_name(kept) if name == joined_name(columns) else name, kept))
        return self.changed(
            **{key: [pair for pair in getattr(self, key) if pair[0] in names] for key in ("kinds", "gaps", "orders")},
            **{key: [name for name in getattr(self, key) if name in names] for key in ("exclude", "include")},
            **{role: None for role in ROLES if any(name not in names for name in self.columns_of(role, names))},
            **{key: None for key in ("segment_by", "period_by") if getattr(self, key) not in names},
            effects_for=[name for name in self.effects_for if name in names],
            comments=[name for name in self.comments if name in names],
            fill_down=self.fill_down if self.fill_down in names else None,
            **({"after_lever": [n for n in self.after_lever if n in names]} if self.lever in names else NO_LEVER),
            horizon=self.horizon if self.duration in names else None,
            periods=self.periods if self.period_by in names else (),
            families=self.families and [family for family in remains if len(family.columns) > 1],
        )

    def columns_of(self, role: str, names: Collection[str]) -> list[str]:
        """The columns in a role. A time can be spelled by several, as "year + month + day"."""
        chosen = getattr(self, role)
        if chosen is None or (role == "time_by" and chosen == ROW_ORDER):
            return []
        return chosen.split(" + ") if role == "time_by" and chosen not in names else [chosen]

    def in_roles(self, names: Collection[str]) -> list[str]:
        """The columns that have some other job than to explain the target."""
        return [name for role in ROLES for name in self.columns_of(role, names)]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values that `from_dict` takes back. A user's model can only be named."""

        def plain(value: Any, is_mapping: bool = False) -> Any:
            if isinstance(value, tuple):
                return {key: plain(item) for key, item in value} if is_mapping else list(value)
            return value.name if isinstance(value, Estimator | FittedModel) else value

        return {
            name: plain(getattr(self, name), isinstance(declared.rule, EachName) or name == "families")
            for name, declared in DECLARED.items()
        }


DECLARED: dict[str, Declaration] = {each.name: each.metadata["declared"] for each in fields(Settings)}
DEFAULTS = {each.name: each.default for each in fields(Settings)}
# The settings that name a column for some other job than to explain the target.
ROLES = ("exposure", "duration", "weight_by", "group_by", "time_by")

# A dataclass leaves its defaults on the class, where they would answer for a setting that `only` has hidden.
for _name in DECLARED.keys() & vars(Settings).keys():
    delattr(Settings, _name)
# Set here, so that type checkers still catch a misspelled setting.
Settings.__getattr__ = Settings._undeclared  # type: ignore[attr-defined]


def limits(name: str) -> tuple[Any, Any]:
    rule = DECLARED[name].rule
    assert isinstance(rule, Between)
    return rule.low, rule.high


def _of(*stages: Stage) -> tuple[str, ...]:
    return tuple(name for name, declared in DECLARED.items() if declared.stage in stages)


# What each stage's results depend on.
COLUMNS = _of("columns")
ROWS = (*COLUMNS, *_of("rows"), "event")
SPLIT = ROWS + _of("split")
MODEL = SPLIT + _of("model")
FIT = MODEL + _of("leaf")
SCORING = FIT + _of("scoring")
FAMILIES = SPLIT + _of("families")
VERDICTS = FIT + _of("families", "tiers")
