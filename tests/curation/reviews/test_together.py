"""Two people review the same episode, and nobody's decision is lost without a word."""

import json
from uuid import uuid4

import pytest

from ...support.overview import Page

pytestmark = pytest.mark.usefixtures("data")
LAST = 121  # of episode 2


class Tab(Page):
    """It changes episode 2, whose review it shows as it was when it last looked."""

    def __init__(self, source, author):
        super().__init__(source, author)
        self.name = uuid4().hex
        self.look()

    def look(self):
        self.since = self.status(2)["review"].get("change")

    def post(self, route, parameters=None, **body):
        return super().post(route, parameters, request=f"{self.name}.{uuid4().hex}", since=self.since, **body)

    def stored(self, key):
        return self.exported(key).get(2)


@pytest.fixture
def tabs(arms):
    return Tab(arms, "ann"), Tab(arms, "bob")


@pytest.mark.parametrize(
    ("edit", "key", "value"),
    [
        ({"verdict": "drop"}, "verdict", "drop"),
        ({"task": "Lift"}, "task", "Lift"),
        ({"trim": [5, 90]}, "trim", [5, 90]),
        ({"trim_end": [0, 90]}, "trim", [0, 90]),
        ({"trim_ends": {"start": [5, "steps"], "end": [0, "steps"]}}, "trim", [5, LAST]),
        ({"dismiss": "jump"}, "dismissed", ["jump"]),
    ],
)
@pytest.mark.parametrize("second", ["ann", "bob"], ids=["under one name", "under two"])
def test_a_decision_that_two_have_made_stays_until_both_undo_it(arms, edit, key, value, second):
    one, other = Tab(arms, "ann"), Tab(arms, second)
    first, again = one.review(2, **edit), other.review(2, **edit)
    assert one.undo(first) == {"changed": 0, "overriddenBy": [second]}
    assert one.stored(key) == value
    assert (other.undo(again)["changed"], one.stored(key)) == (1, None)


def test_a_bulk_change_and_an_import_also_stand_when_another_undoes_the_same(tabs):
    ann, bob = tabs
    earlier = [ann.review(1, verdict="drop"), ann.review(2, verdict="keep"), ann.note(2, "slips", 7)]
    bob.review_all("drop", length="121-121")
    bob.take_in(b"episode,verdict,note,step\n2,keep,slips,7")
    assert ann.stored("author") == "ann"
    for request in earlier:
        ann.undo(request)
    assert ann.exported("verdict", "note") == {1: ("drop", ""), 2: ("keep", "slips")}


def test_a_note_that_two_have_removed_stays_away_when_one_undoes(tabs):
    ann, bob = tabs
    ann.review(2, note={"id": "a", "text": "slips"})
    first, _ = (tab.review(2, note={"id": "a", "text": "", "before": "slips"}) for tab in tabs)
    ann.undo(first)
    assert bob.exported("note") == {}


def test_a_key_pressed_twice_is_undone_at_once(tabs):
    ann, _ = tabs
    first, _ = ann.review(2, verdict="drop"), ann.review(2, verdict="drop")
    assert (ann.undo(first)["changed"], ann.stored("verdict")) == (1, None)


def test_the_two_ends_of_a_trim_add_up_and_are_undone_apart(tabs):
    ann, bob = tabs
    start = ann.review(2, trim_start=[10, LAST])
    bob.review(2, trim_end=[0, 90])
    assert ann.stored("trim") == [10, 90]
    ann.undo(start)
    assert ann.stored("trim") == [0, 90]


def test_a_cut_within_anothers_trim_is_there_when_that_is_undone(tabs):
    ann, bob = tabs
    trim = ann.review(2, trim=[10, 90])
    bob.review(2, cut={"start": [4, "steps"], "end": [0, "steps"]})
    assert ann.stored("trim") == [10, 90]
    ann.undo(trim)
    assert ann.stored("trim") == [4, LAST]


def test_an_undo_never_leaves_a_trim_that_ends_before_it_begins(tabs):
    ann, bob = tabs
    ann.review(2, trim=[40, 90])
    wider = ann.review(2, trim_start=[10, 90])
    bob.look()
    bob.review(2, trim_end=[10, 20])
    ann.undo(wider)
    assert ann.stored("trim") == [10, 20]


@pytest.mark.parametrize(
    ("first", "second", "key", "values"),
    [
        ({"task": "Lift"}, {"task": "Push"}, "task", ("Lift", "Push")),
        ({"task": "Lift"}, {"task": None}, "task", ("Lift", None)),
        ({"trim": [5, 90]}, {"trim": [8, 70]}, "trim", ([5, 90], [8, 70])),
        ({"trim": [5, 90]}, {"trim": None}, "trim", ([5, 90], None)),
        ({"trim_end": [0, 90]}, {"trim_end": [0, 70]}, "trim", ([0, 90], [0, 70])),
        ({"trim_start": [80, LAST]}, {"trim_end": [0, 70]}, "trim", ([80, LAST], [0, 70])),
    ],
)
def test_a_task_or_trim_that_the_page_has_not_shown_is_not_replaced(tabs, first, second, key, values):
    ann, bob = tabs
    ann.review(2, **first)
    refused = bob.edit(2, **second)
    assert (refused.status_code, "ann has" in refused.text, bob.stored(key)) == (412, True, values[0])
    assert bob.edit_all(second, length="122-122").status_code == 412
    bob.look()
    bob.review(2, **second)
    assert bob.stored(key) == values[1]


def test_a_tab_may_replace_its_own_change_before_it_has_shown_it(tabs):
    ann, _ = tabs
    for task in "Lift", "Push":
        ann.review(2, task=task)
    assert ann.stored("task") == "Push"


def test_a_verdict_that_replaces_one_that_was_not_shown_says_whose_it_was(tabs):
    ann, bob = tabs
    ann.review(2, verdict="drop")
    assert (bob.edit(2, verdict="keep").json()["overrides"], bob.stored("verdict")) == (["ann"], "keep")
    ann.look()
    assert ann.edit(2, verdict="drop").json()["overrides"] == []


def test_a_file_holds_a_trim_as_two_steps_however_it_was_made(tabs):
    ann, _ = tabs
    ann.review(2, trim_start=[10, LAST])
    assert '"trim": [10, 121]' in json.dumps(ann.get("reviews.json"))
    ann.review(2, trim_start=[0, LAST])
    assert ann.get("reviews.json")["reviews"] == []


def test_a_request_that_is_sent_again_gets_the_same_answer(arms):
    ann, bob = Page(arms, "ann"), Page(arms, "bob")
    first = ann.review(2, verdict="keep")
    drop = {"request": "drop", "since": 0, "episodes": [2], "shown": bob.shown(2), "edit": {"verdict": "drop"}}
    assert [bob.post("review", **drop).json() for _ in range(2)] == [
        {"changed": 1, "agreed": 0, "overrides": ["ann"]}
    ] * 2
    undone = [ann.post("undo", request="undo", undo=first).json() for _ in range(2)]
    assert undone == [{"changed": 0, "overriddenBy": ["bob"]}] * 2
