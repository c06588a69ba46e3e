"""Sixteen float32 values that compiled code adds and multiplies at once.

The compiler vectorises only long loops well, and a sentence is short. Nothing here checks bounds: an array
must be contiguous and have room for all the lanes.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from mtcore.base.arrays import Array

LANES = 16
KEYS = 8
Lanes = Any
"""Takes `+`, `-` and `*` with other lanes and with numbers."""

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_KEYS = ir.VectorType(ir.IntType(32), KEYS)
_FREELY = ("reassoc", "contract", "nsz")


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("float32x16")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _repeat(builder: Any, number: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    return _repeat(builder, context.cast(builder, value, kind, types.float32), _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), _VECTOR.as_pointer())


def _is_flat(array: Any, dtype: Any = types.float32) -> bool:
    return bool(array.dtype == dtype and array.layout == "C")


def _spread(_typing: Any, number: Any) -> Any:
    return _LANES(number), lambda context, builder, _, values: _as_lanes(context, builder, values[0], number)


def _load(_typing: Any, array: Any, _place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4, typ=_VECTOR)

    return (_LANES(array, types.intp), emit) if _is_flat(array) else None


def _store(_typing: Any, array: Any, _place: Any, _lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return (types.void(array, types.intp, _LANES), emit) if _is_flat(array) else None


def _total(_typing: Any, _lanes: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(reduce, [ir.FloatType()(0), arguments[0]], fastmath=_FREELY)

    return types.float32(_LANES), emit


def _running_totals(_typing: Any, _lanes: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for step in (1, 2, 4, 8):
            places = ir.VectorType(ir.IntType(32), LANES)(list(range(LANES - step, 2 * LANES - step)))
            sums = builder.fadd(sums, builder.shuffle_vector(_VECTOR(None), sums, places))
        return sums

    return _LANES(_LANES), emit


def _last(_typing: Any, _lanes: Any) -> Any:
    place = ir.IntType(32)(LANES - 1)
    return types.float32(_LANES), lambda _context, builder, _, it: builder.extract_element(it[0], place)


def _count_below(_typing: Any, _lanes: Any, limit: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        below = builder.fcmp_ordered("<", arguments[0], _as_lanes(context, builder, arguments[1], limit))
        return builder.ctpop(builder.zext(builder.bitcast(below, ir.IntType(LANES)), ir.IntType(64)))

    return types.int64(_LANES, limit), emit


def _prefetch(_typing: Any, array: Any, _place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, number = _address(context, builder, signature, arguments), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [address, number(0), number(3), number(1)])  # To read, into every data cache.

    return (types.void(array, types.intp), emit) if _is_flat(array) else None


def _first_or_zero(_typing: Any, array: Any, _place: Any, _wanted: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, arguments), _KEYS.as_pointer())
        keys = builder.load(address, align=4, typ=_KEYS)
        matches = (
            builder.icmp_signed("==", keys, key)
            for key in (_repeat(builder, arguments[2], _KEYS), _KEYS(None))
        )
        bits = builder.zext(builder.bitcast(builder.or_(*matches), ir.IntType(KEYS)), ir.IntType(64))
        return builder.cttz(builder.or_(bits, ir.IntType(64)(1 << KEYS)), cgutils.true_bit)

    return (types.int64(array, types.intp, types.int32), emit) if _is_flat(array, types.int32) else None


def _count_bits(_typing: Any, number: Any) -> Any:
    return number(number), lambda _context, builder, _, values: builder.ctpop(values[0])


def _define(operation: Any, instruction: str) -> None:
    def typed(_typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            both = (
                _as_lanes(context, builder, *pair) for pair in zip(arguments, signature.args, strict=True)
            )
            return getattr(builder, instruction)(*both, flags=_FREELY)

        return _LANES(left, right), emit

    apply = intrinsic(typed)

    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba wants the lambda's signature.
        return (lambda left, right: apply(left, right)) if _LANES in (left, right) else None

    overload(operation, jit_options={"forceinline": True})(choose)


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")

spread = cast(Callable[[float], Lanes], intrinsic(_spread))
"""One number in every lane."""
load = cast(Callable[[Array, int], Lanes], intrinsic(_load))
"""The values from a place in the flattened array onwards."""
store = cast(Callable[[Array, int, Lanes], None], intrinsic(_store))
total = cast(Callable[[Lanes], float], intrinsic(_total))
running_totals = cast(Callable[[Lanes], Lanes], intrinsic(_running_totals))
last = cast(Callable[[Lanes], float], intrinsic(_last))
count_below = cast(Callable[[Lanes, float], int], intrinsic(_count_below))
prefetch = cast(Callable[[Array, int], None], intrinsic(_prefetch))
"""Start to fetch what `load` will soon be asked for."""
count_bits = cast(Callable[[int], int], intrinsic(_count_bits))
first_or_zero = cast(Callable[[Array, int, int], int], intrinsic(_first_or_zero))
"""Which of the KEYS int32 values from a place onwards is the first to be the wanted one or 0; else KEYS."""
