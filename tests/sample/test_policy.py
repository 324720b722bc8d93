"""The sample's policy, and its predictions."""

import numpy as np
import pytest

from episode_browser import DatasetError, open_dataset
from episode_browser.links import Address
from episode_browser.loaders.readers import PredictionFiles
from episode_browser.loaders.sources import Policy
from episode_browser.sample.policy import observe, train
from episode_browser.sample.simulation import demonstrate
from episode_browser.server import launch
from episode_browser.settings import Settings

from ..support.predictions import true_chunks

SAMPLE = "sample://pick-and-place"
PLACES = [f"{SAMPLE}/predictions/{name}" for name in ("early", "intermediate", "late")]


@pytest.fixture(scope="module")
def dataset():
    return open_dataset(SAMPLE, predictions=PLACES)


def chunks_of(predictions, episode_id):
    files = PredictionFiles(predictions)
    return files.read(files.path_of(episode_id))


def test_training_lowers_the_error_on_episodes_that_it_never_saw(dataset):
    truth = [true_chunks(episode.signals["action"].values, 16) for episode in dataset]

    def error(predictions, ids):
        return np.mean([np.abs(chunks_of(predictions, each) - truth[each]).mean() for each in ids])

    held_out = [10, 11]  # So is 9, but its encoder is faulty.
    unfitted = np.mean([np.abs(np.concatenate(truth[:9]).mean(axis=0) - truth[each]).mean() for each in held_out])
    early, middle, late = (error(each, held_out) for each in dataset.predictions)
    assert late < middle < early < unfitted / 2
    assert error(dataset.predictions[2], range(9)) < 0.8 * late


def test_the_predictions_are_what_the_checkpoints_make_of_the_recorded_state(dataset):
    trained = list(train())
    for predictions, updates in zip(dataset.predictions, (100, 200, 4000), strict=True):
        for episode in dataset[0], dataset[9]:
            scene, state = demonstrate(episode.id), episode.signals["observation.state"].values
            expected = trained[updates].predict(observe(state, scene.cubes[scene.colour][0], scene.tray))
            assert expected.shape == (len(episode), 16, 6)
            np.testing.assert_array_equal(chunks_of(predictions, episode.id), expected)


def test_a_shared_server_reads_them_and_names_no_folder(dataset):
    address = Address.of(dataset)
    assert address.predictions == "early={}|intermediate={}|late={}".format(*PLACES)
    server = launch.prepare(SAMPLE, Settings(policy=Policy(restricted=True)), predictions=PLACES)
    assert server.settings.policy.roots == ()
    shared = server.datasets.at(server.settings.start)
    assert Address.of(shared) == address
    assert chunks_of(shared.predictions[2], 4).shape == (84, 16, 6)
    assert PredictionFiles(shared.predictions[2]).label("episode_000004.npy") == f"{PLACES[2]}/episode_000004.npy"


@pytest.mark.parametrize("typed", [f"{SAMPLE}/predictions/last", f"{SAMPLE}/predictions/..", "sample://rollouts"])
def test_mistyped_predictions_list_those_there_are(typed):
    with pytest.raises(DatasetError, match=", ".join(PLACES)):
        open_dataset(SAMPLE, predictions=typed)
