"""What the loop knows of any environment: two functions on a small array, and two spaces."""

import itertools
import math
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from rlcourse.base.arguments import count, fits_in_memory, number
from rlcourse.base.binding import Function, name_of, parameters_of, renamed, wanted
from rlcourse.base.compiling import compiled
from rlcourse.base.jit import compile_as
from rlcourse.base.memory import UNOFFERED, Kept, learned, per_run, scratch
from rlcourse.envs.finite import Floats, Problem

MAX_STATES = 5_000_000
SUPPLIED = ("state", "stream", "t", "episode", "steps", "run")


class Environment:
    """An environment of your own, from two functions that name the arguments that they need.

    Args:
        reset: Fills the array `state`, whose first entries are the observation.
        step: Changes `state` by the action `a`, and returns the reward and whether S′ is terminal.
        observations: The number of states, or a Gymnasium `Box`, `Discrete`, `MultiDiscrete` or
            `Tuple` of `Discrete`.
        actions: The number of actions, a `Discrete`, or a `Box` of one number.
        size: The length of `state`, if it holds more than the observation. It starts a run at 0.
        max_steps: A time limit, which is not a terminal state.
        gamma: The discount for agents that do not give their own.
        name: What errors call it.
        parameters: Numbers and arrays that the functions name; `per_run` for an array of each
            run's own, and `recorded` for a measurement.
    """

    problem: Problem | None = None  #: The table behind it, if it has one.
    trials = False  #: Whether to last until the time limit is to succeed,
    stops = False  #: and whether a run then ends.
    trusted = False  #: Whether its indices need no checks.
    env: Any = None  #: The Gymnasium environment that it stands for.
    dtype: Any = float
    limit: int | None = None  #: The time limit that the loop applies.
    features: tuple[Any, ...] = ()  #: Those that the agent has laid over it; None for its own.
    hidden_names = ("world log", "world log length")  #: Of the arrays that `hidden` may give.

    def __init__(
        self,
        reset: Function,
        step: Function,
        *,
        observations: Any,
        actions: Any,
        size: int | None = None,
        max_steps: int | None = None,
        gamma: float = 1.0,
        name: str = "the environment",
        **parameters: Any,
    ) -> None:
        self.reset, self.step, self.name, self.parameters = reset, step, name, parameters
        self.observation_space = _space("observations", observations)
        self.action_space = moves = _space("actions", actions)
        self.max_steps = None if max_steps is None else count("max_steps", max_steps, 1)
        self.gamma = number("gamma", gamma, 0, 1)
        #: Whether the observations are vectors. If not, they are numbered from 0.
        self.continuous = isinstance(seen := self.observation_space, spaces.Box)
        if self.continuous:
            self.box: Any = seen.low.ravel().astype(float), seen.high.ravel().astype(float)
        else:
            self._axes = _axes(seen, name)
            self.box = np.array([(axis[0], axis[-1]) for axis in self._axes], dtype=float).T
        self.size = len(self.box[0]) if size is None else count("size", size, len(self.box[0]))
        is_one = isinstance(moves, spaces.Box) and moves.low.size == 1 and moves.dtype.kind == "f"
        if not (is_one or isinstance(moves, spaces.Discrete)):
            raise ValueError(
                f"{name} has actions in {moves}. They must be Discrete, or one continuous number."
            )
        named = [*wanted(reset, SUPPLIED, parameters), *wanted(step, [*SUPPLIED, "a"], parameters)]
        for own in parameters:
            if own in (*SUPPLIED, "a") or own not in named:
                why = "is the loop's to give" if own in named else "is not one of their arguments"
                raise ValueError(
                    f"{name_of(reset)} and {name_of(step)} cannot have {own}: it {why}"
                )
        for own in {*parameters_of(reset), *parameters_of(step)} & {"gamma", "max_steps", "size"}:
            raise ValueError(f"{own} is a setting of Environment: give your parameter another name")

    def __repr__(self) -> str:
        return f"{self.name}: observations in {self.observation_space}, {self.action_space} actions"

    def replace(self, **changes: Any) -> "Environment":
        """A copy with some parameters or settings changed."""
        return Environment(**self.settings | changes)

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that it was made from."""
        own = {x: getattr(self, x) for x in ("reset", "step", "size", "max_steps", "gamma", "name")}
        seen = {"observations": self.observation_space, "actions": self.action_space}
        return own | seen | self.parameters

    @property
    def states(self) -> int:
        """The number of states, if the observations are discrete."""
        if self.continuous:
            raise ValueError(f"this agent keeps a table, but {self.name} has continuous states")
        return count("the number of observations", math.prod(map(len, self._axes)), 1, MAX_STATES)

    @property
    def inputs(self) -> int:
        """The length of an observation, if it is a vector."""
        if not self.continuous:
            space = self.observation_space
            raise TypeError(f"this agent needs observations in a Box, not in {space}")
        return len(self.box[0])

    @property
    def actions(self) -> int:
        """The number of actions, if they are discrete."""
        if not isinstance(moves := self.action_space, spaces.Discrete):
            raise ValueError(f"this agent needs Discrete actions, but {self.name} has {moves}")
        return int(moves.n)

    @property
    def action_range(self) -> tuple[float, float]:
        """The least and the greatest action, if it is continuous."""
        if not isinstance(moves := self.action_space, spaces.Box):
            raise TypeError(f"this agent needs one continuous action, but {self.name} has {moves}")
        return moves.low.item(), moves.high.item()

    @cached_property
    def offered(self) -> NDArray[np.bool_]:
        """Which actions can be taken, [state, action]. Continuous states have two stand-in rows."""
        if self.problem:
            return self.problem.offered
        shape = 2 if self.continuous else self.states, self.actions
        fits_in_memory(f"the tables of {shape[0]:,} × {shape[1]:,} pairs", 64 * math.prod(shape))
        return np.ones(shape, dtype=bool)

    @property
    def longest_episode(self) -> int:
        """The most steps that an episode can take in this training."""
        if self.limit is None:
            raise ValueError("this agent stores whole episodes, so give train max_steps=...")
        return self.limit

    def action_values(self, start: ArrayLike = 0.0) -> Kept:
        """A learned table [state, action], in which an action that is not offered loses to all."""
        offered = self.offered[: self.states]
        missing = np.where(offered.any(axis=1, keepdims=True), UNOFFERED, 0.0)
        start = np.where(offered, learned(offered.shape, start).start, missing)
        return learned(offered.shape, start, missing=~offered)

    @property
    def names(self) -> tuple[Any, Any]:
        """The names of the states, in order, and of the actions."""
        if self.problem:
            return self.problem.states, self.problem.actions
        actions = range(first := int(self.action_space.start), first + self.actions)
        if self.continuous:
            return (), actions
        return list(itertools.product(*self._axes) if self._axes[1:] else self._axes[0]), actions

    @cached_property
    def coordinates(self) -> Any:
        """Where each state is, [state, axis]."""
        if self.problem:
            return self.problem.coordinates
        if self.continuous:
            return np.clip(np.zeros((2, 1)), *self.box)
        return np.array(self.names[0], dtype=float).reshape(self.states, -1)

    @cached_property
    def extent(self) -> Any:
        """The least and the greatest coordinates, [side, axis]. Tiles cover that by default."""
        points = self.coordinates if self.problem else self.box
        return None if points is None else np.array([np.min(points, 0), np.max(points, 0)])

    @property
    def table(self) -> Problem | None:
        """The `problem`, unless a wrapper may have changed its outcomes."""
        return self.problem

    def offers(self) -> dict[str, Any]:
        """The values by which `offers` stands for the actions that state `s` offers."""
        if self.continuous:
            return {"offers": np.ones(getattr(self.action_space, "n", 0), dtype=bool)}
        return {"offers": renamed(_row, offered="all offers"), "all offers": self.offered}

    def memory(self) -> dict[str, Any]:
        """The functions that stand between it and an agent, with all that they need."""
        found: dict[str, Any] = {"state": per_run(self.size, dtype=self.dtype)}
        if self.continuous:
            found |= {"observe": _copy_observation, "seen": scratch((2, self.inputs))}
        else:
            found["observe"] = _first_entry if self.dtype is int else _number_observation
            found["axes"] = np.array([(axis.start, len(axis)) for axis in self._axes])
        if isinstance(moves := self.action_space, spaces.Box):
            limits = (*self.action_range, moves.dtype == np.float32)
            return found | {"accept": _accept_number, "action": _clip, "limits": limits}
        limits = int(moves.start), int(moves.n)  # type: ignore[assignment]
        return found | {"accept": _accept_choice, "action": _shift, "limits": limits}

    def outwardly(self, action: Any) -> Any:
        """An action in the form that a user's own loop would pass to the problem."""
        space = self.action_space
        if not isinstance(space, spaces.Box):
            return int(action)
        return float(action) if self.env is None else np.full(space.shape, action, space.dtype)

    def carry_on(self, earlier: "Environment", state: dict[str, Any]) -> None:
        """Take over from an environment, in the runs that have this state."""

    def hidden(self) -> dict[str, Any]:
        """Arrays that `carry_on` needs, besides the loop's."""
        return {}


