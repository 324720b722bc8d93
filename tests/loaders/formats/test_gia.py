"""GIA's token streams, turned back into episodes."""

import numpy as np
import pyarrow as pa
import pytest

import loaders.formats
from episode_browser import DatasetError, open_dataset

from ...support import atari as make
from ...support.checks import said
from ...support.lerobot import cut, put_column
from ...support.sources import CountingFolder
from ...support.stamps import read_stamp

LENGTHS = [75, 27, 12, 110]  # of 3, 2, 1 and 5 rows; the second's last row holds no patch


@pytest.fixture(scope="module")
def table():
    return make.gia_table(*(make.game(*pair) for pair in enumerate(LENGTHS)))


def test_episodes_cross_rows_groups_and_shards(tmp_path, table):
    dataset = open_dataset(make.write_shards(tmp_path / "atari-pong", table, count=3))
    assert (dataset.format, dataset.total_steps, [len(episode) for episode in dataset]) == ("gia", 224, LENGTHS)
    assert said(dataset.notes, "no rewards")
    for number, episode in enumerate(dataset):
        action, steps = episode.signals["action"], range(len(episode))
        assert action.values.tolist() == [make.action_at(number, step) for step in steps]
        assert (list(episode.signals), action.categories, episode.warnings) == (["action"], make.PONG, [])
        for step in reversed(steps):
            np.testing.assert_array_equal(episode.cameras["observation"][step], make.screen(number, step))


def test_planes_and_tokens_of_a_step_that_straddles_two_rows(tmp_path, table):
    episode = open_dataset(make.write_shards(tmp_path / "atari-pong", table))[3]
    variants = episode.cameras["observation"].variants
    assert read_stamp(variants["plane 0 (oldest)"][53]) == (3, 50)
    assert read_stamp(variants["all 4 planes"][53][98:, :96]) == (3, 52)
    assert episode.extras["input_ids"][53] == [None] * 36 + [31024, 30002]
    assert episode.extras["local_positions"][53] == [*range(36), None, None]
    assert episode.extras["patches"][53].shape == (36, 4, 16, 16)


def test_joins_are_found_in_the_pixels(tmp_path):
    prompted = make.game(7, 60)[40:] + make.game(0, 30) + make.game(0, 50)[45:]
    scan = open_dataset(make.write_shards(tmp_path / "atari-pong", make.gia_table(prompted)))[0].scan
    marks = scan.marks_in(range(20)) + scan.marks_in(range(20, 55))
    assert [(mark.step, "a game starts" in mark.label) for mark in marks] == [(20, True), (50, False)]


def test_actions_need_no_patches_and_playing_reads_them_once(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (500, 96, 96), np.uint8)
    table = pa.concat_tables(make.gia_rows(make.game(0, 500), lambda _, step: noise[step]))
    source = CountingFolder(make.write_shards(tmp_path / "atari-pong", table, count=1, group=1000))
    size = make.shard_path(tmp_path / "atari-pong", 0, 1).stat().st_size
    camera = loaders.formats.open_dataset(source)[0].cameras["observation"]
    assert source.bytes_read.total() < size / 20
    camera[0]
    assert source.bytes_read.total() < size / 3
    np.testing.assert_array_equal(np.stack(list(camera)), noise)
    assert source.bytes_read.total() < size * 1.2


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: cut(path, -100)])
def test_a_lost_shard_never_splices_two_episodes(tmp_path, table, damage):
    folder = make.write_shards(tmp_path / "atari-pong", table, count=3)
    damage(make.shard_path(folder, 1, 3))  # rows 4 to 7
    whole, head, tail = open_dataset(folder)
    assert (len(whole), whole.warnings) == (75, [])
    assert len(head) == 26
    assert said(head.warnings, "its end is missing")
    assert said(tail.warnings, "number it differently", "train-00001-of-00003")
    assert read_stamp(tail.cameras["observation"][0]) == (3, 54)
    assert tail.signals["action"].values[0] == make.action_at(3, 54)


def test_other_gia_tasks_are_refused(tmp_path, table):
    folder = make.write_shards(tmp_path / "mujoco-ant", table.slice(5, 1), count=1)
    put_column(make.shard_path(folder, 0, 1), "input_types", [[0] * 1024])
    with pytest.raises(DatasetError, match="only Atari"):
        open_dataset(folder)[0]


def test_an_unknown_game_gets_no_invented_names(tmp_path, table):
    episode = open_dataset(make.write_shards(tmp_path / "atari-freeway", table))[0]  # which has three actions
    assert episode.signals["action"].categories is None
    assert said(episode.warnings, "shown as numbers")
