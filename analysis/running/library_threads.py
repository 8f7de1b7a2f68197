"""Keep the numerical libraries to one thread, where theirs would only spin against ours or each other."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
_lock, _limit = Lock(), ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the first to ask sets it and the last to finish lifts it."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_controller().select(user_api="blas").limit(limits=1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


@contextmanager
def one_openmp_thread() -> Iterator[None]:
    """This limit is the calling thread's own."""
    with _controller().select(user_api="openmp").limit(limits=1):
        yield
