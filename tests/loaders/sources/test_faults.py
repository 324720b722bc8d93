"""Servers that fail: what may pass is tried again, the rest is named, and no wrong byte is kept."""

import os
import shutil
import threading
import time
from dataclasses import replace
from email.utils import formatdate

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from episode_browser import DatasetError, open_dataset
from loaders.errors import RemoteError
from loaders.sources import Policy, locate
from loaders.sources.remote import catalogue, file, retries

from ...support import atari, rlds
from ...support import lerobot as make
from ...support.checks import assert_is_itself, said
from ...support.lerobot import FRONT, WRIST
from ...support.remote import restart
from ...support.stamps import read_stamp, write_grainy_video
from ...support.web import Reply

NOISE = np.random.default_rng(0).bytes(3_000_000)


def silence(_, reply):
    threading.Event().wait(1)
    return reply


def with_headers(**headers):
    return lambda _, reply: replace(reply, headers=reply.headers | {k.replace("_", "-"): v for k, v in headers.items()})


FAULTS = {
    "time-out": (silence, "did not answer in time"),
    "dropped": (lambda _, reply: replace(reply, cut_after=7), "connection to .* was dropped"),
    "429": (Reply(429), r"limiting requests \(429"),
    "500": (Reply(500), r"is failing \(500"),
    "503": (Reply(503), r"is failing \(503"),
    "login page": (Reply(200, {"Content-Type": "text/html"}, b"<html>"), "a web page, such as a login"),
    "wrong part": (with_headers(Content_Range="bytes 5-9/*"), "another part of the file"),
}


@pytest.fixture
def noise(web, tmp_path):
    (tmp_path / "noise.bin").write_bytes(NOISE)
    return locate(web.url, None, Policy()).folder


@pytest.mark.parametrize("kind", FAULTS)
def test_a_passing_fault_is_outlasted_and_a_lasting_one_named(web, v3, kind, monkeypatch):
    fault, message = FAULTS[kind]
    if fault is silence:  # On a busy machine, any other fault could be taken for a time-out.
        monkeypatch.setattr(retries.RETRY_SETTINGS, "silence_s", 0.4)
    web.fail("GET .*/data/", fault, times=2)
    dataset = open_dataset(f"{web.url}/v3")
    assert_is_itself(dataset[0], 0)
    web.fail("GET .*/data/", fault)
    web.log.clear()
    with pytest.raises(RemoteError, match=f"file-001.parquet: .*{message}.*[Rr]eload"):
        dataset[2]
    assert 4 <= len(web.asked("GET .*/data/")) <= 8
    web.mend()
    assert_is_itself(dataset[2], 2)


@pytest.mark.parametrize(
    "headers", [{"Retry-After": 7}, {"Retry-After": "date"}, {"RateLimit": '"resolvers";r=0;t=7'}], ids=str
)
def test_the_wait_that_a_server_asks_for_is_kept(web, noise, monkeypatch, headers):
    pauses = []
    monkeypatch.setattr(retries, "time", type("Clock", (), {"sleep": pauses.append, "monotonic": time.monotonic}))
    headers = {
        name: formatdate(time.time() + 8, usegmt=True) if value == "date" else value for name, value in headers.items()
    }
    web.fail("GET", Reply(429, headers), times=1)
    assert noise.read("noise.bin", 5, 5) == NOISE[5:10]
    assert [5 < pause <= 8 for pause in pauses] == [True]


def test_a_long_wait_is_reported_and_the_server_left_alone(web, noise):
    web.fail("", Reply(429, {"Retry-After": 3600}))
    for _ in range(2):
        with pytest.raises(DatasetError, match=r"limiting requests.*Reload in [\d,]+ s"):
            noise.read("noise.bin")
    assert len(web.log) == 1


def test_a_dropped_download_resumes(web, noise):
    web.fail("GET", lambda _, reply: replace(reply, cut_after=400_000))
    assert noise.read("noise.bin") == NOISE
    assert web.sent() == len(NOISE)


def test_a_failed_shard_does_not_renumber_the_episodes(hub, tmp_path):
    hub.push("org/name", atari.write_shards(tmp_path / "pong", atari.jat_table([2] * 6), count=3))
    hub.storage.fail("00001-of", Reply(503))
    with pytest.raises(RemoteError, match=r"00001-of-00003\.parquet: .*503"):
        open_dataset("org/name")
    hub.storage.mend()
    assert open_dataset("org/name")[4].signals["reward"].values[0] == 4


@pytest.mark.parametrize("method", ["HEAD", "GET"])
def test_one_camera_that_fails_hides_nothing_else(web, v3, method):
    web.fail(f"{method} .*{FRONT}", Reply(502))
    dataset = open_dataset(f"{web.url}/v3")
    episode = dataset[1]
    assert said(episode.warnings, FRONT, "502")
    assert_is_itself(episode, 1, [WRIST])
    web.mend()
    assert (episode if episode.is_complete else dataset[1]).warnings == []


