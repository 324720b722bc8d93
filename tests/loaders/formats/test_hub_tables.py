"""Subsets and splits in each layout of the Hub, shown with raw JAT."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from episode_browser import DatasetError, open_dataset
from loaders.formats.atari.actions import minimal_actions

from ...support import atari as make
from ...support.checks import said
from ...support.lerobot import LFS_POINTER, cut
from ...support.stamps import read_stamp

CARD = """---
configs:
- config_name: absent
  data_files: absent/*
- config_name: atari-pong
  data_files:
  - split: test
    path: [b/test-*]
  - split: train
    path: "a/**/train-*"
- config_name: 1.10
  data_files: b/test-*.parquet
---
# Title
"""


def first_game(dataset):
    return read_stamp(dataset[0].cameras["observation"][0])[0]


@pytest.fixture
def repository(tmp_path):
    make.write_shards(tmp_path / "a/deep", make.jat_table([5, 6, 7], 10))
    make.write_shards(tmp_path / "b", make.jat_table([4, 4], 20), split="test")
    (tmp_path / "README.md").write_text(CARD)
    return tmp_path


def test_the_newest_atari_frame_is_the_alpha_channel(tmp_path):
    dataset = open_dataset(make.write_shards(tmp_path / "atari-pong", make.jat_table([5, 0, 9])))
    episode = dataset[2]
    assert (dataset.format, len(dataset[1])) == ("jat", 0)
    assert read_stamp(episode.cameras["observation"][8]) == (2, 8)
    assert (episode.signals["action"].categories, episode.signals["reward"].values.sum()) == (make.PONG, 18)


def test_continuous_control_and_text(tmp_path):
    row = {
        "continuous_observations": [[1.0, 2.0], [3.0, 4.0]],
        "continuous_actions": [[0.5]] * 3,
        "rewards": [1.0, 2.0],
    }
    episode = open_dataset(
        make.write_shards(tmp_path, pa.Table.from_pylist([row | {"text_observations": ["go", "go"]}]), 1)
    )[0]
    assert (episode.signals["observation"].values.tolist(), episode.cameras, episode.task) == (
        [[1, 2], [3, 4]],
        {},
        "go",
    )
    assert said(episode.warnings, "continuous_actions has 3 entries for 2")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_card_decides(repository, encoding):
    (repository / "README.md").write_bytes(CARD.replace("\n", "\r\n").encode(encoding))
    dataset = open_dataset(repository)
    assert (dataset.subsets, dataset.subset) == (["absent", "atari-pong", "1.10"], "atari-pong")
    assert (dataset.splits, dataset.split, first_game(dataset)) == (["test", "train"], "train", 10)
    assert (
        first_game(open_dataset(repository, "atari-pong", "test")) == first_game(open_dataset(repository, "1.10")) == 20
    )
    with pytest.raises(DatasetError, match="no file of the subset absent"):
        open_dataset(repository, "absent")


def test_a_file_inside_opens_its_own_subset_and_split(repository):
    for typed in repository / "b", make.shard_path(repository / "b", 1, split="test"):
        assert first_game(open_dataset(typed)) == 20


def test_a_folder_that_was_not_downloaded_does_not_open_another(repository):
    (repository / "absent").mkdir()
    with pytest.raises(DatasetError, match="absent: no subset of the dataset has data here"):
        open_dataset(repository / "absent")


def test_loose_files_are_shards_only_if_numbered(tmp_path):
    for name, first in ("pong", 1), ("qbert", 2), ("part-2", 3), ("part-10", 4):
        pq.write_table(make.jat_table([2], first), tmp_path / f"{name}.parquet")
    games = {
        name: [
            read_stamp(episode.cameras["observation"][0])[0] for episode in open_dataset(tmp_path / f"{name}.parquet")
        ]
        for name in ("qbert", "part-10")
    }
    assert games == {"qbert": [2], "part-10": [3, 4]}


def test_a_broken_card_falls_back_on_the_folders(repository):
    (repository / "README.md").write_text(CARD.replace("[b/test-*]", "[b/test-*"))
    dataset = open_dataset(repository, "b")
    assert (dataset.subsets, dataset.splits, first_game(dataset)) == (["a/deep", "b"], ["test"], 20)
    assert said(dataset.warnings, "README.md", "broken at line")


def test_saved_folders(tmp_path):
    for name, first in ("Pong", 1), ("Qbert", 30):
        make.save_to_disk(tmp_path / name, make.jat_table([2] * 10, first))
    (tmp_path / "Pong/cache-1234.arrow").write_bytes((tmp_path / "Qbert/data-00000-of-00001.arrow").read_bytes())
    assert open_dataset(tmp_path).subsets == ["Pong", "Qbert"]
    (tmp_path / "dataset_infos.json").write_text(json.dumps({"Qbert": {}, "Pong": {}}))
    dataset = open_dataset(tmp_path, "Pong")
    assert (dataset.subsets, dataset.splits, len(dataset)) == (["Qbert", "Pong"], [], 10)
    assert read_stamp(dataset[9].cameras["observation"][1]) == (10, 1)
    assert first_game(open_dataset(tmp_path / "Qbert")) == 30
    cut(tmp_path / "Qbert/data-00000-of-00001.arrow", -200)
    with pytest.raises(DatasetError, match=r"data-00000-of-00001\.arrow: .*truncated"):
        open_dataset(tmp_path, "Qbert")


def test_arrows_file_format(tmp_path):
    table = make.jat_table([3, 4], 7)
    with pa.ipc.new_file(str(tmp_path / "train.arrow"), table.schema) as writer:
        writer.write_table(table, max_chunksize=1)
    assert read_stamp(open_dataset(tmp_path)[1].cameras["observation"][3]) == (8, 3)


def test_a_lost_shard_is_said_to_shift_the_numbers(tmp_path):
    folder = make.write_shards(tmp_path, make.jat_table([2] * 6), count=3)
    make.shard_path(folder, 1, 3).write_text(LFS_POINTER)
    dataset = open_dataset(folder)
    assert [said(episode.warnings, "number it differently", "LFS") for episode in dataset] == [False, False, True, True]


def test_shards_of_two_uploads_are_not_read_as_one(tmp_path):
    for count in 2, 3:
        make.write_shards(tmp_path, make.jat_table([2] * 3), count)
    with pytest.raises(DatasetError, match="two uploads"):
        open_dataset(tmp_path)


def test_another_table_opens_as_a_plain_one(tmp_path):
    make.write_shards(tmp_path / "data", pa.table({"text": ["a", "b"], "label": [0, 1]}), count=1)
    assert list(open_dataset(tmp_path)[0].texts["text"]) == ["a", "b"]


@pytest.mark.parametrize("name", ["atari-pong", "ALE/Pong-v5", "PongNoFrameskip-v4", "Pong_run_1"])
def test_spellings_of_a_game(name):
    assert minimal_actions(name) == make.PONG
