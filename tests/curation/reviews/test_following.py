"""A review follows its recording when the dataset is edited, or says that it cannot."""

import json
import shutil

import pytest

from episode_browser import open_dataset, read_reviews
from episode_browser.curation.dataset import ReviewedDataset
from episode_browser.curation.reviews import on_demand
from episode_browser.links import Address
from loaders.formats import finding

from ...support import atari
from ...support import lerobot as make
from ...support.editing import Take, write_takes
from ...support.overview import WORKSPACE, Page
from ...support.recordings import write_arms
from ...support.remote import restart

pytestmark = pytest.mark.usefixtures("data")
MOVING = [Take(motion, motion) for motion in range(6)]


def scanned(root):
    (page := Page(root)).scan()
    return page


def unsettled(page):
    return [(each["episode"], each["isGone"], each["candidates"]) for each in page.get("keep-list")["unsettled"]]


@pytest.mark.parametrize("is_scanned", [True, False])
def test_reviews_follow_renumbered_episodes(tmp_path, is_scanned):
    page = (scanned if is_scanned else Page)(write_takes(tmp_path / "set", MOVING))
    for episode in 1, 4:
        page.review(episode, verdict="drop")
    page.review(5, trim=[3, 20])
    write_takes(tmp_path / "set", [MOVING[at] for at in (0, 2, 3, 4, 5)])
    restart()
    page = Page(tmp_path / "set")
    assert page.exported("verdict", "trim") == {3: ("drop", None), 4: (None, [3, 20])}
    assert (unsettled(page), page.get("keep-list")["warning"]) == ([(1, True, [])], None)


@pytest.mark.parametrize("quality", [18, 28], ids=["copied", "encoded again"])
def test_dead_episodes_are_told_apart_by_their_pictures(tmp_path, quality):
    dead = [Take(None, scene) for scene in range(4)]
    page = scanned(write_takes(tmp_path / "set", dead, 18))
    for episode in range(3):
        page.note(episode, f"scene {episode}")
    write_takes(tmp_path / "set", [dead[3], dead[2], dead[1]], quality)
    assert page.exported("note") == {1: "scene 2", 2: "scene 1"}
    assert unsettled(page) == [(0, True, [])]


def test_a_deleted_duplicate_does_not_pass_its_drop_to_the_original(tmp_path):
    page = scanned(write_takes(tmp_path / "set", [*MOVING[:3], MOVING[1]], 18))
    page.review(3, verdict="drop")
    write_takes(tmp_path / "set", [*MOVING[1:3], MOVING[1]], 18)
    assert page.exported("verdict") == {2: "drop"}
    write_takes(tmp_path / "set", MOVING[1:3], 18)
    assert (page.exported("verdict"), unsettled(page)) == ({}, [(2, False, [0])])


def test_a_dataset_whose_metadata_arrives_while_it_is_opened_does_not_stay_plain_files(tmp_path, monkeypatch):
    """Its reviews are stored for a LeRobot dataset, so they would seem lost until the server was restarted."""
    root = write_takes(tmp_path / "set", MOVING[:3])
    Page(root).review(1, verdict="drop")
    (root / "meta").rename(tmp_path / "meta")
    recognise = finding.format_of

    def recognise_too_soon(*arguments):
        found = recognise(*arguments)
        if (tmp_path / "meta").exists():
            (tmp_path / "meta").rename(root / "meta")
        return found

    monkeypatch.setattr(finding, "format_of", recognise_too_soon)
    assert WORKSPACE.datasets.at(Address(str(root))).format == "plain"
    assert Page(root).exported("verdict") == {1: "drop"}


def test_what_is_read_after_an_edit_is_not_stored_as_of_the_dataset_before(tmp_path):
    """A scan may end just after the edit. The pictures that it then finds would show the duplicate to be unique."""
    page = scanned(write_takes(tmp_path / "set", [MOVING[0], MOVING[1], MOVING[1], MOVING[2]], 18))
    page.review(1, verdict="drop")
    outdated = ReviewedDataset(open_dataset(tmp_path / "set")).review_store
    on_demand.read_all(outdated.catalogue, range(4), 4)
    outdated.catalogue.pictures(1)
    write_takes(tmp_path / "set", MOVING[:3], 18)
    outdated.remember_recordings()
    assert (page.exported("verdict"), unsettled(page)) == ({}, [(1, False, [1])])


