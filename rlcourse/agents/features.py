"""The features of an environment's states, as lists of those that are active."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlcourse.base.arguments import array, fits_in_memory
from rlcourse.base.binding import Bound, lent, renamed
from rlcourse.base.compiling import compiled
from rlcourse.base.jit import compile_as
from rlcourse.base.memory import scratch
from rlcourse.envs.interface import Environment
from rlcourse.learning.tiles import Tiles, find_tiles
from rlcourse.learning.vectors import Floats, Indices, Sparse


class Features:
    """φ(s), from `Tiles`, a function, an array, "table", or None for the problem's own.

    In a finite environment, `at` and `value` list the active features of every state, and of every
    action too if the array was [state, action, feature].
    """

    def __init__(self, world: Environment, given: Any = None) -> None:
        if isinstance(given, type):
            raise TypeError(f"features needs its brackets: {given.__name__}()")
        self.world, chosen = world, given
        given = world.problem.features if given is None and world.problem else given
        self.given: Any = given
        self.is_table = given is None or isinstance(given, str)
        if self.is_table and given not in (None, "table"):
            raise ValueError(f'the only word that features can be is "table", not {given!r}')
        if world.continuous and not callable(given):
            sides = "" if abs(np.array(world.box)).max() < 1e30 else "low=..., high=..."
            raise ValueError(
                "a table cannot hold continuous observations: "
                f"give features=Tiles({sides}) or a function"
            )
        if self.is_table:
            self.size = world.states  #: The number of features.
            self.at, self.value = np.arange(self.size)[:, None], np.ones((self.size, 1))
        elif callable(given):
            self._measure(world.coordinates)
            self.at, self.value = self.encode(world.coordinates)
        else:
            if np.ndim(given) not in (2, 3):
                kinds = "[state, feature] or [state, action, feature]"
                raise ValueError(f"features must be {kinds}, not {np.shape(given)}")
            self.size = np.shape(given)[-1]
            rows = (world.states, world.actions) if np.ndim(given) == 3 else (world.states,)
            self.at, self.value = _listed(array("features", given, (*rows, self.size)))
        world.features += (None if chosen is None else self.given,)

    def _measure(self, points: Any) -> None:
        if points is None:
            raise ValueError(f"{self.world.name} has no coordinates: give its features as an array")
        if isinstance(self.given, Tiles):
            low, high = self.world.extent
            self.given = self.given.over(low, np.where(high > low, high, low + 1))
            self.size, active = self.given.size, self.given.tilings
        else:
            self.size = active = np.size(self.given(points[0].copy()))
        fits_in_memory(f"{active:,} features of {len(points):,} states", 32 * active * len(points))

    def encode(self, points: Floats) -> tuple[Any, Floats]:
        """The places and the values of the active features at points [point, axis]."""
        if not callable(self.given):
            raise ValueError("values at points need features that are Tiles or a function")
        if isinstance(self.given, Tiles):
            return self.given.active(points), np.ones((len(points), self.given.tilings))
        vectors = [np.array(self.given(point)).ravel() for point in points.copy()]
        x = array("features", vectors, (len(points), self.size))
        if not self.world.continuous or not self.size:
            return _listed(x)
        return np.tile(np.arange(self.size), (len(x), 1)), x

    @property
    def norm(self) -> float:
        """The largest φ·φ. Continuous observations are tried along the diagonal of their box."""
        largest = (self.value**2).sum(axis=-1).max()
        if self.world.continuous and not isinstance(self.given, Tiles):
            low, high = (np.where(abs(x) < 1e30, x, np.sign(x)) for x in self.world.box)
            with np.errstate(all="ignore"):
                sizes = [
                    np.square(self.given(x), dtype=float).sum() for x in np.linspace(low, high, 9)
                ]
            largest = max([largest, *filter(np.isfinite, sizes)])
        return float(largest)

    def memory(self, phi: str = "phi", phi2: str | None = "phi2") -> dict[str, Any]:
        """For an agent's `memory`: `phi` for φ(S) and `phi2` for φ(S′), empty if S′ is terminal."""
        if self.at.ndim > 2:
            raise ValueError("this agent needs features of the states alone, [state, feature]")
        found = self._of(phi, "s")
        if phi2:
            found |= self._of(f"{phi2} in full", "s2") | {"no features": np.zeros(1, np.uint32)}
            found[phi2] = lent(renamed(_unless_done, phi=f"{phi2} in full", none="no features"))
        return found

    def _of(self, name: str, s: str) -> dict[str, Any]:
        """The values by which `name` stands for the features of the observation `s`."""
        at, value, active = self.at.astype(np.uint32), self.value, self.at.shape[1]
        size = np.array([active], np.uint32)
        function: Any
        parts: dict[str, Any]
        if not self.world.continuous:
            size = (value != 0).sum(axis=1, keepdims=True).astype(np.uint32)
            function, parts = _look_up, {"at": at, "value": value}
        elif isinstance(self.given, Tiles):
            function, parts = _tile, {"at": scratch(active, np.uint32), "value": value[0]}
            parts["tiles"] = (*self.given.box, self.given.shifts)
        else:
            function, parts = _list_all, {"at": at[0], "value": scratch(active)}
            parts["vector"] = Bound(self.given, {0: s}, reused=[0])
        parts["size"] = size
        names = {part: f"{name} {part}" for part in parts}
        found = {names[x]: y for x, y in parts.items()}
        return found | {name: lent(renamed(function, s=s, **names))}


@compiled
def _look_up(s: int, at: Indices, value: Floats, size: Indices) -> Sparse:
    return Sparse(at[s], value[s], size[s])


@compiled
def _tile(s: Floats, at: Indices, value: Floats, size: Indices, tiles: Any) -> Sparse:
    find_tiles(at, s, tiles[0], tiles[1], tiles[2], tiles[3])
    return Sparse(at, value, size)


@compiled
@compile_as(_nrt=True)
def _list_all(vector: Any, at: Indices, value: Floats, size: Indices) -> Sparse:
    x = np.asarray(vector).ravel()
    if len(x) != len(value):
        raise ValueError("features must give as many numbers for every observation")
    value[:] = x
    if not np.isfinite(value.sum()):
        raise ValueError("features must be finite, but holds NaN or infinity")
    return Sparse(at, value, size)


@compiled
def _unless_done(phi: Sparse, done: bool, none: Indices) -> Sparse:
    return Sparse(phi.at, phi.value, none if done else phi.size)


def _listed(vectors: Floats) -> tuple[NDArray[np.int64], Floats]:
    """The places and values of the non-zero entries along the last axis, padded with zeros."""
    if vectors.shape[-1] == 0:
        raise ValueError("there must be at least one feature")
    most = max(1, (vectors != 0).sum(axis=-1).max())
    at = np.argsort(vectors == 0, axis=-1, kind="stable")[..., :most]
    return at, np.take_along_axis(vectors, at, axis=-1)
