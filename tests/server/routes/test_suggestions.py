"""A list of suggestions is accepted as it was shown, and never over anyone's review."""

import threading

import numpy as np
import pytest

from episode_browser.curation.suggestions import Suggestion, Suggestions
from episode_browser.server.state import suggestions

from ...support import lerobot as make
from ...support.overview import CLIENT, Page, forbid_reviews
from ...support.recordings import teleoperated, write_teleoperated
from ...support.remote import restart

pytestmark = pytest.mark.usefixtures("data")


def write_wanting(root, cameras=()):
    """Episode 1 waits for 40 steps and 3 for 30, which also pauses after step 50. Episode 7 is a copy of 5."""
    recordings = [teleoperated(seed, head={1: 40, 3: 30}.get(seed, 0), steps=120) for seed in range(8)]
    for name in "action", "state":
        recordings[3][name] = recordings[3][name].repeat(np.where(np.arange(150) == 50, 61, 1), axis=0)
    recordings[7] = recordings[5]
    return write_teleoperated(root, recordings, cameras)


class Listed:
    def __init__(self, page):
        self.page, self.name = page, page.post("suggestions").json()["list"]
        while (status := self.status())["state"] == "running":
            pass
        assert status["state"] == "done", status
        self.rows = page.get("suggestion-rows", list=self.name)["rows"]
        self.keys = [(row["id"], row["kind"]) for row in self.rows]

    def status(self):
        return self.page.get("suggestions", list=self.name)

    def that_are(self, standing):
        return {self.keys[index] for index in self.status()[standing]}

    def accept(self, *keys):
        runs = [[self.keys.index(key)] * 2 for key in keys] or [[0, len(self.keys) - 1]]
        return self.page.post("review", suggestions=self.name, edit={"accept": runs})


@pytest.fixture
def root(tmp_path):
    return write_wanting(tmp_path / "wanting")


@pytest.fixture
def page(root):
    page = Page(root)
    page.scan()
    return page


def about(*spans):
    return [pytest.approx(span, abs=4) for span in spans]


def test_all_are_accepted_as_shown_and_one_undo_takes_back_only_those(page):
    page.review(1, cut_out=[100, 109])
    page.note(3, "It hesitates.")
    listed = Listed(page)
    assert listed.keys == [(7, "copy"), (1, "idle-start"), (3, "idle-start"), (3, "pause")]
    assert [row["removed"] for row in listed.rows] == [[[0, 119]], about([0, 39]), about([0, 29]), about([51, 110])]
    assert (listed.rows[1]["kept"], listed.rows[0]["usual"][0]) == (about([40, 99], [110, 159]), 5)
    before = page.exported("verdict", "trim", "cuts", "note")

    answer = listed.accept()
    assert answer.json()["changed"] == 3
    assert page.exported("verdict", "trim", "cuts", "note") == {
        1: (None, [listed.rows[1]["kept"][0][0], 159], [[100, 109]], before[1][3]),
        3: (None, listed.rows[2]["kept"][0], listed.rows[3]["removed"], "It hesitates."),
        7: ("drop", None, None, before[1][3]),
    }
    assert (listed.that_are("accepted"), Listed(page).rows) == (set(listed.keys), [])
    page.undo(answer.request_id)
    assert page.exported("verdict", "trim", "cuts", "note") == before
    assert listed.that_are("accepted") | listed.that_are("stale") == set()


def test_an_episodes_suggestions_are_accepted_one_by_one(page):
    listed = Listed(page)
    listed.accept((3, "pause"))
    assert (listed.that_are("accepted"), listed.that_are("stale")) == ({(3, "pause")}, set())
    assert listed.accept((3, "idle-start")).json()["changed"] == 1
    assert page.exported("trim", "cuts") == {3: (*about([30, 209]), about([51, 110]))}


def test_what_was_reviewed_meanwhile_is_left_alone_and_the_rest_is_accepted(page, root):
    listed, other = Listed(page), Page(root, "bob")
    other.review(7, verdict="keep")
    other.review(1, trim=[10, 150])
    other.review(3, tag="slow")
    assert listed.that_are("stale") == {(7, "copy"), (1, "idle-start")}
    answer = listed.accept().json()
    assert (answer["changed"], sorted(answer["stale"])) == (1, [1, 7])
    assert page.exported("verdict", "trim") == {1: (None, [10, 150]), 3: (None, *about([30, 209])), 7: ("keep", None)}


