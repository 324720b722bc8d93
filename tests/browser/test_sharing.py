"""The Share menu, the HTML file, /embed, and opening another person's link."""

import shlex
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support.browser import button, episode_url, eventually, expect_frame, on_screen, press, slider
from ..support.clips import bare_stamps, clip, frames_of, link_to
from ..support.lerobot import FRONT, LENGTHS, WRIST
from ..support.server import running
from ..support.stamps import stamp, write_video
from ..support.web import Reply, Server
from .test_plots import statistics_row

MARKUP = '</script><img src=x onerror="throw 1"><!--'


def share(page, item):
    button(page, "Share").click()
    button(page, item).click()


def saved(page, kind, folder):
    with page.expect_download() as download:
        button(page, f"Save {kind}").dblclick()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_the_menu_makes_a_clip_of_the_view(page, visit, originals, tmp_path):
    visit(originals / "v3", episode=2, range="3-12", step=5, cameras=WRIST)
    expect_frame(page, 2, 5, [WRIST])
    share(page, "Clip…")
    expect(page.get_by_role("img", name="Preview")).to_be_visible()
    page.get_by_label("Only the cameras").check()
    expect(page.get_by_role("dialog")).to_contain_text("96 × 64")
    file = saved(page, "MP4", tmp_path)
    assert file.name == "v3-episode-2-steps-3-12.mp4"
    assert list(map(bare_stamps, frames_of(file))) == [[(2, step)] for step in range(3, 13)]


def test_a_long_clip_shows_progress_and_can_be_cancelled(page, visit, tmp_path):
    visit(make.write_v2(tmp_path / "long", [50_000], cameras=()))
    share(page, "Clip…")
    button(page, "Save MP4").click()
    eventually(page, lambda: page.get_by_role("progressbar").evaluate("meter => meter.value") > 0, True)
    button(page, "Cancel").click()
    expect(page.get_by_text("Cancelled. Nothing was saved.")).to_be_visible()


def test_the_html_file_plays_its_range_with_no_network(page, visit, v2, tmp_path):
    make.write_lines(v2 / "meta/tasks.jsonl", [{"task_index": 0, "task": MARKUP}])
    action = make.action_of(2, 31)
    make.put_column(make.v2_rows(v2, 2), "force", np.where(np.arange(31) == 20, np.nan, 1))
    visit(v2, episode=2, range="10-24", step=15)
    expect_frame(page, 2, 15)
    press(page, "n")
    page.keyboard.type(f"slips {MARKUP}\n")
    expect(page.get_by_role("list", name="Notes")).to_contain_text("slips")
    share(page, "HTML file…")
    expect(page.get_by_role("dialog")).to_contain_text("About ")
    file = saved(page, "HTML", tmp_path)
    page.context.set_offline(True)
    page.goto(file.as_uri())
    expect_frame(page, 2, 15)
    press(page, "Home ArrowLeft")
    for step in range(10, 25):
        expect_frame(page, 2, step)
        press(page, "ArrowRight")
    expect_frame(page, 2, 24)
    expect(page.locator("[data-plot-drawn]").first).to_be_visible()
    expect(page.get_by_label("Return so far", exact=True).first).to_have_text("12.50")
    expect(page.locator(".eb-task")).to_have_text(MARKUP)
    expect(page.get_by_role("list", name="Notes")).to_contain_text(f"slips {MARKUP}")
    expect(button(page, "Drop")).to_have_count(0)
    page.get_by_role("tab", name="Statistics").click()
    eventually(
        page, lambda: list(map(float, statistics_row(page, "gripper", "action")[1:3])), action[[10, 24], 2].tolist()
    )
    page.get_by_role("tab", name="Findings").click()
    expect(page.get_by_role("tabpanel", name="Findings")).to_contain_text("force")
    for name in "Metadata", "Schema", "Texts and extras":
        page.get_by_role("tab", name=name).click()
    page.evaluate("location.hash = 'step=12'")
    expect_frame(page, 2, 12)
    page.goto("about:blank")
    page.goto(f"{file.as_uri()}#step=3")
    expect_frame(page, 2, 10)
    expect(page.get_by_text("this file has steps 10 to 24")).to_be_visible()
    press(page, "Space")
    expect_frame(page, 2, 24)
    eventually(page, lambda: page.url.partition("#")[2], "step=24")


