import math

import numpy as np
import pytest

import rlcourse as rl
from rlcourse.base.streams import streams
from rlcourse.learning.network import action_derivatives, q_value, random_weights
from rlcourse.learning.newton import newton_action, newton_search, newton_step, noisy_action

S = np.array([0.3, -0.5, 0.1, 0.8])
NO_STATE = np.empty(0)
# tanh(1 − (a − 0.2)) + tanh(1 + (a − 0.2)), whose one peak is at 0.2.
HILL = np.array([0, 1, 1.2, -1, 1, 0.8, 1])
VALLEY = HILL * [1, -1, 1, 1, -1, 1, 1]


def test_one_step_finds_the_top_of_a_parabola_or_the_nearest_bound():
    assert newton_step(0.75, -2 * (0.75 - 0.25), -2.0) == 0.25
    assert newton_step(0.0, 6.0, -2.0) == 1 and newton_step(0.0, -6.0, -2.0) == -1


@pytest.mark.parametrize(
    ("slope", "curvature"),
    [(1.0, 0.0), (0.0, 0.0), (math.nan, 1.0), (1.0, math.nan), (math.inf, 1.0)],
)
def test_a_step_with_no_finite_value_is_not_taken(slope, curvature):
    assert newton_step(0.3, slope, curvature) == 0.3


def test_newton_is_drawn_to_minima_too_unless_it_goes_uphill():
    assert newton_search(HILL, NO_STATE, 0.5) == pytest.approx(0.2)
    assert newton_search(HILL, NO_STATE, 0.5, 10, True) == pytest.approx(0.2)
    assert newton_search(VALLEY, NO_STATE, 0.5) == pytest.approx(0.2)
    assert newton_search(VALLEY, NO_STATE, 0.5, 10, True) == 1
    assert newton_action(VALLEY, NO_STATE, 5, 10, True) == -1
    assert newton_action(HILL, NO_STATE, 1, 0, False) == 0
    assert newton_action(HILL, NO_STATE, 5.0) == pytest.approx(0.2)  # as a setting would arrive


@pytest.mark.parametrize("weight", [0.0, math.nan, math.inf, 1e300])
def test_a_flat_or_broken_network_still_gives_an_action(weight):
    assert -1 <= newton_action(np.full(50, weight), S) <= 1


def test_the_selection_is_section_3_of_the_paper():
    def search(theta, a):
        for _ in range(10):
            slope, curvature = action_derivatives(theta, S, a)
            a, before = min(max(a - slope / curvature, -1.0), 1.0), a
            if abs(a - before) < 0.0001:
                break
        return a

    for seed in range(300):
        theta = random_weights(4, spread=2, seed=seed)
        ends = [search(theta, a) for a in (-1.0, -0.5, 0.0, 0.5, 1.0)]
        assert newton_action(theta, S) == max(ends, key=lambda a: q_value(theta, S, a))


def test_the_noise_falls_in_a_straight_line_to_nothing_and_is_clipped():
    stream = streams(0, 1)[0]

    def draws(t):
        return np.array([noisy_action(0.2, t, 1.0, 0.001, stream) for _ in range(4000)])

    assert (draws(900.0).mean(), draws(900.0).std()) == pytest.approx((0.2, 0.1), abs=0.005)
    assert (draws(0.0).min(), draws(0.0).max()) == (-1, 1)
    assert set(draws(1000.0)) == set(draws(5000.0)) == {0.2}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (dict(lam=0.5, mu=0.3), "lam for a trace or mu for momentum"),
        (dict(mu=1.5), "mu must be at least 0 and at most 1"),
        (dict(alpha="0.1"), "alpha must be a number"),
        (dict(scale=(1, 0, 1, 1)), "scale must be above 0"),
        (dict(starts=0), "starts must be at least 1"),
        (dict(rule=lambda theta: None, lam=0.5), "cannot be given lam"),
        (dict(rule=lambda theta, detla: None), "Did you mean 'delta'"),
        (dict(selector=lambda theta, g: 0), "asks for 'g'"),
    ],
)
def test_an_agents_bad_settings_are_named(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rl.NewtonSarsa(**settings)
