"""Train many seeded runs of an agent."""

import dataclasses
from typing import Any

from rlcourse.base.arguments import count
from rlcourse.training.arrays import Plan
from rlcourse.training.results import Runs, results_of
from rlcourse.training.resuming import resumed
from rlcourse.training.scheduling import complete, cores
from rlcourse.training.trainer import Trainer


def train(
    problem: Any,
    agent: Any,
    episodes: int | None = None,
    *,
    runs: int | None = None,
    seed: int | None = None,
    steps: int | None = None,
    every: int | None = None,
    max_steps: int | None = None,
    history: bool | None = None,
    resume: Runs | None = None,
    jobs: int | None = None,
    compiled: bool = True,
) -> Any:
    """Train independent runs of `agent` on `problem`, and return their `Runs`.

    A run's result depends on `seed` and on its index alone.

    Args:
        problem: One of the course's problems, an `Environment`, or a Gymnasium environment or id.
        agent: For example `Sarsa(alpha=0.5)`.
        episodes: How long each run trains.
        runs: How many runs; 1 by default.
        seed: 0 by default.
        steps: Train for this many steps instead of a number of episodes.
        every: With `steps`, how many steps make a column of the results; 1 by default.
        max_steps: Cut an episode short after this many steps. Learning bootstraps through the
            cut. By default it is the problem's own limit, or else 10,000.
        history: Keep the weights after every episode.
        resume: Earlier runs to carry on for `episodes` more, exactly as if they had not stopped.
            The agent's parameters may differ. The result includes the earlier episodes.
        jobs: How many threads; by default one for each core.
        compiled: With False, all runs as plain Python, for a debugger. The results are the same.
    """
    options = dict(runs=runs, seed=seed, every=every, max_steps=max_steps, history=history)
    trainer = prepare(problem, agent, episodes, steps, resume, compiled, **options)
    list(complete([trainer], 1, cores(jobs)))
    result = results_of(trainer)
    agent.review(result)
    return result


def prepare(
    problem: Any,
    agent: Any,
    episodes: Any,
    steps: Any = None,
    resume: Any = None,
    compiled: bool = True,
    **options: Any,
) -> Trainer:
    """A trainer that is ready to go, from the arguments of `train`."""
    options = {name: value for name, value in options.items() if value is not None}
    if resume is None:
        plan = make_plan(episodes, steps, **options)
        return Trainer(problem, agent, plan, debug=not compiled).start()
    return resumed(resume, problem, agent, _longer(resume, episodes, steps, options), not compiled)


def make_plan(
    episodes: Any = None,
    steps: Any = None,
    runs: Any = 1,
    seed: Any = 0,
    every: Any = None,
    max_steps: Any = None,
    history: Any = False,
) -> Plan:
    """Check the arguments that say how much to train."""
    if (episodes is None) == (steps is None):
        raise ValueError("say how long to train with either episodes=... or steps=...")
    if steps is None:
        if every is not None:
            raise ValueError("every goes with steps=..., not with episodes=...")
        length = count("episodes", episodes)
    else:
        every = count("every", 1 if every is None else every, 1)
        length, left = divmod(count("steps", steps), every)
        if left:
            raise ValueError(f"steps must be a multiple of every, but {steps} is not, of {every}")
    limit = None if max_steps is None else count("max_steps", max_steps, 1)
    return Plan(length, count("runs", runs, 1), count("seed", seed), every, limit, bool(history))


def _longer(earlier: Runs, episodes: Any, steps: Any, options: dict[str, Any]) -> Plan:
    """The plan of the earlier runs, with more added to it."""
    if not isinstance(earlier, Runs):
        raise TypeError(f"resume must be what train or load returned, not {earlier!r}")
    before = dataclasses.asdict(earlier.plan)
    length = before.pop("length")
    carried = {x: before.pop(x) for x in ("defaults", "handled", "extent")}
    carried["handled"] |= earlier.program.is_users
    if (steps is None) != (earlier.plan.every is None):
        unit = "steps" if earlier.plan.every else "episodes"
        raise ValueError(f"these runs were trained by {unit}, so resume them with {unit}=...")
    for name, value in options.items():
        if value != before[name]:
            raise ValueError(f"the runs to resume have {name}={before[name]}, not {value}")
    more = make_plan(episodes, steps, **before)
    return dataclasses.replace(more, length=length + more.length, **carried)
