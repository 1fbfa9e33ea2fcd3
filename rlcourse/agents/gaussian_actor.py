"""Actor-critic for one continuous action (Sutton and Barto, 2018, section 13.7)."""

from typing import Any

from rlcourse.agents.scaling import Scaled, scaled_inputs
from rlcourse.base.arguments import count, number
from rlcourse.base.compiling import compiled
from rlcourse.base.elementary import clip, normal
from rlcourse.base.memory import learned, per_episode, scratch
from rlcourse.base.streams import Stream
from rlcourse.envs.interface import Environment
from rlcourse.learning.network import Floats, gradient, randomise, weight_count
from rlcourse.learning.network_rules import td_error, trace_update
from rlcourse.learning.policies import expectation as dot
from rlcourse.training.algorithm import Scheduled


@compiled
class GaussianActor(Scaled):
    """Actions are drawn from N(θ·x, σ²), for the scaled state x, and span −1 to 1.

    The critic is `NewtonSarsa`'s network with its action held at 0, and learns by TD(λ). The
    defaults suit `single_pole`, best of all with the inputs divided by their failure bounds.

    Args:
        alpha: The actor's step size, or a schedule.
        lam: The actor's λ.
        sigma: The standard deviation σ.
        beta: The critic's step size. With 0 it keeps its random start.
        critic_lam: The critic's λ.
        scale: x is the state divided by this, as for `NewtonSarsa`.
        hidden: The critic's number of tanh units.
        spread: Its first weights are uniform in ±`spread`.
    """

    alpha: Scheduled = 0.3
    gamma: float = 0.9
    lam: float = 0.9
    sigma: float = 0.5
    beta: float = 0.1
    critic_lam: float = 0.5
    scale: Any = None
    hidden: int = 7
    spread: float = 0.2

    title = "Gaussian actor"

    def check(self) -> None:
        number("sigma", self.sigma, 0, above=True)
        number("beta", self.beta, 0)
        number("critic_lam", self.critic_lam, 0, 1)
        number("spread", self.spread, 0)
        count("hidden", self.hidden, 1, 1000)

    def memory(self, world: Environment) -> dict[str, Any]:
        inputs, n = world.inputs, weight_count(world.inputs, self.hidden)
        return scaled_inputs(world, self) | {
            **{"theta": learned(inputs), "e": per_episode(inputs), "g": scratch(inputs)},
            **{"w": learned(n), "e_w": per_episode(n), "g_w": scratch(n)},
            "u": _in_own_units,
            "delta": criticise,
        }

    @staticmethod
    def start(w: Floats, spread: float, stream: Stream) -> None:
        randomise(w, spread, stream)

    @staticmethod
    def act(theta: Floats, x: Floats, sigma: float, span: Any, stream: Stream) -> float:
        return span[0] + span[1] * (dot(theta, x) + sigma * normal(stream))

    @staticmethod
    def learn(
        theta: Floats, e: Floats, g: Floats, x: Floats, u: float, delta: float,
        alpha: float, gamma: float, lam: float, sigma: float,
    ) -> None:  # fmt: skip
        c = (u - dot(theta, x)) / (sigma * sigma)  # u is not clipped
        for i in range(len(x)):
            g[i] = c * x[i]
        trace_update(theta, e, g, delta, alpha, gamma, lam)

    @staticmethod
    def greedy(theta: Floats, x: Floats, span: Any) -> float:
        return span[0] + span[1] * clip(dot(theta, x), -1.0, 1.0)


@compiled
def criticise(
    w: Floats, e_w: Floats, g_w: Floats, x: Floats, r: float, x2: Floats, done: bool,
    beta: float, gamma: float, critic_lam: float,
) -> float:  # fmt: skip
    """Make the critic's update, and return its TD error."""
    delta = td_error(w, x, 0.0, r, x2, 0.0, done, gamma)
    gradient(w, x, 0.0, g_w)
    trace_update(w, e_w, g_w, delta, beta, gamma, critic_lam)
    return delta


@compiled
def _in_own_units(a: float, span: Any) -> float:
    return (a - span[0]) / span[1]
