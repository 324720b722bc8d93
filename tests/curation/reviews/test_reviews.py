"""Changing reviews: by several people at once, with undo, and in bulk."""

import json

import pytest
from starlette.testclient import TestClient

from episode_browser import open_dataset, read_reviews
from episode_browser.settings import Settings

from ...support import lerobot as make
from ...support.overview import CLIENT, WORKSPACE, Page, forbid_reviews
from ...support.remote import restart

pytestmark = pytest.mark.usefixtures("data")


def test_two_peoples_changes_add_up_and_each_undoes_their_own(arms):
    before = {path: path.stat().st_mtime_ns for path in arms.rglob("*")}
    Page(arms).note(2, "slips", 40)
    restart()
    dropped = Page(arms / "meta", "bob", split="train").review(2, verdict="drop")
    page = Page(arms)
    page.review(2, trim=[5, 100])
    page.note(2, "again", 60)
    page.review(4, verdict="keep")
    assert page.ids(review="drop") == [2]
    assert page.undo(dropped) == {"changed": 1, "overriddenBy": []}
    assert (page.ids(review="drop"), page.ids(review="keep"), page.ids(review="trimmed")) == ([], [4], [2])
    review = read_reviews(open_dataset(arms))[2]
    assert (review.verdict, review.trim, review.author) == (None, (5, 100), "ann")
    assert [(note.step, note.text) for note in review.notes] == [(40, "slips"), (60, "again")]
    assert {path: path.stat().st_mtime_ns for path in arms.rglob("*")} == before


def test_an_undo_reports_only_what_happened(arms):
    ann, bob = Page(arms), Page(arms, "bob")
    first = ann.review_all("drop", length="120-122")
    assert (first.json()["changed"], ann.review_all("drop", length="120-122").json()["changed"]) == (3, 0)
    bob.review(1, verdict="keep")
    assert ann.undo(first.request_id) == {"changed": 2, "overriddenBy": ["bob"]}
    assert ann.exported("verdict") == {1: "keep"}
    assert [ann.undo(request)["changed"] for request in (first.request_id, "unknown")] == [0, 0]


def test_a_request_that_is_sent_again_is_carried_out_once(arms):
    page = Page(arms)
    body = {"request": "a", "selection": page.get("episodes", review="none")["selection"], "edit": {"verdict": "drop"}}
    page.post("review", {"review": "none"}, **body)
    page.review(1, verdict="keep")
    assert page.post("review", {"review": "none"}, **body).json()["changed"] == 8
    assert page.ids(review="keep") == [1]


def test_notes_never_replace_each_other_and_a_mended_one_stays_at_its_step(arms):
    ann, bob = Page(arms), Page(arms, "bob")
    ann.review(2, note={"id": "a", "text": "slisp", "step": 40})
    bob.note(2, "wobbles", 40)
    ann.review(2, note={"id": "a", "text": "slips", "step": 90, "before": "slisp"})
    for text in "stale", "":
        late = bob.edit(2, note={"id": "a", "text": text, "before": "slisp"})
        assert (late.status_code, "Someone has changed this note" in late.text) == (409, True)
    ann.review_all("drop")
    notes = [(note["step"], note["text"], note["author"]) for note in ann.exported("notes")[2]]
    assert notes == [(40, "slips", "ann"), (40, "wobbles", "bob")]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"trim": [5, 122]}, "reaches step 122, but the episode has only 122 steps"),
        ({"trim": [9, 5]}, "ends at step 5, before it begins at 9"),
        ({"trim": [5, 5]}, "at least 2 steps"),
        ({"verdict": "maybe"}, "neither keep nor drop"),
        ({"note": {"id": "a", "text": "x", "step": 122}}, "reaches step 122"),
        ({"note": {"id": "a", "text": "x" * 10_001}}, "longer than 10,000"),
        ({"segment": {"id": "a", "first": 0, "last": True, "label": "x"}}, "not a whole number"),
        ({"task": ["x"]}, "not text"),
        ({"dismiss": "odd"}, "is not an edit"),
        ({"trim_ends": {"start": [1.5, "steps"], "end": [0, "steps"]}}, "not a whole number of steps"),
    ],
)
def test_a_bad_edit_changes_nothing(arms, edit, message):
    answer = (page := Page(arms)).edit(2, **edit)
    assert (answer.status_code, message in answer.text, page.ids(review="any")) == (400, True, [])


def test_a_filtered_set_is_reviewed_only_as_it_was_shown(arms):
    page = Page(arms)
    shown = page.get("episodes", finding="any")["selection"]
    page.scan()
    late = page.post("review", {"finding": "any"}, selection=shown, edit={"verdict": "drop"})
    assert (late.status_code, page.ids(review="drop")) == (409, [])
    assert page.review_all("drop", finding="any").json()["changed"] == 2
    assert page.get("reviews.json")["keep"] == [0, 1, 2, 4, 6, 7]
    page.review(1, verdict="keep")
    assert page.get("reviews.json", only="kept")["keep"] == [1]


