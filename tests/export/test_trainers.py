"""What LeRobot, openpi and GR00T make of an export. The rules are those of their own source code."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from episode_browser import DatasetError, export_dataset, open_dataset
from loaders.model.signals import Role, Signal
from loaders.readers import ArrayCamera, EncodedCamera

from ..support import lerobot as make
from ..support.exports import Exported, reviews_file, wave
from ..support.stamps import stamp, write_video
from ..support.training import printed_command
from ..support.uneven import Given, moving

TOP = "observation.images.top"
STEPS = np.arange(12)


def test_flags_of_the_ends_follow_a_trim_and_lost_outcomes_are_named(tmp_path):
    flags = {
        "is_first": STEPS == 0,
        "is_last": STEPS == 11,
        "dones": (STEPS >= 10).astype("i8"),
        "truncated": STEPS < 0,
    }
    flags |= {"success": STEPS >= 9, "grasp_done": STEPS == 11}
    more = {name: Signal(values, Role.FLAG) for name, values in flags.items()}
    source = Given([moving(at, **more, reward=Signal((STEPS == 10) * 1.0, Role.REWARD)) for at in range(2)])
    reviews = reviews_file(tmp_path, {"episode": 0, "trim": [2, 6]}, {"episode": 1, "trim": [0, 10]})
    exported = Exported(export_dataset(source, tmp_path / "out", reviews=reviews))
    assert {name: np.flatnonzero(exported.column(name, 0)).tolist() for name in [*flags, "next.reward"]} == {
        "is_first": [0],
        "is_last": [4],
        "dones": [4],
        **{name: [] for name in ("truncated", "success", "grasp_done", "next.reward")},
    }
    assert {note.split()[0]: note.rpartition(" in ")[2] for note in exported.origin["notes"]} == {
        "success": "episode 0.",
        "reward": "episode 0.",
        "grasp_done": "episodes 0–1.",
    }


SEGMENTS = [{"first": 2, "last": 4, "label": "reach"}, {"first": 7, "last": 9, "label": "pour"}]


@pytest.mark.parametrize("task", ["Make tea", None])
def test_no_step_gets_an_empty_or_a_finished_subtask(tmp_path, task):
    source, reviews = Given([{"signals": moving(0), "task": task}]), {"episode": 0, "segments": SEGMENTS}
    exported = Exported(out := export_dataset(source, tmp_path / "out", reviews=reviews_file(tmp_path, reviews)))
    active = []
    for row in exported.rows:
        assert all(entry["content"] for entry in row["language_persistent"])
        begun = [entry["content"] for entry in row["language_persistent"] if entry["timestamp"] <= row["timestamp"]]
        active.append(begun[-1] if begun else None)
    assert active == [None] * 2 + ["reach"] * 3 + [task] * 2 + ["pour"] * 3 + [task] * 2
    assert [vars(segment) for segment in open_dataset(out)[0].segments] == SEGMENTS


def test_segments_keep_their_labels_where_the_task_was_edited(tmp_path):
    reviews = reviews_file(tmp_path, {"episode": 0, "task": "Make tea", "segments": SEGMENTS})
    exported = Exported(export_dataset(Given([moving(0)]), tmp_path / "out", reviews=reviews, by_segment=True))
    assert [each["tasks"] for each in exported.episodes] == [["reach"], ["pour"]]
    assert [each["whole_task"] for each in exported.origin["episodes"]] == ["Make tea"] * 2


def test_groot_finds_statistics_by_dimension_parts_and_video_files(tmp_path):
    signals = {"action": Signal(wave(12, 3), Role.ACTION)}
    signals |= {f"obs/{name}": Signal(wave(12, width, width), Role.STATE) for name, width in (("arm", 5), ("hand", 2))}
    cameras = {"top": EncodedCamera([make.png(stamp(0, step)) for step in range(12)], "file", "top")}
    source = Given([{"signals": signals, "cameras": cameras}])
    exported = Exported(export_dataset(source, tmp_path / "out", format="lerobot-v2.1"))
    assert exported.json("modality") == {
        "action": {"action": {"start": 0, "end": 3}},
        "state": {"arm": {"start": 0, "end": 5}, "hand": {"start": 5, "end": 7}},
        "video": {"top": {"original_key": TOP}},
        "annotation": {"human.task_description": {"original_key": "task_index"}},
    }
    assert {len(values) for values in exported.stats["observation.state"].values()} == {7}
    assert exported.lines("episodes_stats")[0]["stats"]["action"]["count"] == [12]
    assert exported.every_stamp(TOP) == [(0, step) for step in range(12)]


def test_the_plan_says_that_groots_default_decoder_cannot_read_av1(tmp_path):
    root = make.write_v2(tmp_path / "source", [12], [make.FRONT])
    write_video(make.v2_video(root, 0), [stamp(0, step) for step in range(12)], codec="libsvtav1")
    for reencode in False, True:
        out = export_dataset(open_dataset(root), tmp_path / f"{reencode}", format="lerobot-v2.1", reencode=reencode)
        assert any("torchvision_av" in note for note in Exported(out).origin["notes"]) != reencode


def test_an_episode_whose_timestamps_openpi_would_refuse(tmp_path):
    source = Given([moving(0, 30 * 1030)], fps=30)
    with pytest.raises(DatasetError, match=r"Episode 0: It lasts over 1,024 s.*openpi"):
        export_dataset(source, tmp_path / "out", format="lerobot-v2.1")
    reviews = reviews_file(tmp_path, {"episode": 0, "trim": [0, 30 * 1024 - 1]})
    exported = Exported(export_dataset(source, tmp_path / "out", format="lerobot-v2.1", reviews=reviews))
    assert np.abs(np.diff(np.float32(exported.column("timestamp"))) - 1 / 30).max() <= 1e-4


def training(signals, channels=3):
    cameras = {"top": ArrayCamera(np.zeros((12, 32, 32, channels), np.uint8))} if channels else {}
    source = Given([{"signals": {name: each for name, each in signals.items() if each}, "cameras": cameras}])
    return printed_command(source, {})


def test_a_training_command_is_printed_only_if_it_runs():
    scene = {"observation.environment_state": Signal(wave(12, 4, 7), Role.STATE)}
    whole_numbers = moving(0, action=Signal(np.stack([STEPS % 4, STEPS % 3], axis=1), Role.ACTION))
    for command in training(moving(0)), training(moving(0) | scene, channels=0), training(whole_numbers, channels=1):
        assert command.text.startswith("lerobot-train --dataset.repo_id=local/out --dataset.root=/data/out")
    for command, cause in [
        (training(moving(0), channels=0), "needs a camera or observation.environment_state"),
        (training(moving(0) | {"observation.state": None}), "there is no observation.state"),
        (training(moving(0, action=None)), "there is no action"),
        (training(moving(0, action=Signal(STEPS % 4, Role.ACTION))), "several values as action"),
    ]:
        assert (command.text, cause in command.caution) == ("", True)


def image_file(kind):
    """The file, and the picture that it shows."""
    shown = np.zeros((40, 64, 3), np.uint8)
    shown[:16, :32], shown[16:, 32:] = (255, 0, 0), (0, 0, 255)
    image, file = Image.fromarray(shown), io.BytesIO()
    if kind == "palette":
        image.quantize(4).save(file, "PNG")
    elif kind == "RGBA":
        image.convert("RGBA").save(file, "PNG")
    else:
        (exif := Image.Exif())[0x0112] = kind
        turn = {3: Image.Transpose.ROTATE_180, 6: Image.Transpose.ROTATE_90}[kind]
        image.transpose(turn).save(file, "JPEG", exif=exif, quality=100, subsampling=0)
    return file.getvalue(), shown


@pytest.mark.parametrize("kind", ["palette", "RGBA", 3, 6])
def test_every_reader_gets_the_picture_that_is_shown_and_declared(tmp_path, kind):
    file, shown = image_file(kind)
    source = Given([{"signals": moving(0), "cameras": {"top": EncodedCamera([file] * 12, "file", "top")}}])
    exported = Exported(export_dataset(source, tmp_path / "out"))
    assert exported.info["features"][TOP]["shape"] == [40, 64, 3]
    image = Image.open(io.BytesIO(exported.column(TOP)[3]["bytes"]))
    for seen in image, ImageOps.exif_transpose(image):
        np.testing.assert_allclose(np.asarray(seen, int), shown, atol=4)


def test_a_grey_video_that_is_declared_no_depth_map_is_not_exported_as_one(tmp_path):
    name = "observation.images.depth"
    root = make.write_v2(tmp_path / "source", [6], [name])
    write_video(
        make.v2_video(root, 0, name), [stamp(0, step)[..., 0] for step in range(6)], codec="png", pix_fmt="gray"
    )
    make.edit_feature(root, name, info={"is_depth_map": False})
    exported = Exported(export_dataset(open_dataset(root), tmp_path / "out"))
    assert not any(feature.get("info", {}).get("video.is_depth_map") for feature in exported.info["features"].values())
