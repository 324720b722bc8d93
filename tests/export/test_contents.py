"""The rows, tasks, segments, statistics and origin of an export, from every kind of source."""

import json

import numpy as np
import pyarrow as pa
import pytest

from episode_browser import DatasetError, export_dataset, open_dataset
from episode_browser.export.lerobot import statistics
from loaders.model.signals import Role, Signal

from ..support import hdf5
from ..support import lerobot as make
from ..support.exports import Exported, reviews_file
from ..support.formats import CASES
from ..support.lerobot import FRONT, WRIST
from ..support.overview import Page
from ..support.recordings import Recordings, arm


def test_no_file_of_reviews_means_the_stored_ones(v3, tmp_path):
    Page(v3).review(2, verdict="drop")
    exported = open_dataset(export_dataset(open_dataset(v3), tmp_path / "out", reviews=None))
    assert exported.listed_lengths()[1:] == [14, 9, 25]


def test_stored_reviews_are_applied_and_the_statistics_are_those_of_the_rows(v3, tmp_path):
    page = Page(v3)
    page.review(0, verdict="drop")
    page.review(2, trim=[4, 20])
    page.review(3, task="Put the “small” cube away")
    exported = Exported(export_dataset(open_dataset(v3), tmp_path / "out"))
    actions = np.vstack(
        [make.action_of(1, 14), make.action_of(2, 31)[4:21], make.action_of(3, 9), make.action_of(4, 25)]
    )
    np.testing.assert_array_equal(exported.column("action"), actions)
    assert exported.column("index") == list(range(65))
    assert exported.column("frame_index", 1) == list(range(17))
    assert [(each["dataset_from_index"], each["length"]) for each in exported.episodes] == [
        (0, 14),
        (14, 17),
        (31, 9),
        (40, 25),
    ]
    tasks = [make.TASKS[1], make.TASKS[0], "Put the “small” cube away", make.TASKS[0]]
    assert [{exported.tasks[index] for index in exported.column("task_index", at)} for at in range(4)] == [
        {task} for task in tasks
    ]
    expected = {
        "min": actions.min(0),
        "max": actions.max(0),
        "mean": actions.mean(0),
        "std": actions.std(0),
        "count": [65],
    }
    expected |= {f"q{percent:02}": np.percentile(actions, percent, 0) for percent in (1, 10, 50, 90, 99)}
    assert exported.stats["action"] == {
        name: pytest.approx(list(values), rel=1e-5) for name, values in expected.items()
    }
    assert exported.episodes[1]["stats/action/q50"] == [212, 212.25, 212.5]
    pixels = np.stack([frame for at in range(4) for frame in exported.frames(at, FRONT)]) / 255
    np.testing.assert_allclose(exported.stats[FRONT]["mean"], pixels.mean((0, 1, 2))[:, None, None], atol=0.02)
    assert exported.stats[FRONT]["count"] == [exported.origin["statistics"]["frames_sampled"][FRONT]] == [65]
    assert [(each["source_episode"], each["first"], each["last"]) for each in exported.origin["episodes"]][:2] == [
        (1, 0, 13),
        (2, 4, 20),
    ]
    assert exported.origin["left_out"]["episodes"] == [[0]]
    assert exported.origin["notes"] == []


def test_sampled_quantiles_stay_close_and_gaps_are_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(statistics, "SAMPLED_VALUES", 10)
    recordings = [arm(seed, 3000) for seed in range(5)]
    scores = np.where(np.arange(3000) % 3, np.arange(3000.0), np.nan)
    for recording in recordings:
        recording["more"] = {"score": Signal(scores), "grid": Signal(np.ones((3000, 2, 3), np.int16), Role.CALIBRATION)}
    exported = Exported(export_dataset(Recordings(recordings), tmp_path / "out"))
    first = np.concatenate([recording["action"][:, 0] for recording in recordings])
    for name, share in statistics.QUANTILES.items():
        assert (first < exported.stats["action"][name][0]).mean() == pytest.approx(share, abs=0.025)
    assert exported.stats["score"]["std"] == pytest.approx([np.nanstd(scores)])
    assert exported.rows[0]["grid"] == exported.stats["grid"]["max"] == [[1, 1, 1], [1, 1, 1]]


@pytest.mark.parametrize("version", ["v3.0", "v2.1"])
def test_segments_become_subtasks_in_the_trimmed_episodes_time(v2, tmp_path, version):
    spans = {"reach": (2, 9), "grasp": (10, 14), "place": (20, 30)}
    segments = [{"first": first, "last": last, "label": label} for label, (first, last) in spans.items()]
    reviews = reviews_file(tmp_path, {"episode": 2, "trim": [5, 25], "segments": segments})
    exported = Exported(
        out := export_dataset(open_dataset(v2), tmp_path / "out", reviews=reviews, format=f"lerobot-{version}")
    )
    if exported.is_v2:
        assert exported.column("subtask_index", 2) == [0] * 5 + [1] * 5 + [-1] * 5 + [2] * 6
    else:
        entries = [
            (each["style"], each["content"], round(each["timestamp"] * 30, 4))
            for each in exported.column("language_persistent", 2)[7]
        ]
        assert entries == [
            ("subtask", *each) for each in (("reach", 0), ("grasp", 5), (make.TASKS[0], 10), ("place", 15))
        ]
    again = export_dataset(
        open_dataset(out), tmp_path / "again", reviews=reviews_file(tmp_path, {"episode": 2, "trim": [1, 20]})
    )
    found = [(each.first, each.last, each.label) for each in open_dataset(again)[2].segments]
    assert found == [(0, 3, "reach"), (4, 8, "grasp"), (14, 19, "place")]


