"""Real-time dynamic programming (Barto, Bradtke and Singh, 1995)."""

from typing import Any

import numpy as np

from rlcourse.base.compiling import compiled
from rlcourse.base.memory import UNOFFERED, learned, scratch
from rlcourse.base.streams import Stream
from rlcourse.envs.interface import Environment
from rlcourse.learning.policies import Floats, draw_epsilon_greedy, largest
from rlcourse.training.algorithm import Algorithm, Scheduled


@compiled
class RealTimeDP(Algorithm):
    """Value iteration on just the states that the agent visits. It reads the problem's table.

    With `epsilon` at 0 it is sure to find the best policy only if `initial` is at least V*. By
    default that is a bound which no value can pass.
    """

    epsilon: Scheduled = 0.0
    initial: float | None = None

    title, fixed = "real-time DP", ("initial",)

    def memory(self, world: Environment) -> dict[str, Any]:
        if (problem := world.table) is None:
            raise ValueError(f"RealTimeDP needs a table of outcomes, and {world.name} has none")
        initial = self.bound(problem) if self.initial is None else self.initial
        return {
            "V": learned(world.states, np.where(problem.terminal, 0, initial)),
            "q": scratch(world.actions),
            "R": np.where(world.offered, (problem.probability * problem.reward).sum(2), UNOFFERED),
            "p": problem.probability * ~problem.done,  # nothing follows the other outcomes
            "next_state": problem.next_state,
        }

    def bound(self, problem: Any) -> float:
        """The best reward for ever, or the best last one."""
        gains = np.where(problem.probability > 0, problem.reward, 0).clip(0)
        onward, gamma = gains[~problem.done].max(initial=0), self.gamma or 0.0
        if onward and gamma == 1:
            raise ValueError("these rewards have no bound at gamma=1: give an initial above V*")
        return max(gains.max(), onward and onward / (1 - gamma))

    @staticmethod
    def act(
        V: Floats, q: Floats, R: Floats, p: Floats, next_state: Any,
        s: int, gamma: float, epsilon: float, stream: Stream,
    ) -> int:  # fmt: skip
        for a in range(len(q)):
            q[a] = R[s, a]
            for k in range(p.shape[2]):
                q[a] += gamma * p[s, a, k] * V[next_state[s, a, k]]
        return draw_epsilon_greedy(q, epsilon, stream)

    @staticmethod
    def learn(V: Floats, q: Floats, s: int) -> None:
        V[s] = largest(q)
