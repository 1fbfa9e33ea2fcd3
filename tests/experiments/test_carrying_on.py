"""What was learned keeps its meaning when it is loaded, resumed or scored, or it is refused."""

import copy
import functools
import time
import types

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, MultiDiscrete
from gymnasium.wrappers import RecordEpisodeStatistics, TransformReward
from numpy.testing import assert_array_equal, assert_equal

import rlcourse as rl

CLIFF, CART = rl.cliff_walking(), rl.single_pole()


def closure(read, value):
    def rule(Q, s, a, r):
        Q[s, a] = min(r, read(value))

    return rule


def through_a_helper(k):
    def helper(x):
        return k * x

    return lambda x: helper(x) / 99


def from_a_namespace(config):
    return lambda x: config.k * x / 99


def scaled(x, k):
    return k * x


class Bumps:
    def __init__(self, width):
        self.width = width

    def __call__(self, x):
        return np.exp(-x / self.width)

    def rule(self, Q):
        Q[0, 0] = self.width


FEATURES = [
    Bumps,
    lambda k: functools.partial(scaled, k=k / 99),
    lambda k: (lambda waves: lambda x: np.cos(np.dot(waves, x)))([[0, 0], [0, k]]),
    lambda k: from_a_namespace(types.SimpleNamespace(k=k)),
    through_a_helper,
]


@pytest.mark.parametrize(
    "make",
    [
        lambda k: rl.Agent(closure(float, k)),
        lambda k: rl.Agent(closure(np.sum, np.full(3, k))),
        lambda k: rl.Agent(closure(lambda x: x["k"], {"k": k})),
        lambda k: rl.Agent(Bumps(k).rule),
        lambda k: rl.Agent((lambda config: lambda Q: Q.fill(config.width))(Bumps(k))),
        lambda k: rl.Agent(lambda Q, own=k: None),
        lambda k: rl.Sarsa(epsilon=lambda episode: k / (9 + episode)),
        *[lambda k, make=make: rl.Sarsa(features=make(k)) for make in FEATURES],
    ],
)
def test_a_file_knows_the_parameters_of_its_functions(make, tmp_path):
    rl.save(rl.train(CLIFF, make(1), 1, max_steps=5), tmp_path / "runs.npz")
    assert rl.load(tmp_path / "runs.npz", CLIFF, make(1)).steps.item() == 5
    with pytest.raises(ValueError, match=r"another agent|other features"):
        rl.load(tmp_path / "runs.npz", CLIFF, make(2))


def test_it_knows_them_as_they_were_in_training_and_passes_over_a_log(tmp_path):
    bonus, log, last, counts, path = 1, [], np.ones(3), [0], tmp_path / "runs.npz"

    def note(counter):
        counter[0] += 1

    def rule(Q, s, a, t):
        log.append(s)
        note(counts)
        Q[s, a] = last[t] = bonus

    runs, bonus, last = rl.train(CLIFF, rl.Agent(rule), steps=3), 2, np.zeros(3)
    runs.policy()  # which does not call the rule
    rl.save(runs, path)
    with pytest.raises(ValueError, match="bonus in rule was 1, and is now 2"):
        rl.load(path, CLIFF, rl.Agent(rule))
    bonus = 1
    for _ in range(2):
        log.append(0)
        rl.save(rl.load(path, CLIFF, rl.Agent(rule)), path)


class Coin(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, prize, tosses=0):
        self.prize, self.tosses, self.made = prize, tosses, time.perf_counter()

    def reset(self, seed=None, options=None):
        return 0, {}

    def step(self, action):
        self.tosses += 1
        return 1, self.prize * action, True, False, {}


def pole_under(gravity):
    env = gymnasium.make("CartPole-v1")
    env.unwrapped.gravity = gravity
    return env


