"""Gather the functions, values and arrays of one agent in one environment."""

import math
from typing import Any

import numba
import numpy as np

from rlcourse.base.binding import Bound, Passed, parameters_of, renamed, wanted
from rlcourse.base.compiling import compiled, is_compiled, is_ours
from rlcourse.base.memory import Kept, View, constant, of_kind, per_run
from rlcourse.envs.interface import SUPPLIED, Environment
from rlcourse.envs.stepped import Stepped
from rlcourse.learning.policies import draw_epsilon_greedy
from rlcourse.training.algorithm import HOOKS, Algorithm
from rlcourse.training.origins import origin_of
from rlcourse.training.schedules import Schedule
from rlcourse.training.wiring import AGENT, Part, Ways, wired

OWN = {"diverged": per_run(dtype=bool), "magnitude": per_run(), "stream": per_run(1, 0, np.uint64)}
TAKEN = {"s", "a", "r", "s2", "a2", "done", "cut", "t", "episode", "steps", "run", *OWN}
TAKEN |= {"clock", "action", "total", "column", "first_balanced", "ended", "world"}
TAKEN |= {"returns", "episodes", "final"}


class Program:
    """All that is fixed about one agent in one environment.

    With `frozen`, the agent acts greedily and learns nothing. With `debug`, nothing is compiled.
    With `handled`, no index in its arrays is trusted.
    """

    def __init__(
        self, world: Environment, agent: Algorithm, frozen: bool, debug: bool, handled: bool
    ) -> None:
        self.world, self.frozen, chosen = world, frozen, agent.given
        self.agent = agent = agent.assuming(gamma=world.gamma) if agent.gamma is None else agent
        self.debug = debug or bool(numba.config.DISABLE_JIT)  # type: ignore[attr-defined]
        world.features = ()
        self.memory = agent.memory(world)
        self.features: tuple[Any, ...] = world.features
        #: The settings, with the values that they take in this environment.
        self.settings = {x: self.memory.get(x, y) for x, y in agent.settings.items()}
        parts = [self._of_agent(handled), *self._of_world()]
        self.kept: dict[str, Any] = {}  #: Every array of a run.
        for part in parts:
            for name, value in part.values.items():
                lasts = type(value) in (Kept, View) and value.kind != "scratch"
                if lasts and self.kept.setdefault(part.stored(name), value) is not value:
                    raise ValueError(f"the agent and the environment both have an array {name}")
        ways = Ways(self.debug, world.continuous, isinstance(world, Stepped))
        self.wiring = wiring = wired(parts, self.kept, ways)
        for name in () if frozen else sorted(agent.unread(chosen.keys() - wiring.reads)):
            raise ValueError(f"{agent.label} cannot be given {name}, since it does not use it")
        shared = [(name, parts[k].values[name]) for k, name in wiring.shared]
        #: Values, schedules and working space.
        self.shared = [y if type(y) is Schedule else constant(x, y) for x, y in shared]
        self.compiled = not self.debug and all(map(is_compiled, wiring.functions))
        #: The user's compiled functions, which an error in machine code must have come from.
        self.theirs = [f for f in wiring.functions if not is_ours(f) and is_compiled(f)]
        self.origin = origin_of(self)

    def _of_agent(self, handled: bool) -> Part:
        agent, memory = self.agent, dict(self.memory)
        for name in memory.keys() & HOOKS:
            if hasattr(agent, name):
                raise ValueError(f"{agent.label} cannot have its own {name}: subclass Algorithm")
        hooks = {x: memory.pop(x, None) or getattr(type(agent), x, None) for x in HOOKS}
        if not (hooks["act"] and hooks["learn"]):
            raise TypeError(f"{type(agent).__name__} needs two functions, act and learn")
        given = agent.as_values()
        values = {(x if x in agent.defaults else f"own {x}"): y for x, y in given.items()} | memory
        arrays = {x.removeprefix("own ") for x, y in values.items() if type(y) is Kept}
        for name in TAKEN & {*values, *arrays}:
            raise ValueError(f"{agent.label} cannot have its own {name}: the loop uses that name")
        for hook in filter(callable, hooks.values()):
            for name, own in parameters_of(hook).items():
                if name in given and own.default is not own.empty:
                    raise ValueError(f"{name} is a setting: its default goes in the class")
        single = [getattr(x, "function", x) for x in hooks.values() if x and type(x) is not list]
        self.is_users = not all(map(is_ours, single))  #: If so, it checks its own indices.
        settings = [*given]
        if self.frozen:
            hooks |= {"act": hooks["greedy"] or _greedy(hooks["act"], values), "learn": None}
            if "epsilon" in values or not hooks["greedy"]:
                values, settings = values | {"epsilon": 0.0}, [*given, "epsilon"]
        checked = not is_ours(type(agent)) or (handled and not self.is_users)
        return Part({x: hooks[x] for x in AGENT}, OWN | values, settings, checked)

    def _of_world(self) -> list[Part]:
        """What stands between the agent and the environment, and then the environment."""
        world, own, checked = self.world, OWN | self.world.memory(), not self.world.trusted
        between: Any = {name: own.pop(name) for name in ("observe", "accept", "action")}
        for name in TAKEN & {x for x, y in world.parameters.items() if isinstance(y, Kept)}:
            raise ValueError(f"{world.name} cannot have its own {name}: the loop uses that name")
        names = wanted(world.step, [*SUPPLIED, "a"], world.parameters)
        step = Bound(world.step, {x: "the action" if x == "a" else x for x in names})
        values = OWN | {x: Passed(y) if callable(y) else y for x, y in world.parameters.items()}
        action = Bound(between["action"], {"a": "a", "limits": "the limits"})
        values |= {"state": own["state"], "the action": action, "the limits": own["limits"]}
        hooks = {"reset": world.reset, "step": step}
        return [Part(between, own, (), checked), Part(hooks, values, world.parameters, checked)]

    def of_kind(self, kind: str) -> dict[str, Kept]:
        """The arrays that were declared in one way."""
        return of_kind(self.kept, kind)

    @property
    def watch(self) -> int:
        """A mask for the steps, with which looking at every weight costs under a weight a step."""
        size = sum(math.prod(kept.shape) for kept in self.of_kind("learned").values())
        return 2 ** (62 if "diverged" in self.wiring.reads else max(size, 64).bit_length()) - 1


def _greedy(act: Any, values: dict[str, Any]) -> Any:
    """`act`, unless it has no ε to turn off and all that it learns is a table of action values."""
    learned = of_kind({x: y for x, y in values.items() if type(y) is Kept}, "learned")
    if callable(act) and "epsilon" not in parameters_of(act) and len(learned) == 1:
        [(name, table)] = learned.items()
        return renamed(_best, Q=name) if np.ndim(table.missing) else act
    return act


@compiled
def _best(Q: Any, s: int, stream: Any) -> int:
    return draw_epsilon_greedy(Q[s], 0.0, stream)
