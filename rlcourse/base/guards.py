"""Close two gaps in what Numba checks, in the code of a user's function.

It takes 2 ** -1 to be 0, and it lets `array.flat[i]` reach any address, even of a read-only array.
"""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, find_const, guard
from numba.extending import overload


def check_power(base: Any, power: Any) -> None:
    """Refuse a whole number to a negative whole power, as NumPy does."""


@overload(check_power, strict=False)
def _check_power(base: Any, power: Any) -> Any:
    def check(base: Any, power: Any) -> None:
        if np.any(power < 0):
            raise ValueError("a whole number to a negative power is not whole: write 2.0 ** -n")

    whole = all(isinstance(getattr(x, "dtype", x), types.Integer) for x in (base, power))
    return check if whole else lambda base, power: None


def flat(array: Any) -> Any:
    """`array.flat`, as an array, whose indices are checked."""


@overload(flat, strict=False)
def _flat(array: Any) -> Any:
    if not isinstance(array, types.Array):
        return lambda array: array.flat
    return (lambda array: array) if array.ndim == 1 else lambda array: array.reshape(-1)


@register_pass(mutates_CFG=False, analysis_only=False)
class Guards(FunctionPass):
    """Put those two into a function."""

    _name = "rlcourse_guards"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for line in [*block.find_insts(ir.Assign)]:
                e, op = line.value, getattr(line.value, "op", "")
                if op == "getattr" and e.attr == "flat":
                    line.value = _call(block, line, flat, e.value)
                elif op.endswith("binop") and e.fn in (operator.pow, operator.ipow):
                    known = guard(find_const, state.func_ir, e.rhs)
                    if not (isinstance(known, int | float) and known >= 0):
                        _before(block, line, _call(block, line, check_power, e.lhs, e.rhs))
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


def _call(block: Any, line: Any, function: Any, *arguments: Any) -> Any:
    name = _before(block, line, ir.Global(function.__name__, function, line.loc))
    return ir.Expr.call(name, arguments, (), line.loc)


def _before(block: Any, line: Any, value: Any) -> Any:
    """A new variable, which is given this value just before that line."""
    variable = block.scope.make_temp(line.loc)
    place = [x is line for x in block.body].index(True)
    block.body.insert(place, ir.Assign(value, variable, line.loc))
    return variable
