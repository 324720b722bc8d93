"""A camera's declared statistics against its frames."""

import numpy as np
import pytest

from ...support.recordings import Recordings, arm, assessment_of, scene


def declared_for(frames):
    """As LeRobot defines them, from every pixel."""
    pixels = frames.reshape(-1, 3) / 255
    return {"camera": {"mean": pixels.mean(axis=0), "std": pixels.std(axis=0)}}


def said(recordings, declared, frames=True):
    findings = assessment_of(Recordings(recordings, declared), frames).findings
    return [(each.episode, each.field, each.message) for each in findings if each.check == "statistics"]


@pytest.fixture(scope="module")
def filmed():
    recordings = [arm(seed, 40) for seed in range(3)]
    return [each | {"frames": scene(each, seed)} for seed, each in enumerate(recordings)]


@pytest.mark.parametrize(
    ("statistic", "change"),
    [
        ("std", lambda values: np.full(3, 0.006)),
        ("std", np.square),
        ("std", lambda values: values * 255),
        ("std", lambda values: values * np.nan),
        ("mean", lambda values: values * 255),
        ("mean", lambda values: values[::-1]),
        ("mean", lambda values: np.zeros(1)),
    ],
    ids=["overflow", "variance", "std to 255", "NaN", "mean to 255", "BGR", "one number"],
)
@pytest.mark.parametrize("episode", [None, 10], ids=["dataset", "episode"])
def test_a_wrong_one_is_reported(filmed, episode, statistic, change):
    frames = filmed[1]["frames"] if episode else np.concatenate([each["frames"] for each in filmed])
    declared = {episode: declared_for(frames)}
    assert said(filmed, declared) == []
    own = declared[episode]["camera"]
    own[statistic] = change(own[statistic])
    ((where, field, message),) = said(filmed, declared)
    assert (where, field) == (episode, "camera")
    assert message.startswith(f"The {statistic} of camera[")
    assert said(filmed, declared, frames=False) == []


def test_fine_detail_counts_towards_the_deviation():
    noise = np.random.default_rng(0).integers(0, 256, (12, 240, 320, 3), np.uint8)
    assert said([arm(0, 12) | {"frames": noise}], {None: declared_for(noise)}) == []


def test_an_episodes_may_come_from_one_frame_and_the_datasets_weigh_episodes_by_length(filmed):
    fading = (filmed[0]["frames"] * np.linspace(0.3, 1, 40)[:, None, None, None]).astype(np.uint8)
    assert said([filmed[0] | {"frames": fading}], {0: declared_for(fading[:1])}) == []
    bright, dark = arm(0, 200), arm(1, 20)
    recordings = [bright | {"frames": scene(bright)}, dark | {"frames": scene(dark) // 5}]
    assert said(recordings, {None: declared_for(np.concatenate([each["frames"] for each in recordings]))}) == []


def test_the_datasets_are_not_held_against_some_of_its_episodes(filmed):
    assert said([filmed[0], arm(1, 40)], {None: declared_for(filmed[0]["frames"] // 4)}) == []
