"""Sound LeRobot datasets, in every layout and spelling."""

import json
import math
import subprocess
import sys
from dataclasses import astuple

import numpy as np
import pyarrow as pa
import pytest

from episode_browser import DatasetError, open_dataset

from ...support import lerobot as make
from ...support.checks import assert_is_itself, said
from ...support.lerobot import FRONT, JOINTS, LENGTHS, TASKS
from ...support.stamps import read_stamp, stamp, write_video


@pytest.mark.parametrize("version", ["v2", "v3"])
def test_every_row_and_frame_belongs_to_its_episode(originals, version):
    dataset = open_dataset(originals / version)
    assert (dataset.format, dataset.episode_ids, dataset.total_steps) == ("lerobot", [0, 1, 2, 3, 4], sum(LENGTHS))
    assert dataset.warnings == []
    for number, episode in enumerate(dataset):
        assert_is_itself(episode, number)
        assert (episode.task, episode.fps, episode.warnings) == (TASKS[number % 2], 30, [])


def test_indexing_follows_python(originals):
    dataset = open_dataset(originals / "v3")
    camera = dataset[np.int64(1)].cameras[FRONT]
    assert dataset[-1].id == 4
    assert read_stamp(camera[-1]) == (1, 13)
    with pytest.raises(IndexError):
        camera[14]  # the file goes on, with the next episode
    with pytest.raises(IndexError):
        dataset[5]
    with pytest.raises(DatasetError, match=r"no episode 9.*nearest is 4"):
        dataset.episode(9)


def test_roles_come_from_names(originals):
    roles = {name: signal.role for name, signal in open_dataset(originals / "v2")[0].signals.items()}
    counters = dict.fromkeys(["frame_index", "episode_index", "task_index"], "counter")
    named = {"action": "action", "observation.state": "state", "next.reward": "reward", "next.done": "flag"}
    assert roles == named | counters | {"timestamp": "time"}


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (JOINTS, JOINTS),
        ([JOINTS], JOINTS),
        ({"motors": JOINTS}, JOINTS),
        ({"axes": JOINTS}, JOINTS),
        ({"gripper": 2, "shoulder": 0, "elbow": 1}, JOINTS),
        ({"arm": JOINTS[:2], "hand": JOINTS[2:]}, JOINTS),
        (None, ["0", "1", "2"]),
        (["actions"], ["0", "1", "2"]),
        (JOINTS[:2], ["0", "1", "2"]),
    ],
)
def test_every_spelling_of_names(v2, names, labels):
    make.edit_feature(v2, "action", names=names)
    episode = open_dataset(v2)[0]
    assert episode.signals["action"].labels == labels
    assert said(episode.warnings, "2 names for 3 values") == (names == JOINTS[:2])


def test_a_task_can_change_mid_episode(v2):
    make.put_column(make.v2_rows(v2, 0), "task_index", [0] * 12 + [1] * 8)
    episode = open_dataset(v2)[0]
    assert episode.task == TASKS[0]
    assert list(episode.texts["task"]) == [TASKS[0]] * 12 + [TASKS[1]] * 8
    assert [mark.step for mark in episode.marks] == [12]


def test_a_task_of_separators_is_no_task(v2):
    make.write_lines(v2 / "meta/tasks.jsonl", [{"task_index": 0, "task": " |  | "}])
    assert open_dataset(v2)[0].task is None


def test_no_column_is_dropped(v2):
    rows, length = make.v2_rows(v2, 3), LENGTHS[3]
    pickled = b"\x80\x04cos\nsystem\n(S'false'\ntR."
    make.put_column(rows, "blob", [pickled] * length)
    make.put_column(rows, "note", [f"n{step}" for step in range(length)])
    make.put_column(rows, "boxes", [[1] * step for step in range(length)])
    make.put_column(rows, "pose", [[[step, 1], [2, 3]] for step in range(length)])
    make.put_column(rows, "action.extra", [[7]] * length)
    episode = open_dataset(v2)[3]
    assert episode.extras["blob"][4] == pickled
    assert episode.texts["note"][4] == "n4"
    assert episode.extras["boxes"][2] == [1, 1]
    assert episode.signals["pose"].values[5].tolist() == [[5, 1], [2, 3]]
    assert episode.signals["pose"].labels == ["0,0", "0,1", "1,0", "1,1"]
    assert episode.signals["action.extra"].values.tolist() == [[7]] * length


