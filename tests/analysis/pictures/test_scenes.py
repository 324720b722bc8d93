"""A camera that moves for good."""

import numpy as np
import pytest

from episode_browser import check_dataset, find_episodes
from episode_browser.analysis.pictures import scenes

from ...support.blocks import blocks


def changes(dataset):
    found = check_dataset(dataset, frames=True)
    return [(each.episode, each.other, each.severity) for each in found if each.check == "scene-change"]


@pytest.mark.parametrize("at_once", [250, 7])
def test_each_change_is_one_note_and_a_scene_that_returns_keeps_its_number(monkeypatch, at_once):
    monkeypatch.setattr(scenes, "AT_ONCE", at_once)
    dataset = blocks(26, {at: {"steps": 20} for at in range(26)}, {9: 4, 19: 0})
    assert changes(dataset) == [(9, 8, "note"), (19, 18, "note")]
    assert [row["scene"] for row in find_episodes(dataset, sort="episode", pictures=True)] == [1] * 9 + [2] * 10 + [
        1
    ] * 7


def test_a_large_object_that_stands_elsewhere_each_time_neither_hides_a_change_nor_makes_one():
    dataset, random = blocks(30, {at: {"steps": 20} for at in range(30)}, {17: 4}), np.random.default_rng(0)
    for recording, left in zip(dataset.recordings, random.integers(70, 90, 30), strict=True):
        recording["frames"][:, :, left : left + 38] = 20, 20, 200
    assert changes(dataset) == [(17, 16, "note")]


def test_a_camera_that_is_put_back_at_once_changes_no_scene_but_its_episodes_come_first():
    dataset = blocks(20, {at: {"steps": 20} for at in range(20)}, {9: 12, 11: 0})
    assert changes(dataset) == []
    assert {row["episode"] for row in find_episodes(dataset)[:2]} == {9, 10}
