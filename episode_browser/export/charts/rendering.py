"""Draws a chart on a picture, or as SVG that needs no script and follows the viewer's colour scheme."""

from collections.abc import Sequence
from html import escape

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from ...loaders.readers import Array
from .layout import Chart, Line
from .style import IN_THE_DARK, MUTED, PAGE, TEXT, font

SUPERSAMPLING = 3  # Pillow does not smooth lines, so they are drawn larger and then shrunk.
DASH, GAP, DOT = 4.2, 2.8, 3
SVG_STYLE = (
    f"text{{font:11px Arial,'Liberation Sans',sans-serif;color:{MUTED}}}text,rect{{fill:currentColor}}"
    "path{fill:none;stroke:currentColor;stroke-width:1.5;stroke-linejoin:round;stroke-linecap:round}"
    f"@media (prefers-color-scheme:dark){{text{{color:{IN_THE_DARK[MUTED]}}}"
    + "".join(f"[color='{light}']{{color:{dark}}}" for light, dark in IN_THE_DARK.items())
    + "}"
)


def paint(chart: Chart, page: Image.Image) -> None:
    origin, height = (chart.box.left, chart.box.top), chart.area.bottom - chart.box.top
    canvas = Image.new("RGB", (chart.box.width * SUPERSAMPLING, height * SUPERSAMPLING), PAGE)
    draw = ImageDraw.Draw(canvas)
    for box, colour in chart.rectangles:
        start, stop = (np.array([(box.left, box.top), (box.right, box.bottom)]) - origin) * SUPERSAMPLING
        draw.rectangle((*start.tolist(), *(stop - 1).tolist()), colour)
    for line in chart.lines:
        for part in _dashes(line.points) if line.is_dashed else [line.points]:
            points = (part - origin + 0.5) * SUPERSAMPLING
            if len(points) == 1:
                draw.circle(tuple(points[0]), 2 * SUPERSAMPLING, line.colour)
            draw.line(points.ravel().tolist(), line.colour, SUPERSAMPLING + (1 if line.is_dashed else 2))
    page.paste(canvas.reduce(SUPERSAMPLING), origin)
    for text in chart.texts:
        colour, face = (TEXT, font(14, 600)) if text.is_title else (MUTED, font(12))
        anchor = {"left": "ls", "centre": "ms", "right": "rs"}[text.align]
        ImageDraw.Draw(page).text((text.x, text.baseline), text.text, colour, face, anchor)


def paint_over(lines: Sequence[tuple[Line, float]], frame: Image.Image) -> None:
    """Draws lines of one colour, each with its opacity, on a finished frame. An opaque one begins with a dot."""
    if not lines:
        return
    everywhere = np.concatenate([line.points for line, _ in lines])
    origin = np.floor(everywhere.min(axis=0)).astype(int) - DOT - 1
    width, height = (np.ceil(everywhere.max(axis=0)).astype(int) + DOT + 2 - origin) * SUPERSAMPLING
    mask = Image.new("L", (width, height))
    draw = ImageDraw.Draw(mask)
    for line, opacity in lines:
        points, level = (line.points - origin + 0.5) * SUPERSAMPLING, round(255 * opacity)
        draw.line(points.ravel().tolist(), level, SUPERSAMPLING + (4 if opacity == 1 else 2))
        if opacity == 1:
            draw.circle(tuple(points[0]), DOT * SUPERSAMPLING, level)
    frame.paste((*ImageColor.getrgb(lines[0][0].colour), 255), tuple(origin.tolist()), mask.reduce(SUPERSAMPLING))


def _dashes(points: Array) -> list[Array]:
    along = np.cumsum([0, *np.hypot(*np.diff(points, axis=0).T)])
    if not 0 < along[-1] < 16_000:  # So dense a scribble would look no different.
        return [points]
    places = np.arange(0, along[-1], DASH + GAP)[:, None] + np.linspace(0, DASH, 4)
    return list(np.stack([np.interp(places, along, side) for side in points.T], 2))


def as_svg(chart: Chart, width: int, height: int) -> str:
    parts = [
        f'<rect x="{box.left}" y="{box.top}" width="{box.width}" height="{box.height}" color="{colour}"/>'
        for box, colour in chart.rectangles
    ]
    for line in chart.lines:
        path = "L".join(f"{x:.1f} {y:.1f}" for x, y in line.points + 0.5)
        dashes = f' stroke-dasharray="{DASH} {GAP + 1}"' if line.is_dashed else ""
        parts.append(f'<path d="M{path}h0" color="{line.colour}"{dashes}/>')
    for text in chart.texts:
        anchor = {"left": "start", "centre": "middle", "right": "end"}[text.align]
        parts.append(f'<text x="{text.x:.1f}" y="{text.baseline}" text-anchor="{anchor}">{escape(text.text)}</text>')
    frame = f'xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f"<svg {frame}><style>{SVG_STYLE}</style>{''.join(parts)}</svg>"
