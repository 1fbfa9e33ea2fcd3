"""A Gymnasium environment that can only be known by stepping it."""

import contextlib
import copy
from array import array
from collections import defaultdict
from typing import Any

import gymnasium
import joblib
import numpy as np
from gymnasium import wrappers

from rlcourse.base.streams import Stream
from rlcourse.envs.finite import Floats, Problem
from rlcourse.envs.finite_gym import FiniteEnv, own_problem, table_behind
from rlcourse.envs.interface import Environment
from rlcourse.envs.seeding import episode_seed
from rlcourse.envs.unwrapping import PASSIVE, WATCHING, layers, time_limit

RETURNS = {
    "reset": ("observation", "info"),
    "step": ("observation", "reward", "terminated", "truncated", "info"),
}


class Stepped(Environment):
    """`reset` and `step` by way of Gymnasium's own, with a seed for each episode.

    An environment or wrapper may remember earlier episodes, so unless it is known not to, each run
    steps a copy. No file can hold that copy. A log of its seeds and actions can, and to play the
    log again rebuilds it.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], max_steps: int | None = None) -> None:
        super().__init__(
            self._reset,
            self._step,
            observations=env.observation_space,
            actions=env.action_space,
            max_steps=time_limit(env),
            name=env.spec.id if env.spec else type(env.unwrapped).__name__,
        )
        *outer, inner = layers(env)
        if (own := getattr(inner, "own_time_limit", None)) and (max_steps or 0) > own:
            raise ValueError(f"max_steps cannot be {max_steps}: {self.name} stops itself at {own}")
        self.problem = own_problem(env)
        self.gamma = inner.problem.gamma if isinstance(inner, FiniteEnv) else 1.0
        known = type(inner).__module__.startswith(("gymnasium.", "rlcourse."))
        self.forgets = known and all(type(layer) in PASSIVE + WATCHING for layer in outer)
        self.env, self.longer = env, max_steps if (max_steps or 0) > (self.max_steps or 0) else None
        self.digest = None  #: Of all that it holds before any run has stepped it.
        with contextlib.suppress(Exception):  # whatever pickling a stranger's object may raise
            self.digest = None if self.forgets else joblib.hash(env)
        self.envs: dict[int, Any] = {}  #: What each run has stepped.
        # NaN and then a seed stands for a reset, and any other number for an action.
        self.logs: dict[int, array[float]] = defaultdict(lambda: array("d"))

    @property
    def table(self) -> Problem | None:
        return table_behind(self.env)

    def _reset(self, state: Floats, stream: Stream, run: int) -> None:
        if self.forgets:
            self.envs, self.logs[run] = {run: self.env}, array("d")
        env, seed = self._env(run, state, False), episode_seed(stream)
        self.logs[run].extend((np.nan, seed))
        state[:] = np.ravel(_returned("reset", env.reset(seed=seed))[0])

    def _step(self, state: Floats, a: Any, run: int) -> tuple[float, bool, bool]:
        outcome = self._move(self._env(run, state, True), a)
        observation, reward, done, cut, _ = _returned("step", outcome)
        self.logs[run].append(a)
        state[:] = np.ravel(observation)
        return float(reward), bool(done), bool(cut)

    def _move(self, env: Any, a: Any) -> Any:
        if not self.longer:
            return env.step(self.outwardly(a))
        limits = [x for x in layers(env) if isinstance(x, wrappers.TimeLimit)]
        usual = [limit._max_episode_steps for limit in limits]
        try:
            for limit in limits:
                limit._max_episode_steps = self.longer
            return env.step(self.outwardly(a))
        finally:
            for limit, steps in zip(limits, usual, strict=True):
                limit._max_episode_steps = steps

    def _env(self, run: int, state: Floats, midway: bool) -> Any:
        """The run's environment, where its log left it."""
        if run not in self.envs:
            env = self._fresh()
            if not np.array_equal(self._play(env, self.logs[run]), state):
                if midway:
                    raise ValueError(
                        f"cannot resume in the middle of an episode: {self.name} has changed, "
                        "or does not repeat itself from a seed"
                    )
                env, self.logs[run] = self._fresh(), array("d")
            if self.forgets:
                self.envs.clear()
            self.envs[run] = env
        return self.envs[run]

    def _fresh(self) -> Any:
        try:
            return self.env if self.forgets else copy.deepcopy(self.env)
        except TypeError:  # It holds a window, a file or a connection, of which there is only one.
            self.forgets = True
            return self.env

    def _play(self, env: Any, log: Any) -> Any:
        """The last observation of a log, or None if the log cannot have come from this `env`."""
        entries, observation, over = iter(log), None, False
        for entry in entries:
            if np.isnan(entry):
                observation, over = env.reset(seed=int(next(entries)))[0], False
            elif over:
                return None
            else:
                observation, _, over, *_ = self._move(env, entry)
        return np.ravel(observation)  # type: ignore[arg-type]

    def carry_on(self, earlier: Environment, state: dict[str, Any]) -> None:
        logs, lengths = (state.get(name, ()) for name in self.hidden_names)
        for run, log in enumerate(logs):
            self.logs[run] = array("d", log[: lengths[run]].tobytes())
        if isinstance(earlier, Stepped) and self.digest and self.digest == earlier.digest:
            self.envs = copy.deepcopy(earlier.envs)  # which spares playing the logs

    def hidden(self) -> dict[str, Any]:
        lengths = np.array([len(self.logs[run]) for run in range(max(self.logs, default=-1) + 1)])
        log = np.zeros((len(lengths), int(lengths.max(initial=0))))
        for run, length in enumerate(lengths):
            log[run, :length] = self.logs[run]
        return dict(zip(self.hidden_names, (log, lengths), strict=True))


def _returned(method: str, given: Any) -> Any:
    """What an environment returned, unless it was written for the Gym that came before."""
    if not (isinstance(given, tuple | list) and len(given) == len(RETURNS[method])):
        raise TypeError(f"{method} must return {', '.join(RETURNS[method])}; not {given!r:.60}")
    return given
