"""From action values to the probabilities of the actions."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rlcourse.base.arguments import number
from rlcourse.base.jit import compile_as, compiled_form_of, inline, jit
from rlcourse.base.memory import UNOFFERED, Floats
from rlcourse.base.streams import Stream, uniform


@inline
def largest(q: Floats) -> float:
    """max_a q[a]."""
    best = q[0]
    for a in range(1, len(q)):
        best = max(best, q[a])
    return best


@inline
def expectation(p: Floats, q: Floats) -> float:
    """Σ_a p[a] q[a]."""
    total = 0.0
    for a in range(len(q)):
        total += p[a] * q[a]
    return total


@inline
def _shares(q: Floats, epsilon: float) -> tuple[float, float, float]:
    """The best value, each offered action's share of ε, and each best action's share of 1 − ε."""
    best, ties, offered = largest(q), 0, 0
    for a in range(len(q)):
        ties += q[a] == best
        offered += q[a] > UNOFFERED
    return best, epsilon / offered, (1 - epsilon) / ties


@inline
def fill_epsilon_greedy(p: Floats, q: Floats, epsilon: float) -> None:
    """Spread ε over all the offered actions, and 1 − ε over those that tie for the best."""
    best, each, extra = _shares(q, epsilon)
    for a in range(len(q)):
        p[a] = (q[a] > UNOFFERED) * each + (q[a] == best) * extra


@inline
def draw_epsilon_greedy(q: Floats, epsilon: float, stream: Stream) -> int:
    """An action drawn with the probabilities of `fill_epsilon_greedy`."""
    best, each, extra = _shares(q, epsilon)
    u, chosen, below = uniform(stream), 0, 0.0
    for a in range(len(q)):
        p = (q[a] > UNOFFERED) * each + (q[a] == best) * extra
        if (p > 0) & (below <= u):
            chosen = a
        below += p
    return chosen


@inline
def draw_any(q: Floats, stream: Stream) -> int:
    """Any action that is offered, with equal probability."""
    a = int(uniform(stream) * len(q))
    return a if q[a] > UNOFFERED else draw_epsilon_greedy(q, 1.0, stream)


@inline
def draw_greedy(q: Floats, stream: Stream) -> int:
    """An action of the highest value. Ties are broken at random."""
    best, first, last = largest(q), 0, len(q) - 1
    while q[first] < best:
        first += 1
    while q[last] < best:
        last -= 1
    return first if first == last else draw_epsilon_greedy(q, 0.0, stream)


@jit
def fill_softmax(p: Floats, q: Floats, temperature: float) -> None:
    """Make p[a] proportional to exp(q[a] / τ). Subtracting the best value prevents overflow."""
    best, total = largest(q), 0.0
    for a in range(len(q)):
        p[a] = math.exp((q[a] - best) / temperature) if q[a] > UNOFFERED else 0.0
        total += p[a]
    for a in range(len(q)):
        p[a] /= total


def epsilon_greedy(Q: ArrayLike, epsilon: float = 0.0) -> Floats:
    """The ε-greedy probabilities for action values [..., action]. NaN means not offered."""
    return _policy(_all_epsilon_greedy, Q, number("epsilon", epsilon, 0, 1))


def softmax(Q: ArrayLike, temperature: float = 1.0) -> Floats:
    """The softmax probabilities for action values [..., action]. NaN means not offered."""
    return _policy(_all_softmax, Q, number("temperature", temperature, 0, above=True))


@compiled_form_of(epsilon_greedy)
@compile_as(_nrt=True)
def _epsilon_greedy_in_a_state(Q: Floats, epsilon: float = 0.0) -> Floats:
    if not 0 <= epsilon <= 1:
        raise ValueError("epsilon must be at least 0 and at most 1")
    p = np.empty(len(Q))
    fill_epsilon_greedy(p, Q, epsilon)
    return p


@compiled_form_of(softmax)
@compile_as(_nrt=True)
def _softmax_in_a_state(Q: Floats, temperature: float = 1.0) -> Floats:
    if not temperature > 0:
        raise ValueError("temperature must be above 0")
    p = np.empty(len(Q))
    fill_softmax(p, Q, temperature)
    return p


@jit
def _all_epsilon_greedy(p: Floats, q: Floats, epsilon: float) -> None:
    for i in range(len(q)):
        fill_epsilon_greedy(p[i], q[i], epsilon)


@jit
def _all_softmax(p: Floats, q: Floats, temperature: float) -> None:
    for i in range(len(q)):
        fill_softmax(p[i], q[i], temperature)


def _policy(fill: Callable[..., Any], Q: ArrayLike, parameter: float) -> Floats:
    """Apply `fill` to every row. Terminal states get zeros, and an all-NaN table stays so."""
    values = np.asarray(Q, dtype=float)
    if values.ndim == 0 or values.shape[-1] == 0:
        raise ValueError(f"Q must hold a value for each action, not {Q!r}")
    missing = np.isnan(values) | (values == UNOFFERED)
    q = np.where(missing, UNOFFERED, np.clip(values, UNOFFERED / 2, -UNOFFERED / 2))
    q = np.ascontiguousarray(q).reshape(-1, values.shape[-1])
    p = np.empty_like(q)
    fill(p, q, parameter)
    p = np.where(missing, 0.0, p.reshape(values.shape))
    p[missing.all(axis=(-2, -1) if values.ndim > 1 else -1)] = np.nan
    return p