@pytest.mark.parametrize("declared", [True, False])
def test_images_in_parquet(tmp_path, declared):
    root = make.write_v3(tmp_path / "images", (70, 90), cameras=())
    cells = [
        {"bytes": make.png(stamp(e, s)), "path": "left-over.png"} for e, n in enumerate((70, 90)) for s in range(n)
    ]
    (root / "frame.png").write_bytes(cells[75]["bytes"])
    cells[75] = {"bytes": None, "path": "frame.png"}
    make.put_column(make.v3_rows(root, 0), "image", cells, make.IMAGE)
    if declared:
        make.edit_feature(root, "image", dtype="image", shape=[3, 64, 96])
    camera = open_dataset(root)[1].cameras["image"]
    for step in 89, 0, 5, 58, 57:
        np.testing.assert_array_equal(camera[step], stamp(1, step))


@pytest.mark.parametrize("use_log", [True, False])
def test_depth_video_is_in_metres(tmp_path, use_log):
    root = make.write_v2(tmp_path / "depth", (4,), cameras=())
    details = {"is_depth_map": True, "depth_unit": "mm", "video.depth_min": 0.1, "video.depth_max": 4.0}
    make.edit_feature(root, "range", dtype="video", info=details | {"video.shift": 1.0, "video.use_log": use_log})
    codes = [np.full((64, 64), code, np.uint16) for code in (0, 1365, 2730, 4095)]
    lossless = {"x265-params": "lossless=1:log-level=none"}
    write_video(make.v2_video(root, 0, "range"), codes, codec="libx265", options=lossless, pix_fmt="gray12le")
    camera = open_dataset(root)[0].cameras["range"]
    third = math.cbrt(1.1 * 1.1 * 5) - 1 if use_log else 1.4
    assert [camera[step][3, 3] for step in (0, 1, 3)] == pytest.approx([0.1, third, 4.0], rel=1e-5)
    assert (camera.kind, camera.unit) == ("depth", "m")


def test_depth_images_and_arrays(v2):
    millimetres = np.full((32, 40), 1500, np.uint16)
    rows = make.v2_rows(v2, 3)
    make.put_column(rows, "tof", [{"bytes": make.png(millimetres, "TIFF"), "path": None}] * 9, make.IMAGE)
    make.edit_feature(v2, "tof", dtype="image", info={"is_depth_map": True, "depth_unit": "mm"})
    make.put_column(rows, "observation.depth", [millimetres.tolist()] * 9)
    make.edit_feature(v2, "observation.depth", dtype="uint16", shape=[32, 40])
    cameras = open_dataset(v2)[3].cameras
    np.testing.assert_allclose(cameras["tof"][2], np.full((32, 40), 1.5))
    np.testing.assert_array_equal(cameras["observation.depth"][2], millimetres)
    assert (cameras["observation.depth"].kind, cameras["observation.depth"].unit) == ("depth", None)


def test_depth_rendered_into_colour_video_is_not_given_metres(v2):
    make.edit_feature(v2, FRONT, video_info={"video.is_depth_map": True})
    camera = open_dataset(v2)[1].cameras[FRONT]
    assert read_stamp(camera[3]) == (1, 3)
    assert camera.unit is None


