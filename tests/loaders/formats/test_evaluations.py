"""What LeRobot records of rollouts: the trials of `eval_info.json`, and interventions."""

import json

import numpy as np
import pytest

from episode_browser import evaluate_dataset, export_dataset, find_episodes, open_dataset
from episode_browser.links import Address
from episode_browser.server.state.datasets import OpenDatasets
from loaders.sources import Policy

from ...support.evaluations import edit_evaluation, has_succeeded, write_evaluation
from ...support.lerobot import edit_feature, put_column, v2_rows, write_lines, write_v2
from ...support.stamps import read_stamp


def outcomes(source):
    """By the seed that each episode's pixels show."""
    return {read_stamp(next(iter(each.cameras.values()))[0])[0]: each.success for each in open_dataset(source)}


def true_of(*seeds):
    return {seed: has_succeeded(seed) for seed in seeds}


@pytest.mark.parametrize("form", ["current", "lists", "one task"])
@pytest.mark.parametrize("inner", ["", "videos"])
def test_each_video_gets_the_outcome_of_its_trial(tmp_path, form, inner):
    root = write_evaluation(tmp_path, trials=14, videos=11, form=form) / inner
    assert outcomes(root) == true_of(*range(11))
    dataset = open_dataset(root)
    assert dataset.notes[-1] == (
        "eval_info.json lists 14 trials, of which 5 succeeded. Success rates count only the 11 whose video is here."
    )
    assert dataset[10].metadata["sum_reward"] == 5
    assert dataset[10].metadata.get("seed") == (None if form == "lists" else 10)
    assert dataset[10].task == (None if form == "one task" else "pusht_0")
    assert not dataset.list_unused()


@pytest.mark.parametrize("videos", [1, 2])
@pytest.mark.parametrize("tasks", [1, 4])
def test_tasks_keep_their_own_trials(tmp_path, tasks, videos):
    names = [f"libero_object_{number}" for number in (10, 2, 1, 0)][:tasks]
    root = write_evaluation(tmp_path, names, videos, videos)
    (root / "task_descriptions.json").write_text(json.dumps({"libero_object_10": "Pick up the milk"}))
    assert outcomes(root) == true_of(*(20 * task + trial for task in range(tasks) for trial in range(videos)))
    assert outcomes(root / "videos/libero_object_10") == true_of(*range(videos))
    assert open_dataset(root)[-1].task == "Pick up the milk"


def test_evaluations_side_by_side_are_other_episodes_and_not_other_cameras(tmp_path):
    for name, first in ("act", 0), ("smolvla", 31):
        write_evaluation(tmp_path / name, trials=2, videos=2, first=first)
    assert outcomes(tmp_path) == true_of(0, 1, 31, 32)
    assert [each.metadata["evaluation"] for each in open_dataset(tmp_path)] == ["act", "act", "smolvla", "smolvla"]


def test_a_video_that_is_no_trial_gets_no_outcome_and_a_missing_one_shifts_none(tmp_path):
    root = write_evaluation(tmp_path, trials=3, videos=4)  # as with batches of two
    (root / "videos/pusht_0/eval_episode_1.mp4").unlink()
    assert outcomes(root) == true_of(0, 2) | {3: None}
    assert open_dataset(root)[-1].warnings == [
        "eval_info.json has no outcome that is certain to be that of videos/pusht_0/eval_episode_3.mp4."
    ]


@pytest.mark.parametrize(
    ("form", "change", "said"),
    [
        ("current", lambda metrics: metrics["per_episode"].reverse(), "missing or out of order"),
        ("lists", lambda metrics: metrics["successes"].pop(0), "missing or out of order"),
        ("current", lambda metrics: metrics["video_paths"].reverse(), "has no outcome that is certain"),
        ("lists", lambda metrics: metrics.update(successes=["no"] * 4), "has no outcome that is certain"),
        ("current", dict.clear, "it lists no trials"),
    ],
)
def test_a_file_whose_trials_cannot_be_placed_gives_no_outcomes(tmp_path, form, change, said):
    edit_evaluation(write_evaluation(tmp_path, form=form), change)
    assert outcomes(tmp_path) == dict.fromkeys(range(4))
    assert said in open_dataset(tmp_path)[0].warnings[0]


