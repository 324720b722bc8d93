"""A command that is logged after its effect is found in the state, or else in the pictures."""

import numpy as np
import pytest

from episode_browser.export.report.evidence import usual_episode

from ...support.recordings import Recordings, assessment_of, check, teleoperated


def late(recordings, frames=False):
    return [each for each in assessment_of(Recordings(recordings), frames).findings if each.check == "late-command"]


@pytest.mark.parametrize("delay", [3, 12])
def test_a_gripper_command_that_trails_the_fingers(delay):
    recordings = [teleoperated(seed, lag=[2, 2, 2, 2, 2, 0]) for seed in range(5)]
    for each in recordings:
        each["action"][:, 5] = np.pad(each["action"][:-delay, 5], (delay, 0), "edge")
    (finding,) = late(recordings)
    assert (finding.episode, finding.field, finding.column) == (None, "action", 5)
    assert finding.message.startswith(f"action[gripper] changes {delay} steps after state[gripper] does.")
    assert f"A shift of {delay + 1} would mend it" in finding.message
    for each in recordings:
        each["action"][:, 5] = np.pad(each["action"][delay + 1 :, 5], (0, delay + 1), "edge")
    assert late(recordings) == []


@pytest.mark.parametrize("lag", [0, 1, 9])
def test_a_state_that_keeps_up_or_trails_is_not_reported(lag):
    assert late([teleoperated(seed, lag=lag) for seed in range(5)]) == []


def filmed(seed, delay):
    """The arm stops twice, and fingers that no state reports cross the picture `delay` steps before their command."""
    random = np.random.default_rng(seed)
    closes, opens = int(random.integers(65, 75)), int(random.integers(165, 175))
    steps = np.arange(240)
    is_moving = (np.abs(steps - 75) > 35) & (np.abs(steps - 175) > 35)
    travelled = np.cumsum(is_moving) / is_moving.sum()
    joints = np.sin(np.pi * travelled[:, None] * [1, 1.2, 1.5, 0.8, 0.5]) * random.uniform(0.8, 1.2, 5)
    closed = np.interp(steps, [closes - 1, closes + 2, opens - 1, opens + 2], [0, 1, 1, 0])
    command = (steps >= closes + delay) & (steps < opens + delay)
    frames = 120 + 90 * np.sin(np.arange(64) / 6 + 4 * joints[:, :1])[:, None, :, None] + np.zeros((1, 48, 1, 3))
    frames[:, 30:] = np.where(np.arange(64) < 30 * closed[:, None], 10, 200)[:, None, :, None]
    frames += random.normal(0, 1, frames.shape)
    return {"action": np.column_stack([joints, command]), "state": joints[:, :4], "frames": frames.astype(np.uint8)}


def test_a_gripper_that_is_only_in_the_action_is_watched_in_the_pictures():
    recordings = [filmed(seed, 10) for seed in range(5)]
    (finding,) = late(recordings, frames=True)
    assert "10 steps before closing and 10 steps before opening" in finding.message
    assert "A shift of 11" in finding.message
    assert usual_episode(finding, check(Recordings(recordings), frames=True).snapshot()) is None
    episode, step = finding.example
    assert recordings[episode // 10]["action"][step + 9 : step + 11, 5].tolist() == [0, 1]


@pytest.mark.parametrize("delay", [-1, -6])
def test_fingers_that_move_after_their_command_are_not_reported(delay):
    assert late([filmed(seed, delay) for seed in range(5)], frames=True) == []
