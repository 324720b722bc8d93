"""Episodes of equal length and task can move while the metadata reads as before."""

import pytest

from episode_browser.curation.reviews import on_demand

from ...support.editing import Take, write_takes
from ...support.overview import CLIENT, Page
from ...support.remote import restart

pytestmark = pytest.mark.usefixtures("data")
TAKES = [Take(motion) for motion in range(9)]


def opened(tmp_path, takes, *, is_scanned=True):
    page = Page(write_takes(tmp_path / "set", takes))
    if is_scanned:
        page.scan()
    return page


def edit(tmp_path, *numbers):
    write_takes(tmp_path / "set", [TAKES[at] for at in numbers])


@pytest.mark.parametrize("restarts", [False, True], ids=["at once", "after an outage"])
def test_a_change_from_a_stale_list_is_made_to_the_recordings_that_it_showed(tmp_path, restarts):
    page = opened(tmp_path, TAKES[:5])
    shown = page.get("episodes")["shown"]
    edit(tmp_path, 0, 2, 3, 4, 5)
    if restarts:
        restart()
        page = Page(tmp_path / "set")
    assert page.post("review", episodes=[1, 2], shown=shown, edit={"verdict": "drop"}).status_code == 409
    assert page.post("locate", episodes=[0, 1, 4], shown=shown).json()["episodes"] == [0, None, 3]
    page.post("review", episodes=[3, 4], shown=shown, edit={"verdict": "drop"})
    assert page.exported("verdict") == {2: "drop", 3: "drop"}


@pytest.mark.parametrize("first", [Take(0), Take(0, length=40)], ids=["all alike", "all but the first"])
@pytest.mark.parametrize("kind", ["unread", "still"])
def test_a_change_is_refused_where_nothing_tells_which_recording_was_shown(tmp_path, first, kind):
    takes = [first, *(TAKES[1:5] if kind == "unread" else [Take(None)] * 4)]
    page = opened(tmp_path, takes[:4], is_scanned=kind == "still")
    listed, player = page.get("episodes")["shown"], page.shown(2)
    write_takes(tmp_path / "set", [first, *takes[2:]])
    for shown in [listed, player] if kind == "still" else [listed]:
        assert page.edit(2, shown, verdict="drop").status_code == 409
    assert page.exported("verdict") == {}


def test_a_change_to_a_copy_that_was_deleted_does_not_pass_to_its_original(tmp_path):
    page = opened(tmp_path, [*TAKES[:3], TAKES[1]])
    player = page.shown(3)
    edit(tmp_path, 0, 1, 2, 3)
    assert (page.edit(3, player, verdict="drop").status_code, page.exported("verdict")) == (409, {})


def test_an_import_is_refused_if_the_episodes_have_moved_since_its_preview(tmp_path):
    page, content = opened(tmp_path, TAKES[:4]), b"episode,verdict\n2,drop"
    parameters = {"stamp": page.preview(content).json()["stamp"], "request": "a"}
    edit(tmp_path, 1, 2, 3, 4)
    assert CLIENT.post(f"{page.url}/import", params=parameters, content=content).status_code == 409


def test_a_stored_review_of_an_unread_episode_does_not_pass_to_the_next(tmp_path, monkeypatch):
    monkeypatch.setitem(on_demand.ON_DEMAND, "local", 0)
    page = opened(tmp_path, TAKES[:4], is_scanned=False)
    page.take_in(b"episode,verdict\n1,drop")
    edit(tmp_path, 1, 2, 3, 4)
    assert (page.exported("verdict"), page.get("keep-list")["unsettledCount"]) == ({}, 1)


@pytest.mark.parametrize("is_scanned", [True, False])
@pytest.mark.parametrize(
    ("dropped", "left"),
    [([1], [0, 2, 3, 4, 5]), ([3, 1, 2], [0, 4, 5, 6, 7, 8]), ([0, 3], [1, 2, 4, 5, 6])],
    ids=["one", "a run", "two apart"],
)
def test_deleting_what_was_dropped_raises_no_alarm_when_as_many_are_added(tmp_path, dropped, left, is_scanned):
    page = opened(tmp_path, TAKES[:5], is_scanned=is_scanned)
    for episode in dropped:
        page.review(episode, verdict="drop")
    edit(tmp_path, *left)
    restart()
    listed = Page(tmp_path / "set").get("keep-list")
    assert (listed["warning"], [each["isGone"] for each in listed["unsettled"]]) == (None, [True] * len(dropped))


def test_the_last_episode_is_known_to_be_deleted_if_the_one_added_behind_it_was_seen(tmp_path):
    page = opened(tmp_path, TAKES[:3])
    page.review(2, verdict="drop")
    edit(tmp_path, 0, 1, 2, 3)
    page.scan()
    edit(tmp_path, 0, 1, 3)
    assert page.get("keep-list")["warning"] is None


def test_an_episode_that_was_replaced_in_its_place_still_raises_the_alarm(tmp_path):
    page = opened(tmp_path, TAKES[:5])
    page.review(2, verdict="keep")
    page.review(4, verdict="drop")
    edit(tmp_path, 3, 4, 5)
    page.scan()
    edit(tmp_path, 3, 8, 5)
    assert [(each["episode"], each["isGone"]) for each in page.get("keep-list")["unsettled"]] == [(1, False), (2, True)]