@pytest.mark.parametrize("inner", ["", "videos/pusht_0"])
def test_outcomes_follow_the_file_and_digests_do_not(tmp_path, inner):
    source, server = write_evaluation(tmp_path) / inner, OpenDatasets(Policy())
    address, info = Address(str(source)), tmp_path / "eval_info.json"

    def seen():
        rows = find_episodes(open_dataset(source), sort="episode")
        shown = server.open_episode(address, server.at(address), 0).episode
        return rows[0]["outcome"], shown.success, shown.digest

    written = info.read_text()
    info.unlink()
    digest = open_dataset(source)[0].digest
    assert seen() == (None, None, digest)
    info.write_text(written)
    assert seen() == ("success", True, digest)
    edit_evaluation(tmp_path, lambda metrics: metrics["per_episode"][0].update(success=False))
    assert seen() == ("failure", False, digest)


def test_an_evaluation_on_the_hub_is_fetched_once(tmp_path, hub):
    hub.push("lab/evaluation", write_evaluation(tmp_path / "output"))
    assert outcomes("hf://datasets/lab/evaluation") == true_of(0, 1, 2, 3)
    asked = [request.path for request in hub.everything() if "/lab/evaluation/resolve/" in request.path]
    assert [path.rpartition("/")[2] for path in asked if path.endswith(".json")] == ["eval_info.json"]


def test_success_rates_say_which_trials_they_lack(tmp_path):
    found = evaluate_dataset(open_dataset(write_evaluation(tmp_path, trials=7, videos=4)))
    assert (found["groups"][0]["successes"], found["groups"][0]["trials"]) == (2, 4)
    assert "lists 7 trials, of which 3 succeeded" in found["notes"][0]


def test_a_recorded_trial_gets_its_seed_only_where_it_is_known_which_it_is(tmp_path):
    write_evaluation(tmp_path, trials=3, videos=0, first=50)
    places = {"env_2": [5], "env_3": [5], "env_1": [5, 5]}
    roots = [write_v2(tmp_path / "recordings/pusht_0" / name, lengths, ()) for name, lengths in places.items()]
    assert [open_dataset(root).listed_metadata().get("seed") for root in roots] == [[52], None, None]


@pytest.mark.parametrize(
    ("name", "kind"), [("intervention", np.bool_), ("complementary_info.is_intervention", np.float32)]
)
def test_interventions_are_segments_but_no_subtasks(tmp_path, name, kind):
    root = write_v2(tmp_path / "set", [8], ())
    edit_feature(root, name, dtype=np.dtype(kind).name, shape=[1])
    put_column(v2_rows(root, 0), name, np.array([0, 0, 1, 1, 1, 0, 0, 1], kind))
    put_column(v2_rows(root, 0), "subtask_index", [0] * 4 + [1] * 4)
    write_lines(root / "meta/subtasks.jsonl", [{"subtask_index": at, "subtask": text} for at, text in enumerate("ab")])
    dataset = open_dataset(root)
    assert [(each.first, each.last) for each in dataset[0].interventions] == [(2, 4), (7, 7)]
    export_dataset(dataset, tmp_path / "out")
    exported = open_dataset(tmp_path / "out")[0]
    assert [(each.first, each.last, each.label) for each in exported.segments] == [(0, 3, "a"), (4, 7, "b")]
    assert exported.interventions == dataset[0].interventions


def test_a_count_of_interventions_gives_no_segments(tmp_path):
    root = write_v2(tmp_path, [4], ())
    put_column(v2_rows(root, 0), "intervention", [0, 1, 1, 2])
    put_column(v2_rows(root, 0), "steps_since_intervention", [0, 1, 0, 1])
    assert open_dataset(root)[0].interventions == []
