"""Writes RLDS datasets as TFDS does, with Google's own protobuf library as the encoder."""

import json
import struct

import google_crc32c
import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from .lerobot import png
from .stamps import stamp

SHARDS = ([3, 1], [4], [2, 5, 3])  # the lengths of the episodes in each


def _example_class(packed):
    """tf.train.Example. Its map of features is, on the wire, a list of entries."""
    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="example.proto")
    messages = {
        "Bytes": [("value", kinds.TYPE_BYTES, True)],
        "Floats": [("value", kinds.TYPE_FLOAT, True)],
        "Integers": [("value", kinds.TYPE_INT64, True)],
        "Feature": [("bytes", "Bytes", False), ("floats", "Floats", False), ("integers", "Integers", False)],
        "Entry": [("key", kinds.TYPE_STRING, False), ("value", "Feature", False)],
        "Features": [("feature", "Entry", True)],
        "Example": [("features", "Features", False)],
    }
    for name, fields in messages.items():
        message = file.message_type.add(name=name)
        for number, (field_name, kind, repeated) in enumerate(fields, 1):
            typed = {"type": kinds.TYPE_MESSAGE, "type_name": kind} if isinstance(kind, str) else {"type": kind}
            label = kinds.LABEL_REPEATED if repeated else kinds.LABEL_OPTIONAL
            field = message.field.add(name=field_name, number=number, label=label, **typed)
            if name in ("Floats", "Integers"):
                field.options.packed = packed
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Example"))


EXAMPLES = {packed: _example_class(packed) for packed in (True, False)}


def encode(values, packed=True):
    """Each value is a list of bytes or strings, or anything that NumPy can flatten."""
    example = EXAMPLES[packed]()
    for key, stored in values.items():
        feature = example.features.feature.add(key=key).value
        if isinstance(stored, list) and all(isinstance(item, bytes | str) for item in stored):
            feature.bytes.value.extend(item.encode() if isinstance(item, str) else item for item in stored)
        elif (array := np.ravel(stored)).dtype.kind == "f":
            feature.floats.value.extend(array.tolist())
        else:
            feature.integers.value.extend(array.astype(np.int64).tolist())
    return example.SerializeToString()


def _checksum(data):
    crc = google_crc32c.value(data)
    return struct.pack("<I", (crc // 2**15 + crc % 2**15 * 2**17 + 0xA282EAD8) % 2**32)


def framed(payload, length=None):
    header = struct.pack("<Q", len(payload) if length is None else length)
    return header + _checksum(header) + payload + _checksum(payload)


def tensor(dtype, *shape, kind="tensor", **more):
    return {kind: {"dtype": dtype, "shape": {"dimensions": list(map(str, shape))}, **more}}


def image(*shape, dtype="uint8"):
    return tensor(dtype, *shape, kind="image")


def group(children):
    return {"featuresDict": {"features": children}}


def sequence(feature):
    return {"sequence": {"feature": feature, "length": "-1"}}


def shard_path(folder, index, count=3, split="train"):
    return folder / f"robot-{split}.tfrecord-{index:05d}-of-{count:05d}"


def write_dataset(folder, steps, shards, metadata=None, split="train", **info):
    """`steps` and `metadata` are schemas; `shards` holds a list of stored values for each episode."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "features.json").write_text(json.dumps(group({"steps": sequence(group(steps)), **(metadata or {})})))
    splits = [{"name": split, "shardLengths": [str(len(shard)) for shard in shards]}]
    (folder / "dataset_info.json").write_text(json.dumps({"name": "robot", "splits": splits, **info}))
    for index, shard in enumerate(shards):
        shard_path(folder, index, len(shards), split).write_bytes(b"".join(framed(encode(values)) for values in shard))
    return folder


ROBOT_STEPS = {
    "action": tensor("float32", 2) | {"description": "Hand motion, in metres."},
    "reward": tensor("float32"),
    "is_first": tensor("bool"),
    "language_instruction": {"text": {}},
    "observation": group({"image": image(64, 96, 3)}),
}


def robot_episode(episode, length):
    return {
        "steps/action": [[float(episode), float(step)] for step in range(length)],
        "steps/reward": np.ones(length),
        "steps/is_first": np.arange(length) == 0,
        "steps/language_instruction": [f"task {episode}"] * length,
        "steps/observation/image": [png(stamp(episode, step)) for step in range(length)],
    }


def write_robot(folder, first=0, **more):
    numbers = iter(range(first, first + 99))
    shards = [[robot_episode(next(numbers), length) for length in shard] for shard in SHARDS]
    return write_dataset(folder, ROBOT_STEPS, shards, **more)


def write_vima(folder, half_width=0.5):
    """One episode of two steps. The prompt's assets are red and green squares, stored in the other order."""
    assets = np.full((2, 2, 64, 96, 3), 255, np.uint8)
    assets[:, :, 20:40, 30:50] = np.array([[0, 200, 0], [200, 0, 0]])[:, None, None]
    mask = np.ones((2, 64, 96), np.uint8)
    mask[:, 20:40, :30], mask[:, 20:40, 60:], mask[:, :8] = 5, 6, 2
    listed = {"key_name": ["base", "moved"] * 2, "asset_type": ["object"] * 4, "image": assets}
    listed["segmentation"] = np.where(assets[..., 2] == 0, 0, 255)
    objects = {"segm_id": [5, 6] * 2, "obj_name": ["bowl", "block"] * 2, "texture_name": ["green", "red"] * 2}
    values = {
        "steps/multimodal_instruction": ["Put {moved} into {base}, then {moved} beside {unknown}."] * 2,
        "steps/observation/image": np.stack([stamp(0, 0), stamp(0, 1)]),
        "steps/observation/segmentation": mask,
        "steps/action/pose0_position": [[0.5, 0.25, 0.0], [0.5, 0.75, 0.0]],
        "steps/action/pose1_position": [[0.375, 0.0, 0.0]] * 2,
        "episode_metadata/action_bounds/low": [0.25, -half_width, 0.0],
        "episode_metadata/action_bounds/high": [0.75, half_width, 0.25],
        "episode_metadata/robot_components_seg_ids": [2, 3],
        "episode_metadata/success": [False],
    } | {f"steps/action/pose{pose}_rotation": [[0.0, 0.0, 0.0, 1.0]] * 2 for pose in (0, 1)}
    for prefix, columns in ("multimodal_instruction_assets", listed), ("observation/segmentation_obj_info", objects):
        for name, flat in columns.items():
            values |= {
                f"steps/{prefix}/{name}/ragged_flat_values": flat,
                f"steps/{prefix}/{name}/ragged_row_lengths_0": [2, 2],
            }
    text, views = tensor("string"), {"image": tensor("uint8", 64, 96, 3), "segmentation": tensor("uint8", 64, 96)}
    info = group({"segm_id": sequence(tensor("int64")), "obj_name": sequence(text), "texture_name": sequence(text)})
    poses = {
        f"pose{pose}_{part}": tensor("float32", width)
        for pose in (0, 1)
        for part, width in (("position", 3), ("rotation", 4))
    }
    steps = {
        "multimodal_instruction": text,
        "multimodal_instruction_assets": sequence(group({"key_name": text, "asset_type": text, **views})),
        "observation": group({"segmentation_obj_info": info, **views}),
        "action": group(poses),
    }
    bounds = group(dict.fromkeys(["low", "high"], tensor("float32", 3)))
    metadata = {
        "action_bounds": bounds,
        "robot_components_seg_ids": sequence(tensor("int64")),
        "success": tensor("bool"),
    }
    return write_dataset(folder, steps, [[values]], {"episode_metadata": group(metadata)})
