"""Read the files that release 0.1.0 saved."""

import contextlib
from typing import Any

import gymnasium
import numpy as np

from rlcourse.envs.adapters import is_foreign
from rlcourse.envs.finite import Problem
from rlcourse.envs.finite_gym import as_finite, table_behind
from rlcourse.envs.unwrapping import wrapped_limit
from rlcourse.training.algorithm import Algorithm
from rlcourse.training.arrays import Arrays, Plan
from rlcourse.training.describing import describe
from rlcourse.training.trainer import Trainer


def old_defaults(saved: dict[str, Any], problem: Any, agent: Algorithm) -> dict[str, Any]:
    """What the settings that `agent` does not choose were then, where they may differ now."""
    usual: dict[str, Any] = {
        x: agent.defaults.get(x) for x in ("alpha", "lam", "gamma", "mu") if x in saved
    }
    table = table_behind(problem) if isinstance(problem, Problem | gymnasium.Env) else None
    # Under any wrapper that was there to see its steps, a problem of ours was a stranger too.
    stranger = is_foreign(problem) or (
        isinstance(problem, gymnasium.Env) and not as_finite(problem)
    )
    if "features" in saved and stranger and not as_finite(problem):
        usual["stranger"] = True
    if "features" in saved and (stranger or agent.gamma is not None):
        usual["gamma"] = table.gamma if table and not stranger else 1.0
    return {name: value for name, value in usual.items() if value is not None}


def old_limit(max_steps: int | None, problem: Any) -> int | None:
    """The time limit that held. Only on a table could `max_steps` lengthen Gymnasium's own."""
    if max_steps and isinstance(problem, gymnasium.Env) and not as_finite(problem):
        return min(max_steps, wrapped_limit(problem) or max_steps)
    return max_steps


def old_description(saved: dict[str, Any], problem: Any, agent: Algorithm) -> dict[str, Any]:
    """The agent as that release described it: with no default fitted to the problem."""
    own = {name: value for name, value in agent.given.items() if name not in agent.defaults}
    settings = {"kind": type(agent).__name__, "parameters": own} | agent.defaults | agent.given
    found = describe(settings)
    for name, value in saved.items():
        if found.get(name, value) != value and name not in agent.given:
            with contextlib.suppress(TypeError):
                found[name] = value if _is_refused(problem, agent, name, value) else found[name]
    return found


def _is_refused(problem: Any, agent: Algorithm, name: str, value: Any) -> bool:
    """Whether a setting had no effect then, and so cannot be given now."""
    if isinstance(value, dict) or str(value).startswith(("[", "digest ")):
        value = {"interest": 1, "target": "behaviour"}.get(name)  # any value is refused alike
    try:
        Trainer(problem, agent.replace(**{name: value}), Plan(0, 1, 0))
    except ValueError:
        return name not in ("features", "initial", "behaviour", "scale")
    return False


def upgrade(state: Arrays, records: Arrays, trainer: Trainer) -> tuple[Arrays, Arrays]:
    """The arrays of such a file, as the loop keeps them."""
    steps, fresh = records["steps"], trainer.state
    if "position" in state:
        s, a, t, episode, partial = state["position"].T
        rho, total, magnitude = state["running"].T
        new = {
            "action": a,
            "total": total,
            "magnitude": magnitude,
            "ratio": np.stack([rho, rho], 1),
        }
        new["world"] = s[:, None] if trainer.world.dtype is int else fresh["world"]
        new["first_balanced"] = fresh["first_balanced"]
    else:
        t = partial = np.maximum(state["t"], 0).astype(np.int64)
        episode, new = state["column"], {"magnitude": fresh["magnitude"] + 1}
        new["world"] = state["world"] if trainer.world.trials else fresh["world"]
        records = records | {"final": np.where(records["balanced"] | np.isnan(steps), -1, 0)}
    new["ended"] = episode
    new["clock"] = np.column_stack([t, episode, np.nansum(steps, axis=1) + partial])
    # A column of steps did not count its episodes.
    records = records | {"episodes": steps * np.nan if trainer.plan.every else steps * 0 + 1}
    state = fresh | state | new
    return {x: state[x] for x in fresh}, {x: records[x] for x in trainer.records}
