"""A user's estimator as the kind of model that `analyze` fits."""

from dataclasses import dataclass
from typing import Any

from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted


@dataclass(frozen=True, eq=False)
class Estimator:
    """`unfitted` is a copy that nothing changes, where the caller may go on to change their own.

    One that reads `by_name` gets a frame, which must have the `named` columns. `seen` are those of its own training.
    """

    unfitted: Any
    was_fitted: bool
    by_name: bool
    named: tuple[str, ...]
    seen: tuple[str, ...]
    # The columns that the user's frame holds as pandas categories, which a pipeline may choose by that type.
    categories: tuple[str, ...] = ()

    @classmethod
    def of(cls, model: Any) -> "Estimator":
        parameters = model.get_params()
        steps = [model, *parameters.values()]
        chosen = [columns for step in steps if isinstance(step, ColumnTransformer) for *_, columns in step.transformers]
        first = next((step for step in steps if isinstance(step, ColumnTransformer)), None)
        chosen += [value for key, value in parameters.items() if key.endswith(("cat_features", "text_features"))]
        own = chosen if first is None else [columns for *_, columns in first.transformers]
        by_name = any(callable(columns) or _names_in(columns) for columns in chosen)
        named = tuple(dict.fromkeys(name for columns in own for name in _names_in(columns)))
        fitted = is_fitted(model)
        seen = tuple(getattr(model, "feature_names_in_", ())) if fitted and by_name else ()
        return cls(_copy_of(model), fitted, by_name, named, seen)

    @property
    def name(self) -> str:
        return type(self.unfitted).__name__

    def copy(self) -> Any:
        return _copy_of(self.unfitted)


def library_of(model: Any) -> str:
    """The package that defines the model's type, which so needs no importing."""
    return type(model).__module__.partition(".")[0]


def is_catboost(model: Any) -> bool:
    return library_of(model) == "catboost"


def _copy_of(model: Any) -> Any:
    """CatBoost copies its lists, which `clone` takes for a fault."""
    return type(model)(**model.get_params()) if is_catboost(model) else clone(model)


def _names_in(columns: Any) -> list[str]:
    if isinstance(columns, str) or not hasattr(columns, "__iter__"):
        columns = [columns]
    return [str(name) for name in columns if isinstance(name, str)]


def is_fitted(model: Any) -> bool:
    last = model.steps[-1][1] if hasattr(model, "steps") else model
    if is_catboost(last):
        return bool(last.is_fitted())
    if not hasattr(model, "__sklearn_tags__"):
        return True
    try:
        check_is_fitted(model)
    except NotFittedError:
        return False
    return True
