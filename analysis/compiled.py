"""The one way this package compiles a function with Numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import extending, types
from numba.core.caching import FunctionCache

# Numba's annotations know neither that callers skip an intrinsic's first parameter, nor the option `_nrt`.
intrinsic: Any = extending.intrinsic
njit: Any = numba.njit

Function = TypeVar("Function", bound=Callable[..., Any])


class _OptionalCache(FunctionCache):
    """A full disk, or another user's files, cost only the time to compile again."""

    def _guard_against_spurious_io_errors(self) -> Any:
        return suppress(OSError)


def compiled(function: Function) -> Function:
    """Compile on first call, release the GIL while running, and keep the machine code on disk.

    It cannot allocate: counting references to its arrays would take much of the time to compile it.
    """
    # A cache entry loads only under the module name that wrote it, and its file is named after __qualname__.
    # So a script that imports the checkout's folder as `analysis` must not overwrite the package's entries.
    function.__qualname__ = f"{function.__module__}.{function.__qualname__}"
    dispatcher = njit(nogil=True, _nrt=False)(function)
    # Raised if no folder is writable, as in a read-only container. Each process then compiles for itself.
    with suppress(RuntimeError):
        dispatcher._cache = _OptionalCache(function)
    return cast(Function, dispatcher)


def called_by_compiled(function: Function) -> Function:
    return cast(Function, extending.register_jitable(_nrt=False)(function))


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set. There must be one."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.int64), emit