def test_a_bulk_trim_shows_what_it_would_remove_and_stays_within_earlier_trims(arms):
    page = Page(arms)  # episode n has 120 + n steps, at 20 a second
    page.review(1, trim=[10, 118])
    page.review(2, trim=[110, 121])
    cut, chosen = {"start": [3, "steps"], "end": [1.5, "seconds"]}, {"length": "120-122"}
    preview = page.post("preview-trim", chosen, selection=page.get("episodes", **chosen)["selection"], ends=cut).json()
    assert [(row["id"], row["kept"]) for row in preview["rows"]] == [(0, [[3, 89]]), (1, [[10, 90]])]
    assert (preview["steps"], preview["tooShort"], page.ids(review="trimmed")) == (33 + 28, [2], [1, 2])
    first = page.edit_all({"trim_ends": cut}, **chosen)
    assert page.edit_all({"trim_ends": cut}, **chosen).json()["changed"] == 0
    assert page.exported("trim") == {0: [3, 89], 1: [10, 90], 2: [110, 121]}
    page.review(7, verdict="drop")
    totals = page.get("keep-list")
    steps = 87 + 81 + 12 + 123 + 124 + 125 + 126
    assert totals["before"] == {"episodes": 8, "steps": 988, "seconds": 49.4}
    assert totals["after"] == {"episodes": 7, "steps": steps, "seconds": steps / 20}
    page.undo(first.request_id)
    assert page.exported("trim") == {1: [10, 118], 2: [110, 121], 7: None}


def test_lists_and_filters_go_by_the_edited_task(arms):
    page = Page(arms)
    edited = page.edit_all({"task": "Shut the door"}, task="Tür")
    assert (page.ids(task="shut"), page.ids(task="Tür")) == ([1, 3, 5, 7], [])
    assert page.get("overview")["about"]["tasks"] == [[make.TASKS[0], 4], ["Shut the door", 4]]
    page.undo(edited.request_id)
    assert page.ids(task="Tür") == [1, 3, 5, 7]


def test_a_dismissed_warning_no_longer_counts_but_an_error_does(arms):
    (page := Page(arms)).scan()
    page.review(5, dismiss="wrap")
    page.review(3, dismiss="non-finite")
    checks = page.get("overview")["checks"]
    assert (checks["doubtful"], checks["broken"], page.ids(finding="any")) == (0, 1, [3])
    assert [finding["check"] for finding in page.status(5)["dismissed"]] == ["wrap"]
    assert "Angle wraps around" not in [check["title"] for check in checks["quiet"]]
    page.review(5, restore="wrap")
    assert page.ids(finding="any") == [3, 5]


def test_segments_offer_their_labels_to_other_episodes(arms):
    page = Page(arms)
    for episode, label in (0, "reach"), (1, "grasp"), (2, "grasp"):
        page.review(episode, segment={"id": "a", "first": 4, "last": 9, "label": label})
    assert page.status(7)["labels"] == ["grasp", "reach"]
    page.review(0, segment={"id": "a", "first": 4, "last": 9, "label": "", "before": "reach"})
    assert page.exported("segments") == {at: [{"first": 4, "last": 9, "label": "grasp"}] for at in (1, 2)}


def test_only_the_apps_own_pages_and_permitted_visitors_change_reviews(originals, monkeypatch):
    page = Page(originals / "v2")
    body = {"request": "a", "episodes": [1], "shown": page.shown(1), "edit": {"verdict": "drop"}}
    assert TestClient(CLIENT.app).post(f"{page.url}/review", json=body).status_code == 403
    forbid_reviews(monkeypatch)
    page = Page(originals / "v2")
    attempts = [page.edit(1, verdict="drop"), page.review_all("drop"), page.take_in(b"episode,verdict\n1,drop")]
    attempts += [page.post(route) for route in ("undo", "settle", "import", "preview-trim")]
    assert [(attempt.status_code, "--allow-reviews" in attempt.text) for attempt in attempts] == [(403, True)] * 7
    assert page.ids(review="drop") == []


def test_only_a_trusted_header_overrides_the_typed_name(arms, monkeypatch):
    page = Page(arms)

    def drop(episode, headers):
        body = {"request": str(episode), "author": "typed", "shown": page.shown(episode), "edit": {"verdict": "drop"}}
        return CLIENT.post(f"{page.url}/review", content=json.dumps(body | {"episodes": [episode]}), headers=headers)

    drop(1, {"X-User": "eve"})
    monkeypatch.setattr(WORKSPACE, "settings", Settings(author_header="X-User"))
    drop(2, {"X-User": "Zoë".encode()})
    assert "The proxy sent no X-User header" in drop(3, {}).text
    assert page.exported("author") == {1: "typed", 2: "Zoë"}
