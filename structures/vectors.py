"""Eight floats as one value inside kernels.

The compiler vectorises long loops well, but not loops over a few dozen tags, and it keeps no running sums in
registers across them. These vectors say it outright. LLVM maps them onto whatever registers the processor has.
Rows of the arrays that they touch must be contiguous, and padded to a multiple of ``WIDTH``.
"""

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
_IR = ir.VectorType(ir.DoubleType(), WIDTH)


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
    pass


_vector = _Vector("gramzoo.Vector")
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _IR))


def _shuffle(builder: Any, value: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), lanes))


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any, column: Any) -> Any:
    array = context.make_array(kind)(context, builder, array)
    return builder.bitcast(cgutils.get_item_pointer(context, builder, kind, array, [row, column]), _IR.as_pointer())


@intrinsic
def load(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """``array[row, column:column + WIDTH]``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=8)

    return _vector(array, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    """``array[row, column:column + WIDTH] = value``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, array, *arguments[:3]), align=8)

    return types.none(array, types.intp, types.intp, _vector), emit


@intrinsic
def repeated(typing: Any, number: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_IR, None), arguments[0], ir.IntType(32)(0))
        return _shuffle(builder, first, [0] * WIDTH)

    return _vector(types.float64), emit


@intrinsic
def summed(typing: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        for distance in (4, 2, 1):
            value = builder.fadd(value, _shuffle(builder, value, [lane ^ distance for lane in range(WIDTH)]))
        return builder.extract_element(value, ir.IntType(32)(0))

    return types.float64(_vector), emit


def _lanewise(function: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    type_callable(function)(lambda context: lambda left, right: _vector if left == right == _vector else None)
    lower_builtin(function, _vector, _vector)(lambda context, builder, signature, pair: emit(builder, *pair))


def larger(left: Any, right: Any) -> Any:
    """The larger of two vectors in each lane. Like the rest of this module, it exists only inside kernels."""
    raise TypeError("vectors exist only inside kernels")


_lanewise(operator.add, lambda builder, left, right: builder.fadd(left, right, flags=["contract"]))
_lanewise(operator.mul, lambda builder, left, right: builder.fmul(left, right, flags=["contract"]))
_lanewise(operator.truediv, lambda builder, left, right: builder.fdiv(left, right))
_lanewise(larger, lambda builder, left, right: builder.select(builder.fcmp_ordered(">", left, right), left, right))
