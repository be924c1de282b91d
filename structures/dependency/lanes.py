"""A short vector of floats as a numba type, so that a recursion written for one span runs on many at once.

numba vectorises only innermost loops, and pays for alias checks and remainders in each. A chart has very many
short loops whose running totals belong in registers, so its vectors are spelled out. LLVM lowers them to
whatever the processor has. Everything here can be called only from compiled code, and nothing checks bounds.

numba's cache does not notice edits to this file: after one, delete this folder's ``__pycache__``.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16

_FLOATS = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(64), LANES)
# With any flag set, numba adds none of its own; reassociation would cancel the rounding trick in ``exp``.
_FUSED = ("contract",)


class _LanesType(types.Type):
    """The numba type of ``LANES`` floats."""


_lanes = _LanesType(f"Lanes{LANES}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    @type_callable(function)
    def infer(context: Any) -> Any:
        return lambda first, second: _lanes if first == second == _lanes else None

    @lower_builtin(function, _LanesType, _LanesType)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=_FUSED)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _constant(value: float) -> Any:
    return ir.Constant(_FLOATS, [value] * LANES)


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), _FLOATS.as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """``array[index : index + LANES]`` of a contiguous float64 array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _lanes(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """``array[index : index + LANES] = value``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return types.void(array, types.intp, _lanes), emit


@intrinsic
def repeat(typing: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_constant(0.0), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))

    return _lanes(types.float64), emit


@intrinsic
def maximum(typing: Any, first: Any, second: Any) -> Any:
    """The larger in each lane; ``second`` where ``first`` is NaN."""
    return _lanes(_lanes, _lanes), lambda context, builder, signature, arguments: _larger(builder, *arguments)


@intrinsic
def log(typing: Any, value: Any) -> Any:
    """The natural logarithm of each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(_FLOATS, [_FLOATS])
        function = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.log.v{LANES}f64")
        return builder.call(function, arguments)

    return _lanes(_lanes), emit


@intrinsic
def exp(typing: Any, value: Any) -> Any:
    """The exponential of lanes below 709. It is exactly 0 below -709, and for the NaN of ``-inf - -inf``.

    LLVM would call the C library once per lane. This computes ``2 ** power * exp(remainder)`` in all at once.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def multiply_add(first: Any, second: Any, addend: Any) -> Any:
            return builder.fadd(builder.fmul(first, second, flags=_FUSED), addend, flags=_FUSED)

        exponent = _larger(builder, arguments[0], _constant(-1023 * math.log(2)))
        # Adding 2 ** 52 rounds to a whole number and leaves it in the low bits; 1023 is a float's exponent
        # bias.
        rounder = _constant(2.0**52 + 1023)
        biased = multiply_add(exponent, _constant(1 / math.log(2)), rounder)
        power = builder.fsub(biased, rounder, flags=_FUSED)
        remainder = multiply_add(power, _constant(-math.log(2)), exponent)
        series = _constant(1 / math.factorial(12))
        for degree in reversed(range(12)):
            series = multiply_add(series, remainder, _constant(1 / math.factorial(degree)))
        scale = builder.shl(builder.bitcast(biased, _INTEGERS), ir.Constant(_INTEGERS, [52] * LANES))
        return builder.fmul(series, builder.bitcast(scale, _FLOATS), flags=_FUSED)

    return _lanes(_lanes), emit
