"""What is read, counted in bytes."""

import numpy as np
import pyarrow as pa

import loaders.formats

from ...support import lerobot as make
from ...support.lerobot import FRONT
from ...support.sources import CountingFolder
from ...support.stamps import write_video

NOISE = np.random.default_rng(0).integers(0, 256, (600, 64, 96, 3), np.uint8)


def test_opening_reads_only_metadata(v2, v3):
    for root in v2, v3:
        source = CountingFolder(root)
        loaders.formats.open_dataset(source)
        assert {path.split("/")[0] for path in source.bytes_read} == {"meta"}


def test_an_episode_reads_its_own_rows_and_no_frames(tmp_path):
    root = make.write_v3(tmp_path / "big", [3000] * 20, cameras=(), per_file={"data": 20})
    make.edit_feature(root, FRONT, dtype="video")
    source = CountingFolder(root)
    dataset = loaders.formats.open_dataset(source)
    source.bytes_read.clear()
    assert dataset[13].signals["action"].values[0, 0] == 1300
    assert list(source.bytes_read) == ["data/chunk-000/file-000.parquet"]
    assert source.bytes_read.total() < make.v3_rows(root, 0).stat().st_size * 2 / 20


def test_images_are_read_when_shown(tmp_path):
    root = make.write_v3(tmp_path / "images", [600], cameras=())
    table = make.rows_of(0, 600).append_column("image", pa.array([{"bytes": make.png(f)} for f in NOISE], make.IMAGE))
    make.write_table(make.v3_rows(root, 0), [table.slice(start, 100) for start in range(0, 600, 100)])
    source, size = CountingFolder(root), make.v3_rows(root, 0).stat().st_size
    episode = loaders.formats.open_dataset(source)[0]
    assert source.bytes_read.total() < size / 50
    np.testing.assert_array_equal(episode.cameras["image"][450], NOISE[450])
    assert source.bytes_read.total() < size / 4


def test_one_episode_of_a_shared_video_reads_little_of_it(tmp_path):
    root = make.write_v3(tmp_path / "shared", [30] * 20, cameras=[FRONT], per_file={"data": 20, FRONT: 20})
    write_video(make.v3_video(root, 0), NOISE, options={"crf": "5", "preset": "ultrafast"})
    source = CountingFolder(root)
    assert len(list(loaders.formats.open_dataset(source)[12].cameras[FRONT])) == 30
    assert source.bytes_read[f"videos/{FRONT}/chunk-000/file-000.mp4"] < make.v3_video(root, 0).stat().st_size * 2 / 20
