"""Cameras that are black or frozen. Episode n has the id 10 n."""

import numpy as np
import pytest

from ...support.recordings import FPS, arm, film, found, scene, teleoperated


@pytest.fixture
def filmed():
    return [arm(seed, 100) | {"frames": film(arm(seed, 100), seed)} for seed in range(4)]


def test_a_black_camera_is_told_from_a_dim_one_and_a_blink(filmed):
    filmed[0]["frames"] //= 6
    assert found(filmed, frames=True) == []
    filmed[1]["frames"][40:43] = 0
    filmed[2]["frames"][30:] //= 30
    assert found(filmed) == []
    assert found(filmed, frames=True) == [("black-camera", 20, 30), ("torn-frames", 10, 40)]


@pytest.mark.parametrize(("start", "stop"), [(0, 100), (0, 40), (20, 45), (60, 100)])
def test_a_frozen_camera(filmed, start, stop):
    filmed[3]["frames"][start:stop] = filmed[3]["frames"][start]
    ((name, episode, step),) = found(filmed, frames=True)
    assert (name, episode) == ("frozen-camera", 30)
    assert abs(step - start) <= 2


def test_a_frozen_camera_that_flickers_at_keyframes(filmed):
    flicker = np.random.default_rng(0).integers(0, 10, (4, 48, 64, 1), np.uint8).repeat(10, axis=0)
    filmed[1]["frames"][30:70] = filmed[1]["frames"][30] + flicker
    assert found(filmed, frames=True) == [("frozen-camera", 10, 30)]


def test_a_picture_may_rest_with_the_robot_or_when_it_leaves_the_view(filmed):
    paused = np.insert(np.arange(100), 50, np.full(FPS, 50))
    filmed[0] = {name: filmed[0][name][paused] for name in ("action", "state")}
    filmed[0]["frames"] = film(filmed[0])
    filmed[1]["frames"] = film({"action": filmed[1]["action"].clip(max=0)})
    filmed[2]["frames"] = filmed[2]["frames"][::2].repeat(2, axis=0)  # a camera at half the rate
    assert found(filmed, frames=True) == []


def test_a_speck_does_not_hide_a_black_camera(filmed):
    filmed[2]["frames"][:] = 2
    filmed[2]["frames"][:, 10:14, 30:34] = 255
    assert found(filmed, frames=True) == [("black-camera", 20, 0)]


def test_a_camera_frozen_for_longer_than_the_frames_that_are_held():
    recording = teleoperated(0, steps=1600)
    recording["frames"] = scene(recording)
    recording["frames"][200:1450] = recording["frames"][200]
    ((check, _, step),) = found([recording], frames=True)
    assert (check, step) == ("frozen-camera", pytest.approx(200, abs=40))
