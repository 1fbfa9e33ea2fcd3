"""The runs of one agent on one problem, while they are in progress."""

import math
from typing import Any

import numpy as np

from rlcourse.base.binding import Function, Passed
from rlcourse.base.compiling import explaining, locating
from rlcourse.base.handles import rows
from rlcourse.base.memory import Kept
from rlcourse.base.streams import streams
from rlcourse.envs.adapters import as_environment, as_problem
from rlcourse.envs.interface import BadObservation
from rlcourse.training.algorithm import Algorithm
from rlcourse.training.arrays import Plan, allocate, spaced
from rlcourse.training.divergence import largest, overgrown
from rlcourse.training.loop import Ledger, Limits
from rlcourse.training.origins import settled
from rlcourse.training.program import Program
from rlcourse.training.reuse import compiled_loop
from rlcourse.training.schedules import Schedule

MAX_STEPS = 10_000  # in an episode, where neither the user nor the problem sets a limit
NEVER = 2**62


def check_agent(agent: Any) -> None:
    """Refuse what is not an agent."""
    if not isinstance(agent, Algorithm):
        hint = "Sarsa(alpha=0.5), with its brackets, or Agent(rule) for a rule of your own"
        raise TypeError(f"agent must be an agent such as {hint}; not {agent!r}")


