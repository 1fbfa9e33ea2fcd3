"""Feature vectors and traces that list their non-zero entries.

Every operation costs the length of the list, however many weights there are. This is Soar's list
of eligible weights.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rlcourse.base.arguments import array, count, number
from rlcourse.base.jit import inline, unrolled
from rlcourse.base.memory import Floats

# Unsigned, which spares compiled code the test for a negative index.
Indices = NDArray[np.uint32]

TOLERANCE = 1e-8


class Sparse(NamedTuple):
    """A vector whose entry `at[k]` is `value[k]`, for each k below `size[0]`."""

    at: Indices
    value: Floats
    size: Indices


class Trace(NamedTuple):
    """A `Sparse` vector that can grow and fade. `slot[i]` is 1 + the place of entry i, or 0."""

    at: Indices
    value: Floats
    size: Indices
    slot: Indices
    tolerance: float
    replacing: bool
    normalised: bool


@inline
def dot(theta: Floats, x: Sparse | Trace) -> float:
    """θ · x."""
    total = 0.0
    for k in range(x.size[0]):
        total += theta[x.at[k]] * x.value[k]
    return total


@unrolled
def add(theta: Floats, c: float, x: Sparse | Trace) -> None:
    """θ ← θ + c x."""
    for k in range(x.size[0]):
        theta[x.at[k]] += c * x.value[k]


@inline
def share(phi: Sparse) -> float:
    """1 / Σφ, Soar's normalisation; 0 if no feature is active."""
    total = 0.0
    for k in range(phi.size[0]):
        total += phi.value[k]
    return 1 / total if total else 0.0


@inline
def _place(e: Trace, i: int) -> int:
    """Where weight i is in the list of eligible weights, which it joins if need be."""
    slot = e.slot[i]
    if slot == 0:
        size = e.size[0]
        e.at[size], e.value[size] = i, 0.0
        e.size[0] = e.slot[i] = slot = np.uint32(size + 1)
    return np.uint32(slot - 1)  # type: ignore[return-value]


@inline
def accumulate(e: Trace, c: float, phi: Sparse) -> None:
    """e ← e + c φ."""
    for k in range(phi.size[0]):
        e.value[_place(e, phi.at[k])] += c * phi.value[k]


@inline
def mark(e: Trace, phi: Sparse) -> None:
    """Make the active features eligible: e ← e + φ.

    A replacing trace first forgets what they had. A normalised one adds φ / Σφ.
    """
    if e.replacing:
        for k in range(phi.size[0]):
            e.value[_place(e, phi.at[k])] = 0.0
    accumulate(e, share(phi) if e.normalised else 1.0, phi)


@unrolled
def fade(e: Trace, factor: float) -> None:
    """e ← factor × e. A trace that is no longer above the tolerance becomes 0."""
    spent = 0
    for k in range(e.size[0]):
        faded = factor * e.value[k]
        e.value[k] = faded if abs(faded) > e.tolerance else 0.0
        spent += not abs(faded) > e.tolerance
    if 4 * spent > e.size[0]:  # tidying now and then is cheaper than at every step
        _drop_zeros(e)


@inline
def _drop_zeros(e: Trace) -> None:
    """Take the weights whose trace is 0 off the list."""
    size = np.uint32(0)
    for k in range(e.size[0]):
        i, value = e.at[k], e.value[k]
        e.slot[i] = 0
        if value != 0:
            e.at[size], e.value[size] = i, value
            e.slot[i] = size = np.uint32(size + 1)
    e.size[0] = size


@inline
def overlap(e: Trace, phi: Sparse) -> float:
    """e · φ."""
    total = 0.0
    for k in range(phi.size[0]):
        if e.slot[phi.at[k]]:
            total += e.value[np.int64(e.slot[phi.at[k]]) - 1] * phi.value[k]
    return total


def sparse(vector: ArrayLike) -> Sparse:
    """An ordinary vector in the form that the rules take."""
    x = array("a feature vector", vector, (np.size(vector),))
    at = np.flatnonzero(x).astype(np.uint32)
    return Sparse(at, x[at], np.array([len(at)], np.uint32))


def dense(x: Sparse | Trace, n: int) -> Floats:
    """A `Sparse` vector or a trace as an ordinary vector of length `n`."""
    return np.bincount(x.at[: x.size[0]], x.value[: x.size[0]], minlength=n).astype(float)


def empty_trace(
    n: int, tolerance: float = TOLERANCE, replacing: bool = False, normalised: bool = False
) -> Trace:
    """A trace of zeros over `n` weights."""
    at, size, slot = (np.zeros(length, np.uint32) for length in (count("n", n, 1), 1, n))
    return Trace(
        at, np.zeros(n), size, slot, number("tolerance", tolerance, 0), replacing, normalised
    )
