"""Faults that leave every file readable: where each check must fire, and where not. Episode n has the id 10 n."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episode_browser import open_dataset
from episode_browser.analysis.checks import Fix
from loaders.model.signals import Role, Signal

from ...support import lerobot as make
from ...support.recordings import Recordings, assessment_of, found, teleoperated, write_teleoperated

MOTION = "action", "state"


def takes(count=10, **how):
    return [teleoperated(seed, **how) for seed in range(count)]


def only(recordings):
    """The one error or warning."""
    dataset = Recordings(recordings) if isinstance(recordings, list) else recordings
    (finding,) = (each for each in assessment_of(dataset).findings if each.severity != "note")
    return finding


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(0, 30))
def test_sound_teleoperation_raises_nothing(seed, lag, wait):
    assert found([teleoperated(seed + offset, lag=lag, head=wait, tail=wait) for offset in range(8)]) == []


def test_a_drifting_clock_is_blamed_on_the_dataset_and_not_on_those_past_a_threshold():
    recordings = takes(81)
    for recording, error in zip(
        recordings, [*np.linspace(0.005, 0.014, 43), *np.linspace(0.016, 0.02, 28)], strict=False
    ):
        recording["time"] *= 1 + error
    finding = only(recordings)
    assert (finding.check, finding.episode, finding.shared_by) == ("rate", None, 71)
    recordings[80]["time"] *= 1.5
    assert found(recordings) == [("rate", None, None), ("rate", 800, None)]


def test_a_faint_drift_alone_is_no_finding():
    recordings = takes()
    for recording in recordings:
        recording["time"] *= 1.005
    assert found(recordings) == []


def test_three_episodes_that_grasp_twice_where_the_rest_grasp_once():
    recordings = [teleoperated(seed, grasps=2 if seed in (5, 17, 60) else 1) for seed in range(81)]
    findings = [each for each in assessment_of(Recordings(recordings)).findings if each.severity != "note"]
    assert [(each.check, each.episode) for each in findings] == [("grasps", 50), ("grasps", 170), ("grasps", 600)]
    assert findings[0].message == "It has 2 grasps, where 78 episodes of its task have 1."


def test_grasps_may_vary_with_the_task_or_at_will():
    by_task = [teleoperated(seed, grasps=1 + (seed < 5)) | {"task": f"Stack {1 + (seed < 5)}"} for seed in range(30)]
    assert found(by_task) == found([teleoperated(seed, grasps=1 + seed % 3) for seed in range(12)]) == []


@pytest.mark.parametrize("joint", [0, 3, 5])
@pytest.mark.parametrize("noise", [0, 0.0005])
def test_a_joint_or_gripper_that_does_not_answer(joint, noise):
    recordings = takes()
    state = recordings[2]["state"]
    state[:, joint] = state[0, joint] + np.random.default_rng(0).normal(0, noise, len(state))
    finding = only(recordings)
    assert (finding.check, finding.episode, finding.field, finding.column) == ("dead-joint", 20, "state", joint)


def test_a_joint_that_dies_half_way():
    recordings = takes()
    recordings[7]["state"][100:, 2] = recordings[7]["state"][100, 2]
    assert found(recordings) == [("dead-joint", 70, 100)]


def test_fingers_stop_at_an_object_and_a_joint_at_its_limit():
    recordings = takes()
    for recording in recordings[:3]:
        recording["state"][:, 5] = recording["state"][:, 5].clip(min=0.4)
    recordings[4]["state"][:, 0] = recordings[4]["state"][:, 0].clip(max=0.8 * recordings[4]["state"][:, 0].max())
    assert found(recordings) == []


@pytest.mark.parametrize(
    ("names", "change"),
    [
        (["state"], lambda v: v + 0.3),
        (["action"], lambda v: v - 0.3),
        (["state"], np.negative),
        (MOTION, lambda v: v + 2),
    ],
)
def test_another_calibration(names, change):
    recordings = takes()
    for name in names:
        recordings[6][name][:, 1] = change(recordings[6][name][:, 1])
    finding = only(recordings)
    assert (finding.check, finding.episode, finding.column) == ("calibration", 60, 1)


def test_a_joint_that_is_always_off_is_one_finding():
    recordings = takes()
    for recording in recordings:
        recording["state"][:, 2] += 0.4
    finding = only(recordings)
    assert (finding.check, finding.episode, "+0.4" in finding.message) == ("calibration", None, True)


@pytest.mark.parametrize(
    ("own", "others", "words"),
    [(180 / np.pi, 1, "degrees where the others have radians"), (1, 180 / np.pi, "radians where"), (1000, 1, "millim")],
)
def test_another_unit(own, others, words):
    recordings = takes()
    for number, recording in enumerate(recordings):
        for name in MOTION:
            recording[name] *= own if number == 3 else others
    findings = [
        f for f in assessment_of(Recordings(recordings)).findings if f.severity != "note" and f.check != "narrow"
    ]
    assert [(each.check, each.episode, words in each.message) for each in findings] == [("unit", 30, True)]


def noisy(recording):
    noise = np.random.default_rng(0).normal(0, 0.0005, recording["action"].shape)
    return recording | {name: (recording[name] + noise).astype(np.float32) for name in MOTION}


def rounded(recording):
    return recording | {name: recording[name].round(3) for name in MOTION}


def shortened(recording):
    return {name: values[7:-12] for name, values in recording.items()}


@pytest.mark.parametrize("copy", [noisy, rounded, shortened])
@pytest.mark.parametrize("count", [4, 150])
def test_near_duplicates_name_each_other(copy, count):
    recordings = takes(count)
    recordings[-1] = copy(recordings[1])
    findings = [each for each in assessment_of(Recordings(recordings)).findings if each.check == "near-duplicate"]
    assert [(each.episode, each.other) for each in findings] == [(10, 10 * count - 10), (10 * count - 10, 10)]


def flag(recording, name, *steps):
    values = np.zeros(len(recording["action"]), bool)
    values[list(steps)] = True
    recording["more"] = recording.get("more", {}) | {name: Signal(values, Role.FLAG)}


@pytest.mark.parametrize("name", ["is_last", "next.done", "terminals"])
@pytest.mark.parametrize(("steps", "at"), [((), 199), ((50,), 50), ((50, -1), 50)])
def test_end_flags(name, steps, at):
    recordings = takes(steps=200)
    for number, recording in enumerate(recordings):
        flag(recording, name, *(steps if number == 2 else [-1]))
    assert found(recordings) == [("end-flags", 20, at)]


def test_done_may_mark_lost_lives_or_only_successes():
    lives, successes = takes(), takes()
    for number in range(10):
        flag(lives[number], "done", 30 + number, -1)
        flag(successes[number], "done", *[-1] * (number % 2))
    assert found(lives) == found(successes) == []


def test_actions_beyond_their_bounds_but_not_at_them():
    recordings, bounds = takes(), (np.full(2, -1.0), np.full(2, 1.0))
    for recording in recordings:
        recording["more"] = {
            "action.base": Signal((3 * recording["action"][:, :2]).clip(-1, 1), Role.ACTION, bounds=bounds)
        }
    assert found(recordings) == []
    recordings[8]["more"]["action.base"].values[60, 1] = 1.02
    assert ("bounds", 80, 60) in found(recordings)


@pytest.mark.parametrize("blank", ["", "  ", "N/A", "dummy_task", None])
def test_a_blank_task(tmp_path, blank):
    root = write_teleoperated(tmp_path / "data", takes(4))
    tasks = [*make.TASKS, blank or ""]
    make.write_lines(root / "meta/tasks.jsonl", [{"task_index": at, "task": task} for at, task in enumerate(tasks)])
    lengths = [len(each["action"]) for each in takes(4)]
    listed = [[tasks[0]], [tasks[1]], [] if blank is None else [blank], [tasks[1]]]
    lines = [{"episode_index": at, "tasks": listed[at], "length": lengths[at]} for at in range(4)]
    make.write_lines(root / "meta/episodes.jsonl", lines)
    make.put_column(make.v2_rows(root, 2), "task_index", [2] * lengths[2])
    assert found(open_dataset(root)) == [("blank-task", 2, None)]


def test_a_dataset_with_no_place_for_a_task_lacks_none():
    assert assessment_of(Recordings(takes(3))).checked["blank-task"] == 0


@pytest.mark.parametrize(
    ("number", "check", "fixes"),
    [
        (1, "task-conflict", (Fix("rows-task", task=make.TASKS[1]), Fix("listed-task", task=make.TASKS[0]))),
        (7, "unknown-task", (Fix("listed-task", task=make.TASKS[0]),)),
    ],
)
def test_rows_that_name_another_task_than_the_list(tmp_path, number, check, fixes):
    root = write_teleoperated(tmp_path / "data", takes(4, steps=100))
    make.put_column(make.v2_rows(root, 2), "task_index", [number] * 100)
    finding = only(open_dataset(root))
    assert (finding.check, finding.severity, finding.episode, finding.fixes) == (check, "warning", 2, fixes)
