"""Faults that only the frames show. Episode n has the id 10 n."""

import numpy as np
import pytest

from ...support.recordings import Recordings, assessment_of, found, scene, teleoperated


@pytest.fixture
def filmed():
    recordings = [teleoperated(seed, steps=150) for seed in range(5)]
    return [each | {"frames": scene(each, seed), "wrist": scene(each, seed, 1)} for seed, each in enumerate(recordings)]


def seen(recordings):
    return found(recordings, frames=True)


def test_light_may_change_and_a_frame_be_lost(filmed):
    filmed[0]["frames"] = (filmed[0]["frames"] * 0.6).astype(np.uint8)
    filmed[1]["frames"][70:] = (filmed[1]["frames"][70:] * 0.7).astype(np.uint8)
    filmed[2]["frames"][60:62] = filmed[2]["frames"][59]
    filmed[3]["frames"][:, 30:40, 50:] = 40, 60, 220  # a blue box
    assert seen(filmed) == []


def test_another_resolution_needs_no_scan_of_the_frames(filmed):
    filmed[1]["wrist"] = filmed[1]["wrist"][:, ::2, ::2]
    assert found(filmed) == seen(filmed) == [("resolution", 10, None)]


@pytest.mark.parametrize(
    ("change", "words"),
    [(np.s_[:, ::-1, ::-1], "turned by 180°"), (np.s_[:, ::-1], "as in a mirror"), (np.s_[..., ::-1], "BGR")],
)
def test_a_camera_that_is_upside_down_or_bgr(filmed, change, words):
    filmed[2]["frames"] = filmed[2]["frames"][change]
    (finding,) = (each for each in assessment_of(Recordings(filmed), frames=True).findings if each.severity != "note")
    assert (finding.check, finding.episode, finding.field) == ("camera-view", 20, "camera")
    assert words in finding.message


def test_swapped_cameras(filmed):
    filmed[4] |= {"frames": filmed[4]["wrist"], "wrist": filmed[4]["frames"]}
    assert seen(filmed) == [("camera-view", 40, None)] * 2
