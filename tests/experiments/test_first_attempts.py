"""An agent or an environment as a learner first writes it works, or gets an error that helps."""

import collections

import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rlcourse as rl
from rlcourse.learning.vectors import dense

CLIFF = rl.cliff_walking()
#: Of its three actions, each state offers two.
FORK = rl.Problem.from_table(
    {0: {"a": (1, 0), "b": (2, -1)}, 1: {"b": (2, 1), "c": (2, -1)}}, start=0
)
both_ways = pytest.mark.parametrize("mark", [lambda x: x, rl.compiled], ids=["plain", "compiled"])


class Basic(rl.Algorithm):
    def memory(self, world):
        return {"Q": world.action_values()}

    def act(Q, s, stream):
        return rl.draw_epsilon_greedy(Q[s], 0.5, stream)

    def learn(Q, s, a, r, s2, done):
        Q[s, a] = r + (0 if done else Q[s2].max())


def with_memory(**more):
    return type("Mine", (Basic,), {"memory": lambda self, w: Basic.memory(self, w) | more})


class Buffer:
    pass


@pytest.mark.parametrize(
    "model",
    [{}, [], set(), collections.deque(), Buffer(), np.random.default_rng(), (1, {}), [{}, {}]],
)
def test_memory_that_the_runs_would_share_is_refused(model):
    class Dyna(with_memory(model=model)):
        def learn(model):
            pass

    with pytest.raises(TypeError, match=r"model is a \w+, which every run would share.*per_run"):
        rl.train(FORK, Dyna(), 1)
    world = rl.Environment(
        lambda: None, lambda seen: (0, True), observations=1, actions=1, seen=model
    )
    with pytest.raises(TypeError, match="seen is a"):
        rl.train(world, Basic(), 1)


def test_so_is_an_object_that_can_be_called():
    class Network:
        def __call__(self, s):
            return 0

    class Mine(Basic):
        network = Network()

        def act(network, s):
            return network(s)

    with pytest.raises(TypeError, match="network is a Network"):
        rl.train(CLIFF, Mine(), 1)
    assert rl.train(CLIFF, Mine(network=np.poly1d([2])), steps=1).returns.item() == -1


@pytest.mark.parametrize("kind", [list, set, tuple])
def test_a_collection_of_cells_keeps_its_meaning(kind):
    def step(walls):
        return ((1, 1) in walls) + 2 * ((1, 0) in walls), True

    world = rl.Environment(lambda: None, step, observations=1, actions=1, walls=kind([(1, 1)]))
    assert rl.train(world, Basic(), 1).returns.item() == 1
    with pytest.raises(TypeError, match="walls is a list of lists"):
        rl.train(world.replace(walls=[[1, 1]]), Basic(), 1)


def test_a_dict_of_constants_can_be_read_but_not_changed():
    def world(step):
        return rl.Environment(lambda: None, step, observations=1, actions=1, pay={0: [7]})

    def writes(a, pay):
        pay[a] = 0

    assert rl.train(world(lambda a, pay: (pay[a][0], True)), Basic(), 1).returns.item() == 7
    with pytest.raises(TypeError, match="does not support item assignment"):
        rl.train(world(writes), Basic(), 1)


@both_ways
def test_gymnasiums_habits_are_named(mark):
    def train(reset, step):
        world = rl.Environment(mark(reset), mark(step), observations=2, actions=1, max_steps=2)
        return rl.train(world, rl.QLearning(), 1)

    assert train(lambda: None, lambda: (True, 1)).returns.item() == 1
    with pytest.raises(TypeError, match="reset must return nothing"):
        train(lambda: 0, lambda: (-1.0, True))
    for swapped in (lambda: (False, 0.0), lambda: (False, -1)):
        with pytest.raises(TypeError, match="the reward first"):
            train(lambda: None, swapped)


