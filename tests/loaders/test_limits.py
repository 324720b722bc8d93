"""Small files that ask for far too much. Each is read in a process with little memory and time."""

import io
import json
import os
import re
import struct
import subprocess
import sys
import zlib

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from loaders import limits

from ..support import atari, rlds
from ..support import lerobot as make
from ..support.server import PROJECT
from ..support.stamps import write_video

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
GB = 2**30
CASES = []


def refused(file, limit):
    """Marks a function that writes a dataset, with the file and the limit that the refusal must name."""
    return lambda write: CASES.append(pytest.param(write, file, limit, id=write.__name__))


def arm(root):
    return make.write_v3(root, [3], cameras=())


def record(root, schema, values):
    return rlds.write_dataset(
        root, {"reward": rlds.tensor("float32")} | schema, [[{"steps/reward": [0.0, 1.0]} | values]]
    )


def card(root, front_matter):
    atari.write_shards(root, atari.jat_table([2, 2]))
    (root / "README.md").write_text(f"---\n{front_matter}\n---\n")


def aloha(root, steps=2, **arrays):
    """An array that is never written takes no room."""
    root.mkdir()
    with h5py.File(root / "episode_0.hdf5", "w") as file:
        for name, options in (
            {"action": {"shape": (steps, 2)}, "observations/qpos": {"shape": (steps, 2)}} | arrays
        ).items():
            file.create_dataset(name, **{"dtype": "f4"} | options)


def png_of(side):
    file = io.BytesIO()
    Image.new("1", (side, side)).save(file, "PNG")
    return file.getvalue()


@refused("info.json", "32 MB")
def huge_metadata(root):
    os.truncate(arm(root) / "meta/info.json", 20 * GB)


@refused("episodes.jsonl", "2,048 MB")
def huge_lines(root):
    os.truncate(make.write_v2(root, [3], cameras=()) / "meta/episodes.jsonl", 20 * GB)


@refused("info.json", "128 levels")
def deep_json(root):
    make.edit_info(arm(root), deep=json.loads("[" * 200 + "]" * 200))


@refused("info.json", "128 levels")
def json_too_deep_to_parse(root):
    (arm(root) / "meta/info.json").write_text('{"a":' * 1_000_000)


@refused("README.md", "128 levels")
def deep_yaml(root):
    card(root, "configs: " + "[" * 500 + "]" * 500)


@refused("README.md", "1,000,000 values")
def yaml_aliases_of_aliases(root):
    paths, files, configs = (", ".join([f"*{name}"] * 2000) for name in "abc")
    card(root, f"a: &a x\nb: &b {{path: [{paths}]}}\nc: &c {{data_files: [{files}]}}\nconfigs: [{configs}]")


@refused("info.json", "4,096 characters")
def long_template(root):
    make.edit_info(arm(root), data_path="{file_index:99d}" * 1_000_000)


@refused("dataset_info.json", "4,096 characters")
def long_shard_name(root):
    record(root, {}, {})
    split = {"name": "train", "shardLengths": ["1"], "filepathTemplate": "{DATASET}" * 400}
    (root / "dataset_info.json").write_text(json.dumps({"name": "n" * 10_000_000, "splits": [split]}))


@refused("features.json", "32 levels")
def deep_rlds_schema(root):
    feature = rlds.tensor("float32")
    for _ in range(35):
        feature = rlds.group({"inner": feature})
    record(root, {"deep": feature}, {})


@refused("file-000.parquet", "32 levels")
def deep_column(root):
    value = 1
    for _ in range(40):
        value = {"inner": value}
    make.put_column(make.v3_rows(arm(root), 0), "deep", [value] * 3)


@refused("features.json", "2,000 fields")
def many_rlds_fields(root):
    record(root, {f"f{number}": rlds.tensor("float32", optional=True) for number in range(100_000)}, {})


@refused("info.json", "2,000 fields")
def many_features(root):
    make.edit_info(arm(root), features={f"f{number}": {"dtype": "video"} for number in range(100_000)})


@refused("episode 0", "50,000 dimensions")
def many_dimensions(root):
    aloha(root, **{f"observations/s{number}": {"shape": (2, 1000)} for number in range(60)})


@refused("dataset_info.json", "10,000,000 episodes")
def many_episodes(root):
    info = {"name": "robot", "splits": [{"name": "train", "shardLengths": [str(10**12)]}]}
    (record(root, {}, {}) / "dataset_info.json").write_text(json.dumps(info))


@refused("file-000.parquet", "10,000,000 episodes")
def long_list_of_episodes(root):
    pq.write_table(pa.table({"episode_index": np.zeros(11_000_000, np.int8)}), make.v3_listing(arm(root)))


