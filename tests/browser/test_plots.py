"""Plots and statistics."""

import numpy as np
import pytest
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support.browser import button, chart, eventually, expect_frame, link_of, slider

# Where a step's point is drawn, against which clicks and the cursor are judged.
PIXEL_OF = """(chart, step) => {
  const [x, y] = chart.querySelector(".eb-line").getAttribute("d").slice(1).split("L")[step].split(",").map(Number);
  const box = chart.getBoundingClientRect();
  return [box.left + x, box.top + y];
}"""


def statistics_row(page, label, signal):
    rows = page.locator(".eb-statistics tbody tr").evaluate_all(
        "rows => rows.map(r => [...r.cells].map(c => c.textContent))"
    )
    return next((row[2:] for row in rows if row[0] == label and row[1].startswith(signal)), None)


@pytest.mark.parametrize("axis", ["step", "time"])
def test_a_click_seeks_and_the_cursor_follows(page, visit, v2, axis):
    make.put_column(make.v2_rows(v2, 2), "timestamp", np.arange(31) / 19)
    visit(v2, episode=2, axis=axis)
    page.mouse.click(*chart(page, "elbow").evaluate(PIXEL_OF, 17))
    expect_frame(page, 2, 17)
    cursor, curves = page.get_by_role("figure", name="shoulder").locator(".eb-cursor"), chart(page, "shoulder")
    # The plot may move between the two readings, when Streamlit's page takes the player over.
    eventually(page, lambda: cursor.bounding_box()["x"] - curves.evaluate(PIXEL_OF, 17)[0], pytest.approx(0, abs=1.5))


def test_a_drag_zooms_every_plot_and_narrows_the_statistics(page, visit, originals):
    visit(originals / "v3", episode=2, step=12)
    elbow = chart(page, "elbow")
    assert elbow.evaluate("chart => chart.figure.traces.map(trace => [trace.name, trace.y[3]])") == [
        ["action", 203.25],
        ["observation.state", 202.25],
    ]
    page.mouse.move(*elbow.evaluate(PIXEL_OF, 10))
    page.mouse.down()
    page.mouse.move(*elbow.evaluate(PIXEL_OF, 20), steps=5)
    page.mouse.up()
    eventually(page, lambda: chart(page, "gripper").evaluate("chart => chart.figure.xRange"), [10, 20])
    assert slider(page).input_value() == "12"
    expect(page.get_by_label("Return so far", exact=True).first).to_have_text("6.500")

    page.get_by_role("tab", name="Statistics").click()
    values = make.action_of(2, 31)[:, 2].astype(np.float64)
    for rows in values[10:21], values:
        expected = [values[12], rows.min(), rows.max(), rows.mean(), rows.std()]
        *computed, low, high, _, _ = statistics_row(page, "gripper", "action")
        assert list(map(float, computed)) == pytest.approx(expected, rel=1e-5)
        assert (low, float(high)) == ("–", 11)
        page.keyboard.press("x")
    expect(page.get_by_text("Declared for the episode")).to_be_visible()


@pytest.mark.parametrize("switch", ["Derivative", "Normalise", "Grouped"])
def test_a_switch_that_rebuilds_the_plots_paints_no_empty_ones(page, visit, originals, switch):
    visit(originals / "v3", episode=2)
    chart(page, "elbow")
    button(page, "Curves").click()
    in_next_paint = page.get_by_text(switch, exact=True).evaluate("""async (control) => {
      const first = () => document.querySelector(".eb-plot");
      const before = first();
      control.click();
      await new Promise(requestAnimationFrame);
      return { isNew: first() !== before, hasCurve: Boolean(first().querySelector(".eb-line")) };
    }""")
    assert in_next_paint == {"isNew": True, "hasCurve": True}


def test_thinning_keeps_a_spike_and_a_gap(page, visit, tmp_path):
    root = make.write_v2(tmp_path / "long", [30_000], cameras=())
    values = np.zeros(30_000)
    values[[12_345, 20_001]] = 99, np.nan
    make.put_column(make.v2_rows(root, 0), "force", values)
    visit(root, signals="force", step=20_001)
    trace = chart(page, "force").evaluate("chart => chart.figure.traces[0]")
    points = dict(zip(trace["x"], trace["y"], strict=True))
    assert len(points) < 4000
    assert (points[12_345], points[20_001]) == (99, None)
    expect(page.locator(".eb-readout")).to_contain_text("NaN")
    page.get_by_role("tab", name="Statistics").click()
    expect(page.get_by_text("1 step left out")).to_be_visible()


def test_signals_can_be_chosen_and_downloaded(page, visit, originals):
    visit(originals / "v2", episode=1)
    button(page, "Signals 4/8").click()
    button(page, "None").click()
    page.get_by_role("checkbox", name="frame_index").check()
    expect(page.locator(".eb-plot")).to_have_count(1)
    assert chart(page, "frame_index").evaluate("chart => chart.figure.traces[0].y") == list(range(14))
    eventually(page, lambda: link_of(page).get("signals"), "frame_index")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert download.value.path().read_text().splitlines()[1].startswith("0,100,100.25,100.5,")


def test_an_episode_of_one_step(page, visit, tmp_path):
    visit(make.write_v2(tmp_path / "short", [1]))
    expect_frame(page, 0, 0)
    marks = chart(page, "elbow").locator(".eb-points").evaluate_all("all => all.map(each => each.getAttribute('d'))")
    assert [each.count("M") for each in marks] == [1, 1]


def test_plots_do_not_wait_for_frames_that_never_come(page, visit, v2):
    page.route("**/episodes/*/frames/*", lambda route: None)
    visit(v2)
    chart(page, "elbow")
    expect(page.get_by_text("Loading step 0…")).to_have_count(2)
