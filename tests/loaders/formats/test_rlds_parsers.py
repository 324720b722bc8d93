"""Seeded property tests of the record and wire parsers: right values, or a DatasetError in little memory."""

import tracemalloc
from contextlib import contextmanager, suppress
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episode_browser import DatasetError, open_dataset
from loaders.formats.rlds.records import masked_checksum, read_record
from loaders.formats.rlds.wire import parse_example
from loaders.sources import Folder

from ...support import rlds as make
from ...support.edits import EDITS, edited

PAYLOADS = [b"first", b"", bytes(range(200))]
NAMES = count()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("parsers")


@contextmanager
def little_memory():
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


def test_the_published_checksum():
    assert masked_checksum(b"123456789") == 0xC78AB0E5


@given(
    integers=st.lists(st.integers(-(2**63), 2**63 - 1)),
    small=st.lists(st.integers(0, 255)),
    floats=st.lists(st.floats(width=32, allow_nan=False)),
    strings=st.lists(st.binary()),
    key=st.text().map("key {}".format),
    packed=st.booleans(),
)
def test_whatever_protobuf_writes_is_read_back(integers, small, floats, strings, key, packed):
    stored = {"i": np.array(integers, np.int64), "s": np.array(small, int), "f": np.array(floats, float), key: strings}
    example = parse_example(make.encode(stored, packed))
    assert example["i"].integers().view(np.int64).tolist() == integers
    assert example["s"].small_integers().tolist() == small
    assert example["f"].floats().tolist() == floats
    assert list(map(bytes, example[key].strings())) == strings


@settings(max_examples=200)
@given(edits=EDITS, rank=st.integers(0, 2))
def test_a_damaged_shard_gives_the_right_record_or_an_error(folder, edits, rank):
    name = f"shard-{next(NAMES)}"
    (folder / name).write_bytes(edited(b"".join(map(make.framed, PAYLOADS)), edits))
    with little_memory(), suppress(DatasetError):
        assert read_record(Folder(folder), name, rank) == PAYLOADS[rank]


@given(length=st.integers(6, 2**64 - 1))
def test_a_huge_length_with_a_sound_checksum_allocates_nothing(folder, length):
    name = f"shard-{next(NAMES)}"
    (folder / name).write_bytes(make.framed(b"first", length))
    with little_memory(), pytest.raises(DatasetError, match="truncated"):
        read_record(Folder(folder), name, 0)


STEPS = {
    "a": make.tensor("float32", 2),
    "b": make.tensor("int32"),
    "c": make.sequence(make.tensor("uint8", 2)),
    "d": make.tensor("int16", -1, -1, encoding="bytes"),
    "e": {"text": {}},
}
RECORD = make.encode(
    {
        "steps/a": np.ones((3, 2)),
        "steps/b": [-1, 300, 2],
        "steps/c/ragged_flat_values": [1, 200, 3, 4],
        "steps/c/ragged_row_lengths_0": [0, 2, 0],
        "steps/d/shape": [1, 1] * 3,
        "steps/d/value": [b"ab"] * 3,
        "steps/e": ["x"] * 3,
    }
)


@settings(max_examples=300)
@given(record=EDITS.map(lambda edits: edited(RECORD, edits)) | st.binary(max_size=40))
def test_a_damaged_record_with_sound_checksums_is_explained(folder, record):
    root = make.write_dataset(folder / f"dataset-{next(NAMES)}", STEPS, [[{}]])
    make.shard_path(root, 0, 1).write_bytes(make.framed(record))
    problem = "tfrecord"
    with little_memory():
        try:
            episode = open_dataset(root)[0]
            columns = [*episode.signals.values(), *episode.texts.values(), *map(list, episode.extras.values())]
            assert {len(column) for column in columns} <= {len(episode)}
        except DatasetError as error:
            problem = error.file
    assert "tfrecord" in problem  # the catch-all for unforeseen faults names only the folder
