"""Lays a plot out as rectangles, lines and texts, which rendering.py turns into pixels or SVG."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from ...loaders.readers import Array
from .style import GRID, HIGHLIGHT, Box, fitted, font

TITLE_HEIGHT, RULER_HEIGHT, LEGEND_LINE = 24, 18, 14
FLAT = 0.12  # A curve that would take less than this share of the height gets a scale of its own.
WORD_START = re.compile(r"(?<=[_./ ]).|(?<=[a-z])[A-Z]")
Range = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Curve:
    label: str
    colour: str
    steps: Array
    values: Array
    is_dashed: bool = False
    is_discrete: bool = False
    categories: list[str] | None = None


@dataclass(frozen=True, eq=False)
class Forecast:
    """One policy's predictions of one dimension. `values[i, h]` is that for the step `steps[i] + h`."""

    label: str
    colour: str
    steps: Array
    values: Array
    is_discrete: bool = False

    @property
    def has_chunks(self) -> bool:
        return bool(self.values.shape[1] > 1)

    def chunk(self, index: int, shown: range) -> Curve:
        return self._curve(self.steps[index] + np.arange(self.values.shape[1]), self.values[index], shown)

    def whole(self, shown: range) -> Curve:
        """Returns every prediction for these steps, which with a horizon of one is a curve."""
        return self._curve(self.steps[:, None] + np.arange(self.values.shape[1]), self.values, shown)

    def _curve(self, steps: Array, values: Array, shown: range) -> Curve:
        is_shown = (steps >= shown[0]) & (steps <= shown[-1])
        return Curve(self.label, self.colour, steps[is_shown], values[is_shown], is_discrete=self.is_discrete)


@dataclass(frozen=True)
class Plot:
    title: str
    curves: list[Curve]
    value_range: Range | None = None
    """Without it, the curves decide, and dashed ones get their own scale if theirs is very different."""
    highlighted: range | None = None
    forecasts: Sequence[Forecast] = ()
    """They are on the action's scale. Chunks only get their room, since they differ from frame to frame."""


@dataclass(frozen=True, eq=False)
class Line:
    points: Array
    colour: str
    is_dashed: bool


@dataclass(frozen=True)
class Text:
    x: float
    baseline: float
    text: str
    align: str = "left"
    is_title: bool = False


@dataclass
class Chart:
    box: Box
    area: Box = field(default_factory=lambda: Box(0, 0, 0, 0))
    """The part of the box that the curves fill."""
    action_range: Range = (0, 1)
    rectangles: list[tuple[Box, str]] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)


def x_of(area: Box, steps: range, step: float | Array) -> Array:
    return np.asarray(area.left + (step - steps[0]) / (len(steps) - 1 or 1) * (area.width - 1))


def extent(curves: Sequence[Curve]) -> Range | None:
    """Returns the lowest and the highest finite value, if there is one."""
    values = np.concatenate([[], *(curve.values for curve in curves)])
    finite = values[np.isfinite(values)].clip(-1e300, 1e300)
    return (float(finite.min()), float(finite.max())) if len(finite) else None


def lay_out(plot: Plot, box: Box, steps: range, *, has_ruler: bool = True, label_width: int = 52) -> Chart:
    """The ruler lies below the box."""
    chart, left, width = Chart(box), box.left + label_width, box.width - label_width
    top = _add_heading(chart, plot, left, width)
    area = chart.area = Box(left, top, width, max(box.bottom - top - 6, 10))
    solid, dashed = ([curve for curve in plot.curves if curve.is_dashed == side] for side in (False, True))
    predicted = [each.whole(steps) for each in plot.forecasts]
    solid_range = dashed_range = _padded(plot.value_range or extent([*plot.curves, *predicted]))
    # Only the recording decides, or wild predictions would part an action from the state that follows it.
    recorded = np.ptp(_padded(extent(plot.curves)))
    is_flat = (0 < np.ptp(extent(side) or 0) < FLAT * recorded for side in (solid, dashed))
    if not plot.value_range and solid and dashed and any(is_flat):
        solid_range, dashed_range = _padded(extent(solid)), _padded(extent([*dashed, *predicted]))
        chart.texts.append(Text(area.right - 2, top + 11, "action on its own scale", "right"))
    if plot.highlighted:
        start, stop = x_of(area, steps, np.clip([plot.highlighted[0], plot.highlighted[-1]], steps[0], steps[-1]))
        chart.rectangles.append((Box(round(start) - 3, top, round(stop - start) + 7, area.height), HIGHLIGHT))
    for value, label in _value_labels(plot.curves, solid_range, area.height):
        y = round(float(_y_of(area, solid_range, value)))
        chart.rectangles.append((Box(left, y, width, 1), GRID))
        chart.texts.append(Text(left - 6, y + 4, fitted(label, font(12), label_width - 6), "right"))
    for step in _round_values((steps[0], steps[-1]), width / 80, 1):
        x = round(float(x_of(area, steps, step)))
        chart.rectangles.append((Box(x, top, 1, area.height), GRID))
        if has_ruler:
            chart.texts.append(Text(x, box.bottom + 10, f"{step:.0f}", "centre"))
    if has_ruler:
        chart.texts.append(Text(left - 18, box.bottom + 10, "step", "right"))
    for curve in plot.curves:
        chart.lines += lines_of(curve, area, steps, dashed_range if curve.is_dashed else solid_range)
    for forecast, curve in zip(plot.forecasts, predicted, strict=True):
        if not forecast.has_chunks:
            chart.lines += lines_of(curve, area, steps, dashed_range)
    chart.action_range = dashed_range
    return chart


