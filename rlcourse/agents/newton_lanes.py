"""The fast path of `NewtonSarsa`: `WIDTH` runs side by side, one in each vector lane.

It gives the results of the one loop, bit for bit. All lanes take each step together. A lane whose
trial is over spends the next step starting another, and learns nothing in it. No lane ever reads
another, so a run's result does not depend on its neighbours.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rlcourse.base.elementary import clip
from rlcourse.base.jit import compile_as
from rlcourse.base.lanes import WIDTH, as_lanes, store, where
from rlcourse.base.memory import scratch
from rlcourse.envs.cartpole import CartPole, has_failed, reset, rk4_step
from rlcourse.learning.network import (
    Floats,
    V,
    fix_state,
    gradient,
    q_value,
    units,
    weight_count,
)
from rlcourse.learning.network_rules import momentum_update, trace_update
from rlcourse.learning.newton import newton_action, noisy_action
from rlcourse.learning.rules import td_error
from rlcourse.training.arrays import spaced

DIVERGED = 1e12  # a TD error this large stops a run
BETWEEN_TRIALS = -1  # the value of t
LENGTHS = (0, 0, 0)  # of a state, θ and a section. Each copy of the loop has its own.


class Block(NamedTuple):
    """The runs in progress. The last axis of each array is the lane."""

    run: Any  # which run is in the lane; −1 for none
    t: Floats  # steps taken in this trial
    total: Floats  # their rewards
    world: Floats  # the state in the problem's units
    theta: Floats
    e: Floats
    velocity: Floats
    s: Floats
    a: Floats
    r: Floats
    s2: Floats
    a2: Floats
    done: Floats  # 1 if S′ is terminal
    delta: Floats
    g: Floats
    section: Floats  # the weights of Q(S′, ·)
    work: Floats


class Numbers(NamedTuple):
    """The agent's numbers, and how long a trial and a run last."""

    alpha: float
    gamma: float
    lam: float
    mu: float
    noise: float
    noise_decay: float
    starts: int
    iterations: int
    uphill: bool
    momentum: bool
    scale: Floats
    input_limit: float
    max_steps: int
    stop_when_balanced: bool
    own: Any  # the other numbers that plug-ins name


class Books(NamedTuple):
    """What is kept of each run. The first axis of each array is the run."""

    stream: Any
    column: Any  # trials completed
    diverged: Any
    first_balanced: Any  # the number of the first trial to reach the time limit, or 0
    steps: Floats
    returns: Floats
    final: Any
    history: Floats  # [run, trial, weight], with no weights unless they were asked for
    halt: Any  # one flag for all, which another thread may raise


def loop(cart: CartPole, b: Block, p: Numbers, books: Books) -> None:
    """Take steps in every lane, until any run ends."""
    # Past this test the compiler knows how long every loop is, and unrolls them.
    n, k, section = LENGTHS
    lengths = len(b.s), len(b.s2), len(b.theta), len(b.e), len(b.velocity), len(b.g), len(b.section)
    if lengths != (n, n, k, k, k, k, section):
        raise ValueError("this loop was compiled for another network")
    while not books.halt[0]:
        interact(cart, b, books)  # take A; see R and S′
        perceive(b, p)
        select(b, p, books)  # the greedy action in S′
        evaluate(b, p, books)  # A′, δ and ∇Q(S, A)
        update(b, p)
        if move_on(b, p, books):
            return


def interact(cart: CartPole, b: Block, books: Books) -> None:
    """Push each cart, or put it at its start. The reward is −1 for failing, and otherwise 0."""
    rk4_step(cart, as_lanes(b.world), cart.max_force * as_lanes(b.a), as_lanes(b.work))
    for lane in range(WIDTH):
        if b.t[lane] == BETWEEN_TRIALS and b.run[lane] >= 0:
            reset(cart, b.world[:, lane], books.stream[b.run[lane]])
    failed = has_failed(cart, as_lanes(b.world)) & (as_lanes(b.t) > BETWEEN_TRIALS)
    store(b.done, where(failed, 1.0, 0.0))
    store(b.r, where(failed, -1.0, 0.0))


def perceive(b: Block, p: Numbers) -> None:
    """Count the step, scale the new state, and work out its share of the network."""
    store(b.t, as_lanes(b.t) + 1)
    store(b.total, as_lanes(b.total) + as_lanes(b.r))
    world, s2 = as_lanes(b.world), as_lanes(b.s2)
    for i in range(len(s2)):
        s2[i] = clip(world[i] / p.scale[i], -p.input_limit, p.input_limit)
    fix_state(as_lanes(b.theta), s2, as_lanes(b.section))


