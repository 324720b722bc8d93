"""`episode-browser check`, on damaged files, on several cores and on a cluster."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import nullcontext

import h5py
import numpy as np
import pytest

from episode_browser import DatasetError, open_dataset
from episode_browser.analysis.checks import Depth
from episode_browser.analysis.scan import Scanner, engine, workers

from ..support import lerobot as make
from ..support import rlds
from ..support.lerobot import FRONT, WRIST
from ..support.recordings import assessment_of, check, found, write_arms
from ..support.server import PROJECT
from ..support.stamps import stamp, write_video
from ..support.web import Reply
from .test_commands import run


def errors(root, frames=False):
    findings = assessment_of(open_dataset(root), frames).findings
    return [(f.check, f.episode, f.field) for f in findings if f.severity == "error"]


def test_sound_files_pass(originals, tmp_path):
    for root in originals / "v2", originals / "v3", rlds.write_robot(tmp_path / "robot"):
        assert errors(root, frames=True) == []


def test_missing_truncated_and_pointer_files(v2):
    make.v2_rows(v2, 0).unlink()
    make.cut(make.v2_rows(v2, 1), -50)
    make.v2_video(v2, 3, WRIST).write_text(make.LFS_POINTER)
    assert errors(v2) == [("unreadable", 0, None), ("unreadable", 1, None), ("unreadable", 3, WRIST)]


def test_a_camera_that_every_episode_lacks_is_one_finding(v2):
    make.v2_rows(v2, 0).unlink()
    for episode in range(5):
        make.v2_video(v2, episode).unlink()
    assert errors(v2) == [("unreadable", None, FRONT), ("unreadable", 0, None)]


def test_stale_pointers(v3):
    make.edit_entry(v3, 2, {"data/file_index": 0})
    make.edit_entry(v3, 4, {f"videos/{FRONT}/from_timestamp": 900.0, f"videos/{FRONT}/to_timestamp": 901.0})
    assert errors(v3) == [("pointer", 2, None), ("pointer", 4, FRONT)]


def test_lengths_that_disagree(v2):
    write_video(make.v2_video(v2, 2), [stamp(2, step) for step in range(25)])
    make.edit_table(make.v2_rows(v2, 4), lambda table: table.slice(0, 24))
    assert ("length-mismatch", 2, 25) in found(open_dataset(v2), frames=True)
    assert set(errors(v2, frames=True)) == {
        ("length-mismatch", 2, FRONT),
        *(("length-mismatch", 4, f) for f in (None, FRONT, WRIST)),
    }


def test_a_checksum_failure(tmp_path):
    shard = rlds.shard_path(rlds.write_robot(tmp_path / "robot"), 0)
    data = shard.read_bytes()
    shard.write_bytes(data[:99] + bytes([data[99] ^ 1]) + data[100:])
    assert errors(tmp_path / "robot") == [("checksum", 0, None)]


def test_a_frame_that_cannot_be_decoded_needs_the_frames(v2):
    images = [{"bytes": make.png(stamp(3, step))[: 60 if step == 5 else None]} for step in range(9)]
    make.put_column(make.v2_rows(v2, 3), "image", images, make.IMAGE)
    assert errors(v2) == []
    assert ("unreadable", 3, 5) in found(open_dataset(v2), frames=True)


def spoil(episode, state):
    if episode % 10 == 3:
        state[50, 1] = np.nan


@pytest.fixture(scope="module")
def spoilt(tmp_path_factory):
    return write_arms(tmp_path_factory.mktemp("spoilt") / "arms", 40, (), spoil=spoil)


def test_exit_codes_json_and_links(spoilt, tmp_path):
    done = run("check", spoilt, "--json", "--app", "https://robots.test/eb/")
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["episodes"], printed["scanned"], printed["checked"]["black-camera"]) == (
        1,
        40,
        40,
        0,
    )
    assert printed["findings"][0] == {
        "check": "non-finite",
        "severity": "error",
        "episode": 3,
        "step": 50,
        "field": "observation.state",
        "message": "observation.state[elbow] is NaN, infinite or missing at step 50.",
        "why": "One such value turns the loss, and then the weights, into NaN.",
        "remedy": "Drop the episode, or correct those values.",
        "link": f"https://robots.test/eb/episode?source={spoilt}&episode=3&step=50",
    }
    sound = run("check", write_arms(tmp_path / "sound", 4, ()))
    assert sound.returncode == 0
    unchecked, totals = sound.stdout.splitlines()[-2:]
    assert unchecked.startswith("Not checked: checksum, ")
    assert "black-camera, frozen-camera" in unchecked
    assert totals.startswith("0 errors, 0 warnings")
    assert run("check", tmp_path / "nowhere").returncode == 2


def test_a_server_that_fails_condemns_no_episode(web, v2):
    write_arms(v2.with_name("many"), 20, ())
    web.fail("000019.parquet", Reply(503, {"Retry-After": 500}))  # The meanings are inferred from others.
    done = run("check", f"{web.url}/many", "--json")
    assert done.returncode == 2
    assert "The scan stopped after" in done.stderr
    assert [finding for finding in json.loads(done.stdout)["findings"] if finding["severity"] == "error"] == []


def test_a_server_that_fails_while_the_meanings_are_inferred_is_named(web, v2):
    web.fail("000002.parquet", Reply(503, {"Retry-After": 500}))
    done = run("check", f"{web.url}/v2", "--json")
    assert done.returncode == 2
    assert "The scan stopped after" in done.stderr
    assert '"severity": "error"' not in done.stdout


def scanned(root, scheduler=None):
    scanner = Scanner(open_dataset(root))
    scanner.store.forget()  # Another test may have scanned the same files.
    with workers.cluster(scheduler) if scheduler else nullcontext() as pool:
        list(scanner.scan_all(Depth.ROWS, workers=pool, start=workers.forked))
    return scanner.results


def assert_as_in_one_process(root, results):
    ours, expected = results.snapshot(), check(open_dataset(root))
    assert [finding.episode for finding in ours.assessment.findings] == [3, 13, 23, 33]
    assert ours.assessment.findings == expected.snapshot().assessment.findings
    assert results.digests.tolist() == expected.digests.tolist()
    assert ours.statistics.distributions["action"].steps == sum(range(120, 160))


def test_several_processes_find_the_same(spoilt, monkeypatch):
    monkeypatch.setattr(engine, "WORTH_SPAWNING_S", 0)
    measured_here, measure = [], engine.measure
    monkeypatch.setattr(engine, "measure", lambda *given, **more: measured_here.append(1) or measure(*given, **more))
    assert_as_in_one_process(spoilt, scanned(spoilt))
    assert len(measured_here) == 2


def test_a_cluster_that_loses_a_worker_finds_the_same(spoilt, web, tmp_path):
    from distributed import Client, LocalCluster

    (tmp_path / "arms").symlink_to(spoilt)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path / "dask"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        pids = list(client.run(os.getpid).values())

        def kill_both_mid_episode(_, reply):
            for pid in pids:
                os.kill(pid, signal.SIGKILL)
            time.sleep(0.2)
            return reply

        web.fail("GET .*000021.parquet", kill_both_mid_episode, times=1)
        assert_as_in_one_process(spoilt, scanned(f"{web.url}/arms", cluster.scheduler_address))
        assert not set(pids) & set(client.run(os.getpid).values())
        assert len(web.asked("GET .*000021.parquet")) == 2


def test_a_missing_extra_is_named(spoilt, monkeypatch):
    monkeypatch.setattr(workers, "find_spec", lambda _: None)
    with pytest.raises(DatasetError, match="needs the dask extra"):
        scanned(spoilt, "tcp://127.0.0.1:1")


@pytest.mark.parametrize(("megabytes", "findings"), [(3000, []), (900, ["unchecked"])])
def test_millions_of_steps_under_a_memory_cap(tmp_path, megabytes, findings):
    times = np.arange(4_900_000, dtype=np.float32)[:, None] / 50
    with h5py.File(tmp_path / "episode_0.hdf5", "w") as file:
        for name, lag in ("action", 0), ("observations/qpos", 0.1):
            file[name] = np.sin(times + np.arange(10, dtype=np.float32) - lag)
    capped = ["sh", "-c", f'ulimit -d {megabytes * 1000} && exec "$@"', "sh", sys.executable, "-m", "episode_browser"]
    done = subprocess.run([*capped, "check", tmp_path, "--json"], cwd=PROJECT, capture_output=True, text=True)
    assert ([finding["check"] for finding in json.loads(done.stdout)["findings"]], done.stderr) == (findings, "")