def _y_of(area: Box, value_range: Range, value: float | Array) -> Array:
    low, high = value_range
    return np.asarray(area.top + (high - np.clip(value, low, high)) / (high - low) * (area.height - 1))


def _padded(value_range: Range | None) -> Range:
    low, high = value_range or (0, 0)
    padding = max(0.07 * (high - low), float(low == high), abs(high) * 1e-12)
    return low - padding, high + padding


def _round_values(value_range: Range, most: float, least_gap: float) -> list[float]:
    low, high = value_range
    least = max((high - low) / most, least_gap)
    if not 0 < least < math.inf:
        return []
    power = 10 ** math.floor(math.log10(least))
    gap = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)
    return [float(f"{count * gap:.12g}") for count in range(math.ceil(low / gap), math.floor(high / gap) + 1)]


def _value_labels(curves: list[Curve], value_range: Range, height: int) -> list[tuple[float, str]]:
    if names := curves[0].categories:
        taken = [value for value in np.unique(curves[0].values).tolist() if math.isfinite(value)]
        if len(taken) <= max(2, height // 12):
            return [(value, names[int(value)]) for value in taken if 0 <= value < len(names)]
    least_gap = 1 if all(curve.is_discrete for curve in curves) else 0
    attempts = (_round_values(value_range, most, least_gap) for most in (3, 5, 8))
    values = next((attempt for attempt in attempts if len(attempt) > 1), [])
    return [(value, re.sub("^-", "−", f"{value:.12g}")) for value in values]


def lines_of(curve: Curve, area: Box, steps: range, value_range: Range) -> Iterator[Line]:
    """Leaves a gap at each value that is not finite."""
    kept = _thinned(curve.values, area.width)
    points = np.stack([x_of(area, steps, curve.steps[kept]), _y_of(area, value_range, curve.values[kept])], 1)
    for is_finite, run in groupby(range(len(kept)), np.isfinite(curve.values[kept]).__getitem__):
        if is_finite:
            xs, ys = points[list(run)].T
            if curve.is_discrete:  # A value holds until the next step.
                xs, ys = xs.repeat(2)[1:], ys.repeat(2)[:-1]
            yield Line(np.stack([xs, ys], 1), curve.colour, curve.is_dashed)


def _thinned(values: Array, width: int) -> Array:
    """Keeps each pixel's lowest and highest value, and a missing one, so that no spike or gap is lost."""
    indices = np.arange(len(values))
    if len(values) <= 3 * width:
        return indices
    is_finite = np.isfinite(values)
    rankings = np.where(is_finite, values, np.inf), np.where(is_finite, -values, np.inf), is_finite
    picked = [own[ranking[own].argmin()] for own in np.array_split(indices, width) for ranking in rankings]
    return np.unique([*picked, indices[-1]])


def _add_heading(chart: Chart, plot: Plot, left: int, width: int) -> int:
    """Adds the title and the legend, and returns where they end."""
    x, baseline = float(left), chart.box.top + TITLE_HEIGHT - 6
    colours = {curve.label: curve.colour for curve in plot.curves}
    policies = {each.label: each.colour for each in plot.forecasts}
    if plot.title:
        chart.texts.append(Text(x, baseline, fitted(plot.title, font(14, 600), width * 0.6), is_title=True))
        x += font(14, 600).getlength(chart.texts[-1].text) + 12
        if len(colours) == 1 and not policies:
            return baseline + 6
    # The title already has what the names of many joints all begin with.
    prefix = len(os.path.commonprefix(list(colours))) if len(colours) > 4 else 0  # noqa: RUF071 (not paths)
    while prefix and not all(WORD_START.match(label, prefix) for label in colours):
        prefix -= 1
    entries = [(label[prefix:], colour, 3) for label, colour in colours.items()]
    for label, colour, thickness in [*entries, *((label, colour, 7) for label, colour in policies.items())]:
        text = fitted(label, font(12), width / 3 if plot.title else width - 14, keep_end=True)
        if x > left and x + 14 + font(12).getlength(text) > left + width:
            x, baseline = left, baseline + LEGEND_LINE
        chart.rectangles.append((Box(round(x), baseline - 4 - thickness // 2, 10, thickness), colour))
        chart.texts.append(Text(x + 13, baseline, text))
        x += 22 + font(12).getlength(text)
    return baseline + 6