@pytest.mark.parametrize("method", ["reset", "step"])
def test_an_environment_for_the_old_gym_is_named(method):
    class Old(gymnasium.Wrapper):
        pass

    old = {"reset": lambda self, seed: np.zeros(2), "step": lambda self, a: (np.zeros(2), 0, 0, {})}
    setattr(Old, method, old[method])
    with pytest.raises(TypeError, match=f"{method} must return observation, "):
        rl.train(Old(gymnasium.make("MountainCar-v0")), rl.Sarsa(features=rl.Tiles()), 1)


def test_a_score_does_not_explore_however_epsilon_was_written():
    class ByDefault(with_memory(other=rl.learned())):
        def act(Q, s, stream, epsilon=0.5):
            return rl.draw_epsilon_greedy(Q[s], epsilon, stream)

    for agent in (Basic(), ByDefault()):
        runs = rl.train(FORK, agent, 100)
        assert runs.returns[0, 50:].min() == -1 and (runs.score(50).returns == 1).all()


@pytest.mark.parametrize("name", ["scale", "log"])
def test_an_array_may_have_an_ordinary_name(name):
    runs = rl.train(FORK, with_memory(**{name: rl.per_run(2)})(), 30)
    assert runs.score(1).returns.item() == 1 and runs.policy()(0) == 0


def test_a_plain_agent_may_keep_its_features():
    kept = []

    class Keeper(rl.Algorithm):
        features = rl.Tiles()

        def memory(self, world):
            return rl.Features(world, self.features).memory()

        def act():
            return 2

        def learn(s, phi, s2, phi2):
            kept.extend([(s, phi), (s2, phi2)])

    tiles = rl.Tiles().over(*rl.train("MountainCar-v0", Keeper(), steps=40).world.box)
    assert len({phi.at.tobytes() for _, phi in kept}) > 5
    assert_array_equal([dense(phi, tiles.size) for _, phi in kept], tiles([s for s, _ in kept]))


def test_a_setting_needs_no_annotation_and_one_that_nothing_reads_is_refused():
    def half(agent):
        return agent.size // 2

    class Mine(Basic):
        alpha, size, eps, log = 0.1, 2, 0.1, []
        epsilon = lambda episode: float(episode < 50)  # noqa: E731

        def check(self):
            assert self.alpha > 0

        def memory(self, world):
            return Basic.memory(self, world) | {"N": rl.per_run(half(self))}

        def act(Q, s, epsilon, eps, stream):
            return rl.draw_epsilon_greedy(Q[s], epsilon, stream)

    assert list(Mine.defaults) == ["gamma", "alpha", "size", "eps", "epsilon", "name"]
    runs = rl.train(FORK, Mine(size=6, eps=0.2), 70)
    assert runs.N.shape == (1, 3) and runs.returns[0, :50].min() < 1 == runs.returns[0, 50:].min()
    with pytest.raises(ValueError, match="Mine cannot be given alpha, since it does not use it"):
        rl.sweep(FORK, Mine, alpha=[0.1, 0.9], episodes=1)
    with pytest.raises(TypeError, match=r"eps must be a number, unless .* `schedules`"):
        Mine(eps=lambda episode: 0.1)


def test_nor_does_a_subclass_ignore_what_it_inherits():
    class Mine(rl.DynaQ):
        act, learn = Basic.act, Basic.learn

    for name, value in {"epsilon": 0.9, "planning": 50, "gamma": 0.5}.items():
        with pytest.raises(ValueError, match=f"cannot be given {name}"):
            rl.train(FORK, Mine(**{name: value}), 1)

    class Powers(Basic):
        def memory(self, world):
            return super().memory(world) | {"powers": rl.per_run(2, self.gamma ** np.arange(2))}

    assert rl.train(FORK, Powers(gamma=0.5), 1).powers.tolist() == [[1, 0.5]]
    assert rl.train(FORK, type("Same", (rl.Sarsa,), {})(initial=3, lam=0.5), 0).Q[0, 0, 0] == 3


