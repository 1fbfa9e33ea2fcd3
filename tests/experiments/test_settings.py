"""A setting is honoured or refused, and a rule means what it says."""

import _thread
import os
import pickle
import subprocess
import sys
import threading
import time
import types

import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rlcourse as rl
from rlcourse.learning import rules
from rlcourse.learning.vectors import add, mark

CLIFF, TILED, TOWER = rl.cliff_walking(), rl.tiled_cliff(), rl.tower()
CART = rl.single_pole(max_steps=20, stop_when_balanced=False)
config = types.ModuleType("config")


def test_the_default_discount_on_gymnasium_wins_the_frozen_lake():
    runs = rl.train("FrozenLake-v1", rl.QLearning(), 10_000, runs=20)
    assert runs.score(200).returns.mean() > 0.65  # at best 0.74, within the time limit
    assert_array_equal(
        runs.Q, rl.train("FrozenLake-v1", rl.QLearning(gamma=0.99), 10_000, runs=20).Q
    )
    assert set(np.unique(runs.returns)) == {0, 1}
    assert rl.optimal_values("FrozenLake-v1").start == pytest.approx(14 / 17)


@pytest.mark.parametrize("wrap", [lambda env: env, gymnasium.Wrapper])
def test_our_own_problems_keep_their_discount_and_features_under_a_wrapper(wrap):
    runs = rl.train(wrap(gymnasium.make("rlcourse/TiledCliff-v0")), rl.Sarsa(), 2)
    assert (runs.layout.gamma, runs.theta.shape) == (0.9, (1, 264))


def test_a_step_size_that_was_not_given_suits_the_features():
    agent = rl.Sarsa(features=rl.Tiles(), lam=0.9)
    usual, shared, given = (
        rl.train("MountainCar-v0", x, 300, runs=8)
        for x in (agent, agent.replace(alpha=0.1 / 8), agent.replace(alpha=0.1, gamma=1))
    )
    assert_array_equal(usual.theta, shared.theta)
    assert usual.terminated[:, -50:].mean() > 0.9 and not usual.diverged.any()
    assert given.diverged.all()


def test_gq_with_a_long_trace_needs_slower_second_weights():
    agent = rl.GQ(features=rl.Tiles(), lam=0.9)
    usual, slower = (
        rl.train("MountainCar-v0", x, 1000, runs=6, seed=11)
        for x in (agent, agent.replace(eta=0.1))
    )
    assert usual.diverged.mean() > 0.5
    assert slower.terminated[:, -100:].mean() > 0.6 and not slower.diverged.any()