def test_the_html_file_shows_a_missing_frame_as_missing(page, v2, tmp_path):
    write_video(next(v2.glob(f"videos/*/{WRIST}/episode_000002.mp4")), [stamp(2, step) for step in range(25)])
    page.goto(clip(link_to(v2, episode=2, step=24), tmp_path / "a.html").as_uri())
    expect_frame(page, 2, 24)
    press(page, "ArrowRight")
    eventually(page, lambda: on_screen(page), [[2, 25], None])
    expect(page.get_by_text("the video has no frame for step 25")).to_be_visible()


def test_a_comparison_as_a_file(page, originals, tmp_path):
    link = link_to(originals / "v3", "compare", episodes="2,1", align="grasp", at="10,4", range="8-15", step=9)
    page.goto(clip(link, tmp_path / "a.html").as_uri())
    names = [f"{FRONT}, episode {episode}" for episode in (2, 1)]
    eventually(page, lambda: on_screen(page, names), [[2, 9], [1, 3]])
    press(page, "End")
    eventually(page, lambda: on_screen(page, names), [[2, 15], [1, 9]])
    expect(page.locator("[data-plot-drawn]").first).to_be_visible()


def test_embed_shows_the_player_alone_and_says_what_is_wrong(page, app, originals):
    page.goto(f"{app}/embed?{urlencode({'source': originals / 'v3', 'episode': 3, 'step': 7})}")
    expect_frame(page, 3, 7)
    press(page, "d ] ArrowRight")
    expect_frame(page, 3, 8)
    expect(page.locator("[data-plot-drawn]").first).to_be_visible()
    expect(page.get_by_text("Reviews are made in the app.")).to_be_visible()
    press(page, "Space")
    expect_frame(page, 3, LENGTHS[3] - 1)
    page.goto(f"{app}/embed?{urlencode({'source': originals / 'v3', 'episode': 99})}")
    expect(page.get_by_role("alert")).to_contain_text("99")


@pytest.mark.parametrize("is_allowed", [True, False])
def test_a_shared_server_is_framed_only_by_the_sites_it_names(page, v2, is_allowed):
    with (
        Server() as site,
        running(v2, "--shared", "--base-path", "/robots", *["--allow-embed", site.url] * is_allowed) as app,
    ):
        frame = f'<iframe src="{app}/robots/embed?episode=1&step=4" width=1000 height=700></iframe>'
        site.answer = lambda _: Reply(200, {"Content-Type": "text/html"}, frame.encode())
        refusals = []
        page.on("console", lambda message: "frame-ancestors" in message.text and refusals.append(message))
        page.goto(site.url)
        if is_allowed:
            eventually(page, lambda: on_screen(page.frame_locator("iframe")), [[1, 4]] * 2)
        else:
            eventually(page, lambda: len(refusals), 1)


def test_the_copied_command_opens_the_same_view_on_another_port(page, app, web, v2):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(episode_url(app, f"{web.url}/v2", episode=2, step=9, cameras=WRIST))
    expect_frame(page, 2, 9, [WRIST])
    share(page, "Copy a command")
    expect(page.get_by_text("Copied: episode-browser")).to_be_visible()
    program, link = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert program == "episode-browser"
    with running(link) as other:
        page.goto(other)
        expect_frame(page, 2, 9, [WRIST])
        expect(page.get_by_role("img", name=FRONT, exact=True)).to_be_hidden()
        expect(slider(page)).to_have_value("9")
