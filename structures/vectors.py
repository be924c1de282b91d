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


class _Arithmetic:
    """Instructions for ``exp`` and ``log``, for which LLVM itself would call the C library once for each lane."""

    def __init__(self, builder: Any, size: int) -> None:
        self.builder, self.size = builder, size
        self.floats, self.integers = _machine_type(size), ir.VectorType(ir.IntType(64), size)

    def constant(self, value: float) -> Any:
        return ir.Constant(self.floats, [value] * self.size)

    def whole(self, value: int) -> Any:
        return ir.Constant(self.integers, [value] * self.size)

    def multiply_add(self, first: Any, second: Any, addend: Any) -> Any:
        return self.builder.fadd(self.builder.fmul(first, second, flags=_FUSED), addend, flags=_FUSED)

    def polynomial(self, variable: Any, coefficients: list[float]) -> Any:
        total = self.constant(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            total = self.multiply_add(total, variable, self.constant(coefficient))
        return total

    def exp(self, value: Any) -> Any:
        """As 2 ** power * exp(remainder)."""
        builder = self.builder
        exponent = _larger(builder, value, self.constant(-1023 * math.log(2)))
        # Adding 2 ** 52 rounds to a whole number and leaves it in the low bits; 1023 is a float's exponent bias.
        rounder = self.constant(2.0**52 + 1023)
        biased = self.multiply_add(exponent, self.constant(1 / math.log(2)), rounder)
        power = builder.fsub(biased, rounder, flags=_FUSED)
        remainder = self.multiply_add(power, self.constant(-math.log(2)), exponent)
        series = self.polynomial(remainder, [1 / math.factorial(degree) for degree in range(13)])
        scale = builder.shl(builder.bitcast(biased, self.integers), self.whole(52))
        return builder.fmul(series, builder.bitcast(scale, self.floats), flags=_FUSED)

    def log(self, value: Any) -> Any:
        """As power * log(2) + 2 artanh((m - 1) / (m + 1)), for the mantissa m between the roots of 1/2 and 2."""
        builder, bits = self.builder, self.builder.bitcast(value, self.integers)
        power = builder.ashr(builder.sub(bits, self.whole(int(np.sqrt(0.5).view(np.int64)))), self.whole(52))
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(power, self.whole(52))), self.floats)
        less, more = (builder.fadd(mantissa, self.constant(one), flags=_FUSED) for one in (-1.0, 1.0))
        ratio = builder.fdiv(less, more, flags=_FUSED)
        series = self.polynomial(builder.fmul(ratio, ratio, flags=_FUSED), [2 / odd for odd in range(1, 21, 2)])
        whole_part = builder.fmul(builder.sitofp(power, self.floats), self.constant(math.log(2)), flags=_FUSED)
        is_positive = builder.fcmp_ordered(">", value, self.constant(0.0))
        return builder.select(is_positive, self.multiply_add(series, ratio, whole_part), self.constant(-math.inf))


@intrinsic
def exp(typing: Any, vector: Any) -> Any:
    """The exponential of lanes below 709. It is exactly 0 below -709, and for the NaN of ``-inf - -inf``."""
    return vector(vector), lambda context, builder, _, values: _Arithmetic(builder, vector.size).exp(*values)


@intrinsic
def log(typing: Any, vector: Any) -> Any:
    """The logarithm of lanes that are zero or normal positive numbers."""
    return vector(vector), lambda context, builder, _, values: _Arithmetic(builder, vector.size).log(*values)
