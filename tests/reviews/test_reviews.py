"""Reviews: their store, their files and their routes."""

import csv
import io
import json
import os
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.testclient import TestClient

from episode_browser import open_dataset
from episode_browser.text.spreadsheet import as_cell, from_cell

from ..support import atari
from ..support import lerobot as make
from ..support.overview import CLIENT, Page, forbid_reviews
from ..support.remote import python, restart

pytestmark = pytest.mark.usefixtures("data")


def test_reviews_from_two_tabs_add_up_and_each_undoes_its_own(arms):
    page = Page(arms)
    before = {path: path.stat().st_mtime_ns for path in arms.rglob("*")}
    page.review(2, note="slips", step=40)
    restart()
    dropped = Page(arms / "meta", split="train").review(2, verdict="drop")
    page = Page(arms)
    page.review(4, verdict="keep")
    assert page.get("episodes", review="drop")["rows"][0]["review"] == {
        "verdict": "drop",
        "note": "slips",
        "step": 40,
        "standing": "valid",
    }
    CLIENT.post(f"{page.url}/undo", json={"change": dropped})
    assert (page.ids(review="drop"), page.ids(review="keep")) == ([], [4])
    assert page.get("episodes")["rows"][2]["review"]["note"] == "slips"
    assert {path: path.stat().st_mtime_ns for path in arms.rglob("*")} == before


def test_a_filtered_set_is_reviewed_only_as_it_was_shown(arms):
    page = Page(arms)
    shown = page.get("episodes", finding="any")["selection"]
    page.scan()
    late = CLIENT.post(f"{page.url}/review?finding=any", json={"verdict": "drop", "selection": shown})
    assert (late.status_code, page.ids(review="drop")) == (409, [])
    assert page.review_all("drop", finding="any").json()["count"] == 2
    assert page.get("reviews.json")["keep"] == [0, 1, 2, 4, 6, 7]
    page.review(1, verdict="keep")
    assert page.get("reviews.json", only="kept")["keep"] == [1]


def test_a_review_is_not_applied_to_another_episode(arms):
    page = Page(arms)
    for episode in 1, 6:
        page.review(episode, verdict="drop")
    page.review_all("drop", length="120-120")  # episode 0, which has not been read
    old_player = page.player(6)
    make.put_column(make.v2_rows(arms, 6), "next.reward", [2.0] * 126)
    make.edit_info(arms, robot_type="edited")
    assert CLIENT.post(f"{old_player}/review", json={"verdict": "keep"}).status_code == 404
    exported = page.get("reviews.json")
    assert exported["drop"] == [1]
    assert [(review["episode"], review["applies"]) for review in exported["reviews"]] == [
        (0, False),
        (1, True),
        (6, False),
    ]
    assert page.ids(review="changed") == [0, 6]
    assert CLIENT.get(f"{page.player(6)}/findings").json()["review"]["standing"] == "changed"


def test_reviews_follow_unchanged_episodes_to_a_new_commit_and_stay_at_the_old(hub, tmp_path):
    first = hub.push("org/pong", atari.write_shards(tmp_path / "one", atari.jat_table([2, 3, 4])))
    second = hub.push("org/pong", atari.write_shards(tmp_path / "two", atari.jat_table([2, 5, 4])))
    old, new = Page("org/pong", revision=first), Page("org/pong", revision=second)
    assert old.review_all("drop").json()["count"] == 3
    old.scan()
    assert new.get("reviews.json")["drop"] == [0, 2]
    new.review(1, verdict="keep")
    assert old.get("reviews.json")["drop"] == [0, 1, 2]


NOTES = ['=HYPERLINK("x")', "'=quoted", "-1 cm", 'two\nlines, "ü"', " @home"]


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_export_and_import_on_another_copy(arms, tmp_path, kind):
    page = Page(arms)
    for episode, note in enumerate(NOTES):
        page.review(episode, note=note, step=episode)
        page.review(episode, verdict="drop" if episode % 2 else "keep")
    content = CLIENT.get(f"{page.url}/reviews.{kind}").content
    if kind == "csv":
        cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
        assert [cell for cell in cells if cell.lstrip().startswith(("=", "-", "@"))] == []
    copy = shutil.copytree(arms, tmp_path / "copy")
    make.put_column(make.v2_rows(copy, 4), "next.reward", [2.0] * 124)
    answer = (other := Page(copy)).take_in(content).json()
    assert (answer["count"], answer["left"]) == (4, 1)
    reviews = other.get("reviews.json")["reviews"]
    assert [(r["verdict"], r["note"], r["step"]) for r in reviews] == [
        ("drop" if n % 2 else "keep", NOTES[n], n) for n in range(4)
    ]


@given(st.text("'=+-@ \ta"))
def test_any_text_survives_a_spreadsheet_cell(text):
    assert from_cell(as_cell(text)) == text
    assert not as_cell(text).lstrip().startswith(("=", "+", "-", "@"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"episode,verdict\n1,drop\n2,maybe", "in review 2, the verdict 'maybe'"),
        (b"episode,verdict\n1,drop\n1,keep", "episode 1 is there already"),
        (b"episode,verdict\nx,drop", "not a whole number"),
        (b"episode,verdict\n99,drop", "other episodes"),
        (b"id,keep\n1,1", "does not name the columns"),
        (b'{"reviews": [{"episode": 1, "verdict": "drop"}', "the file is broken"),
        (b'{"format_version": 2, "reviews": []}', "Upgrade"),
        (b"episode,verdict,note\n1,drop,\xfc", "not UTF-8"),
    ],
)
def test_a_bad_file_imports_nothing(originals, content, message):
    page = Page(originals / "v2")
    assert message in page.take_in(content).text
    assert page.ids(review="drop") == []
    assert page.take_in(b"Episode;Verdict\r\n3; Drop\r\n").json()["count"] == 1


