"""MCAP files and ROS bags."""

import io
import struct

import numpy as np
import pytest
from google.protobuf import descriptor_pb2, timestamp_pb2
from mcap.writer import CompressionType, IndexType
from PIL import Image

from episode_browser import DatasetError, open_dataset
from loaders.formats.logs import cache
from loaders.formats.logs import dataset as log_dataset
from loaders.model.signals import Role
from loaders.sources.memory_cache import clear_caches

from ...support import logs
from ...support.logs import (
    COMMANDS,
    FRONT,
    FRONT_TIMES,
    JOINT_TIMES,
    JOINTS,
    WRIST,
    in_json,
    latest,
    write_log,
    write_mcap,
)
from ...support.stamps import read_stamp

POSITION, COMMAND = f"{JOINTS}/position", f"{COMMANDS}/position"


def assert_in_step(episode, number=0):
    """Every channel gives its latest message, at every step."""
    assert list(episode.cameras) == [FRONT, WRIST]
    for step in [*range(len(episode)), 17, 3]:
        now = FRONT_TIMES[step]
        assert read_stamp(episode.cameras[FRONT][step]) == (number, step)
        if (wrist := latest(logs.WRIST_TIMES, now)) is None:
            with pytest.raises(DatasetError, match="no picture by step"):
                episode.cameras[WRIST][step]
        else:
            assert read_stamp(episode.cameras[WRIST][step]) == (number, wrist)
        sent = JOINT_TIMES[latest(JOINT_TIMES, now)]
        assert episode.signals[POSITION].values[step].tolist() == [*logs.joints_at(sent + number)[:2], sent]
    assert np.allclose(episode.times, FRONT_TIMES[: len(episode)] - FRONT_TIMES[0])


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, {}) for kind in logs.KINDS),
        ("mcap", {"compression": CompressionType.LZ4}),
        ("mcap", {"use_chunking": False}),
        ("mcap", {"index_types": IndexType.CHUNK}),
        ("mcap", {"repeat_schemas": False, "repeat_channels": False}),
    ],
)
def test_every_container_gives_the_same_episode(tmp_path, kind, options):
    dataset = open_dataset(write_log(tmp_path / "take", kind, **options))
    episode = dataset[0]
    assert (len(dataset), len(episode), dataset.fps, episode.warnings) == (1, 40, 20, [])
    assert_in_step(episode)
    assert (episode.signals[POSITION].names, episode.signals[POSITION].role) == (logs.NAMES, Role.STATE)
    command = episode.signals[COMMAND]
    assert (command.role, np.isnan(command.values[:, 0]).tolist()) == (Role.ACTION, [True] * 3 + [False] * 37)
    assert np.allclose(episode.streams[POSITION].times + FRONT_TIMES[0], JOINT_TIMES)
    assert episode.streams[POSITION].values[:, 2].tolist() == JOINT_TIMES.tolist()
    assert "10,000,00" in episode.metadata["header stamps"]


def test_messages_that_were_written_topic_by_topic_are_still_aligned(tmp_path):
    assert_in_step(open_dataset(write_log(tmp_path / "a", "ros1", sorted(logs.events(), key=lambda each: each[1])))[0])


