"""The results of `NewtonSarsa` and `QuadraticQ`: weights that can be had after any trial."""

from collections.abc import Callable
from typing import Any

from rlcourse.base.arguments import count
from rlcourse.envs.finite import Floats
from rlcourse.training.results import Runs
from rlcourse.training.resuming import frozen


class WeightRuns(Runs):
    """`Runs`, with `theta`: the final weights, [run, weight], NaN for a run that diverged."""

    @property
    def scale(self) -> Floats:
        """What the agent divides its inputs by."""
        return self.program.settings["scale"]

    def weights(self, run: int = 0, trial: int | None = None) -> Floats:
        """One run's θ at the end, or after `trial` trials. Any but 0 needs `history=True`."""
        run = count("run", run, 0, len(self) - 1)
        if trial is None:
            if self.diverged[run]:
                raise ValueError(f"run {run} diverged, so it has no final weights")
            return self.state["theta"][run].copy()
        trial = count(f"trial, for run {run},", trial, 0, self.state["column"][run])
        if trial and not self.plan.history:
            raise ValueError("train with history=True to keep the weights after every trial")
        return (
            self.records["history"][run, trial - 1] if trial else self.state["initial"][run]
        ).copy()

    def policy(self, run: int = 0, trial: int | None = None) -> Callable[[Any], Any]:
        """The greedy policy of `weights(run, trial)`, from a state to an action in real units."""
        theta = self.weights(run, trial)
        trainer = frozen(self, slice(int(run), int(run) + 1), 0)
        trainer.state["theta"][:] = theta
        return trainer.policy()
