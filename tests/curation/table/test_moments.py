"""Conditions over steps."""

import numpy as np
import pyarrow as pa
import pytest

from episode_browser import DatasetError, find_episodes, open_dataset
from episode_browser.curation.table import moments
from loaders.model.signals import Role, Signal

from ...support import lerobot as make
from ...support.overview import Page
from ...support.recordings import teleoperated, write_arms, write_teleoperated
from ...support.uneven import Given

pytestmark = pytest.mark.usefixtures("data")


def found(source, when, **more):
    rows = find_episodes(open_dataset(source), when=when, sort="episode", **more)
    return [(row["episode"], row["first"], row["last"]) for row in rows]


@pytest.mark.parametrize("version", ["v2", "v3"])
@pytest.mark.parametrize("batch", [1, 10**6])
def test_stretches_end_with_their_episodes(originals, monkeypatch, version, batch):
    """The action's hundreds are the episode, and its units the step."""
    monkeypatch.setattr(moments, "BATCH_STEPS", batch)
    source = originals / version
    assert found(source, '"action[elbow]" > 110') == [(1, 10, 13), (2, 0, 30), (3, 0, 8), (4, 0, 24)]
    assert found(source, "action[0] % 100 in (3, 4, 19)", where="episode < 2") == [(0, 3, 4), (0, 19, 19), (1, 3, 4)]
    assert found(source, "step >= steps - 2 and steps < 15") == [(1, 12, 13), (3, 7, 8)]
    rises = "action[0] - lag(action[0], 12) over (partition by episode order by step) = 12"
    assert found(source, rises) == [(0, 12, 19), (1, 12, 13), (2, 12, 30), (4, 12, 24)]


def test_steps_are_the_players_also_where_rows_are_stored_out_of_order(v3):
    make.edit_table(make.v3_rows(v3, 0), lambda table: table.take(np.r_[19:-1:-1, 20:34]))
    make.edit_table(make.v3_rows(v3, 1), lambda table: table.take(np.r_[0:10, 31:40, 10:31]))
    assert found(v3, "action[0] % 100 in (2, 12)") == [
        (episode, step, step) for episode in range(5) for step in (2, 12) if step < make.LENGTHS[episode]
    ]


def test_what_cannot_be_searched_is_named_and_the_rest_is_found(v2):
    make.cut(make.v2_rows(v2, 1), 100)
    make.edit_table(make.v2_rows(v2, 2), lambda table: table.drop_columns("next.reward"))
    make.put_column(make.v2_rows(v2, 3), "next.reward", [np.nan, 9, 9, np.nan, 0, 0, 0, 0, 9])
    with pytest.warns(UserWarning, match="These episodes") as said:
        assert found(v2, "next.reward > 8") == [(3, 1, 2), (3, 8, 8)]
    assert [str(each.message) for each in said] == [
        "These episodes cannot be read, and were not searched: 1.",
        "These episodes lack a dimension that the condition names: 2.",
    ]


def test_values_compare_as_they_are_shown(tmp_path):
    source = make.write_v2(tmp_path / "set", [4], cameras=())
    make.put_column(make.v2_rows(source, 0), "next.reward", [None, 0.1, 0.1, 0.2], pa.float32())
    make.put_column(make.v2_rows(source, 0), "count", [0, 3, 1, 200], pa.uint8())
    make.put_column(make.v2_rows(source, 0), "next.done", [False, False, False, True])
    assert found(source, "next.reward = 0.1") == [(0, 1, 2)]
    assert found(source, "count - lag(count) over (partition by episode order by step) < 0") == [(0, 2, 2)]
    assert found(source, "next.done = 1") == found(source, "next.done = true") == [(0, 3, 3)]


def test_a_dimension_is_found_by_its_name_in_each_episode(cold):
    """It needs an empty cache, since all `Given` datasets look alike to the store of scans."""
    values = np.array([[0.0, 5, 7], [1, 0, 8], [5, 0, 7]])
    dataset = Given([{"action": Signal(values[:, : len(own)], Role.ACTION, list(own))} for own in ("xz", "zxw")])
    (row,) = find_episodes(dataset, "episode = 1", when="action[w] = 8")
    assert (row["episode"], row["first"], row["last"]) == (1, 1, 1)
    rows = find_episodes(dataset, when="action[z] = 5", sort="episode")
    assert [(row["episode"], row["first"], row["last"]) for row in rows] == [(0, 0, 0), (1, 2, 2)]


