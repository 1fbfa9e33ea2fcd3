"""Compile functions with Numba, under a key made from the content of all that they read and call.

Numba freezes a function's globals when it compiles, and does not notice when they change. So
`machine_code` compiles a private copy, with copies of those values, and files it under their
digest. An edit, a reload or a new value of `config.BONUS` gives a new key, and nothing goes stale.
"""

import copy
import functools
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError
from numba.core.registry import CPUDispatcher
from numba.extending import is_jitted

from rlcourse.base.cache import Folder, cache_root
from rlcourse.base.content import Classes, describe, digest, is_library, outside, read_code
from rlcourse.base.dispatchers import Stoppable, compiler

F = TypeVar("F", bound=Callable[..., Any])

# Reference counts are atomic, and would cost more than a tabular step. Code that allocates no
# array needs none, so ours has none unless a function asks with `_nrt=True`.
OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
OURS = {"_nrt": False}
THEIRS = {"_nrt": True, "boundscheck": True}
# What turns a function into machine code, and so is part of every key.
OWN_PARTS = "cache", "dispatchers", "guards", "handles", "jit", "lanes"
COMPILER = digest(
    sys.version,
    numba.__version__,
    np.__version__,
    [numba.config.OPT, numba.config.BOUNDSCHECK],  # type: ignore[attr-defined]
    [Path(__file__).with_stem(name).read_bytes() for name in OWN_PARTS],
)

_made: dict[Any, Any] = {}


def machine_code(function: F, **options: Any) -> F:
    """`function` as it stands now, to be compiled on its first call or else read from the disk.

    Plain functions that it calls are compiled with it: the package's are copied in, and anyone
    else's may allocate arrays and have their indices checked, as has all that they call. The
    options are those of `numba.njit`, and `style`, which is one of `dispatchers.STYLES`.
    """
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    return _Walk().compiled(function, False, {"no_cpython_wrapper": False, **options})


def compile_as(**options: Any) -> Callable[[F], F]:
    """Give a function options of `numba.njit` for `machine_code`. It stays plain Python."""

    def decorate(function: F) -> F:
        function.__dict__["targetoptions"] = options
        return function

    return decorate


def compiled_form_of(function: Any) -> Callable[[F], F]:
    """Have compiled code call the decorated function, wherever it names this other one."""
    return functools.partial(function.__dict__.setdefault, "when_compiled")


def jit(function: F) -> F:
    """Compile a function that allocates no arrays. Called from Python, its indices are checked."""
    return jit_with()(function)


def inline(function: F) -> F:
    """Like `jit`, for a small function that is to be copied into those that call it."""
    return jit_with(forceinline=True)(function)


def unrolled(function: F) -> F:
    """Like `inline`, for one with a long loop. The training loop unrolls none of its own."""
    return jit_with(forceinline=True, style="usual")(function)


def jit_with(**options: Any) -> Callable[[F], F]:
    """Like `jit`, with further options of `numba.njit`."""

    def decorate(function: F) -> F:
        if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            return function
        return cast(F, _Front(function, targetoptions={**OPTIONS, **options}))

    return decorate


def interpreted(function: F, **replacements: Any) -> F:
    """The same function, run by Python, with some of the global names that it uses replaced."""
    plain = getattr(function, "py_func", function)
    names = {**plain.__globals__, **replacements}
    return cast(F, types.FunctionType(plain.__code__, names, plain.__name__, plain.__defaults__))


class _Front(CPUDispatcher):
    """What Python calls. It compiles nothing itself, and borrows the code of a private copy."""

    @global_compiler_lock
    def compile(self, signature: Any) -> Any:
        arguments = tuple(getattr(signature, "args", signature))
        if arguments not in self.overloads:
            private = _Walk().compiled(self, True, {"no_cpython_wrapper": False})
            try:
                private.compile(arguments)
            except NumbaError as error:
                code, kinds = self.py_func.__code__, map(str, arguments)
                given = ", ".join(map("{}: {}".format, code.co_varnames, kinds))
                raise TypeError(
                    f"{code.co_name} takes numbers and NumPy arrays, and cannot take these: {given}"
                ) from error
            self.add_overload(private.overloads[arguments])
            _made[self] = private  # if this were collected, Numba would unload the shared code
        return cast(Any, self.overloads[arguments]).entry_point


