"""What an HTML file holds, and what it must not."""

import base64
import json
import re

import numpy as np

from episode_browser.analysis.scan.engine import Scanner
from episode_browser.export.html.page import ENTRY
from episode_browser.player.bundle import bundle, style_sheet
from loaders.errors import RemoteError

from ...support import lerobot as make
from ...support.clips import clip, link_to, run_clip
from ...support.lerobot import FRONT, WRIST
from ...support.stamps import write_video


def test_it_holds_only_its_view_and_no_path(v2, tmp_path):
    next(v2.glob(f"videos/*/{WRIST}/episode_000002.mp4")).write_bytes(b"broken")
    text = clip(link_to(v2, episode=2, range="5-9", signals="action"), tmp_path / "a.html").read_text()
    assert re.findall(r'id="frame-([\d-]+)"', text) == [f"0-0-{step}" for step in range(5, 10)]
    assert "episode_000002.mp4" in text
    assert str(tmp_path) not in text
    contents = re.search(r'id="contents">(.*?)</script>', text)[1]
    assert "observation.state" not in contents
    (values,) = json.loads(contents)["episodes"][0]["signals"]
    np.testing.assert_array_equal(np.frombuffer(base64.b64decode(values)), make.action_of(2, 31)[5:10].T.ravel())


def test_an_episode_whose_server_fails_during_the_checks_is_shared_as_unchecked(v2, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise RemoteError("episode_000002.parquet", "the server answered 503")

    monkeypatch.setattr(Scanner, "scan_one", fail)
    text = clip(link_to(v2, episode=2), tmp_path / "a.html").read_text()
    assert re.findall(r'"isChecked": ?(true|false)', text) == ["false"]


def test_our_own_code_cannot_end_its_element():
    assert not re.search("<(/script|/style|!--)", bundle(ENTRY) + style_sheet(), re.IGNORECASE)


def test_noise_is_shrunk_until_it_can_be_mailed_and_the_size_is_said_first(tmp_path, monkeypatch):
    monkeypatch.setattr("episode_browser.export.html.page.MAILABLE", 1_000_000)
    root = make.write_v2(tmp_path / "set", [30], cameras=(FRONT,))
    noise = np.random.default_rng(0).integers(0, 255, (30, 240, 320, 3), np.uint8)
    write_video(next(root.glob("videos/*/*/*.mp4")), noise, options={"preset": "ultrafast", "crf": "5"})
    said = run_clip(link_to(root), out := tmp_path / "a.html", "--dry-run").output
    assert not out.exists()
    assert "of their width" in said
    number, unit = re.match(r"About ([\d.]+) (.B)", said).groups()
    size = clip(link_to(root), out).stat().st_size
    assert size < 1_100_000
    assert abs(float(number) * {"kB": 1e3, "MB": 1e6}[unit] - size) < 0.1 * size
