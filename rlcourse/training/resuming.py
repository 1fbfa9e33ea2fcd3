"""Carry earlier runs into a new trainer, provided that their arrays will mean the same there."""

import dataclasses
from typing import Any

import numpy as np

from rlcourse.base.binding import name_of
from rlcourse.base.memory import UNOFFERED
from rlcourse.envs.interface import Environment
from rlcourse.training.arrays import Arrays, Plan
from rlcourse.training.describing import describe
from rlcourse.training.origins import changes, check_features, numbers_written_in
from rlcourse.training.program import Program
from rlcourse.training.trainer import Trainer

STARTING = ("initial", "spread")  #: Settings that say only how a run starts.


def resumed(earlier: Any, problem: Any, agent: Any, plan: Plan, debug: bool) -> Trainer:
    """The `earlier` runs, about to learn more."""
    trainer = Trainer(problem, agent, plan, debug=debug)
    old, new = earlier.program, trainer.program
    same = _is_same_problem(earlier, trainer)
    fixed = {*agent.fixed, *old.agent.fixed, *filter(agent.is_changed, STARTING if same else ())}
    for name in sorted(fixed & old.settings.keys() & new.settings.keys()):
        if (before := describe(old.settings[name])) != describe(new.settings[name]):
            raise ValueError(f"cannot resume with another {name} setting: these runs have {before}")
    for name in earlier.state.keys() - old.of_kind("learned"):
        if np.asarray(earlier.state[name]).flags.writeable:
            raise ValueError(f"cannot resume: {name} was changed, and only learned arrays may be")
    restore(trainer, earlier.state, earlier.records, old.world if same else None)
    check_features(old.origin, new, "cannot resume")
    if numbers_written_in(old.features) != numbers_written_in(new.features):
        raise ValueError("cannot resume with other features: a number in their code has changed")
    if not same:
        _check_names(old, new)
    return trainer


def frozen(runs: Any, rows: slice, length: int, problem: Any = None) -> Trainer:
    """Some of these runs, about to start `length` episodes in which they learn nothing."""
    old, at_home = runs.program, problem is None
    agent = runs.agent.assuming(**{x: old.settings[x] for x in runs.agent.fixed if x in old.memory})
    plan = Plan(length, len(range(len(runs))[rows]), runs.plan.seed, defaults=runs.plan.defaults)
    if at_home:
        plan = dataclasses.replace(plan, max_steps=runs.plan.max_steps, extent=runs.plan.extent)
    elif old.world.extent is not None:
        plan = dataclasses.replace(plan, extent=old.world.extent.tolist())
    trainer = Trainer(runs.problem if at_home else problem, agent, plan, True, old.debug)
    same = _is_same_problem(runs, trainer)
    fresh = {"action", "column", "total", "first_balanced", *trainer.program.of_kind("column")}
    fresh |= set() if same else {"world", "clock", *trainer.world.parameters}
    needed = {*trainer.wiring.rows, *old.of_kind("learned")}
    state = dict(trainer.state)
    for name in runs.state.keys() & {*state, *old.world.hidden_names} - fresh:
        kept = runs.state[name][rows]
        if name in needed or kept.shape == state.get(name, kept).shape:
            state[name] = kept
    t, episode, steps = state["clock"].T
    state["ended"] = episode + (t > 0)
    state["clock"] = np.column_stack([0 * t, state["ended"], steps])
    restore(trainer, state, trainer.records, old.world if same and length else None)
    check_features(old.origin, new := trainer.program, "cannot score")
    for what in ("agent", "problem") if at_home else ():
        for change in changes(old.origin, new, what, {*map(name_of, new.wiring.functions)}):
            raise ValueError(f"cannot score these runs as they were trained: {change}")
    if not same:
        _check_names(old, new)
    new.origin = old.origin | ({} if at_home else {"problem": new.origin["problem"]})
    return trainer


def restore(trainer: Trainer, state: Arrays, records: Arrays, world: Environment | None) -> None:
    """Fill in a trainer from earlier runs, whose records become its first columns.

    `world` is what they ran in, if that is the same problem.
    """
    cannot = "cannot score" if trainer.program.frozen else "cannot resume"
    midway = (state["clock"][:, 0] > 0) & ~state["diverged"]
    if state["world"].shape != trainer.state["world"].shape and not midway.any():
        state = state | {"world": trainer.state["world"]}
    for ours, theirs in ((trainer.state, state), (trainer.records, records)):
        if ours.keys() != theirs.keys() - Environment.hidden_names:
            raise ValueError(f"{cannot}: that was another kind of agent or problem")
        for name, array in ours.items():
            place = array if ours is trainer.state else array[:, : theirs[name].shape[1]]
            if place.shape != theirs[name].shape:
                raise ValueError(
                    f"{cannot}: {name} has shape {theirs[name].shape}, "
                    f"but this agent and problem need {place.shape}. Numbers such as alpha may "
                    "change, but not the weights' shape, nor whether there is a trace or a w."
                )
            place[...] = theirs[name]
    for name, kept in trainer.program.of_kind("learned").items():  # Other actions may be offered.
        changed = (trainer.state[name] == UNOFFERED) != (kept.start == UNOFFERED)
        np.copyto(trainer.state[name], kept.start, where=changed)
    if midway.any() and not _can_go_on(trainer, midway, world is not None):
        raise ValueError("cannot resume on another problem in the middle of an episode")
    if world is not None:
        trainer.world.carry_on(world, state)
    for schedule in trainer.schedules:
        clocks = state["clock"][~state["diverged"], 1 + (schedule.clock == "steps")]
        schedule.start_at(int(clocks.min()) if len(clocks) else 0)


def _is_same_problem(runs: Any, trainer: Trainer) -> bool:
    if any(changes(runs.program.origin, trainer.program, "problem")):
        return False
    return trainer.problem is runs.problem or describe(trainer.problem) == describe(runs.problem)


def _can_go_on(trainer: Trainer, midway: Any, same: bool) -> bool:
    world, state = trainer.world, trainer.state
    if world.dtype is not int:
        return same or type(world) is Environment
    s, a, offered = state["world"][midway, 0], state["action"][midway], world.offered
    if not ((s >= 0) & (s < len(offered)) & (a >= 0) & (a < offered.shape[1])).all():
        return False
    return bool((offered[s, a] if trainer.wiring.ahead else offered[s].any(axis=1)).all())


def _check_names(old: Program, new: Program) -> None:
    """Values are kept by number, so a state or an action that both problems have must keep its."""
    a, b = old.world, new.world
    if not (hasattr(a.action_space, "n") and hasattr(b.action_space, "n")):
        return
    own = getattr(b.problem, "features", None) is not None
    by_place = any(callable(x) or (x is None and own) for x in new.features)
    names = [*zip(("states", "actions"), a.names, b.names, strict=True)]
    for kind, before, now in names[1:] if by_place else names:
        numbers = {name: i for i, name in enumerate(now)}
        for i, name in enumerate(before):
            if numbers.get(name, i) != i:
                raise ValueError(
                    f"what was learned does not fit {b.name}, whose {kind} are in another order: "
                    f"{name!r} was number {i}, and is {numbers[name]} there"
                )
