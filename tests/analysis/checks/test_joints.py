"""The checks of joints and actions, beside the sound robots that look like their faults. Episode n has the id 10 n."""

from dataclasses import replace

import numpy as np
import pytest

from episode_browser.analysis.checks import check_episode
from episode_browser.analysis.meaning import Meanings
from loaders.model.signals import Role, Signal

from ...support.recordings import FPS, NAMES, Recordings, assessment_of, teleoperated


class Named(Recordings):
    """Its action and state have the given names for their dimensions."""

    def __init__(self, recordings, action=NAMES[6], state=NAMES[6]):
        super().__init__(recordings)
        self.names = {"action": action, "state": state}

    def _read(self, position, files):
        episode = super()._read(position, files)
        for name, names in self.names.items():
            episode.signals[name] = replace(episode.signals[name], names=names)
        return episode


VELOCITIES = [f"{name}_vel" for name in NAMES[6][:5]] + ["gripper"]
CHANGES = [f"delta_{name}" for name in NAMES[6][:5]] + ["gripper"]


def takes(count=8, **how):
    return [teleoperated(seed, **how) for seed in range(count)]


def findings_of(check, dataset):
    dataset = Recordings(dataset) if isinstance(dataset, list) else dataset
    findings = assessment_of(dataset).findings
    assert "unchecked" not in {each.check for each in findings}
    return [each for each in findings if each.check == check]


def verdicts(check, dataset):
    return [(each.severity, each.episode) for each in findings_of(check, dataset)]


def as_rates(recordings, name, gain=1):
    for recording in recordings:
        recording[name][:, :5] = gain * np.diff(recording[name][:, :5], axis=0, append=recording[name][-1:, :5])
    return recordings


def test_a_joint_that_trails_by_over_a_second_is_not_dead():
    recordings = takes(head=80, lag=27)
    for recording in recordings:
        recording["state"] = recording["action"][(np.arange(len(recording["action"])) - 27).clip(0)]
    assert verdicts("dead-joint", recordings) == []


def test_a_blip_of_a_command_needs_no_response():
    recordings = takes()
    for name in "action", "state":
        recordings[2][name][:, 5] = 1
    recordings[2]["action"][90:93, 5] = 0
    assert ("warning", 20) not in verdicts("dead-joint", recordings)
    recordings[2]["action"][90:150, 5] = 0
    assert verdicts("dead-joint", recordings) == [("warning", 20)]


def test_a_joint_may_overshoot_the_limit_at_which_it_waits():
    recordings = takes(steps=400)
    state = recordings[4]["state"][:, 0]
    limit = state[0] + 0.3 * np.ptp(state)
    state[:] = state.clip(max=limit)
    state[state.argmax()] += 0.01
    assert verdicts("dead-joint", recordings) == []


def test_a_state_of_changes_rests_at_zero_without_being_dead():
    recordings = as_rates(takes(), "state")
    recordings[3]["state"][60:160, 1] = 0
    assert verdicts("dead-joint", Named(recordings, state=CHANGES)) == []


def test_a_joint_that_ignores_its_velocity_command():
    recordings = as_rates(takes(20), "action", FPS)
    recordings[3]["state"][:, 1] = 0.5
    (finding,) = findings_of("dead-joint", Named(recordings, action=VELOCITIES))
    assert (finding.severity, finding.episode) == ("warning", 30)
    assert finding.message == "state[lift] stays at 0.5 throughout, while its action tells it to move."


def test_a_gripper_that_is_driven_against_its_stop_is_not_dead():
    recordings = as_rates(takes(20), "action", FPS)
    for recording in recordings:
        recording["action"][:, 5] = FPS * np.diff(recording["action"][:, 5], append=1)
    recordings[3]["action"][:, 5], recordings[3]["state"][:, 5] = 0.5, 1
    assert ("warning", 30) not in verdicts("dead-joint", Named(recordings, action=[*VELOCITIES[:5], "gripper_vel"]))