class BadObservation(ValueError):
    """An observation is outside its space, or is not finite."""


@compiled
@compile_as(_nrt=True)
def _row(offered: Any, s: int) -> Any:
    return offered[s]


@compiled
def _first_entry(state: Any) -> int:
    return int(state[0]) & 0xFFFFFFFF  # which tells the compiler that it is not negative


@compiled
def _number_observation(state: Floats, axes: Any) -> int:
    s = 0
    for i in range(len(axes)):
        place = state[i] - axes[i, 0]
        if not (0 <= place < axes[i, 1] and place == int(place)):
            raise BadObservation
        s = s * axes[i, 1] + int(place)
    return int(s)


@compiled
@compile_as(_nrt=True)  # without which Numba returns no view
def _copy_observation(state: Floats, seen: Floats, which: int) -> Floats:
    s = seen[which]
    for i in range(len(s)):
        s[i] = state[i]
        if not math.isfinite(s[i]):
            raise BadObservation
    return s


@compiled
def _accept_choice(a: Any, limits: Any) -> int:
    if a is None or not (0 <= a < limits[1] and a == int(a)):
        raise ValueError("act must return the number of an action, counting from 0")
    return int(a)


@compiled
def _accept_number(a: Any, diverged: Any) -> float:
    if a is None:
        raise ValueError("act must return an action")
    if math.isnan(a):
        diverged[0] = True
    return float(a)


