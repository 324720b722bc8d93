"""What the live Hub, its mirrors and people's networks do, as far as the stand-ins have been taught it."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from episode_browser import DatasetError, open_dataset
from loaders.sources import Policy, locate
from loaders.sources.remote import hub as hub_store
from loaders.sources.remote import retries

from ...support import atari
from ...support.checks import assert_is_itself
from ...support.hub import TOKEN, Mirror
from ...support.overview import CLIENT, Page, data  # noqa: F401 (a fixture)
from ...support.recordings import write_arms
from ...support.remote import settle
from ...support.server import PROJECT
from ...support.web import Reply, SocksProxy

NOISE = np.random.default_rng(0).bytes(2_000_000)
PLACES = range(0, len(NOISE), 200_000)


def test_one_signed_address_serves_every_range(hub, tmp_path):
    (tmp_path / "noise.bin").write_bytes(NOISE)
    hub.push("org/name", tmp_path)
    folder = locate("org/name", None, Policy()).folder
    folder.entries()  # which gives the size without an address
    hub.forget()
    assert [folder.read("noise.bin", at, 50) for at in PLACES] == [NOISE[at : at + 50] for at in PLACES]
    assert ([request.method for request in hub.log], len(hub.storage.log)) == (["HEAD"], len(PLACES))


def test_the_same_behind_a_web_server(web, hub, tmp_path):
    (path := tmp_path / "noise.bin").write_bytes(NOISE)

    def redirect(request, _):
        span = f"&Range={request.headers['range']}" if "range" in request.headers else ""
        return Reply(302, {"Location": f"{hub.storage.url}{path}?Signature={hub.storage.signature}{span}"})

    web.fail("GET", redirect)
    folder = locate(web.url, None, Policy()).folder
    assert [folder.read("noise.bin", at, 50) for at in PLACES] == [NOISE[at : at + 50] for at in PLACES]
    assert (len(web.asked("GET")), len(hub.storage.log)) == (2, len(PLACES))


class Clock:
    """Stands in for `time`: sleeping opens the next window of the rate limit."""

    def __init__(self, hub, on_sleep=lambda: None, quota=10):
        self.hub, self.on_sleep, self.quota, self.now, self.pauses = hub, on_sleep, quota, 1.0, []

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.on_sleep()
        self.pauses.append(round(seconds))
        self.now, self.hub.quota = self.now + seconds, self.quota


def test_reading_goes_on_through_several_windows_and_says_so(hub, tmp_path, monkeypatch, caplog):
    hub.push("org/arms", write_arms(tmp_path / "arms", 20, ()))
    dataset = open_dataset("org/arms")
    settle()
    monkeypatch.setattr(retries, "time", clock := Clock(hub))
    hub.quota = 0
    assert [len(episode) for episode in dataset] == list(range(120, 140))
    assert len(clock.pauses) > 1
    assert set(clock.pauses) == {288}
    assert f"{hub.host} is limiting requests (429 Too Many Requests). Trying again in 288 s." in caplog.text


def test_a_scan_shows_its_wait_while_a_viewer_is_told_at_once(hub, tmp_path, monkeypatch, data):  # noqa: F811
    hub.push("org/arms", write_arms(tmp_path / "arms", 6))
    page, is_waiting, go_on = Page("org/arms"), threading.Event(), threading.Event()
    settle()
    monkeypatch.setattr(retries, "time", Clock(hub, lambda: (is_waiting.set(), go_on.wait(20)), quota=None))
    hub.quota = 0
    page.dataset_scan.start()
    assert is_waiting.wait(20)
    assert "is limiting requests" in page.get("progress")["delay"]
    assert "is limiting requests" in CLIENT.get(f"{page.url}/thumbnails/5?edition={page.dataset_scan.name}").text
    go_on.set()
    assert [page.wait()[key] for key in ("scanned", "failure", "delay")] == [6, None, ""]


@pytest.mark.parametrize("is_the_hub", [True, False])
def test_a_mirrors_redirect_carries_the_token_only_to_the_hub(hub, v3, monkeypatch, is_the_hub):
    hub.push("org/name", v3, access="private")
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setattr(hub_store, "HUB_ORIGINS", (hub.url,) * is_the_hub)
    with Mirror(hub.url) as mirror:
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", mirror.url)
        if is_the_hub:
            assert_is_itself(open_dataset("org/name")[2], 2)
        else:
            with pytest.raises(DatasetError, match=f"redirected to {hub.url}, .*set HF_ENDPOINT"):
                open_dataset("org/name")
    trusted = [request for request in hub.everything() if "authorization" in request.headers]
    assert trusted == (hub.log if is_the_hub else [])


def test_answers_about_money_are_named(hub, google, web, v3, tmp_path):
    hub.push("org/name", v3, access="unpaid")
    (tmp_path / "paid-robots").mkdir()
    web.fail("", Reply(402))
    for source, message in {
        "org/name": r"wants payment for this \(Private storage limit reached\)",
        f"{web.url}/v3": "wants payment",
        "gs://paid-robots/cubes": "requester-pays bucket.*--billing-project",
    }.items():
        with pytest.raises(DatasetError, match=message):
            open_dataset(source)


@pytest.mark.parametrize("source", ["hf://buckets/org/name/cubes", "https://huggingface.co/buckets/org/name"])
def test_a_bucket_on_the_hub_is_called_one(source):
    with pytest.raises(DatasetError, match=r"Storage Bucket.*hf buckets sync"):
        open_dataset(source)


def info(source, **variables):
    command = [sys.executable, "-m", "episode_browser", "info", source]
    return subprocess.run(command, cwd=PROJECT, env=os.environ | variables, capture_output=True, text=True)


def test_a_socks_proxy_is_used(web, v3):
    with SocksProxy(int(web.host.rpartition(":")[2])) as proxy:
        assert info(f"{web.url}/v3", ALL_PROXY=proxy.url).returncode == 0
        proxy.shutdown()
    assert proxy.connections


@pytest.mark.parametrize(
    ("variable", "value"),
    [("ALL_PROXY", "socks4://me:secret@127.0.0.1:1"), ("SSL_CERT_FILE", "absent.pem"), ("SSL_CERT_FILE", "README.md")],
)
def test_a_setting_that_cannot_be_used_is_named(web, v3, variable, value):
    done = info(f"{web.url}/v3", **{variable: value})
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert variable in done.stderr
    assert "secret" not in done.stderr


def test_other_subsets_on_a_web_server(web, tmp_path):
    for name, steps, shards in ("pong", 2, 1), ("qbert", 3, 11), ("hashed", 4, 1):
        atari.write_shards(tmp_path / name, atari.jat_table([steps] * 11), count=shards)
    next((tmp_path / "hashed").iterdir()).rename(tmp_path / "hashed/train-00000-of-00001-a1b2.parquet")
    configs = (f"- config_name: {name}\n  data_files: {name}/train-*\n" for name in ("pong", "qbert", "hashed"))
    (tmp_path / "README.md").write_text(f"---\nconfigs:\n{''.join(configs)}---\n")
    first = open_dataset(f"{web.url}/pong/train-00000-of-00001.parquet")
    picked = open_dataset(first.location, subset="qbert")
    assert (len(picked), len(open_dataset(picked.location, "qbert", "train")[10])) == (11, 3)
    with pytest.raises(DatasetError, match=r"hashed cannot be found by their names.*Give the address of one"):
        open_dataset(first.location, subset="hashed")
