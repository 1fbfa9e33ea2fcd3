import io

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import BlackjackEnv, TaxiEnv
from PIL import Image, ImageSequence

import rlcourse as rl
from rlcourse.display import scenes, watching

TILED = rl.Sarsa(features=rl.Tiles(tiles=2, low=-3, high=3))
NEWTON = rl.NewtonSarsa(alpha=1e-3)


def begin(state):
    state[:] = 0


def walk(state, a):
    state[0] += 1
    return 1 + a, state[0] == 3


class Lamp(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)
    render_mode, metadata = "rgb_array", {"render_fps": 10}

    def reset(self, seed=None, options=None):
        self.steps = 0
        return 0, {}

    def step(self, action):
        self.steps += 1
        return 0, 1.0, self.steps == 3, False, {}

    def render(self):
        return np.full((9, 9, 3), (80 * self.steps, 0, 0), np.uint8)


def frames(animation):
    image = Image.open(io.BytesIO(animation.png))
    return [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]


def scrambled(name):
    return gymnasium.wrappers.NormalizeObservation(gymnasium.make(name))


@pytest.mark.parametrize(
    ("problem", "agent", "scene"),
    [
        (rl.cliff_walking(), rl.DynaQ(), "grid"),
        ("FrozenLake-v1", rl.QLearning(), "grid"),
        (rl.tiled_cliff(), rl.Sarsa(), "plane"),
        (rl.random_walk(), rl.TD(), "timeline"),
        (rl.Environment(begin, walk, observations=4, actions=2), rl.MonteCarlo(), "timeline"),
        (TaxiEnv(), rl.QLearning(), "taxi"),
        ("Blackjack-v1", rl.Sarsa(), "blackjack"),
        (gymnasium.wrappers.RecordEpisodeStatistics(BlackjackEnv()), rl.Sarsa(), "blackjack"),
        ("MountainCar-v0", TILED, "mountain_car"),
        (scrambled("MountainCarContinuous-v0"), NEWTON.replace(scale=(1, 1)), "mountain_car"),
        ("Acrobot-v1", TILED, "acrobot"),
        ("CartPole-v1", TILED, "cart_pole"),
        ("Pendulum-v1", NEWTON, "pendulum"),
        (rl.single_pole(), NEWTON, "cart"),
        ("rlcourse/DoublePole-v0", NEWTON.replace(scale=(1,) * 6), "cart"),
        (Lamp(), rl.Sarsa(), "rendered"),
    ],
)
def test_an_episode_of_the_score_is_shown_in_its_scene(problem, agent, scene, monkeypatch):
    drawn, choose = [], watching._choose_scene
    monkeypatch.setattr(watching, "_choose_scene", lambda t: drawn.append(choose(t)) or drawn[0])
    runs = rl.train(problem, agent, 1, runs=2, max_steps=6, compiled=scene == "plane")
    animation, scored = rl.watch(runs, 1, episode=2), runs.score(3)
    steps, total = scored.steps[1, 2], round(scored.returns[1, 2], 2)
    assert f"up to step {steps:.0f}, with a return of {total:,g}" in animation.description
    assert animation.description.endswith("the end." if scored.terminated[1, 2] else "time limit.")
    assert drawn[0][0].draw is getattr(scenes, scene) and len(frames(animation)) > 1


def test_the_car_is_drawn_where_it_is_whatever_a_wrapper_shows_the_agent():
    def places(env):
        runs = rl.train(env, TILED.replace(initial=push_right), 0, compiled=False)
        pictures = frames(rl.watch(runs, steps=30))
        blue = [(p[..., 0] < 30) & (p[..., 2] > 150) for p in pictures]
        return [np.nonzero(disc)[1].mean() for disc in blue]

    push_right = np.repeat([0, 0, 1], 8 * 9)
    plain = places("MountainCar-v0")
    assert (np.diff(plain) >= 0).all() and plain[-1] > plain[0] + 50
    assert places(scrambled("MountainCar-v0")) == pytest.approx(plain, abs=1)


def test_a_long_episode_is_shown_in_part_and_bad_input_is_named():
    runs = rl.train(
        rl.cliff_walking(), rl.TD(behaviour=[1, 0, 0, 0]), 1, max_steps=50, compiled=False
    )
    assert rl.watch(runs, steps=3).description.endswith("step 3, with a return of -3: still going.")
    lost = rl.train(rl.theta_to_2theta(), rl.TD(alpha=1e12), 1, compiled=False)
    for call, message in [
        (lambda: rl.watch(rl.Sarsa()), "result of train"),
        (lambda: rl.watch(runs, 1), "run must be"),
        (lambda: rl.watch(lost), "diverged"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            call()
