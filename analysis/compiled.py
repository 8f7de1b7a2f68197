"""The one way this package compiles a function with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import extending, types

# Numba's annotations know neither that callers skip an intrinsic's first parameter, nor the option `_nrt`.
intrinsic: Any = extending.intrinsic
njit: Any = numba.njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first call, release the GIL while running, and keep the machine code on disk.

    It cannot allocate: counting references to its arrays would take much of the time to compile it.
    """
    # A cache entry loads only under the module name that wrote it, and its file is named after __qualname__.
    # So a script that imports the checkout's folder as `analysis` must not overwrite the package's entries.
    function.__qualname__ = f"{function.__module__}.{function.__qualname__}"
    try:
        return cast(Function, njit(nogil=True, cache=True, _nrt=False)(function))
    except RuntimeError:
        # No folder is writable, as in a read-only container: compile in each process instead.
        return cast(Function, njit(nogil=True, _nrt=False)(function))


def called_by_compiled(function: Function) -> Function:
    return cast(Function, extending.register_jitable(_nrt=False)(function))


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set. There must be one."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.int64), emit