def select(b: Block, p: Numbers, books: Books) -> None:
    section, no_state = as_lanes(b.section), as_lanes(b.s2)[:0]
    store(b.a2, newton_action(section, no_state, p.starts, p.iterations, p.uphill))


def evaluate(b: Block, p: Numbers, books: Books) -> None:
    """Add the noise to A′, then find the TD error and the gradient."""
    for lane in range(WIDTH):
        if b.run[lane] >= 0 and p.noise > p.noise_decay * b.t[lane]:
            stream = books.stream[b.run[lane]]
            b.a2[lane] = noisy_action(b.a2[lane], b.t[lane], p.noise, p.noise_decay, stream)
    theta, s, g = as_lanes(b.theta), as_lanes(b.s), as_lanes(b.g)
    gradient(theta, s, as_lanes(b.a), g)
    q, q2 = theta[0], q_value(as_lanes(b.section), s[:0], as_lanes(b.a2))
    for j in units(theta, s):  # The gradient holds the hidden units' outputs.
        q += theta[j + V] * g[j + V]
    delta = td_error(as_lanes(b.r), p.gamma, where(as_lanes(b.done) > 0, 0.0, q2), q)
    store(b.delta, where(as_lanes(b.t) > 0, delta, 0.0))


def update(b: Block, p: Numbers) -> None:
    """Learn. In a lane that is starting a trial δ is 0 and the velocity clear, so θ stays put."""
    theta, g, delta = as_lanes(b.theta), as_lanes(b.g), as_lanes(b.delta)
    if p.momentum:
        momentum_update(theta, as_lanes(b.velocity), g, delta, p.alpha, p.mu)
    else:
        trace_update(theta, as_lanes(b.e), g, delta, p.alpha, p.gamma, p.lam)


def move_on(b: Block, p: Numbers, books: Books) -> bool:
    """Let S′, A′ become S, A, and record the trials that have ended. True if a run has."""
    s, s2 = as_lanes(b.s), as_lanes(b.s2)
    for i in range(len(s)):
        s[i] = s2[i]
    store(b.a, as_lanes(b.a2))
    ended = False
    for lane in range(WIDTH):
        if b.run[lane] < 0:
            continue
        if not abs(b.delta[lane]) < DIVERGED:
            books.diverged[b.run[lane]] = ended = True
        elif b.t[lane] == 0:
            for i in range(len(b.e)):
                b.e[i, lane] = 0.0
        elif b.done[lane] or b.t[lane] >= p.max_steps:
            ended |= end_trial(b, p, books, lane)
    return ended


@compile_as(forceinline=False)
def end_trial(b: Block, p: Numbers, books: Books, lane: int) -> bool:
    """Record the lane's trial, and make ready for the next. True if there will be none."""
    run, trial = b.run[lane], books.column[b.run[lane]]
    for i in range(len(b.theta)):
        b.velocity[i, lane] = 0.0
        books.diverged[run] |= not math.isfinite(b.theta[i, lane])
    if books.diverged[run]:
        return True
    for i in range(books.history.shape[2]):
        books.history[run, trial, i] = b.theta[i, lane]
    books.steps[run, trial], books.returns[run, trial] = b.t[lane], b.total[lane]
    balanced = not b.done[lane]
    books.final[run, trial] = -1 if balanced else 0
    if balanced and not books.first_balanced[run]:
        books.first_balanced[run] = trial + 1
    books.column[run], b.t[lane], b.total[lane] = trial + 1, BETWEEN_TRIALS, 0.0
    return trial + 1 == books.steps.shape[1] or (balanced and p.stop_when_balanced)


def shapes(inputs: int, hidden: int) -> dict[str, tuple[int, ...]]:
    """The shape of one lane's part of each array of a `Block`."""
    found: dict[str, tuple[int, ...]] = dict.fromkeys(Block._fields[1:], ())
    found |= dict.fromkeys(("world", "s", "s2"), (inputs,))
    found |= dict.fromkeys(("theta", "e", "velocity", "g"), (weight_count(inputs, hidden),))
    return found | {"section": (weight_count(0, hidden),), "work": (5, inputs)}


def empty_block(inputs: int, hidden: int) -> Block:
    """A block with no runs in it. Its rows start on cache lines, where vectors load fastest."""
    layout = shapes(inputs, hidden)
    ends = WIDTH * np.cumsum([math.prod(shape) for shape in layout.values()])
    parts = np.split(spaced(scratch(ends[-1]), 1)[0], ends)
    arrays = (x.reshape(*shape, WIDTH) for x, shape in zip(parts, layout.values(), strict=False))
    return Block(np.full(WIDTH, -1, np.int64), *arrays)
