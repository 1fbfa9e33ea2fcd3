import math

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box

import rlcourse as rl
from rlcourse.base.compiling import CompileError
from rlcourse.base.streams import uniform
from rlcourse.learning.network import q_value
from rlcourse.learning.network_rules import momentum_update, td_error
from rlcourse.learning.newton import newton_action

CART = rl.single_pole(max_steps=30, stop_when_balanced=False)
TRACE = rl.NewtonSarsa(lam=0.5)


def weights(agent, problem=CART):
    return rl.train(problem, agent, 5, runs=9).theta


def my_trace(theta, e, g, s, a, r, s2, a2, done, alpha, gamma, lam):
    e[:] = gamma * lam * e + g
    theta += alpha * td_error(theta, s, a, r, s2, a2, done, gamma) * e


def my_newton(theta, s, starts, iterations, uphill):
    return newton_action(theta, s, starts, iterations, uphill)


def best_of_three(theta, s):
    return np.argmax(np.array([q_value(theta, s, a) for a in (-1.0, 0.0, 1.0)])) - 1


def test_plug_ins_give_the_librarys_results_as_python_and_compiled():
    agent = TRACE.replace(rule=my_trace, selector=my_newton)
    assert np.array_equal(weights(agent), weights(TRACE))
    rl.compiled(my_trace)
    assert np.array_equal(weights(agent), weights(TRACE))
    rl.compiled(my_newton)
    assert np.array_equal(weights(agent), weights(TRACE))


def test_a_rule_gets_a_velocity_that_is_cleared_for_each_trial():
    agent = rl.NewtonSarsa(mu=0.3)
    assert np.array_equal(weights(agent.replace(rule=momentum_update.py_func)), weights(agent))


def test_a_selector_that_cannot_run_in_lanes_is_compiled_for_one_run():
    agent = TRACE.replace(selector=best_of_three)
    as_python = weights(agent)
    rl.compiled(best_of_three)
    assert np.array_equal(weights(agent), as_python)
    assert np.array_equal(as_python, weights(TRACE.replace(starts=3, iterations=0)))


def test_a_selector_that_draws_scores_the_same_as_python_and_compiled():
    def selector(stream):
        return 2 * uniform(stream) - 1

    def scores():
        return rl.train(CART, TRACE.replace(selector=selector), 5, runs=9).score(5).steps

    as_python = scores()
    rl.compiled(selector)
    assert np.array_equal(scores(), as_python) and np.ptp(as_python)


def test_plug_ins_are_told_the_time_and_a_selectors_action_is_clipped():
    seen = []

    def rule(t, a, done):
        seen.append((t, a, done))

    def selector(t, stream):
        return 5 + uniform(stream) if t else -0.25

    runs = rl.train(CART, rl.NewtonSarsa(rule=rule, selector=selector, noise=0), 2)
    trials = [range(int(steps)) for steps in runs.steps[0]]
    assert seen == [(t, 1 if t else -0.25, t == trial[-1]) for trial in trials for t in trial]


def test_a_plug_ins_mistakes_are_reported():
    def past_the_end(theta):
        theta[len(theta)] = 0

    def unfinished(theta):
        theta[0] = ...

    with pytest.raises(IndexError):
        weights(TRACE.replace(rule=rl.compiled(past_the_end), lam=0))
    with pytest.raises(CompileError, match="unfinished cannot be compiled"):
        weights(TRACE.replace(rule=rl.compiled(unfinished), lam=0))
    with pytest.raises(TypeError, match="must return one number, not None"):
        weights(TRACE.replace(selector=lambda s: None))


def test_a_rule_that_ruins_the_weights_on_the_last_step_has_diverged():
    def ruin(theta, done):
        theta[0] = math.inf if done else 0

    assert rl.train(rl.single_pole(), TRACE.replace(rule=ruin, lam=0), 1).diverged.all()


class Dial(gymnasium.Env):
    """One state and one step. The best action is 7, which pays 0.1."""

    observation_space, action_space = Box(-2, 2, (1,)), Box(4, 8, (1,))

    def __init__(self, terminates):
        self.terminates = terminates

    def reset(self, *, seed=None, options=None):
        return np.ones(1, np.float32), {}

    def step(self, action):
        assert self.action_space.contains(action)
        reward = 0.1 - 0.1 * (action.item() - 7) ** 2
        return self.reset()[0], reward, self.terminates, not self.terminates, {}


def test_the_agent_finds_an_environments_best_action():
    runs = rl.train(Dial(True), rl.NewtonSarsa(alpha=0.1, spread=1), 3000)
    assert runs.policy()([1.0]) == pytest.approx([7], abs=0.3)
    assert runs.score(1).returns.item() == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize(("terminates", "value"), [(True, 0.1), (False, 0.1 / (1 - 0.5))])
def test_learning_bootstraps_through_truncation_but_not_termination(terminates, value):
    runs = rl.train(Dial(terminates), rl.NewtonSarsa(gamma=0.5, noise=0, selector=lambda: 0.5), 150)
    assert q_value(runs.theta[0], np.array([0.5]), 0.5) == pytest.approx(value, abs=1e-5)


def test_the_cart_as_an_environment_teaches_the_same():
    env = gymnasium.make("rlcourse/CartPole-v0", max_steps=30, start_spread=0)
    agent = TRACE.replace(noise=0, scale=CART.working_range)
    assert np.array_equal(weights(agent, env), weights(agent, CART.replace(start_spread=0)))


def test_runs_on_the_pendulum_are_seeded_and_can_be_resumed():
    env, agent = gymnasium.make("Pendulum-v1"), TRACE.replace(alpha=0.001)
    whole = rl.train(env, agent, 3, runs=2)
    resumed = rl.train(env, agent, 2, resume=rl.train(env, agent, 1, runs=2))
    assert np.array_equal(resumed.theta, whole.theta) and (whole.steps == 200).all()
    assert np.array_equal(resumed.returns, whole.returns) and whole.scale.tolist() == [1, 1, 8]
    assert rl.train(env, agent, 1, max_steps=7).steps.item() == 7


def test_a_time_limit_put_on_by_hand_is_the_problems_own():
    bare = type(gymnasium.make("Pendulum-v1").unwrapped)()
    env = gymnasium.wrappers.TimeLimit(bare, 10_001)
    assert rl.train(env, TRACE.replace(alpha=0), 1).steps.item() == 10_001


def test_an_environment_is_never_given_a_nan_action():
    assert rl.train(Dial(True), TRACE.replace(selector=lambda: math.nan), 2).diverged.all()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("CartPole-v1", "one continuous action"),
        ("FrozenLake-v1", "observations in a Box"),
        ("rlcourse/CartPole-v0", "give NewtonSarsa scale="),
    ],
)
def test_an_unsuitable_environment_is_refused(name, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rl.train(gymnasium.make(name), TRACE, 1)
