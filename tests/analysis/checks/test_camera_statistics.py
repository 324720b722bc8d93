"""A camera's declared statistics against its frames."""

import numpy as np
import pytest

from loaders.model import Field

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
        ("std", lambda values: values / 4),
        ("std", lambda values: values * 255),
        ("std", lambda values: values * np.nan),
        ("mean", lambda values: values * 255),
        ("mean", lambda values: values[::-1]),
        ("mean", lambda values: np.zeros(1)),
    ],
    ids=["too small", "std to 255", "NaN", "mean to 255", "BGR", "one number"],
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


NEAR_ZERO = "The declared deviation of camera is near zero: it is 0.004, but "


@pytest.mark.parametrize("unfilmed", [0, 1])
def test_a_deviation_near_zero_is_its_own_finding_even_if_some_frames_are_missing(filmed, unfilmed):
    declared = {"camera": {"std": np.full(3, 0.004)}, "state": {"max": np.full(5, 9.0)}}
    camera, state = said(filmed + [arm(5, 40)] * unfilmed, {None: declared})
    assert camera[2].startswith(NEAR_ZERO + "its frames need at least")
    assert state[:2] == (None, "state")


@pytest.mark.parametrize(
    ("others", "proof"),
    [
        # A tenth of the pixels lie 0.3 below the mean, which takes a deviation of 0.3 / 3.
        ({"mean": 0.5, "q10": 0.2}, "its declared quantiles need at least 0.1."),
        ({"min": 0, "max": 1}, "its values are declared to run from 0 to 1."),
        ({"min": 0, "max": 1, "mean": 0.5, "q01": 0.49, "q99": 0.51}, None),
        ({"min": 0, "max": 0.03}, None),
    ],
    ids=["quantiles", "range", "a blank scene", "a dark camera"],
)
@pytest.mark.parametrize("holders", [[None], [0, 10, 20]], ids=["dataset", "episodes"])
def test_a_deviation_near_zero_is_found_without_frames(filmed, holders, others, proof):
    declared = {"camera": {name: np.full(3, value) for name, value in ({"std": 0.004} | others).items()}}
    dataset = Recordings(filmed, dict.fromkeys(holders, declared))
    dataset.schema = [Field("camera", "camera", "uint8", (48, 64, 3))]
    findings = [each for each in assessment_of(dataset).findings if each.check == "statistics"]
    assert [(each.episode, NEAR_ZERO + proof in each.message) for each in findings] == ([(None, True)] if proof else [])
