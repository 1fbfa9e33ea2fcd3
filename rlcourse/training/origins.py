"""What runs depend on besides their settings, noted as JSON data when they are trained.

The features, and the numbers that a user's functions and environment read, can all change before
the runs are scored, resumed or loaded. Their weights would then mean something else. No function of
the user's is called here, since it may keep count or draw random numbers.
"""

import dis
import functools
import hashlib
import inspect
from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice
from typing import Any

import numpy as np

from rlcourse.base.binding import name_of, parameters_of
from rlcourse.base.compiling import is_ours
from rlcourse.base.content import reached
from rlcourse.envs.twins import TWINS
from rlcourse.envs.unwrapping import PASSIVE, WATCHING, layers
from rlcourse.learning.tiles import Tiles
from rlcourse.training.describing import describe

MOST_READ = 10_000  # of the items in a list or an array that a function reads
CHANGING = {"append", "appendleft", "extend", "insert", "add", "update", "setdefault", "fill"}

Origin = dict[str, dict[str, str]]


def origin_of(program: Any) -> Origin:
    """Those of the "features", the "agent" and the "problem", as they stand now."""
    world, agent, features = program.world, program.agent, program.features
    own = [world.reset, world.step]
    plug_ins = [x for name, x in agent.settings.items() if name not in agent.schedules]
    functions = filter(callable, (*plug_ins, *program.wiring.functions))
    kinds = {"the choice": " and ".join(map(_named, features))}
    return {
        "features": kinds | _read_by(filter(callable, features)),
        "agent": _read_by(x for x in functions if not any(x is y for y in (*own, *features))),
        "problem": _read_by(own) | _constants(world.env),
    }


def settled(origin: Origin, program: Any) -> Origin:
    """The same after training. What has changed in it is a log of some kind, not a parameter."""
    now = origin_of(program) if sum(map(len, origin.values())) > 1 else origin
    return {what: dict(origin[what].items() & now[what].items()) for what in now}


def changes(before: Origin, program: Any, what: str, within: Any = None) -> Iterator[str]:
    """How one part of a program's origin has changed; or just that of some functions in it."""
    now = program.origin[what]
    for name, value in sorted(before[what].items()):
        if now.get(name, value) != value and (within is None or name.split()[-1] in within):
            yield f"{name} was {value}, and is now {now[name]}"


def check_features(before: Origin, program: Any, cannot: str) -> None:
    """Refuse features that are not those of the earlier runs."""
    for change in changes(before, program, "features"):
        raise ValueError(f"{cannot} with other features than the weights were learned on: {change}")


def numbers_written_in(features: Iterable[Any]) -> set[Any]:
    """The numbers in the code of functions, such as a width. Python's versions differ on these."""
    codes = [plain.__code__ for x in features for plain in reached(x, near=True)]
    return {x for code in codes for x in _data_in(code.co_consts) if not isinstance(x, str)}


def _named(features: Any) -> str:
    if isinstance(features, Tiles):
        low, high, tiles = (x.tolist() for x in features.box)
        return f"Tiles({tiles}, {features.tilings}, low={low}, high={high})"
    if callable(features):
        return name_of(features)
    if features is None or isinstance(features, str):
        return "a table, or the problem's own"
    return (
        "an array of digest " + hashlib.sha256(np.array(features, float).tobytes()).hexdigest()[:8]
    )


def _read_by(functions: Iterable[Any]) -> dict[str, str]:
    """The defaults of the user's functions, and the data that they read but do not write."""
    found = {}
    for function in filterfalse(is_ours, functions):
        values, written = {}, set()
        if isinstance(function, functools.partial):
            values = {"arguments": function.args} | function.keywords
        for plain, reads in reached(function, near=True).items():
            values = {x: y.default for x, y in parameters_of(plain).items()} | reads | values
            written |= _written(plain.__code__)
        for name, value in values.items():
            if name.partition(".")[0] not in written and (data := _data_in(value)):
                found[f"{name} in {name_of(function)}"] = describe(data).strip("[]")
    return found


@functools.lru_cache(maxsize=256)
def _written(code: Any) -> set[str]:
    """The variables that code sets, or that begin a change such as `log[t] = r`."""
    steps = [(x, x.positions and x.positions[::2]) for x in dis.get_instructions(code)]
    starts = {at for x, at in steps if x.opname.startswith("STORE") or _is_a_change(x)}
    return {x.argval for x, at in steps if at in starts and isinstance(x.argval, str)}


def _is_a_change(step: dis.Instruction) -> bool:
    return step.opname in ("LOAD_METHOD", "LOAD_ATTR") and step.argval in CHANGING


def _data_in(value: Any) -> list[Any]:
    found: list[Any] = []
    waiting = [value]
    for item in waiting:
        if isinstance(item, int | float | str):
            found.append(item)
        elif isinstance(item, np.ndarray | np.generic) and item.dtype.kind in "biuf":
            found += np.asarray(item).flat[: max(MOST_READ - len(found), 0)].astype(float).tolist()
        elif isinstance(item, list | tuple | dict):
            parts = item.items() if isinstance(item, dict) else item
            waiting += islice(parts, MOST_READ - len(waiting))
    return found


def _constants(env: Any) -> dict[str, str]:
    """The numbers that a Gymnasium environment and its wrappers were made with."""
    return {
        f"{name} in {type(layer).__name__}": f"{vars(layer)[name]:.15g}"
        for layer in (() if env is None else layers(env))
        if type(layer) not in PASSIVE + WATCHING
        for name in _made_with(type(layer).__mro__)
        if isinstance(vars(layer).get(name), int | float)
    }


@functools.lru_cache(maxsize=64)
def _made_with(classes: tuple[type, ...]) -> set[str]:
    """The arguments of a class, and the constants of its physics, that its methods do not set."""
    physics = getattr(TWINS.get(classes[0].__name__), "constants", ())
    members = [x for base in classes for name, x in vars(base).items() if name != "__init__"]
    methods = map(inspect.unwrap, filter(inspect.isfunction, members))
    steps = (step for method in methods for step in dis.get_instructions(method))
    later = {step.argval for step in steps if step.opname == "STORE_ATTR"}
    return {*inspect.signature(classes[0].__init__).parameters, *physics} - later  # type: ignore[misc]
