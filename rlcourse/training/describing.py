"""A problem or an agent as JSON data, by which a file knows the ones that it was saved with."""

import dataclasses
import functools
import hashlib
import inspect
import itertools
import json
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np

from rlcourse.base.binding import name_of, parameters_of
from rlcourse.base.compiling import is_ours
from rlcourse.base.content import reached, read_code
from rlcourse.base.settings import Settings
from rlcourse.envs.finite import Problem
from rlcourse.envs.finite_gym import FiniteEnv
from rlcourse.envs.interface import Environment
from rlcourse.envs.twins import TWINS
from rlcourse.envs.unwrapping import PASSIVE, WATCHING, layers, wrapped_limit
from rlcourse.training.schedules import Schedule

MOST_READ = 10_000  # of the numbers in a list or an array that a function reads


def describe_agent(program: Any) -> dict[str, Any]:
    """The settings as they took effect. A schedule is known by a few of its values."""
    values, found = program.agent.as_values(), {"kind": type(program.agent).__name__}
    for name, value in program.settings.items():
        if isinstance(values[name], Schedule):
            found[name] = f"a schedule with {', '.join(_samples(value))}"
        elif name != "name":
            found[name] = describe(value)
    return found


def same_features(old: Any, new: Any) -> bool:
    """Whether two programs have the same. A function must have the same code and values."""

    def outline(program: Any) -> list[Any]:
        functions = [plain for x in program.features for plain in reached(x, near=True)]
        return [*map(describe, program.features), *(read_code(f.__code__)[0] for f in functions)]

    read = (x for x in old.made_with.keys() & new.made_with if " in features" in x)
    return outline(old) == outline(new) and all(old.made_with[x] == new.made_with[x] for x in read)


def made_with(functions: dict[str, Any]) -> dict[str, str]:
    """The defaults of the user's functions among these, and the data that they read."""
    found = {}
    for role, function in functions.items():
        values = {}
        if isinstance(function, functools.partial):
            values = {"arguments": function.args} | function.keywords
        for plain, reads in reached(function, near=True).items() if not is_ours(function) else ():
            values = {x: y.default for x, y in parameters_of(plain).items()} | reads | values
        for name, value in values.items():
            if data := [*itertools.islice(_data_in(value), MOST_READ)]:
                cut_short = [len(value)] if len(data) == MOST_READ else []  # A log may grow.
                found[f"{name} in {role}"] = describe(data + cut_short).strip("[]")
    return found


def _data_in(value: Any) -> Iterator[Any]:
    if isinstance(value, int | float | str | np.number | np.bool_):
        yield value
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        yield from value.flat[:MOST_READ].tolist()
    elif isinstance(value, list | tuple | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _data_in(item)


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
        for layer in [*around, thing.unwrapped]:
            found |= _constants(layer)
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


def _constants(layer: Any) -> dict[str, Any]:
    """The numbers that an environment or a wrapper was made with, or that its physics reads."""
    kind = type(layer).__name__
    names = [*inspect.signature(type(layer)).parameters, *getattr(TWINS.get(kind), "constants", ())]
    values = {f"{kind}.{x}": getattr(layer, x, None) for x in names}
    return {x: describe(y) for x, y in values.items() if isinstance(y, int | float | np.number)}


def _samples(schedule: Any) -> list[str]:
    found = []
    for i in (0, 1, 10, 100, 1000, 10_000, 100_000):
        try:
            found.append(f"{schedule(i):.9g}")
        except (ArithmeticError, LookupError, TypeError, ValueError):  # past what it was made for
            break
    return found
