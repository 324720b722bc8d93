"""The chart that clips and the evidence of findings share."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from episode_browser.export.charts.layout import Curve, Forecast, Plot, lay_out
from episode_browser.export.charts.rendering import as_svg, paint
from episode_browser.export.charts.style import Box

RED = "#ff0000"


def chart_of(values, label="x", **plot):
    curve = Curve(label, RED, np.arange(len(values)), np.array(values, float))
    return lay_out(Plot("", [curve], **plot), Box(0, 0, 453, 130), range(len(values)))


def test_wild_predictions_leave_an_action_and_its_state_on_one_scale():
    steps = np.arange(10)
    curves = [Curve(name, RED, steps, steps / 10, is_dashed=name == "action") for name in ("action", "state")]
    wild = Forecast("policy", RED, steps, np.full((10, 3), 500.0))
    action, state = lay_out(Plot("", curves, forecasts=[wild]), Box(0, 0, 453, 130), range(10)).lines
    np.testing.assert_array_equal(action.points, state.points)


def test_pixels_and_svg_show_a_spike_at_the_same_place_however_long_the_episode():
    values = np.zeros(100_001)
    values[[25_000, 25_001]] = 1, np.nan
    chart, page = chart_of(values), Image.new("RGB", (453, 150), "white")
    paint(chart, page)
    pixels = np.asarray(page, int)[30:60]
    assert (pixels[..., 0] - pixels[..., 1]).sum(axis=0).argmax() == pytest.approx(52 + 400 / 4, abs=1)
    paths = [each.get("d") for each in ElementTree.fromstring(as_svg(chart, 453, 150)) if each.tag.endswith("path")]
    assert len(paths) == 2  # The missing value leaves a gap.
    points = np.array([point.split() for point in paths[0][1:-2].split("L")], float)
    assert points[points[:, 1].argmin(), 0] == pytest.approx(52 + 400 / 4, abs=1)
    assert len(points) < 1000


def test_a_label_stays_text():
    drawing = ElementTree.fromstring(as_svg(chart_of([0, 1], "<script>\x00&"), 453, 150))
    assert "<script> &" in [each.text for each in drawing if each.tag.endswith("text")]


@pytest.mark.parametrize("values", [[5], [np.nan, np.nan], [1e308, -1e308, np.inf], [1.7e18, 1.7e18]])
def test_odd_values_give_finite_coordinates(values):
    with np.errstate(all="raise"):
        chart = chart_of(values, highlighted=range(1))
    assert all(np.isfinite(line.points).all() for line in chart.lines)
    assert len(chart.lines) == int(np.isfinite(values).any())
