"""LeRobot datasets as other writers than its own leave them."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import loaders.formats
from episode_browser import DatasetError, open_dataset
from episode_browser.summary import summarise
from loaders.model.signals import Role

from ...support import lerobot as make
from ...support.checks import assert_is_itself, said
from ...support.lerobot import FRONT, LENGTHS, WRIST
from ...support.recordings import assessment_of, check
from ...support.sources import CountingFolder
from ...support.stamps import read_stamp, stamp, write_video


def shift(root, episodes, camera, edges, frames=-1):
    entries = pq.read_table(make.v3_listing(root)).to_pylist()
    for episode in episodes:
        names = [f"videos/{camera}/{edge}_timestamp" for edge in edges]
        make.edit_entry(root, episode, {name: entries[episode][name] + frames / 30 for name in names})


@pytest.mark.parametrize("episodes", [range(5), [0], [2], [4]])
def test_the_end_may_be_the_time_of_the_last_frame(v3, episodes):
    for camera in FRONT, WRIST:
        shift(v3, episodes, camera, ["to"])
    for number, episode in enumerate(open_dataset(v3)):
        assert_is_itself(episode, number)
        assert episode.warnings == []


@pytest.mark.parametrize("is_next_listed", [True, False])
def test_a_frame_that_is_really_missing_is_not_the_next_episodes(v3, is_next_listed):
    frames = [stamp(episode, step) for episode in range(3) for step in range(LENGTHS[episode] - (episode == 1))]
    write_video(make.v3_video(v3, 0), frames, 30)
    shift(v3, [1], FRONT, ["to"])
    shift(v3, [2], FRONT, ["from", "to"])
    if not is_next_listed:
        make.edit_table(make.v3_listing(v3), lambda table: table.take([0, 1, 3, 4]))
    episode = open_dataset(v3).episode(1)
    assert said(episode.warnings, "13 frames for this episode's 14 steps")
    assert read_stamp(episode.cameras[FRONT][12]) == (1, 12)
    with pytest.raises(DatasetError, match="no frame for step 13"):
        episode.cameras[FRONT][13]


def test_one_large_row_group_is_decoded_once(tmp_path):
    root = make.write_v3(tmp_path / "big", [700] * 40, cameras=(), per_file={"data": 40})
    path = make.v3_rows(root, 0)
    pq.write_table(pq.read_table(path), path, row_group_size=10**6)
    dataset = loaders.formats.open_dataset(source := CountingFolder(root))
    for number in [*range(0, 40, 2), *range(39, 0, -2)]:
        np.testing.assert_array_equal(dataset[number].signals["action"].values, make.action_of(number, 700))
    assert source.bytes_read["data/chunk-000/file-000.parquet"] < 1.5 * path.stat().st_size


def test_episodes_whose_rows_alternate(tmp_path):
    root = make.write_v3(tmp_path / "mixed", [900] * 6, cameras=(), per_file={"data": 6})
    make.edit_table(make.v3_rows(root, 0), lambda table: table.sort_by("frame_index"))
    np.testing.assert_array_equal(open_dataset(root)[4].signals["action"].values, make.action_of(4, 900))


@pytest.mark.parametrize("fps", [1e308, 1e-308, 10**400])
def test_a_rate_that_nothing_records_at_is_unknown(v3, fps):
    make.edit_info(v3, fps=fps)
    dataset = open_dataset(v3)
    assert (summarise(dataset)["fps"], said(dataset.warnings, "no usable fps")) == (None, True)
    assert check(dataset, frames=True).snapshot().statistics.is_readable.all()


@pytest.mark.parametrize("has_modality", [True, False])
def test_an_annotation_of_the_action_is_no_action(v2, has_modality):
    name = "annotation.human.action.task_description"
    make.edit_feature(v2, name, dtype="int64", shape=[1])
    make.put_column(make.v2_rows(v2, 0), name, [1] * LENGTHS[0], pa.int64())
    if has_modality:
        (v2 / "meta/modality.json").write_text(json.dumps({"annotation": {name.partition(".")[2]: {}}}))
    dataset, expected = open_dataset(v2), Role.COUNTER if has_modality else Role.OTHER
    assert (dataset.schema[-1].role, dataset[0].signals[name].role) == (expected, expected)


@pytest.mark.parametrize(
    ("name", "shape", "message"),
    [
        ("action", [4], "action has 3 values a step, but its declared shape is 4."),
        (FRONT, [96, 64, 3], f"{FRONT} is 64 high and 96 wide, but its declared shape is 96 × 64 × 3."),
        (FRONT, [3, 64, 96], None),
        ("action", [1, 3], None),
    ],
)
def test_a_declared_shape_is_held_against_the_stored_one(v3, name, shape, message):
    make.edit_feature(v3, name, shape=shape)
    assessment = assessment_of(open_dataset(v3))
    messages = [finding.message.partition(": ")[2] for finding in assessment.findings if finding.check == "shape"]
    assert (messages, assessment.checked["shape"]) == ([message] if message else [], 5)
