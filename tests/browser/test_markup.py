"""Whatever a dataset or a link says is shown as it is written."""

import pytest
from playwright.sync_api import expect

from ..support import atari, rlds
from ..support import lerobot as make
from ..support.browser import chart, eventually, expect_frame
from ..support.stamps import stamp
from .test_plots import PIXEL_OF

HTML = '<img src=x onerror="throw 1"><b>b</b> %{y}'
MARKDOWN = "**c** `d` $e$ :red[f] ![g](h) :smile: :streamlit: i -> j -- k <= l www.robots.test m@robots.test &amp;"
MARKUP = f"{HTML} {MARKDOWN} :material/home: http://robots.test/n"


def expect_no_markup(page):
    expect(page.locator("img[src=x], img[src=h], a[href*='robots.test']:not([href*='source='])")).to_have_count(0)


def test_tasks_and_labels(page, visit, v2):
    root = v2.rename(v2.with_name(MARKDOWN))
    make.write_lines(root / "meta/tasks.jsonl", [{"task_index": 0, "task": MARKUP}])
    for name in "action", "observation.state":
        make.edit_feature(root, name, names=[HTML, "elbow", "gripper"])
    visit(root, plots="grouped")
    expect(page.locator(".eb-task")).to_have_text(MARKUP)
    assert MARKDOWN in page.get_by_test_id("stSidebar").inner_text()
    plot = chart(page, "action · observation.state")
    page.get_by_role("button", name=HTML, exact=True).first.click()
    eventually(page, lambda: plot.locator(".eb-line").count(), 2)
    page.mouse.move(*plot.evaluate(PIXEL_OF, 3))
    expect(page.get_by_role("tooltip")).to_contain_text(HTML)
    for tab in "Statistics", "Texts and extras", "Metadata", "Schema", "Findings":
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_role("tabpanel", name=tab)).to_contain_text(HTML)
    expect(page.locator(".eb img:not(.eb-still > *, .eb-strip img)")).to_have_count(0)
    expect_no_markup(page)


def test_names_of_fields(app, page, visit, tmp_path):
    camera, signal = '<img src=x onerror="throw 1"> **b**', "action/<i>x<br>"
    schema = {camera: rlds.image(*stamp(0, 0).shape), "action": rlds.group({"<i>x<br>": rlds.tensor("float32")})}
    values = [[make.png(stamp(0, step)) for step in range(3)], [0.0, 1.0, float("nan")]]
    episode = {f"steps/{name}": value for name, value in zip((camera, signal), values, strict=True)}
    root = rlds.write_dataset(tmp_path / "set", schema, [[episode] * 2])
    visit(root, signals=signal)
    expect_frame(page, 0, 0, [camera])
    page.mouse.move(*chart(page, signal).evaluate(PIXEL_OF, 1))
    expect(page.get_by_role("tooltip")).to_have_text(f"{signal}step 1: 1")
    page.get_by_role("tab", name="Findings").click()
    expect(page.get_by_role("tabpanel", name="Findings")).to_contain_text(signal)
    expect_no_markup(page)
    page.goto(f"{app}/dataset?source={root}")
    expect(page.locator(".eb-findings")).to_contain_text(signal)
    expect_no_markup(page)


def test_prompts(page, visit, tmp_path):
    rows = [row | {"system": MARKUP, "problem": f"{MARKUP} <image>"} for row in atari.vlm_rows(0, 4)]
    visit(atari.write_shards(tmp_path / "set", atari.vlm_table(rows)))
    expect(page.get_by_text(MARKUP).last).to_be_visible()
    expect_no_markup(page)


@pytest.mark.parametrize("parameter", ["episode", "split", "step", "cameras"])
def test_errors_about_a_link(page, visit, v2, parameter):
    visit(v2, **{parameter: MARKUP})
    expect(page.get_by_text(HTML).first).to_be_visible()
    assert MARKUP in page.locator("body").inner_text()
    expect_no_markup(page)


def test_errors_about_a_dataset(page, visit, v2):
    root = v2.rename(v2.with_name(MARKDOWN))
    make.v2_video(root, 0).unlink()
    visit(root)
    page.get_by_role("tab", name="Findings").click()
    expect(page.get_by_role("tabpanel", name="Findings")).to_contain_text(MARKDOWN)
    expect_no_markup(page)
    (root / "meta/info.json").write_text("{")
    visit(root)
    expect(page.get_by_role("alert")).to_contain_text("the JSON is broken")
    assert f"{root}/meta/info.json" in page.get_by_role("alert").inner_text()
    expect_no_markup(page)
