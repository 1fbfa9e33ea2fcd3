"""Let a function written for one number work on `WIDTH` numbers at once, in vector registers.

`Lanes` is a Numba type that behaves like a float. Hand it to a compiled function in place of a
float and each `+` or `*` becomes one vector instruction. Every lane gets exactly the bits that the
float would have got, on any processor. The one thing that lanes cannot do is take different sides
of an `if`, so such functions choose with `where` and leave a loop with `anywhere`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model
from numba.np.arrayobj import populate_array

WIDTH = 8

intrinsic: Callable[[Any], Any] = extending.intrinsic  # its callers omit the first argument


def where(condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no`, lane by lane."""
    return yes if condition else no


def anywhere(condition: Any) -> bool:
    """Whether the condition holds in any lane."""
    return bool(condition)


def numbers(n: int, like: Any) -> Any:
    """Room for n numbers, each with as many lanes as those of the array `like`."""
    return np.empty(n)


class Vector(types.Type):
    """`WIDTH` values of a scalar type, to which a single such value converts by repetition."""

    def __init__(self, scalar: Any) -> None:
        self.scalar = scalar
        super().__init__(f"Vector({scalar})")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        kind = types.Boolean if self.scalar == types.boolean else (types.Float, types.Integer)
        return Conversion.safe if isinstance(other, kind) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if self.can_convert_from(context, other) else None


Lanes, Mask = Vector(types.float64), Vector(types.boolean)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    """In memory a vector is wrapped in a packed struct, which tells LLVM to assume no alignment."""

    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.scalar).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, WIDTH))

    def get_data_type(self) -> Any:
        return ir.LiteralStructType([self.be_type], packed=True)

    def as_data(self, builder: Any, value: Any) -> Any:
        return builder.insert_value(self.get_data_type()(ir.Undefined), value, 0)

    def from_data(self, builder: Any, value: Any) -> Any:
        return builder.extract_value(value, 0)


@lower_cast(types.Number, Vector)
@lower_cast(types.Boolean, Vector)
def _repeat(context: Any, builder: Any, source: Any, vector: Vector, value: Any) -> Any:
    value = context.cast(builder, value, source, vector.scalar)
    result = context.get_value_type(vector)(ir.Undefined)
    for lane in range(WIDTH):
        result = builder.insert_element(result, value, ir.IntType(32)(lane))
    return result


def _define(function: Any, result: Any, operands: list[Any], emit: Callable[..., Any]) -> None:
    """Teach Numba `function` for these operands, converting single numbers to lanes as needed."""

    class Typing(AbstractTemplate):
        def generic(self, given: Any, keywords: Any) -> Any:
            scalar = not any(isinstance(kind, Vector) for kind in given)
            if scalar == any(isinstance(kind, Vector) for kind in operands):
                return None
            if len(given) != len(operands) or not all(
                map(self.context.can_convert, given, operands)
            ):
                return None
            return result(*operands)

    infer_global(function)(Typing)
    lower_builtin(function, *operands)(lambda context, builder, _, values: emit(builder, *values))


def _absolute(builder: Any, x: Any) -> Any:
    kind = ir.FunctionType(x.type, [x.type])
    name = f"llvm.fabs.v{WIDTH}f64"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [x])


def _any(builder: Any, mask: Any) -> Any:
    return builder.icmp_unsigned(
        "!=", builder.bitcast(mask, ir.IntType(WIDTH)), ir.IntType(WIDTH)(0)
    )


_Builder = ir.IRBuilder
for _name, _kind, _emit in [
    ("add", Lanes, _Builder.fadd),
    ("sub", Lanes, _Builder.fsub),
    ("mul", Lanes, _Builder.fmul),
    ("truediv", Lanes, _Builder.fdiv),
    ("and", Mask, _Builder.and_),
    ("or", Mask, _Builder.or_),
]:
    _define(getattr(operator, f"__{_name}__"), _kind, [_kind, _kind], _emit)
    _define(getattr(operator, f"__i{_name}__"), _kind, [_kind, _kind], _emit)
for _name, _sign in [("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")]:
    _define(
        getattr(operator, _name),
        Mask,
        [Lanes, Lanes],
        lambda builder, x, y, sign=_sign: builder.fcmp_ordered(sign, x, y),
    )
_define(operator.neg, Lanes, [Lanes], _Builder.fneg)
_define(abs, Lanes, [Lanes], _absolute)
_define(where, Lanes, [Mask, Lanes, Lanes], _Builder.select)
_define(where, types.float64, [types.boolean, types.float64, types.float64], _Builder.select)
_define(anywhere, types.boolean, [Mask], _any)
_define(anywhere, types.boolean, [types.boolean], lambda builder, flag: flag)


@extending.overload(numbers, strict=False)
def _numbers(n: Any, like: Any) -> Any:
    kind: Any = Lanes if like.dtype == Lanes else types.float64
    return lambda n, like: np.empty(int(n), kind)


@intrinsic
def as_lanes(typing_context: Any, block: Any) -> Any:
    """View a contiguous float array of shape (..., WIDTH) as an array of `Lanes` of shape (...).

    One row, of shape (WIDTH,), is read as a single `Lanes` value, which `store` can write back.
    """
    if block.dtype != types.float64 or block.layout != "C":
        return None
    view = types.Array(Lanes, block.ndim - 1, "C")

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source = context.make_array(block)(context, builder, arguments[0])
        result = context.make_array(view)(context, builder)
        shape, strides = (cgutils.unpack_tuple(builder, x) for x in (source.shape, source.strides))
        data = builder.bitcast(source.data, result.data.type)
        populate_array(result, data, shape[:-1], strides[:-1], strides[-2], None)
        return result._getvalue()

    def read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.unpack_value(builder, Lanes, _address(context, builder, arguments[0]))

    return (Lanes(block), read) if block.ndim == 1 else (view(block), emit)


@intrinsic
def store(typing_context: Any, row: Any, value: Any) -> Any:
    """Write `Lanes` into a contiguous float array of shape (WIDTH,)."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        context.pack_value(builder, Lanes, arguments[1], _address(context, builder, arguments[0]))
        return context.get_dummy_value()

    return types.none(types.float64[::1], Lanes), emit


def _address(context: Any, builder: Any, row: Any) -> Any:
    data = context.make_array(types.float64[::1])(context, builder, row).data
    return builder.bitcast(data, context.get_data_type(Lanes).as_pointer())
