"""Run a user's function as machine code or as plain Python, and explain what Numba refuses."""

import dis
import inspect
import itertools
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from numba.core.dispatcher import Dispatcher

from rlcourse.base.binding import Function, name_of
from rlcourse.base.content import outside
from rlcourse.base.jit import inline, interpreted, machine_code

F = TypeVar("F", bound=Callable[..., Any])


class CompileError(Exception):
    """A function marked `compiled` does something that Numba cannot compile."""


def compiled(function: F) -> F:
    """Mark a function, or all those of an `Algorithm`, so that training runs it at compiled speed.

    It may use numbers, NumPy arrays and other such functions. It is compiled when training starts,
    and again if anything that it reads has changed. Called by hand, it stays plain Python.
    """
    if not (inspect.isfunction(function) or inspect.isclass(function)):
        raise TypeError(f"compiled goes on a plain Python function, not on {function!r}")
    for part in vars(function).values() if inspect.isclass(function) else [function]:
        if inspect.isfunction(plain := getattr(part, "__func__", part)):
            plain.__dict__["compiled"] = plain  # a decorator that copies this does not inherit it
    return function


def is_compiled(function: Function) -> bool:
    """Whether training may run `function` as machine code."""
    return getattr(function, "compiled", None) is function or isinstance(function, Dispatcher)


def is_ours(thing: Any) -> bool:
    """Whether a function or a class is the package's own."""
    return str(getattr(thing, "__module__", None)).startswith("rlcourse.")


def may_return(function: Function) -> bool:
    """Whether a function can return anything but a constant, such as None."""
    code: Any = getattr(getattr(function, "py_func", function), "__code__", "")
    steps = itertools.pairwise(step.opname for step in dis.get_instructions(code))
    return any(second == "RETURN_VALUE" and first != "LOAD_CONST" for first, second in steps)


def as_python(function: Function) -> Function:
    """A function for the debugger. If it is ours, so are the equations that it calls."""
    plain = getattr(function, "py_func", function)
    if str(getattr(plain, "__module__", "")).startswith(("rlcourse.base", "rlcourse.envs.seeding")):
        return function  # Whole numbers overflow there on purpose, at which NumPy would warn.
    if not (is_ours(plain) and inspect.isfunction(plain)) or plain.__closure__:
        return plain
    called = {
        name: as_python(value)
        for name, value in outside(plain).items()
        if inspect.isfunction(getattr(value, "py_func", value)) and is_ours(value)
    }
    return interpreted(plain, **called)


def copied_in(function: Function) -> Function:
    """A function for a compiled loop to call. A user's plain one is copied into it, as ours are."""
    return function if is_ours(function) or isinstance(function, Dispatcher) else inline(function)


def for_python(function: Function, **options: Any) -> Function:
    """A compiled function for a loop in Python to call."""
    code: Any = machine_code(function, **options)
    if is_ours(function):
        return code

    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return code(*arguments, **keywords)
        except Exception:
            with (locating if code.signatures else explaining)([function]):
                raise

    return call


@contextmanager
def explaining(functions: Collection[Function]) -> Iterator[None]:
    """Around the compiling of these: turn Numba's pages of complaint into a few lines."""
    try:
        yield
    except Exception as error:  # Numba also crashes, with all sorts of errors
        if not functions:
            raise
        text = re.sub(r"\x1b\[[0-9;]*m", "", str(error) or repr(error))
        lines = [line for line in text.splitlines() if line.strip() and "Failed in" not in line]
        marked = [lines[i - 1].strip() for i, line in enumerate(lines) if line.strip() == "^"]
        place = f" at\n    {marked[0]}\n" if marked else ". "
        names = [*dict.fromkeys(map(name_of, functions))]
        names = [name for name in names if f"def {name}(" in text] or names
        raise CompileError(
            f"{' or '.join(names)} cannot be compiled{place}Numba says: {lines[0].strip()}\n"
            "Take off @compiled and run it as Python, where an unfinished line or a mistake gives "
            "an ordinary error. Compiled code can use numbers, NumPy arrays and functions of "
            "those. It cannot recurse, or change a global, a constant or phi."
        ) from None


@contextmanager
def locating(functions: Collection[Function]) -> Iterator[None]:
    """Around the running of these: say where a bad index can have come from."""
    try:
        yield
    except IndexError as error:
        if not functions:
            raise
        names = " or ".join(dict.fromkeys(map(name_of, functions)))
        raise IndexError(f"{error} in {names}; take off @compiled to see the line") from None