@refused("flat.hdf5", "100,000,000 rows")
def many_rows(root):
    root.mkdir()
    with h5py.File(root / "flat.hdf5", "w") as file:
        for name in "observations", "actions", "terminals":
            file.create_dataset(name, (10**9, 1), "u1")


@refused("file-000.parquet", "5,000,000 steps")
def many_parquet_steps(root):
    pq.write_table(pa.table({"episode_index": np.zeros(6_000_000, np.int8)}), make.v3_rows(arm(root), 0))


@refused("episode_0.hdf5", "5,000,000 steps")
def many_hdf5_steps(root):
    aloha(root, 200_000_000)


@refused("tfrecord", "2,048 MB")
def huge_record(root):
    shard = rlds.shard_path(record(root, {}, {}), 0, 1)
    shard.write_bytes(rlds.framed(b"", 3 * GB))
    os.truncate(shard, 4 * GB)


@refused("tfrecord", "1,000,000 entries")
def many_entries(root):
    record(root, {"note": {"text": {}}}, {"steps/note": [b""] * 3_000_000})


@refused("tfrecord", "67,108,864 pixels")
def huge_image_after_a_small_one(root):
    large = io.BytesIO()
    Image.new("L", (9000, 9000)).save(large, "PNG")
    record(root, {"image": rlds.image(-1, -1, 1)}, {"steps/image": [png_of(64), large.getvalue()]})


@refused("tfrecord", "67,108,864 pixels")
def image_that_pillow_refuses(root):
    record(root, {"image": rlds.image(-1, -1, 1)}, {"steps/image": [png_of(20_000)] * 2})


@refused("episode_0.hdf5", "67,108,864 pixels")
def huge_array_frame(root):
    aloha(root, **{"observations/images/top": {"shape": (2, 20_000, 20_000, 3), "dtype": "u1"}})


@refused("episode_000000.mp4", "67,108,864 pixels")
def huge_video_frame(root):
    video = make.v2_video(make.write_v2(root, [1], cameras=[make.FRONT]), 0)
    write_video(video, [np.zeros((9000, 9000), np.uint8)], codec="png", pix_fmt="gray")


@refused("tfrecord", "256 MB")
def zlib_bomb(root):
    packer = zlib.compressobj(1)
    bomb = b"".join(packer.compress(bytes(2**24)) for _ in range(20)) + packer.flush()
    record(root, {"cloud": rlds.tensor("float32", -1, encoding="zlib")}, {"steps/cloud": [bomb] * 2})


@refused("tfrecord", "2,048 MB")
def many_small_zlib_bombs(root):
    values = {"steps/wide": [zlib.compress(bytes(8 * 4096))] * 100_000, "steps/reward": np.zeros(100_000)}
    record(root, {"wide": rlds.tensor("float64", 4096, encoding="zlib")}, values)


@refused("episode_0.hdf5", "2,048 MB")
def huge_hdf5_signal(root):
    aloha(root, 1_000_000, action={"shape": (1_000_000, 4000)})


@refused("episode_0.hdf5", "2,048 MB")
def huge_hdf5_chunk(root):
    aloha(root, action={"shape": (2, 2), "maxshape": (None, 2), "chunks": (400_000_000, 2), "compression": "gzip"})


@refused("file-000.parquet", "2,048 MB")
def one_long_text_in_every_row(root):
    texts = pa.DictionaryArray.from_arrays(np.zeros(2000, np.int32), ["x" * 20_000_000])
    table = make.rows_of(0, 2000).append_column("note", texts)
    pq.write_table(table, make.v3_rows(arm(root), 0), store_schema=False, write_statistics=False)


@refused(".arrow", "2,048 MB")
def arrow_bomb(root):
    table = atari.jat_table([2]).append_column("more", pa.array([bytes(123_456)]))
    path = atari.save_to_disk(root, table) / "data-00000-of-00001.arrow"
    with pa.ipc.new_stream(str(path), table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)
    path.write_bytes(path.read_bytes().replace(struct.pack("<q", 123_456), struct.pack("<q", 50 * GB)))


@pytest.mark.parametrize(("write", "file", "limit"), CASES)
def test_it_is_refused(write, file, limit, tmp_path):
    write(root := tmp_path / "set")
    command = [sys.executable, "-m", "tests.support.capped", root, str(GB)]
    done = subprocess.run(
        command, cwd=PROJECT, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    )
    assert done.returncode == 0, done.stderr
    refusals = [line for line in done.stdout.splitlines() if f"over the limit of {limit}" in line]
    assert any(file in line for line in refusals), done.stdout[:2000]


def test_the_manual_states_every_limit():
    stated = re.findall(r"^\| [^|]+ \| ([\d,]+ \w+)", (PROJECT / "docs/limits.md").read_text(), re.MULTILINE)
    known = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert sorted(stated) == sorted(limit.exceeded("")[0].partition("limit of ")[2] for limit in known)