@pytest.mark.parametrize("case", CASES)
def test_every_format_is_a_source(formats, tmp_path, case):
    source = open_dataset(formats / case)
    exported = Exported(export_dataset(source, tmp_path / "out", fps=source.fps or 10, allow=["no-motion"]))
    fields = exported.origin["fields"]
    assert len(exported.episodes) == len(source)
    for number, episode in enumerate(source):
        parts = [fields["action"]] if isinstance(fields["action"], str) else fields["action"]
        assert all(episode.signals[name].role is Role.ACTION for name in parts)
        actions = np.hstack([episode.signals[name].rows for name in parts])
        np.testing.assert_array_equal(np.reshape(exported.column("action", number), actions.shape), actions)
        for name in (
            name for name, feature in exported.info["features"].items() if feature["dtype"] in ("image", "video")
        ):
            assert name.startswith("observation.images.")
            assert np.abs(np.array(exported.frames(number, name), int) - list(episode.cameras[fields[name]])).mean() < 3
    assert set(source[0].cameras) <= {*map(str, fields.values()), *exported.origin["left_out"]["fields"]}


def test_a_source_with_no_rate_or_task_gets_none_invented(tmp_path):
    source = open_dataset(hdf5.write_d4rl(tmp_path / "hopper.hdf5"))
    with pytest.raises(DatasetError, match=r"stores no rate.*--fps"):
        export_dataset(source, tmp_path / "out")
    assert Exported(export_dataset(source, tmp_path / "out", fps=20)).tasks == {0: ""}
    assert Exported(export_dataset(source, tmp_path / "named", fps=20, task="Hop")).tasks == {0: "Hop"}


def test_stored_images_stay_as_they_are(tmp_path):
    root = make.write_v2(tmp_path / "source", [4], ())
    files = [make.png(np.full((300, 300, 3), step * 20, np.uint8), "JPEG") for step in range(4)]
    make.put_column(
        make.v2_rows(root, 0),
        "image",
        pa.array([{"bytes": file, "path": "/home/me/a.jpg"} for file in files], make.IMAGE),
    )
    exported = Exported(export_dataset(open_dataset(root), tmp_path / "out"))
    assert exported.column("observation.images.image") == [{"bytes": file, "path": None} for file in files]


def test_groots_modality_and_annotations_follow_the_edits(v2, tmp_path):
    column = "annotation.human.action.task_description"
    modality = {"state": {"arm": {"start": 0, "end": 2}}, "video": {"ego": {"original_key": FRONT}, "wrist": {}}}
    (v2 / "meta/modality.json").write_text(json.dumps(modality))
    for episode, length in enumerate(make.LENGTHS):
        make.put_column(make.v2_rows(v2, episode), column, [episode % 2] * length)
    reviews = reviews_file(tmp_path, {"episode": 0, "verdict": "drop"}, {"episode": 2, "task": "New"})
    exported = Exported(
        export_dataset(open_dataset(v2), tmp_path / "out", reviews=reviews, format="lerobot-v2.1", leave_out=[WRIST])
    )
    assert exported.json("modality") == modality | {
        "video": {"ego": {"original_key": FRONT}},
        "action": {"action": {"start": 0, "end": 3}},
        "annotation": {"human.task_description": {"original_key": "task_index"}},
    }
    assert [exported.tasks[exported.column(column, at)[0]] for at in range(4)] == [
        make.TASKS[1],
        "New",
        make.TASKS[1],
        make.TASKS[0],
    ]


def test_sources_are_merged_or_their_differences_named(v2, v3, tmp_path):
    (v2 / "README.md").write_text("---\nlicense: mit\n---\n")
    (v3 / "LICENSE").write_text("Some terms")
    exported = Exported(out := export_dataset([open_dataset(v2), open_dataset(v3)], tmp_path / "out"))
    assert [exported.stamps(at, WRIST)[3] for at in range(10)] == [(at % 5, 3) for at in range(10)]
    assert [each["source"] for each in exported.origin["episodes"]] == [0] * 5 + [1] * 5
    assert [source["licence"] for source in exported.origin["sources"]] == ["mit", None]
    card = (out / "README.md").read_text(encoding="utf-8")
    assert ("license:" in card, "see LICENSE-1" in card, (out / "LICENSE-1").read_text()) == (False, True, "Some terms")
    assert [path for path in out.rglob("*.*") if path.is_file() and tmp_path.name.encode() in path.read_bytes()] == []
    assert 'license: "mit"' in (export_dataset(open_dataset(v2), tmp_path / "one") / "README.md").read_text(
        encoding="utf-8"
    )

    other = make.write_v2(tmp_path / "other", cameras=[FRONT], fps=20)
    make.edit_feature(other, "action", names=["a", "b", "c"])
    with pytest.raises(DatasetError) as refusal:
        export_dataset([open_dataset(v2), open_dataset(other)], tmp_path / "unlike")
    for difference in (
        "It was recorded at 20 steps a second.",
        f"It lacks {WRIST},",
        "Its action has the dimensions a, b, c, but shoulder, elbow, gripper in 5 other episodes.",
    ):
        assert f"Episodes 0–4 of other: {difference}" in str(refusal.value)
