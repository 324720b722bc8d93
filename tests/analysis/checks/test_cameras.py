"""Cameras that are black or frozen. Episode n has the id 10 n."""

import numpy as np
import pytest

from episode_browser import open_dataset
from episode_browser.analysis.checks import check_episodes
from episode_browser.analysis.checks.rules import cameras
from loaders.readers import ArrayCamera

from ...support import lerobot
from ...support.recordings import (
    FPS,
    Recordings,
    arm,
    assessment_of,
    film,
    found,
    meanings_of,
    scene,
    teleoperated,
    write_arms,
)
from ...support.stamps import write_video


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


@pytest.mark.parametrize("frames", [False, True])
@pytest.mark.parametrize(("level", "noise"), [(0, 0), (16, 0), (8, 4), (28, 3)])
def test_a_camera_that_is_black_throughout_in_one_episode_or_all(filmed, level, noise, frames):
    black = np.random.default_rng(0).normal(level, noise, filmed[0]["frames"].shape).clip(0).astype(np.uint8)
    filmed[2]["frames"] = black
    assert found(filmed, frames=frames) == [("black-camera", 20, 0)]
    assert found([each | {"frames": black} for each in filmed], frames=frames) == [("black-camera", None, None)]


@pytest.mark.parametrize("frames", [False, True])
def test_a_speck_does_not_hide_a_black_camera(filmed, frames):
    filmed[2]["frames"][:] = 2
    filmed[2]["frames"][:, 10:14, 30:34] = 255
    assert found(filmed, frames=frames) == [("black-camera", 20, 0)]


def test_a_camera_that_only_starts_black_is_not_black_throughout(filmed):
    filmed[1]["frames"][:10] = 0
    assert found(filmed) == []


@pytest.mark.parametrize(("is_remote", "steps", "checked"), [(False, [0] * 4, 4), (True, [], 0)])
def test_a_glance_costs_one_frame_and_downloads_nothing(filmed, monkeypatch, is_remote, steps, checked):
    dataset, decoded, picture = Recordings(filmed), [], ArrayCamera.picture
    monkeypatch.setattr(dataset.files, "is_remote", is_remote)
    monkeypatch.setattr(ArrayCamera, "picture", lambda *given: decoded.append(given[1]) or picture(*given))
    assert assessment_of(dataset).checked["black-camera"] == checked
    assert decoded == steps


def test_a_camera_that_is_marked_as_absent_is_one_note_if_black_and_checked_if_it_films(filmed):
    class Padded(Recordings):
        def _read(self, position, files):
            episode = super()._read(position, files)
            episode.cameras["camera"].is_placeholder = True
            return episode

    filmed[0]["frames"][:] = filmed[1]["frames"][:] = 0
    filmed[3]["frames"][20:45] = filmed[3]["frames"][20]
    assert found(Padded(filmed), frames=True) == [("frozen-camera", 30, 20)]
    (note,) = (each for each in assessment_of(Padded(filmed), frames=True).findings if each.check == "black-camera")
    assert (note.severity, note.episode) == ("note", None)
    assert note.message == "In 2 episodes, camera is black, and marked as absent."


@pytest.mark.parametrize(("start", "stop"), [(0, 100), (0, 40), (20, 45), (60, 100)])
def test_a_frozen_camera(filmed, start, stop):
    filmed[3]["frames"][start:stop] = filmed[3]["frames"][start]
    ((name, episode, step),) = found(filmed, frames=True)
    assert (name, episode) == ("frozen-camera", 30)
    assert abs(step - start) <= 2


