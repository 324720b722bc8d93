"""A seeded sample of what `make fuzz` tries, and what it has found."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from episode_browser import DatasetError, open_dataset
from loaders.formats.lerobot.templates import Template

from ..support import atari
from ..support.edits import EDITS, edited
from ..support.parsers import SEEDS, feed


@pytest.mark.parametrize("parser", SEEDS)
def test_the_seeds_are_sound(parser):
    for seed in SEEDS[parser]:
        parser(seed)


@pytest.mark.parametrize("parser", SEEDS)
@given(edits=EDITS, chance=st.data())
def test_damage_raises_nothing_but_a_dataset_error(parser, edits, chance):
    feed(parser, edited(chance.draw(st.sampled_from(SEEDS[parser])), edits))


@pytest.mark.parametrize(
    ("template", "path", "numbers"),
    [
        ("{chunk_index:03d}-{file_index:03d}", "056-007", {"chunk": 56, "file": 7}),
        ("{chunk_index:03d}{file_index:03d}", "056007", None),
        ("file-{file_index:5}", "file-    7", {"file": 7}),
        ("{file_index}", "9" * 30, None),
        ("{file_index}" * 40 + "x", "1" * 200, None),
        ("{video_key}" * 40 + "x", "a" * 200, None),
    ],
    ids=["apart", "side by side", "padded with spaces", "too large", "many numbers", "many names"],
)
def test_a_path_gives_its_own_numbers_or_none(template, path, numbers):
    assert Template(template, "info.json", "data_path").parse(path) == numbers


@pytest.mark.parametrize(("name", "cause"), [(b"sec\xc4nd!", "damaged"), (b"rewards", "two of its columns are named")])
def test_a_column_with_an_unusable_name(tmp_path, name, cause):
    root = atari.save_to_disk(tmp_path / "set", atari.jat_table([2]).append_column("second!", pa.array([1])))
    path = root / "data-00000-of-00001.arrow"
    path.write_bytes(path.read_bytes().replace(b"second!", name))
    with pytest.raises(DatasetError, match=rf"\.arrow: .*{cause}"):
        open_dataset(root)