@pytest.mark.parametrize(
    ("kind", "options"), [("mcap", {}), ("mcap", {"compression": CompressionType.NONE}), ("ros1", {}), ("sqlite", {})]
)
def test_a_log_that_is_cut_off_opens_as_far_as_it_goes(tmp_path, kind, options):
    file = write_log(tmp_path / "take", kind, **options)
    file = next(file.glob("*.db3")) if file.is_dir() else file
    data = bytearray(file.read_bytes())
    if kind == "ros1":  # its recorder writes the index's place last
        start = data.index(b"index_pos=") + 10
        data[start : start + 8] = bytes(8)
    file.write_bytes(data[: len(data) * 6 // 10])
    episode = open_dataset(file)[0]
    assert 15 < len(episode) < 32
    assert_in_step(episode)
    assert "as after a crash" in episode.warnings[0] or "cut off" in episode.warnings[0]


def test_a_damaged_chunk_costs_its_own_steps_and_shifts_no_other(tmp_path):
    file = write_log(tmp_path / "take", compression=CompressionType.NONE)
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 255
    file.write_bytes(data)
    episode = open_dataset(file)[0]
    lost = np.isnan(episode.signals["time"].values)
    assert 0 < lost.sum() < 6
    assert "fails its checksum" in episode.warnings[0]
    assert [read_stamp(episode.cameras[FRONT][step])[1] for step in np.flatnonzero(~lost)] == np.flatnonzero(
        ~lost
    ).tolist()
    with pytest.raises(DatasetError, match="checksum"):
        episode.cameras[FRONT][int(lost.argmax())]


def test_takes_are_episodes_in_natural_order_and_a_split_bag_is_one(tmp_path):
    for number in 9, 10, 2:
        write_log(tmp_path / "takes" / f"take_{number}", "ros1", logs.events(number))
    (tmp_path / "takes/take_11.bag").write_bytes(b"no bag")
    dataset = open_dataset(tmp_path / "takes")
    assert dataset.episode_ids == [2, 9, 10, 11]
    assert_in_step(dataset.episode(10), 10)
    assert "neither MCAP nor a bag" in str(dataset.try_read(3)[1])

    for part, (start, stop) in enumerate([(0, 0.7), (0.7, 1.3), (1.3, 9)]):
        write_log(
            tmp_path / "split" / f"run_{part}", "ros1", [each for each in logs.events() if start <= each[0] < stop]
        )
    (episode,) = open_dataset(tmp_path / "split")
    assert len(episode) == 40
    assert_in_step(episode)


def test_the_layout_chooses_the_steps(tmp_path):
    file = write_log(tmp_path / "take")
    dataset = open_dataset(file, layout={"clock": JOINTS, "roles": {COMMAND: "other"}})
    episode = dataset[0]
    assert (len(episode), dataset.fps, episode.signals[COMMAND].role) == (200, 100, Role.OTHER)
    assert read_stamp(episode.cameras[FRONT][103])[1] == latest(FRONT_TIMES, JOINT_TIMES[103])
    with pytest.raises(DatasetError, match=f"not a channel of this log.*{JOINTS}"):
        open_dataset(file, layout={"clock": "/joints"})


def test_a_joint_that_a_message_lacks_keeps_its_last_value(tmp_path):
    messages = [(0.0, ["a", "b"], [1, 2]), (0.1, ["grip"], [9]), (0.2, ["b", "a"], [4, 3])]
    episode = open_dataset(
        write_log(tmp_path / "a", messages=[(at, JOINTS, *logs.joint_state(*rest)) for at, *rest in messages])
    )[0]
    assert np.array_equal(episode.signals[POSITION].values, [[1, 2, np.nan], [1, 2, 9], [3, 4, 9]], equal_nan=True)
    assert episode.warnings == []


DEPTH = np.arange(1, 1 + 32 * 48, dtype=np.uint16).reshape(32, 48)
RED = np.full((32, 48, 3), [200, 10, 30], np.uint8)


def png_of(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("message", "pixels", "unit"),
    [
        (logs.raw(RED[..., ::-1], "bgr8"), RED, None),
        (logs.raw(np.dstack([RED, RED[..., 0]]), "rgba8", 3), RED, None),
        (logs.raw(np.tile(np.uint8([[200, 10], [10, 30]]), (16, 24)), "bayer_rggb8"), RED, None),
        (logs.raw(DEPTH.astype(">u2"), "16UC1"), DEPTH, "mm"),
        (logs.raw(DEPTH.astype("f4"), "32FC1"), DEPTH, "m"),
        (logs.compressed(bytes(12) + png_of(DEPTH), "16UC1; compressedDepth png"), DEPTH, "mm"),
        (
            logs.compressed(struct.pack("<iff", 0, 100, -9) + png_of(DEPTH), "32FC1; compressedDepth"),
            100 / (DEPTH + 9),
            "m",
        ),
    ],
)
def test_pictures_keep_their_values(tmp_path, message, pixels, unit):
    camera = open_dataset(write_log(tmp_path / "a", messages=[(0, "/eye", *message)]))[0].cameras["/eye"]
    camera.info()
    assert np.allclose(camera[0], pixels)
    assert camera.unit == unit


def test_h264_is_exact_in_any_order_and_may_begin_between_keyframes(tmp_path):
    camera = open_dataset(write_mcap(tmp_path / "a.mcap", logs.h264_messages(45)[4:], chunk_size=2000))[0].cameras[
        "/video"
    ]
    for step in [6, 7, 8, 30, 29, 15, 16, 16, 40, 39, 6]:
        assert read_stamp(camera[step]) == (0, step + 4)
    assert camera.has_frames().tolist() == [False] * 6 + [True] * 35
    with pytest.raises(DatasetError, match="no picture by step 2"):
        camera[2]


def test_json_and_protobuf_are_read_beside_what_cannot_be(tmp_path):
    described = descriptor_pb2.FileDescriptorSet()
    timestamp_pb2.DESCRIPTOR.CopyToProto(described.file.add())
    stamp = ("google.protobuf.Timestamp", "protobuf", described.SerializeToString()), "protobuf"
    hostile = ("x/msg/A:\n import os", "ros2msg", b"int32 a"), "cdr"
    messages = []
    for step in range(4):
        frames = [{"child_frame_id": name, "at": {"x": step + shift, "y": 0}} for shift, name in enumerate("ab")]
        messages += [
            in_json(step, "/tf", {"transforms": frames[:: -1 if step % 2 else 1]}),
            in_json(step, "/instruction", {"data": "Wave"}),
            (step, "/tick", *stamp, timestamp_pb2.Timestamp(seconds=step, nanos=5 * 10**8).SerializeToString()),
            (step, "/flat", ("Scan", "flatbuffer", b"?"), "flatbuffer", b"?"),
            (step, "/odd", *hostile, bytes(8)),
        ]
    episode = open_dataset(write_mcap(tmp_path / "a.mcap", messages))[0]
    assert episode.signals["/tf/transforms/b/at"].values[:, 0].tolist() == [1, 2, 3, 4]
    assert episode.signals["/tick"].values.tolist() == [0.5, 1.5, 2.5, 3.5]
    assert (episode.task, episode.texts["/instruction"][3]) == ("Wave", "Wave")
    assert sorted(episode.metadata["not decoded"]) == ["/flat", "/odd"]


def test_a_large_log_shows_a_frame_from_its_index_and_is_read_only_once(web, tmp_path, monkeypatch):
    monkeypatch.setattr(log_dataset, "LARGE_REMOTE", 0)
    file = write_log(tmp_path / "take", compression=CompressionType.NONE, chunk_size=20_000)
    url = f"{web.url}/{file.relative_to(web.folder)}"
    episode = open_dataset(url)[0]
    assert read_stamp(episode.cameras[FRONT][25]) == (0, 25)
    assert web.sent() < file.stat().st_size / 5
    assert episode.share_read() == 0
    assert_in_step(episode)
    clear_caches()
    monkeypatch.setattr(cache, "read_tracks", None)
    again = open_dataset(url)[0]
    assert again.share_read is None
    assert (again.digest, again.metadata) == (episode.digest, dict(episode.metadata))


@pytest.mark.parametrize("kind", ["ros1", "sqlite"])
def test_bags_are_read_from_a_server(web, tmp_path, kind):
    assert_in_step(open_dataset(f"{web.url}/{write_log(tmp_path / 'take', kind).relative_to(web.folder)}")[0])
