"""What a view keeps when it becomes an HTML file, or when it is left by the sidebar."""

import numpy as np
import pytest
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support import logs, rlds
from ..support.browser import chart_in, eventually, expect_frame, link_of
from ..support.clips import clip, link_to

TRACES = "chart => chart.figure.traces.map(({name, x, y, line}) => ({name, x, y, line}))"


def traces(page, name):
    return chart_in(page.get_by_role("figure", name=name).first).evaluate(TRACES)


def follow(page, name):
    page.get_by_test_id("stSidebar").get_by_role("link", name=name).click()


@pytest.mark.parametrize("steps", ["10-20", "0-5"])
def test_the_html_file_of_a_logs_range_has_the_apps_curves(page, visit, tmp_path, steps):
    log = logs.write_log(tmp_path / "take")
    visit(log, range=steps)
    eventually(page, lambda: [bool(each["x"]) for each in traces(page, "pan")], [True, True])
    in_the_app = traces(page, "pan")
    page.goto(clip(link_to(log, range=steps), tmp_path / "range.html").as_uri())
    eventually(page, lambda: traces(page, "pan"), in_the_app)


def test_the_html_file_keeps_the_prompts_pictures_without_every_camera(page, tmp_path):
    vima = rlds.write_vima(tmp_path / "vima")
    page.goto(clip(link_to(vima, cameras="observation/image"), tmp_path / "one.html").as_uri())
    expect(page.locator(".eb-fields-above img").first).to_be_visible()


def test_the_sidebar_keeps_the_episode_and_the_comparison(app, page, v2, v3):
    page.goto(f"{app}/compare?source={v3}&episodes=2,b:4&b.source={v2}&align=share&step=7")
    expect(page.get_by_label("Alignment")).to_have_value("share")
    compared = {"source": str(v3), "episodes": "2,b:4", "b.source": str(v2), "align": "share", "step": "7"}
    follow(page, "Compare")
    eventually(page, lambda: link_of(page), compared)
    follow(page, "Episode")
    expect_frame(page, 2, 0)
    follow(page, "Compare")
    eventually(page, lambda: link_of(page), compared)
    follow(page, "Dataset")
    expect(page.get_by_text("Scanned 5 of 5 episodes")).to_be_visible()
    follow(page, "Compare")
    eventually(page, lambda: link_of(page), compared)

    follow(page, "Episode")
    expect_frame(page, 2, 0)
    page.keyboard.press("]")
    expect_frame(page, 3, 0)
    expect(page.get_by_test_id("stSidebar").locator('a[href*="compare"][href*="episode=3"]')).to_be_visible()
    follow(page, "Compare")
    eventually(page, lambda: link_of(page).get("episodes"), "3,4")


@pytest.mark.parametrize("unnamed_first", [False, True])
def test_actions_of_one_width_are_overlaid_if_only_one_has_names(app, page, originals, v2, tmp_path, unnamed_first):
    make.edit_feature(v2, "action", names=None)
    make.edit_feature(v2, "observation.state", names=["a", "b", "c"])
    first, second = (v2, originals / "v3") if unnamed_first else (originals / "v3", v2)
    link = {"episodes": "0,b:1", "b.source": second, "signals": "action"}
    expected = [make.action_of(episode, make.LENGTHS[episode])[:, 1] for episode in (0, 1)]
    app_link = link_to(first, "compare", **link)
    for url in app_link.replace("http://127.0.0.1:9", app), clip(app_link, tmp_path / "both.html").as_uri():
        page.goto(url)
        plot = page.locator(".eb-plot").nth(1)
        expect(plot).to_contain_text("matched by position")
        for trace, values in zip(chart_in(plot).evaluate(TRACES), expected, strict=True):
            np.testing.assert_array_equal(trace["y"], values)
