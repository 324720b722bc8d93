"""Draws one plot of a clip or picture."""

import math
import re
from itertools import groupby, takewhile

import numpy as np
from PIL import Image, ImageDraw

from ...loaders.readers import Array
from ..clips.plots import Curve, Plot
from .style import GRID, MUTED, PAGE, TEXT, Box, fitted, font, write

TITLE_HEIGHT, TICK_ROOM, RULER_HEIGHT = 24, 52, 18
FINER = 3  # Pillow does not smooth lines, so they are drawn larger and shrunk
FLAT = 0.12  # of the height; a curve that would take less gets a scale of its own
DASH, LEGEND_LINE = 7, 14
WORD_START = re.compile(r"(?<=[_./ ]).|(?<=[a-z])[A-Z]")


def round_values(low: float, high: float, most: float, least_gap: float = 0) -> list[float]:
    if not 0 < (least := max((high - low) / most, least_gap)) < math.inf:
        return []
    power = 10 ** math.floor(math.log10(least))
    gap = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)
    return [float(f"{count * gap:.12g}") for count in range(math.ceil(low / gap), math.floor(high / gap) + 1)]


def x_of(area: Box, ticks: range, tick: float | Array) -> Array:
    return np.asarray(area[0] + (tick - ticks[0]) / (len(ticks) - 1 or 1) * (area[2] - 1))


def draw_plot(page: Image.Image, plot: Plot, box: Box, ticks: range, *, has_ruler: bool) -> Box:
    """Returns the area of its curves."""
    draw, (left, top, width, height) = ImageDraw.Draw(page), box
    heading = _draw_heading(draw, plot, left + TICK_ROOM, top, width - TICK_ROOM)
    area = left + TICK_ROOM, top + heading, width - TICK_ROOM, max(height - heading - 6, 10)
    sides = [[curve for curve in plot.curves if curve.is_action == side] for side in (False, True)]
    both = _limits(plot.curves)
    are_apart = all(sides) and any(0 < np.ptp(_limits(side, 0)) < FLAT * np.ptp(both) for side in sides)
    low, high = _limits(sides[0]) if are_apart else both
    canvas = Image.new("RGB", (area[2] * FINER, area[3] * FINER), PAGE)
    fine, small = ImageDraw.Draw(canvas), font(12)
    for value, label in _labels(plot.curves, low, high, area[3]):
        y = round((high - value) / (high - low) * (area[3] - 1))
        fine.rectangle((0, y * FINER, canvas.width, (y + 1) * FINER - 1), GRID)
        draw.text((area[0] - 6, area[1] + y), fitted(label, small, TICK_ROOM - 6), MUTED, small, "rm")
    for tick in round_values(ticks[0], ticks[-1], area[2] / 80, 1):
        x = round(float(x_of(area, ticks, tick)))
        fine.rectangle(((x - area[0]) * FINER, 0, (x - area[0] + 1) * FINER - 1, canvas.height), GRID)
        if has_ruler:
            draw.text((x, top + height + 10), f"{tick:.0f}", MUTED, small, "ms")
    for curve in plot.curves:
        _draw_curve(
            fine, canvas.size, curve, ticks, _limits(sides[1]) if are_apart and curve.is_action else (low, high)
        )
    page.paste(canvas.reduce(FINER), area[:2])
    if are_apart:
        draw.text((left + width - 2, area[1] + 2), "action on its own scale", MUTED, small, "rt")
    return area


def _limits(curves: list[Curve], padding: float = 0.07) -> tuple[float, float]:
    values = np.concatenate([curve.values for curve in curves]).clip(-1e300, 1e300)
    low, high = (float(finite.min()), float(finite.max())) if len(finite := values[~np.isnan(values)]) else (0, 0)
    room = padding and max(padding * (high - low), float(low == high), abs(high) * 1e-12)
    return low - room, high + room


def _labels(curves: list[Curve], low: float, high: float, height: int) -> list[tuple[float, str]]:
    taken = [value for value in np.unique(curves[0].values).tolist() if math.isfinite(value)]
    if (names := curves[0].categories) and len(taken) <= max(2, height // 12):
        return [(value, names[int(value)]) for value in taken if 0 <= value < len(names)]
    least_gap = float(all(curve.is_held for curve in curves))
    values = next((found for most in (3, 5, 8) if len(found := round_values(low, high, most, least_gap)) > 1), [])
    return [(value, f"{value:.7g}".replace("-", "−", value < 0)) for value in values]


def _draw_curve(
    draw: ImageDraw.ImageDraw, size: tuple[int, int], curve: Curve, ticks: range, limits: tuple[float, float]
) -> None:
    (low, high), is_known = limits, np.isfinite(curve.values)
    xs = x_of((0, 0, *size), ticks, curve.ticks)
    ys = (high - np.where(is_known, curve.values, low).clip(low, high)) / (high - low) * (size[1] - 1)
    for is_drawn, run in groupby(range(len(xs)), is_known.__getitem__):
        if not is_drawn:
            continue
        points = np.stack([xs, ys], 1)[list(run)]
        if curve.is_held:
            points = np.stack([points[:, 0].repeat(2)[1:], points[:, 1].repeat(2)[:-1]], 1)
        if len(points) == 1:
            draw.circle(tuple(points[0]), 2 * FINER, curve.colour)
        for line in _dashes(points) if curve.is_action else [points]:
            draw.line(line.ravel().tolist(), curve.colour, FINER + (1 if curve.is_action else 2))


def _dashes(points: Array) -> list[Array]:
    along = np.cumsum([0, *np.hypot(*np.diff(points, axis=0).T)])
    if along[-1] > 50_000:  # so dense a scribble would look no different
        return [points]
    places = np.arange(0, along[-1], DASH * FINER)[:, None] + np.linspace(0, 0.6 * DASH * FINER, 4)
    return list(np.stack([np.interp(places, along, side) for side in points.T], 2))


def _draw_heading(draw: ImageDraw.ImageDraw, plot: Plot, left: int, top: int, width: int) -> int:
    """The title and the legend. Returns their height."""
    right, baseline, small = left + width, top + TITLE_HEIGHT - 6, font(12)
    x = write(draw, left, baseline, plot.title, font(14, 600), TEXT, width * 0.6) + 12
    entries = {curve.key: curve.colour for curve in plot.curves}
    # What the names of many joints all begin with is in the title already.
    shared = (
        sum(1 for _ in takewhile(lambda chars: len(set(chars)) == 1, zip(*entries, strict=False)))
        if len(entries) > 4
        else 0
    )
    while shared and not all(WORD_START.match(key, shared) for key in entries):
        shared -= 1
    for key, colour in entries.items() if len(entries) > 1 else ():
        text = fitted(key[shared:], small, width / 3, keep_end=True)
        if x + 14 + small.getlength(text) > right:
            x, baseline = left, baseline + LEGEND_LINE
        draw.rectangle((x, baseline - 5, x + 9, baseline - 3), colour)
        x = write(draw, x + 13, baseline, text, small, MUTED, width) + 9
    return baseline + 6 - top