def test_lerobot_commands_are_quoted_and_never_overwrite(v3, hub):
    folder = v3.rename(v3.with_name("it's $(mine)"))
    train, load, delete = (command.text for command in open_dataset(folder).training_commands([4, 0, 1], [3, 2]))
    assert shlex.split(train) == [
        "lerobot-train",
        "--dataset.repo_id=local/it_s_mine_",
        f"--dataset.root={folder}",
        "--dataset.episodes=[0,1,4]",
    ]
    assert eval(load, {"LeRobotDataset": dict}) == {
        "repo_id": "local/it_s_mine_",
        "root": str(folder),
        "episodes": [0, 1, 4],
    }
    words = subprocess.check_output(
        ["sh", "-c", delete.replace("lerobot-edit-dataset", "printf '%s\\n'")], text=True
    ).splitlines()
    assert dict(zip(words[::2], words[1::2], strict=True)) == {
        "--repo_id": "local/it_s_mine_",
        "--new_repo_id": "local/it_s_mine__filtered",
        "--root": str(folder),
        "--new_root": f"{folder}_filtered",
        "--operation.type": "delete_episodes",
        "--operation.episode_indices": "[2,3]",
    }


@pytest.mark.parametrize("inner", ["", "/sets/cubes"])
def test_commands_for_the_hub_work_on_a_copy_of_the_reviewed_commit(hub, tmp_path, inner):
    make.write_v3(Path(f"{tmp_path}/reviewed{inner}"))
    commit = hub.push("org/name", tmp_path / "reviewed")
    reviewed = open_dataset(f"hf://datasets/org/name{inner}")
    make.write_v3(Path(f"{tmp_path}/later{inner}"), [7, 8])
    hub.push("org/name", tmp_path / "later")
    fetch, train, load, delete = (command.text for command in reviewed.training_commands([0, 1], [2, 3, 4]))
    tools = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    subprocess.run(["sh", "-c", fetch], cwd=tmp_path, env=os.environ | tools, check=True, capture_output=True)
    root = eval(load, {"LeRobotDataset": dict})["root"]
    assert open_dataset(tmp_path / root).listed_lengths() == list(make.LENGTHS)
    assert f"--dataset.root={root} --dataset.revision={commit} " in train
    assert f"--root {root} --new_root {root}_filtered " in delete
    assert reviewed.training_commands([], [0]) == []


def test_commands_offer_only_what_the_dataset_can_do(v2, v3):
    assert [command.title for command in open_dataset(v2).training_commands([0], [1])] == ["Load them in Python"]
    assert "stats.json" not in str(open_dataset(v3).training_commands([0], [1]))
    (v3 / "meta/stats.json").write_text("{}")
    assert "meta/stats.json" in open_dataset(v3).training_commands([0], [1])[0].caution


def test_only_the_apps_own_pages_and_permitted_visitors_change_reviews(originals, monkeypatch):
    page = Page(originals / "v2")
    assert TestClient(CLIENT.app).post(f"{page.player(1)}/review", json={"verdict": "drop"}).status_code == 403
    forbid_reviews(monkeypatch)
    page = Page(originals / "v2")
    attempts = [
        CLIENT.post(f"{page.player(1)}/review", json={"verdict": "drop"}),
        page.review_all("drop"),
        page.take_in(b"episode,verdict\n1,drop"),
        CLIENT.post(f"{page.url}/undo", json={"change": 1}),
    ]
    assert [(attempt.status_code, "--allow-reviews" in attempt.text) for attempt in attempts] == [(403, True)] * 4
    assert page.ids(review="drop") == []


WRITER = """
import sys
from episode_browser.reviews import Review, store
for turn in range(10**6):
    store.add(sys.argv[1], [Review(episode, "drop", str(turn), None, "", "r", None) for episode in range(300)])
    print(turn, flush=True)
"""


def test_a_kill_loses_nothing_that_was_confirmed_and_leaves_no_half_change():
    from episode_browser.reviews import store

    writers = {name: python(WRITER, name, stdout=subprocess.PIPE) for name in ("one", "two")}
    for name, writer in writers.items():
        confirmed = [writer.stdout.readline() for _ in range(15)]
        writer.kill()
        confirmed += writer.stdout.readlines()
        assert writer.wait() == -signal.SIGKILL
        assert len(store.read(name, (0, 0))[1]) / 300 in (len(confirmed), len(confirmed) + 1)


def test_a_newer_or_damaged_store_is_left_alone_and_hides_nothing_else(originals, data):
    page = Page(originals / "v2")
    page.review(1, verdict="drop")
    with sqlite3.connect(data / "reviews.sqlite") as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
        database.execute("PRAGMA user_version = 2")
    for message in "from a newer episode-browser", "cannot be":
        stored = (data / "reviews.sqlite").read_bytes()
        assert message in CLIENT.post(f"{page.player(2)}/review", json={"verdict": "drop"}).text
        assert message in page.get("overview")["reviews"]["failure"]
        assert (len(page.ids()), (data / "reviews.sqlite").read_bytes()) == (5, stored)
        (data / "reviews.sqlite").write_text(json.dumps(["junk"] * 99))
