"""Outcomes, tags and cuts: in the store, between two people, in bulk and in files."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from episode_browser import check_dataset, open_dataset, read_reviews
from episode_browser.analysis.checks import Finding, Fix
from episode_browser.curation.reviews import Review
from episode_browser.curation.reviews.fixes import is_mended

from ...support.editing import Take, write_takes
from ...support.exports import reviews_file
from ...support.overview import CLIENT, Page
from ...support.recordings import teleoperated, write_teleoperated
from .test_together import Tab

pytestmark = pytest.mark.usefixtures("data")
NEW = "outcome", "tags", "cuts"


def version_of(data):
    with closing(sqlite3.connect(data / "reviews.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize("edit", [{"tag": "slow"}, {"outcome": "failure"}, {"cut_out": [3, 4]}])
@pytest.mark.parametrize("store", ["format-1/reviews.sqlite", "format-2/data/reviews.sqlite"])
def test_an_earlier_store_becomes_format_3_with_the_first_new_part_and_keeps_its_rows(arms, data, store, edit):
    """Release 0.2.0 refuses a store above format 2, in each transaction."""

    def stored_edits():
        with closing(sqlite3.connect(data / "reviews.sqlite")) as database:
            return database.execute("SELECT * FROM edits").fetchall()

    data.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).parent / store, data)
    page = Page(arms)
    page.review(1, verdict="drop")
    before = stored_edits()
    assert (version_of(data), len(before) > 1) == (2, True)
    page.review(1, **edit)
    assert (version_of(data), stored_edits()[:-1]) == (3, before)


def test_the_cuts_and_tags_of_two_people_add_up_and_are_undone_apart(arms):
    ann, bob = Tab(arms, "ann"), Tab(arms, "bob")
    first = ann.review(2, cut_out=[10, 30])
    for cut in [15, 20], [31, 40], [60, 70]:
        bob.review(2, cut_out=cut)
    ann.review(2, tag="slow")
    bob.review(2, tag=" bad  light ")
    assert ann.exported("cuts", "tags") == {2: ([[10, 40], [60, 70]], ["bad light", "slow"])}
    ann.undo(first)
    ann.review(2, put_back=[63, 65])
    ann.review(2, untag="bad light")
    assert ann.exported("cuts", "tags") == {2: ([[15, 20], [31, 40], [60, 62], [66, 70]], ["slow"])}


def test_an_outcome_that_was_not_seen_is_not_replaced(arms):
    ann, bob = Tab(arms, "ann"), Tab(arms, "bob")
    ann.review(2, outcome="success")
    assert "ann has set the outcome of episode 2 to success" in bob.edit(2, outcome="failure").text
    bob.look()
    bob.review(2, outcome="failure")
    assert ann.stored("outcome") == "failure"


@pytest.mark.parametrize(
    "edit", [{"cut_out": [0, 119]}, {"cut_out": [0, 18]}, {"trim": [30, 60]}, {"trim_start": [19, 119]}]
)
def test_no_edit_leaves_an_episode_too_short(arms, edit):
    page = Page(arms)
    page.review(0, cut_out=[20, 119])
    assert "must leave at least 2 steps" in page.edit(0, **edit).text
    assert page.edit_all({"trim_ends": {"start": [19, "steps"], "end": [0, "steps"]}}).json()["changed"] == 7
    assert page.exported("trim", "cuts")[0] == (None, [[20, 119]])


def test_stretches_become_cuts_or_segments_once_and_are_undone_together(arms):
    page = Page(arms)

    def apply(**edit):
        stretches = [[0, 0, 119], [1, 5, 9], [1, 20, 29], [2, 7, 7]]
        return page.post("review", stretches=stretches, shown=page.get("keep-list")["shown"], edit=edit)

    cut, labelled = apply(cut_out=True), apply(label="grasp")
    assert (cut.json()["changed"], cut.json()["tooShort"], labelled.json()["changed"]) == (2, [0], 3)
    assert [apply(cut_out=True).json()["changed"], apply(label="grasp").json()["changed"]] == [0, 0]
    assert page.exported("cuts") == {0: None, 1: [[5, 9], [20, 29]], 2: [[7, 7]]}
    assert [(each["first"], each["last"]) for each in page.exported("segments")[1]] == [(5, 9), (20, 29)]
    totals = page.get("keep-list")
    assert totals["before"]["steps"] - totals["after"]["steps"] == 16
    page.undo(cut.request_id)
    page.undo(labelled.request_id)
    assert page.exported("cuts") == {}


def test_a_cut_of_the_steps_that_a_fix_would_trim_mends_the_finding():
    finding = Finding("stale-start", "warning", "", step=0, last_step=2, fixes=(Fix("trim-start", 3),))
    reviews = [Review(0, cuts=((0, 2),)), Review(0, trim=(1, 9), cuts=((1, 2),)), Review(0, cuts=((1, 2),))]
    assert [is_mended(finding, review, 10) for review in reviews] == [True, True, False]


@pytest.mark.parametrize(("second_pause", "is_open"), [(0, False), (100, True)])
def test_cutting_out_a_pause_mends_its_finding_unless_another_is_left(tmp_path, second_pause, is_open):
    steps = np.r_[0:60, np.full(200, 60), 60:120, np.full(second_pause, 120), 120:180]
    paused = {name: rows[steps] for name, rows in teleoperated(0, steps=180).items()}
    dataset = open_dataset(write_teleoperated(tmp_path / "set", [paused, *map(teleoperated, range(1, 6))]))
    (pause,) = (each for each in check_dataset(dataset) if each.check == "idle")
    reviews = reviews_file(tmp_path, {"episode": 0, "cuts": [[pause.step, pause.last_step]]})
    assert (pause in check_dataset(dataset, reviews=reviews)) == is_open


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_a_file_carries_them_to_another_folder(arms, tmp_path, kind):
    page = Page(arms)
    page.edit_all({"tag": "007"}, length="121-122")
    for edit in {"tag": '=a, "b"'}, {"outcome": "failure"}, {"cut_out": [3, 4]}, {"cut_out": [50, 60]}:
        page.review(1, **edit)
    assert page.get("tags") == {"tags": ["007", '=a, "b"']}
    content, moved = CLIENT.get(f"{page.url}/reviews.{kind}").content, shutil.copytree(arms, tmp_path / "moved")
    lines = ["Cuts steps out of 1 episode.", "Sets the outcome of 1 episode.", "Adds 3 tags."]
    assert Page(moved).preview(content).json()["lines"] == lines
    assert [Page(moved).take_in(content).json()["changed"] for _ in range(2)] == [2, 0]
    read = {at: (each.outcome, each.tags, each.cuts) for at, each in read_reviews(open_dataset(moved)).items()}
    assert read == {1: ("failure", ("007", '=a, "b"'), ((3, 4), (50, 60))), 2: (None, ("007",), ())}


def test_a_table_may_be_typed_by_hand(arms):
    page = Page(arms)
    page.take_in("Episode;Outcome;Tags;Cuts\n1;Success;slow, bad light;50 – 60, 3-4\n2;;;\n".encode())
    assert page.exported(*NEW) == {1: ("success", ["bad light", "slow"], [[3, 4], [50, 60]])}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("episode,outcome\n1,partly", "in line 2, the outcome 'partly' is neither success nor failure"),
        ("episode,cuts\n1,4-Mar", "the cut '4-Mar' is not a first and a last step"),
        ("episode,cuts\n1,100-121", "the cut reaches step 121"),
        ("episode,cuts\n1,0-119", "leave fewer than 2 steps"),
        (json.dumps({"reviews": [{"episode": 1, "cuts": [3, 4]}]}), "cuts is not a list of pairs"),
        (json.dumps({"reviews": [{"episode": 1, "tags": "slow"}]}), "tags is not a list of names"),
    ],
)
def test_a_faulty_file_is_refused(arms, content, message):
    assert message in Page(arms).preview(content.encode()).text


def test_an_import_does_not_cut_out_what_the_stored_cuts_have_left(arms):
    page, content = Page(arms), b"episode,cuts,tags\n0,0-59,slow"
    page.review(0, cut_out=[60, 119])
    assert "would leave too few steps: episode 0" in page.preview(content).json()["cautions"][0]
    page.take_in(content)
    assert page.exported(*NEW) == {0: (None, ["slow"], [[60, 119]])}


@pytest.mark.parametrize(("episode", "reviews"), [(1, {1: ("success", ["slow"], None)}), (None, {})])
def test_cuts_do_not_pass_to_a_recording_of_another_length(tmp_path, episode, reviews):
    root = write_takes(tmp_path / "set", [Take(0), Take(1)])
    page = Page(root)
    for edit in {"tag": "slow"}, {"outcome": "success"}, {"cut_out": [3, 4]}:
        page.review(1, **edit)
    write_takes(root, [Take(0), Take(1, length=20)])
    listed = page.get("keep-list")
    (unsettled,) = listed["unsettled"]
    assert unsettled["summary"] == "success, cut 3–4, tag “slow”"
    page.post("settle", choices=[[unsettled["recording"], episode]], shown=listed["shown"])
    assert (page.exported(*NEW), page.get("keep-list")["unsettled"]) == (reviews, [])