class _Walk:
    """One visit to everything that a function reaches."""

    def __init__(self) -> None:
        self.seen: dict[Any, Any] = {}
        self.foreign = 0  # how often it has met code that is not the package's

    def compiled(self, given: Any, checked: bool, extra: dict[str, Any]) -> Any:
        """The Numba function for the present content of `given`."""
        function = getattr(given, "py_func", given)
        ours = str(function.__module__).startswith("rlcourse.")
        options = {
            **OPTIONS,
            "no_cpython_wrapper": True,
            "boundscheck": checked,
            "forceinline": ours and function is given,
            **(OURS if ours else THEIRS),
            **{k: v for k, v in getattr(given, "targetoptions", {}).items() if v is not None},
            **extra,
        }
        (code, _, names), foreign = read_code(function.__code__), self.foreign
        freeze = functools.partial(self.frozen, names=names, checked=options["boundscheck"])
        reads = {name: freeze(value) for name, value in outside(function).items()}
        defaults = freeze(function.__defaults__)
        keywords = {name: freeze(value) for name, value in (function.__kwdefaults__ or {}).items()}
        declared = getattr(given, "locals", {})
        classes: Classes = {}
        values = describe((*reads.values(), defaults, *keywords.values()), classes)
        key = digest(COMPILER, code, options, declared, [*reads, *keywords], values)
        if (found := _made.get(place := (key, *classes.values()))) is None:
            private = _copy(function, reads, defaults, keywords)
            is_part = options["no_cpython_wrapper"] and not options.get("parallel")
            pipeline = compiler(options.pop("style", "part" if is_part else "usual"), not ours)
            found = _made[place] = cast(Any, Stoppable(private, declared, options, pipeline))
            found.public = ours and getattr(given, "public", True) and self.foreign == foreign
            found._cache = Folder(cache_root() / key, private, classes, found.public)
            found.content_key, found.content_classes = key, classes
        return found

    def frozen(self, value: Any, names: tuple[str, ...], checked: bool) -> Any:
        """A copy of `value` that will not change, for a function that uses these `names`."""
        value = getattr(value, "__dict__", {}).get("when_compiled", value)
        plain = isinstance(value, types.FunctionType) and not is_library(value.__module__)
        if plain or is_jitted(value):
            if (value, checked) not in self.seen:
                # Meanwhile it is None, which refuses recursion: without an end that would crash.
                self.seen[value, checked] = None
                self.seen[value, checked] = self.compiled(value, checked, {})
            self.foreign += not getattr(self.seen[value, checked], "public", False)
            return self.seen[value, checked]
        if isinstance(value, types.ModuleType) and not is_library(value.__name__):
            module = types.ModuleType(value.__name__)
            for name in names:
                if hasattr(value, name):
                    rest = tuple(other for other in names if other != name)
                    setattr(module, name, self.frozen(getattr(value, name), rest, checked))
            return module
        if isinstance(value, tuple):
            items = [self.frozen(item, names, checked) for item in value]
            return getattr(value, "_make", tuple)(items)
        return copy.copy(value) if isinstance(value, np.ndarray | np.void) else value


def _copy(function: Any, reads: dict[str, Any], defaults: Any, keywords: dict[str, Any]) -> Any:
    """The function, in a world of its own that holds only `reads`."""
    code = function.__code__
    cells = [types.CellType(reads[n]) if n in reads else types.CellType() for n in code.co_freevars]
    scope = {**reads, "__name__": __name__}
    private = types.FunctionType(code, scope, function.__name__, defaults, tuple(cells))
    private.__kwdefaults__ = keywords
    return private
