"""`format-3/` holds a data folder and files of reviews that release 0.3.0 wrote. They must open in every later release.

It was given the datasets below on the Hub, so that nothing in it depends on a path.
"""

import shutil
from pathlib import Path

import pytest

from episode_browser import open_dataset
from episode_browser.server.state.recent import RecentSources

from ...server.routes.test_recipes import Tab
from ...support.columns import own_of, values
from ...support.overview import CLIENT, Page
from ...support.reviewed import write_arms, write_joined, write_logs
from .test_format_2 import HUB, scanned

STORED = Path(__file__).with_name("format-3")
WRITERS = {"arms": write_arms, "copy": write_arms, "joined": write_joined, "logs": write_logs}
LAYOUT = {"fps": 15.0, "meanings": {"left_arm/action": "change per step"}, "files": {"right_arm": "signal"}}
PAN = {"source": ["observation.state", 1], "unit": "degrees", "sign": -1, "offset": 0.5}
RECIPE = {"shift": {"action": 1}, "for_episodes": [{"episodes": [2], "shift": {"action": 2}}]}


@pytest.fixture(scope="module")
def datasets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviewed")
    for name, write in WRITERS.items():
        write(folder / name)
    return folder


@pytest.fixture
def pushed(hub, datasets, data):
    for name in WRITERS:
        hub.push(f"org/{name}", datasets / name)


@pytest.fixture
def installed(pushed, data):
    shutil.copytree(STORED / "data", data)


def assert_arms_whole(page):
    assert page.exported("verdict", "trim", "cuts", "outcome", "tags", "task") == {
        0: ("keep", [3, 17], [[6, 8], [11, 11]], "success", ["007", "bad light"], "Stack the cups"),
        1: ("drop", None, None, "failure", None, None),
    }
    assert page.exported("segments", "dismissed")[0] == ([{"first": 3, "last": 9, "label": "reach"}], ["idle"])
    assert [(note["step"], note["text"], note["author"]) for note in page.exported("notes")[1]] == [(5, "müde", "bob")]


def test_the_reviews_apply_to_the_same_recordings(installed):
    assert_arms_whole(scanned("org/arms"))
    assert scanned("org/joined").exported("verdict", "cuts") == {1: ("keep", [[4, 5]])}
    assert scanned("org/logs").exported("outcome") == {2: "failure"}


@pytest.mark.parametrize("name", ["reviews.json", "reviews.csv"])
def test_an_exported_file_is_imported_whole(data, datasets, name):
    page, content = scanned(datasets / "arms"), (STORED / name).read_bytes()
    assert page.preview(content).json()["cautions"] == []
    page.take_in(content)
    assert_arms_whole(page)


def test_all_else_is_remembered(installed):
    assert values(own_of("org/arms", scan=True)) == {"loss": [0.5, None, 0.25, None, None]}
    assert open_dataset("org/joined").layout.as_json == LAYOUT
    assert Tab("org/arms").plan() == RECIPE
    player = Page("org/arms").player(0)
    assert CLIENT.get(f"{player}/space").json()["corrections"] == {"pan": PAN}
    assert CLIENT.post(f"{player}/training", json={}).json()["name"].endswith("copy")
    assert RecentSources(is_kept=True).read() == [f"{HUB}/joined", f"{HUB}/arms"]
