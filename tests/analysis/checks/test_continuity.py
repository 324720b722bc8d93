"""Steps that do not belong with their neighbours. Episode n has the id 10 n."""

import numpy as np
import pytest

from episode_browser.analysis.checks import Fix
from loaders.model.signals import Role, Signal

from ...support.recordings import FPS, Recordings, assessment_of, found, scene, teleoperated

MOTION = "action", "state"
OWN = "stale-start", "two-takes", "reset-at-end", "torn-frames", "jump", "wrap"


def takes(count=10, **how):
    return [teleoperated(seed, **how) for seed in range(count)]


def with_films(recordings, cameras=("frames", "wrist")):
    return [
        each | {name: scene(each, seed, view) for view, name in enumerate(cameras)}
        for seed, each in enumerate(recordings)
    ]


@pytest.fixture
def filmed():
    return with_films(takes(5, steps=150))


def findings_of(recordings):
    findings = assessment_of(Recordings(recordings), frames="frames" in recordings[0]).findings
    return [each for each in findings if each.check in (*OWN, "unchecked")]


def places(recordings):
    return [(each.check, each.episode, each.step) for each in findings_of(recordings)]


def only(recordings):
    (finding,) = findings_of(recordings)
    return finding


def joined(first, stop, second):
    """The first recording up to a step, and then the second."""
    made = {name: np.concatenate([first[name][:stop], second[name]]) for name in first}
    return made | {"time": np.arange(len(made["time"])) / FPS}


