"""What commit 4f873d6 stored and exported for `org/arms` lies in `format-1/`. It must open in every later release."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from episode_browser.curation.reviews import database

from ...support import lerobot as make
from ...support.overview import Page, spoil
from ...support.recordings import write_arms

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
    assert page.take_in((STORED / name).read_bytes()).json()["changed"] == 4
    assert_whole(page)


def test_a_stored_review_does_not_pass_to_another_recording(hub, root, data):
    install_store(data)
    make.put_column(make.v2_rows(root, 2), "action", [[0.5, 0.25, 1.0]] * 122)
    assert scanned(hub, root).get("reviews.json")["drop"] == [3, 5]


def test_the_migrated_store_takes_changes_and_keeps_the_old_rows(hub, root, data):
    install_store(data)
    page = scanned(hub, root)
    page.note(2, "a second note", 7)
    page.undo(page.review(3, verdict="keep"))
    assert_whole(page)
    assert [note["text"] for note in page.exported("notes")[2]] == [NOTE, "a second note"]
    rows = "SELECT * FROM reviews"
    with closing(sqlite3.connect(data / "reviews.sqlite")) as now:
        assert now.execute("PRAGMA user_version").fetchone() == (2,)
        with closing(sqlite3.connect(f"{(STORED / 'reviews.sqlite').as_uri()}?mode=ro", uri=True)) as then:
            assert now.execute(rows).fetchall() == then.execute(rows).fetchall()


def test_a_store_that_may_only_be_read_opens_whole(hub, root, data, monkeypatch):
    install_store(data)

    def read_only(path):  # the tests may run as root, whom permissions do not stop
        return sqlite3.connect(f"{path.as_uri()}?mode=ro", isolation_level=None, uri=True)

    monkeypatch.setattr(database, "_connect", read_only)
    assert_whole(scanned(hub, root))
    assert (data / "reviews.sqlite").read_bytes() == (STORED / "reviews.sqlite").read_bytes()


def test_an_edited_keep_list_of_format_1_counts(hub, root, data):
    stored = json.loads((STORED / "reviews.json").read_bytes())
    stored["keep"].remove(6)
    page = scanned(hub, root)
    page.take_in(json.dumps(stored).encode())
    assert page.ids(review="drop") == [2, 3, 5, 6]
