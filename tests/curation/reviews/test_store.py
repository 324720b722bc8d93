"""The store under several processes, kills and damage."""

import json
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from episode_browser import open_dataset, read_reviews

from ...support.overview import Page
from ...support.remote import python

pytestmark = pytest.mark.usefixtures("data")
WRITER = """
import sys
from episode_browser import open_dataset
from episode_browser.curation.reviews import Note, ChangeRequest
from episode_browser.curation.reviews.review import note_edit
from episode_browser.curation.stored import open_review_store

source, name, turns = sys.argv[1:]
store = open_review_store(open_dataset(source))
print("ready", flush=True)
sys.stdin.readline()
for turn in range(int(turns)):
    store.change(ChangeRequest(name), range(8), lambda _: [note_edit(Note(f"{name} {turn}", str(turn), None, name))])
    print(turn, flush=True)
"""


def start_together(source, turns):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = {name: python(WRITER, str(source), name, str(turns), **pipes) for name in ("one", "two", "three")}
    for writer in writers.values():
        writer.stdout.readline()
    for writer in writers.values():
        writer.stdin.close()
    return writers


def notes_by(name, reviews):
    return [[int(note.text) for note in review.notes if note.author == name] for review in reviews.values()]


def test_servers_on_one_data_folder_lose_no_change(arms):
    writers = start_together(arms, 40)
    assert [writer.wait() for writer in writers.values()] == [0, 0, 0]
    reviews = read_reviews(open_dataset(arms))
    assert [notes_by(name, reviews) for name in writers] == [[list(range(40))] * 8] * 3


def test_a_kill_loses_nothing_that_was_confirmed_and_leaves_no_half_change(arms):
    for name, writer in start_together(arms, 10**6).items():
        confirmed = [writer.stdout.readline() for _ in range(5)]
        writer.kill()
        confirmed += writer.stdout.readlines()
        assert writer.wait() == -signal.SIGKILL
        whole = [[list(range(count))] * 8 for count in (len(confirmed), len(confirmed) + 1)]
        assert notes_by(name, read_reviews(open_dataset(arms))) in whole


def test_a_newer_damaged_or_empty_store_is_left_alone_and_hides_nothing_else(originals, data):
    page, path = Page(originals / "v2"), data / "reviews.sqlite"
    page.review(1, verdict="drop")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 4")
    for message, content in {
        "from a newer": path.read_bytes(),
        "cannot be": json.dumps(["junk"] * 99).encode(),
        "is empty": b"",
    }.items():
        path.write_bytes(content)
        assert message in page.edit(2, verdict="drop").text
        assert message in page.get("overview")["reviews"]["failure"]
        assert message in page.status(2)["cannotReview"]
        assert (len(page.ids()), path.read_bytes()) == (5, content)


def test_a_running_server_follows_a_restored_backup(arms, data, tmp_path):
    page = Page(arms)
    page.review(1, verdict="drop")
    backup = shutil.copy(data / "reviews.sqlite", tmp_path / "backup")
    page.review(2, verdict="drop")
    assert page.ids(review="drop") == [1, 2]
    shutil.copy(backup, data / "reviews.sqlite")
    page.review(3, verdict="drop")
    assert page.ids(review="drop") == [1, 3]
