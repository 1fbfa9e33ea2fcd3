"""One random stream per run, whose whole state is a single 64-bit word.

The generator is SplitMix64 (Steele, Lea and Flood, 2014). NumPy's own cannot be stored in an array
and costs more to hand to compiled code than a short run takes; one word a run can be saved, sliced
and shared out among threads like any other result.
"""

import numpy as np
from numpy.typing import NDArray

from rlcourse.base.jit import jit

Stream = NDArray[np.uint64]


def streams(seed: int, runs: int) -> Stream:
    """A (runs, 1) array. Row i is the stream of run i, and depends on `seed` and i alone."""
    words = np.random.SeedSequence(seed).generate_state(runs, np.uint64)
    return np.asarray(words, np.uint64).reshape(runs, 1)


@jit
def uniform(stream: Stream) -> float:
    """The stream's next number, uniform in [0, 1)."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    z = stream[0]
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    z = z ^ (z >> np.uint64(31))
    return np.int64(z >> np.uint64(11)) * 2.0**-53  # type: ignore[return-value]


@jit
def draw(probabilities: NDArray[np.float64], stream: Stream) -> int:
    """An index drawn with the given probabilities. One of probability zero is never drawn."""
    u = uniform(stream)
    chosen, below = 0, 0.0
    for i in range(len(probabilities)):
        if (probabilities[i] > 0) & (below <= u):
            chosen = i
        below += probabilities[i]
    if abs(below - 1) > 1e-4:
        raise ValueError("the probabilities to draw from must sum to 1")
    return chosen
