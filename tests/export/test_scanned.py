"""A plan that is made from a scan is the plan that reading every episode gives."""

import shutil
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

from episode_browser import DatasetError, export_dataset, open_dataset
from episode_browser.analysis.scan import Depth, Scanner
from episode_browser.export.dataset import choices_of, given_recipe, on_threads
from episode_browser.export.lerobot import plan_export, sources, survey
from episode_browser.export.lerobot.obstacles import ERRORS
from episode_browser.jobs import Job

from ..support import folders
from ..support import lerobot as make
from ..support.exports import Exported, reviews_file
from ..support.stamps import stamp, write_video
from ..support.uneven import Given, moving

LENGTHS = (20, 14, 31, 9, 25, 24, 24, 18, 22, 20, 21, 23)
RECIPES = [
    {},
    {"format": "lerobot-v2.1", "task": "Tidy up"},
    {"reencode": True},
    {"size": [32, 48]},
    {"flip": {make.FRONT: "vertical"}},
    {"for_episodes": [{"episodes": [0, 2], "shift": {"action": 2}}]},
    {"shift": {"action": 1}},
    {"rate": 10},
    {"fps": 20},
    {"validation": 0.3},
    {"by_segment": True},
    {"trainer": "gr00t"},
    {"fields": {"action": ["action[gripper]"], "observation.state": "observation.state"}},
    {"fields": {"action": "next.reward"}},
    {"fields": {"action": ["action", "observation.state"], "observation.images.top": make.FRONT}},
    {"allow": ["non-finite", "no-motion", "length-mismatch"], "cut_missing": True},
]
REVIEWS = [
    {"episode": 1, "verdict": "drop"},
    {"episode": 3, "task": "Another task"},
    {"episode": 4, "trim": [3, 20]},
    {"episode": 7, "segments": [{"first": 2, "last": 9, "label": "reach"}]},
]


def planned(roots, recipe=None, reviews=()):
    """Returns all that a plan holds, or the refusal."""
    recipe = given_recipe(recipe)
    with on_threads(Job("export")) as runner:
        try:
            plan = plan_export(choices_of(list(map(open_dataset, roots)), reviews, recipe), recipe, runner)
        except DatasetError as error:
            return str(error)
    episodes = [replace(each, likenesses=len(each.likenesses)) for each in plan.episodes]
    kept = episodes, plan.problems, plan.notes, plan.layouts, plan.recipe, plan.meanings.digest, plan.sources.rates
    return *kept, plan.headline, plan.left_out(), plan.unused()


def scan(root, depth=Depth.FRAMES):
    list(Scanner(open_dataset(root)).scan_all(depth))


@pytest.fixture
def unscanned(monkeypatch):
    @contextmanager
    def hiding_scans():
        with monkeypatch.context() as patch:
            patch.setattr("episode_browser.export.dataset._scanned", lambda *_: {})
            yield

    return hiding_scans


@pytest.fixture
def episodes_read(monkeypatch):
    """The numbers of the episodes that were outlined, and of those that were surveyed."""
    outlined, surveyed = [], []

    def spy(module, name, numbers, place):
        work = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: numbers.append(given[place].id) or work(*given))

    spy(sources, "outline_of", outlined, 1)
    spy(survey, "_first_complete_step", surveyed, 0)
    return outlined, surveyed


