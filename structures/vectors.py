"""A few floats as one value inside kernels.

numba vectorises long loops well, but not the many short ones over a few dozen tags or spans, whose running totals
belong in registers. These vectors say it outright, and LLVM maps them onto whatever the processor has. They exist
only in compiled code, and nothing checks bounds. There are two sizes: ``WIDTH`` for tables whose rows are padded to
it, and ``LANES`` for flat charts.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from gramzoo.structures.compiled import Floats

WIDTH = 8
LANES = 16

# With any flag set, numba adds none of its own; reassociation would cancel the rounding trick in ``exp``.
_FUSED = ("contract",)


def padded(size: int) -> int:
    return -(-size // WIDTH) * WIDTH


def aligned(rows: int, columns: int) -> Floats:
    """An unfilled table with padded rows, placed so that no vector straddles two cache lines."""
    size = rows * padded(columns)
    space = np.empty(size + WIDTH)
    skipped = -space.ctypes.data // space.itemsize % WIDTH
    return space[skipped : skipped + size].reshape(rows, padded(columns))


def aligned_zeros(rows: int, columns: int) -> Floats:
    table = aligned(rows, columns)
    table.fill(0.0)
    return table


class _Vector(types.Type):
    def __init__(self, size: int) -> None:
        super().__init__(f"gramzoo.Vector{size}")
        self.size = size


def _machine_type(size: int) -> Any:
    return ir.VectorType(ir.DoubleType(), size)


register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _machine_type(kind.size)))


def _shuffle(builder: Any, value: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes))


def _address(context: Any, builder: Any, kind: Any, array: Any, indices: Any, size: int) -> Any:
    cell = cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), indices)
    return builder.bitcast(cell, _machine_type(size).as_pointer())


def _loading(size: int, kind: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, kind, arguments[0], arguments[1:], size), align=8)

    return _Vector(size)(kind, *[types.intp] * kind.ndim), emit


def _storing(kind: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, *indices, value = arguments
        builder.store(value, _address(context, builder, kind, array, indices, vector.size), align=8)

    return types.none(kind, *[types.intp] * kind.ndim, vector), emit


def _repeating(size: int) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_machine_type(size), None), arguments[0], ir.IntType(32)(0))
        return _shuffle(builder, first, [0] * size)

    return _Vector(size)(types.float64), emit


# table[row, column : column + WIDTH], and one number in each of WIDTH lanes.
load = intrinsic(lambda typing, table, row, column: _loading(WIDTH, table))
store = intrinsic(lambda typing, table, row, column, vector: _storing(table, vector))
repeated = intrinsic(lambda typing, number: _repeating(WIDTH))

# chart[index : index + LANES], and one number in each of LANES lanes.
load_lanes = intrinsic(lambda typing, chart, index: _loading(LANES, chart))
store_lanes = intrinsic(lambda typing, chart, index, vector: _storing(chart, vector))
in_lanes = intrinsic(lambda typing, number: _repeating(LANES))


@intrinsic
def prefetch(typing: Any, table: Any, row: Any, column: Any) -> Any:
    """Start to bring a vector into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, number = _address(context, builder, table, arguments[0], arguments[1:], WIDTH), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(3), number(1)])  # To read, to keep, as data.

    return types.none(table, types.intp, types.intp), emit


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    @type_callable(function)
    def infer(context: Any) -> Any:
        return lambda first, second: first if isinstance(first, _Vector) and first == second else None

    @lower_builtin(function, _Vector, _Vector)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=_FUSED)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


@intrinsic
def larger(typing: Any, first: Any, second: Any) -> Any:
    """The larger in each lane; ``second`` where ``first`` is NaN."""
    return first(first, first), lambda context, builder, signature, arguments: _larger(builder, *arguments)


@intrinsic
def summed(typing: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, distance = arguments[0], vector.size
        while distance := distance // 2:
            value = builder.fadd(value, _shuffle(builder, value, [lane ^ distance for lane in range(vector.size)]))
        return builder.extract_element(value, ir.IntType(32)(0))

    return types.float64(vector), emit


@intrinsic
def log(typing: Any, vector: Any) -> Any:
    """The natural logarithm of each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(arguments[0].type, [arguments[0].type])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.log.v{vector.size}f64"), arguments
        )

    return vector(vector), emit


@intrinsic
def exp(typing: Any, vector: Any) -> Any:
    """The exponential of lanes below 709. It is exactly 0 below -709, and for the NaN of ``-inf - -inf``.

    LLVM would call the C library once per lane. This computes ``2 ** power * exp(remainder)`` in all at once.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats, integers = _machine_type(vector.size), ir.VectorType(ir.IntType(64), vector.size)

        def constant(value: float) -> Any:
            return ir.Constant(floats, [value] * vector.size)

        def multiply_add(first: Any, second: Any, addend: Any) -> Any:
            return builder.fadd(builder.fmul(first, second, flags=_FUSED), addend, flags=_FUSED)

        exponent = _larger(builder, arguments[0], constant(-1023 * math.log(2)))
        # Adding 2 ** 52 rounds to a whole number and leaves it in the low bits; 1023 is a float's exponent bias.
        rounder = constant(2.0**52 + 1023)
        biased = multiply_add(exponent, constant(1 / math.log(2)), rounder)
        power = builder.fsub(biased, rounder, flags=_FUSED)
        remainder = multiply_add(power, constant(-math.log(2)), exponent)
        series = constant(1 / math.factorial(12))
        for degree in reversed(range(12)):
            series = multiply_add(series, remainder, constant(1 / math.factorial(degree)))
        scale = builder.shl(builder.bitcast(biased, integers), ir.Constant(integers, [52] * vector.size))
        return builder.fmul(series, builder.bitcast(scale, floats), flags=_FUSED)

    return vector(vector), emit
