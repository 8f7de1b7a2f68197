"""The user's changes to the target and the columns. Each returns a new study."""

from collections.abc import Collection
from typing import Any

from ..tables import column_kind
from .columns import check_names
from .dataset import BY_CHOICE, ROLE_REASONS, dataset
from .identifiers import left_out_at_first
from .parents import MIN_ENTITIES
from .study import Study


def with_target(study: Study, target: str) -> Study:
    return Study(study.table, study.settings.retargeted(target))


def overruled(study: Study, changes: dict[str, Any]) -> Study:
    """Apply a remedy or flags. Lists of columns add to those there, and a new split replaces the old."""
    changes = dict(changes)
    if changes.get("target", study.settings.target) != study.settings.target:
        study = with_target(study, changes["target"])
    used = {**dict.fromkeys(changes.pop("include", ()), True), **dict.fromkeys(changes.pop("exclude", ()), False)}
    check_names(study, "exclude or include", used)
    if "group_by" in changes or "time_by" in changes:
        changes = {"group_by": None, "time_by": None, **changes}
    if "task" in changes or "top_boxes" in changes:
        changes = {"metric": None, "top_boxes": None, **changes}
    if at_risk := changes.get("exposure") or changes.get("duration"):
        changes = {**_making_way(study, at_risk), **changes}
    if "gaps" in changes:
        before = dict(study.settings.gaps)
        changes["gaps"] = before | {name: (*before.get(name, ()), *codes) for name, codes in changes["gaps"].items()}
    if "comments" in changes:
        changes["comments"] = (*study.settings.comments, *changes["comments"])
    if "orders" in changes:
        changes["orders"] = dict(study.settings.orders) | dict(changes["orders"])
    return with_parents_together(with_columns(study, used).changed(**changes), changes)


def parent_split(study: Study, key: str) -> dict[str, str]:
    """The split that goes with carrying values down. A few parents, such as regions, are a driver instead."""
    settings = study.settings
    check_names(study, "carrying values down", [key])
    is_free = settings.group_by is None and settings.time_by is None and key != settings.target
    return {"group_by": key} if is_free and study.table.frame[key].nunique() >= MIN_ENTITIES else {}


def with_parents_together(study: Study, given: Collection[str]) -> Study:
    """Split by the key of `fill_down`, if that is among the settings just `given` and no split is."""
    key = study.settings.fill_down
    return (
        study.changed(**parent_split(study, key)) if key and "fill_down" in given and "group_by" not in given else study
    )


def _making_way(study: Study, at_risk: str) -> dict[str, Any]:
    """The choices that a new exposure or duration overrules."""
    taken = [role for role in ("weight_by", "group_by", "time_by") if getattr(study.settings, role) == at_risk]
    of_the_old = ["horizon"] * (at_risk != study.settings.duration)
    return dict.fromkeys(["exposure", "duration", "task", "top_boxes", "target_scale", "metric", *taken, *of_the_old])


def with_columns(study: Study, used: dict[str, bool], kinds: dict[str, str] | None = None) -> Study:
    """Put columns in or leave them out, and overrule their kinds."""
    frame, settings = study.table.frame, study.settings
    chosen = {**dict(settings.kinds), **(kinds or {})}
    overruled = {name: kind for name, kind in chosen.items() if kind != column_kind(frame[name])}
    # A column with an order is a category, whatever its kind.
    orders = [(name, steps) for name, steps in settings.orders if (kinds or {}).get(name, "category") == "category"]
    comments = [name for name in settings.comments if (kinds or {}).get(name, "text") == "text"]
    study = study.changed(kinds=overruled, orders=orders, comments=comments)
    if settings.target in (kinds or {}):
        study = study.changed(task=None, metric=None)
    unusable = {} if settings.fitted else left_out_at_first(study)
    exclude = {*settings.exclude} - {*used} | {n for n, use in used.items() if not use and n not in unusable}
    include = {*settings.include} - {*used} | {n for n, use in used.items() if use and n in unusable}
    return study.changed(exclude=exclude, include=include)


def left_out(study: Study) -> list[str]:
    """The columns that the user could put back."""
    excluded = dataset(study).excluded.items()
    if study.settings.fitted:
        return [name for name, why in excluded if why == BY_CHOICE]
    return [name for name, why in excluded if why not in ROLE_REASONS.values()]


def with_left_out(study: Study, names: list[str]) -> Study:
    before = set(left_out(study))
    return with_columns(study, {name: name in before for name in before ^ set(names)})