def test_a_joint_that_one_take_does_not_use_is_only_a_note():
    recordings = takes()
    for name in "action", "state":
        recordings[5][name][:, 4] = 0.1
    assert verdicts("dead-joint", recordings) == [("note", 50)]


def test_a_dead_joint_does_not_hide_the_calibration_of_another():
    recordings = takes()
    recordings[2]["state"][:, 0] = recordings[2]["state"][0, 0]
    recordings[2]["state"][:, 3] += 0.4
    assert [(each.episode, each.column) for each in findings_of("calibration", recordings)] == [(20, 3)]


def test_a_joint_at_its_limit_has_no_other_gain():
    recordings = takes()
    for recording in recordings:
        recording["action"][:, 1] = np.sin(np.linspace(0, 9, len(recording["action"])) + len(recording["action"]))
        recording["state"][1:, 1] = 0.999 * recording["action"][:-1, 1]
    recordings[1]["state"][:, 1] = recordings[1]["state"][:, 1].clip(max=0.1)
    recordings[6]["state"][:, 1] *= 0.5
    assert verdicts("calibration", recordings) == [("warning", 60)]


@pytest.mark.parametrize(
    ("episodes", "offset", "expected"), [([3], 0.08, []), ([3], 0.5, [30]), ([8, 9, 10, 11], 0.08, [None])]
)
def test_the_offset_of_a_resting_joint_must_last_or_be_large(episodes, offset, expected):
    recordings = takes(12)
    for number, recording in enumerate(recordings):
        for name in "action", "state":
            recording[name][:, 4] = 0.7 + 0.01 * recording[name][:, 4]
        recording["state"][:, 4] += offset * (number in episodes)
    findings = findings_of("calibration", recordings)
    assert [each.episode for each in findings] == expected
    if expected == [None]:
        assert "state[roll] rests at a distance of +0.08 from its action in episodes 80 to 110" in findings[0].message


def test_a_gripper_that_holds_something_throughout_has_no_other_calibration():
    recordings = takes()
    recordings[2]["action"][:, 5], recordings[2]["state"][:, 5] = 0, 0.4
    assert verdicts("calibration", recordings) == []


@pytest.mark.parametrize(("columns", "factor", "expected"), [([1], 200, []), ([0, 1, 2, 3, 4], 57, [("warning", 30)])])
def test_one_rate_may_be_large_but_not_all(columns, factor, expected):
    recordings = as_rates(takes(), "state")
    recordings[3]["state"][:, columns] *= factor
    assert verdicts("unit", Named(recordings, state=CHANGES)) == expected


def test_small_velocities_are_in_no_other_unit():
    recordings = as_rates(as_rates(takes(), "action", FPS), "state", FPS)
    for name in "action", "state":
        recordings[3][name][:, :5] /= 50
    assert verdicts("unit", Named(recordings, VELOCITIES, VELOCITIES)) == []


def test_an_arm_that_shakes_is_not_idle():
    recordings = takes()
    for name in "action", "state":
        recordings[3][name][:, :5] = 0.5 + 0.1 * (-1) ** np.arange(len(recordings[3][name]))[:, None]
        recordings[3][name][10:, 5] = 0
    assert verdicts("idle", recordings) == []


@pytest.mark.parametrize(("speed", "expected"), [(0.5, []), (0, [("warning", 30)])])
def test_a_steady_velocity_is_no_pause(speed, expected):
    recordings = as_rates(as_rates(takes(), "action", FPS), "state", FPS)
    for name in "action", "state":
        recordings[3][name][60:] = speed
    assert verdicts("idle", Named(recordings, VELOCITIES, VELOCITIES)) == expected


@pytest.mark.parametrize(("names", "severity"), [(NAMES[6], "warning"), (VELOCITIES, "note")])
def test_one_command_throughout_may_be_a_velocity(names, severity):
    recordings = as_rates(takes(), "action", FPS) if names is VELOCITIES else takes()
    recordings[1]["action"][:] = 0.2
    assert verdicts("no-motion", Named(recordings, action=names)) == [(severity, 10)]


