"""Describe code and data by their content, in words that are the same in every process."""

import contextlib
import dis
import enum
import functools
import hashlib
import inspect
import sys
import types
import uuid
from typing import Any

import numba
import numpy as np

from rlcourse.base.handles import Handle

# Numba has its own versions of what it supports from these, and must not compile their Python.
LIBRARIES = {"numpy", "scipy", "numba", *sys.stdlib_module_names}
EXTENSIONS = {"rlcourse.base.handles", "rlcourse.base.lanes"}
THIS_PROCESS = uuid.uuid4().hex

Classes = dict[str, type]


def digest(*parts: Any) -> str:
    """Sixteen hexadecimal digits that stand for the `repr` of the parts."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def is_library(module: str | None) -> bool:
    """Whether the module of this name is one that Numba knows without reading its Python."""
    return str(module).partition(".")[0] in LIBRARIES or module in EXTENSIONS


def outside(function: Any) -> dict[str, Any]:
    """The globals and enclosing variables that a function reads."""
    scope, code = function.__globals__, function.__code__
    found = {name: scope[name] for name in read_code(code)[1] if name in scope}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # not yet assigned
            found[name] = cell.cell_contents
    return found


def reached(function: Any, near: bool = False) -> dict[Any, dict[str, Any]]:
    """The Python functions that `function` can come to, each with what it reads from outside.

    With `near`, only those of its own module. An attribute is named as in `config.BONUS`.
    """
    found: dict[Any, dict[str, Any]] = {}
    waiting = [function]
    for plain in waiting:
        owner = getattr(plain, "__self__", plain)
        if inspect.isfunction(type(plain).__call__):
            plain = plain.__call__
        for wrapping in ("__func__", "fget", "func", "py_func"):  # a method, property or partial
            plain = getattr(plain, wrapping, plain)
        if not inspect.isfunction(plain) or plain in found or is_library(plain.__module__):
            continue
        if near and found and plain.__globals__ is not next(iter(found)).__globals__:
            continue
        values, names = outside(plain), read_code(plain.__code__)[2]
        for name, x in [*values.items(), ("self", owner)]:
            if inspect.ismodule(x) and not is_library(x.__name__):
                values |= {f"{name}.{y}": getattr(x, y) for y in names if hasattr(x, y)}
            elif not inspect.ismodule(x):
                own = vars(x) if type(x).__dictoffset__ else {}
                values |= {f"{name}.{y}": own[y] for y in names if y in own}
        found[plain] = values
        waiting += filter(callable, values.values())
    return found


@functools.lru_cache(maxsize=4096)
def read_code(code: types.CodeType) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """A digest of code, wherever it stands; the globals that it reads; and all its other names."""
    reads = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    names = list(code.co_names)
    for inner in filter(inspect.iscode, code.co_consts):
        reads += read_code(inner)[1]
        names += read_code(inner)[2]
    arguments = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    variables = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    body = code.co_code, code.co_exceptiontable, describe(code.co_consts, {})
    return digest(arguments, variables, body), (*dict.fromkeys(reads),), (*dict.fromkeys(names),)


def describe(value: Any, classes: Classes) -> Any:
    """Plain data that differs whenever compiled code could tell two values apart.

    The classes that it meets go into `classes`, under their descriptions.
    """
    if value is None or value is ... or type(value) in (bool, int, float, complex, str, bytes):
        return repr(value)
    if hasattr(value, "content_key"):
        classes.update(value.content_classes)
        return value.content_key
    if isinstance(value, tuple):
        kind = None if type(value) is tuple else describe(type(value), classes)
        return kind, [describe(item, classes) for item in value]
    if isinstance(value, types.ModuleType):
        if is_library(value.__name__):
            return "module", value.__name__
        return {k: describe(v, classes) for k, v in vars(value).items() if not k.startswith("__")}
    if isinstance(value, np.ndarray | np.generic):
        layout = type(value).__name__, value.dtype.descr, value.shape, value.strides
        return layout, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, type):
        shape = [getattr(value, part, None) for part in ("_fields", "_field_defaults")]
        members = list(value) if issubclass(value, enum.Enum) else None  # type: ignore[var-annotated]
        name = repr((value.__module__, value.__qualname__, shape, members))
        classes[name] = value
        return name
    if isinstance(value, enum.Enum):
        return describe(type(value), classes), value.name
    if isinstance(value, frozenset):
        return sorted(repr(describe(item, classes)) for item in value)
    if isinstance(value, types.CodeType):
        return read_code(value)[0]
    if isinstance(value, Handle):
        return "handle", describe(value.items, classes)
    if isinstance(value, numba.types.BaseTuple):
        kind = getattr(value, "instance_class", None)
        return describe(kind, classes), describe(tuple(value), classes)  # type: ignore[arg-type]
    if isinstance(value, numba.types.Type | np.dtype | slice) and " at 0x" not in repr(value):
        return repr(value)
    home = getattr(value, "__module__", None) or type(value).__module__
    if hasattr(value, "__name__") and is_library(home):
        return home, value.__name__
    return THIS_PROCESS, id(value)  # its content is out of sight, so no other process may share it
