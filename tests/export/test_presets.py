"""What the trainers' presets set, write and refuse. benchmarks/trainers.py runs the trainers themselves."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
import yaml

from episode_browser import DatasetError, export_dataset, open_dataset
from loaders.model.signals import Role, Signal
from loaders.readers import ArrayCamera

from ..support import lerobot as make
from ..support.exports import Exported, wave
from ..support.stamps import stamp, write_video
from ..support.training import printed_command
from ..support.uneven import Given, moving


def filmed(cameras=("top",), count=1, steps=16, task="Stack", **signals):
    frames = {name: ArrayCamera(np.zeros((steps, 32, 32, 3), np.uint8)) for name in cameras}
    return Given([{"signals": moving(at, steps, **signals), "cameras": frames, "task": task} for at in range(count)])


def training_file(out, name="settings.json"):
    return json.loads((out / "training" / name).read_text())


def test_groot_gets_h264_of_one_size_and_only_the_training_episodes(tmp_path):
    root = make.write_v2(tmp_path / "source", [16, 18, 17], [make.FRONT, make.WRIST])
    for episode, length in enumerate([16, 18, 17]):
        frames = [stamp(episode, step) for step in range(length)]
        write_video(make.v2_video(root, episode), frames, codec="libsvtav1")
        write_video(make.v2_video(root, episode, make.WRIST), [frame[:32, :32] for frame in frames])
    out = export_dataset(open_dataset(root), tmp_path / "out", recipe={"trainer": "gr00t", "validation": 0.3})
    exported = Exported(out)
    assert exported.is_v2
    assert exported.codecs(make.FRONT) == exported.codecs(make.WRIST) == {"h264"}
    assert exported.frames(0, make.WRIST)[0].shape == stamp(0, 0).shape
    assert [each["split"] for each in exported.origin["episodes"]] == ["train", "train", "validation"]
    assert (training_file(out)["training_episodes"], training_file(out)["held_out_episodes"]) == (2, 1)
    compile((out / "training/gr00t_modalities.py").read_text(), "", "exec")


def test_modality_follows_chosen_reordered_and_renamed_dimensions(tmp_path):
    root = make.write_v2(tmp_path / "source", [16], [make.FRONT, make.WRIST])
    parts = {"arm": {"start": 0, "end": 2, "rotation_type": "euler_angles_rpy"}, "hand": {"start": 2, "end": 3}}
    given = {"state": parts, "action": parts, "video": {"ego": {"original_key": make.FRONT}}}
    (root / "meta/modality.json").write_text(json.dumps(given))
    fields = {
        "action": ["action[2]", "action[0:2]"],
        "observation.state": ["observation.state[1]", "observation.state[2]", "observation.state[0]", "next.reward"],
        "observation.images.a.b": make.WRIST,
        "observation.images.head": make.FRONT,
    }
    out = export_dataset(open_dataset(root), tmp_path / "out", recipe={"trainer": "gr00t", "fields": fields})
    assert Exported(out).json("modality") == {
        "action": {"hand": {"start": 0, "end": 1}, "arm": {"start": 1, "end": 3, "rotation_type": "euler_angles_rpy"}},
        "state": {
            "arm": {"start": 0, "end": 1},
            "hand": {"start": 1, "end": 2},
            "arm_2": {"start": 2, "end": 3},
            "next_reward": {"start": 3, "end": 4},
        },
        "video": {
            "a_b": {"original_key": "observation.images.a.b"},
            "ego": {"original_key": "observation.images.head"},
        },
        "annotation": {"human.task_description": {"original_key": "task_index"}},
    }
    assert [training_file(out)[key] for key in ("action", "state", "video")] == [
        ["hand", "arm"],
        ["arm", "hand", "arm_2", "next_reward"],
        ["a_b", "ego"],
    ]


def test_openpi_gets_its_cameras_by_name_and_the_training_rows(tmp_path):
    source, recipe = filmed(["right_wrist", "left_wrist", "top"], count=4), {"trainer": "openpi", "validation": 0.25}
    out = export_dataset(source, tmp_path / "it's $(out)", recipe=recipe)
    places = {"base_0_rgb": "top", "left_wrist_0_rgb": "left_wrist", "right_wrist_0_rgb": "right_wrist"}
    cameras = {place: f"observation.images.{name}" for place, name in places.items()}
    assert training_file(out) == {"cameras": cameras, "action_width": 3, "training_rows": 48}
    words = shlex.split(printed_command(source, recipe, out).text)
    assert words[-4:] == [str(out / "training/with_openpi.py"), "scripts/train.py", "export", "--exp-name=it-s-out"]
    compile(Path(words[-4]).read_text(), "", "exec")


def test_act_gets_an_environment_where_there_is_no_camera(tmp_path):
    exported = Exported(export_dataset(filmed([]), tmp_path / "out", recipe={"trainer": "act"}))
    np.testing.assert_array_equal(exported.column("observation.environment_state"), wave(16, 3, 50))
    assert not (tmp_path / "out/training").exists()


def test_lerobot_never_trains_on_held_out_episodes(tmp_path):
    recipe = {"trainer": "act", "validation": 0.25}
    assert "--dataset.eval_split=0.2 " in printed_command(filmed([], count=8), recipe).text
    # LeRobot holds out an episode of every task, which here would be all of them.
    source = Given([{"signals": moving(at), "task": f"Task {at}"} for at in range(8)])
    out = export_dataset(source, tmp_path / "out: #1", recipe=recipe)
    options = dict(word.split("=") for word in shlex.split(printed_command(source, recipe, out).text)[1:])
    assert yaml.safe_load(options["--dataset.root"]) == str(out)
    assert "--dataset.eval_split" not in options
    assert json.loads(Path(options["--config_path"]).read_text()) == {"dataset": {"episodes": list(range(6))}}
    assert [each["split"] for each in Exported(out).origin["episodes"]] == ["train"] * 6 + ["validation"] * 2


VECTORS = {"action": "action", "observation.state": "observation.state"}


@pytest.mark.parametrize(
    ("trainer", "source", "recipe", "message"),
    [
        ("act", filmed(), {"format": "lerobot-v2.1"}, "takes only lerobot-v3.0. Leave the format out"),
        ("act", filmed(), {"fields": VECTORS | {"top": "top"}}, "Call it observation.images.top"),
        ("act", filmed(), {"fields": VECTORS}, "needs a camera or observation.environment_state"),
        ("openpi", filmed("abcd"), {}, "4 cameras. Leave out all but 3"),
        ("openpi", filmed(action=Signal(wave(16, 33), Role.ACTION)), {}, "33 dimensions. Choose at most 32"),
        ("openpi", filmed(task=None), {}, "prompt, and there is none for episode 0.*--task"),
        ("gr00t", filmed([]), {}, "needs a camera"),
        ("gr00t", filmed(steps=15), {}, "at least 16 steps"),
    ],
)
def test_refusals(tmp_path, trainer, source, recipe, message):
    with pytest.raises(DatasetError, match=message):
        export_dataset(source, tmp_path / "out", recipe=recipe | {"trainer": trainer})
