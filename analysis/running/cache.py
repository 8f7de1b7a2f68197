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
Store = LRUCache[Key, tuple[Any, int]]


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
    """Keys begin with the table's fingerprint, so a result reaches only those who hold the same table.

    Whoever asked for a result is waiting for it. So beside each room there is a place for one that does not fit.
    """

    def __init__(self, room: dict[Kind, int] = ROOM) -> None:
        self._rooms: dict[Kind, Store] = {kind: LRUCache(most, lambda entry: entry[1]) for kind, most in room.items()}
        self._oversized: dict[Kind, Store] = {kind: LRUCache(1) for kind in room}
        self._stores = [*self._rooms.values(), *self._oversized.values()]
        self._lock = Lock()

    @property
    def bytes(self) -> float:
        with self._lock:
            oversized = sum(size for store in self._oversized.values() for _, size in store.values())
            return oversized + sum(room.currsize for room in self._rooms.values())

    def get(self, key: Key) -> Any:
        with self._lock:
            return next((store[key][0] for store in self._stores if key in store), None)

    def put(self, key: Key, value: Any, kind: Kind = "numbers") -> None:
        size, room = size_of(value) + sys.getsizeof(key), self._rooms[kind]
        with self._lock:
            (room if size <= room.maxsize else self._oversized[kind])[key] = value, size

    def forget(self, fingerprint: str) -> None:
        with self._lock:
            for store in self._stores:
                for key in [key for key in store if key[0] == fingerprint]:
                    del store[key]


RESULTS = ResultCache()