def write_faulty(root):
    """Each episode from 5 on is unlike the others in a way of its own."""
    make.write_v2(root, LENGTHS)

    def put(episode, name, values):
        make.put_column(make.v2_rows(root, episode), name, values)

    put(5, "next.reward", np.where(np.arange(24) == 7, np.nan, 0.5).astype(np.float32))
    put(6, "action", np.zeros((24, 3), np.float32).tolist())
    put(7, "timestamp", (np.arange(18) / 30 + (np.arange(18) > 9)).astype(np.float32))
    put(8, "task_index", np.arange(22) // 11)
    put(9, "timestamp", (np.arange(20) / 25).astype(np.float32))
    write_video(make.v2_video(root, 10), [stamp(10, step) for step in range(18)])
    make.cut(make.v2_rows(root, 11), 100)
    return root


@pytest.mark.parametrize("write", [write_faulty, lambda root: make.write_v3(root, LENGTHS[:8])])
def test_the_plan_is_the_same_with_a_scan_and_without(write, tmp_path, unscanned):
    scan(root := write(tmp_path / "set"))
    reviews = [reviews_file(tmp_path, *REVIEWS)]
    for recipe in RECIPES:
        with unscanned():
            expected = planned([root], recipe, reviews)
        assert planned([root], recipe, reviews) == expected, recipe


def test_merged_sources_are_still_compared_by_their_units(v3, tmp_path, unscanned):
    other = make.write_v2(tmp_path / "other")
    for episode, length in enumerate(make.LENGTHS):
        make.put_column(make.v2_rows(other, episode), "action", (-57 * make.action_of(episode, length)).tolist())
    scan(v3), scan(other)
    with unscanned():
        expected = planned([v3, other])
    assert planned([v3, other]) == expected
    assert "The units may differ" in str(expected)


def test_only_one_episode_of_a_form_is_read_besides_those_that_are_edited(tmp_path, episodes_read):
    scan(root := make.write_v3(tmp_path / "set", LENGTHS[:8]))
    planned([root], reviews=[reviews_file(tmp_path, *REVIEWS)])
    assert list(map(sorted, episodes_read)) == [[0], [0, 4, 7]]


def test_a_scan_of_the_rows_is_enough_for_av1(tmp_path, episodes_read, unscanned):
    root = make.write_v2(tmp_path / "set", cameras=[make.FRONT])
    for episode, length in enumerate(make.LENGTHS):
        write_video(make.v2_video(root, episode), [stamp(episode, step) for step in range(length)], codec="libsvtav1")
    scan(root, Depth.ROWS)
    plan = planned([root])
    assert episodes_read == ([0], [0])
    with unscanned():
        assert planned([root]) == plan


@pytest.mark.parametrize(
    "edit",
    [
        lambda root: make.put_column(make.v2_rows(root, 3), "action", np.full((9, 3), np.nan).tolist()),
        lambda root: shutil.copy(make.v2_video(root, 1), make.v2_video(root, 2)),
        lambda root: make.v2_video(root, 4).unlink(),
        lambda root: make.edit_info(root, fps=25),
        lambda root: make.write_lines(root / "meta/tasks.jsonl", [{"task_index": at, "task": "New"} for at in (0, 1)]),
    ],
)
def test_what_has_changed_since_the_scan_is_read_again(edit, v2, unscanned):
    scan(v2)
    before = planned([v2])
    edit(v2)
    after = planned([v2])
    with unscanned():
        assert before != after == planned([v2])


@pytest.mark.parametrize("added", ["episode_0/notes.bin", "episode_2/notes.bin", "episode_2/videos/side.mp4"])
def test_a_file_that_has_joined_an_episode_since_the_scan_is_noticed(added, tmp_path, unscanned):
    for episode in range(3):
        folders.table_and_video(root := tmp_path / "set", episode)
    scan(root)
    before = planned([root], {"fps": 10})
    shutil.copy(root / "episode_1/videos/front.mp4", root / added)
    after = planned([root], {"fps": 10})
    with unscanned():
        assert before != after == planned([root], {"fps": 10})


def test_a_scan_says_nothing_of_episodes_that_come_from_no_file(tmp_path, monkeypatch):
    monkeypatch.setenv("EPISODE_BROWSER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(Given, "is_in_memory", False)
    list(Scanner(Given([moving(0), moving(1)])).scan_all(Depth.ROWS))
    changed = Given([moving(0, 20), moving(1, 30)])
    assert Exported(export_dataset(changed, tmp_path / "out")).info["total_frames"] == 50


def test_a_plain_episode_is_known_to_pass_every_check_that_finds_errors():
    """A new such check must be ruled out by `Plain` or by `is_typical` before it is listed here."""
    reading = {"unreadable", "checksum", "pointer", "length-mismatch", "unchecked"}
    assert {check.name for check in ERRORS} == {*reading, "non-finite", "no-motion"}
