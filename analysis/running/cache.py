"""The process-wide store of results, bounded in bytes."""

import sys
from collections.abc import Hashable
from dataclasses import is_dataclass
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from cachetools import LRUCache

CACHE_BYTES = 512 * 2**20
TREE_NODE_BYTES = 64

Key = tuple[Hashable, ...]


def size_of(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes + 128
    if isinstance(value, pd.DataFrame | pd.Series):
        return int(np.sum(value.memory_usage(deep=True))) + 2048
    if hasattr(value, "estimators_"):
        return sum(t.tree_.node_count * TREE_NODE_BYTES + t.tree_.value.nbytes for t in value.estimators_)
    if is_dataclass(value):
        return size_of(vars(value))
    if isinstance(value, dict):
        return sys.getsizeof(value) + sum(map(size_of, value.values()))
    if isinstance(value, list | tuple):
        return sys.getsizeof(value) + sum(map(size_of, value))
    return sys.getsizeof(value)


class ResultCache:
    """Keys begin with the table's fingerprint, so a result reaches only those who hold the same table."""

    def __init__(self, most_bytes: int = CACHE_BYTES) -> None:
        self._entries: LRUCache[Key, tuple[Any, int]] = LRUCache(most_bytes, lambda entry: entry[1])
        self._lock = Lock()

    @property
    def bytes(self) -> float:
        return self._entries.currsize

    def get(self, key: Key) -> Any:
        with self._lock:
            return self._entries.get(key, (None, 0))[0]

    def put(self, key: Key, value: Any) -> None:
        size = size_of(value) + size_of(key)
        # One huge forest must not push out everyone's small results.
        if size <= self._entries.maxsize / 2:
            with self._lock:
                self._entries[key] = value, size

    def forget(self, fingerprint: str) -> None:
        with self._lock:
            for key in [key for key in self._entries if key[0] == fingerprint]:
                del self._entries[key]


RESULTS = ResultCache()