class Trainer:
    """A run's whole state is its row of each array.

    So any slice of runs can be advanced by any thread, and stopped between any two steps.
    """

    def __init__(
        self, problem: Any, agent: Any, plan: Plan, frozen: bool = False, debug: bool = False
    ) -> None:
        check_agent(agent)
        self.problem, self.plan = as_problem(problem), plan
        self.world = world = as_environment(self.problem, plan.max_steps)
        world.limit = plan.max_steps or world.max_steps or (None if plan.every else MAX_STEPS)
        if "stranger" in plan.defaults:  # These runs began with no sight of its table.
            world.problem = None
        if plan.extent and np.shape(plan.extent) == np.shape(world.extent):
            world.extent = np.array(plan.extent)
            world.box = tuple(world.extent) if world.continuous else world.box
        self.agent = agent.assuming(**plan.defaults)
        self.program = program = Program(world, self.agent, frozen, debug, plan.handled)
        self.wiring = program.wiring
        if plan.every and world.stops:
            raise ValueError(
                "a run on this cart ends with its first balanced trial: train it for a number of "
                "episodes=..., or give the cart stop_when_balanced=False"
            )
        if plan.history and not program.of_kind("learned"):
            raise ValueError(f"{agent.label} has no learned array, and so no history to keep")
        self.compiled = program.compiled
        self.max_steps = world.limit or NEVER
        self.stops = world.stops and not frozen
        self.halt = np.zeros(256, bool)[128:129]
        self.schedules = [value for value in program.shared if isinstance(value, Schedule)]
        self.fast_path: Any = None
        self.state, self.records = allocate(program, plan)
        self.ledger = Ledger(*map((self.state | self.records).__getitem__, Ledger._fields))

    def start(self) -> "Trainer":
        """Make these new runs."""
        self.state["stream"][:] = streams(self.plan.seed, self.plan.runs)
        if "start" in self.wiring.calls:
            start, shared, kept = self.wiring.function("start"), self._shared(), self._kept()
            for i in range(self.plan.runs):
                start(shared, rows(kept, i))
        self.state["magnitude"][:] = 1
        for name, learned in self.program.of_kind("learned").items():
            if "start" in self.wiring.calls or np.any(learned.start):
                sizes = largest(self.state[name].reshape(self.plan.runs, -1), axis=1)
                np.maximum(self.state["magnitude"], sizes, out=self.state["magnitude"])
        return self

    def get_ready(self, made: dict[Any, Any], **replaced: Function) -> None:
        """Compile the loop, in the thread that an interrupt reaches.

        `made` holds the loops of the other cells of a sweep. With `replaced`, it stays Python.
        """
        program = self.program
        self.compiled &= not replaced
        self.fast_path = program.agent.fast_path(self) if self.compiled else None
        if self.fast_path:
            return
        self._rows = self._kept()
        if not self.compiled:
            self.loop = self.wiring.loop(False, **replaced)
        else:
            self._rows = tuple([array[:1] for array in self._rows])
            self.loop = compiled_loop(self.wiring.whole, made)
            with explaining(program.theirs):
                self.loop(self._shared(), self._rows, self.ledger, self._limits(), 0, 0, 0)

    def advance(self, first: int, last: int, budget: int = NEVER) -> bool:
        """Take up to `budget` steps on runs `first` to `last` − 1; True once they are done."""
        with locating(self.program.theirs if self.compiled else ()):
            if self.fast_path:
                return self.fast_path.advance(first, last)
            while True:
                limits, place = self._limits(), (self._rows, self.ledger)
                try:
                    first = self.loop(self._shared(), *place, limits, first, last, budget)
                except BadObservation:
                    raise self._bad_observation(first) from None
                if first == last or not self.schedules or self.halt[0]:
                    return first == last
                self.reach(*self.state["clock"][first, 1:].tolist())
                if budget < NEVER:
                    return False

    def reach(self, episode: int, steps: int) -> None:
        """Work the schedules out as far as this."""
        for schedule in self.schedules:
            schedule.reach(episode if schedule.clock == "episode" else steps + self.wiring.ahead)

    def _limits(self) -> Limits:
        episodes, steps = (
            min((len(x.table) for x in self.schedules if x.clock == clock), default=NEVER)
            for clock in ("episode", "steps")
        )
        every = self.plan.every or 0
        return Limits(
            self.max_steps, every, self.stops, self.program.watch, episodes, steps, self.halt
        )

    def _shared(self) -> tuple[Any, ...]:
        """The loop's `shared`, with working space for one thread."""
        return tuple(map(_made, self.program.shared))

    def _kept(self) -> tuple[Any, ...]:
        """The arrays of which the loop's `run` has a row each."""
        found = []
        for name in self.wiring.rows:
            kept = self.program.kept.get(name)
            if kept is None:
                record = self.records[name.removeprefix("records ")]
                found.append(record.reshape(*record.shape[:2], math.prod(record.shape[2:])))
            else:
                array = self.state[getattr(kept, "of", name)]
                found.append(array.reshape(len(array), *kept.shape or (1,)))
                found[-1].flags.writeable = getattr(kept, "writeable", True)
        return tuple(found)

    def _bad_observation(self, first: int) -> ValueError:
        (low, high), seen = self.world.box, self.state["world"][first:, : len(self.world.box[0])]
        fine = np.isfinite(seen) if self.world.continuous else np.clip(seen // 1, low, high) == seen
        shown = ", ".join(f"{x:g}" for x in seen[fine.all(axis=1).argmin()])
        why = "which is not finite" if self.world.continuous else "outside"
        space = "" if self.world.continuous else f" {self.world.observation_space}"
        return ValueError(f"{self.world.name} gave the observation {shown}, {why}{space}")

    def policy(self) -> Function:
        """The first run's way of acting, from an observation to an action. It has no clock."""
        hooks = [self.wiring.function(x) for x in ("begin", "observe", "act", "accept", "action")]
        begin, observe, act, accept, action = hooks
        clock = (0, *self.state["clock"][0, 1:].tolist())
        self.reach(*clock[1:])
        shared, seen = self._shared(), self.state["world"][0, : len(self.world.box[0])]
        run, world = rows(self._kept(), 0), self.world
        begin(shared, run, *clock)

        def policy(observation: Any) -> Any:
            if world.problem and isinstance(observation, tuple | str):  # a state's name
                observation = world.problem.state(observation)
            if np.size(observation) != len(seen):
                raise ValueError(
                    f"the state must be {len(seen)} numbers, not {np.size(observation)}"
                )
            seen[:] = np.ravel(observation)
            try:
                s = observe(shared, run, 0)
                if world.problem and not (s == np.ravel(observation)[0] and 0 <= s < world.states):
                    raise BadObservation
            except BadObservation:
                raise ValueError(f"{world.name} has no state {observation}") from None
            a = accept(shared, run, act(shared, run, *clock, s, False))
            return world.outwardly(action(shared, run, a))

        return policy

    def slices(self, jobs: int, others: int) -> list[tuple[int, int]]:
        """How to share the runs among `jobs` threads, while `others` trainers also have work.

        The slices get shorter, so that the threads finish together.
        """
        if self.fast_path:
            return self.fast_path.slices(jobs, others)
        slices, first, runs = [], 0, self.plan.runs
        parts = 1 if others >= 8 * jobs or jobs == 1 else 2 * jobs
        while first < runs:
            last = min(runs, first + max((runs - first) // parts, runs // (8 * parts), 1))
            slices.append((first, last))
            first = last
        return slices

    def finished(self, runs: Any = slice(None)) -> Any:
        """Which of these runs have nothing left to do."""
        state = self.state
        stopped = (state["first_balanced"][runs] > 0) & self.stops
        return stopped | state["diverged"][runs] | (state["column"][runs] == self.plan.length)

    def progress(self) -> float:
        """The share of the work that is done."""
        share = self.state["column"] / max(self.plan.length, 1)
        return float(np.where(self.finished(), 1, share).mean())

    def finish(self) -> None:
        """Look at the final weights, since the loop can miss the last updates.

        Then blank the columns that each run did not complete.
        """
        state, late = self.state, np.zeros(self.plan.runs, bool)
        for name, kept in self.program.of_kind("learned").items():
            if kept.watched:
                late |= overgrown(state[name].reshape(len(late), -1), state["magnitude"], axis=1)
        late &= ~state["diverged"]
        state["diverged"] |= late
        reached = np.minimum(state["column"], self.plan.length - late)
        if (reached < self.plan.length).any():
            blank = np.arange(self.plan.length) >= reached[:, None]
            for name, record in self.records.items():
                record[blank] = -1 if name == "final" else np.nan
        state.update(self.world.hidden())
        self.program.origin = settled(self.program.origin, self.program)
        for name in state.keys() - self.program.of_kind("learned"):
            state[name].flags.writeable = False  # Some hold indices, which the loop does not check.


def _made(value: Any) -> Any:
    if isinstance(value, Kept):
        return spaced(value, 1).reshape(value.shape or 1)
    if isinstance(value, Passed):
        return value.function
    return value.table if isinstance(value, Schedule) else value
