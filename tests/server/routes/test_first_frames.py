import base64
import io
import re

import pytest
from PIL import Image

from episode_browser.export.report.page import report_page

from ...support.lerobot import FRONT, v2_video
from ...support.overview import CLIENT, Page
from ...support.remote import web  # noqa: F401 (a fixture)
from ...support.tabletop import BLOCK, HEIGHT, WIDTH, block_of, write_tabletop
from ...support.web import Reply

pytestmark = pytest.mark.usefixtures("data")


def finished(page, **parameters):
    while (answer := page.get("first-frames", **parameters))["state"] in ("waiting", "running"):
        pass
    return answer


def episode_at_the_block_of(episode, answer):
    grid, (left, top) = answer["drawn"]["episodes"], block_of(episode)
    return grid[(top + BLOCK // 2) * len(grid) // HEIGHT][(left + BLOCK // 2) * len(grid[0]) // WIDTH]


def test_each_scene_has_an_overlay_from_the_fixed_camera_and_the_report_shows_the_change(tmp_path):
    source = write_tabletop(tmp_path / "table")
    page = Page(source)
    page.scan()
    first, second = finished(page), finished(page, scene=2)
    assert (first["camera"], first["scenes"]) == (FRONT, [[1, 12], [2, 10]])
    assert [episode_at_the_block_of(episode, first) for episode in range(12)] == list(range(12))
    assert [episode_at_the_block_of(episode, second) for episode in range(12, 22)] == list(range(12, 22))
    assert episode_at_the_block_of(11, second) == -1

    scan = page.dataset_scan
    report = report_page(scan.dataset, scan.snapshot(), "http://app")
    shown = re.findall(r'(Before|After): episode (\d+).*?base64,(.*?)"', report)
    assert [(role, int(episode)) for role, episode, _ in shown] == [("Before", 11), ("After", 12)]
    for _, episode, file in shown:
        left, top = block_of(int(episode))
        red, green, _ = Image.open(io.BytesIO(base64.b64decode(file))).getpixel((left + BLOCK // 2, top + BLOCK // 2))
        assert red - green > 200


def test_remote_frames_wait_for_a_click_and_outlast_an_outage_and_a_broken_episode(tmp_path, web):  # noqa: F811
    v2_video(write_tabletop(tmp_path / "table", 6), 2).write_bytes(b"not a video")
    page = Page(f"{web.url}/table")
    assert (page.get("first-frames")["state"], web.asked("mp4")) == ("offered", [])
    web.fail("mp4", Reply(503))
    CLIENT.post(f"{page.url}/first-frames")
    assert "503" in finished(page)["failure"]
    web.mend()
    CLIENT.post(f"{page.url}/first-frames")
    answer = finished(page)
    assert (answer["drawn"]["held"], answer["count"], answer["unreadable"]) == (5, 6, [2])
