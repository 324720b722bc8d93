"""What needs a look, what is like an example, and what is learnt from labels."""

import json

import numpy as np
import pytest

from episode_browser import find_episodes, open_dataset
from episode_browser.analysis.scan import Depth, Scanner
from episode_browser.curation.dataset import ReviewedDataset
from episode_browser.curation.labels import Labels, like_rejected
from episode_browser.curation.selection import Selection
from episode_browser.curation.table import ask, table_of
from episode_browser.settings import SAMPLE_SOURCE
from loaders.errors import DatasetError

from ..cli.test_commands import run
from ..support import tabletop
from ..support.blocks import GUEST, HEIGHT, STEPS, VISIT, WIDTH, blocks
from ..support.remote import restart

MOVED, SPILT = 24, (100, 20)
FAULTS = {
    3: {"lands": SPILT},
    12: {"lands": SPILT},
    30: {"lands": (60, 84)},
    6: {"visit": VISIT},
    35: {"visit": range(10, 41)},
    9: {"says": "green"},
    17: {"blur": 1.5},
    38: {"frozen": range(20, 60)},
    14: {"steps": 400},  # It is only slow.
}


@pytest.fixture(scope="module")
def reviewed():
    made = ReviewedDataset(blocks(44, FAULTS, {MOVED: 4}))
    list(made.scanner.scan_all(Depth.SAMPLES))
    return made


def holds(box, x, y):
    return box[0] * WIDTH <= x <= box[2] * WIDTH and box[1] * HEIGHT <= y <= box[3] * HEIGHT


def test_the_faulty_come_first_with_their_reason_and_neither_a_moved_camera_nor_length_counts(reviewed):
    ranking = table_of(reviewed).ranking
    first = np.argsort(-ranking.needs_look)[:8].tolist()
    assert {at: ranking.reasons(at)[0].text for at in first} == {
        3: "Odd ending",
        12: "Odd ending",
        30: "Odd ending",
        6: "Something unusual in view",
        35: "Something unusual in view",
        9: "Looks like the task “Move the yellow block”",
        17: "Blurred",
        38: "Picture stands still while the arm moves",
    }
    others = {at: [each.text for each in ranking.reasons(at)] for at in range(44) if at not in first}
    assert {at: texts for at, texts in others.items() if texts} == {14: ["Unusually long"]}


def test_a_reason_shows_the_moment_and_the_place_beside_a_sound_episode_of_its_task_and_scene(reviewed):
    ranking = table_of(reviewed).ranking
    ending, visit, late = (ranking.reasons(at)[0] for at in (3, 6, 30))
    assert (ending.camera, ending.step, ending.usual[1]) == ("camera", STEPS - 1, STEPS - 1)
    assert holds(ending.box, *SPILT)
    assert not holds(ending.box, 30, 60)
    assert visit.step in VISIT
    assert visit.span == pytest.approx((VISIT[0], VISIT[-1]), abs=10)
    assert visit.box == pytest.approx(np.divide(GUEST, [WIDTH, HEIGHT] * 2), abs=0.06)
    for episode, (usual, _) in (3, ending.usual), (6, visit.usual), (30, late.usual):
        assert (usual % 2, usual < MOVED, usual in FAULTS.keys() - {14}) == (episode % 2, episode < MOVED, False)


def test_an_ending_is_odd_as_a_whole_though_each_of_its_parts_is_usual():
    """A camera that moves ends with the plate at one of four places. One episode ends with no plate in view."""
    dataset = blocks(24, {at: {"steps": 20} for at in range(24)})
    for position, recording in enumerate(dataset.recordings):
        recording["frames"][:] = 60
        recording["frames"][:, :8] = 120
        if position != 7:
            recording["frames"][-1, 32:64, 32 * (position % 4) :][:, :32] = 240
    first, second, *_ = find_episodes(dataset, sort="odd_ending desc")
    assert (first["episode"], first["odd_ending"] > 2.5 > second["odd_ending"]) == (7, True)


def like(reviewed, example, **more):
    return ask(reviewed, table_of(reviewed), Selection(like=example, **more), 0)


