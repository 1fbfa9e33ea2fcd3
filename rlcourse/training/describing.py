"""A problem or an agent as JSON data, by which a file knows the ones that it was saved with."""

import dataclasses
import hashlib
import json
from typing import Any

import gymnasium
import numpy as np

from rlcourse.base.binding import name_of
from rlcourse.base.settings import Settings
from rlcourse.envs.finite import Problem
from rlcourse.envs.finite_gym import FiniteEnv
from rlcourse.envs.interface import Environment
from rlcourse.envs.unwrapping import PASSIVE, WATCHING, layers, wrapped_limit
from rlcourse.training.schedules import Schedule


def describe_agent(program: Any) -> dict[str, Any]:
    """The settings as they took effect. A schedule is known by a few of its values."""
    values, found = program.agent.as_values(), {"kind": type(program.agent).__name__}
    for name, value in program.settings.items():
        if isinstance(values[name], Schedule):
            found[name] = f"a schedule with {', '.join(_samples(value))}"
        elif name != "name":
            found[name] = describe(value)
    return found


def describe(thing: Any) -> Any:
    """Anything, with long parts replaced by a digest."""
    if isinstance(thing, gymnasium.Env):
        spaces = [str(thing.observation_space), str(thing.action_space)]
        options = {k: v for k, v in getattr(thing.spec, "kwargs", {}).items() if k != "render_mode"}
        kind = thing.spec.id if thing.spec else type(thing.unwrapped).__name__
        found = {"kind": kind, "spaces": spaces, "options": describe(options)}
        inner = describe(thing.unwrapped.problem) if type(thing.unwrapped) is FiniteEnv else {}
        around = [x for x in layers(thing)[:-1] if type(x) not in PASSIVE + WATCHING]
        found["wrappers"] = [type(wrapper).__name__ for wrapper in around]
        return inner | found | {"time limit": wrapped_limit(thing)}
    if isinstance(thing, Environment | Settings):
        settings = {name: x for name, x in thing.settings.items() if name != "name"}
        return {"kind": type(thing).__name__} | describe(settings)
    if dataclasses.is_dataclass(thing):
        fields = [field.name for field in dataclasses.fields(thing) if field.compare]
        if isinstance(thing, Problem) and not thing.noise.any():
            fields.remove("noise")
        return {"kind": type(thing).__name__} | {f: describe(getattr(thing, f)) for f in fields}
    if hasattr(thing, "_asdict"):
        return {"kind": type(thing).__name__} | describe(thing._asdict())
    if isinstance(thing, dict):
        return {str(name): describe(value) for name, value in thing.items()}
    if isinstance(thing, np.ndarray | np.generic):
        return describe(thing.tolist())
    if isinstance(thing, list | tuple):
        text = json.dumps(thing, default=describe)
        return text if len(text) <= 60 else "digest " + hashlib.sha256(text.encode()).hexdigest()
    if isinstance(thing, gymnasium.Space):
        return str(thing)
    return thing if isinstance(thing, int | float | str | None) else name_of(thing)


def _samples(schedule: Any) -> list[str]:
    found = []
    for i in (0, 1, 10, 100, 1000, 10_000, 100_000):
        try:
            found.append(f"{schedule(i):.9g}")
        except (ArithmeticError, LookupError, TypeError, ValueError):  # past what it was made for
            break
    return found
