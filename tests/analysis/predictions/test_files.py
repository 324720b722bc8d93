"""Naming, finding and refusing predictions."""

import json

import numpy as np
import pytest

from episode_browser import DatasetError, evaluate_dataset, open_dataset, show
from episode_browser.analysis.predictions import Evaluators
from episode_browser.analysis.predictions.chunks import fitted
from episode_browser.links import Address
from episode_browser.loaders.model import Episode, Role, Signal

from ...support import lerobot as make
from ...support.predictions import save_predictions, true_chunks
from ...support.remote import cold, web  # noqa: F401 (fixtures)


def perfect(episode):
    return true_chunks(make.action_of(episode, make.LENGTHS[episode]), 4)


def summary(source, predictions):
    return Evaluators(open_dataset(source, predictions=predictions)).current()[0].summary()


def test_files_may_be_named_and_stored_as_people_do(v2, tmp_path):
    (folder := tmp_path / "mine").mkdir()
    stored = {"episode_0.npy": ">f8", "Episode_0001.NPY": "f4", "2.npy": "f2", "ep-3.npy": "f8"}
    for episode, (name, kind) in enumerate(stored.items()):
        with (folder / name).open("wb") as file:
            np.save(file, np.asfortranarray(perfect(episode).astype(kind)))
    (folder / "notes.txt").write_text("seed 0")
    np.save(folder / "episode_000077.npy", perfect(0))
    found = summary(v2, folder)
    assert found.by_episode == {0: 0, 1: 0, 2: 0, 3: 0}
    assert found.notes == ["The dataset has no episode for 1 file, numbered 77."]
    assert summary(v2, folder / "2.npy").by_episode == {2: 0}
    np.save(folder / "episode_000002.npy", perfect(2))
    assert "2.npy and episode_000002.npy are both named after episode 2" in str(summary(v2, folder).refused[0])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda chunks: chunks[1:], "its shape is {short} × 4 × 3, but action in episode 1 is {steps} × 3"),
        (lambda chunks: chunks[..., :2], "its shape is {steps} × 4 × 2, but action in episode 1 is {steps} × 3"),
        (lambda chunks: chunks[:, None], "its shape is {steps} × 1 × 4 × 3"),
        (lambda chunks: chunks * np.nan, "every prediction for episode 1 is NaN"),
        (lambda chunks: chunks * np.inf, "step 0 of episode 1 is infinite"),
        (lambda chunks: chunks.astype(object), "pickled"),
        (lambda chunks: chunks.astype(str), "not rows of numbers"),
        (lambda chunks: chunks[:0], "not rows of numbers"),
        (lambda chunks: chunks.repeat(251, axis=1), "the horizon is over the limit"),
    ],
)
def test_a_bad_file_is_refused_and_hides_no_other(v2, tmp_path, spoil, words):
    folder = save_predictions(tmp_path / "mine", {0: perfect(0), 1: spoil(perfect(1)), 2: perfect(2)})
    found = summary(v2, folder)
    (refusal,) = map(str, found.refused)
    assert list(found.by_episode) == [0, 2]
    assert refusal.startswith(str(folder / "episode_000001.npy"))
    assert words.format(steps=make.LENGTHS[1], short=make.LENGTHS[1] - 1) in refusal


def test_a_file_that_fits_by_chance_is_not_used_when_most_do_not(v2, tmp_path):
    folder = save_predictions(tmp_path / "mine", {0: perfect(0), 1: perfect(1)[1:], 2: perfect(2)[1:]})
    dataset = open_dataset(v2, predictions=folder)
    with pytest.raises(DatasetError, match=r"2 of 3 files that were tried do not fit.*open that export"):
        Evaluators(dataset).current()[0].of_episode(dataset[0])


def test_the_action_is_never_guessed(v2):
    def predicted(width, **widths):
        signals = {name: Signal(np.zeros((5, own)), Role.ACTION) for name, own in widths.items()}
        return fitted(np.zeros((5, 2, width)), "mine", open_dataset(v2), Episode(0, 5, signals=signals)).signal

    assert predicted(7, joints=7, action=7) == "action"
    assert predicted(7, joints=7, pose=6) == "joints"
    with pytest.raises(DatasetError, match=r"singles out none .* left \(5 × 7\), right \(5 × 7\)"):
        predicted(7, left=7, right=7)
    with pytest.raises(DatasetError, match="has no action"):
        predicted(7)


def test_dimensions_go_by_name_where_an_episode_has_another_order(v2):
    names = [make.JOINTS[at] for at in (2, 0, 1)]
    episode = Episode(0, 5, signals={"action": Signal(np.zeros((5, 3)), Role.ACTION, names)})
    assert fitted(np.zeros((5, 3)), "mine", open_dataset(v2), episode).columns == [1, 2, 0]


def test_policies_are_named_after_their_folders(v2, tmp_path):
    first, second = (save_predictions(tmp_path / each, {0: perfect(0)}) for each in ("ckpt 10k/predictions", "lr=0.1"))
    dataset = open_dataset(v2, predictions=[f"{first}/", str(second), f"best={second}"])
    assert Address.of(dataset).predictions == f"ckpt_10k={first}|lr_0.1={second}|best={second}"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (lambda folder: folder.parent / "mien", "Did you mean"),
        (lambda folder: folder.parent, "no file that is named after an episode"),
        (lambda folder: [folder, folder], "two are named mine"),
        (lambda folder: {"a|b": folder}, "cannot be a policy's name"),
        (lambda folder: {f"p{at}": folder for at in range(7)}, "limit of 6 policies"),
        (lambda _: perfect(0), "do not say which episode"),
        (lambda _: {"mine": perfect(0)}, "do not say which episode"),
        (lambda _: {0: [[1], [1, 2]]}, "no array of numbers"),
    ],
)
def test_what_cannot_be_meant_is_refused_at_once(v2, tmp_path, given, words):
    with pytest.raises(DatasetError, match=words):
        open_dataset(v2, predictions=given(save_predictions(tmp_path / "mine", {0: perfect(0)})))


def test_a_web_server_needs_no_listing(v2, tmp_path, web):  # noqa: F811
    save_predictions(tmp_path / "mine", {1: perfect(1), 3: perfect(3)})
    assert summary(v2, f"{web.url}/mine").by_episode == {1: 0, 3: 0}


def test_show_takes_one_episodes_arrays_and_leaves_its_dataset_alone(v2):
    dataset = open_dataset(v2)
    for given, names in (perfect(2), ["policy"]), ({"early": perfect(2), "late": {2: perfect(2)}}, ["early", "late"]):
        assert json.loads(show(dataset[2], predictions=given)._manifest)["policies"] == names
    assert json.loads(show(dataset[2])._manifest)["policies"] == []


def test_evaluating_predictions_downloads_only_some_episodes_of_a_remote_dataset(tmp_path, web):  # noqa: F811
    make.write_v2(tmp_path / "many", lengths=[6] * 40, cameras=())
    chunks = {1: true_chunks(make.action_of(1, 6), 4) + 1}
    found = evaluate_dataset(open_dataset(f"{web.url}/many"), predictions=chunks)
    assert found["predictions"][0]["error_by_horizon"] == [[1] * 3] * 4
    assert "40 episodes still to be scanned" in " ".join(found["notes"])
