"""Spare each training the millisecond that it takes to read its loop's content.

That is safe only while nothing that the loop reads has changed: within one sweep, or if it is all
the package's own and every name in it still stands for the very same object.
"""

import inspect
from typing import Any

from rlcourse.base.compiling import is_ours
from rlcourse.base.content import is_library, outside
from rlcourse.base.jit import machine_code


def compiled_loop(loop: Any, in_this_sweep: dict[Any, Any]) -> Any:
    """`machine_code(loop)`."""
    code, names = getattr(loop, "known", (None, []))
    if names and all([scope.get(name) is value for scope, name, value in names]):
        return code
    if loop not in in_this_sweep:
        in_this_sweep[loop] = machine_code(loop, forceinline=False, style="rolled")
        loop.known = in_this_sweep[loop], _names(loop)
    return in_this_sweep[loop]


def _names(loop: Any) -> list[tuple[dict[str, Any], str, Any]]:
    """Every global that the loop reads, or none if it reaches a user's function or a module."""
    functions, found = [loop], []
    for function in functions:
        for name, value in outside(function).items():
            plain = getattr(value, "py_func", value)
            if inspect.ismodule(plain) and not is_library(plain.__name__):
                return []
            if inspect.isfunction(plain) and plain not in functions:
                if not is_ours(plain):
                    return []
                functions.append(plain)
            if name not in function.__code__.co_freevars:
                found.append((function.__globals__, name, value))
    return found
