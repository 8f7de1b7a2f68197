"""The process-wide store of results, bounded in bytes."""

import sys
from collections.abc import Hashable
from dataclasses import is_dataclass
from threading import Lock
from typing import Any, Literal

import numpy as np
import pandas as pd
from cachetools import LRUCache

# Each kind has its own room, so that a long table or a deep forest cannot push out anyone's small results.
Kind = Literal["numbers", "models", "rows"]
ROOM: dict[Kind, int] = {"numbers": 256 * 2**20, "models": 256 * 2**20, "rows": 2048 * 2**20}
TREE_NODE_BYTES = 64

Key = tuple[Hashable, ...]


def size_of(value: Any) -> int:
    if isinstance(value, np.ndarray):
        # pandas hands out read-only views of a table's columns, which take no room of their own.
        return value.nbytes * (value.flags.writeable or value.flags.owndata) + 128
    if isinstance(value, pd.DataFrame | pd.Series):
        return int(np.sum(value.memory_usage(deep=True))) + 2048
    if hasattr(value, "node_count"):
        return value.node_count * TREE_NODE_BYTES + value.value.nbytes
    if not isinstance(value, type) and (is_dataclass(value) or hasattr(value, "get_params")):
        return size_of(vars(value))
    if isinstance(value, dict):
        return sys.getsizeof(value) + sum(map(size_of, value.values()))
    if isinstance(value, list | tuple):
        return sys.getsizeof(value) + sum(map(size_of, value))
    return sys.getsizeof(value)


class ResultCache:
    """Keys begin with the table's fingerprint, so a result reaches only those who hold the same table."""

    def __init__(self, room: dict[Kind, int] = ROOM) -> None:
        self._stores: dict[Kind, LRUCache[Key, tuple[Any, int]]] = {
            kind: LRUCache(most_bytes, lambda entry: entry[1]) for kind, most_bytes in room.items()
        }
        self._lock = Lock()

    @property
    def bytes(self) -> float:
        return sum(store.currsize for store in self._stores.values())

    def get(self, key: Key) -> Any:
        with self._lock:
            return next((store[key][0] for store in self._stores.values() if key in store), None)

    def put(self, key: Key, value: Any, kind: Kind = "numbers") -> None:
        store = self._stores[kind]
        # Whoever asked is waiting for it, so even a huge result is kept until newer ones push it out.
        size = min(size_of(value) + sys.getsizeof(key), int(store.maxsize) // 3)
        with self._lock:
            store[key] = value, size

    def forget(self, fingerprint: str) -> None:
        with self._lock:
            for store in self._stores.values():
                for key in [key for key in store if key[0] == fingerprint]:
                    del store[key]


RESULTS = ResultCache()