@pytest.mark.parametrize("every", [2, 10])
def test_a_frozen_camera_that_flickers_at_keyframes(filmed, every):
    flicker = np.random.default_rng(0).integers(0, 10, (40 // every, 48, 64, 1), np.uint8).repeat(every, axis=0)
    filmed[1]["frames"][30:70] = filmed[1]["frames"][30] + flicker
    assert found(filmed, frames=True) == [("frozen-camera", 10, 30)]


@pytest.mark.parametrize("count", [3, 4])
def test_a_camera_that_is_frozen_in_most_episodes_or_all(filmed, count):
    for recording in filmed[:count]:
        recording["frames"][:] = recording["frames"][0]
    assert found(filmed, frames=True) == [("frozen-camera", None, None)]


def test_a_camera_that_sends_a_picture_a_second_is_one_finding(filmed):
    filmed[1]["frames"] = filmed[1]["frames"][::FPS].repeat(FPS, axis=0)
    (finding,) = (each for each in assessment_of(Recordings(filmed), frames=True).findings if each.severity != "note")
    assert (finding.check, finding.episode) == ("frozen-camera", 10)
    assert finding.message.endswith("It stalls 5 times in this episode.")


def test_a_lone_episode_whose_camera_never_resumes(filmed):
    filmed[3]["frames"][60:] = filmed[3]["frames"][60]
    assert found(filmed[3:], frames=True) == [("frozen-camera", 0, 60)]


def test_a_picture_may_rest_with_the_robot_or_when_it_leaves_the_view(filmed):
    paused = np.insert(np.arange(100), 50, np.full(FPS, 50))
    filmed[0] = {name: filmed[0][name][paused] for name in ("action", "state")}
    filmed[0]["frames"] = film(filmed[0])
    filmed[1]["frames"] = film({"action": filmed[1]["action"].clip(max=0)})
    filmed[2]["frames"] = filmed[2]["frames"][::2].repeat(2, axis=0)  # a camera at half the rate
    assert found(filmed, frames=True) == []


def frozen_in(recordings):
    return [episode for check, episode, _ in found(recordings, frames=True) if check == "frozen-camera"]


def test_a_picture_may_rest_while_only_the_commands_move(filmed):
    for name in "state", "frames":
        filmed[1][name][60:] = filmed[1][name][60]
    assert frozen_in(filmed) == []


def test_a_picture_may_rest_while_joints_move_that_the_camera_never_sees(filmed):
    """The first joint carries the camera, and stops while the others go on."""
    for recording, stop in zip(filmed, (50, 60, 70, 40), strict=True):
        for rows in recording["action"][:, 0], recording["state"][:, 0], recording["frames"]:
            rows[stop:] = rows[stop]
    assert frozen_in(filmed) == []
    filmed[2]["frames"][20:] = filmed[2]["frames"][20]
    assert frozen_in(filmed) == [20]


def test_a_thing_that_shows_only_at_full_size_is_motion(filmed):
    for recording in filmed:
        recording["frames"] = np.full((100, 240, 320, 3), 100, np.uint8)
        recording["frames"][np.arange(100), 120, 50 + 2 * np.arange(100)] = 130
    assert frozen_in(filmed) == []


def test_a_camera_frozen_for_longer_than_the_frames_that_are_held():
    recording = teleoperated(0, steps=1600)
    recording["frames"] = scene(recording)
    recording["frames"][200:1450] = recording["frames"][200]
    ((check, _, step),) = found([recording], frames=True)
    assert (check, step) == ("frozen-camera", pytest.approx(200, abs=40))


@pytest.mark.parametrize(
    ("options", "lit_ones_decoded"),
    [({"g": "2"}, 1), ({"g": "250"}, 4), ({"g": "30", "b": "300k", "maxrate": "300k", "bufsize": "300k"}, 4)],
)
def test_sizes_spare_decoding_only_at_a_constant_quality_and_hide_no_black_camera(
    tmp_path, monkeypatch, options, lit_ones_decoded
):
    root, random = write_arms(tmp_path, 12, (lerobot.FRONT,), steps=40), np.random.default_rng(0)
    room = np.kron(random.uniform(-1, 1, (12, 16, 3)), np.ones((4, 4, 1)))
    noises = [None, None, 0, 2, None, *range(4, 9), 9, None]
    for episode, noise in enumerate(noises):
        contrast = np.linspace(10, 60, 40 + episode)[:, None, None, None]  # More and more detail comes into view.
        grain = random.standard_normal((40 + episode, 192, 256, 3), np.float32)
        frames = 150 + (contrast * room).repeat(4, 1).repeat(4, 2) if noise is None else 16 + noise * grain
        write_video(lerobot.v2_video(root, episode), frames.clip(0, 255).astype(np.uint8), 20, options=options)
    monkeypatch.setattr(cameras.BlackCamera, "ALIKE_SIZES", 0.99)  # Noise is then as large as the scene.
    decoded, first_lit_share = [], cameras._first_lit_share
    monkeypatch.setattr(cameras, "_first_lit_share", lambda *given: decoded.append(1) or first_lit_share(*given))
    dataset = open_dataset(root)
    checked = check_episodes(dataset, range(12), meanings_of(dataset))
    assert [bool(measured.by_check["black-camera"]) for measured, _ in checked] == [each is not None for each in noises]
    assert len(decoded) == lit_ones_decoded + 8
