"""Finite problems as Gymnasium environments, and Gymnasium's toy-text problems as data."""

import functools
import math
from typing import Any, ClassVar

import gymnasium
import numpy as np

from rlcourse.base.arguments import choice, number
from rlcourse.envs.classic import random_walk, tower
from rlcourse.envs.finite import Problem
from rlcourse.envs.grid import cliff_walking
from rlcourse.envs.rendering import finite_picture, finite_text
from rlcourse.envs.tiled_cliff import tiled_cliff
from rlcourse.envs.unwrapping import core, is_watched, keeps_spaces, time_limit

TOY_TEXT_ACTIONS = {
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pick up", "drop off"),
}


class FiniteEnv(gymnasium.Env[int, int]):
    """Any `Problem` as an environment whose observations are the numbers of its states.

    `info["action_mask"]` marks the offered actions. Any other stays put and pays `idle`. The
    problem's time limit truncates. The render mode "human" prints what "ansi" returns.
    """

    metadata: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "render_modes": ["ansi", "human", "rgb_array"],
        "render_fps": 4,
    }

    def __init__(self, problem: Problem, idle: float = 0.0, render_mode: str | None = None) -> None:
        if not isinstance(problem, Problem):
            raise TypeError(f"FiniteEnv takes a finite problem, not {problem!r:.80}")
        if render_mode is not None:
            choice("render_mode", render_mode, self.metadata["render_modes"])
        self.problem, self.idle, self.render_mode = problem, number("idle", idle), render_mode
        self.observation_space = gymnasium.spaces.Discrete(len(problem.states))  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(len(problem.actions))  # type: ignore[assignment]
        self.s, self.steps = int(problem.start.argmax()), 0
        self._masks, self._noisy = problem.offered.astype(np.int8), problem.noise.any()

    @property
    def own_time_limit(self) -> int | None:
        """The number of steps after which an episode is truncated."""
        return self.problem.max_steps

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        if options:
            raise ValueError(f"reset takes no options, not {options!r:.60}")
        super().reset(seed=seed)
        self.s = int(self.np_random.choice(len(self.problem.start), p=self.problem.start))
        self.steps = 0
        return self.s, self._arrive()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        problem, s = self.problem, self.s
        if outcomes := problem.outcomes(s, action):
            chances = [outcome[0] for outcome in outcomes]
            k = self.np_random.choice(len(outcomes), p=chances) if outcomes[1:] else 0
            _, self.s, reward, done = outcomes[k]
            if self._noisy:
                spread = problem.noise[s, int(action)][problem.probability[s, int(action)] > 0][k]
                reward = self.np_random.normal(reward, spread)
        else:
            reward, done = self.idle, not self._masks[s].any()
        self.steps += 1
        cut = not done and self.steps >= (problem.max_steps or math.inf)
        return self.s, reward, done, cut, self._arrive()

    def render(self) -> Any:
        if self.render_mode == "human":
            print(finite_text(self.problem, self.s))
            return None
        draw: Any = {"ansi": finite_text, "rgb_array": finite_picture}.get(self.render_mode or "")
        return draw and draw(self.problem, self.s)

    def _arrive(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {"action_mask": self._masks[self.s].copy()}


def make(name: str, render_mode: str | None = None, **settings: Any) -> FiniteEnv:
    """The entry point for `gymnasium.make`. Further keywords go to the problem's function."""
    problems: list[Any] = [cliff_walking, tiled_cliff, random_walk, tower]
    problem = {build.__name__: build for build in problems}[name](**settings)
    return FiniteEnv(problem, -1.0 if name == "tiled_cliff" else 0.0, render_mode)


# From this `gymnasium.make` learns that it can add modes such as "rgb_array_list".
make.metadata = FiniteEnv.metadata  # type: ignore[attr-defined]


def as_finite(env: Any) -> Problem | None:
    """The table to train on in place of `env`, or None if `env` has to be stepped."""
    return None if is_watched(env) else table_behind(env)


def own_problem(env: Any) -> Problem | None:
    """The table behind `env`; or that of a `FiniteEnv`, for its γ and features, if they fit."""
    if isinstance(env.unwrapped, FiniteEnv):
        return env.unwrapped.problem if keeps_spaces(env) else None
    return table_behind(env)


def require_finite(env: Any) -> Problem:
    """The problem behind `env`, which must have a table of transitions."""
    problem = table_behind(env)
    if problem is None:
        raise ValueError(f"exact answers need a table of transitions, and {env} has none")
    return problem


def table_behind(env: Any) -> Problem | None:
    """The problem behind `env` or its Gymnasium id, or None if only stepping can tell it."""
    if isinstance(env, Problem):
        return env
    if isinstance(env, str):
        env = gymnasium.make(env)
    if not isinstance(env, gymnasium.Env):
        raise TypeError(
            "problem must be a finite problem, such as cliff_walking(), or an environment from "
            f"gymnasium.make(...); not {env!r:.80}"
        )
    limit, env = time_limit(env), core(env)
    kind = type(env)
    if kind is FiniteEnv:
        same = limit == env.problem.max_steps
        return env.problem if same else env.problem.replace(max_steps=limit)
    is_toy = kind.__module__.startswith("gymnasium.") and kind.__name__ in TOY_TEXT_ACTIONS
    if not is_toy or getattr(env, "fickle_passenger", False):  # which Taxi's table leaves out
        return None
    names = TOY_TEXT_ACTIONS[kind.__name__]
    rows = tuple(tuple(tuple(map(tuple, env.P[s][a])) for a in range(len(names))) for s in env.P)
    grid = None
    if kind.__name__ == "FrozenLakeEnv":
        grid = tuple(b"".join(row).decode().replace("F", ".") for row in env.desc)
    elif kind.__name__ == "CliffWalkingEnv":
        grid = cliff_walking().grid
    start = tuple(env.initial_state_distrib.tolist())
    return _from_rows(kind.__name__.removesuffix("Env"), rows, names, start, grid, limit)


@functools.lru_cache(maxsize=4)  # a sweep asks once for each cell
def _from_rows(name: str, rows: Any, actions: Any, start: Any, grid: Any, limit: Any) -> Problem:
    cells = "".join(grid) if grid else "." * len(rows)
    # The table may have been edited, so it and not the map says where an episode can go on.
    goes_on = {s2 for row in rows for moves in row for p, s2, _, done in moves if p and not done}
    ends = {
        s for s, cell in enumerate(cells) if cell in "GHC" and s not in goes_on and not start[s]
    }
    table = {
        s: {} if s in ends else dict(zip(actions, map(list, row), strict=True))
        for s, row in enumerate(rows)
    }
    return Problem.from_table(
        table,
        dict(enumerate(start)),
        name,
        max_steps=limit,
        goals=tuple(s for s in sorted(ends) if cells[s] == "G"),
        grid=grid,
        coordinates=np.argwhere(np.ones((len(grid), len(grid[0])))) * 1.0 if grid else None,
    )