@pytest.mark.parametrize(("success", "severity"), [(False, "warning"), (True, "note")])
def test_a_quick_success_was_not_aborted(success, severity):
    recordings = [*takes(), teleoperated(9, steps=30)]
    recordings[-1]["more"] = {"success": Signal(np.full(30, success), Role.FLAG)}
    assert verdicts("short", recordings) == [(severity, 80)]


def test_padding_is_counted_in_one_note():
    recordings = takes()
    for recording in recordings:
        for name, padding in ("action", 1), ("state", 30):
            recording[name] = np.pad(recording[name], ((0, 0), (0, padding)))
    (finding,) = findings_of("narrow", recordings)
    assert finding.severity == "note"
    assert finding.message.startswith("Some dimensions never change: action[6], 30 of the 36 in state.")


def test_checks_that_need_meanings_abstain_without_them():
    recordings = takes(1, tail=300)
    recordings[0]["state"][:, 1] = 0.5
    recordings[0]["action"][:] = 0
    measured, _ = check_episode(Recordings(recordings), 0, Meanings())
    assert not measured.by_check.keys() & {"dead-joint", "calibration", "unit", "idle"}
    assert [each.severity for each in measured.by_check["no-motion"]] == ["error"]


def later(rows, steps):
    return rows[(np.arange(len(rows)) + steps).clip(0, len(rows) - 1)]


@pytest.mark.parametrize(
    ("shift", "words"), [(0, "at the same step"), (1, "at the next step"), (5, "5 steps later"), (-1, "1 step earlier")]
)
def test_an_action_that_is_a_state_is_said_once_with_its_shift(shift, words):
    recordings = takes(head=20)
    for recording in recordings:
        recording["action"] = later(recording["state"], shift)
    (finding,) = findings_of("action-is-state", recordings)
    assert (finding.severity, finding.episode, finding.shared_by) == ("warning", None, 8)
    assert f"action equals state {words}." in finding.message
    assert ("takes on each command exactly" in finding.message) == (shift > 0)


@pytest.mark.parametrize(("names", "gain", "word"), [(CHANGES, 1, "change"), (VELOCITIES, FPS, "velocity")])
def test_an_action_that_is_the_rate_of_the_state(names, gain, word):
    recordings = takes()
    for recording in recordings:
        recording["action"][:, :5] = recording["state"][:, :5]
    (finding,) = findings_of("action-is-state", Named(as_rates(recordings, "action", gain), action=names))
    assert finding.severity == "warning"
    assert (
        f"In 5 of its 6 dimensions, action equals the {word} that brings state to its value at the next step."
        in finding.message
    )


def test_an_action_that_is_a_part_of_a_wider_state_in_another_order():
    recordings = takes()
    for recording in recordings:
        recording["action"] = later(recording["state"], 1)[:, [3, 2, 1, 0]]
    assert verdicts("action-is-state", recordings) == [("warning", None)]


def test_a_gripper_that_echoes_its_command_is_only_a_note():
    recordings = takes()
    for recording in recordings:
        recording["action"][:, 5] = np.convolve(recording["action"][:, 5], np.ones(9) / 9, "same")
        recording["state"][:, 5] = later(recording["action"], -1)[:, 5]
    (finding,) = findings_of("action-is-state", recordings)
    assert (finding.severity, "action[gripper] equals state at the next step." in finding.message) == ("note", True)


def test_a_state_that_follows_closely_or_rests_on_its_command_is_no_copy():
    following, resting = takes(lag=1), takes(steps=30, tail=900)
    for recording in resting:
        recording["state"] = (later(recording["action"], -1) + later(recording["action"], -2)) / 2
    assert verdicts("action-is-state", following) == verdicts("action-is-state", resting) == []
