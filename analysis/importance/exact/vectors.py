"""A vector of LANES float64 numbers that stays in registers. Numba does not vectorise loops this short.

Numba's cache does not see edits here: touch pattern_walk.py after one.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from ...compiled import intrinsic

LANES = 12
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")  # type: ignore[no-untyped-call]


_VECTOR = _Vector()
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _DOUBLES))


def _pointer(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> tuple[Any, ir.VectorType]:
    array = signature.args[0]
    data = context.make_array(array)(context, builder, arguments[0]).data
    stored = ir.VectorType(context.get_data_type(array.dtype), LANES)
    return builder.bitcast(builder.gep(data, [arguments[1]]), stored.as_pointer()), stored


@intrinsic
def zeros(typing: Any) -> Any:
    return _VECTOR(), lambda *_: ir.Constant(_DOUBLES, None)


@intrinsic
def read(typing: Any, array: Any, start: Any) -> Any:
    """The numbers from `array.flat[start]` on."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        pointer, stored = _pointer(context, builder, signature, arguments)
        vector = builder.load(pointer, align=4)
        return vector if stored == _DOUBLES else builder.fpext(vector, _DOUBLES)

    return _VECTOR(array, types.int64), emit


@intrinsic
def write(typing: Any, array: Any, start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        pointer, stored = _pointer(context, builder, signature, arguments)
        builder.store(arguments[2] if stored == _DOUBLES else builder.fptrunc(arguments[2], stored), pointer, align=4)
        return context.get_dummy_value()

    return types.none(array, types.int64, _VECTOR), emit


@intrinsic
def plus_times(typing: Any, first: Any, second: Any, factor: Any) -> Any:
    """first + second × factor"""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        first, second, factor = arguments
        empty, lanes = ir.Constant(_DOUBLES, None), ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
        factors = builder.shuffle_vector(builder.insert_element(empty, factor, ir.IntType(32)(0)), empty, lanes)
        return builder.fadd(first, builder.fmul(second, factors, flags=["contract"]), flags=["contract"])

    return _VECTOR(_VECTOR, _VECTOR, types.float64), emit
