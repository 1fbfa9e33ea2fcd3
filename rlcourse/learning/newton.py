"""Choose a continuous action by Newton's method on Q(s, ·), then add Gaussian noise to explore.

`where(c, x, y)` is `x if c else y`, `anywhere(c)` is `c`, and `numbers` makes an empty array.
Written so, the same lines can work on several runs at once: see `rlcourse.base.lanes`.
"""

import math

from rlcourse.base.elementary import clip, normal
from rlcourse.base.jit import inline, jit, jit_with
from rlcourse.base.lanes import anywhere, numbers, where
from rlcourse.base.streams import Stream
from rlcourse.learning.network import Floats, action_derivatives, q_value

TOLERANCE = 1e-4


@inline
def newton_step(a: float, slope: float, curvature: float) -> float:
    """a − Q′/Q″, clipped to [−1, 1]. Where that has no finite value, a stays as it is."""
    step = slope / curvature
    return where(abs(step) < math.inf, clip(a - step, -1.0, 1.0), a)


@inline
def newton_move(
    theta: Floats, s: Floats, a: float, moved: float, uphill: bool
) -> tuple[float, float]:
    """A search's next action and how far away it is, given how far the search last moved."""
    slope, curvature = action_derivatives(theta, s, a)
    if uphill:
        curvature = -abs(curvature)
    after = where(moved >= TOLERANCE, newton_step(a, slope, curvature), a)
    return after, abs(after - a)


@inline
def newton_search(
    theta: Floats, s: Floats, a: float, iterations: int = 10, uphill: bool = False
) -> float:
    """Where Newton's method ends, from the action a. `uphill` makes it shun minima."""
    moved = 1.0
    for _ in range(iterations):
        a, moved = newton_move(theta, s, a, moved, uphill)
        if not anywhere(moved >= TOLERANCE):
            break
    return a


@jit_with(forceinline=True, _nrt=True)
def newton_action(
    theta: Floats, s: Floats, starts: int = 5, iterations: int = 10, uphill: bool = False
) -> float:
    """The best, by Q, of the searches from evenly spaced starts. It is 0 if every Q is NaN."""
    a, moved = numbers(starts, like=theta), numbers(starts, like=theta)
    for k in range(starts):
        a[k], moved[k] = 2 * k / (starts - 1) - 1 if starts > 1 else 0.0, 1.0
    for _ in range(iterations):
        busy = False
        for k in range(starts):  # By taking turns, the searches overlap in the processor.
            if anywhere(moved[k] >= TOLERANCE):
                a[k], moved[k] = newton_move(theta, s, a[k], moved[k], uphill)
                busy = True
        if not busy:
            break
    best, best_q = 0.0, -math.inf
    for k in range(starts):
        q = q_value(theta, s, a[k])
        best, best_q = where(q > best_q, a[k], best), where(q > best_q, q, best_q)
    return best


@jit
def noisy_action(a: float, t: float, noise: float, noise_decay: float, stream: Stream) -> float:
    """a plus Gaussian noise, whose size falls with the time t since the trial began."""
    size = noise - noise_decay * t
    return clip(a + size * normal(stream), -1.0, 1.0) if size > 0 else a
