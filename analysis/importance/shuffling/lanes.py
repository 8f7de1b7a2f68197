"""Vector instructions for the kernel: one lane for each repeat, chosen by the bits of a mask.

Numba does not vectorise loops this short. These emit portable LLVM vectors, which become AVX or NEON.
Numba's cache does not see edits here: touch walk.py after one.
"""

from typing import Any

from llvmlite import ir
from numba import types

from ...compiled import intrinsic

MAX_LANES = 24
VECTOR_BYTES = 32

_INDEX = ir.IntType(32)
_WORD = ir.IntType(64)


def _splat(builder: ir.IRBuilder, value: ir.Value, width: int) -> ir.Value:
    empty = ir.Constant(ir.VectorType(value.type, width), None)
    first = builder.insert_element(empty, value, _INDEX(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INDEX, width), None))


def _vector_at(builder: ir.IRBuilder, data: ir.Value, offset: ir.Value, element: ir.Type, width: int) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), ir.VectorType(element, width).as_pointer())


@intrinsic
def lanes_at_most(typing: Any, values: Any, start: Any, threshold: Any) -> Any:
    """A mask of which of the MAX_LANES float32 values from `values[start]` on are `<= threshold`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        array, start, threshold = arguments
        data = context.make_array(signature.args[0])(context, builder, array).data
        vector = builder.load(_vector_at(builder, data, start, ir.FloatType(), MAX_LANES), align=4)
        at_most = builder.fcmp_ordered("<=", vector, _splat(builder, threshold, MAX_LANES))
        return builder.zext(builder.bitcast(at_most, ir.IntType(MAX_LANES)), _WORD)

    return types.int64(values, types.int64, types.float32), emit


@intrinsic
def add_to_lanes(typing: Any, sums: Any, start: Any, n_lanes: Any, mask: Any, value: Any) -> Any:
    """Add `value` to `sums[start + lane]` for each lane in `mask`. `n_lanes` fill whole vectors."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        array, start, n_lanes, mask, value = arguments
        data = context.make_array(signature.args[0])(context, builder, array).data
        number = context.get_data_type(signature.args[0].dtype)
        width = signature.args[0].dtype.bitwidth
        step = 8 * VECTOR_BYTES // width
        masks, values = _splat(builder, builder.trunc(mask, ir.IntType(width)), step), _splat(builder, value, step)
        end = builder.append_basic_block()
        for lane in range(0, MAX_LANES, step):
            bits = ir.Constant(masks.type, [1 << (lane + offset) for offset in range(step)])
            chosen = builder.icmp_unsigned("==", builder.and_(masks, bits), bits)
            addends = builder.select(chosen, values, ir.Constant(values.type, None))
            pointer = _vector_at(builder, data, builder.add(start, _WORD(lane)), number, step)
            builder.store(builder.fadd(builder.load(pointer, align=4), addends), pointer, align=4)
            more = builder.append_basic_block()
            builder.cbranch(builder.icmp_signed(">", n_lanes, _WORD(lane + step)), more, end)
            builder.position_at_end(more)
        builder.branch(end)
        builder.position_at_end(end)
        return context.get_dummy_value()

    return types.none(sums, types.int64, types.int64, types.int64, sums.dtype), emit
