"""Deal the runs of `NewtonSarsa` out to the lanes of its fast path, with any plug-ins in place."""

import math
from typing import Any

import numba
import numpy as np

from rlcourse.agents.newton_lanes import BETWEEN_TRIALS, Block, Books, Numbers, empty_block, loop
from rlcourse.base.binding import Bound, Call, define
from rlcourse.base.compiling import copied_in, explaining
from rlcourse.base.elementary import clip
from rlcourse.base.jit import interpreted, machine_code
from rlcourse.base.lanes import WIDTH, as_lanes, store
from rlcourse.base.memory import Kept, constant
from rlcourse.envs.adapters import Cart
from rlcourse.training.trainer import Trainer

# Where one lane has each value that a rule or a selector can name.
RULE = {x: f"b.{y}[:, lane]" for x, y in {"x": "s", "x2": "s2"}.items()}
RULE |= {x: f"b.{x}[:, lane]" for x in ("theta", "e", "velocity", "g")}
RULE |= {x: f"b.{y}[lane]" for x, y in {"u": "a", "u2": "a2", "r": "r", "delta": "delta"}.items()}
RULE |= {"done": "b.done[lane] > 0", "t": "int(b.t[lane]) - 1"}
SELECTOR = {"theta": RULE["theta"], "x": RULE["x2"], "t": "int(b.t[lane])"}
SELECTOR["stream"] = "books.stream[b.run[lane]]"
ALL_LANES = {"theta": "as_lanes(b.theta)", "x": "as_lanes(b.s2)"}

call: Any = None  # stands for the plug-in in the stages below
_in_one_lane: set[str] = set()  # the keys of selectors that have proved to need an `if`


def update(b: Block, p: Numbers) -> None:
    for lane in range(WIDTH):
        if b.run[lane] >= 0 and b.t[lane] > 0:
            call(b, p, None, lane)


def select(b: Block, p: Numbers, books: Books) -> None:
    # Told where a lane's numbers are, the compiler can work on all of its hidden units at once.
    if b.theta.strides[0] != 8 * WIDTH or b.s2.strides[0] != 8 * WIDTH:
        raise ValueError("this loop was compiled for rows of WIDTH floats")
    for lane in range(WIDTH):
        if b.run[lane] >= 0:
            b.a2[lane] = clip(float(call(b, p, books, lane)), -1.0, 1.0)


def select_in_all_lanes(b: Block, p: Numbers, books: Books) -> None:
    store(b.a2, clip(call(b, p, books, 0), -1.0, 1.0))


