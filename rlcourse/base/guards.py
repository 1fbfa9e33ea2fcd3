"""Close two gaps in what Numba checks, in the code of a user's function.

It takes 2 ** -1 to be 0, and it lets `array.flat[i]` reach any address, even of a read-only array.
"""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, find_callname, find_const, get_definition, guard
from numba.extending import overload

POWERS = ("pow", "builtins"), ("power", "numpy"), ("pow", "numpy")


def check_power(base: Any, power: Any) -> None:
    """Refuse a whole number to a negative whole power, as NumPy does."""


@overload(check_power, strict=False)
def _check_power(base: Any, power: Any) -> Any:
    least: Any = np.min if isinstance(power, types.Array) else np.int64

    def check(base: Any, power: Any) -> None:
        if least(power) < 0:
            raise ValueError("a whole number to a negative power is not whole: write 2.0 ** -n")

    whole = all(isinstance(getattr(x, "dtype", x), types.Integer) for x in (base, power))
    return check if whole else lambda base, power: None


def check_flat(array: Any, i: Any, writes: bool) -> None:
    """Refuse `array.flat[i]`, unless it is in the array and may be used so."""


@overload(check_flat, strict=False)
def _check_flat(array: Any, i: Any, writes: Any) -> Any:
    def check(array: Any, i: Any, writes: Any) -> None:
        if not 0 <= i < array.size:
            raise IndexError("an index of flat is out of bounds")
        if writes and not mutable:
            raise ValueError("assignment destination is read-only")

    mutable = getattr(array, "mutable", True)
    return check if isinstance(array, types.Array) else lambda array, i, writes: None


@register_pass(mutates_CFG=False, analysis_only=False)
class Guards(FunctionPass):
    """Put those checks before the lines that need them."""

    _name = "rlcourse_guards"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        for block in code.blocks.values():
            lines, block.body = block.body, []
            for line in lines:
                for check, *arguments in _checks(code, line):
                    called = _put(block, ir.Global(check.__name__, check, line.loc))
                    values = [x if isinstance(x, ir.Var) else _put(block, x) for x in arguments]
                    _put(block, ir.Expr.call(called, values, (), line.loc))
                block.append(line)
        code._definitions = build_definitions(code.blocks)
        return True


def _checks(code: Any, line: Any) -> Any:
    """Each check that a line needs, with its arguments."""
    e = line.value if isinstance(line, ir.Assign) else line
    op, writes = getattr(e, "op", ""), isinstance(e, ir.SetItem | ir.StaticSetItem)
    if writes or op.endswith("getitem"):
        source = guard(get_definition, code, e.target if writes else e.value)
        i = e.index if isinstance(e.index, ir.Var) else e.index_var
        if getattr(source, "op", "") == "getattr" and source.attr == "flat":
            yield check_flat, source.value, i, ir.Const(writes, line.loc)
    operands: Any = ()
    if op.endswith("binop") and e.fn in (operator.pow, operator.ipow):
        operands = e.lhs, e.rhs
    elif op == "call" and guard(find_callname, code, e) in POWERS:
        operands = e.args[:2]
    if len(operands) == 2:
        known = guard(find_const, code, operands[1])
        if not (isinstance(known, int | float) and known >= 0):
            yield check_power, *operands


def _put(block: Any, value: Any) -> Any:
    """A new variable, which is given this value at the end of the block."""
    variable = block.scope.make_temp(value.loc)
    block.append(ir.Assign(value, variable, value.loc))
    return variable
