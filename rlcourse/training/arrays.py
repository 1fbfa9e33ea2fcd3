"""The plan of a training, and the arrays that it needs. Each has a row for every run."""

import ctypes
import math
import mmap
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlcourse.base.arguments import fits_in_memory
from rlcourse.base.memory import Kept, per_run
from rlcourse.training.program import Program

Arrays = dict[str, NDArray[Any]]
PADDING = 128  # bytes after each row of memory, so that two threads' runs share no cache line
LINE = 64  # bytes: each row starts on a cache line, where vectors load fastest
LEDGER = dict.fromkeys(("ended", "column", "first_balanced"), per_run(dtype=np.int64))
LEDGER |= {"clock": per_run(3, dtype=np.int64), "total": per_run()}
COLUMNS = dict.fromkeys(("returns", "steps"), per_run())
COLUMNS |= {"episodes": per_run(dtype=np.float32), "final": per_run(dtype=np.int32)}


@dataclass(frozen=True)
class Plan:
    """How much training is asked for.

    `length` counts columns of results: episodes or, when `every` is set, blocks of that many steps.
    A `max_steps` of None leaves the time limit to the problem.
    """

    length: int
    runs: int
    seed: int
    every: int | None = None
    max_steps: int | None = None
    history: bool = False
    #: For settings that the agent does not choose: the defaults that these runs began under.
    defaults: dict[str, Any] = field(default_factory=dict)
    #: Whether a user's function has had the arrays, so that no index in them can be trusted.
    handled: bool = False
    #: That of the problem that the weights were learned on, if they are scored on another.
    extent: list[list[float]] | None = None


def allocate(program: Program, plan: Plan) -> tuple[Arrays, Arrays]:
    """The state and the records. Zeros cost nothing until a thread first writes to them."""
    runs, length = plan.runs, plan.length
    discrete = hasattr(program.world.action_space, "n")
    ledger = LEDGER | {"action": per_run(dtype=np.int64 if discrete else float)}
    kept = {name: x for name, x in program.kept.items() if isinstance(x, Kept)}
    columns = dict(COLUMNS)
    for record, name in program.wiring.records.items():
        columns[record] = kept[name] if kept[name].kind == "column" or plan.history else per_run(0)
    size = sum(x.bytes + PADDING for x in kept.values()) + sum(x.bytes for x in ledger.values())
    size += length * sum(x.bytes for x in columns.values())
    fits_in_memory(f"{runs:,} runs of length {length:,}", runs * size)
    state = {name: np.zeros((runs, *x.shape), x.dtype) for name, x in ledger.items()}
    records = {name: np.zeros((runs, length, *x.shape), x.dtype) for name, x in columns.items()}
    return state | {name: spaced(x, runs) for name, x in kept.items()}, records


def spaced(kept: Kept, runs: int) -> NDArray[Any]:
    """An array for each run, at its start, with `PADDING` on both sides.

    NumPy asks for pages of 2 MB, which are the quickest for weights. Any other large array, such as
    a trace, and weights beyond 8 MB a run, take up room only where they are written.
    """
    row = kept.bytes + PADDING + -kept.bytes % LINE
    size = runs * row + PADDING + LINE
    small = row < (2**23 if kept.kind == "learned" else 2**17)
    room: Any = np.zeros(size, np.uint8) if small else mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    first = PADDING + -ctypes.addressof(ctypes.c_char.from_buffer(room)) % LINE
    strides = row, np.dtype(kept.dtype).itemsize
    flat: Any = np.ndarray((runs, math.prod(kept.shape)), kept.dtype, room, first, strides)
    array = flat.reshape(runs, *kept.shape)
    if np.count_nonzero(kept.start):
        array[:] = kept.start
    return array
