"""RLDS: finding episodes, every feature kind, and what goes wrong."""

import io
import json
import tarfile
import zlib

import numpy as np
import pytest

import loaders.formats
from episode_browser import DatasetError, open_dataset

from ...support import rlds as make
from ...support.checks import said
from ...support.lerobot import LFS_POINTER, cut, png
from ...support.rlds import image, sequence, tensor
from ...support.sources import CountingFolder
from ...support.stamps import read_stamp

LENGTHS = [length for shard in make.SHARDS for length in shard]


@pytest.fixture
def robot(tmp_path):
    return make.write_robot(tmp_path / "robot/1.0.0")


def assert_is_episode(episode, number):
    assert episode.signals["action"].values.tolist() == [[number, step] for step in range(len(episode))]
    assert read_stamp(episode.cameras["observation/image"][-1]) == (number, len(episode) - 1)


def edit_info(folder, change):
    info = json.loads((folder / "dataset_info.json").read_text())
    change(info)
    (folder / "dataset_info.json").write_text(json.dumps(info))


def read_one(tmp_path, feature, values, name="x"):
    """An episode of two steps with one feature under test."""
    steps = {name: feature, "is_first": tensor("bool"), "is_last": tensor("bool")}
    stored = {f"steps/{name}{suffix}": value for suffix, value in values.items()}
    stored |= {"steps/is_first": [True, False], "steps/is_last": [False, True]}
    return open_dataset(make.write_dataset(tmp_path, steps, [[stored]]))[0]


def test_episodes_are_in_storage_order(robot):
    dataset = open_dataset(robot)
    assert (dataset.format, len(dataset), dataset.splits) == ("rlds", 6, ["train"])
    for number in 5, 0, 3, 2, 4, 1:
        episode = dataset[number]
        assert_is_episode(episode, number)
        assert (len(episode), episode.task, episode.fps, episode.warnings) == (
            LENGTHS[number],
            f"task {number}",
            None,
            [],
        )


def test_opening_touches_no_shard_and_an_episode_one_record(robot):
    source = CountingFolder(robot)
    dataset = loaders.formats.open_dataset(source)
    assert set(source.bytes_read) == {"dataset_info.json", "features.json"}
    source.bytes_read.clear()
    dataset[5]
    record = len(make.encode(make.robot_episode(5, 3)))
    assert source.bytes_read == {"robot-train.tfrecord-00002-of-00003": 3 * 12 + record + 4}


def test_configs_versions_and_split_names(tmp_path):
    for config, version, first in ("easy", "1.9.0", 10), ("easy", "1.10.0", 20), ("hard", "1.0.0", 30):
        make.write_robot(tmp_path / "robot" / config / version, first, split="checkpoint_00", configName=config)
    dataset = open_dataset(tmp_path)
    assert (dataset.subsets, dataset.subset, dataset.split) == (["easy", "hard"], "easy", "checkpoint_00")
    assert_is_episode(dataset[0], 20)
    assert_is_episode(open_dataset(dataset.location, subset="hard")[0], 30)
    assert_is_episode(open_dataset(tmp_path / "robot/easy/1.9.0/features.json")[0], 10)
    (tmp_path / "robot/easy/2.0.0").mkdir()
    with pytest.raises(DatasetError, match=r"2\.0\.0: there is no dataset_info"):
        open_dataset(tmp_path / "robot/easy/2.0.0")
    (tmp_path / "robot/.config").mkdir()
    (tmp_path / "robot/.config/metadata.json").write_text('{"default_config_name": "hard"}')
    assert open_dataset(tmp_path).subset == "hard"


def test_a_folder_of_datasets_is_not_taken_for_configs(tmp_path):
    for name in "bridge", "kuka":
        make.write_robot(tmp_path / name / "0.1.0")
    with pytest.raises(DatasetError, match="2 datasets"):
        open_dataset(tmp_path)


