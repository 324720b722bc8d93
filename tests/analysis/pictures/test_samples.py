"""Which frames are sampled, and what is kept of them."""

import numpy as np
import pytest

from episode_browser import open_dataset
from episode_browser.analysis.pictures import PictureTable, Sampler, table
from episode_browser.analysis.pictures.samples import steps_to_sample
from loaders.readers import ArrayCamera

from ...support import lerobot as make
from ...support.stamps import stamp, write_video


def sampled(frames, interval=10):
    return Sampler(ArrayCamera(frames), list(range(0, len(frames), interval)), None).samples()


@pytest.mark.parametrize(
    ("keyframes", "events", "steps"),
    [
        (8, (), [0, 8, 16, 32, 40, 48, 56, 63]),
        (8, (25,), [0, 8, 16, 24, 32, 40, 48, 56, 63]),
        (250, (), [0, 10, 20, 30, 40, 50, 63]),
    ],
)
def test_it_takes_the_ends_and_the_keyframes_that_are_near_enough(tmp_path, keyframes, events, steps):
    make.write_v2(tmp_path / "v2", [64], [make.FRONT])
    options = {"g": str(keyframes), "sc_threshold": "0"}
    write_video(make.v2_video(tmp_path / "v2", 0), [stamp(0, step) for step in range(64)], options=options)
    assert steps_to_sample(open_dataset(tmp_path / "v2")[0].cameras[make.FRONT], 10, events) == steps


@pytest.mark.parametrize(("length", "count"), [(1, 1), (2, 2), (11, 6), (100_000, 32)])
def test_short_and_long_episodes_get_a_useful_number(length, count):
    steps = steps_to_sample(ArrayCamera(range(length)), 30)
    assert (steps[0], steps[-1], len(steps)) == (0, length - 1, count)


def test_a_second_camera_looks_between_the_steps_of_the_first():
    assert steps_to_sample(ArrayCamera(range(61)), 10, offset=0.5) == [0, 5, 15, 25, 35, 45, 55, 60]


def test_the_colours_of_each_step_survive_and_a_change_of_exposure_does_not():
    frames = np.full((51, 48, 64, 3), 100, np.uint8)
    frames[20, :16, :16] = 255, 0, 0
    frames[40] = 130
    samples = sampled(frames)
    cells, median = samples.cells()
    assert samples.steps.tolist() == [0, 10, 20, 30, 40, 50]
    # In JPEG's YCbCr, pure red is 76, 85 and 255.
    assert cells[2, :, 3, 3] == pytest.approx([76, 3 * (85 - 128), 3 * (255 - 128)], abs=6)
    assert np.abs(np.delete(cells, 2, axis=0) - np.array([100, 0, 0])[:, None, None]).max() <= 3
    assert median[:, 3, 3] == pytest.approx([100, 0, 0], abs=1)


def test_a_blank_camera_has_no_samples():
    assert sampled(np.full((30, 48, 64, 3), 16, np.uint8)) is None


def test_samples_that_went_to_a_file_come_back_as_their_own(monkeypatch):
    monkeypatch.setattr(table, "HELD_IN_MEMORY", 3000)
    pictures, random = PictureTable(5), np.random.default_rng(0)
    given = {at: sampled(random.integers(0, 255, (12, 48, 64, 3), np.uint8)) for at in (3, 0, 4)}
    for position, samples in given.items():
        pictures.add(position, {"front": samples})
    assert pictures.positions("front").tolist() == [0, 3, 4]
    assert all(np.array_equal(pictures.samples("front", at).strip, each.strip) for at, each in given.items())
