"""What commit 4f873d6 stored and exported for `org/arms` lies in `format-1/`. It must open in every later release."""

import shutil
from pathlib import Path

import pytest

from ..support import lerobot as make
from ..support.overview import Page, spoil
from ..support.recordings import write_arms

STORED = Path(__file__).with_name("format-1")
NOTE = '=slips, "twice" – müde'
REVIEWS = [(0, "keep", "", None), (2, "drop", NOTE, 40), (3, "drop", "", None), (5, "drop", "", None)]


pytestmark = pytest.mark.parametrize("episodes", [8, 9], ids=["as it was", "grown"])


@pytest.fixture
def root(episodes, tmp_path):
    """Once it has grown, only its digest keeps a review valid."""
    return write_arms(tmp_path / "arms", episodes, (), spoil=spoil)


def scanned(hub, root):
    hub.push("org/arms", root)
    (page := Page("org/arms")).scan()
    return page


def assert_whole(page):
    exported = page.get("reviews.json")
    assert [(each["episode"], each["verdict"], each["note"], each["step"]) for each in exported["reviews"]] == REVIEWS
    assert [each["applies"] for each in exported["reviews"]] == [True] * 4
    assert exported["drop"] == [2, 3, 5]


def install_store(folder):
    folder.mkdir(exist_ok=True)
    shutil.copy(STORED / "reviews.sqlite", folder)


def test_the_store_opens_whole(hub, root, data):
    install_store(data)
    assert_whole(scanned(hub, root))


@pytest.mark.parametrize("name", ["reviews.json", "reviews.csv"])
def test_an_exported_file_is_imported_whole(hub, root, data, name):
    page = scanned(hub, root)
    assert page.take_in((STORED / name).read_bytes()).json()["count"] == 4
    assert_whole(page)


def test_a_stored_review_does_not_pass_to_another_recording(hub, root, data):
    install_store(data)
    make.put_column(make.v2_rows(root, 2), "action", [[0.5, 0.25, 1.0]] * 122)
    assert scanned(hub, root).get("reviews.json")["drop"] == [3, 5]