@compiled
def _shift(a: int, limits: Any) -> int:
    return a + limits[0]


@compiled
def _clip(a: float, limits: Any) -> float:
    low, high, single = limits
    a = min(max(a, low), high)
    return np.float64(np.float32(a)) if single else a


def _space(name: str, given: Any) -> Any:
    return given if isinstance(given, spaces.Space) else spaces.Discrete(count(name, given, 1))


def _axes(space: Any, name: str) -> list[range]:
    """The values that each part of a discrete observation can take."""
    if isinstance(space, spaces.Discrete):
        return [range(int(space.start), int(space.start + space.n))]
    if isinstance(space, spaces.MultiDiscrete):
        return [range(a, a + n) for a, n in zip(space.start.flat, space.nvec.flat, strict=True)]
    if isinstance(space, spaces.Tuple) and all(isinstance(x, spaces.Discrete) for x in space):
        return [axis for part in space for axis in _axes(part, name)]
    nested = isinstance(space, spaces.Dict | spaces.Tuple | spaces.MultiBinary | spaces.Text)
    flat = nested and space.is_np_flattenable
    raise ValueError(
        f"{name} has observations in {space}. They must be Discrete, MultiDiscrete, a Tuple of "
        "Discrete, or a Box" + (", which gymnasium.wrappers.FlattenObservation makes" * flat)
    )
