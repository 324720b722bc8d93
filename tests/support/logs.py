"""Writes logs with each format's own library. Frames are stamped, and the joint `clock` holds its message's time."""

import base64
import json
import sqlite3
from contextlib import closing
from functools import cache

import av
import numpy as np
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from .lerobot import png
from .stamps import SIZE, stamp

START = 1_700_000_000 * 10**9
FRONT, WRIST, JOINTS, COMMANDS = (
    "/front/image_raw",
    "/wrist/image/compressed",
    "/joint_states",
    "/leader/joint_commands",
)
NAMES = ["pan", "lift", "clock"]
KINDS = ("mcap", "ros1", "ros1-bz2", "sqlite", "sqlite-bare")
STORES = {False: get_typestore(Stores.ROS2_JAZZY), True: get_typestore(Stores.ROS1_NOETIC)}


def times(rate, first, seconds=2):
    """In seconds, with a jitter of up to a tenth of a period."""
    regular = np.arange(first, seconds, 1 / rate)
    return (regular + np.random.default_rng(rate).uniform(0, 0.1 / rate, len(regular))).round(6)


FRONT_TIMES, WRIST_TIMES, JOINT_TIMES, COMMAND_TIMES = times(20, 0.01), times(7, 0.2), times(100, 0), times(50, 0.13)


def joints_at(seconds, lead=0):
    return [np.sin(3 * (seconds + lead)), np.cos(2 * (seconds + lead)), seconds]


def raw(pixels, encoding, padding=0):
    rows = np.pad(np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)))
    shape = {"height": pixels.shape[0], "width": pixels.shape[1], "step": rows.shape[1]}
    return "Image", {
        "encoding": encoding,
        "data": rows.ravel(),
        "is_bigendian": int(pixels.dtype.byteorder == ">"),
        **shape,
    }


def compressed(data, kind="png"):
    return "CompressedImage", {"format": kind, "data": np.frombuffer(data, np.uint8)}


def joint_state(names, positions):
    return "JointState", {
        "name": list(names),
        "position": np.array(positions, float),
        "velocity": np.zeros(0),
        "effort": np.zeros(0),
    }


def events(episode=0):
    """Each is a time, a topic, a type and its fields. Every other joint state lists its joints backwards."""
    found = [(at, FRONT, *raw(stamp(episode, step), "bgr8", 4)) for step, at in enumerate(FRONT_TIMES)]
    found += [(at, WRIST, *compressed(png(stamp(episode, number)))) for number, at in enumerate(WRIST_TIMES)]
    for number, at in enumerate(JOINT_TIMES):
        order = slice(None, None, -1 if number % 2 else 1)
        found.append((at, JOINTS, *joint_state(NAMES[order], [*joints_at(at + episode)[:2], at][order])))
    found += [(at, COMMANDS, *joint_state(NAMES, [*joints_at(at + episode, 0.1)[:2], at])) for at in COMMAND_TIMES]
    return sorted(found, key=lambda event: event[0])


def nanoseconds(seconds):
    return START + round(seconds * 1e9)


def serialised(kind, fields, stamp_ns=1_690_000_000 * 10**9, *, is_ros1=False):
    """Unless it is given, its header's stamp is months before any log time."""
    store = STORES[is_ros1]
    stamped = {"stamp": store.types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, 10**9)), "frame_id": "base"}
    header = store.types["std_msgs/msg/Header"](**stamped, **({"seq": 0} if is_ros1 else {}))
    name = f"sensor_msgs/msg/{kind}"
    return name, (store.serialize_ros1 if is_ros1 else store.serialize_cdr)(store.types[name](header, **fields), name)


def write_log(path, kind="mcap", messages=None, **options):
    """`path` lacks its suffix. Returns what to open."""
    messages = events() if messages is None else messages
    path.parent.mkdir(parents=True, exist_ok=True)
    if kind == "mcap":
        return write_mcap(path.with_suffix(".mcap"), map(_in_cdr, messages), **options)
    if is_ros1 := kind.startswith("ros1"):
        writer = rosbag1.Writer(path := path.with_suffix(".bag"))
        writer.chunk_threshold = 60_000
        if kind == "ros1-bz2":
            writer.set_compression(writer.CompressionFormat.BZ2)
    else:
        writer = rosbag2.Writer(path, version=9)
    connections = {}
    with writer:
        for at, topic, *content in messages:
            name, data = serialised(*content, is_ros1=is_ros1)
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, name, typestore=STORES[is_ros1])
            writer.write(connections[topic], nanoseconds(at), data)
    if kind == "sqlite-bare":
        with closing(sqlite3.connect(next(path.glob("*.db3")))) as database:
            database.executescript("DROP TABLE message_definitions")
    return path


@cache
def _schema_of(name):
    return name, "ros2msg", STORES[False].generate_msgdef(name, ros_version=2)[0].encode()


def _in_cdr(event):
    at, topic, *content = event
    name, data = serialised(*content)
    return at, topic, _schema_of(name), "cdr", bytes(data)


def in_json(at, topic, message, kind="Thing"):
    return at, topic, (kind, "jsonschema", b"{}"), "json", json.dumps(message).encode()


def write_mcap(path, messages, compression=CompressionType.ZSTD, chunk_size=60_000, **options):
    with path.open("wb") as file:
        writer, channels = McapWriter(file, chunk_size, compression, **options), {}
        writer.start()
        for at, topic, schema, encoding, data in messages:
            if topic not in channels:
                channels[topic] = writer.register_channel(topic, encoding, writer.register_schema(*schema))
            writer.add_message(channels[topic], nanoseconds(at), data, nanoseconds(at))
        writer.finish()
    return path


def h264_messages(count, topic="/video"):
    """As Foxglove's CompressedVideo in JSON, with a keyframe every ten."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.framerate = *SIZE, "yuv420p", 20
    encoder.options = {"g": "10", "bf": "0", "sc_threshold": "0"}
    frames = [av.VideoFrame.from_ndarray(stamp(0, step), "rgb24") for step in range(count)]
    for step, frame in enumerate(frames):
        frame.pts = step
    packets = [packet for frame in [*frames, None] for packet in encoder.encode(frame)]
    contents = ({"format": "h264", "data": base64.b64encode(bytes(packet)).decode()} for packet in packets)
    return [in_json(step / 20, topic, each, "foxglove.CompressedVideo") for step, each in enumerate(contents)]


def latest(sent, at):
    """The number of the last message at or before that time, found the slow way."""
    return max((number for number, time in enumerate(sent) if time <= at), default=None)
