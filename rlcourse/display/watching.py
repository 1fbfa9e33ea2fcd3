"""Watch what a run has learned: one episode of its frozen greedy policy, as an animation."""

import copy
import math
from typing import Any, NamedTuple, cast

import gymnasium
import numpy as np
from matplotlib.axes import Axes

from rlcourse.base.arguments import count
from rlcourse.display import scenes
from rlcourse.display.animation import Animation, animate
from rlcourse.display.scenes import Scene
from rlcourse.envs.adapters import Cart
from rlcourse.envs.cartpole import CartPole
from rlcourse.envs.finite_gym import table_behind
from rlcourse.envs.pole_gym import CartPoleEnv
from rlcourse.envs.stepped import Stepped
from rlcourse.training.results import Runs
from rlcourse.training.resuming import frozen
from rlcourse.training.trainer import Trainer

SECONDS, FPS = 12, 25  # The longest that an animation lasts, and its most frames in a second.


class Episode(NamedTuple):
    """What was seen. There is one more state than there are rewards."""

    states: list[Any]
    rewards: list[float]
    ending: str


def watch(
    runs: Runs, run: int = 0, *, episode: int = 0, steps: int | None = None, problem: Any = None
) -> Animation:
    """Show one run's frozen greedy policy at play, in one of the episodes of `runs.score()`.

    Args:
        run: Which run.
        episode: Which of its fresh episodes, counting from 0.
        steps: How many steps to show at most. By default, those of the first 12 seconds.
        problem: Another problem to play on.
    """
    if not isinstance(runs, Runs):
        raise TypeError(f"watch takes the result of train, not {runs!r:.60}")
    run, episode = count("run", run, 0, len(runs) - 1), count("episode", episode, 0, 1000)
    if runs.diverged[run]:
        raise ValueError(f"run {run} diverged, so it has no policy to watch")
    deals = type(getattr(runs.problem, "unwrapped", None)).__name__ == "BlackjackEnv"
    if problem is None and deals and not isinstance(runs.world, Stepped):
        problem = gymnasium.wrappers.RecordEpisodeStatistics(runs.problem)  # stepped, for its cards
    trainer = frozen(runs, slice(run, run + 1), episode + 1, problem)
    scene, subject, look = _choose_scene(trainer)
    most = int(SECONDS * scene.rate) if steps is None else count("steps", steps, 1, 10**5)
    states, rewards, ending = _play(trainer, look, episode, most)
    last, totals = len(rewards), np.cumsum([0, *rewards]).round(2) + 0

    def draw(ax: Axes, t: int) -> None:
        scene.draw(ax, subject, states, t)
        caption = f"step {t:,}, return {totals[t]:,g}" + (f", {ending}" if t == last else "")
        ax.figure.suptitle(caption.replace("-", "−"), x=0.02, ha="left", size="medium")

    rate = max(scene.rate, last / SECONDS)
    stride = math.ceil(rate / FPS)
    description = (
        f"{runs.label} plays {trainer.world.name} up to step {last:,}, "
        f"with a return of {totals[-1]:,g}: {ending}."
    )
    return animate(description, [*range(0, last, stride), last], rate / stride, scene.size)(draw)


def _play(trainer: Trainer, look: Any, episode: int, most: int) -> Episode:
    """Up to `most` steps of this episode, with what `look` gives before and after each."""
    step, wanted = trainer.program.wiring.function("step"), trainer.state["clock"][0, 1] + episode
    states, rewards = [], []

    def watched(shared: Any, run: Any, t: int, number: int, steps: int, a: Any) -> Any:
        if number == wanted and t == 0:
            states.append(look())
        outcome = step(shared, run, t, number, steps, a)
        if number == wanted:
            states.append(look())
            rewards.append(float(outcome[0]))
            trainer.halt[0] = len(rewards) == most
        return outcome

    trainer.get_ready({}, step=watched)
    trainer.advance(0, 1)
    if not rewards:
        raise ValueError("the policy gave no action: its values are not finite")
    ended = "the end" if trainer.records["final"][0, -1] >= 0 else "time limit"
    return Episode(states, rewards, ended if trainer.finished()[0] else "still going")


def _choose_scene(trainer: Trainer) -> tuple[Scene, Any, Any]:
    """The scene, what it is a picture of, and a function that gives the present state."""
    world, state = trainer.world, trainer.state["world"][0]
    seen, inside = len(world.box[0]), getattr(trainer.problem, "unwrapped", None)
    known = type(inside).__name__ if type(inside).__module__.startswith("gymnasium.") else ""
    table = table_behind(inside) if inside is not None else world.problem

    def raw(attribute: str, otherwise: Any) -> Any:
        """A wrapper may change the observations, so look underneath it."""
        if isinstance(world, Stepped):
            return lambda: copy.copy(getattr(world.envs[0].unwrapped, attribute))
        return lambda: otherwise.copy()

    if known == "BlackjackEnv" and isinstance(world, Stepped):
        dealer, player = raw("dealer", None), raw("player", None)
        return scenes.GYMNASIUM[known], inside, lambda: (dealer(), player())
    number = raw("s", state[:1].reshape(()))
    if known in scenes.GYMNASIUM.keys() - {"BlackjackEnv"}:
        look = number if known == "TaxiEnv" else raw("state", state[seen:])
        return scenes.GYMNASIUM[known], inside, look
    if table:
        return scenes.of_table(table), table, lambda: int(number())
    if isinstance(world, Cart) or isinstance(inside, CartPoleEnv):
        cart: CartPole = cast(Any, inside or world).cart
        return Scene(scenes.cart, (6, 2.5), 1 / cart.dt), cart, raw("state", state)
    if isinstance(world, Stepped) and trainer.problem.render_mode == "rgb_array":
        rate = trainer.problem.metadata.get("render_fps", FPS)
        return (
            Scene(scenes.rendered, (4.5, 3.3), min(rate, FPS)),
            None,
            lambda: world.envs[0].render(),
        )
    return scenes.TIMELINE, None, state[:seen].copy
