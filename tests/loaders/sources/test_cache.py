"""The disk cache."""

import resource
import signal
import subprocess
import time

import numpy as np
import pytest

from episode_browser import DatasetError, open_dataset
from loaders.sources import Policy, locate
from loaders.sources.remote import disk

from ...cli.test_commands import run
from ...support.checks import assert_is_itself, said
from ...support.remote import python, restart

NOISE = np.random.default_rng(1).bytes(12_000_000)
READER = """
import random, sys
from loaders.sources import Policy
from loaders.sources import locate
source, truth = locate(sys.argv[1], None, Policy()).folder, open(sys.argv[2], "rb").read()
for turn in range(int(sys.argv[3])):
    start = random.Random(turn).randrange(len(truth))
    assert source.read("noise.bin", start, 700_000) == truth[start : start + 700_000]
print(*source.remarks())
"""


@pytest.fixture
def noise(tmp_path):
    (tmp_path / "noise.bin").write_bytes(NOISE)
    return tmp_path / "noise.bin"


def read(web, start=0, length=-1):
    return locate(web.url, None, Policy()).folder.read("noise.bin", start, length)


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_a_second_visit_fetches_no_data_and_works_offline(web, v3):
    assert_is_itself(open_dataset(f"{web.url}/v3")[3], 3)
    restart()
    web.log.clear()
    assert_is_itself(open_dataset(f"{web.url}/v3")[3], 3)
    assert {request.method for request in web.log} == {"HEAD"}
    restart()
    web.stop()
    dataset = open_dataset(f"{web.url}/v3")
    assert_is_itself(dataset[3], 3)
    assert said(dataset.files.remarks(), "from the cache", "cannot be reached")
    with pytest.raises(DatasetError, match="cannot be reached"):
        dataset[0]


def test_a_commit_is_never_asked_about_again_and_unchanged_files_outlive_it(hub, v3):
    commit = hub.push("org/name", v3)
    assert_is_itself(open_dataset("org/name")[3], 3)
    restart()
    hub.forget()
    assert_is_itself(open_dataset("org/name", revision=commit)[3], 3)
    assert hub.everything() == []
    hub.push("org/name", v3)
    assert_is_itself(open_dataset("org/name")[3], 3)
    assert hub.storage.log == []


@pytest.mark.usefixtures("noise")
def test_the_least_recently_used_goes_first(web, cold, monkeypatch):
    monkeypatch.setenv("EPISODE_BROWSER_CACHE_SIZE", "3MB")
    monkeypatch.setattr(disk, "REUSE_NOTED_S", -1)
    ticks = iter(range(10**6))
    monkeypatch.setattr(disk, "time", type("Clock", (), {"time": ticks.__next__}))
    for start in range(0, len(NOISE), 500_000):
        assert read(web, start, 500_000) == NOISE[start : start + 500_000]
        assert read(web, 0, 9) == NOISE[:9]
    assert web.sent() == len(NOISE)
    assert (cold / "remote/pieces-1.sqlite").stat().st_size < 4e6
    assert read(web, 600_000, 9) == NOISE[600_000:600_009]
    assert web.sent() > len(NOISE)


@pytest.mark.usefixtures("noise")
@pytest.mark.parametrize("limit", ["0", "0.001MB"])
def test_a_cache_smaller_than_a_read(web, cold, monkeypatch, limit):
    monkeypatch.setenv("EPISODE_BROWSER_CACHE_SIZE", limit)
    assert read(web) == NOISE
    assert web.sent() < 1.1 * len(NOISE)
    assert size_of(cold) < 1e6


@pytest.mark.usefixtures("noise")
@pytest.mark.parametrize("place", [0, 20_000, 1_000_000])
def test_a_damaged_cache_is_not_believed(web, cold, place):
    read(web, 0, 3_000_000)
    restart()
    disk.disk_cache().disk._connection.close()
    disk._cache_at.cache_clear()
    with (cold / "remote/pieces-1.sqlite").open("r+b") as file:
        file.seek(place)
        file.write(b"\xff" * 20_000)
    assert read(web, 0, 3_000_000) == NOISE[:3_000_000]


def test_two_processes_and_a_kill(web, noise, monkeypatch):
    monkeypatch.setenv("EPISODE_BROWSER_CACHE_SIZE", "6MB")
    doomed, other = python(READER, web.url, noise, 10**6), python(READER, web.url, noise, 60)
    while len(web.log) < 60 and doomed.poll() is None:
        time.sleep(0.01)
    doomed.kill()
    assert (doomed.wait(), other.wait()) == (-signal.SIGKILL, 0)
    web.log.clear()
    assert read(web) == NOISE
    assert disk.disk_cache().problem is None


def test_a_full_disk_costs_only_the_caching(web, noise):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    reader = python(READER, web.url, noise, 20, preexec_fn=fill_the_disk, stdout=subprocess.PIPE, text=True)
    assert "The disk cache cannot be written" in reader.communicate()[0]
    assert reader.returncode == 0
    assert read(web) == NOISE


@pytest.mark.usefixtures("noise")
def test_the_command_shows_and_clears_it(web, cold, monkeypatch):
    read(web)
    assert f"12 MB  {web.url}\n12 MB of at most 10 GB in {cold}" in run("cache").stdout
    assert run("cache", "--clear").stdout.startswith("0 kB of at most")
    assert size_of(cold) < 1e6
    monkeypatch.setenv("EPISODE_BROWSER_CACHE_SIZE", "lots")
    assert "'lots' is not a size" in run("cache").stderr
