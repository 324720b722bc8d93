"""Angles that wrap around, and jumps. Episode n has the id 10 n."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loaders.model.signals import Role, Signal

from ...support.recordings import Recordings, arm, assessment_of, found


@pytest.fixture
def arms():
    return [arm(seed) for seed in range(10)]


@settings(max_examples=25)
@given(
    episode=st.integers(0, 5),
    joint=st.integers(0, 3),
    step=st.integers(5, 170),
    unit=st.sampled_from([1, 180 / np.pi, 2048 / np.pi]),
)
def test_a_wrap_is_found_anywhere_in_any_unit(episode, joint, step, unit):
    arms = [arm(seed) for seed in range(6)]
    arms[episode]["state"][step:, joint] -= 2 * np.pi
    for recording in arms:
        recording["state"] *= unit
    assert [hit for hit in found(arms) if hit[0] != "narrow"] == [("wrap", 10 * episode, step)]


def test_a_joint_at_rest_can_wrap_and_so_can_a_pose_that_leaves_its_turn(arms):
    steps = len(arms[2]["action"])
    arms[1]["action"][60:, 3] -= 2 * np.pi
    arms[2]["more"] = {
        "eef_rotation": Signal(np.linspace(-1, -2, steps) - 2 * np.pi * (np.arange(steps) >= 9), Role.STATE)
    }
    arms[3]["action"][:, 4] = 200 * arms[3]["action"][:, 4] - 100
    assert [hit for hit in found(arms) if hit[0] == "wrap"] == [("wrap", 10, 60), ("wrap", 20, 9)]


def test_euler_angles_and_quaternions_may_flip(arms):
    steps = len(arms[0]["action"])
    angle = np.linspace(2.5, 3.8, steps)
    sign = np.where(angle > 3, -1, 1)[:, None]
    arms[0]["more"] = {"eef_rotation": Signal((angle[:, None] + np.pi) % (2 * np.pi) - np.pi, Role.STATE)}
    for number, recording in enumerate(arms):
        turn = np.linspace(0, 1, len(recording["action"]))
        quaternion = np.stack([np.cos(turn), np.sin(turn), 0 * turn, 0 * turn], 1) * (sign if number == 0 else 1)
        recording["more"] = recording.get("more", {}) | {"q": Signal(quaternion, Role.STATE)}
    assert found(arms) == []


@settings(max_examples=25)
@given(episode=st.integers(0, 5), joint=st.integers(0, 2), step=st.integers(4, 170), lasting=st.booleans())
def test_a_jump_is_found_anywhere(episode, joint, step, lasting):
    arms = [arm(seed) for seed in range(6)]
    arms[episode]["state"][step : None if lasting else step + 1, joint] += 1.2
    ((name, where, at),) = found(arms)
    assert (name, where) == ("jump", 10 * episode)
    assert at in (step, step + 1)


def test_jumps_that_are_the_datasets_way_are_no_finding(arms):
    for number, recording in enumerate(arms):
        recording["action"][:, :3] = recording["action"][::40, :3].repeat(40, axis=0)[
            : len(recording["action"])
        ]  # waypoints
        presses = np.random.default_rng(number).integers(0, 18, len(recording["action"]))
        recording["more"] = {"button": Signal(presses, Role.ACTION)}
    arms[4]["state"][50:, 3] += 0.02  # large only beside that joint's own noise
    assert found(arms) == []


@pytest.mark.parametrize("rest", [0, 60])
@pytest.mark.parametrize("ramp", [[14.1, 19.3, 25.2, 31.7], [0, 6.28, 9.5, 10], [20, 26.28, 26.28, 26.28]])
def test_a_quick_move_in_degrees_is_no_wrap(arms, ramp, rest):
    steps = len(arms[2]["state"])
    joint = np.concatenate([np.full(90, ramp[0]), ramp, np.full(steps - 94, ramp[-1])]) + rest
    arms[2]["more"] = {"lift": Signal(joint + np.random.default_rng(0).normal(0, 0.01, steps), Role.STATE)}
    assert [hit for hit in found(arms) if hit[0] == "wrap"] == []


@pytest.mark.parametrize(("before", "after", "wraps"), [(99.5, -99.5, 1), (170, -30, 0), (2000, 2360, 0)])
def test_a_wrap_fits_the_unit_that_the_values_imply(arms, before, after, wraps):
    steps = np.arange(len(arms[2]["state"]))
    arms[2]["more"] = {"lift": Signal(np.where(steps < 90, before, after) + 0.2 * np.sin(steps / 9), Role.STATE)}
    assert [hit for hit in found(arms) if hit[0] == "wrap"] == [("wrap", 20, 90)] * wraps


@pytest.mark.parametrize(("size", "kind"), [(2 * np.pi, "wrap"), (3, "jump")])
def test_one_movement_is_one_finding_however_often_it_is_stored(arms, size, kind):
    arms[4]["action"][80:, 1] += size
    arms[4]["state"][81:, 1] += size
    for recording in arms:
        recording["more"] = {
            f"{name}.joints": Signal(recording[name][:, :3], Role(name)) for name in ("action", "state")
        }
    findings = [finding for finding in assessment_of(Recordings(arms)).findings if finding.check == kind]
    assert [(finding.episode, finding.step, finding.field) for finding in findings] == [(40, 80, "action")]
    assert findings[0].message.endswith("The same is in action.joints, state, state.joints.")


def test_a_message_shows_the_digits_that_differ(arms):
    for recording in arms:
        recording["state"] = recording["state"].astype(float) + 2_000_000
    arms[3]["state"][70:, 0] += 3
    message = next(finding.message for finding in assessment_of(Recordings(arms)).findings if finding.check == "jump")
    before, after = map(float, re.search(r"from (\S+) to (\S+) at", message).groups())
    assert (before, after) == pytest.approx(tuple(arms[3]["state"][69:71, 0]), abs=0.005)


def test_a_force_may_spike_and_does_not_dwarf_the_jump_of_a_joint_beside_it(arms):
    for number, recording in enumerate(arms):
        forces = np.random.default_rng(number).normal(0, 20, (len(recording["state"]), 3))
        forces[60] += 2000 * (number == 2)
        joints = recording.pop("state")[:, :3]
        joints[70:, 0] += 1.2 * (number == 5)
        names = ["joint_1", "joint_2", "joint_3", "force_x", "force_y", "force_z"]
        recording["more"] = {"robot": Signal(np.hstack([joints, forces]), Role.STATE, names=names)}
    assert [hit for hit in found(arms) if hit[0] == "jump"] == [("jump", 50, 70)]


def test_the_unit_comes_from_the_whole_dataset(arms):
    """One episode of a joint in degrees stays near zero, and takes a step that would be a turn in radians."""
    for number, recording in enumerate(arms):
        steps = np.arange(len(recording["state"]))
        lift = 40 * np.sin(steps / 40) if number else np.where(steps < 90, 6.4, 0.1) + 0.2 * np.sin(steps / 9)
        recording["more"] = {"lift_joint_position": Signal(lift, Role.STATE)}
    assert [hit for hit in found(arms) if hit[0] == "wrap"] == []


@pytest.mark.parametrize(("name", "severity"), [("yaw", "note"), ("wrist_joint", "warning")])
def test_a_heading_wraps_by_design_and_a_joint_does_not(arms, name, severity):
    for number, recording in enumerate(arms):
        angle = np.linspace(100, 220 if number == 4 else 170, len(recording["state"]))
        recording["more"] = {name: Signal((angle + 180) % 360 - 180, Role.STATE)}
    findings = [each for each in assessment_of(Recordings(arms)).findings if each.check in ("wrap", "jump")]
    assert [(each.check, each.episode, each.severity) for each in findings] == [("wrap", 40, severity)]


def test_a_wrap_does_not_hide_another_joints_calibration(arms):
    arms[3]["state"][-8:, 0] -= 2 * np.pi
    arms[3]["state"][:, 1] += 1
    findings = [each for each in assessment_of(Recordings(arms)).findings if each.check in ("wrap", "calibration")]
    assert [(each.check, each.column) for each in findings] == [("calibration", 1), ("wrap", 0)]


def test_the_flicker_of_a_parked_robots_encoders_is_no_leap():
    recordings = []
    for seed in range(8):
        ticks = np.zeros((47, 6))
        ticks[1:, :3] += seed % 2  # It settles on the next count at once in some episodes, and later in one.
        ticks[20:, 4] += 4 * (seed == 2)
        ticks[40:, 5] += 1
        rows = (np.linspace(-1, 1, 6) + 0.00038 * ticks).astype(np.float32)
        recordings.append({"action": rows + 0.01, "state": rows})
    assert [each for each in found(recordings) if each[0] in ("jump", "stale-start")] == []