def test_a_trim_that_would_cut_into_a_grasp_has_a_caution(page, monkeypatch):
    proposed = [Suggestion(0, "reset", "It begins again.", 120, 70, trim=(0, last)) for last in (100, 70)]
    monkeypatch.setattr(suggestions, "suggest", lambda _: Suggestions(proposed, [], lacks_pictures=False))
    assert [row["cautions"] for row in Listed(page).rows] == [
        ["It would lose the moment at which the gripper lets go."],
        [],
    ]


def test_a_failure_is_shown_beside_the_ending_of_another_episode_of_its_task(page):
    page.review(2, outcome="failure")
    row = Listed(page).rows[0]
    assert (row["id"], row["step"], row["usual"]) in [(2, 119, [other, 119]) for other in (0, 4, 6)]


def test_a_copy_stays_once_its_twin_has_been_dropped(page):
    listed = Listed(page)
    page.review(5, verdict="drop")
    assert listed.accept((7, "copy")).json()["stale"] == [7]
    assert page.exported("verdict") == {5: "drop"}


def test_what_two_people_accept_stays_when_one_undoes_it(page, root):
    ours, theirs = Listed(page), Listed(Page(root, "bob"))
    first = ours.accept()
    assert (theirs.name, theirs.accept((1, "idle-start")).json()["agreed"]) == (ours.name, 1)
    page.undo(first.request_id)
    assert page.exported("trim") == {1: about([40, 159])[0]}


def replace_rows(root, episode):
    """The metadata stays as it was, and the episode no longer waits."""
    for column, name in ("action", "action"), ("observation.state", "state"):
        make.put_column(make.v2_rows(root, episode), column, teleoperated(99, steps=160)[name].tolist())


def test_nothing_is_accepted_once_an_episodes_file_has_been_replaced(page, root):
    Listed(page)
    page.review(0, tag="slow")
    listed = Listed(page)  # It takes its rows from the first.
    replace_rows(root, 1)
    assert (listed.accept().status_code, listed.status()) == (409, {"state": "gone"})
    assert page.exported("tags") == {0: ["slow"]}
    page.wait()
    assert (1, "idle-start") not in Listed(page).keys


def test_no_list_is_made_from_the_scan_of_a_replaced_file(page, root):
    replace_rows(root, 1)
    name = page.post("suggestions").json().get("list")
    while (state := page.get("suggestions", list=name)["state"]) == "running":
        pass
    page.wait()
    assert (state, (1, "idle-start") in Listed(page).keys) == ("gone", False)


def test_a_list_from_before_a_restart_changes_nothing(page, root):
    listed = Listed(page)
    restart()
    listed.page = Page(root)
    assert "server has restarted" in listed.accept().text
    assert listed.page.exported("trim") == {}


@pytest.mark.parametrize("runs", [[], [[0, 4]], [[2, 1]], [[-1, 0]], [[0, 10**15]], [0], "all", None])
def test_rows_that_the_list_does_not_have_are_refused(page, runs):
    answer = page.post("review", suggestions=Listed(page).name, edit={"accept": runs})
    assert (answer.status_code, page.exported("trim")) == (400, {})


def test_other_requests_are_answered_while_a_list_is_made_and_a_failure_is_reported(page, monkeypatch):
    may_end = threading.Event()

    def fail(_):
        may_end.wait()
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(suggestions, "suggest", fail)
        first, second = (page.post("suggestions").json() for _ in range(2))
        assert (first["state"], second["list"], page.ids()) == ("running", first["list"], list(range(8)))
        may_end.set()
        while (status := page.get("suggestions", list=first["list"]))["state"] == "running":
            pass
    assert (status["state"], "memory" in status["failure"].lower()) == ("failed", True)
    assert len(Listed(page).rows) == 4


def test_a_visitor_who_may_not_review_sees_the_list_but_cannot_accept_it(root, monkeypatch):
    forbid_reviews(monkeypatch)
    page = Page(root)
    page.scan()
    assert (Listed(page).accept().status_code, page.exported("trim")) == (403, {})
    assert CLIENT.get(f"{page.url}/suggestion-rows?list=other").status_code == 409