def test_shard_names_follow_the_template(robot):
    (robot / "train").mkdir()
    make.shard_path(robot, 1).rename(robot / "train/robot.00001")
    edit_info(robot, lambda info: info["splits"][0].update(filepathTemplate="{SPLIT}/{DATASET}.{SHARD_INDEX}"))
    assert_is_episode(open_dataset(robot)[2], 2)
    edit_info(robot, lambda info: info["splits"][0].update(filepathTemplate="../{SHARD_INDEX}"))
    with pytest.raises(DatasetError, match="outside the dataset"):
        open_dataset(robot)[2]


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[at] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("damage", "message", "lost"),
    [
        (lambda path: path.unlink(), "missing", [3, 4, 5]),
        (lambda path: path.write_text(LFS_POINTER), "LFS", [3, 4, 5]),
        (lambda path: cut(path, -10), "truncated", [5]),
        (lambda path: flip(path, 100), "record 0 fails its checksum", [3]),
        (lambda path: flip(path, 2), "header of record 0", [3, 4, 5]),
    ],
)
def test_a_bad_shard_fails_only_its_own_episodes(robot, damage, message, lost):
    damage(make.shard_path(robot, 2))
    dataset = open_dataset(robot)
    for number in range(6):
        if number not in lost:
            assert_is_episode(dataset[number], number)
            continue
        with pytest.raises(DatasetError, match=f"tfrecord-00002-of-00003: .*{message}"):
            dataset[number]


def test_other_containers_are_refused_by_name(robot, tmp_path):
    edit_info(robot, lambda info: info.update(fileFormat="array_record"))
    assert len(open_dataset(robot)) == 6  # the TFRecord copy lies beside them
    for shard in robot.glob("*.tfrecord*"):
        shard.unlink()
    with pytest.raises(DatasetError, match=r"array_record.*gs://gresearch/robotics"):
        open_dataset(robot)
    (tmp_path / "mirror/kuka").mkdir(parents=True)
    with tarfile.open(tmp_path / "mirror/kuka/kuka_00000.tar", "w") as archive:
        archive.addfile(tarfile.TarInfo("sample_000000000000.data.pickle"), io.BytesIO())
    with pytest.raises(DatasetError, match=r"pickles.*gs://gresearch/robotics"):
        open_dataset(tmp_path / "mirror")


@pytest.mark.parametrize(
    ("feature", "stored", "expected"),
    [
        (tensor("int32", 2), [[-1, 300], [-70000, 0]], [[-1, 300], [-70000, 0]]),
        (tensor("uint64"), [-1, 5], [2**64 - 1, 5]),
        (tensor("uint8", 2), [[0, 255], [128, 127]], [[0, 255], [128, 127]]),
        (tensor("float16", 1, encoding="bytes"), [b"\x00\x3c", b"\x00\xc0"], [[1.0], [-2.0]]),
        (tensor("float64", encoding="zlib"), [zlib.compress(np.float64(x).tobytes()) for x in (0.1, 7)], [0.1, 7.0]),
        ({"boundingBox": {}}, [[0.0, 0.25, 0.5, 1.0]] * 2, [[0, 0.25, 0.5, 1]] * 2),
        (tensor("int64", 2, kind="audio"), [[1, -2], [3, 4]], [[1, -2], [3, 4]]),
    ],
)
def test_tensor_encodings(tmp_path, feature, stored, expected):
    assert read_one(tmp_path, feature, {"": stored}).signals["x"].values.tolist() == expected


def test_ragged_nesting(tmp_path):
    values = {"/ragged_flat_values": list("abcd"), "/ragged_row_lengths_0": [1, 2], "/ragged_row_lengths_1": [3, 0, 1]}
    episode = read_one(tmp_path, sequence(sequence({"text": {}})), values, "a/b c")
    assert list(episode.extras["a/b c"]) == [[["a", "b", "c"]], [[], ["d"]]]


def test_shapes_that_vary(tmp_path):
    values = {"/shape": [1, 2, 3, 1], "/value": [bytes([1, 2]), bytes([3, 4, 5])]}
    episode = read_one(tmp_path, tensor("uint8", -1, -1, encoding="bytes"), values)
    assert [item.tolist() for item in episode.extras["x"]] == [[[1, 2]], [[3], [4], [5]]]