@pytest.mark.parametrize(("make", "name"), [(Coin, "prize"), (pole_under, "gravity")])
def test_a_file_knows_the_numbers_of_its_environment(make, name, tmp_path):
    agent, used = rl.Sarsa(features=rl.Tiles(1, 1, -1, 1)), make(9)
    used.reset()
    used.step(0)
    runs = rl.train(used, agent, 1)
    setattr(used.unwrapped, name, 20)
    rl.save(runs, tmp_path / "runs.npz")
    rl.load(tmp_path / "runs.npz", make(9), agent)
    with pytest.raises(ValueError, match=rf"another problem: {name} in \w+ was 9, and is now 20"):
        rl.load(tmp_path / "runs.npz", make(20), agent)


@pytest.mark.parametrize("kind", [rl.QLearning, rl.ActorCritic])
@pytest.mark.parametrize(
    "make",
    [
        *FEATURES,
        lambda k: rl.Tiles(low=0, high=20 * k),
        lambda k: (lambda x: x / 99) if k == 1 else (lambda x: x / 50),
    ],
)
def test_weights_are_not_carried_into_other_features(kind, make):
    first = rl.Sarsa if kind is rl.QLearning else kind
    runs = rl.train(CLIFF, first(features=make(1)), steps=2)
    rl.train(CLIFF, kind(features=make(1)), steps=2, resume=runs)
    with pytest.raises(ValueError, match="other features"):
        rl.train(CLIFF, kind(features=make(2)), steps=2, resume=runs)


@pytest.mark.parametrize(("kind", "inputs"), [(rl.QuadraticQ, 5), (rl.NewtonSarsa, 4)])
def test_or_into_another_scale(kind, inputs):
    runs = rl.train(CART, kind(), 1)
    rl.train(CART, kind(scale=tuple(runs.scale)), 1, resume=runs)
    with pytest.raises(ValueError, match="another scale"):
        rl.train(CART, kind(scale=(1,) * inputs), 1, resume=runs)


def test_features_may_count_and_reuse_an_array():
    calls, buffer = [0], np.zeros(48)

    def counted(x):
        calls[0] += 1
        buffer[:] = np.arange(48) == 12 * x[0] + x[1]
        return buffer

    runs = rl.train(CLIFF, rl.Sarsa(features=counted), 2)
    assert_array_equal(runs.returns, rl.train(CLIFF, rl.Sarsa(), 2).returns)
    assert rl.train(CLIFF, runs.agent, 1, resume=runs).returns.shape == (1, 3)
    rl.train(CLIFF, rl.Sarsa(features="table"), 1, resume=rl.train(CLIFF, rl.Sarsa(), 1))


def test_features_that_adapt_see_no_invented_state_and_can_be_resumed():
    largest = np.full(4, 1e-3)

    def features(x):
        return x / np.maximum(largest, abs(x), out=largest)

    agent = rl.Sarsa(features=features, alpha=0.01)
    runs = rl.train("CartPole-v1", agent, 1, max_steps=5)
    rl.train("CartPole-v1", agent, 1, resume=runs).score(1)
    assert largest[0] < 0.2


def test_a_rule_may_read_data_that_holds_itself():
    tree = {"depth": 3}
    tree["root"] = tree
    runs = rl.train(CLIFF, rl.Agent(lambda Q: Q.fill(tree["root"]["depth"])), steps=1)
    assert runs.Q[0, 0, 0] == 3


def test_runs_are_not_scored_after_their_features_or_their_world_have_changed():
    width = pay = 1
    world = rl.Environment(lambda: None, lambda: (pay, True), observations=2, actions=1)
    runs = rl.train(world, rl.Sarsa(features=lambda x: x / width + 1), 1)
    width = 2
    for use in (runs.score, runs.policy, lambda: copy.copy(runs)):
        with pytest.raises(
            ValueError, match=r"other features.*width in <lambda> was 1, and is now 2"
        ):
            use()
    width, pay = 1, 5
    with pytest.raises(ValueError, match="pay in <lambda> was 1, and is now 5"):
        runs.score()
    assert runs.score(1, problem=world).returns.item() == 5