@pytest.mark.parametrize("policy", [rl.softmax, rl.epsilon_greedy])
def test_the_probabilities_of_a_state_can_be_drawn_from_compiled_or_not(policy):
    class Mine(Basic):
        def act(Q, s, stream):
            return rl.draw(policy(Q[s], 0.8), stream)

    plain = rl.train(FORK, Mine(), 100)
    assert_array_equal(rl.train(FORK, rl.compiled(Mine)(), 100).returns, plain.returns)
    assert set(plain.returns[0, 50:]) == {-1, 1}


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_draw_takes_an_array_of_probabilities():
    stream = np.zeros(1, np.uint64)
    with pytest.raises(TypeError, match=r"draw takes .* NumPy arrays.*probabilities: .*list"):
        rl.draw([0.5, 0.5], stream)
    with pytest.raises(ValueError, match="must sum to 1"):
        rl.draw(np.ones(4), stream)


def test_compiled_code_has_no_silent_power_or_unchecked_index():
    @rl.compiled
    def rule(Q, t, power, place):
        Q.flat[int(place)] = (t + 2) ** int(power) + 2.0**-t + Q.T.flat[1] ** 2

    def train(**own):
        return rl.train(CLIFF, rl.Agent(rule, **own), steps=2)

    assert train(power=2, place=6).Q[0, 1, 2] == 9.5
    with pytest.raises(ValueError, match=r"negative power.*2\.0 \*\* -n"):
        train(power=-1, place=0)
    for place in (10**9, -(10**9)):
        with pytest.raises(IndexError):
            train(power=1, place=place)
    for called in (lambda Q, t: Q.fill(pow(2, -t)), lambda Q, t: Q.fill(np.power(2, -t))):
        with pytest.raises(ValueError, match="negative power"):
            rl.train(CLIFF, rl.Agent(rl.compiled(called)), steps=2)

    @rl.compiled
    def spoiler(phi):
        phi.at.flat[0] = 10**9

    with pytest.raises(ValueError, match="read-only"):
        rl.train(CLIFF, rl.Agent(spoiler), steps=2)


CAR, TILES = "MountainCar-v0", rl.Tiles()


@pytest.mark.parametrize(
    ("problem", "kind", "settings", "cause"),
    [
        (CLIFF, rl.Sarsa, {"features": rl.Tiles}, r"needs its brackets: Tiles\(\)"),
        (CLIFF, rl.Sarsa, {"features": np.ones(48)}, r"must be \[state, feature\]"),
        (FORK, rl.Sarsa, {"features": TILES}, "has no coordinates"),
        (CLIFF, rl.TD, {"features": np.ones((48, 4, 2))}, r"must be \[state, feature\], not"),
        (CLIFF, rl.ActorCritic, {"features": np.ones((48, 4, 2))}, "of the states alone"),
        (CLIFF, rl.TD, {"target": "greedy"}, "do not rank the actions"),
        (CLIFF, rl.Sarsa, {"behaviour": "random"}, "must be probabilities or a function"),
        (CLIFF, rl.Sarsa, {"trace": "true-online", "normalise": True}, "divide alpha instead"),
        (CLIFF, rl.TD, {"trace": "true-online", "target": [1, 0, 0, 0]}, "on-policy only"),
        (CAR, rl.Sarsa, {"features": TILES, "behaviour": np.ones((2, 3)) / 3}, "have no rows"),
        (CAR, rl.Sarsa, {"features": lambda x: x, "normalise": True}, "can be negative"),
        (CAR, rl.Sarsa, {"features": lambda x: np.ones(1 + (x[0] < 0))}, "as many numbers"),
        (CAR, rl.Sarsa, {"features": lambda x: [np.inf if x[0] < 0 else 1]}, "must be finite"),
    ],
)
def test_features_and_policies_that_do_not_fit_are_named(problem, kind, settings, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        rl.train(problem, kind(**settings), 1, compiled=False)
