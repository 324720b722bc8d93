"""The simulator's rules, and the rollouts that come of them."""

import numpy as np
import pytest

from episode_browser import find_episodes, open_dataset
from episode_browser.loaders.sources import cache_folder
from episode_browser.sample import rollouts
from episode_browser.sample.physics import World
from episode_browser.sample.policy import train
from episode_browser.sample.simulation import RECORDED_UNITS, demonstrate, lay_table

ON_TABLE = 0.017  # the height of a resting cube's middle


def replay(episode, actions, moved_by=0):
    """Returns whether the actions succeed on that demonstration's table, and where they leave its cube."""
    start = lay_table(episode, np.random.default_rng(episode))
    start.places[start.colour] += moved_by
    world = World(start)
    for action in actions:
        world.step(action / RECORDED_UNITS)
    return world.is_success, world.places[start.colour]


@pytest.mark.parametrize("episode", [each for each in range(12) if each != 6])  # The cube slips in that one.
def test_a_demonstration_succeeds_under_the_rules_of_the_rollouts(episode):
    shown = demonstrate(episode)
    succeeded, place = replay(episode, shown.action)
    assert succeeded
    assert place == pytest.approx(shown.cubes[shown.colour][0][-1], abs=0.001)


def test_a_cube_is_not_carried_by_open_fingers_or_by_fingers_that_miss_it():
    shown = demonstrate(0)
    lying, never_closing = shown.cubes["red"][0][0], shown.action.copy()
    never_closing[:, 5] = 100
    for actions, moved_by in (never_closing, np.zeros(3)), (shown.action, np.array([0.05, -0.05, 0])):
        succeeded, place = replay(0, actions, moved_by)
        assert not succeeded
        assert place == pytest.approx(lying + moved_by)


def test_a_cube_that_is_let_go_early_falls_and_one_that_is_still_held_does_not_count():
    shown = demonstrate(0)
    letting_go, holding_on = shown.action.copy(), shown.action.copy()
    letting_go[40:, 5], holding_on[40:, 5] = 100, 30
    succeeded, place = replay(0, letting_go)
    assert (succeeded, place[2]) == (False, ON_TABLE)
    assert np.linalg.norm(place - shown.cubes["red"][0][40]) < 0.12 < np.linalg.norm(place - shown.tray)
    succeeded, place = replay(0, holding_on[: shown.success.argmax()])
    assert not succeeded
    assert place[:2] == pytest.approx(shown.tray[:2], abs=0.02)


@pytest.fixture(scope="module")
def trials():
    trained = list(train())
    return [[rollouts.roll_out(trained[updates], trial) for trial in range(20)] for updates in (100, 200, 4000)]


def test_outcomes_agree_with_where_the_cube_ends_and_with_the_manual(trials):
    for each in (each for row in trials for each in row):
        offset = each.cubes[each.colour][0][-1] - each.tray
        assert each.success[-1] == each.success.any() == (np.abs(offset[:2]).max() < 0.04 and offset[2] == ON_TABLE)
    assert [sum(each.success[-1] for each in row) for row in trials] == [4, 13, 15]


def test_the_checkpoints_share_their_starts_and_only_those_called_new_are_far_from_all_demonstrations(trials):
    early, _, late = np.array([[each.cubes[each.colour][0][0] for each in row] for row in trials])
    np.testing.assert_array_equal(early, late)
    shown = np.array([centre[0] for episode in range(12) for centre, _ in demonstrate(episode).cubes.values()])
    nearest = np.linalg.norm(late[:, None] - shown, axis=2).min(axis=1)
    assert set(np.flatnonzero(nearest > 0.05)) == set(np.flatnonzero(nearest > 0.015)) == set(rollouts.NEW_PLACES)


def test_the_dataset_is_like_the_sample_and_its_pictures_show_each_outcome(tmp_path, monkeypatch):
    sample = open_dataset("sample://pick-and-place")
    monkeypatch.setenv("EPISODE_BROWSER_CACHE", str(tmp_path))
    monkeypatch.setattr(rollouts, "TRIALS", 2)  # Filming is what takes time.
    dataset = open_dataset("sample://rollouts")
    assert dataset.location == "sample://rollouts"
    assert list(dataset.schema) == list(sample.schema)
    assert (cache_folder() / "simulated-rollouts-2/arm.urdf").is_file()

    rows = find_episodes(dataset, sort="episode")
    assert [(row["checkpoint"], row["trial"]) for row in rows] == [
        (name, trial) for name in ("early", "intermediate", "late") for trial in (0, 1)
    ]
    assert {row["outcome"] for row in rows} == {"success", "failure"}
    for row, episode in zip(rows, dataset, strict=True):
        around_tray = episode.cameras["observation.images.front"][len(episode) - 1][160:240, 240:340]
        red, green, blue = around_tray.astype(int).transpose(2, 0, 1)
        is_cube = (red > 2 * green) if "red" in episode.task else (green > 2 * red) & (green > blue)
        assert (is_cube.sum() > 100) == (row["outcome"] == "success")
