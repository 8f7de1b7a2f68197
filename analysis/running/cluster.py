"""Send refits to a Dask cluster that the user has named."""

import pickle
import time
from collections.abc import Callable, Sequence
from typing import Any

from ..errors import InputError

CONNECT_SECONDS = 5


def map_on_cluster(
    address: str,
    task: Callable[..., Any],
    items: Sequence[Any],
    worker_run: object,
    advance: Callable[[int, float], None],
) -> list[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A cluster needs Dask. In the checkout, run: pip install ".[cluster]"') from None

    # Nested, so that it travels by value, and a worker that lacks this package says so.
    def work_on(item: Any, packed: bytes) -> Any:
        loaded_task, run = pickle.loads(packed)
        return loaded_task(item, run)

    try:
        with Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
            [packed] = client.scatter([pickle.dumps((task, worker_run))], hash=False)
            futures = [client.submit(work_on, item, packed, pure=False) for item in items]
            while not all(future.done() for future in futures):
                for index, future in enumerate(futures):
                    advance(index, float(future.done()))
                time.sleep(0.1)
            return client.gather(futures)
    except InputError:
        raise
    except ModuleNotFoundError as error:
        raise InputError(f"Install What Matters on the cluster's workers: they lack {error.name}.") from None
    except (OSError, ValueError) as error:
        raise InputError(
            f"The cluster at {address} could not be used ({error}). Check the address, or clear it."
        ) from None
