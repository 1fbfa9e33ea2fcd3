"""Nichols' agent: SARSA on a tanh network, with one continuous action chosen by Newton's method."""

import math
from typing import Any

from rlcourse.agents.newton_blocks import Blocks
from rlcourse.agents.newton_lanes import DIVERGED
from rlcourse.agents.scaling import Scaled, scaled_inputs
from rlcourse.agents.trial_weights import WeightRuns
from rlcourse.base.arguments import count, number
from rlcourse.base.binding import name_of, renamed
from rlcourse.base.compiling import compiled
from rlcourse.base.elementary import clip
from rlcourse.base.memory import copy, learned, per_episode, per_run, scratch
from rlcourse.base.streams import Stream
from rlcourse.envs.interface import Environment
from rlcourse.learning import network_rules
from rlcourse.learning.network import Floats, fix_state, gradient, randomise, weight_count
from rlcourse.learning.newton import newton_action, noisy_action
from rlcourse.training.algorithm import Scheduled

# What plug-ins can ask for, besides the settings. States and actions are in the network's units.
RULE_NAMES = {x: x for x in ("theta", "e", "velocity", "g", "delta", "r", "done", "t")}
RULE_NAMES |= {"s": "x", "a": "u", "s2": "x2", "a2": "u2"}
SELECTOR_NAMES = {"theta": "theta", "s": "x", "t": "t", "stream": "stream"}


class NewtonSarsa(Scaled):
    """SARSA with a trace, given `lam`, or with momentum, given `mu`.

    The other defaults are those of the paper's single-pole experiment.

    Args:
        alpha: The step size α, or a schedule.
        gamma: The discount γ.
        lam: The trace's λ. The trace decays by γλ.
        mu: The momentum μ.
        scale: The network sees the state divided by this. By default it is a cart-pole's
            `working_range`, or the bounds of a Gymnasium environment's observations.
        clip_inputs: Whether to clip the scaled state to [−1, 1].
        hidden: The number of tanh units.
        spread: The first weights are uniform in ±`spread`.
        starts: How many evenly spaced actions Newton's method starts from.
        iterations: The most Newton steps from each start.
        uphill: Divide by −|Q″| in place of Q″, so that every Newton step points uphill.
        noise: The standard deviation of exploration when a trial begins. Actions span −1 to 1.
        noise_decay: How much that falls at each step, until it is 0.
        rule: A function of your own that updates θ. It names settings, and `RULE_NAMES`.
        selector: A function of your own that returns the greedy action. It names settings, and
            `SELECTOR_NAMES`. Any other keyword that either names is a number of your own.
        name: What legends call the agent.
    """

    alpha: Scheduled = 0.2
    gamma: float = 0.9
    lam: float = 0.0
    mu: float | None = None
    scale: Any = None
    clip_inputs: bool = False
    hidden: int = 7
    spread: float = 0.2
    starts: int = 5
    iterations: int = 10
    uphill: bool = False
    noise: float = 1.0
    noise_decay: float = 0.001
    rule: Any = None
    selector: Any = None

    results, plug_ins = WeightRuns, ("rule", "selector")

    def check(self) -> None:
        for name in ("spread", "noise", "noise_decay"):
            number(name, getattr(self, name), 0)
        number("mu", self.mu or 0, 0, 1)
        for name, least in (("hidden", 1), ("starts", 1), ("iterations", 0)):
            count(name, getattr(self, name), least, 1000)
        if self.rule is not None:
            self.plug_in(self.rule, RULE_NAMES)
            self.refuse_unused(self.rule, ("alpha", "lam", "mu") if self.mu else ("alpha", "lam"))
        elif self.lam and self.mu is not None:
            raise ValueError(
                "give lam for a trace or mu for momentum; both need a rule of your own"
            )
        if self.selector is not None:
            self.plug_in(self.selector, SELECTOR_NAMES)
            self.refuse_unused(self.selector, ("starts", "iterations", "uphill"))

    def memory(self, world: Environment) -> dict[str, Any]:
        n = weight_count(world.inputs, self.hidden)
        usual = network_rules.trace_update if self.mu is None else network_rules.momentum_update
        selector = self.selector and self.plug_in(self.selector, SELECTOR_NAMES)
        return {
            **scaled_inputs(world, self, 1.0 if self.clip_inputs else math.inf),
            "theta": learned(n, history="history", watched=False),
            "initial": per_run(n),
            "e": per_episode(n),
            "velocity": per_episode(n),
            "chosen": per_run(2),  # A and A′, by whether their step is even or odd
            "u": action,
            "u2": next_action,
            "g": gradient_at,
            "delta": renamed(network_rules.td_error, s="x", a="u", s2="x2", a2="u2"),
            "selected": selector or newton,
            "best": checked_action,
            "learn": [self.plug_in(self.rule or usual, RULE_NAMES, ["g"]), judge],
            **{"slope": scratch(n), "section": scratch(weight_count(0, self.hidden))},
        } | ({} if self.mu is not None else {"mu": 0.0})

    @staticmethod
    @compiled
    def start(theta: Floats, initial: Floats, spread: float, stream: Stream) -> None:
        randomise(theta, spread, stream)
        copy(initial, theta)

    @staticmethod
    @compiled
    def act(
        best: float,
        chosen: Floats,
        t: int,
        done: bool,  # The paper draws A′ even after a failure.
        noise: float,
        noise_decay: float,
        span: Any,
        stream: Stream,
    ) -> float:
        chosen[t & 1] = noisy_action(best, float(t), noise, noise_decay, stream)
        return span[0] + span[1] * chosen[t & 1]

    @staticmethod
    @compiled
    def greedy(best: float, span: Any) -> float:
        return span[0] + span[1] * best

    def fast_path(self, trainer: Any) -> Any:
        return Blocks(trainer) if Blocks.suits(trainer) and type(self) is NewtonSarsa else None

    @property
    def method(self) -> str:
        """The key of the agent's colour and line style."""
        if self.rule is not None:
            return name_of(self.rule)
        return "tuned" if self.name == "tuned" else "trace" if self.mu is None else "momentum"

    @property
    def label(self) -> str:
        """The agent's name in legends."""
        return self.name or self.method + (f", {name_of(self.selector)}" if self.selector else "")


@compiled
def newton(
    theta: Floats, x: Floats, section: Floats, starts: int, iterations: int, uphill: bool
) -> float:
    """Newton's action. The state's share of the network is worked out once, not at each iterate."""
    fix_state(theta, x, section)
    return newton_action(section, x[:0], starts, iterations, uphill)


@compiled
def checked_action(selected: Any) -> float:
    if selected is None:
        raise TypeError("a selector must return one number, not None")
    return clip(float(selected), -1.0, 1.0)


@compiled
def action(chosen: Floats, t: int) -> float:
    return chosen[t & 1]


@compiled
def next_action(chosen: Floats, t: int) -> float:
    return chosen[1 - (t & 1)]


@compiled
def gradient_at(theta: Floats, x: Floats, u: float, slope: Floats) -> Floats:
    gradient(theta, x, u, slope)
    return slope


@compiled
def judge(theta: Floats, delta: float, done: bool, cut: bool, diverged: Any) -> None:
    """Stop a run whose δ is huge, or that ends a trial with weights that are not finite."""
    diverged[0] = not abs(delta) < DIVERGED
    for i in range(len(theta) if done or cut else 0):
        diverged[0] |= not math.isfinite(theta[i])
