"""Reviews that were made while the same files were divided into other episodes or steps.

Release 0.2.0 wrote `file-by-file.sqlite`. In each folder of `support/reviewed_folders.py` it dropped the first episode,
and trimmed the last to steps 2 to 5. It opened the parquet and HDF5 files only one at a time: there it trimmed both
episodes, and the second. The folder's path has been replaced with `<datasets>`.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

from episode_browser import export_dataset, open_dataset, read_reviews
from episode_browser.cli.reviews import reviews
from episode_browser.opening import earlier_address, open_under
from loaders.sources import Policy

from ...support.folders import table_and_video, write_layout
from ...support.overview import CLIENT, Page
from ...support.plain import LENGTHS
from ...support.reviewed import write_table
from ...support.reviewed_folders import OTHER_STEPS, SAME_STEPS

BY_TRIAL = '{"episodes":"trial"}'
DROPPED, TRIMMED = ("drop", None), ("keep", (2, 5))


@pytest.fixture
def folder(name, data, tmp_path):
    root = tmp_path.resolve() / "sets"
    (SAME_STEPS | OTHER_STEPS)[name](root / name)
    data.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name("file-by-file.sqlite"), data / "reviews.sqlite")
    with closing(sqlite3.connect(data / "reviews.sqlite")) as database, database:
        database.execute("UPDATE history SET dataset = replace(dataset, '<datasets>', ?)", [str(root)])
    return root / name


def decided(dataset):
    return {episode: (review.verdict, review.trim) for episode, review in read_reviews(dataset).items()}


def elsewhere(page):
    """Returns the number that each sentence begins with, and the address that it leads to."""
    return [(int(each["text"].split()[0]), each["address"]) for each in page.get("other-reviews")["readings"]]


def test_those_of_another_layout_are_counted_and_led_to(data, tmp_path):
    write_table(tmp_path / "set")
    (tmp_path / "set/other.csv").write_text("episode,push\n0,1\n0,2\n1,3\n1,5\n")
    table = str(tmp_path / "set/table.csv")
    usual, by_trial = Page(table), Page(table, layout=BY_TRIAL)
    assert elsewhere(usual) == []
    for episode in 0, 1, 2:
        by_trial.edit(episode, verdict="drop")
    by_trial.edit(1, verdict=None)
    usual.edit(0, verdict="keep")
    assert elsewhere(usual) == [(2, {"source": table, "layout": BY_TRIAL})]
    assert elsewhere(by_trial) == [(1, {"source": table, "layout": "{}"})]
    assert elsewhere(Page(tmp_path / "set/other.csv")) == []
    printed = CliRunner().invoke(reviews, [table])
    assert json.loads(printed.stdout)["drop"] == []
    assert "2 reviews of these files" in printed.stderr
    assert f"--layout file with {BY_TRIAL}" in printed.stderr


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("csv", {0: DROPPED, 1: TRIMMED}),
        ("store", {0: DROPPED, 1: TRIMMED}),
        ("parquet", {0: TRIMMED, 1: TRIMMED}),
        ("hdf5", {1: TRIMMED}),
    ],
)
def test_they_apply_where_joining_moves_no_step(folder, expected):
    dataset = open_dataset(folder)
    assert (list(dataset[0].cameras), decided(dataset)) == (["front"], expected)
    assert elsewhere(Page(folder)) == []


@pytest.mark.parametrize(
    ("name", "steps", "expected"),
    [
        ("slow-camera", 60, {0: DROPPED, 1: TRIMMED}),
        ("slow-store", 60, {0: DROPPED, 1: TRIMMED}),
        ("two-arms", 20, {0: DROPPED, 3: TRIMMED}),
        ("a-file-a-step", 7, {0: DROPPED, 19: TRIMMED}),
        ("indices", 60, {0: TRIMMED}),
    ],
)
def test_they_stay_off_other_steps_and_open_whole_on_their_own(folder, steps, expected):
    with pytest.warns(UserWarning, match="made under another way of reading them"):
        assert decided(open_dataset(folder)) == {}
    [(count, address)] = elsewhere(Page(folder))
    earlier = open_dataset(address["source"], address.get("subset"), layout=json.loads(address["layout"]))
    assert (count, len(earlier[0]), decided(earlier)) == (len(expected), steps, expected)


@pytest.mark.parametrize("name", ["two-arms"])
def test_a_program_that_exports_without_them_is_warned(folder, tmp_path):
    with pytest.warns(UserWarning, match="2 reviews of these files"):
        export_dataset(open_dataset(folder), tmp_path / "out", fps=10)


@pytest.mark.parametrize("name", ["slow-camera"])
def test_a_file_of_them_is_not_imported_onto_other_steps(folder, tmp_path):
    (layout := tmp_path / "layout.json").write_text('{"episodes": "files"}')
    (file := tmp_path / "old.json").write_text(CliRunner().invoke(reviews, [str(folder), "--layout", layout]).stdout)
    assert json.loads(file.read_text())["drop"] == [0]
    CliRunner().invoke(reviews, [str(folder), "--import", file])
    assert decided(open_dataset(folder)) == {}


@pytest.mark.parametrize("name", ["two-arms"])
def test_an_earlier_link_is_in_doubt_only_where_its_episode_was_another(folder):
    """The files were numbered left, right, left, right."""
    page = Page(folder)
    first, second = (CLIENT.get(f"{page.player(episode)}/earlier").json() for episode in (0, 1))
    assert (first, second["address"]) == (None, {"source": str(folder), "layout": '{"episodes":"files"}'})


def test_they_stay_when_a_second_split_of_folders_arrives(data, tmp_path):
    write_layout(tmp_path / "set/train", table_and_video)
    Page(tmp_path / "set").edit(1, verdict="drop")
    table_and_video(tmp_path / "set/val", 1)
    assert decided(open_dataset(tmp_path / "set", split="train")) == {1: DROPPED}
    assert decided(open_dataset(tmp_path / "set", split="val")) == {}


def test_an_old_link_is_led_back_where_an_empty_folder_shifts_the_numbers(tmp_path):
    for episode in range(3):
        table_and_video(tmp_path, episode, folder=f"2025-06-0{2 * episode + 1}_1{episode}-00-00")
    (tmp_path / "2025-06-02_10-00-00").mkdir()
    dataset, open_at = open_dataset(tmp_path), partial(open_under, Policy())
    assert earlier_address(dataset, 0, open_at) is None
    assert len(open_at(earlier_address(dataset, 2, open_at)).episode(2)) == LENGTHS[2] != len(dataset.episode(2))
