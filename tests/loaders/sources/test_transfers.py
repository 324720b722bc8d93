"""What one episode costs, counted by the server."""

import threading

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from episode_browser import open_dataset
from episode_browser.links import Address
from episode_browser.server.state.datasets import OpenDatasets
from episode_browser.server.state.prefetch import prefetch
from loaders.sources import Activity, Policy

from ...support import lerobot as make
from ...support import rlds
from ...support.checks import assert_is_itself
from ...support.lerobot import FRONT
from ...support.remote import restart, settle
from ...support.stamps import read_stamp

FEW_DOZEN = 40
RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("faststart", [True, False])
def test_one_episode_of_a_200_mb_video(hub, tmp_path, faststart):
    root, steps = tmp_path / "big", 150
    own, index = make.write_shared_video(root, 110, steps, faststart)
    video = make.v3_video(root, 0)
    assert video.stat().st_size > 200e6
    hub.push("org/name", root)

    camera = open_dataset("org/name")[61].cameras[FRONT]
    assert list(map(read_stamp, camera)) == [(7, step) for step in range(steps)]
    settle()
    assert own * 0.95 < hub.storage.sent("mp4") < 1.5 * own + index
    assert len(hub.everything()) < FEW_DOZEN
    assert len({request.connection for request in hub.everything()}) < len(hub.everything()) / 2
    video.unlink()


@pytest.mark.parametrize("width", [6, 2000])
def test_one_episode_of_a_parquet_file(hub, tmp_path, width):
    root = make.write_v3(tmp_path / "big", [300] * 20, cameras=(), per_file={"data": 20})
    values = RANDOM.random((20, 300 * width), np.float32)
    columns = (pa.FixedSizeListArray.from_arrays(numbers, width) for numbers in values)
    make.write_table(
        file := make.v3_rows(root, 0), [make.rows_of(n, 300).append_column("wide", c) for n, c in enumerate(columns)]
    )
    hub.push("org/name", root)
    np.testing.assert_array_equal(open_dataset("org/name")[13].signals["wide"].values.ravel(), values[13])
    settle()
    footer = max(pq.read_metadata(file).serialized_size, 65_536)  # pyarrow's first guess
    assert hub.storage.sent("/data/") < 1.5 * file.stat().st_size / 20 + footer
    assert len(hub.storage.asked("/data/")) <= 6


def write_records(folder, count, size):
    episodes = [{"steps/action": [[float(number)]], "steps/blob": [RANDOM.bytes(size)]} for number in range(count)]
    return rlds.write_dataset(folder, {"action": rlds.tensor("float32", 1), "blob": rlds.tensor("string")}, [episodes])


def test_one_record_of_a_shard_and_its_offset_remembered(hub, tmp_path):
    hub.push("org/name", write_records(tmp_path / "robot", 12, 2_000_000))
    assert open_dataset("org/name")[10].signals["action"].values[0] == 10
    settle()
    assert hub.storage.sent() < 1.05 * 2_000_000
    assert len(hub.everything()) < FEW_DOZEN
    restart()
    hub.forget()
    assert open_dataset("org/name")[9].signals["action"].values[0] == 9
    assert len(hub.storage.log) == 1


def test_tiny_records_are_passed_in_blocks(hub, tmp_path):
    hub.push("org/name", folder := write_records(tmp_path / "robot", 5000, 1000))
    assert open_dataset("org/name")[2500].signals["action"].values[0] == 2500
    settle()
    assert len(hub.storage.log) < 6
    assert hub.storage.sent() < 0.55 * rlds.shard_path(folder, 0, 1).stat().st_size


def test_cameras_are_fetched_side_by_side(web, v3):
    meeting = threading.Barrier(2, timeout=20)
    web.fail("GET .*mp4", lambda _, reply: (meeting.wait(), reply)[1], times=2)
    assert open_dataset(f"{web.url}/v3")[0].warnings == []
    assert not meeting.broken


def test_the_next_episode_is_prefetched(hub, v2):
    hub.push("org/name", v2)
    datasets = OpenDatasets(Policy())
    dataset = datasets.at(address := Address("org/name"))
    prefetch(datasets, address, dataset, 3)
    settle()
    hub.forget()
    assert_is_itself(datasets.open_episode(address, dataset, 3).episode, 3)
    assert hub.everything() == []


def test_fetching_ahead_gives_way_to_a_viewer(web, v2):
    dataset, arrived, release = open_dataset(f"{web.url}/v2"), threading.Event(), threading.Event()
    web.fail("GET .*000000.parquet", lambda _, reply: (arrived.set(), release.wait(20), reply)[2])
    viewer = threading.Thread(target=dataset.episode, args=[0])
    viewer.start()
    arrived.wait(20)
    ahead = threading.Thread(target=Activity(is_urgent=False).run, args=[lambda: dataset[1]])
    ahead.start()
    ahead.join(0.5)
    assert web.asked("GET .*000001.parquet") == []
    assert len(dataset[2]) == 31  # another viewer does not wait
    release.set()
    ahead.join()
    assert len(web.asked("GET .*000001.parquet")) == 1