def test_what_is_uncertain_is_said_wherever_the_keep_list_is_used_until_it_is_settled(tmp_path):
    root = tmp_path / "set"
    page = scanned(write_takes(root, [Take(None), MOVING[0], Take(None), Take(None)]))
    page.review(2, verdict="drop")
    write_takes(root, [MOVING[0], Take(None), Take(None)])
    warning = (
        "1 review is not applied, because the dataset has changed. The keep list may hold 1 episode that you dropped."
    )
    listed = page.get("keep-list")
    assert listed["warning"] == page.get("overview")["reviews"]["warning"] == warning
    assert (page.get("reviews.json")["unsettled"], page.ids(review="changed")) == (1, [1, 2])
    assert [each["summary"] for each in page.status(1)["unsettled"]] == ["drop"]
    with pytest.warns(UserWarning, match="1 review is not applied"):
        assert read_reviews(open_dataset(root)) == {}

    recording = listed["unsettled"][0]["recording"]
    for choice, verdicts in (None, {}), (1, {1: "drop"}):
        settled = page.post("settle", choices=[[recording, choice]], shown=listed["shown"])
        assert (page.exported("verdict"), unsettled(page)) == (verdicts, [])
        assert page.undo(settled.request_id)["changed"] == 1
        assert page.get("keep-list")["warning"] == warning


def test_a_review_is_not_applied_to_an_edited_episode_unasked(arms):
    page = Page(arms)
    for episode in 1, 6:
        page.review(episode, verdict="drop")
    old_player = page.shown(6)
    make.put_column(make.v2_rows(arms, 6), "next.reward", [2.0] * 126)
    make.edit_info(arms, robot_type="edited")
    assert page.edit(6, old_player, verdict="keep").status_code == 409
    exported = page.get("reviews.json")
    assert exported["drop"] == [1]
    assert [(review["episode"], review["applies"]) for review in exported["reviews"]] == [(1, True), (6, False)]
    assert page.ids(review="changed") == [6]
    assert page.status(6, first=json.dumps(old_player))["isReplaced"]
    assert not page.status(6, first=json.dumps(page.shown(6)))["isReplaced"]


def test_a_review_settled_on_an_episode_of_another_length_loses_only_its_steps(tmp_path):
    page = scanned(write_takes(tmp_path / "set", MOVING[:2]))
    page.review(1, trim=[2, 28])
    page.note(1, "late", 25)
    write_takes(tmp_path / "set", [MOVING[0], Take(1, length=20)])
    listed = page.get("keep-list")
    page.post("settle", choices=[[listed["unsettled"][0]["recording"], 1]], shown=listed["shown"])
    assert page.exported("trim", "note", "step") == {1: (None, "late", None)}


def test_a_key_in_a_stale_player_reviews_the_recording_that_it_shows(tmp_path):
    page = Page(write_takes(tmp_path / "set", MOVING))
    old_player, old_gallery = page.shown(4), page.get("episodes")["shown"]
    write_takes(tmp_path / "set", MOVING[1:])
    assert page.edit(4, old_gallery, verdict="drop").status_code == 409
    page.edit(4, old_player, verdict="drop")
    assert page.ids(review="drop") == [3]


@pytest.mark.parametrize("most_read", [2000, 0], ids=["read at once", "never read"])
@pytest.mark.parametrize("way", ["bulk", "import"])
def test_reviews_of_unscanned_episodes_outlive_growth_and_go_to_a_copy(tmp_path, monkeypatch, way, most_read):
    monkeypatch.setitem(on_demand.ON_DEMAND, "local", most_read)
    page = Page(root := write_arms(tmp_path / "arms", 5, ()))
    if way == "bulk":
        page.review_all("drop", length="121-122")
    else:
        page.take_in(b"episode,verdict\n1,drop\n2,drop")
    copy = Page(shutil.copytree(root, tmp_path / "copy"))
    assert copy.take_in(json.dumps(page.get("reviews.json")).encode()).json()["changed"] == 2
    make.edit_info(root, robot_type="touched")
    assert page.get("reviews.json")["drop"] == [1, 2]
    shutil.copytree(write_arms(tmp_path / "later", 6, ()), root, dirs_exist_ok=True)
    assert page.get("reviews.json")["drop"] == copy.get("reviews.json")["drop"] == [1, 2]


def test_an_unread_episodes_review_does_not_pass_to_the_next_of_its_length(tmp_path, monkeypatch):
    monkeypatch.setitem(on_demand.ON_DEMAND, "local", 0)
    page = Page(write_takes(tmp_path / "set", MOVING[:4]))
    page.take_in(b"episode,verdict\n1,drop")
    write_takes(tmp_path / "set", MOVING[1:])
    assert (page.exported("verdict"), unsettled(page)) == ({}, [(1, False, [1])])


def test_reviews_follow_unchanged_episodes_to_a_new_commit_and_stay_at_the_old(hub, tmp_path):
    first = hub.push("org/pong", atari.write_shards(tmp_path / "one", atari.jat_table([2, 3, 4])))
    second = hub.push("org/pong", atari.write_shards(tmp_path / "two", atari.jat_table([2, 5, 4])))
    old, new = Page("org/pong", revision=first), Page("org/pong", revision=second)
    assert old.review_all("drop").json()["changed"] == 3
    old.scan()
    assert new.get("reviews.json")["drop"] == [0, 2]
    new.review(1, verdict="keep")
    assert old.get("reviews.json")["drop"] == [0, 1, 2]