def test_translations(tmp_path):
    episode = read_one(tmp_path, {"translation": {"languages": ["de"]}}, {"/de": ["eins", "zwei"]})
    assert episode.texts["x/de"] == ["eins", "zwei"]


def test_float_images_are_depth(tmp_path):
    depth = np.linspace(0.5, 3, 32 * 40, dtype="<f4").reshape(32, 40, 1)
    camera = read_one(tmp_path, image(32, 40, 1, dtype="float32"), {"": [png(depth.view(np.uint8))] * 2}).cameras["x"]
    np.testing.assert_array_equal(camera[1], depth[..., 0])
    assert camera.kind == "depth"


def test_class_labels_and_encoded_instructions(tmp_path):
    (tmp_path / "steps-a.b.labels.txt").write_text("reach\r\nlift\r\n")
    assert read_one(tmp_path, {"classLabel": {}}, {"": [1, 0]}, "a/b").signals["a/b"].categories == ["reach", "lift"]
    codes = [list("blé".encode().ljust(8, b"\0"))] * 2
    assert read_one(tmp_path, tensor("int32", 8), {"": codes}, "instruction").task == "blé"


@pytest.mark.parametrize(
    ("feature", "values", "message"),
    [
        (tensor("float32", 3), {"": [1.0] * 5}, "do not fill"),
        (tensor("float32"), {"": [1.0] * 3}, "3 entries for 2 steps"),
        (tensor("float32"), {"": [1, 2]}, "holds integers"),
        (tensor("float32"), {}, "has no steps/x"),
        (tensor("uint8"), {"": [1, 256]}, "does not fit"),
        (tensor("uint8", 4, encoding="zlib"), {"": [zlib.compress(bytes(10**7))] * 2}, "more than 4 bytes"),
        (sequence(tensor("int64")), {"/ragged_flat_values": [1], "/ragged_row_lengths_0": [2**62, 1]}, "do not add up"),
        ({"hologram": {}}, {"": [1, 2]}, "not one that TFDS defines"),
    ],
)
def test_one_bad_field_leaves_the_others(tmp_path, feature, values, message):
    episode = read_one(tmp_path, feature, values)
    assert list(episode.signals) == ["is_first", "is_last"]
    assert said(episode.warnings, "x cannot be read", message)


def test_the_legacy_schema(robot):
    def old(kind, content):
        return {"type": f"tensorflow_datasets.core.features.x.{kind}", "content": content}

    picture = old("Image", {"shape": [None, None, 3], "dtype": "uint8", "encoding_format": "png"})
    action = old("Tensor", json.dumps(tensor("float32", 2)["tensor"])) | {"proto_cls": "TensorFeature"}
    steps = old("FeaturesDict", {"action": action, "observation": old("FeaturesDict", {"image": picture})})
    schema = old("FeaturesDict", {"steps": old("Dataset", {"feature": steps, "length": None})})
    (robot / "features.json").write_text(json.dumps(schema))
    episode = open_dataset(robot)[4]
    assert_is_episode(episode, 4)
    assert said(episode.warnings, "features.json lacks", "steps/reward")


def test_a_tfds_dataset_without_steps(robot):
    (robot / "features.json").write_text(json.dumps(make.group({"label": {"classLabel": {}}})))
    with pytest.raises(DatasetError, match=r"not RLDS.*label"):
        open_dataset(robot)


def test_vima_keeps_ids_and_colours_them(tmp_path):
    episode = open_dataset(make.write_vima(tmp_path))[0]
    mask = episode.cameras["observation/segmentation"]
    assert (mask[1][30, [10, 45, 80]].tolist(), episode.success) == ([5, 1, 6], False)
    overlay, view = mask.variants["overlay"][1], episode.cameras["observation/image"][1]
    np.testing.assert_array_equal(overlay[45:], view[45:])
    assert len({tuple(overlay[y, x]) for y, x in [(30, 10), (30, 80), (2, 45), (30, 45)]}) == 4
