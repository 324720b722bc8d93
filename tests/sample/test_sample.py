import numpy as np
import pytest

from episode_browser import DatasetError, open_dataset

SAMPLE = "sample://pick-and-place"


@pytest.fixture(scope="module")
def episodes():
    return list(open_dataset(SAMPLE))


def test_it_is_a_sound_dataset_that_says_it_is_simulated(episodes):
    assert len(episodes) == 12
    for episode in episodes:
        assert "simulated" in episode.task
        assert (len(episode.cameras), episode.warnings) == (2, [])


def test_three_episodes_carry_one_fault_each(episodes):
    def frozen(episode):
        camera = episode.cameras["observation.images.wrist"]
        return np.abs(camera[35].astype(int) - camera[48]).mean() < 1

    def leaps(episode):
        return np.abs(np.diff(episode.signals["observation.state"].values, axis=0)).max() > 300

    assert [episode.id for episode in episodes if frozen(episode)] == [3]
    assert [episode.id for episode in episodes if episode.signals["next.reward"].values.sum() != 1] == [6]
    assert [episode.id for episode in episodes if leaps(episode)] == [9]


def test_an_unwritable_cache_is_explained(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("EPISODE_BROWSER_CACHE", str(tmp_path / "file/cache"))
    with pytest.raises(DatasetError, match="EPISODE_BROWSER_CACHE"):
        open_dataset(SAMPLE)


def test_it_is_as_it_was_released(episodes):
    """Stored reviews are tied to these digests. Pictures are compared loosely, since encoders differ."""
    assert [episode.digest for episode in episodes] == [
        3865300906505985911,
        4247662392592440761,
        6734629173255552923,
        8827958196353610508,
        3961020411583465627,
        5156447721090708736,
        4915794949676521353,
        8218197854533916265,
        4722655068042819552,
        2218292447145714508,
        5530930839172286119,
        1749432092113505700,
    ]
    for name, colour in {
        "observation.images.front": [134.9, 130.1, 123.2],
        "observation.images.wrist": [194.9, 177.9, 142.9],
    }.items():
        assert episodes[4].cameras[name][40].mean(axis=(0, 1)) == pytest.approx(colour, abs=1)


@pytest.mark.parametrize("typed", ["sample://rollout", "Sample://rollouts", f"{SAMPLE}/predictions/late"])
def test_a_mistyped_sample_lists_those_there_are(typed):
    with pytest.raises(DatasetError, match=f"no such sample dataset.*{SAMPLE}, sample://rollouts"):
        open_dataset(typed)
