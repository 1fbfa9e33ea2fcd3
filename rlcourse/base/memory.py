"""The arrays that an agent or an environment keeps. Every run has its own."""

import enum
import inspect
import math
import types
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from rlcourse.base.arguments import array, count

Floats = NDArray[np.float64]

# The value of an action that is not offered. It loses every maximum and, unlike −∞, gives 0 when
# it is multiplied by a probability of 0.
UNOFFERED = -1e300


@dataclass(eq=False, slots=True)
class Kept:
    """An array that the loop makes. One of shape () arrives as an array of one number."""

    kind: str
    shape: tuple[int, ...]
    start: Any = 0
    dtype: Any = float
    history: str = "{}_history"  #: The name of its record, if it is learned.
    missing: Any = False  #: Which of its entries mean nothing, and are NaN in the results.
    watched: bool = True  #: Whether the run has diverged once a learned number is huge.

    @property
    def bytes(self) -> int:
        """Its size."""
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize


@dataclass(frozen=True)
class View:
    """Another array's numbers, in another shape or only to be read."""

    of: str
    shape: tuple[int, ...]
    writeable: bool = True
    kind: str = "view"


UNCHANGING = (float, int, str, types.NoneType, np.generic, range, frozenset, enum.Enum, Kept)


def learned(shape: Any = (), start: ArrayLike = 0.0, **options: Any) -> Kept:
    """Values or weights. They last for the run, are watched for divergence and have a history."""
    return _kept("learned", shape, start, float, **options)


def per_run(shape: Any = (), start: ArrayLike = 0, dtype: DTypeLike = float) -> Kept:
    """An array that lasts for the whole run, such as a model or a replay buffer."""
    return _kept("run", shape, start, dtype)


def per_episode(shape: Any = (), dtype: DTypeLike = float) -> Kept:
    """An array that is set to 0 whenever an episode starts, such as a trace."""
    return _kept("episode", shape, 0, dtype)


def recorded(shape: Any = ()) -> Kept:
    """A measurement. It starts each column of the results at 0, and is kept as it ends it."""
    return _kept("column", shape, 0, float)


def scratch(shape: Any = (), dtype: DTypeLike = float) -> Kept:
    """Working space. What it holds lasts for one step at most, and is not saved."""
    return _kept("scratch", shape, 0, dtype)


def _kept(kind: str, shape: Any, start: Any, dtype: Any, **options: Any) -> Kept:
    sides = shape if isinstance(shape, (tuple, list)) else (shape,)
    shape = tuple(n if type(n) is int and n >= 0 else count("an array's size", n) for n in sides)
    if np.dtype(dtype).kind not in "biuf":
        raise TypeError(f"an array's dtype must be float, int or bool, not {dtype!r}")
    if not isinstance(start, (int, float)):
        start = array("an array's start", start, shape)
    return Kept(kind, shape, start, dtype, **options)


def of_kind(arrays: dict[str, Any], kind: str) -> dict[str, Kept]:
    """Those of the arrays that were declared in one way."""
    return {name: kept for name, kept in arrays.items() if kept.kind == kind}


def constant(name: str, value: Any) -> Any:
    """A value that all runs share. It cannot be changed, so no run reaches another."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(constant(name, x) for x in value)
    if type(value) is dict and value:
        return types.MappingProxyType({key: constant(name, x) for key, x in value.items()})
    if type(value) is set and value:
        return frozenset(value)
    if type(value) is list and value:
        if any(type(x) is list for x in value):
            raise TypeError(f"{name} is a list of lists: give an array, or tuples")
        is_numbers = all(isinstance(x, int | float | np.number) for x in value)
        return constant(name, np.array(value) if is_numbers else tuple(value))
    if isinstance(value, np.ndarray) and value.dtype != object:
        value = np.array(value, order="C", copy=None).view()
        value.flags.writeable = False
        return value
    is_frozen = getattr(getattr(value, "__dataclass_params__", None), "frozen", False)
    is_numpys = type(value).__module__.startswith("numpy")  # such as a vectorised function
    is_function = callable(value) and (is_numpys or not inspect.isfunction(type(value).__call__))
    if isinstance(value, UNCHANGING) or is_frozen or is_function:
        return value
    other = " If it never changes, give a function that calls it." if callable(value) else ""
    raise TypeError(
        f"{name} is a {type(value).__name__}, which every run would share, and which no file could "
        f"hold. Keep what changes in an array of each run's own, such as rl.per_run(shape).{other}"
    )


def copy(out: Floats, values: Floats) -> None:
    """Fill `out` from `values`, in compiled code, where `out[:] = values` would allocate."""
    for i in range(out.size):
        out.flat[i] = values.flat[i]
