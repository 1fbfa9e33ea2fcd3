"""Every kind of problem as an `Environment`."""

import copy
import functools
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from rlcourse.base.compiling import compiled
from rlcourse.base.elementary import normal
from rlcourse.base.memory import scratch
from rlcourse.base.streams import Stream, draw
from rlcourse.envs.cartpole import CartPole, has_failed, reset, rk4_step
from rlcourse.envs.finite import Floats, Problem
from rlcourse.envs.finite_gym import FiniteEnv, as_finite
from rlcourse.envs.interface import Environment
from rlcourse.envs.stepped import Stepped
from rlcourse.envs.twins import twin

# Gymnasium's tasks name no discount. Undiscounted, a slow way to a goal is as good as a quick one.
GYMNASIUM_GAMMA = 0.99


def as_problem(problem: Any) -> Any:
    """The problem itself or, for a Gymnasium id, its environment."""
    if not isinstance(problem, str):
        return problem
    try:
        return gymnasium.make(problem)
    except gymnasium.error.UnregisteredEnv as error:
        raise ValueError(f"{problem!r} is not a Gymnasium id. {error}") from None


def as_environment(problem: Any, max_steps: int | None = None) -> Environment:
    """What the loop steps, for any problem. `max_steps` is the time limit that it will apply."""
    problem = as_problem(problem)
    if isinstance(problem, Environment):
        return copy.copy(problem)
    if isinstance(problem, Problem):
        return copy.copy(_table(problem))
    if isinstance(problem, CartPole):
        return Cart(problem)
    if not isinstance(problem, gymnasium.Env):
        raise TypeError(
            "problem must be one of ours, such as cliff_walking() or single_pole(), with its "
            f"brackets; an Environment; or a Gymnasium environment or id. Not {problem!r:.80}"
        )
    table = as_finite(problem)
    world = Table(table) if table else twin(problem) or Stepped(problem, max_steps)
    world.trusted, world.env = not isinstance(world, Stepped), problem
    world.gamma = GYMNASIUM_GAMMA if is_foreign(problem) else world.gamma
    return world


def is_foreign(problem: Any) -> bool:
    """Whether this is a Gymnasium environment, and not one of our own problems dressed as one."""
    return isinstance(problem, gymnasium.Env) and not isinstance(problem.unwrapped, FiniteEnv)


@functools.lru_cache(maxsize=2)  # a sweep asks once for each cell
def _table(problem: Problem) -> "Table":
    return Table(problem)


class Table(Environment):
    """A finite problem. The state is its number."""

    trusted, dtype = True, int

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        starts = np.flatnonzero(problem.start)
        outcomes = ("next_state", "reward", "done")
        super().__init__(
            _start,
            _move,
            observations=len(problem.states),
            actions=len(problem.actions),
            max_steps=problem.max_steps,
            gamma=problem.gamma,
            name=problem.name,
            starts=starts,
            chances=problem.start[starts],
            offered=self.offered.ravel(),
            probability=problem.probability,
            noise=problem.noise.ravel(),
            **{name: getattr(problem, name).ravel() for name in outcomes},
        )


@compiled
def _start(state: Any, stream: Stream, starts: Any, chances: Floats) -> None:
    state[0] = starts[draw(chances, stream) if len(starts) > 1 else 0]


@compiled
def _move(
    state: Any,
    a: int,
    stream: Stream,
    offered: Any,
    probability: Floats,
    next_state: Any,
    reward: Floats,
    noise: Floats,
    done: Any,
) -> tuple[float, bool]:
    s, (_, actions, outcomes) = np.uint32(state[0]), probability.shape
    pair = s * actions + a
    if not offered[np.uint32(pair)]:  # Unsigned, an index needs no test for being negative.
        raise ValueError("act chose an action that the state does not offer")
    k = np.uint32(pair * outcomes + (draw(probability[s, a], stream) if outcomes > 1 else 0))
    state[0] = next_state[k]
    return reward[k] + noise[k] * normal(stream) if noise[k] else reward[k], done[k]


class Cart(Environment):
    """A cart-pole. The action is the force, and the reward is −1 for failing and otherwise 0."""

    trials = trusted = True

    def __init__(self, cart: CartPole) -> None:
        self.cart = cart = cart.replace()
        self.stops = cart.stop_when_balanced
        super().__init__(
            _stand_up,
            _push,
            observations=Box(-np.inf, np.inf, cart.start.shape, np.float64),
            actions=Box(-cart.max_force, cart.max_force, (1,), np.float64),
            max_steps=cart.max_steps,
            name="the cart-pole",
            cart=cart,
            work=scratch((5, len(cart.start))),
        )


@compiled
def _stand_up(cart: CartPole, state: Floats, stream: Stream) -> None:
    reset(cart, state, stream)


@compiled
def _push(cart: CartPole, state: Floats, a: float, work: Floats) -> tuple[float, bool]:
    rk4_step(cart, state, a, work)
    failed = has_failed(cart, state)
    return -1.0 if failed else 0.0, failed
