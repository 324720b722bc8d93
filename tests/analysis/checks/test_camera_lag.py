"""Pictures that come later or earlier than the positions. Episode n has the id 10 n, and 20 steps take a second."""

import numpy as np
import pytest

from episode_browser import check_dataset, open_dataset

from ...loaders.formats.test_log_pairing import FRONT, stamped_log
from ...support.recordings import FPS, Recordings, assessment_of, scene


def delayed(rows, steps):
    return rows[(np.arange(len(rows)) - steps).clip(0, len(rows) - 1)]


def reaching(seed, *, late=0, trails=2, steps=240):
    """An arm that goes from place to place with pauses, filmed `late` steps after its state is read."""
    random = np.random.default_rng(seed)
    ends = random.integers(5, 20, steps).cumsum()
    places = random.uniform(-1, 1, (steps // 2, 5)).repeat(2, axis=0)
    action = np.transpose([np.interp(np.arange(steps), ends, joint) for joint in places.T]).astype(np.float32)
    state = delayed(action, trails) + random.normal(0, 0.0002, action.shape).astype(np.float32)
    frames = scene({"action": delayed(state, late)}, seed)
    return {"action": action, "state": state, "time": np.arange(steps) / FPS, "frames": frames}


def lags(recordings):
    return [each for each in assessment_of(Recordings(recordings), frames=True).findings if each.check == "camera-lag"]


@pytest.mark.parametrize(
    ("late", "words", "mend"),
    [
        (3, "3 steps (0.15 s) after state", "Shifting camera by +3 "),
        (40, "40 steps (2 s) after state", "Shifting camera by +40 "),
        (-12, "12 steps (0.6 s) before state", "Shifting the arm's positions in state by +12 "),
    ],
)
def test_a_lag_of_all_episodes_is_one_finding_with_its_shift(late, words, mend):
    (finding,) = lags([reaching(seed, late=late) for seed in range(5)])
    assert (finding.episode, finding.field, finding.severity) == (None, "camera", "warning")
    assert words in finding.message
    assert mend in finding.message
    assert "5 of the 5 episodes" in finding.message


def test_the_shift_mends_it():
    recordings = [reaching(seed, late=6) for seed in range(4)]
    assert len(lags(recordings)) == 1
    shifted = [
        {name: rows[6:] if name == "frames" else rows[:-6] for name, rows in each.items()} for each in recordings
    ]
    assert lags(shifted) == []


@pytest.mark.parametrize("how", [{}, {"late": 2}, {"trails": 15}])
def test_a_usual_delay_or_an_arm_that_trails_its_commands_is_no_finding(how):
    assert lags([reaching(seed, **how) for seed in range(5)]) == []


def test_pictures_that_do_not_show_the_arm_give_no_lag():
    assert lags([reaching(seed) | {"frames": reaching(seed + 50)["frames"]} for seed in range(12)]) == []


def test_one_episode_is_reported_only_if_it_is_long_enough_to_be_sure():
    others = [reaching(seed) for seed in range(4)]
    (finding,) = lags([*others, reaching(4, late=14, steps=600)])
    assert (finding.episode, "14 steps (0.7 s) after" in finding.message) == (40, True)
    assert lags([*others, reaching(4, late=14, steps=120)]) == []


def test_commands_alone_tell_nothing():
    recordings = [reaching(seed, late=10) for seed in range(4)]
    for recording in recordings:
        del recording["state"]
    assert assessment_of(Recordings(recordings), frames=True).checked["camera-lag"] == 0


def test_the_stamps_of_a_log_tell_the_delay_without_any_frame(tmp_path):
    findings = check_dataset(open_dataset(stamped_log(tmp_path / "take", front=0.2, wrist=0.01)))
    (finding,) = (each for each in findings if each.check == "logged-late")
    assert (finding.field, finding.severity) == (FRONT, "note")
    assert "4 steps (0.2" in finding.message
    assert "+4" in finding.message
