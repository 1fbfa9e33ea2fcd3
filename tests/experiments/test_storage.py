import json
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_equal

import rlcourse as rl
from rlcourse.learning.rules import sarsa_momentum

CLIFF, AGENT = rl.tiled_cliff(), rl.GQ(alpha=0.05, lam=0.8, eta=0.5)


@pytest.fixture
def saved(tmp_path):
    rl.save(rl.train(CLIFF, AGENT, 5, runs=2), tmp_path / "runs.npz")
    return tmp_path / "runs.npz"


@pytest.mark.parametrize(
    ("problem", "agent", "unit"),
    [
        (CLIFF, AGENT, "steps"),  # stops in the middle of an episode
        (CLIFF, rl.Sarsa(alpha=0.05, lam=0.8, trace="true-online"), "steps"),
        (CLIFF, rl.Agent(sarsa_momentum, alpha=0.02, mu=0.5), "steps"),
        (rl.tower(), rl.QLearning(), "episodes"),
        (gymnasium.make("CartPole-v1"), rl.Sarsa(features=rl.Tiles(2, 2, -1, 1)), "episodes"),
    ],
)
def test_resuming_equals_never_having_stopped(problem, agent, unit, tmp_path):
    options = {"runs": 3, "seed": 4, "history": True}
    whole = rl.train(problem, agent, **{unit: 20}, **options)
    rl.save(rl.train(problem, agent, **{unit: 7}, **options), tmp_path / "part")
    resumed = rl.train(
        problem, agent, **{unit: 13}, resume=rl.load(tmp_path / "part", problem, agent)
    )
    assert_equal(resumed.state, whole.state)
    assert_equal(resumed.records, whole.records)


def test_resuming_leaves_the_earlier_runs_alone_and_takes_new_parameters():
    earlier = rl.train(CLIFF, AGENT, 5)
    theta = earlier.theta
    assert_equal(rl.train(CLIFF, AGENT.replace(alpha=0), 5, resume=earlier).theta, theta)
    assert (rl.train(CLIFF, AGENT, 5, resume=earlier).theta != theta).any()
    assert_equal(earlier.theta, theta)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"agent": rl.Sarsa()}, "cannot resume: w has shape"),
        ({"runs": 3}, "have runs=1"),
        ({"episodes": None, "steps": 5}, "trained by episodes"),
        ({"problem": CLIFF.replace(features=None)}, "theta has shape"),
    ],
)
def test_what_cannot_be_resumed(changes, cause):
    with pytest.raises(ValueError, match=cause):
        rl.train(
            **{"problem": CLIFF, "agent": AGENT, "episodes": 1} | changes,
            resume=rl.train(CLIFF, AGENT, 1),
        )


def test_an_episode_cannot_be_carried_into_a_state_that_does_not_exist():
    small = rl.Problem.from_table({0: dict.fromkeys("abcd", (1, 0))}, 0, features=np.ones((2, 66)))
    with pytest.raises(ValueError, match="another problem"):
        rl.train(small, AGENT, steps=1, resume=rl.train(CLIFF, AGENT, steps=5, runs=9))


def test_a_mismatch_is_named(saved):
    with pytest.raises(ValueError, match=r"another agent: its lam is 0\.8, and this one's is 0\.5"):
        rl.load(saved, CLIFF, AGENT.replace(lam=0.5))
    with pytest.raises(ValueError, match="another problem: its reward"):
        rl.load(saved, CLIFF.replace(reward=2 * CLIFF.reward), AGENT)


def test_a_damaged_file_is_refused_or_still_right(saved):
    whole, theta = saved.read_bytes(), rl.load(saved, CLIFF, AGENT).theta
    for place in range(0, len(whole), 41):
        saved.write_bytes(whole[:place])
        with pytest.raises(ValueError, match=r"runs\.npz"):
            rl.load(saved, CLIFF, AGENT)
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 255]) + whole[place + 1 :])
        try:
            loaded = rl.load(saved, CLIFF, AGENT)
        except ValueError as error:
            assert "runs.npz" in str(error)
        else:
            assert_equal(loaded.theta, theta)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ({"x": np.ones(3)}, "not a file of saved runs"),
        ({"header": np.array([{}], dtype=object)}, "not a file of saved runs"),
        ({"header": json.dumps({"format": "rlcourse runs", "version": 3})}, "format version 3"),
    ],
)
def test_a_foreign_file_is_refused(contents, cause, tmp_path):
    np.savez(tmp_path / "other.npz", **contents)
    with pytest.raises(ValueError, match=cause):
        rl.load(tmp_path / "other.npz", CLIFF, AGENT)


