"""Lays episodes on one clock, whose steps are called ticks. The tests hold it to web/compare/alignment.js."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...loaders.readers import Array

ROUNDING = 0.05  # of a period, since stored times are not exact
MOST_SAMPLES = 1200  # of each episode in a warp, since the work grows with their product


@dataclass(frozen=True, eq=False)
class Alignment:
    steps: list[Array]
    """Each array has an episode's step at each tick. It is negative before the start, and too large after the end."""
    places: list[Array]
    """Each array says where an episode's steps lie among the ticks."""
    rate: float | None = None
    """It is the number of ticks a second, if they follow time."""
    zero: int = 0

    @property
    def length(self) -> int:
        return len(self.steps[0])


def _rounded(values: Array) -> Array:
    """Halves go up, as in the browser."""
    return np.asarray(np.floor(values + 0.5), np.int64)


def by_step(lengths: Sequence[int], anchors: Sequence[int]) -> Alignment:
    zero, pairs = max(anchors), list(zip(lengths, anchors, strict=True))
    ticks = np.arange(zero + max(length - anchor for length, anchor in pairs))
    places = [np.arange(length) + zero - anchor for length, anchor in pairs]
    return Alignment([ticks - zero + anchor for anchor in anchors], places, None, zero)


def by_time(times: Sequence[Array], anchors: Sequence[int]) -> Alignment:
    clocks = [own - own[anchor] for own, anchor in zip(times, anchors, strict=True)]
    periods = list(map(_period, clocks))
    rate = 1 / min(periods) if math.isfinite(min(periods)) else 1.0
    zero = max(0, *(math.ceil(-own[0] * rate - ROUNDING) for own in clocks))
    last = max(math.ceil(own[-1] * rate - ROUNDING) for own in clocks)
    now = (np.arange(zero + last + 1) - zero + ROUNDING) / rate
    steps = [
        np.where(
            now >= own[-1] + (period if len(own) > 1 else 1 / rate), len(own), np.searchsorted(own, now, "right") - 1
        )
        for own, period in zip(clocks, periods, strict=True)
    ]
    return Alignment(steps, [np.round(zero + own * rate, 3) for own in clocks], rate, zero)


def _period(times: Array) -> float:
    """The mean is the more exact, unless the recording has gaps."""
    if len(times) < 2:
        return math.inf
    periods = np.sort(np.diff(times[:1000]))
    usual, mean = periods[len(periods) // 2], (times[-1] - times[0]) / (len(times) - 1)
    return float(mean if abs(mean - usual) < ROUNDING * usual else usual)


def by_share(lengths: Sequence[int]) -> Alignment:
    ticks, stretches = np.arange(lengths[0]), [(length - 1) / (lengths[0] - 1 or 1) for length in lengths]
    places = [
        np.minimum(np.arange(length) / (by or 1), ticks[-1]) for length, by in zip(lengths, stretches, strict=True)
    ]
    return Alignment([_rounded(ticks * by) for by in stretches], places)


def by_matches(matches: list[Array]) -> Alignment:
    """Each array has an episode's step at each step of the first."""
    places = []
    for steps in matches:
        shown, firsts, counts = np.unique(steps, return_index=True, return_counts=True)
        places.append(np.interp(np.arange(steps[-1] + 1), shown, firsts + (counts - 1) / 2))
    return Alignment(matches, places)


def warp(reference: Array, other: Array) -> Array:
    """Matches each row of the reference with a row of the other, by dynamic time warping."""
    ours, theirs = (_samples(len(rows)) for rows in (reference, other))
    costs = np.zeros((len(ours), len(theirs)))
    with np.errstate(all="ignore"):
        for own, others, scale in zip(reference[ours].T, other[theirs].T, _spreads(reference), strict=True):
            costs += np.nan_to_num(((own[:, None] - others) / scale) ** 2, posinf=np.inf)
    matched = theirs[_cheapest_matches(np.sqrt(costs))]
    places = np.arange(len(reference)) * (len(ours) - 1) / (len(reference) - 1 or 1)
    return _rounded(np.interp(places, np.arange(len(ours)), matched))


def _samples(length: int) -> Array:
    count = min(length, MOST_SAMPLES)
    return _rounded(np.arange(count) * (length - 1) / (count - 1 or 1))


def _spreads(rows: Array) -> list[float]:
    """A joint that hardly moves is measured against the others, or its noise would count as much as their motion."""
    spans = [float(np.ptp(finite)) if len(finite := column[np.isfinite(column)]) else 0 for column in rows.T]
    wide = sorted(spans)[int(0.75 * len(spans))]
    return [max(span, wide / 4) or 1 for span in spans]


def _cheapest_matches(grid: Array) -> list[int]:
    """Returns each row's cheapest column on the cheapest path from the first cell to the last."""
    width, costs, totals = grid.shape[1], grid.ravel().tolist(), grid.ravel().tolist()

    def before(cell: int) -> int:
        if cell < width or not cell % width:
            return cell - (1 if cell < width else width)
        side = cell - 1 if totals[cell - 1] < totals[cell - width] else cell - width
        return int(side if totals[side] < totals[cell - width - 1] else cell - width - 1)

    for cell in range(1, len(totals)):
        totals[cell] += totals[before(cell)]
    best, cell = dict[int, int](), len(totals) - 1
    while cell >= 0:
        if (row := cell // width) not in best or costs[cell] < costs[best[row]]:
            best[row] = cell
        cell = before(cell)
    columns = [best[row] % width for row in range(len(grid))]
    columns[-1] = width - 1
    columns[0] = 0
    return columns