def test_a_video_that_stops_arriving_is_not_called_damaged(web, tmp_path, capfd):
    root = make.write_v2(tmp_path / "long", [200], cameras=[FRONT])
    write_grainy_video(make.v2_video(root, 0), 0, 200)
    camera = open_dataset(f"{web.url}/long")[0].cameras[FRONT]
    web.fail("GET", lambda request, reply: reply if reply.part[1].start < 300_000 else Reply(503))
    shown = []
    with pytest.raises(RemoteError, match="503"):
        shown.extend(map(read_stamp, camera))
    assert shown == [(0, step) for step in range(len(shown))] != []
    web.mend()
    assert list(map(read_stamp, camera)) == [(0, step) for step in range(200)]
    assert "Traceback" not in capfd.readouterr().err


def test_a_server_that_ignores_range(web, v3, noise, monkeypatch):
    web.ranges = False
    assert noise.read("noise.bin", 2_000_000, 9) == NOISE[2_000_000:2_000_009]
    web.log.clear()
    assert noise.read("noise.bin", 7, 2_500_000) == NOISE[7:2_500_007]
    assert web.asked("GET") == []
    dataset = open_dataset(f"{web.url}/v3")
    assert_is_itself(dataset[4], 4)
    assert said(dataset.files.remarks(), "ignores Range")
    monkeypatch.setattr(file, "MOST_WITHOUT_RANGES", 1_000_000)
    noise.discard("noise.bin")
    with pytest.raises(DatasetError, match=r"ignores Range requests.*too much.*nginx"):
        noise.read("noise.bin", 7, 9)


def test_a_server_that_refuses_head_or_names_no_version(web, v3):
    web.fail("HEAD", Reply(405))
    web.fail("GET", with_headers(ETag=""))
    dataset = open_dataset(f"{web.url}/v3")
    assert_is_itself(dataset[4], 4)
    assert said(dataset.files.remarks(), "no ETag")


def test_a_file_replaced_mid_read_is_never_mixed(web, noise, tmp_path):
    with noise.open("noise.bin") as opened:
        assert opened.read(10) == NOISE[:10]
        (tmp_path / "noise.bin").write_bytes(NOISE[::-1])
        os.utime(tmp_path / "noise.bin", (1, 1))
        with pytest.raises(DatasetError, match="changed on the server"):
            opened.read()
    assert noise.read("noise.bin") == NOISE[::-1]


def test_a_dataset_replaced_after_it_was_opened(web, tmp_path, monkeypatch):
    folder = rlds.write_robot(tmp_path / "robot")
    dataset = open_dataset(f"{web.url}/robot")
    assert dataset[0].task == "task 0"
    shutil.rmtree(folder)
    rlds.write_robot(folder, first=50, version="2")
    with pytest.raises(DatasetError, match="changed after it was opened"):
        dataset[3]
    monkeypatch.setattr(catalogue, "FRESH_S", 0)
    assert dataset.files.changed()
    assert open_dataset(f"{web.url}/robot")[0].task == "task 50"


def test_bytes_that_fail_their_checksum_are_not_kept(web, tmp_path):
    rlds.write_robot(tmp_path / "robot")

    def flipped(_, reply):
        data = bytearray(reply.part[0].read_bytes())
        data[100] ^= 1
        return replace(reply, part=None, body=bytes(data[reply.part[1].start : reply.part[1].stop]))

    web.fail("GET .*tfrecord", flipped, times=1)
    with pytest.raises(DatasetError, match="fails its checksum"):
        open_dataset(f"{web.url}/robot")[0]
    restart()
    assert open_dataset(f"{web.url}/robot")[0].task == "task 0"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(401), r"refuses access \(401.*login"),
        (Reply(403), r"refuses access \(403"),
        (Reply(404), "no dataset's metadata is at this address"),
        (Reply(418), "answered 418"),
        (Reply(302, {"Location": "/v3"}), "redirects in a circle"),
        (Reply(302, {"Location": "file:///etc/hostname"}), "not followed"),
    ],
)
def test_refusals(web, reply, message):
    web.fail("", reply)
    with pytest.raises(DatasetError, match=message):
        open_dataset(f"{web.url}/v3")


@pytest.mark.parametrize("missing", [Reply(403), Reply(200, {"Content-Type": "text/html"}, b"<html>")])
def test_a_server_with_its_own_way_to_say_missing(web, v2, missing):
    make.v2_rows(v2, 1).unlink()
    web.fail("", lambda _, reply: missing if reply.status == 404 else reply)
    dataset = open_dataset(f"{web.url}/v2")
    assert_is_itself(dataset[2], 2)
    with pytest.raises(DatasetError, match=r"episode_000001\.parquet: .*(no such file|that it is missing)"):
        dataset[1]


def test_a_server_that_is_down(web):
    web.stop()
    with pytest.raises(DatasetError, match=f"{web.host} cannot be reached. Check the address and your connection"):
        open_dataset(f"{web.url}/v3")


SPANS = st.lists(
    st.tuples(st.integers(0, len(NOISE) + 9), st.sampled_from([0, 1, 3000, 300_000, 2_000_000])), max_size=6
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(reads=SPANS, hints=SPANS)
def test_any_reads_give_the_files_own_bytes(web, noise, reads, hints):
    noise.discard("noise.bin")
    web.fail("GET", lambda _, reply: replace(reply, cut_after=1000), times=1)
    for at_once, (start, length) in enumerate(hints):
        noise.expect("noise.bin", [range(start, start + length)], at_once % 2 * 500_000)
    for start, length in reads:
        assert noise.read("noise.bin", start, length) == NOISE[start : start + length]
    web.mend()
