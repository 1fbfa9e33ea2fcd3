"""What the loop asks of an agent."""

import functools
import math
import sys
from collections.abc import Collection, Mapping
from typing import Any, ClassVar

import numpy as np

from rlcourse.base.arguments import count, number
from rlcourse.base.binding import Bound, Function, Passed, name_of, parameters_of, wanted
from rlcourse.base.compiling import is_ours
from rlcourse.base.content import reached, read_code
from rlcourse.base.memory import UNOFFERED, Kept
from rlcourse.base.settings import REQUIRED, Settings
from rlcourse.envs.interface import Environment
from rlcourse.training.schedules import Schedule

#: The annotation of a setting that is a number or a schedule.
Scheduled = Any
HOOKS = ("start", "begin", "act", "learn", "greedy")
RANGES = {"alpha": (0, math.inf), "eta": (0, math.inf), "temperature": (0, math.inf)}
RANGES |= dict.fromkeys(("gamma", "lam", "epsilon"), (0, 1))
ANY = (-math.inf, math.inf)


class Algorithm(Settings):
    """An agent of your own: a subclass with its settings, `memory`, `act` and `learn`.

    The functions take no `self`. They name the arguments that they need, from the settings, the
    memory and what the loop supplies. `rlcourse.agents.dyna` is a short example.

    Args:
        gamma: The discount γ; by default the problem's, or 0.99 on Gymnasium.
        name: What legends call the agent.
    """

    gamma: float | None = None
    name: str | None = None

    title: ClassVar[str] = ""  #: Its name in legends, if not the class's.
    results: ClassVar[Any] = None  #: A subclass of `Runs` that says what its arrays mean.
    schedules: ClassVar[tuple[str, ...]] = ("alpha", "epsilon", "temperature")
    fixed: ClassVar[tuple[str, ...]] = ()  #: Settings that cannot change when a run is resumed.
    plug_ins: ClassVar[tuple[str, ...]] = ()  #: Settings that are functions, bound by name.

    start: ClassVar[Any]
    begin: ClassVar[Any]
    act: ClassVar[Any]
    learn: ClassVar[Any]
    greedy: ClassVar[Any]

    _recorded: ClassVar[bool] = False  # whether `record` will ask for the `credit` of each step

    def __init__(self, *unnamed: Any, **given: Any) -> None:
        if unnamed:
            raise TypeError(f"{type(self).__name__} takes its settings by name, as in gamma=0.9")
        unset = {"alpha", "epsilon"} | {x for x, y in self.defaults.items() if y is None}
        given = {x: y for x, y in given.items() if y is not None or x not in unset}
        functions = [given[name] for name in self.plug_ins if name in given]
        vars(self)["_named"] = named = {
            x: y for f in functions for x, y in parameters_of(f).items()
        }
        super().__init__(**given)
        # A plug-in's default for a number that the agent has too is the agent's default.
        self.adopted: dict[str, float]
        vars(self)["adopted"] = {}
        for name in {"alpha", "gamma", "lam", "mu"} & named.keys() & self.defaults.keys():
            if name not in given and named[name].default not in (REQUIRED, None):
                vars(self)[name] = self.adopted[name] = self.checked(name, named[name].default)
        self.check()

    def checked(self, name: str, value: Any) -> Any:
        if name not in self.defaults and self.plug_ins and vars(self)["_named"]:
            if name not in vars(self)["_named"]:
                owners = " or ".join(self.plug_ins)
                raise ValueError(
                    f"the {owners} cannot be given {name}, which is not one of its arguments"
                )
            is_array = isinstance(value, Kept) or (isinstance(value, np.ndarray) and value.ndim)
            return value if callable(value) or is_array else number(name, value)
        value, note = super().checked(name, value), self.annotated.get(name)
        if name in self.schedules and callable(value):
            return value
        if (
            callable(value)
            and type(self.defaults[name]) in (int, float)
            and not is_ours(type(self))
        ):
            raise TypeError(f"{name} must be a number, unless the class lists it in `schedules`")
        if name in RANGES or note in (float, "float", float | None):
            optional = value is None and (self.defaults[name] is None or note == float | None)
            return None if optional else _ranged(name, value)
        if note in (bool, "bool"):
            if value not in (True, False):
                raise TypeError(f"{name} must be True or False, not {value!r}")
            return bool(value)
        return count(name, value) if note in (int, "int") else value

    def check(self) -> None:
        """Refuse settings that are out of range or do not go together."""

    def memory(self, world: Environment) -> dict[str, Any]:
        """The arrays that each run keeps, by name, and any other values that the functions need."""
        return {}

    @property
    def label(self) -> str:
        """The agent's name in legends."""
        return self.name or self.title or type(self).__name__

    @property
    def method(self) -> str:
        """The key of the agent's colour and line style."""
        return self.title or type(self).__name__

    def as_values(self) -> dict[str, Any]:
        """The settings, as the functions can ask for them."""
        values = self.settings
        for name, value in values.items():
            if callable(value):
                scheduled = name in self.schedules or name not in self.defaults
                check = functools.partial(_scheduled, name)
                values[name] = Schedule(value, check) if scheduled else Passed(value)
        return values

    def plug_in(self, function: Function, supplied: Mapping[str, str], reused: Any = ()) -> Bound:
        """A user's function, which may name the settings, and the keys of `supplied`."""
        named = parameters_of(function)
        for name in named.keys() & supplied.keys() & self.given.keys() - self.defaults.keys():
            title = name_of(function)
            raise ValueError(f"{title} cannot be given {name}, which is the loop's to give")
        settings = {
            name: f"own {name}" if name not in self.defaults else name
            for name, value in self.settings.items()
            if name not in supplied and name not in (*self.plug_ins, "name")
            if value is not None or name in ("gamma", "mu")
            if name in self.given or name not in named or named[name].default in (REQUIRED, None)
        }
        names = {**supplied, **settings}
        return Bound(function, {x: names[x] for x in wanted(function, supplied, settings)}, reused)

    def refuse_unused(self, function: Function, names: Collection[str]) -> None:
        """Refuse any of these settings that was chosen, but that `function` does not name."""
        for name in names:
            if self.is_changed(name) and name not in parameters_of(function):
                raise ValueError(
                    f"{name_of(function)} cannot be given {name}, which is not one of its arguments"
                )

    def unread(self, chosen: Collection[str]) -> set[str]:
        """Of some settings that the loop does not read, those that the class has no use for."""
        kind = type(self)
        names = {x for x in chosen if x in self.defaults and self.is_changed(x)} - {"name"}
        if is_ours(kind) or not names:
            return names & {"gamma"}
        classes = [x for x in kind.__mro__ if not issubclass(Algorithm, x)]
        passed_over = {*HOOKS, "check", "checked", "label", "method"}
        members = [y for x in classes for key, y in vars(x).items() if key not in passed_over]
        members += [getattr(kind, "greedy", None), *vars(self.results or object).values()]
        for member in members:
            for depth, plain in enumerate(reached(member)):
                named = {*read_code(plain.__code__)[2], *plain.__code__.co_varnames}
                reads_any = named & {"getattr", "vars", "settings", "given", "plug_in"}
                names = set() if reads_any and not (depth and is_ours(plain)) else names - named
        return names

    def is_changed(self, name: str) -> bool:
        """Whether a setting was chosen to be something other than its default."""
        return name in self.given and repr(self.given[name]) != repr(self.defaults[name])

    def fast_path(self, trainer: Any) -> Any:
        """Something with `advance` and `slices` that gives the loop's results sooner, or None."""
        return None

    def snapshot(self, program: Any, state: dict[str, Any]) -> Any:
        """For `record`: a copy of one run's weights."""
        learned = [state[name] for name in program.of_kind("learned")] or [np.zeros(0)]
        return np.where(learned[0] == UNOFFERED, np.nan, learned[0])

    def credit(self, program: Any, state: dict[str, Any], t: int) -> tuple[Any, float]:
        """For `record`: a copy of that run's trace, and the importance ratio of step t."""
        return state["e"].copy() if "e" in state else 0 * self.snapshot(program, state), 1.0

    def review(self, runs: Any) -> None:
        """Look at the results of training, perhaps to warn of a likely mistake."""


def _ranged(name: str, value: Any) -> float:
    return number(name, value, *RANGES.get(name, ANY), above=name == "temperature")


def _scheduled(name: str, value: Any) -> float:
    """As `_ranged`, but quick for millions. A temperature may fall to 0, where it acts greedily."""
    if name == "temperature" and value == 0:
        return sys.float_info.min
    low, high = RANGES.get(name, ANY)
    if type(value) is float and low <= value <= high and math.isfinite(value):
        return value
    return _ranged(name, value)