@pytest.mark.filterwarnings("ignore:scores.csv. It replaces")
def test_the_users_curves_are_searched_and_searched_again_when_replaced(v2, tmp_path):
    for step in 3, 7:
        (file := tmp_path / "scores.csv").write_text(f"episode,step,progress\n2,{step},0.9\n2,8,0.1\n")
        assert found(v2, "progress > 0.5 and action[0] > 0", columns=file) == [(2, step, step)]


def test_a_curve_by_frame_index_follows_frames_that_have_gaps(v2, tmp_path):
    make.put_column(make.v2_rows(v2, 3), "frame_index", [0, 1, 4, 5, 6, 7, 8, 9, 10])
    (file := tmp_path / "scores.csv").write_text("episode,frame_index,progress\n2,5,1\n3,5,1\n")
    assert found(v2, "progress = 1", columns=file) == [(2, 5, 5), (3, 3, 3)]


def test_a_gripper_is_offered_by_its_meaning(tmp_path):
    page = Page(write_teleoperated(tmp_path / "set", [teleoperated(seed, steps=90) for seed in range(4)]))
    page.scan()
    assert {each["name"]: each["about"] for each in page.get("names")["dimensions"]}["action[gripper]"] == "gripper"
    condition, hint = page.get("offers", name="action[gripper]")["conditions"][0]
    assert hint.startswith("over half closed")
    assert [row["span"] for row in page.settled(where=condition)["rows"]] == [[30, 59]] * 4


def test_too_many_moments_are_refused(v2, monkeypatch):
    monkeypatch.setattr(moments, "MOST_MOMENTS", 20)
    with pytest.raises(DatasetError, match="over 20 stretches"):
        found(v2, "step % 2 = 0")


def test_a_remote_dataset_is_searched_as_far_as_it_has_been_fetched(hub, tmp_path):
    hub.push("org/arms", write_arms(tmp_path / "many", 30, ()))
    page = Page("org/arms")
    page.dataset_scan.begin()
    page.wait()
    before, where = len(hub.storage.asked("parquet")), "step < 2 and action[0] is not null"
    listing = page.settled(where=where)
    assert (listing["total"], listing["isPartial"]) == (24, True)
    assert listing["remarks"] == ["The steps of 24 of 30 episodes have been read so far."]
    assert len(hub.storage.asked("parquet")) == before
    page.scan()
    listing = page.settled(where=where)
    assert (listing["total"], listing["isPartial"], listing["remarks"]) == (30, False, [])


def test_a_slow_search_answers_in_parts(v2, monkeypatch):
    monkeypatch.setattr("episode_browser.server.routes.dataset.listing.SEARCH_S", 1e-9)
    monkeypatch.setattr("loaders.formats.lerobot.steps.BLOCK_FILES", 1)
    page = Page(v2)
    parts = [page.get("episodes", where="step = 1") for _ in range(5)]
    assert [(each["total"], each["isSearching"]) for each in parts] == [(n, n < 5) for n in range(1, 6)]


def test_moments_become_cuts_and_segments_in_bulk(v2):
    (page := Page(v2)).scan()
    question = {"where": "step in (3, 4, 15) and episode < 2"}
    listing = page.settled(**question)
    assert [(row["id"], row["span"]) for row in listing["rows"]] == [(0, [3, 4]), (0, [15, 15]), (1, [3, 4])]
    assert page.status(1, **question)["selection"]["neighbours"] == [0, 1]
    change = {"selection": listing["selection"], "stretches": True, "edit": {"cut_out": True}}
    assert page.post("review", {"where": "step in (3, 4, 16) and episode < 2"}, **change).status_code == 409
    assert page.post("review", question, **change).json()["changed"] == 2
    page.post("review", episodes=[0], shown=listing["shown"], stretches=[[0, 15, 15]], edit={"label": "slip"})
    assert page.exported("cuts") == {0: [[3, 4], [15, 15]], 1: [[3, 4]]}
    assert page.ids(where="'slip' in segments and cuts = 2") == [0]