def test_an_interrupted_save_leaves_the_old_file(saved, monkeypatch):
    def interrupted(file, **arrays):
        file.write(b"half")
        raise KeyboardInterrupt

    before = saved.read_bytes()
    monkeypatch.setattr(np, "savez_compressed", interrupted)
    with pytest.raises(KeyboardInterrupt):
        rl.save(rl.train(CLIFF, AGENT, 1), saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_saving_replaces_runs_and_nothing_else(saved):
    runs = rl.train(CLIFF, AGENT, 1)
    rl.save(runs, saved)
    assert rl.load(saved, CLIFF, AGENT).returns.shape == (1, 1)
    saved.with_name("sheet.ipynb").write_text("{}", encoding="utf-8")
    with zipfile.ZipFile(saved.with_name("essay.docx"), "w") as essay:
        essay.writestr("text", "mine")
    for name in ("sheet.ipynb", "essay.docx"):
        with pytest.raises(FileExistsError, match="left alone"):
            rl.save(runs, saved.with_name(name))


def test_another_time_limit_is_another_problem(tmp_path):
    lake, shorter = (gymnasium.make("FrozenLake-v1", max_episode_steps=n) for n in (100, 5))
    rl.save(rl.train(lake, rl.Sarsa(), 1), tmp_path / "lake.npz")
    with pytest.raises(ValueError, match="time limit is 100"):
        rl.load(tmp_path / "lake.npz", shorter, rl.Sarsa())


@pytest.mark.parametrize(
    ("name", "problem", "agent"),
    [
        ("gq", rl.tower(), rl.GQ(lam=0.5)),
        ("newton", rl.single_pole(), rl.NewtonSarsa(mu=0.3)),
        ("quadratic", rl.double_pole(), rl.QuadraticQ()),
    ],
)
def test_files_of_format_version_1_open_and_resume(name, problem, agent):
    """Users have files like these, which hold two episodes of one run. Never write them again."""
    loaded = rl.load(Path(__file__).with_name("version-1") / f"{name}.npz", problem, agent)
    resumed, whole = rl.train(problem, agent, 2, resume=loaded), rl.train(problem, agent, 4)
    assert_equal(resumed.records, whole.records)


def rule(Q, s, a, r, k, alpha=0.5):
    Q[s, a] += k * alpha * (r - Q[s, a])


@pytest.mark.parametrize(
    ("name", "problem", "agent", "then"),
    [
        ("lake", "FrozenLake-v1", rl.QLearning(), {"gamma": 1}),
        ("tiles", "MountainCar-v0", rl.Sarsa(features=rl.Tiles()), {"gamma": 1, "alpha": 0.1}),
        ("midway", CLIFF, rl.GQ(alpha=0.02, lam=0.5), {}),
        # It was saved with an ε beside its temperature, which is now refused.
        ("rule", CLIFF, rl.Agent(rule, k=2, features="table", temperature=2), {"alpha": 0.1}),
    ],
)
def test_they_resume_under_the_defaults_that_they_began_with(name, problem, agent, then, tmp_path):
    path = Path(__file__).with_name("version-1") / f"{name}.npz"
    rl.save(rl.load(path, problem, agent), tmp_path / "again.npz")
    loaded = rl.load(tmp_path / "again.npz", problem, agent)
    unit, length = f"{loaded.unit}s", loaded.time[-1]
    resumed = rl.train(problem, agent, **{unit: length}, resume=loaded)
    options = {unit: 2 * length, "runs": len(loaded), "every": loaded.plan.every}
    whole = rl.train(problem, agent.replace(**then), **options)
    assert_equal((resumed.theta, resumed.returns), (whole.theta, whole.returns))
    assert np.array_equal(rl.train(problem, agent, **options).theta, whole.theta) == (not then)
    with pytest.raises(ValueError, match="another agent: its alpha"):
        rl.load(path, problem, agent.replace(alpha=0.3))


def test_a_watched_problem_of_ours_had_a_table_then():
    env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make("rlcourse/TiledCliff-v0"))
    agent = rl.Sarsa(alpha=0.05)
    loaded = rl.load(Path(__file__).with_name("version-1") / "watched.npz", env, agent)
    with np.load(Path(__file__).with_name("version-1") / "watched.npz") as file:
        assert_equal(loaded.Q.reshape(2, -1), file["state.theta"])
    longer = rl.train(env, agent, 1, resume=loaded)
    assert (longer.layout.gamma, longer.theta.shape) == (1, (2, 198 * 4))


def test_a_time_limit_that_did_not_hold_then_does_not_hold_on_resuming():
    agent = rl.Sarsa(features=rl.Tiles(1, 1))  # It was saved with max_steps=1000.
    loaded = rl.load(Path(__file__).with_name("version-1") / "limit.npz", "MountainCar-v0", agent)
    assert rl.train("MountainCar-v0", agent, 1, resume=loaded).steps.tolist() == [[200] * 3]


def test_only_what_was_learned_can_be_edited():
    runs = rl.train(CLIFF, AGENT, steps=5)
    runs.state["w"][:] = 0
    assert not rl.train(CLIFF, AGENT.replace(alpha=0), steps=5, resume=runs).w.any()
    with pytest.raises(ValueError, match="read-only"):
        runs.state["trace_at"][:] = 10**9
    runs.state["trace_at"] = runs.state["trace_at"] + 10**9
    with pytest.raises(ValueError, match="trace_at was changed"):
        rl.train(CLIFF, AGENT, steps=5, resume=runs)
