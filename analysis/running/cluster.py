"""Send refits to a Dask cluster that the user has named."""

import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..errors import InputError

CONNECT_SECONDS = 5
POLL_SECONDS = 0.1
UNREACHABLE = "The cluster at {address} could not be used ({error}). Check the address, or clear it."
NO_WORKERS = "The cluster at {address} has no workers. Start one, or clear the address."
BROKEN_OFF = (
    "The cluster at {address} lost a worker or its connection before the work was done. "
    "Check the workers' memory and try again, or clear the address."
)


def map_on_cluster(
    address: str,
    task: Callable[..., Any],
    items: Sequence[Any],
    worker_run: object,
    finished: Callable[[int, Any], None],
    checkpoint: Callable[[], None],
) -> None:
    """Hand each item's output to `finished` as it arrives. An error in `task` is raised here as it was there."""
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise InputError('A cluster needs Dask. In the checkout, run: pip install ".[cluster]"') from None

    # Nested, so that it travels by value, and a worker that lacks this package says so.
    def work_on(item: Any, packed: bytes) -> tuple[Any, Exception | None]:
        try:
            loaded_task, run = pickle.loads(packed)
            return loaded_task(item, run), None
        except Exception as error:
            return None, error

    packed = pickle.dumps((task, worker_run))
    with _failing_as(UNREACHABLE, address):
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    with client:
        with _failing_as(NO_WORKERS, address):
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        with _failing_as(BROKEN_OFF, address):
            # As a task, which the scheduler can run again. Scattered data is lost with the worker that holds it.
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": 2 * len(packed) + 10**7}):
                shared = client.submit(bytes, packed, pure=False)
            pending = {index: client.submit(work_on, item, shared, pure=False) for index, item in enumerate(items)}
        while pending:
            checkpoint()
            index = next((index for index, future in pending.items() if future.done()), None)
            if index is None:
                with _failing_as(BROKEN_OFF, address):
                    # With no worker left, the scheduler would wait for one for ever.
                    client.wait_for_workers(1, timeout=CONNECT_SECONDS)
                time.sleep(POLL_SECONDS)
                continue
            with _failing_as(BROKEN_OFF, address):
                output, error = pending.pop(index).result()
            if isinstance(error, ModuleNotFoundError):
                raise InputError(f"Install What Matters on the cluster's workers: they lack {error.name}.")
            if error:
                raise error
            finished(index, output)


@contextmanager
def _failing_as(message: str, address: str) -> Iterator[None]:
    """Dask has many errors for one cause, so the stage at which it fails says more than the error's type."""
    try:
        yield
    except Exception as error:
        raise InputError(message.format(address=address, error=error)) from error
