"""`evaluate_dataset`."""

import numpy as np
import pytest

from episode_browser import DatasetError, evaluate_dataset, open_dataset

from ...support import lerobot
from ...support.overview import Page
from ...support.predictions import true_chunks
from ...support.rollouts import STEPS, write_columns, write_rollouts

pytestmark = pytest.mark.usefixtures("data")


def counts(found):
    return [(each["name"], each["successes"], each["trials"]) for each in found["groups"]]


def opened(root, outcomes):
    return open_dataset(write_rollouts(root, outcomes))


def test_a_review_overrules_a_column_which_overrules_the_dataset_and_drops_count(tmp_path):
    dataset = opened(tmp_path / "run", "ssssff")
    assert counts(evaluate_dataset(dataset)) == [("run", 4, 6)]
    file = write_columns(tmp_path / "mine.csv", success=["false", "false", ""])
    assert counts(evaluate_dataset(dataset, columns=file)) == [("run", 2, 6)]
    page = Page(tmp_path / "run")
    page.review(0, outcome="success")
    page.review(5, verdict="drop")
    found = evaluate_dataset(dataset)
    assert (counts(found), found["notes"]) == ([("run", 3, 6)], ["The trials include 1 dropped episode."])
    assert found.to_pandas()["rate"].tolist() == [0.5]


def test_what_is_no_trial_is_counted_aloud(v2, tmp_path):
    lerobot.cut(lerobot.v2_rows(v2, 2), 20)
    file = write_columns(tmp_path / "mine.csv", success=["true", "", ""], policy="aab")
    found = evaluate_dataset(open_dataset(v2), "POLICY", columns=file)
    assert (counts(found), found["differences"]) == ([("a", 1, 1), ("b", 0, 0)], [])
    assert found["notes"] == [
        "Any outcome that is recorded in 1 unreadable episode is unknown: 2.",
        "Not counted as trials: 2 episodes with no outcome.",
        "Left out: 2 episodes with no value of policy.",
    ]


@pytest.mark.filterwarnings("ignore:The groups were tried on different mixes")
def test_checkpoints_have_a_group_each_and_measurements_have_ranges(tmp_path):
    dataset, steps = opened(tmp_path / "run", "sf" * 14), [500_000.5, *range(1_000_001, 1_000_014)]
    file = write_columns(tmp_path / "mine.csv", ckpt=np.repeat(steps[::-1], 2), loss=np.arange(28) / 10)
    found = evaluate_dataset(dataset, "ckpt", columns=file)
    assert [(float(name), *rest) for name, *rest in counts(found)][1:] == [(each, 1, 2) for each in steps[1:]]
    assert len(found["differences"]) == 14 * 13 / 2
    found = evaluate_dataset(dataset, "loss")
    assert (len(found["groups"]), sum(each["trials"] for each in found["groups"])) == (5, 28)
    assert "divided into ranges" in found["notes"][0]


def test_several_datasets_are_groups_or_are_pooled(tmp_path):
    both = [opened(tmp_path / "10k/rollouts", "sfff"), opened(tmp_path / "20k/rollouts", "sssssf")]
    assert counts(evaluate_dataset(both)) == [("10k", 1, 4), ("20k", 5, 6)]
    assert sorted(each[1:] for each in counts(evaluate_dataset(both, "task"))) == [(2, 5), (4, 5)]
    assert counts(evaluate_dataset(both, where="episode < 2")) == [("10k", 1, 2), ("20k", 2, 2)]
    assert counts(evaluate_dataset(both, where="episode > 9")) == [("10k", 0, 0), ("20k", 0, 0)]
    assert counts(evaluate_dataset(both, "steps", where="episode > 9")) == []

    evaluate_dataset(both[1], columns=write_columns(tmp_path / "late.csv", seed=[1.5] * 6, arm=[1] * 6))
    assert counts(evaluate_dataset(both, "seed")) == [("1.5", 5, 6)]
    evaluate_dataset(both[0], columns=write_columns(tmp_path / "early.csv", seed=[1] * 4, arm=["left"] * 4))
    assert counts(evaluate_dataset(both, "seed")) == [("1", 1, 4), ("1.5", 5, 6)]
    with pytest.raises(DatasetError, match="different kinds"):
        evaluate_dataset(both, "arm")


def test_what_is_unclear_is_refused(v2, v3, tmp_path):
    both = [open_dataset(v2), open_dataset(v3)]
    for given in {"columns": tmp_path / "mine.csv"}, {"predictions": {0: np.zeros((20, 3))}}:
        with pytest.raises(DatasetError, match="not clear whose episodes"):
            evaluate_dataset(both, **given)
    with pytest.raises(DatasetError, match="given twice"):
        evaluate_dataset([*both, open_dataset(v2)])
    with pytest.raises(DatasetError, match="The nearest is task"):
        evaluate_dataset(both, "tsak")


def test_rates_that_may_mislead_are_warned_of(tmp_path):
    dataset = opened(tmp_path / "run", "sfsfsfsf")
    file = write_columns(tmp_path / "mine.csv", fair="aaaabbbb", unfair="abababba")
    assert evaluate_dataset(dataset, "fair", columns=file)["warnings"] == []
    assert evaluate_dataset(dataset, "task")["warnings"] == []
    with pytest.warns(UserWarning, match="different mixes of tasks"):
        evaluate_dataset(dataset, "unfair")
    with pytest.warns(UserWarning, match="picked or grouped by their outcome"):
        evaluate_dataset(dataset, where="outcome = 'success'")


@pytest.mark.filterwarnings("ignore:The groups were tried on different mixes")
@pytest.mark.parametrize(("outcomes", "warnings"), [("sfsfsfsfs", 1), ("ssffssffs", 0)])
def test_a_slightly_other_mix_is_warned_of_only_if_one_task_is_easier(tmp_path, outcomes, warnings):
    """The first task makes up two of a's three trials, and three of b's six. It succeeds 100% or 60% of the time."""
    file = write_columns(tmp_path / "mine.csv", policy="aaabbbbbb")
    assert len(evaluate_dataset(opened(tmp_path / "run", outcomes), "policy", columns=file)["warnings"]) == warnings


def test_arrays_are_evaluated(tmp_path):
    chunks = true_chunks(lerobot.action_of(1, STEPS), 2) + np.array([0.5, 0, 0])
    (policy,) = evaluate_dataset(opened(tmp_path / "run", "sf"), predictions={"mine": {1: chunks}})["predictions"]
    assert (policy["name"], policy["error_by_horizon"]) == ("mine", [[0.5, 0, 0]] * 2)