def with_slow_sensor(recording, period, phase):
    """The state is read only every few steps."""
    steps = np.arange(len(recording["state"]))
    return recording | {"state": recording["state"][((steps - phase) // period * period + phase).clip(0)]}


def as_changes(recording):
    """The state holds the arm's change since the step before."""
    state = recording["state"].copy()
    state[:, :5] = np.diff(state[:, :5], axis=0, prepend=state[:1, :5])
    return recording | {"state": state}


def leave_stale_row(recordings, episode, size):
    """The robot was put back by hand after the episode before."""
    before, own = recordings[episode - 1], recordings[episode]
    for name in MOTION:
        before[name][-40:, 1] += size * np.linspace(0, 1, 40)
    own["state"][0] = before["state"][-1]


@pytest.mark.parametrize("size", [0.1, 0.4])
def test_a_stale_first_row_is_not_called_a_jump(size):
    recordings = takes(head=10)
    leave_stale_row(recordings, 4, size)
    finding = only(recordings)
    assert (finding.check, finding.episode, finding.step) == ("stale-start", 40, 0)
    assert finding.fixes == (Fix("trim-start", 1),)
    assert finding.message.endswith("It starts where episode 30 ended.")


def test_a_recorder_that_always_leaves_a_stale_row_is_one_finding():
    recordings = takes(20, head=10)
    for episode in range(1, 18):
        leave_stale_row(recordings, episode, 0.1 + 0.02 * episode)
    finding = only(recordings)
    assert (finding.check, finding.episode, finding.shared_by) == ("stale-start", None, 17)


def test_a_small_first_leap_counts_only_if_the_recorder_is_known_to_leave_stale_rows():
    recordings = takes(12, head=10)
    recordings[9]["state"][0, 3] += 0.06
    assert places(recordings) == []
    for episode in 1, 3, 5:
        leave_stale_row(recordings, episode, 0.3)
    assert places(recordings) == [("stale-start", episode, 0) for episode in (10, 30, 50, 90)]


def test_a_first_row_far_from_the_rest_needs_no_episode_before_it():
    recordings = takes(head=10)
    recordings[0]["state"][:2, :5] = 1
    assert (only(recordings).check, only(recordings).fixes) == ("stale-start", (Fix("trim-start", 2),))


@pytest.mark.parametrize("period", [1, 3, 4])
def test_an_arm_that_already_moves_and_a_slow_sensor_are_sound(period):
    """Each recording begins in mid-motion, just where the one before it ended."""
    whole = teleoperated(0, steps=600)
    pieces = [{name: values[start : start + 100] for name, values in whole.items()} for start in range(0, 600, 100)]
    assert places([with_slow_sensor(piece, period, phase) for phase, piece in enumerate(pieces)]) == []


def test_a_gripper_may_open_at_the_first_step():
    recordings = takes(head=10)
    for recording in recordings[2:4]:
        recording["state"][0, 5] = 0
    assert places(recordings) == []


@pytest.mark.parametrize("count", [1, 2])
def test_stale_first_frames(filmed, count):
    filmed[3]["wrist"][:count] = filmed[2]["wrist"][75, ::-1]
    finding = only(filmed)
    assert (finding.check, finding.episode, finding.field) == ("stale-start", 30, "wrist")
    assert finding.fixes == (Fix("trim-start", count),)


def test_a_small_change_after_the_first_frame_is_stale_only_if_the_episode_before_ended_so():
    recordings = with_films(takes(5, head=25))
    box = np.s_[..., 4:14, 48:60, :]
    recordings[3]["frames"][0][box] = 20
    assert places(recordings) == []
    recordings[2]["frames"][box] = 20
    assert only(recordings).message.endswith("It starts where episode 20 ended.")


@pytest.mark.parametrize("cameras", [(), ("frames", "wrist")])
@pytest.mark.parametrize("step", [40, 100])
def test_two_takes_of_which_only_the_complete_one_is_offered(step, cameras):
    recordings = takes()
    recordings[5] = joined(recordings[5], step, teleoperated(99, steps=190))
    finding = only(with_films(recordings, cameras))
    assert (finding.check, finding.episode, finding.step) == ("two-takes", 50, step)
    assert finding.fixes == (Fix("trim-start", step),)


def test_either_of_two_long_takes_may_be_kept_and_neither_of_two_short_ones():
    recordings = takes(steps=200)
    recordings[2] = joined(teleoperated(2, steps=400), 180, teleoperated(98, steps=200))
    recordings[5] = joined(recordings[5], 60, teleoperated(99, steps=100))
    assert [(each.episode, each.fixes) for each in findings_of(recordings)] == [
        (20, (Fix("trim-start", 180), Fix("trim-end", 179))),
        (50, ()),
    ]


def test_a_second_take_does_not_hide_another_calibration():
    recordings = takes()
    recordings[5] = joined(recordings[5], 60, teleoperated(99, steps=190))
    recordings[5]["state"][:, 1] += 0.4
    assert [(check, episode) for check, episode, _ in found(recordings)] == [("two-takes", 50), ("calibration", 50)]


@pytest.mark.parametrize("is_filmed", [False, True])
def test_a_leap_that_no_other_side_shows_is_only_a_jump(is_filmed):
    recordings = with_films(takes(steps=200), ["frames"] * is_filmed)
    for name in MOTION if is_filmed else ["state"]:
        recordings[5][name][60:] = teleoperated(99, steps=140)[name]
    assert {(check, episode) for check, episode, _ in places(recordings)} == {("jump", 50)}


def test_a_second_take_may_begin_anywhere_but_lost_steps_are_none():
    recordings, whole = takes(), teleoperated(5, steps=900)
    elsewhere = teleoperated(99, steps=190)
    recordings[2] = joined(recordings[2], 150, elsewhere | {name: elsewhere[name] - 1 for name in MOTION})
    recordings[5] = joined(whole, 10, {name: values[45:] for name, values in whole.items()})
    assert [place for place in places(recordings) if place[0] != "jump"] == [("two-takes", 20, 150)]


def test_fingers_and_changes_per_step_may_leap():
    recordings = takes()
    for number, recording in enumerate(recordings):
        fingers = recording["action"][:, 5:] * [0.5, 0.8, 1, 0.9]
        fingers[50 : 50 + 10 * (number == 3)] = 3
        recording["more"] = {"hand": Signal(fingers, Role.STATE, names=["thumb", "finger_1", "finger_2", "finger_3"])}
    assert places(recordings) == []
    for name in MOTION:  # The arm is stopped dead.
        recordings[4][name][40:60] = recordings[4][name][40]
        recordings[4][name][60:] += recordings[4][name][40] - recordings[4][name][60]
    assert places(list(map(as_changes, recordings))) == []


def test_a_cut_in_the_pictures_alone_must_be_in_every_camera(filmed):
    filmed[4]["frames"][60:] = filmed[0]["frames"][:90]
    assert places(filmed) == []
    filmed[4]["wrist"][60:] = filmed[0]["wrist"][:90]
    assert places(filmed) == [("two-takes", 40, 60)]


@pytest.mark.parametrize("steps", [np.s_[:2], np.s_[70:], np.s_[70:73], np.s_[70:120], np.s_[-2:]])
def test_a_lamp_in_a_quiet_scene_is_no_break(steps):
    recordings = takes(5, steps=150)
    for recording in recordings:
        recording["frames"] = scene({"action": recording["action"] / 20}) // 2
    recordings[2]["frames"][steps, 5:25, 35:60] = 255
    assert places(recordings) == []


def test_a_twitch_of_the_only_camera_is_no_cut():
    """The view pans with the first joint, and slips by a little while the arm rests."""
    recordings, texture = takes(5, head=50), np.random.default_rng(0).integers(0, 255, (6, 40, 3), np.uint8)
    wall = texture.repeat(8, axis=0).repeat(8, axis=1)
    for number, recording in enumerate(recordings):
        offsets = (100 + 40 * recording["action"][:, 0]).astype(int)
        offsets[25 if number == 2 else 1 :] += 2
        recording["frames"] = np.array([wall[:, offset : offset + 64] for offset in offsets])
    assert places(recordings) == []


@pytest.mark.parametrize("step", [20, 63, 64, 128])
def test_a_torn_frame_is_found_wherever_it_lies_among_the_blocks(filmed, step):
    frame = filmed[1]["frames"][step]
    frame[30:] = np.roll(frame[30:], 20, axis=1)
    assert places(filmed) == [("torn-frames", 10, step)]


def going_home(seed, steps, rest=3, home=0):
    """A task of 300 steps that ends far from where it began, a return in so many steps, and a rest."""
    task = {name: values[:300] for name, values in teleoperated(seed, steps=900, lag=0).items()}
    shares = np.linspace(1, 0, steps + 1)[1:, None].repeat([1] * (steps - 1) + [1 + rest], axis=0)
    back = {name: shares * task[name][-1] + (1 - shares) * (task[name][0] + home) for name in MOTION}
    return joined(task, 300, back | {"time": shares[:, 0]})


@pytest.mark.parametrize(
    ("steps", "rest", "stored"), [(1, 0, dict), (1, 40, dict), (6, 0, dict), (6, 40, dict), (6, 40, as_changes)]
)
def test_a_reset_in_nearly_every_episode_is_one_finding_with_a_trim_for_each(steps, rest, stored):
    recordings = [stored(going_home(seed, steps if seed else 150, rest)) for seed in range(8)]
    finding = only(recordings)
    assert (finding.check, finding.episode, finding.shared_by) == ("reset-at-end", None, 7)
    shared = assessment_of(Recordings(recordings)).shared
    trims = {at: each.fixes for at in shared for each in shared[at] if each.check == "reset-at-end"}
    assert trims == dict.fromkeys(range(1, 8), (Fix("trim-end", 299),))


@pytest.mark.parametrize("cameras", [(), ("frames", "wrist")])
def test_a_reset_in_one_episode_is_not_also_a_jump_or_a_second_take(cameras):
    recordings = [going_home(seed, 1 if seed == 3 else 150, 20) for seed in range(6)]
    assert places(with_films(recordings, cameras)) == [("reset-at-end", 30, 300)]


def test_a_brisk_return_and_a_throw_are_part_of_the_task():
    assert places([going_home(seed, 60) for seed in range(6)]) == []
    assert places([going_home(seed, 10, home=3) for seed in range(6)]) == []


def test_a_simulator_may_leak_a_random_start_into_the_last_row():
    finding = only([going_home(seed, 1, rest=0, home=2 + seed / 5) for seed in range(6)])
    assert (finding.check, finding.shared_by, finding.example) == ("reset-at-end", 6, (0, 300))


def test_a_reset_that_only_the_last_frame_shows():
    recordings = with_films([{name: each[:50] for name, each in take.items()} for take in takes(5)])
    for name in "frames", "wrist":
        recordings[1][name][-1] = recordings[2][name][0]
    finding = only(recordings)
    assert (finding.check, finding.episode, finding.fixes) == ("reset-at-end", 10, (Fix("trim-end", 48),))


def test_a_tick_of_a_parked_arm_is_no_reset():
    recordings = takes()
    for recording in recordings:
        parked = np.random.default_rng(0).normal(0.5, 0.0001, (len(recording["action"]), 4))
        parked[-3:] += 0.003
        recording["more"] = {"left_joint_positions": Signal(parked, Role.STATE)}
    assert places(recordings) == []
