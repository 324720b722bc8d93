"""What is planted in a recording is measured back."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episode_browser.analysis.insights.path import spectral_arc_length
from episode_browser.analysis.insights_json import episodes_of, insights_of, subset_of
from loaders.model.signals import Role, Signal

from ...support.recordings import FPS, Recordings, check, teleoperated


def measured(recordings):
    dataset = Recordings(recordings)
    snapshot = check(dataset).snapshot()
    found = insights_of(dataset, snapshot) | {"subset": subset_of(dataset, snapshot.statistics)}
    return found | {"episodes": episodes_of(snapshot)}


def column(recordings, name):
    return [episode[name] for episode in measured(recordings)["episodes"]]


@settings(max_examples=20)
@given(st.integers(0, 1000), st.lists(st.integers(0, 9), min_size=6, max_size=6))
def test_each_joints_lag(seed, lags):
    found = measured([teleoperated(seed + offset, lag=lags, head=15) for offset in range(3)])
    assert [(joint["steps"], joint["kind"]) for joint in found["lag"]["joints"]] == [(lag, "target") for lag in lags]
    assert found["lag_steps"] == sorted(lags[:5])[2]


@pytest.mark.parametrize("lag", [1, 2, 6])
@pytest.mark.parametrize("scale", [1, FPS])
@pytest.mark.parametrize("is_named", [True, False])
def test_the_lag_of_a_delta_or_a_velocity(lag, scale, is_named):
    """Action t is the move from state t + lag - 1 to state t + lag."""
    recordings = [teleoperated(seed, lag=lag) for seed in range(4)]
    for each in recordings:
        each["action"] = scale * np.diff(each["action"], axis=0, prepend=each["action"][:1])
        if not is_named:
            each["action"], each["state"] = each["action"][:, :3], each["state"][:, [3, 2, 1, 0]]
    found = measured(recordings)
    assert (found["lag_steps"], found["lag"]["joints"][0]["kind"]) == (lag, "rate")
    assert found["lag"]["joints"][0]["state"] == ("state[pan]" if is_named else "state[3]")


def test_no_lag_is_invented_for_a_state_that_does_not_follow():
    random = np.random.default_rng(0)
    recordings = [teleoperated(seed) for seed in range(6)]
    for each in recordings:
        each["state"] = random.normal(size=each["state"].shape).cumsum(axis=0)
    found = measured(recordings)
    assert (found["lag_steps"], found["lag"]["joints"]) == (None, [])
    assert found["lag"]["absent"].startswith("No state follows an action")


@pytest.mark.parametrize(("memory", "chunk"), [(0.8, 4), (0.92, 9)])
def test_the_chunk_length_is_where_the_autocorrelation_halves(memory, chunk):
    """That of a first-order process is its memory to the power of the lag."""
    actions = np.random.default_rng(0).normal(size=(4000, 8, 3))
    for step in range(1, len(actions)):
        actions[step] += memory * actions[step - 1]
    found = measured([{"action": actions[:, episode]} for episode in range(8)])
    assert found["autocorrelation"]["values"][:10] == pytest.approx(memory ** np.arange(10), abs=0.02)
    assert found["chunk_steps"] == chunk


@settings(max_examples=25)
@given(st.integers(0, 1000), st.integers(15, 300), st.integers(15, 300), st.booleans())
def test_idle_ends(seed, head, tail, is_stale):
    recording = teleoperated(seed, head=head, tail=tail, steps=200, lag=2)
    recording["state"][0, :5] += 0.3 * is_stale
    (episode,) = measured([recording])["episodes"]
    assert (episode["idle_head"], episode["idle_tail"]) == pytest.approx((head, tail - 2), abs=2)
    assert episode["suggested_trim"] == pytest.approx((head, head + 201), abs=2)


def test_no_trim_is_suggested_for_a_brief_wait_or_a_robot_that_never_moves():
    dead = {"action": np.ones((100, 3)), "state": np.ones((100, 3))}
    assert column([teleoperated(0, head=3, tail=4), dead], "suggested_trim") == [None, None]


@pytest.mark.parametrize("ending", [np.full(60, 0.02), np.tile([0.03, -0.03], 30)], ids=["steady", "shaking"])
def test_no_trim_is_suggested_while_a_rate_commands_a_move(ending):
    recordings = []
    for seed in range(4):
        moves = np.diff(teleoperated(seed)["action"][:, :3], axis=0)
        moves = np.vstack([np.zeros((40, 3)), moves, np.tile(ending[:, None], 3)])
        recordings.append({"action": moves, "more": {"action": Signal(moves, Role.ACTION, ["dx", "dy", "dz"])}})
    found = measured(recordings)["episodes"]
    assert [(each["idle_head"], each["idle_tail"]) for each in found] == [(39, 0)] * 4


@pytest.mark.parametrize("as_stored", [lambda v: v, lambda v: 1 - v, lambda v: 0.08 * v, lambda v: 100 - 200 * v])
def test_grasps_in_any_unit_and_direction(as_stored):
    planted = [1, 0, 2, 1, 3, 1]
    recordings = [teleoperated(seed, grasps=count) for seed, count in enumerate(planted)]
    recordings[3]["action"][20:22, 5] = 0  # a slip of the finger
    for each in recordings:
        for name in "action", "state":
            each[name][:, 5] = as_stored(each[name][:, 5])
    assert column(recordings, "grasps") == planted


def test_the_path_of_a_hand_that_goes_round_a_circle():
    angle = np.linspace(0, 2 * np.pi, 400)
    place = 0.3 * np.stack([np.cos(angle), np.sin(angle), 0 * angle], axis=1)
    recording = teleoperated(0, steps=400) | {"more": {"eef_position": Signal(place, Role.STATE)}}
    assert column([recording], "path_length") == [pytest.approx(2 * np.pi * 0.3, rel=1e-4)]


def test_the_spectral_arc_length_has_its_authors_value():
    """The example that comes with the reference code of Balasubramanian and others."""
    assert spectral_arc_length(np.exp(-5 * np.arange(-1, 1, 0.01) ** 2), 100) == pytest.approx(-1.41403, abs=1e-5)


def test_the_shaky_episode_is_least_smooth_and_the_stray_one_farthest_from_its_task():
    recordings = [teleoperated(0, steps=200) | {"task": "Wipe"} for _ in range(6)]
    recordings += [teleoperated(1, steps=200) | {"task": "Pour"} for _ in range(3)]
    recordings[2]["state"][:, :5] = recordings[2]["state"][np.arange(200) // 8 * 8, :5]
    recordings[4]["state"] = recordings[8]["state"]
    assert np.argmin(column(recordings, "smoothness")) == 2
    assert np.flatnonzero(np.array(column(recordings, "distance")) > 0.2).tolist() == [4]


def test_discrete_actions_and_returns():
    games = [([0, 1, 1, 3], [0, 1, 0, 1]), ([3, 1, 1, 1, 0, 0], [0, 0, 0, 0, 0, 8])]
    found = measured([{"action": np.array(actions), "reward": np.array(rewards, float)} for actions, rewards in games])
    assert found["discrete_actions"]["actions"] == ["0", "1", "3"]
    assert found["discrete_actions"]["shares"] == [0.3, 0.5, 0.2]
    assert found["discrete_actions"]["transitions"] == [[1, 1, 0], [1, 3, 1], [0, 1, 0]]
    assert found["subset"]["returns"] == {"mean": 5, "median": 5, "min": 2, "max": 8}
    parts = [found["lag"], found["autocorrelation"], *found["measures"].values()]
    assert all(part["absent"] and part["method"] for part in parts)
