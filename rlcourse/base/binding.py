"""Call a function with the arguments that it names.

A rule, an agent's `act` or an environment's `step` names what it needs, in any order, and the loop
supplies that. So each is an ordinary small function, which can also be called by hand.
"""

import difflib
import functools
import inspect
import numbers
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

Function = Callable[..., Any]
# The loop's numbers that a function may give a default of 0 or 1, so as to be called by hand.
OPTIONAL = {"r", "s2", "a2", "done", "cut", "t", "episode", "rho", "interest", "coin"}


class Bound(NamedTuple):
    """A function, and the name of the value to pass for each argument, or for each position."""

    function: Function
    names: Mapping[Any, str]
    reused: Collection[Any] = ()  #: Arguments, or "return", that are working space.


class Passed(NamedTuple):
    """A function that is itself the value of a name."""

    function: Function


def name_of(function: Function) -> str:
    """What to call a function in legends and errors."""
    return getattr(function, "__name__", type(function).__name__)


def parameters_of(function: Function) -> Mapping[str, inspect.Parameter]:
    """The arguments that a function names."""
    if not callable(function):
        raise TypeError(f"expected a function, not {function!r:.60}")
    plain = getattr(function, "py_func", function)
    if inspect.isfunction(plain):
        return _parameters(plain, plain.__code__)
    return inspect.signature(plain).parameters


@functools.lru_cache(maxsize=512)
def _parameters(function: Function, code: Any) -> Mapping[str, inspect.Parameter]:
    """IPython's autoreload gives a function new `code`."""
    return inspect.signature(function).parameters


def lent(bound: Bound) -> Bound:
    """The same, where what it returns is working space. Plain Python is given a copy of that."""
    return bound._replace(reused=("return",))


def renamed(function: Function, **names: str) -> Bound:
    """A function, some of whose arguments are to be the values of other names."""
    return Bound(function, {name: names.get(name, name) for name in parameters_of(function)})


def wanted(
    function: Function, supplied: Collection[str], settings: Collection[str] = ()
) -> list[str]:
    """The arguments to give a function: all that it names but those that keep their defaults.

    The loop supplies the names in `supplied`, and the user has chosen those in `settings`.
    """
    names = []
    for name, parameter in parameters_of(function).items():
        default, title = parameter.default, name_of(function)
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise ValueError(f"{title} must take its arguments by name, and {parameter} is not one")
        if name in settings or (name in supplied and default is parameter.empty):
            names.append(name)
        elif name in supplied:
            if default is not None and not (name in OPTIONAL and default in (0, 1)):
                raise ValueError(
                    f"{title} has {name}={default!r:.40}, but the loop supplies {name}. "
                    "Rename it if it is a parameter of your own; if not, take off the default."
                )
            names.append(name)
        elif default is parameter.empty:
            close = difflib.get_close_matches(name, [*supplied, *settings], n=1)
            hint = f"Did you mean {close[0]!r}? " if close else ""
            raise ValueError(
                f"{title} asks for {name!r}, which the loop does not have. "
                + (
                    "It takes no self: name the settings that it needs. "
                    if name == "self"
                    else hint
                )
                + "A parameter of your own needs a value, as a default or as a setting. "
                + f"The loop has: {', '.join([*supplied, *settings])}."
            )
    return names


class Call:
    """A function, or a list of them, with the calls that work out the arguments first.

    `values` holds every name that can be asked for. One that is a function, or `Bound`, stands for
    what it returns, and its own arguments are found in the same way.
    """

    def __init__(self, function: Any, values: Mapping[str, Any], settings: Collection[str]) -> None:
        self.steps: dict[str, Bound] = {}  #: In order; the last is `function`.
        self.reads: dict[str, None] = {}  #: The other names that they need.
        self._values, self._settings = values, settings
        functions = function if isinstance(function, list) else [function]
        last = {f"result {i}": self._bound("it", x) for i, x in enumerate(functions)}
        self.steps |= last
        del self._values, self._settings  # which may be large

    def _bound(self, target: str, step: Any) -> Bound:
        """Add the steps that this one needs."""
        if not isinstance(step, Bound):
            step = Bound(step, {x: x for x in wanted(step, self._values, self._settings)})
        for name in step.names.values():
            if name not in self._values:
                raise ValueError(f"{target} cannot be had here, since it needs {name}")
            if not is_derived(self._values[name]):
                self.reads[name] = None
            elif name not in self.steps:
                self.steps[name] = self._bound(name, self._values[name])
        return step

    def source(self, sources: Mapping[str, str], copied: Collection[str] = ()) -> list[str]:
        """The calls as lines of Python, in which the functions are f0, f1 and so on.

        They are written out because Numba cannot look a name up while it runs. `sources` has an
        expression for each name in `reads`. The steps in `copied` get values that they may keep.
        """
        lines, sources = [], dict(sources)
        for i, (target, step) in enumerate(self.steps.items()):
            arguments, code = [], getattr(step.function, "__code__", None)
            # Python passes arguments by their place a little sooner than by their name.
            in_order = code and code.co_varnames[: code.co_argcount] == (*step.names,)
            for argument, name in step.names.items():
                value = sources[name]
                is_lent = name in self.steps and "return" in self.steps[name].reused
                if target in copied and (
                    is_lent or argument in step.reused or name in ("done", "cut")
                ):
                    value = f"own_copy({value})"
                by_place = in_order or isinstance(argument, int)
                arguments.append(value if by_place else f"{argument}={value}")
            sources[target] = f"v{i}"
            lines.append(f"v{i} = f{i}({', '.join(arguments)})")
        return lines


def is_derived(value: Any) -> bool:
    """Whether a name stands for what this returns."""
    return isinstance(value, Bound) or callable(value)


def own_copy(value: Any) -> Any:
    """A value for plain Python to keep. A flag becomes NumPy's, whose ~ is `not`, as in Numba."""
    if isinstance(value, bool):
        return np.True_ if value else np.False_
    if isinstance(value, tuple):
        return value._make(map(own_copy, value))  # type: ignore[attr-defined]
    return value if isinstance(value, numbers.Number) else value.copy()


def define(name: str, signature: str, lines: list[str], **scope: Any) -> Any:
    """A function from the lines of its body."""
    scope |= {"own_copy": own_copy, "__name__": __name__}
    exec(_code("\n    ".join([f"def {name}({signature}):", *lines, "pass"])), scope)
    return scope.pop(name)  # which leaves no cycle for the garbage collector


@functools.lru_cache(maxsize=1024)
def _code(text: str) -> Any:
    return compile(text, "<the loop>", "exec")
