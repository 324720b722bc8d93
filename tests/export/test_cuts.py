"""The two sides of a cut are joined where the robot stood still, and are otherwise two episodes."""

import numpy as np
import pytest

from episode_browser import DatasetError, export_dataset, open_dataset

from ..support.exports import Exported, reviews_file
from ..support.lerobot import FRONT
from ..support.plain import save
from ..support.recordings import FPS, teleoperated, write_teleoperated

STATE = "observation.state"
LENGTH = 100


def paused(seed):
    """The robot rests from step 30 to step 70, while its sensors flicker."""
    moving = teleoperated(seed, steps=60, lag=0)
    steps = np.r_[0:30, np.full(40, 30), 30:60]
    noise = np.random.default_rng(seed).normal(0, 0.0002, (LENGTH, 6)).astype(np.float32)
    return {"action": moving["action"][steps], "state": moving["state"][steps] + noise}


RECORDINGS = [paused(seed) for seed in range(2)]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return open_dataset(write_teleoperated(tmp_path_factory.mktemp("paused") / "set", RECORDINGS, [FRONT]))


def export(source, folder, review, **options):
    reviews = reviews_file(folder, {"episode": 0, "verdict": "drop"}, {"episode": 1} | review)
    return Exported(export_dataset(source, folder / "out", reviews=reviews, **options))


def spans_of(exported):
    return [each["spans"] for each in exported.origin["episodes"]]


@pytest.mark.parametrize("version", ["lerobot-v3.0", "lerobot-v2.1"])
def test_rows_frames_and_statistics_are_those_of_the_steps_that_remain(source, tmp_path, version):
    review = {"trim": [2, 97], "cuts": [[10, 19], [35, 64]], "outcome": "failure", "tags": ["slow"]}
    exported = export(source, tmp_path, review, format=version)
    kept = [np.r_[2:10], np.r_[20:35, 65:98]]
    assert spans_of(exported) == [[[2, 9]], [[20, 34], [65, 97]]]
    for number, steps in enumerate(kept):
        np.testing.assert_array_equal(exported.column(STATE, number), RECORDINGS[1]["state"][steps])
        np.testing.assert_array_equal(exported.column("action", number), RECORDINGS[1]["action"][steps])
        np.testing.assert_allclose(exported.column("timestamp", number), np.arange(len(steps)) / FPS, atol=1e-6)
        assert exported.stamps(number, FRONT) == [(1, step) for step in steps]
    assert set(exported.every_stamp(FRONT)) - {(1, step) for step in np.concatenate(kept)} <= {(1, 1)}
    rows = RECORDINGS[1]["state"][np.concatenate(kept)].astype(float)
    np.testing.assert_allclose(exported.stats[STATE]["mean"], rows.mean(axis=0), atol=1e-9)
    assert [(each["outcome"], each["tags"]) for each in exported.origin["episodes"]] == [("failure", ["slow"])] * 2
    notes = " ".join(exported.origin["notes"])
    assert "1 cut are joined" in notes
    assert "1 cut become separate episodes" in notes


@pytest.mark.parametrize(
    ("cuts", "spans"),
    [
        ([[31, 69]], [[[0, 30], [70, 99]]]),
        ([[30, 69]], [[[0, 29]], [[70, 99]]]),
        ([[10, 10]], [[[0, 9]], [[11, 99]]]),
        ([[0, 4], [90, 99]], [[[5, 89]]]),
        ([[5, 9], [11, 19]], [[[0, 4]], [[20, 99]]]),
    ],
    ids=["the whole rest", "more than the rest", "one moving step", "both ends", "around a lone step"],
)
def test_where_a_cut_is_joined(source, tmp_path, cuts, spans):
    assert spans_of(export(source, tmp_path, {"cuts": cuts}, leave_out=[FRONT])) == spans


def test_segments_lose_their_cut_steps(source, tmp_path):
    segments = [(5, 25, "reach"), (28, 80, "lift"), (40, 50, "wait")]
    review = {
        "cuts": [[10, 19], [35, 64]],
        "segments": [{"first": first, "last": last, "label": label} for first, last, label in segments],
    }
    exported = export(source, tmp_path, review, leave_out=[FRONT], format="lerobot-v2.1")
    assert exported.column("subtask_index", 1) == [0] * 6 + [-1] * 2 + [1] * (7 + 16) + [-1] * 19
    assert [line["subtask"] for line in exported.lines("subtasks")] == ["reach", "lift"]
    (folder := tmp_path / "by segment").mkdir()
    exported = export(source, folder, review, leave_out=[FRONT], by_segment=True)
    assert spans_of(exported) == [[[5, 9]], [[20, 25]], [[28, 34], [65, 80]]]
    assert [each["tasks"] for each in exported.episodes] == [["reach"], ["reach"], ["lift"]]


def arrays(folder, **changed):
    steps = np.arange(LENGTH)
    flags = {"is_first": steps == 0, "is_last": steps == LENGTH - 1, "is_terminal": steps == LENGTH - 1}
    for number in range(2):
        save(folder / f"set/episode_{number}", "npz", RECORDINGS[1] | flags | changed)
    return open_dataset(folder / "set")


def test_each_side_has_its_own_ends_but_only_the_last_is_terminal(tmp_path):
    exported = export(arrays(tmp_path), tmp_path, {"cuts": [[10, 19], [95, 99]]}, fps=FPS)
    set_at = {name: np.flatnonzero(exported.column(name)).tolist() for name in ("is_first", "is_last", "is_terminal")}
    assert set_at == {"is_first": [0, 10], "is_last": [9, 84], "is_terminal": [84]}


def test_missing_values_can_be_cut_out_and_hide_whether_anything_moved(tmp_path):
    state = RECORDINGS[1]["state"].copy()
    state[50:53, 2] = np.nan
    source = arrays(tmp_path, state=state)
    with pytest.raises(DatasetError, match=r"NaN.*in its steps 52–99"):
        export(source, tmp_path, {"cuts": [[50, 51]]}, fps=FPS)
    assert spans_of(export(source, tmp_path, {"cuts": [[50, 52]]}, fps=FPS)) == [[[0, 49]], [[53, 99]]]