def test_a_new_start_is_refused_since_it_would_do_nothing():
    runs = rl.train(CLIFF, rl.Sarsa(initial=5), steps=2)
    for same in (rl.Sarsa(initial=5), rl.Sarsa()):
        assert rl.train(CLIFF, same, steps=1, resume=runs).Q[0, 0, 0] == 5
    with pytest.raises(ValueError, match="another initial"):
        rl.train(CLIFF, rl.Sarsa(initial=50), steps=1, resume=runs)


def test_names_in_another_order_are_refused():
    def table(states, actions):
        pays = {("x", "good"): 1, ("y", "bad"): 1}
        rows = {s: {a: ("end", pays.get((s, a), -1)) for a in actions} for s in states}
        return rl.Problem.from_table(rows, {"x": 0.5, "y": 0.5})

    runs = rl.train(table("xy", ["good", "bad"]), rl.QLearning(), 50)
    assert (runs.score(problem=table("xy", ["good", "bad"])).returns == 1).all()
    others = {"actions": table("xy", ["bad", "good"]), "states": table("yx", ["good", "bad"])}
    for kind, other in others.items():
        with pytest.raises(ValueError, match=f"{kind} are in another order"):
            runs.score(problem=other)
        with pytest.raises(ValueError, match=f"{kind} are in another order"):
            rl.train(other, runs.agent, 1, resume=runs)


def test_so_are_the_axes_of_an_observation():
    world = rl.Environment(
        lambda: None, lambda: (0, True), observations=MultiDiscrete([3, 5]), actions=2
    )
    turned = world.replace(observations=MultiDiscrete([5, 3]))
    with pytest.raises(ValueError, match="states are in another order"):
        rl.train(world, rl.Sarsa(), 1).score(problem=turned)


def test_an_equal_problem_is_the_same_problem_with_the_same_arms():
    runs = rl.train(rl.testbed(), rl.Bandit(), 100, runs=3)
    assert_array_equal(runs.score(problem=rl.testbed()).returns, runs.score().returns)


def test_features_of_places_carry_to_a_map_of_another_shape():
    agent = rl.Sarsa(features=lambda x: np.ones(1), gamma=0, alpha=0.5)
    runs = rl.train(rl.grid_world(["CCC", "SG.", "CCC"], goal=1), agent, 200)
    assert (runs.score(problem=rl.grid_world(["CCCC", "S..G", "CCCC"])).steps == 3).all()


def test_tiles_stay_where_they_were_learned():
    def reset(state):
        state[0] = 0.75

    def step(state, a, stream):
        right = a == (state[0] > 0.5)
        state[0] = rl.uniform(stream)
        return float(right), False

    narrow = rl.Environment(reset, step, observations=Box(0, 1), actions=2, max_steps=50)
    wide = narrow.replace(observations=Box(0, 4))
    runs = rl.train(narrow, rl.QLearning(features=rl.Tiles(2, 1), gamma=0, epsilon=0.5), 10)
    scored = runs.score(problem=wide)
    assert (scored.returns == 50).all() and (scored.score().returns == 50).all()
    with pytest.raises(ValueError, match=r"other features.*was Tiles.*high=\[1\.0\]"):
        rl.train(wide, runs.agent, 1, resume=runs)
    pinned = runs.agent.replace(features=rl.Tiles(2, 1, low=0, high=1))
    assert_array_equal(rl.train(wide, pinned, 0, resume=runs).Q_at([0.75]), runs.Q_at([0.75]))


def test_a_recorder_changes_nothing_on_gymnasiums_maps():
    bare = gymnasium.make("CliffWalking-v1", max_episode_steps=30)
    agent = rl.Sarsa(features=rl.Tiles())
    ours, watched = (rl.train(x, agent, 1) for x in (bare, RecordEpisodeStatistics(bare)))
    assert_equal(watched.layout.table, ours.layout.table)
    assert rl.train(RecordEpisodeStatistics(bare), rl.RealTimeDP(), 1).V.min() < 0


def test_nothing_plans_on_a_table_that_a_wrapper_has_changed():
    doubled = TransformReward(gymnasium.make("rlcourse/Tower-v0"), lambda r: 2 * r)
    with pytest.raises(ValueError, match="needs a table"):
        rl.train(doubled, rl.RealTimeDP(), 1)