def test_schedules_are_read_by_episode_and_by_step():
    seen = []

    def rule(episode, alpha, epsilon, k):
        seen.append((episode, alpha, epsilon, k))

    agent = rl.Agent(rule, alpha=lambda step: step, epsilon=lambda n: 0.5**n, k=lambda n: -n)
    rl.train(CLIFF, agent, 400, max_steps=3, resume=rl.train(CLIFF, agent, 400, max_steps=3))
    assert seen == [(i // 3, i, 0.5 ** (i // 3), -(i // 3)) for i in range(2400)]


@pytest.mark.parametrize("name", ["alpha", "epsilon", "temperature"])
def test_a_compiled_schedule_equals_resuming_with_the_next_value(name):
    whole = rl.train(TOWER, rl.Sarsa(**{name: lambda n: 0.9 if n < 1500 else 0.2}), 3000, runs=3)
    first = rl.train(TOWER, rl.Sarsa(**{name: 0.9}), 1500, runs=3)
    assert_array_equal(whole.Q, rl.train(TOWER, rl.Sarsa(**{name: 0.2}), 1500, resume=first).Q)


def test_a_schedule_is_checked_only_as_far_as_it_is_used():
    agent = rl.Sarsa(epsilon=lambda episode: 1 - episode / 10)
    rl.train(TOWER, agent, 11)
    with pytest.raises(ValueError, match=r"epsilon must be at least 0(.|\n)*at episode 11"):
        rl.train(TOWER, agent, 12)


def test_a_rules_defaults_and_every_setting_reach_it():
    seen = set()

    def rule(temperature, alpha=0.5, lam=0.8, gamma=0.7, tolerance=3):
        seen.add((temperature, alpha, lam, gamma, tolerance))

    rl.train(TOWER, rl.Agent(rule, temperature=0.1), 1)
    rl.train(TOWER, rl.Agent(rule, temperature=2, alpha=0.1, tolerance=0.5), 1)
    assert seen == {(0.1, 0.5, 0.8, 0.7, 3), (2, 0.1, 0.8, 0.7, 0.5)}


def test_a_cart_pole_rule_has_defaults_and_numbers_of_its_own():
    @rl.compiled
    def rule(theta, g, delta, share, alpha=0.1):
        theta += alpha * share * delta * g

    ours = rl.train(CART, rl.NewtonSarsa(rule=rule, share=2), 3)
    assert_array_equal(ours.theta, rl.train(CART, rl.NewtonSarsa(alpha=0.2), 3).theta)


def on_arrays(theta, z, x, r, x2, alpha, gamma, lam):
    z[:] = gamma * lam * z + x
    theta += alpha * (r + gamma * theta @ x2 - theta @ x) * z


def test_normalise_reaches_a_rule_on_arrays():
    start = np.random.default_rng(0).normal(size=264)
    options = {"alpha": 0.3, "lam": 0.5, "normalise": True, "initial": start, "tolerance": 0}
    ours, theirs = (
        rl.train(TILED, x, 3).theta for x in (rl.Sarsa(**options), rl.Agent(on_arrays, **options))
    )
    assert_allclose(ours, theirs)


def marks(theta, e, phi):
    mark(e, phi)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: rl.Agent(lambda Q, w=0.5: None), "w=0.5, but the loop supplies w"),
        (lambda: rl.Agent(lambda Q, rho=0.9: None), "the loop supplies rho"),
        (lambda: rl.Agent(lambda Q, epsilon=1e-8: None), "explores with 0.1"),
        (lambda: rl.Agent(marks, alpha=0.5), "alpha, which is not one"),
        (lambda: rl.Agent(marks, gamma=0.5), "gamma, which is not one"),
        (lambda: rl.Agent(on_arrays, interest=2), "interest, which is not one"),
        (lambda: rl.Agent(on_arrays, trace="replacing"), "calls mark"),
        (lambda: rl.Agent(rules.sarsa_momentum, mu=0.5, trace="replacing"), "calls mark"),
        (lambda: rl.Agent(on_arrays, tolerance=0.1), "asks for e"),
        (lambda: rl.Agent(rules.sarsa, target="greedy"), "asks for pi2"),
        (lambda: rl.Agent(on_arrays, normalise=True, features=np.tri(48)), "the same Σφ"),
        (lambda: rl.Sarsa(epsilon=0.3, temperature=1), "by softmax here, so leave epsilon out"),
        (lambda: rl.Sarsa(temperature=1, behaviour=[0.25] * 4), "leave temperature out"),
        (lambda: rl.TD(epsilon=0.3), "fixed behaviour"),
        (lambda: rl.Sarsa(normalise="no"), "True or False"),
        (lambda: rl.Sarsa(alpah=1), "Did you mean alpha"),
        (lambda: rl.NewtonSarsa(selector=lambda: 0.0, starts=3), "starts, which is not one"),
        (lambda: rl.DynaQ(planning=1.5), "whole number"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(make, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        rl.train(CLIFF, make(), 1)


def test_a_rule_that_marks_its_trace_may_choose_its_kind():
    for rule in (marks, lambda e, phi: marks(None, e, phi)):
        steps = rl.record(CLIFF, rl.Agent(rule, trace="replacing"), 1, max_steps=99)
        assert np.nanmax(steps[-1].trace) == 1


def test_a_plain_rule_may_keep_its_arguments():
    kept = []

    def rule(s, a, x, q2, b2):
        kept.append((4 * s + a, x, q2, q2.copy()))

    rl.train(CLIFF, rl.Agent(rule, initial=np.arange(192.0), epsilon=1), 1, max_steps=30)
    assert len({pair for pair, *_ in kept}) > 5
    for pair, x, q2, then in kept:
        assert x.argmax() == pair and (q2 == then).all()


def test_a_flag_and_a_modules_value_mean_the_same_compiled():
    def rule(Q, s, a, done, cut):
        Q[s, a] = config.BONUS * ~done + 10 * ~cut

    for config.BONUS in (2.0, 3.0):
        Q = rl.train(TOWER, rl.Agent(rule, epsilon=1), 30).Q[0]
        assert Q[0, :2].tolist() == [10, 10 + config.BONUS]
        rl.compiled(rule)


@pytest.mark.parametrize("wrap", [lambda env: env, gymnasium.wrappers.RecordEpisodeStatistics])
def test_max_steps_may_lengthen_a_time_limit(wrap):
    env = wrap(gymnasium.make("MountainCar-v0"))
    agent = rl.Sarsa(features=rl.Tiles(), behaviour=[0, 1, 0])
    assert rl.train(env, agent, 1, max_steps=300).steps.item() == 300
    assert rl.train(env, agent, 1).steps.item() == 200
    assert list(getattr(env, "length_queue", [300, 200])) == [300, 200]


def test_an_environments_own_limit_cannot_be_lengthened():
    env = gymnasium.make("rlcourse/CartPole-v0", max_steps=5)
    with pytest.raises(ValueError, match="stops itself at 5"):
        rl.train(env, rl.NewtonSarsa(scale=(1, 1, 1, 1)), 1, max_steps=9)


def test_runs_that_did_not_balance_have_not_diverged():
    runs = rl.train(rl.single_pole(), rl.NewtonSarsa(alpha=0.3, lam=0.8), 60, runs=16)
    found, waiting = rl.estimate(runs.trials), (~runs.success & ~runs.diverged).sum()
    assert (found.diverged, found.unfinished) == (runs.diverged.sum(), waiting)
    assert waiting and f"({waiting} of 16 runs gave no value)" in repr(found)
    assert rl.estimate(-runs.steps[:, -1] / 50).diverged == runs.diverged.sum()


@pytest.mark.parametrize("mark_it", [lambda rule: rule, rl.compiled])
def test_a_wrong_array_is_an_error_and_not_a_crash(mark_it):
    def rule(memory, phi):
        add(memory, 1.0, phi)

    with pytest.raises(IndexError):
        rl.train(CLIFF, rl.Agent(mark_it(rule)), 1)


def test_the_stop_button_answers_whatever_a_step_costs():
    agent = rl.DynaQ(planning=3_000_000)
    rl.train(CLIFF, agent, steps=1)
    threading.Timer(0.1, _thread.interrupt_main).start()
    began = time.process_time()
    with pytest.raises(KeyboardInterrupt):
        rl.train(CLIFF, agent, steps=10**6, every=10**6, jobs=1)
    assert time.process_time() - began < 5  # the steps would take hours


def test_agents_and_runs_can_be_pickled():
    runs = rl.train(CART, rl.NewtonSarsa(lam=0.5), 2)
    again = pickle.loads(pickle.dumps(runs))
    assert again.agent == runs.agent != runs.agent.replace(lam=0.4)
    assert_array_equal(again.balanced, runs.balanced)


@pytest.mark.parametrize(
    ("problem", "agent", "line"),
    [
        (CLIFF, rl.Sarsa(lam=0.5), "sarsa_lambda"),
        (CART, rl.NewtonSarsa(mu=0.3), "newton_move"),
        (CART, rl.QuadraticQ(rounds=2), "remember"),
    ],
)
def test_a_debugger_reaches_the_equations(problem, agent, line):
    called, before = set(), sys.gettrace()
    compiled = rl.train(problem, agent, 2, max_steps=6)
    sys.settrace(lambda frame, *_: called.add(frame.f_code.co_name))
    try:
        plain = rl.train(problem, agent, 2, max_steps=6, compiled=False)
    finally:
        sys.settrace(before)
    assert line in called
    assert_array_equal(plain.theta, compiled.theta)


def test_the_cart_pole_trains_with_numba_switched_off():
    text = "rl.train(rl.single_pole(), rl.NewtonSarsa(), 2).theta.sum()"
    command = [sys.executable, "-W", "ignore", "-c", f"import rlcourse as rl; print({text})"]
    printed = subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert float(printed) == eval(text)


def test_an_edit_to_anything_in_one_of_our_own_loops_takes_effect(monkeypatch):
    before = rl.train(TOWER, rl.QLearning(epsilon=1), 50).Q
    monkeypatch.setattr(rules, "largest", rl.compiled(lambda q: 7.0))
    after = rl.train(TOWER, rl.QLearning(alpha=1, epsilon=1), 50).Q
    assert after[0, 0, 1] == 7
    monkeypatch.undo()
    assert_array_equal(rl.train(TOWER, rl.QLearning(epsilon=1), 50).Q, before)


def test_a_temperature_may_fall_to_nothing():
    runs = rl.train(TOWER, rl.Sarsa(temperature=lambda episode: 0.5**episode), 1200, runs=9)
    assert not runs.diverged.any() and (np.ptp(runs.returns[:, -50:], axis=1) == 0).all()