def test_a_visit_is_matched_with_the_other_though_the_scene_and_the_pose_differ(reviewed):
    answer = like(reviewed, "6:35-65")
    assert answer.ids.tolist() == [35]
    assert answer.spans[0] == pytest.approx((10, 40), abs=10)
    assert 35 not in like(reviewed, "6:35-65", where="scene = 1").ids


def test_by_motion_it_is_matched_with_the_same_part_of_other_episodes(reviewed):
    answer = like(reviewed, "6:35-65", by="motion")
    assert len(answer) >= 40
    assert np.abs(answer.spans[:10] - (35, 65)).max() <= 10
    assert answer.likeness.tolist() == sorted(answer.likeness, reverse=True)


def test_an_episode_is_matched_with_the_one_that_ends_like_it(reviewed):
    answer = like(reviewed, "3", by="pictures")
    assert (answer.ids[0], answer.spans, 3 in answer.ids) == (12, None, False)


@pytest.mark.parametrize(
    ("example", "more", "words"),
    [
        ("six", {}, "such as 6"),
        ("99", {}, "no episode 99"),
        ("6:40-30", {}, "end before they begin"),
        ("6:90-100", {}, "from 0 to 99"),
        ("6", {"by": "smell"}, "both, pictures, motion"),
        ("6", {"where": "step > 3"}, "cannot be joined with an example"),
    ],
)
def test_a_bad_example_is_refused(reviewed, example, more, words):
    with pytest.raises(DatasetError, match=words):
        like(reviewed, example, **more)


@pytest.mark.parametrize(("dropped", "first"), [(3, {12, 30}), (6, {35})])
def test_one_label_brings_its_kind_to_the_front(reviewed, dropped, first):
    ranking, positions = table_of(reviewed).ranking, np.arange(44)
    labels = Labels.of(np.full(44, -1), positions == dropped, positions == 0)
    scores = like_rejected(ranking.survey, ranking.indexes(), labels)
    assert set(np.argsort(-scores)[: len(first)].tolist()) == first
    assert np.flatnonzero(np.isnan(scores)).tolist() == [0, dropped]
    assert "rests on 2 labels: 1 failed or dropped, and 1 successful or kept" in labels.sentence


def test_without_labels_nothing_is_guessed(reviewed):
    table = table_of(reviewed)
    assert table.columns["like_rejected"].is_blank
    assert "nothing to go by" in ask(reviewed, table, Selection(sort="like_rejected desc"), 0).remarks[0]


def test_the_three_faults_of_the_sample_come_first():
    for frames in False, True:
        assert {row["episode"] for row in find_episodes(open_dataset(SAMPLE_SOURCE), frames=frames)[:3]} == {3, 6, 9}


def test_samples_are_stored_and_serve_a_scan_of_the_rows_without_adding_to_its_findings(cold, tmp_path):
    root = tabletop.write_tabletop(tmp_path / "table")

    def scan(depth):
        restart()
        scanner = Scanner(open_dataset(root))
        list(scanner.scan_all(depth))
        checks = [each.check for each in scanner.results.snapshot().assessment.findings]
        return scanner.episodes_read, checks.count("scene-change")

    assert [scan(Depth.SAMPLES), scan(Depth.SAMPLES), scan(Depth.ROWS)] == [(tabletop.EPISODES, 1), (0, 1), (0, 0)]
    tabletop.v2_video(root, 2).write_bytes(tabletop.v2_video(root, 3).read_bytes())
    assert scan(Depth.SAMPLES) == (1, 1)


def test_remote_pictures_are_fetched_only_when_asked_for_and_their_size_is_said_first(web, tmp_path):
    root = tabletop.write_tabletop(tmp_path / "table", 8)
    size = sum(path.stat().st_size for path in root.rglob("*.mp4"))
    done = [run("find", f"{web.url}/table", "--json", *more) for more in ([], ["--pictures"])]
    unasked, asked = (json.loads(each.stdout) for each in done)
    assert f"downloads about {size / 1000:.0f} kB" in done[1].stderr
    assert {row["odd_moment"] for row in unasked["episodes"]} == {None}
    assert f"downloads about {size / 1000:.0f} kB" in unasked["notes"][0]
    (row,) = (row for row in asked["episodes"] if row["episode"] == tabletop.INTRUDED)
    assert ("Something unusual in view" in row["why"], asked["notes"]) == (True, [])
