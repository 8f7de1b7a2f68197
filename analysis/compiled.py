"""The one way this package compiles a function with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first call, release the GIL while running, and keep the machine code on disk."""
    # This package is imported as `analysis` and as `whatmatters.analysis`. A cache entry loads only under
    # the module name that wrote it, and its file is named after __qualname__: give each name its own.
    function.__qualname__ = f"{function.__module__}.{function.__qualname__}"
    try:
        return cast(Function, njit(nogil=True, cache=True)(function))
    except RuntimeError:
        # No folder is writable, as in a read-only container: compile in each process instead.
        return cast(Function, njit(nogil=True)(function))
