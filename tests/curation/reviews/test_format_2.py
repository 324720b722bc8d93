"""`format-2/` holds a data folder and files of reviews that release 0.2.0 wrote. They must open in every later release.

It reviewed each dataset of `support/reviewed.py` twice: on the Hub, and in a local folder. In the store, that folder's
path has been replaced with `<datasets>`.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from episode_browser import open_dataset
from episode_browser.server.state.recent import RecentSources

from ...support import lerobot as make
from ...support.overview import CLIENT, Page
from ...support.reviewed import WRITERS

STORED = Path(__file__).with_name("format-2")
HUB = "hf://datasets/org"
BY_TRIAL = '{"episodes":"trial","fps":12.5,"roles":{"push":"action"}}'
SEGMENTS = [{"first": 3, "last": 9, "label": "reach"}, {"first": 10, "last": 17, "label": "grasp"}]


@pytest.fixture(scope="module")
def datasets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviewed").resolve()
    for name, write in WRITERS.items():
        write(folder / name)
    return folder


@pytest.fixture
def pushed(hub, datasets):
    for name in WRITERS:
        hub.push(f"org/{name}", datasets / name)


@pytest.fixture
def installed(pushed, data, datasets):
    shutil.copytree(STORED / "data", data)
    with closing(sqlite3.connect(data / "reviews.sqlite")) as database, database:
        database.execute("UPDATE history SET dataset = replace(dataset, '<datasets>', ?)", [str(datasets)])


@pytest.fixture(params=["Hub", "local"])
def place(request, installed, datasets):
    return HUB if request.param == "Hub" else datasets


def scanned(source, **more):
    """After a scan, a review applies only if its episode has the stored digest."""
    page = Page(source, **more)
    page.scan()
    return page


def assert_arms_whole(page):
    assert page.exported("verdict", "trim", "task", "segments", "dismissed") == {
        0: ("keep", [3, 17], "Stack the cups", SEGMENTS, None),
        1: ("drop", None, None, None, None),
        2: (None, [2, 26], None, None, ["frozen-camera"]),
        3: ("keep", None, None, None, None),
    }
    notes = [(note["step"], note["text"], note["author"]) for note in page.exported("notes")[1]]
    assert notes == [(5, '=slips, "twice" – müde', "ann"), (None, "007", "bob")]
    exported = page.get("reviews.json")
    assert (exported["keep"], exported["drop"], exported["unsettled"]) == ([0, 2, 3, 4], [1], 0)


def test_every_part_of_a_review_opens_with_its_author(place):
    page = scanned(f"{place}/arms")
    assert_arms_whole(page)
    assert page.exported("author") == {0: "bob", 1: "bob", 2: "ann", 3: "ann"}


@pytest.mark.parametrize(
    ("source", "layout", "verdicts"),
    [
        ("takes", None, {5: "keep", 6: "drop"}),
        ("nested", None, {0: "keep", 1: "drop"}),
        ("nested/day/run.npz", None, {0: "keep"}),
        ("store", None, {0: "keep", 1: "drop"}),
        ("store/day/run.zarr", None, {0: "keep"}),
        ("days", None, {3: "drop"}),
        ("table", None, {1: "drop"}),
        ("table", BY_TRIAL, {2: "keep"}),
        ("logs", None, {0: "keep", 2: "drop"}),
    ],
)
def test_reviews_apply_to_what_is_now_grouped_or_read_otherwise(place, source, layout, verdicts):
    page = scanned(f"{place}/{source}", layout=layout)
    assert page.exported("verdict") == verdicts
    assert page.get("keep-list")["unsettled"] == []


def test_the_store_takes_further_changes(place):
    page = scanned(f"{place}/arms")
    page.undo(page.review(0, trim_start=[5, 17]))
    assert_arms_whole(page)
    page.review(0, trim_end=[0, 12])
    assert page.exported("trim")[0] == [3, 12]


def test_a_review_does_not_pass_to_another_recording(installed, hub, datasets, tmp_path):
    root = shutil.copytree(datasets / "arms", tmp_path / "edited")
    make.put_column(make.v2_rows(root, 1), "action", [[0.5, 0.25, 1.0]] * 14)
    hub.push("org/arms", root)
    assert scanned("org/arms").exported("verdict") == {0: "keep", 2: None, 3: "keep"}


def test_pictures_tell_logs_apart_after_they_have_changed_places(installed, hub, datasets, tmp_path):
    root = shutil.copytree(datasets / "logs", tmp_path / "renamed")
    (root / "run_1.mcap").rename(root / "run_3.mcap")
    (root / "run_2.mcap").rename(root / "run_1.mcap")
    hub.push("org/logs", root)
    assert scanned("org/logs").exported("verdict") == {0: "keep", 1: "drop"}


@pytest.mark.parametrize(("episode", "verdicts"), [(6, {5: "keep", 6: "drop"}), (None, {5: "keep"})])
def test_a_review_from_a_subset_that_has_been_joined_can_be_settled(
    installed, hub, datasets, tmp_path, episode, verdicts
):
    root = shutil.copytree(datasets / "takes", tmp_path / "edited")
    shutil.copy(root / "ep_2.npz", root / "ep_2_test.npz")
    hub.push("org/takes", root)
    page = scanned("org/takes")
    listed = page.get("keep-list")
    (unsettled,) = listed["unsettled"]
    answer = page.post("settle", choices=[[unsettled["recording"], episode]], shown=listed["shown"])
    assert answer.status_code == 200, answer.text
    assert (page.exported("verdict"), page.get("keep-list")["unsettled"]) == (verdicts, [])


@pytest.mark.parametrize("name", ["reviews.json", "reviews.csv"])
@pytest.mark.parametrize("is_moved", [False, True])
def test_an_exported_file_is_imported_whole(pushed, data, datasets, name, is_moved):
    page = scanned(datasets / "arms" if is_moved else "org/arms")
    content = (STORED / name).read_bytes()
    assert page.preview(content).json()["cautions"] == []
    assert page.take_in(content).json()["changed"] == 4
    assert_arms_whole(page)


@pytest.mark.parametrize(
    ("source", "layout"),
    [
        ("table", BY_TRIAL),
        ("nested/day/run.npz", '{"fps":5.0}'),
        ("store/day/run.zarr", '{"fps":6.0}'),
        ("logs", '{"fps":7.0}'),
        ("takes", '{"fps":8.0}'),
    ],
)
def test_a_layout_is_remembered(installed, source, layout):
    assert open_dataset(f"{HUB}/{source}").layout.text == layout


def test_robot_settings_are_remembered(installed):
    space = CLIENT.get(f"{Page('org/arms').player(0)}/space").json()
    pan = {"source": ["observation.state", 1], "unit": "degrees", "sign": -1, "offset": 0.5}
    assert space["corrections"] == {"pan": pan}


def test_recent_sources_are_remembered(installed):
    assert RecentSources(is_kept=True).read() == [f"{HUB}/arms", f"{HUB}/logs"]
