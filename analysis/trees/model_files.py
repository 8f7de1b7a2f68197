"""From a model file, or a live LightGBM or XGBoost model, to a checked `Booster`. Nothing is unpickled."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from ..errors import InputError
from ..study.own_model.estimator import library_of
from .booster import Booster
from .foreign_trees import require
from .lightgbm_format import from_lightgbm_json, from_lightgbm_text
from .native_models import Native
from .xgboost_format import from_xgboost_json

MAX_BYTES = 100_000_000

HOW_TO_SAVE = (
    'Save a LightGBM model with model.booster_.save_model("model.txt"), or an XGBoost model with '
    'model.save_model("model.json"). Pass any other model to explain() or open_dashboard() in Python.'
)
# Told by how they start, and never opened.
OTHER_FILES = {
    rb"\x80[\x02-\x05]|c[\w.]+\n\w+\n|\([dl]p\d": "This file is a pickle, and opening one can run any code.",
    rb"\x1f\x8b|BZh|\xfd7zXZ|\x5d\x00\x00|\x78[\x01\x5e\x9c\xda]|\x04\x22\x4d\x18|\x28\xb5\x2f\xfd|ZF|PK\x03\x04": (
        "This file is compressed. It may hold a pickle, as joblib's files do, and opening one can run any code."
    ),
    rb"\{[LlIiU#$]|binf": "This file is in XGBoost's binary format.",
    rb"CBM1": "This file is a CatBoost model, which only CatBoost can run.",
}
# Exact types only, because a subclass may predict in some other way.
LIVE_TYPES = {
    "lightgbm": {"Booster", "LGBMClassifier", "LGBMRegressor", "LGBMRanker"},
    "xgboost": {"Booster", "XGBClassifier", "XGBRegressor", "XGBRanker", "XGBRFClassifier", "XGBRFRegressor"},
}


def read_model_file(data: bytes) -> Booster:
    """A LightGBM text or JSON file, or an XGBoost JSON file. Any other, or a damaged one, raises `InputError`."""
    if len(data) > MAX_BYTES:
        raise InputError(f"The model file is larger than {MAX_BYTES // 10**6} MB, which is the limit.")
    for start, what in OTHER_FILES.items():
        if re.match(start, data):
            raise InputError(f"{what} {HOW_TO_SAVE}")
    try:
        with np.errstate(all="ignore"):
            return _read(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError("The model file is damaged: a part is missing or unreadable. Save the model again.") from error


def _read(data: bytes) -> Booster:
    if re.match(rb"tree\r?\n", data):
        return _bounded(from_lightgbm_text(data.decode()))
    model = json.loads(data) if data.startswith(b"{") else {}
    if "learner" in model:
        return _bounded(from_xgboost_json(model))
    if "tree_info" in model:
        return _bounded(from_lightgbm_json(model))
    if "features_info" in model:
        raise InputError(f"{OTHER_FILES[rb'CBM1']} {HOW_TO_SAVE}")
    raise InputError(f"This file is not a LightGBM or XGBoost model. {HOW_TO_SAVE}")


def _bounded(booster: Booster) -> Booster:
    """No row may get an infinite prediction, whichever leaves it reaches."""
    highest = []
    for start, trees in booster.ensemble.terms:
        firsts = trees.starts - trees.starts[0] + np.arange(len(trees.starts))
        leaves = trees.leaves[trees.starts[0] : trees.starts[0] + firsts[-1], 0]
        highest.append(start + np.maximum.reduceat(leaves, firsts[:-1]).sum())
    require(np.isfinite(booster.ensemble.linked(np.array([highest]))).all(), "its predictions have no bound")
    return booster


def _saved(xgboost_booster: Any) -> dict[str, Any]:
    """Without the lists that only training needs, which take most of the time to parse."""
    unused = rb'"(?:base_weights|loss_changes|parents|sum_hessian)":\[[^]]*\],'
    return json.loads(re.sub(unused, b"", xgboost_booster.save_raw("json")))


def booster_of(model: Any) -> Booster | None:
    """A fitted LightGBM or XGBoost model, wrapped or native. None for any other, or if only its library can run it."""
    model = model.booster if isinstance(model, Native) else model
    library, is_native = library_of(model), type(model).__name__ == "Booster"
    if type(model).__name__ not in LIVE_TYPES.get(library, ()) or callable(getattr(model, "objective", None)):
        return None
    with suppress(InputError):
        if library == "lightgbm":
            booster = from_lightgbm_text((model if is_native else model.booster_).model_to_string())
        elif is_native:
            booster = from_xgboost_json(_saved(model), stops_at_best=False)
        else:
            booster = from_xgboost_json(_saved(model.get_booster()), stops_at_best=True)
            booster = replace(booster, missing=np.nan if model.missing is None else model.missing)
        if is_native or booster.n_classes == (len(model.classes_) if is_classifier(model) else 0):
            return booster
    return None
