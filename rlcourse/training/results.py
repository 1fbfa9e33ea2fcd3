"""What training returns."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from rlcourse.base.arguments import count
from rlcourse.base.memory import UNOFFERED
from rlcourse.base.spreadsheet import write_csv
from rlcourse.envs.interface import Environment
from rlcourse.training.arrays import Arrays, Plan
from rlcourse.training.origins import Origin, check_features
from rlcourse.training.program import Program
from rlcourse.training.resuming import frozen, restore
from rlcourse.training.scheduling import complete, cores
from rlcourse.training.trainer import Trainer
from rlcourse.training.trials import Trials


@dataclass(frozen=True, repr=False, eq=False)
class Runs:
    """The results of independent runs of one agent on one problem.

    Every array has a row for each run. `records` holds what happened, with a column for each
    episode; `state` holds all that is needed to carry on. Each array that the agent or the
    environment keeps is an attribute too, and a learned one has its `_history`. What a run that
    diverged has learned is NaN.
    """

    problem: Any
    agent: Any
    plan: Plan
    state: Arrays
    records: Arrays
    program: Program

    episode_name: ClassVar[str] = "episode"

    def __len__(self) -> int:
        return self.plan.runs

    def __repr__(self) -> str:
        total = self.plan.length * (self.plan.every or 1)
        lost = int(self.diverged.sum())
        text = f"{self.label}: {len(self):,} × {total:,} {self.unit}s"
        return text + (f", {lost} of the runs diverged" if lost else "")

    def __reduce__(self) -> Any:
        parts = self.plan, self.state, self.records, self.program.origin
        return _unpickled, (self.problem, self.agent, *parts)

    def __getattr__(self, name: str) -> Any:
        if hasattr(type(self), name):  # a property, whose own error is the one to show
            return getattr(type(self), name).__get__(self)
        if name not in self._own:
            raise AttributeError(f"these runs have no {name}; they keep {', '.join(self._own)}")
        return self.array(name)

    def __dir__(self) -> list[str]:
        return [*{*super().__dir__(), *self._own}]

    @property
    def _own(self) -> list[str]:
        return [*filter(self.state.__contains__, self.program.kept), *self.program.wiring.records]

    def array(self, name: str, unoffered: float = np.nan) -> Any:
        """An array that was kept, or its record. An action that is not offered is `unoffered`."""
        values = (self.state | self.records)[name]
        kept = self.program.of_kind("learned").get(self.program.wiring.records.get(name, name))
        if kept is None:
            return values
        if name in self.records and not self.plan.history:
            raise ValueError("these runs kept only their final weights: train with history=True")
        values = np.where((values == UNOFFERED) | kept.missing, unoffered, values)
        if name in self.state:
            values[self.diverged] = np.nan
        return values

    @property
    def world(self) -> Environment:
        """The problem, as the loop saw it."""
        return self.program.world

    @property
    def label(self) -> str:
        """The agent's name in legends."""
        return self.agent.label

    @property
    def method(self) -> str:
        """The key of the agent's colour and line style."""
        return self.agent.method

    @property
    def unit(self) -> str:
        """What `time` counts."""
        return "step" if self.plan.every else self.episode_name

    @property
    def time(self) -> NDArray[np.int64]:
        """How many episodes, or steps, had been completed at the end of each column."""
        return np.arange(1, self.plan.length + 1) * (self.plan.every or 1)

    @property
    def diverged(self) -> NDArray[np.bool_]:
        """Which runs were stopped because their values grew without bound."""
        return self.state["diverged"]

    @property
    def returns(self) -> NDArray[np.float64]:
        """The undiscounted sum of rewards, [run, episode]. NaN once a run has diverged."""
        return self.records["returns"]

    @property
    def steps(self) -> NDArray[np.float64]:
        """The number of steps, [run, episode]. NaN once a run has diverged."""
        return self.records["steps"]

    @property
    def episodes(self) -> NDArray[np.float64]:
        """The number of episodes that ended in each column, [run, column]."""
        return self.records["episodes"]

    @property
    def terminated(self) -> NDArray[np.bool_]:
        """Which episodes reached a terminal state, [run, episode]. None does after divergence."""
        if self.plan.every:
            raise ValueError("these runs were trained by steps, so their columns are not episodes")
        return self.records["final"] >= 0

    @property
    def goals(self) -> NDArray[np.bool_]:
        """Which episodes ended at a goal, [run, episode]."""
        terminated, problem = self.terminated, self.world.problem or self.world.table
        if not (problem and problem.goals):
            name = self.world.name
            raise ValueError(f"{name} does not say which states are goals: use terminated")
        return terminated & np.isin(self.records["final"], problem.goals)

    def policy(self, run: int = 0) -> Callable[[Any], Any]:
        """One run's frozen greedy policy, from an observation to an action."""
        run = count("run", run, 0, len(self) - 1)
        if self.diverged[run]:
            raise ValueError(f"run {run} diverged, so it has no final weights")
        return frozen(self, slice(run, run + 1), 0).policy()

    def score(
        self,
        episodes: int | None = None,
        *,
        trials: int | None = None,
        problem: Any = None,
        jobs: int | None = None,
    ) -> Any:
        """New runs, in which each frozen greedy policy takes `episodes` fresh ones; 10 by default.

        On a cart-pole they may be called `trials`. `problem` may differ from the one trained on.
        Runs that diverged stay so.
        """
        if episodes is not None and trials is not None:
            raise ValueError("trials is another name for episodes: give one of them")
        length = count("episodes", next(x for x in (episodes, trials, 10) if x is not None), 1)
        [(_, trainer)] = complete([frozen(self, slice(None), length, problem)], 1, cores(jobs))
        return results_of(trainer)

    def summary(self) -> Arrays:
        """A few numbers for each run: what a sweep keeps unless it is told otherwise."""
        with np.errstate(invalid="ignore"):
            mean_return = self.returns.sum(axis=1) / self.plan.length
        return {"return": mean_return, "steps": self.steps.sum(axis=1)}

    def to_csv(self, path: str | PathLike[str]) -> None:
        """Write a row for each episode of each run."""
        measured = {x: self.records[x] for x in self.program.of_kind("column")}
        columns: dict[str, Any] = {
            "method": self.label,
            "run": np.arange(len(self))[:, None],
            self.unit: self.time,
            "return": self.returns,
            "steps": self.steps,
            "diverged": self.diverged[:, None] & np.isnan(self.returns),
        }
        write_csv(
            path, columns | {x: y for x, y in measured.items() if y.ndim == 2 and x not in columns}
        )


def results_of(trainer: Trainer) -> Any:
    """A trainer's finished runs, in the class that says what they mean."""
    trainer.finish()
    kind = trainer.agent.results or Runs
    kind = _with_trials(kind) if trainer.world.trials and not trainer.plan.every else kind
    parts = trainer.plan, trainer.state, trainer.records, trainer.program
    return kind(trainer.problem, trainer.agent, *parts)


@functools.cache
def _with_trials(kind: type) -> type:
    return type(kind.__name__, (Trials, kind), {"__module__": kind.__module__})


def _unpickled(
    problem: Any, agent: Any, plan: Plan, state: Arrays, records: Arrays, origin: Origin
) -> Any:
    trainer = Trainer(problem, agent, plan)
    check_features(origin, trainer.program, "cannot copy these runs")
    restore(trainer, state, records, trainer.world)
    runs = results_of(trainer)
    runs.program.origin = origin
    return runs
