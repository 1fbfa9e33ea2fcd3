"""What runs depend on besides their settings, noted as JSON data when they are trained.

The features, and the numbers that a user's functions and environment read, can all change before
the runs are scored, resumed or loaded. Their weights would then mean something else.
"""

import dis
import functools
import inspect
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from rlcourse.base.binding import name_of, parameters_of
from rlcourse.base.compiling import is_ours
from rlcourse.base.content import reached
from rlcourse.envs.unwrapping import PASSIVE, WATCHING, layers
from rlcourse.learning.tiles import Tiles
from rlcourse.training.describing import describe

MOST_READ = 10_000  # of the numbers in a list or an array that a function reads
POINTS, STATES = 4, 32  # at which a function of features is tried, in a box and in a table
CHANGING = {"append", "appendleft", "extend", "insert", "add", "update", "setdefault", "fill"}

Origin = dict[str, Any]


def origin_of(program: Any) -> Origin:
    """All of that, as it stands now."""
    features = [_tried(x, program.world) for x in program.features]
    return _numbers_read(program) | {"features": features}


def settled(origin: Origin, program: Any) -> Origin:
    """The same after training. What has changed in it is a log of some kind, not a parameter."""
    if not (origin["agent"] or origin["problem"]):
        return origin
    now = _numbers_read(program)
    return origin | {what: dict(origin[what].items() & now[what].items()) for what in now}


def changes(before: Origin, program: Any, what: str, within: Any = None) -> Iterator[str]:
    """How the numbers of the "agent" or the "problem" have changed; or of some functions only."""
    now = program.origin[what]
    for name, value in sorted(before[what].items()):
        if now.get(name, value) != value and (within is None or name.split()[-1] in within):
            yield f"{name} was {value}, and is now {now[name]}"


def check_features(before: Origin, program: Any, cannot: str) -> None:
    """Refuse features that do not give what those of the earlier runs gave."""
    for then, features in zip(before["features"], program.features, strict=False):
        if (numbers := then["numbers"]) is None:
            continue
        now = _summary(features, then["points"])
        if len(now) != len(numbers) or not np.allclose(now, numbers, 1e-6, 1e-9):
            hint = ", which gave other numbers then. Has its code, or what it reads, changed?"
            raise ValueError(
                f"{cannot} with other features: the weights were learned on {then['name']}"
                + (hint if then["points"] else "")
            )


def _tried(features: Any, world: Any) -> dict[str, Any]:
    """Numbers that tell these features from others; None if a function does not repeat them."""
    points, is_function = [], callable(features) and not isinstance(features, Tiles)
    if is_function and world.continuous:
        low, high = (np.where(abs(x) < 1e30, x, np.sign(x)) for x in world.box)
        points = (low + (high - low) * np.random.default_rng(0).random((POINTS, len(low)))).tolist()
    elif is_function:
        points = world.coordinates[:: 1 + len(world.coordinates) // STATES].tolist()
    numbers = _summary(features, points)
    repeats = not is_function or (numbers and numbers == _summary(features, points))
    name = name_of(features) if is_function else f"features={features!r:.150}"
    return {"name": name, "points": points, "numbers": numbers if repeats else None}


def _summary(features: Any, points: list[Any]) -> list[float]:
    if isinstance(features, Tiles):
        return [features.tilings, *np.concatenate(features.box).tolist()]
    if features is None or isinstance(features, str):
        return []
    try:
        with np.errstate(all="ignore"):
            vectors = (features(np.array(x)) for x in points) if callable(features) else [features]
            return [float(np.ravel(x) @ np.cos(np.arange(np.size(x)))) for x in vectors]
    except Exception:  # It need not take a point that no run reaches.
        return []


def _numbers_read(program: Any) -> Origin:
    world, agent = program.world, program.agent
    own = [world.reset, world.step]
    plug_ins = [x for name, x in agent.settings.items() if name not in agent.schedules]
    others = [*own, *program.features]
    functions = [x for x in (*plug_ins, *program.wiring.functions) if callable(x)]
    found = _read_by(x for x in functions if not any(x is y for y in others))
    return {"agent": found, "problem": _read_by(own) | _constants(world.env)}


def _read_by(functions: Iterable[Any]) -> dict[str, str]:
    """The defaults of the user's functions, and the data that they read but do not write."""
    found = {}
    for function in itertools.filterfalse(is_ours, functions):
        values, written = {}, set()
        if isinstance(function, functools.partial):
            values = {"arguments": function.args} | function.keywords
        for plain, reads in reached(function, near=True).items():
            values = {x: y.default for x, y in parameters_of(plain).items()} | reads | values
            written |= _written(plain.__code__)
        for name, value in values.items():
            data = [*itertools.islice(_data_in(value), MOST_READ)]
            if data and name.partition(".")[0] not in written:
                found[f"{name} in {name_of(function)}"] = describe(data).strip("[]")
    return found


@functools.lru_cache(maxsize=256)
def _written(code: Any) -> set[str]:
    """The variables that code sets, or that begin a change such as `log[t] = r`."""
    steps = [(x, x.positions and x.positions[::2]) for x in dis.get_instructions(code)]
    starts = {at for x, at in steps if x.opname.startswith("STORE") or _changes(x)}
    return {x.argval for x, at in steps if at in starts and isinstance(x.argval, str)}


def _changes(step: dis.Instruction) -> bool:
    return step.opname in ("LOAD_METHOD", "LOAD_ATTR") and step.argval in CHANGING


def _data_in(value: Any) -> Iterator[Any]:
    if isinstance(value, int | float | str | np.number | np.bool_):
        yield value
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        yield from value.flat[:MOST_READ].tolist()
    elif isinstance(value, list | tuple | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _data_in(item)


def _constants(env: Any) -> dict[str, str]:
    """The numbers of a Gymnasium environment and its wrappers that only their constructors set."""
    return {
        f"{name} in {type(layer).__name__}": f"{value:.15g}"
        for layer in (layers(env) if env else ())
        if type(layer) not in PASSIVE + WATCHING
        for name, value in vars(layer).items()
        if isinstance(value, int | float) and name not in _set_later(type(layer).__mro__)
    }


@functools.lru_cache(maxsize=64)
def _set_later(classes: tuple[type, ...]) -> set[str]:
    members = [x for base in classes for name, x in vars(base).items() if name != "__init__"]
    steps = (step for x in filter(inspect.isfunction, members) for step in dis.get_instructions(x))
    return {step.argval for step in steps if step.opname == "STORE_ATTR"}
