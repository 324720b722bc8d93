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
