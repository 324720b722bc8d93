"""A small line plot as SVG, which needs no script and follows the colour scheme of the page that shows it."""

from dataclasses import dataclass
from html import escape

import numpy as np

from ...analysis.checks.finding import format_distinctly
from ...loaders.readers import Array
from ...summary import printable

WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 440, 150, 58, 24, 18
MOST_POINTS, LONGEST_LEGEND = 400, 66
STYLE = """svg{--muted:#5b6675;--c0:#0b69b3;--c1:#c26a00;--c2:#00866b;--mark:#c9372c;font:11px sans-serif}
@media (prefers-color-scheme:dark){svg{--muted:#98a3b3;--c0:#6cb6ff;--c1:#f0b74e;--c2:#4fd1b0;--mark:#ff7b72}}
text{fill:var(--muted)}path{fill:none;stroke-width:1.5;stroke-linejoin:round;stroke-linecap:round}"""
DASHES = "none", "5 3", "2 3"


@dataclass(frozen=True, eq=False)
class Curve:
    label: str
    first: int
    values: Array


def extent(curves: list[Curve]) -> tuple[float, float] | None:
    values = np.concatenate([[], *(curve.values for curve in curves)])
    finite = values[np.isfinite(values)].clip(-1e300, 1e300)
    return (float(finite.min()), float(finite.max())) if len(finite) else None


def sketch(curves: list[Curve], bounds: tuple[float, float], marked: range | None) -> str:
    """Of up to three curves over the same steps."""
    first, last = curves[0].first, curves[0].first + len(curves[0].values) - 1
    low, high = bounds if bounds[0] < bounds[1] else (bounds[0] - 1, bounds[1] + 1)
    right, floor = WIDTH - 6, HEIGHT - BOTTOM

    def across(steps: Array) -> Array:
        return np.asarray(LEFT + 4 + (right - LEFT - 8) * (steps - first) / max(last - first, 1))

    parts = [f'<path d="M{LEFT} {TOP}V{floor}H{right}" stroke="var(--muted)" opacity=".4"/>']
    if marked:
        start, stop = across(np.array([marked[0], marked[-1]]).clip(first, last))
        box = f'x="{start - 3:.1f}" y="{TOP}" width="{stop - start + 6:.1f}" height="{floor - TOP}"'
        parts.append(f'<rect {box} fill="var(--mark)" opacity=".16"/>')
    legend = []
    for number, curve in enumerate(curves):
        steps = _telling_steps(curve.values)
        heights = floor - 4 - (floor - TOP - 8) * (curve.values[steps] - low) / (high - low or 1)
        line = _path(across(steps + first), heights)
        parts.append(f'<path d="{line}" stroke="var(--c{number})" stroke-dasharray="{DASHES[number]}"/>')
        label, room = printable(curve.label), LONGEST_LEGEND // len(curves)
        label = label if len(label) <= room else f"…{label[1 - room :]}"
        legend.append(f'<tspan dx="{12 * bool(number)}" style="fill:var(--c{number})">{escape(label)}</tspan>')
    lowest, highest = format_distinctly(low, high)
    texts = [
        (LEFT, 13, "start", "".join(legend)),
        (LEFT - 5, TOP + 8, "end", highest),
        (LEFT - 5, floor, "end", lowest),
        (LEFT, HEIGHT - 4, "start", f"step {first:,}"),
        (right, HEIGHT - 4, "end", f"{last:,}"),
    ]
    parts += [f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>' for x, y, anchor, text in texts]
    frame = f'xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}"'
    return f"<svg {frame}><style>{STYLE}</style>{''.join(parts)}</svg>"


def _telling_steps(values: Array) -> Array:
    """All, or the lowest and the highest of each short stretch, so that no spike or missing value is lost."""
    if len(values) <= MOST_POINTS:
        return np.arange(len(values))
    stretches = np.array_split(np.arange(len(values)), MOST_POINTS // 2)
    return np.unique([steps[pick(values[steps])] for steps in stretches for pick in (np.argmin, np.argmax)])


def _path(xs: Array, ys: Array) -> str:
    """With a gap at each missing value."""
    is_known = np.isfinite(ys)
    follows = np.concatenate([[False], is_known[:-1]])
    points = zip(xs[is_known], ys[is_known], follows[is_known], strict=True)
    return "".join(f"L{x:.1f} {y:.1f}" if goes_on else f"M{x:.1f} {y:.1f}h0" for x, y, goes_on in points)