class Blocks:
    """Advances a trainer's runs to their end, `WIDTH` at a time."""

    @staticmethod
    def suits(trainer: Trainer) -> bool:
        """Whether the lanes can do all that is asked."""
        own_arrays = any(isinstance(x, Kept) for x in trainer.agent.given.values())
        # A lane selects after a trial's last step too, as learning does and scoring does not.
        draws = trainer.program.frozen and "stream" in trainer.wiring.calls["act"].reads
        plain = not (trainer.plan.every or trainer.schedules or own_arrays or draws)
        return plain and isinstance(trainer.world, Cart) and not callable(trainer.agent.alpha)

    def __init__(self, trainer: Trainer) -> None:
        self.trainer, program = trainer, trainer.program
        agent, memory, self.cart = program.agent, program.memory, trainer.world.cart  # type: ignore[attr-defined]
        given: dict[str, Any] = program.settings | (
            {"alpha": 0.0, "lam": 0.0, "noise": 0.0} if program.frozen else {}
        )
        plug_ins = {"update": memory["learn"][0]} if given["rule"] and not program.frozen else {}
        plug_ins |= {"select": memory["selected"]} if given["selector"] else {}
        named = {x for bound in plug_ins.values() for x in bound.names.values()}
        self.own = sorted(named - {*RULE, *SELECTOR})
        self.numbers = Numbers(
            **{name: given[name] for name in Numbers._fields[:9]},
            momentum=agent.mu is not None,  # type: ignore[attr-defined]
            scale=np.array(given["scale"]),
            input_limit=memory["limit"],
            max_steps=trainer.max_steps,
            stop_when_balanced=trainer.stops,
            own=tuple(constant(name, given[name.removeprefix("own ")]) for name in self.own),
        )
        trainer.state |= {name: trainer.state[name].copy() for name in ("stream", "diverged")}
        arrays = trainer.state | trainer.records | {"halt": trainer.halt}
        self.books = Books._make(arrays[name] for name in Books._fields)
        self.sizes = len(given["scale"]), given["hidden"]
        block = empty_block(*self.sizes)
        kinds = tuple(map(numba.typeof, (self.cart, block, self.numbers, self.books)))
        stages = {x: self._stage(update, y, RULE) for x, y in plug_ins.items() if x == "update"}
        style = "usual"
        if "select" in plug_ins:
            stages["select"], style = self._selector(plug_ins["select"], kinds[1:])
        stages["LENGTHS"] = len(block.s), len(block.theta), len(block.section)
        self.loop: Any = machine_code(interpreted(loop, **stages), forceinline=False, style=style)
        with explaining(program.theirs):
            self.loop.compile(kinds)  # type: ignore[attr-defined]

    def _stage(self, stage: Any, plug_in: Bound, sources: dict[str, str]) -> Any:
        sources = sources | {name: f"p.own[{i}]" for i, name in enumerate(self.own)}
        lines = [*Call(plug_in, sources, ()).source(sources), "return v0"]
        function = copied_in(plug_in.function)
        called = define("call", "b, p, books, lane", lines, f0=function, as_lanes=as_lanes)
        return interpreted(stage, call=called)

    def _selector(self, plug_in: Bound, kinds: tuple[Any, ...]) -> tuple[Any, str]:
        """The stage, and the loop's style. One that needs no `if` gets all the lanes at once."""
        if not {"t", "stream"} & {*plug_in.names.values()}:
            stage = self._stage(select_in_all_lanes, plug_in, ALL_LANES)
            trial: Any = machine_code(stage)
            if trial.content_key not in _in_one_lane:
                try:
                    trial.compile(kinds)
                    return stage, "usual"
                except Exception:  # a real mistake will fail again in one lane
                    _in_one_lane.add(trial.content_key)
        return self._stage(select, plug_in, SELECTOR), "packed"

    def advance(self, first: int, last: int) -> bool:
        """Finish runs `first` to `last` − 1, refilling each lane when its run ends."""
        trainer, state, block = self.trainer, self.trainer.state, empty_block(*self.sizes)
        unfinished = first + np.flatnonzero(~trainer.finished(slice(first, last)))
        waiting, began = iter(unfinished), state["column"][unfinished]
        free: Any = range(WIDTH)
        while not trainer.halt[0]:
            for lane in free:
                run = block.run[lane] = next(waiting, -1)
                for array in block[1:]:
                    array[..., lane] = 0
                if run >= 0:
                    block.theta[:, lane], block.t[lane] = state["theta"][run], BETWEEN_TRIALS
            if not len(busy := np.flatnonzero(block.run >= 0)):
                break
            self.loop(self.cart, block, self.numbers, self.books)
            free = busy[trainer.finished(block.run[busy])]
            runs = block.run[free]
            state["theta"][runs], state["world"][runs] = block.theta.T[free], block.world.T[free]
            state["clock"][runs, 0] = np.maximum(block.t[free], 0)
        self._count(unfinished, began)
        return not trainer.halt[0]

    def _count(self, runs: Any, began: Any) -> None:
        """Bring the rest of the loop's books up to date."""
        state, records = self.trainer.state, self.trainer.records
        steps = records["steps"][runs]
        new = np.nansum(steps, axis=1, where=np.arange(steps.shape[1]) >= began[:, None])
        state["clock"][runs, 1] += state["column"][runs] - began
        state["clock"][runs, 2] += new.astype(np.int64) + state["clock"][runs, 0]
        state["ended"][runs], records["episodes"][runs] = state["clock"][runs, 1], 1

    def slices(self, jobs: int, others: int) -> list[tuple[int, int]]:
        """Lanes stand idle at the end of every slice, so make only enough to employ the threads."""
        runs = self.trainer.plan.runs
        parts = min(1 if others >= jobs else jobs, math.ceil(runs / WIDTH))
        return [(runs * i // parts, runs * (i + 1) // parts) for i in range(parts)]
