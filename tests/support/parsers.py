"""The parsers that this project wrote, as functions of any bytes. Only a DatasetError may come out of them."""

import json
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from episode_browser import DatasetError, links
from loaders.formats.lerobot.templates import Template
from loaders.formats.rlds.episode import EpisodeReader
from loaders.formats.rlds.meaning import as_field
from loaders.formats.rlds.records import read_record
from loaders.formats.rlds.schema import parse_schema
from loaders.readers.json_files import parse_object
from loaders.readers.tables.arrow_stream import ArrowStream
from loaders.sources import Folder, linked_moment
from loaders.sources.addresses import hub_name, parse_remote

from . import atari, rlds
from .lerobot import png

SCHEMA = rlds.group(
    {
        "steps": rlds.sequence(
            rlds.group(
                {
                    "action": rlds.tensor("float32", 2),
                    "count": rlds.tensor("int64"),
                    "text": {"text": {}},
                    "image": rlds.image(2, 2, 1),
                    "packed": rlds.tensor("float64", 2, encoding="zlib"),
                    "cloud": rlds.tensor("uint8", -1, -1, encoding="bytes"),
                    "objects": rlds.sequence(rlds.tensor("uint8", 2)),
                }
            )
        ),
        "kind": {"classLabel": {}},
        "old": {"type": "Tensor", "content": {"shape": [None], "dtype": "string"}},
    }
)
RECORD = rlds.encode(
    {
        "steps/action": np.ones(4),
        "steps/count": [-1, 300],
        "steps/text": ["a", "b"],
        "steps/image": [png(np.zeros((2, 2), np.uint8))] * 2,
        "steps/packed": [zlib.compress(bytes(16))] * 2,
        "steps/cloud/value": [bytes(6), bytes(1)],
        "steps/cloud/shape": [2, 3, 1, 1],
        "steps/objects/ragged_flat_values": [1, 2, 3, 4, 5, 200],
        "steps/objects/ragged_row_lengths_0": [1, 2],
        "kind": [3],
        "old": ["x", "y"],
    }
)
PAYLOADS = [b"first", b"", b"third record"]
LEAVES = parse_schema(SCHEMA, "features.json")


@cache
def _scratch():
    return tempfile.TemporaryDirectory()


def _as_file(data, name):
    """Under a new name each time, since what is learnt of a file is cached."""
    folder = Path(_scratch().name)
    for old in folder.iterdir():
        old.unlink()
    (folder / (name := f"{zlib.crc32(data)}-{name}")).write_bytes(data)
    return Folder(folder), name


def _read_through(record, leaves):
    episode = EpisodeReader(record, "shard", leaves, None).read(0)
    assert all(len(signal) == len(episode) for signal in episode.signals.values())
    assert all(isinstance(warning, str) for warning in episode.warnings)
    for field in *episode.cameras.values(), *episode.extras.values():
        assert len(field) == len(episode)
        for step in range(min(len(episode), 3)):
            with suppress(DatasetError):
                field[step]


def records(data):
    for rank, payload in enumerate(PAYLOADS):
        with suppress(DatasetError):
            found = read_record(*_as_file(data, "shard"), rank)
            assert found == payload or rlds.framed(found) in data


def wire(data):
    _read_through(data, LEAVES)


def schemas(data):
    leaves = parse_schema(parse_object(data.decode(errors="replace"), "features.json"), "features.json")
    list(map(as_field, leaves))
    _read_through(RECORD, leaves)


def addresses(data):
    text = data.decode(errors="replace")
    linked_moment(text)
    if link := links.PastedLink.parse(text):
        assert links.PastedLink.parse(f"http://robots.test/{link.address.episode_link(4)}").address == link.address
    elif remote := hub_name(text) or parse_remote(text):
        assert ".." not in remote.path.split("/")
        assert "@" not in remote.place


def templates(data):
    template = Template(data.decode(errors="replace"), "info.json", "data_path")
    template.parse(f"data/{'1' * 200}.parquet")
    place = template.parse(path := template.fill(episode=1234, chunk=56, file=7))
    assert (place or {}).items() <= {"episode": 1234, "chunk": 56, "file": 7}.items(), path
    Folder(_scratch().name).exists(path)


def arrow(data):
    stream = ArrowStream(*_as_file(data, "data.arrow"))
    stream.take(np.arange(min(len(stream), 5)), stream.schema.names)


def _arrow_stream():
    sink, table = pa.BufferOutputStream(), atari.jat_table([1, 1]).drop_columns("image_observations")
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
        writer.write_table(table, max_chunksize=1)
    return sink.getvalue().to_pybytes()


SEEDS = {
    records: [b"".join(map(rlds.framed, PAYLOADS))],
    wire: [RECORD],
    schemas: [json.dumps(SCHEMA).encode()],
    addresses: [
        b"hf://datasets/org/name@refs/convert/parquet/folder",
        b"https://huggingface.co/datasets/org/name/viewer/subset/train",
        b"https://lerobot-visualize-dataset.hf.space/?path=/org/name/episode_3?t=1.5",
        b"https://storage.googleapis.com/bucket/a%20b/episode_000001.mp4",
        b"http://robots.test:8501/episode?source=s3://bucket/x&split=train&episode=4",
    ],
    templates: [b"data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet", b"v{video_key}/{file_index}"],
    arrow: [_arrow_stream()],
}


def feed(parser, data):
    with suppress(DatasetError):
        parser(data)
