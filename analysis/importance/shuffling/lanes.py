"""Vector instructions for the kernel: one lane for each repeat, chosen by the bits of a mask.

Numba does not vectorise loops this short. These emit portable LLVM vectors, which become AVX or NEON.
Numba's cache does not see edits here: touch walk.py after one.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

MAX_LANES = 24
LANE_STEP = 4

_INDEX = ir.IntType(32)
_WORD = ir.IntType(64)


def _splat(builder: ir.IRBuilder, value: ir.Value, width: int) -> ir.Value:
    empty = ir.Constant(ir.VectorType(value.type, width), None)
    first = builder.insert_element(empty, value, _INDEX(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INDEX, width), None))


def _vector_at(builder: ir.IRBuilder, data: ir.Value, offset: ir.Value, element: ir.Type, width: int) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), ir.VectorType(element, width).as_pointer())


@intrinsic
def lanes_going_left(typing: Any, values: Any, start: Any, threshold: Any, nan_goes_left: Any) -> Any:
    """A mask of which of the MAX_LANES float32 values from `values[start]` on take a node's left branch."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        array, start, threshold, nan_goes_left = arguments
        data = context.make_array(signature.args[0])(context, builder, array).data
        limit = _splat(builder, threshold, 8)
        nan_lanes = builder.sext(nan_goes_left, _WORD)
        at_most = not_above = _WORD(0)
        for lane in range(0, MAX_LANES, 8):
            pointer = _vector_at(builder, data, builder.add(start, _WORD(lane)), ir.FloatType(), 8)
            vector = builder.load(pointer, align=4)
            ordered, unordered = (
                builder.shl(builder.zext(builder.bitcast(bits, ir.IntType(8)), _WORD), _WORD(lane))
                for bits in (
                    builder.fcmp_ordered("<=", vector, limit),
                    builder.fcmp_unordered("<=", vector, limit),
                )
            )
            at_most, not_above = builder.or_(at_most, ordered), builder.or_(not_above, unordered)
        return builder.or_(at_most, builder.and_(not_above, nan_lanes))

    return types.int64(values, types.int64, types.float32, types.boolean), emit


@intrinsic
def add_to_lanes(typing: Any, sums: Any, start: Any, n_lanes: Any, mask: Any, value: Any) -> Any:
    """Add `value` to `sums[start + lane]` for each lane in `mask`. `n_lanes` is a multiple of LANE_STEP."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        array, start, n_lanes, mask, value = arguments
        data = context.make_array(signature.args[0])(context, builder, array).data
        masks, values = _splat(builder, mask, LANE_STEP), _splat(builder, value, LANE_STEP)
        end = builder.append_basic_block()
        for lane in range(0, MAX_LANES, LANE_STEP):
            bits = ir.Constant(masks.type, [1 << (lane + offset) for offset in range(LANE_STEP)])
            chosen = builder.icmp_unsigned("==", builder.and_(masks, bits), bits)
            addends = builder.select(chosen, values, ir.Constant(values.type, None))
            pointer = _vector_at(builder, data, builder.add(start, _WORD(lane)), ir.DoubleType(), LANE_STEP)
            builder.store(builder.fadd(builder.load(pointer, align=8), addends), pointer, align=8)
            more = builder.append_basic_block()
            builder.cbranch(builder.icmp_signed(">", n_lanes, _WORD(lane + LANE_STEP)), more, end)
            builder.position_at_end(more)
        builder.branch(end)
        builder.position_at_end(end)
        return context.get_dummy_value()

    return types.none(sums, types.int64, types.int64, types.int64, types.float64), emit


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set. There must be one."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.int64), emit