def test_language_columns(v2):
    def entry(style, content, **more):
        return {"role": "assistant", "style": style, "content": content, **more}

    lasting = [entry("subtask", "lift", timestamp=float(np.float32(5 / 30))), entry("subtask", "reach", timestamp=0.0)]
    lasting.append(entry("plan", "reach, then lift", timestamp=0.0))
    make.put_column(make.v2_rows(v2, 3), "language_persistent", [lasting] * 9)
    make.put_column(make.v2_rows(v2, 3), "language_events", [[]] * 8 + [[entry("interjection", "stop")]])
    episode = open_dataset(v2)[3]
    assert episode.texts["language_persistent"][4] == "subtask: reach\nplan: reach, then lift"
    assert episode.texts["language_persistent"][5] == "subtask: lift\nplan: reach, then lift"
    assert episode.texts["language_events"][7:] == ["", "interjection: stop"]
    assert episode.extras["language_persistent"][0] == lasting
    assert list(map(astuple, episode.segments)) == [(0, 4, "reach"), (5, 8, "lift")]


def test_subtasks_and_scores(v3):
    make.write_table(v3 / "meta/subtasks.parquet", [pa.table({"subtask": ["reach", "lift"], "subtask_index": [0, 1]})])
    make.put_column(make.v3_rows(v3, 2), "subtask_index", [0] * 5 + [1] * 20)
    scores = pa.table({"episode_index": [3, 4, 4], "frame_index": [1, 2, 0], "progress": [0.9, 0.2, 0.1]})
    make.write_table(v3 / "scores/judge.parquet", [scores])
    episode = open_dataset(v3)[4]
    assert episode.texts["subtask"][4:6] == ["reach", "lift"]
    assert list(map(astuple, episode.segments)) == [(0, 4, "reach"), (5, 24, "lift")]
    np.testing.assert_array_equal(episode.signals["scores/judge/progress"].values[:3], [0.1, np.nan, 0.2])


def test_groot_modality(v2):
    parts = {"arm": {"start": 0, "end": 2}, "hand": {"start": 2, "end": 3}, "leg": {"start": 3, "end": 9}}
    (v2 / "meta/modality.json").write_text(json.dumps({"state": parts}))
    make.put_column(make.v2_rows(v2, 3), "annotation.human.validity", [0] * 9)
    episode = open_dataset(v2)[3]
    assert episode.signals["observation.state"].groups == {"arm": range(2), "hand": range(2, 3)}
    assert episode.texts["annotation.human.validity"][0] == TASKS[0]
    assert said(episode.warnings, "modality.json", "leg")


def test_declared_statistics_from_each_place(v2, v3):
    (v2 / "meta/stats.json").write_text(json.dumps({"action": {"mean": [1, 2, 3]}}))
    lines = [{"episode_index": number, "stats": {"action": {"min": [number] * 3}}} for number in (10, 1)]
    make.write_lines(v2 / "meta/episodes_stats.jsonl", lines)
    assert open_dataset(v2).declared_statistics()["action"]["mean"].tolist() == [1, 2, 3]
    assert open_dataset(v2).declared_statistics(1)["action"]["min"].tolist() == [1, 1, 1]
    assert open_dataset(v2).declared_statistics(2) == {}
    assert open_dataset(v3).declared_statistics(3)["action"]["max"].tolist() == [7, 8, 12]


def test_splits_are_clamped_and_optional(v2):
    make.edit_info(v2, splits={"train": "0:2", "test": "3:100", "stale": "50:60"})
    assert (open_dataset(v2).splits, len(open_dataset(v2))) == (["train", "test"], 5)
    test = open_dataset(v2, split="test")
    assert test.episode_ids == [3, 4]
    assert_is_itself(test[0], 3)
    with pytest.raises(DatasetError, match=r"no split 'val'.*train, test"):
        open_dataset(v2, split="val")


def test_reading_needs_no_heavy_library(originals):
    code = (
        "import sys, episode_browser as eb; episode = eb.open_dataset(sys.argv[1])[1]; "
        "[camera[0] for camera in episode.cameras.values()]; "
        "print(sorted({'streamlit', 'pandas', 'torch', 'datasets'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, originals / "v3"], text=True) == "[]\n"
