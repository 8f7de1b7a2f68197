"""Settings that release 1.0 wrote, with the methods that made its results."""

from collections.abc import Mapping
from typing import Any

from .dataset import PROBES
from .settings import ALL_ROWS

FORMAT_1_NAMES = frozenset({
    "target", "task", "kinds", "exclude", "include", "probes", "drop_duplicates", "max_rows", "group_by", "time_by",
    "seed", "test_share", "trees", "max_features", "min_samples_leaf", "balance_classes", "metric", "shuffles",
    "families", "family_threshold", "title", "display_names", "class_of_interest", "drivers",
})  # fmt: skip
FORMAT_1_METHODS = {
    "model": "sklearn-forest",
    "target_scale": "plain",
    "time_split": "forward",
    "size_by": "shuffle",
    "categories": "codes",
    "guesses": 1,
    "probe_columns": PROBES,
}


def from_format_1(values: Mapping[str, Any]) -> dict[str, Any]:
    most = values.get("max_rows")
    return {**FORMAT_1_METHODS, **values, "max_rows": ALL_ROWS if most is None else most}
