"""Columns are read from their buffers, so Arrow's own conversions are the reference."""

import subprocess
import sys

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from loaders.readers.tables.columns import flattened, is_present, list_lengths, numbers, unwrapped

from ...support import atari
from ...support.server import PROJECT

ITEMS = st.none() | st.integers(0, 1)
KINDS = st.sampled_from([pa.bool_(), pa.int8(), pa.uint32(), pa.float32()])


@given(st.lists(ITEMS, min_size=1, max_size=30), KINDS, st.integers(0, 12))
def test_numbers_of_a_slice_with_nulls(items, kind, skipped):
    column = pa.array([1] * skipped + items, pa.int8()).cast(kind).slice(skipped)
    np.testing.assert_array_equal(numbers(column), np.array(items, float))
    assert is_present(column).tolist() == [item is not None for item in items]


@given(
    st.lists(st.none() | st.lists(ITEMS, min_size=2, max_size=2), max_size=12),
    st.sampled_from([pa.list_(pa.int64()), pa.large_list(pa.int64()), pa.list_(pa.int64(), 2)]),
    st.integers(0, 9),
)
def test_lists_of_a_slice_with_nulls(rows, kind, skipped):
    column = pa.array([[7, 7]] * skipped + rows + [[8, 8]], kind).slice(skipped, len(rows))
    assert flattened(column).to_pylist() == [item for row in rows for item in row or ()]
    assert list_lengths(column).tolist() == [len(row or ()) for row in rows]
    if any(rows):
        np.testing.assert_array_equal(numbers(column), np.array([row or [None, None] for row in rows], float))


def test_only_lists_of_one_are_unwrapped():
    assert unwrapped(pa.array([["a"], ["b"]])).to_pylist() == ["a", "b"]
    assert unwrapped(pa.array([["a", "b"], []])).to_pylist() == [["a", "b"], []]


def test_reading_an_episode_imports_nothing_slow(v3, tmp_path):
    gia = atari.write_shards(tmp_path / "atari-pong", atari.gia_table(atari.game(0, 40)))
    program = f"""
import sys
from episode_browser import open_dataset
for folder in {[str(v3), str(gia)]}:
    assert next(iter(open_dataset(folder)[0].cameras.values()))[3].any()
print([name for name in ("pandas", "pyarrow.compute", "streamlit", "h5py") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=PROJECT, text=True) == "[]\n"
