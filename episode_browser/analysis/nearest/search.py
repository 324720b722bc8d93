"""Searches the aspects together, and measures each against how near the demonstrations are to each other."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from ...loaders.errors import DatasetError
from ...loaders.readers import Array
from .aspects import Aspect

PEERS, FEWEST_PEERS = 24, 4  # The yardstick rests on the demonstrations that are nearest to the example.
OTHERS = 256  # Each of those looks for its own neighbour among so many.
REFINED, GRID = 3, 3  # So many matches are read from their files, at so many steps to each side in each round.
FINER = 1.4  # A sound episode is about so many times nearer to a refined match than to the samples.
SOFTENING = 0.1  # Adding this share of the median distance keeps one exact aspect from overruling the rest.
MOST = 0.9  # An example that is no further than this share of the peers is near.
LEAST_RATIO, FAR_FROM_FEW = 1.5, 2  # So is one below the first ratio. Fewer than PEERS need the second to call it far.

Curves = dict[int, tuple[Array, Array]]
"""By position: the steps, and their distances from each of the example's."""
Verdict = Literal["near", "edge", "far"]


@dataclass(frozen=True, eq=False)
class Closeness:
    distance: float
    """It is the example's from whichever demonstration is nearest in this aspect."""
    yardstick: Array
    """It has the same distance for each of some demonstrations, at such a moment, from the other demonstrations."""

    @property
    def ratio(self) -> float:
        return self.distance / float(np.median(self.yardstick))

    @property
    def verdict(self) -> Verdict:
        """One sound example in every few lies beyond all the others by chance, so "far" also needs a margin."""
        if self.ratio < LEAST_RATIO or self.distance <= np.quantile(self.yardstick, MOST):
            return "near"
        is_clear = len(self.yardstick) == PEERS or self.ratio >= FAR_FROM_FEW
        return "far" if is_clear and self.distance > self.yardstick.max() else "edge"


@dataclass(frozen=True, eq=False)
class Nearest:
    position: int
    step: int
    closeness: list[Closeness | None]
    """It has an item for each aspect, which is None if too few demonstrations have that."""


def nearest(aspects: Sequence[Aspect], offsets: Array) -> Nearest:
    """`offsets` says how many of the training set's steps each of the example's lies after the one that is matched."""
    curves = list(map(_curves, aspects))
    medians = [
        max(float(np.median(np.concatenate([apart for _, apart in own.values()]))), aspect.noise)
        for aspect, own in zip(aspects, curves, strict=True)
    ]
    found = []
    for position in sorted(set().union(*curves)):
        steps = np.unique(np.concatenate([own[position][0] for own in curves if position in own]).round())
        # In logarithms the aspects need no common unit, and one that is far from everything has little say.
        costs = np.zeros(len(steps))
        for own, median in zip(curves, medians, strict=True):
            costs += np.log(SOFTENING + (_along(*own[position], steps, offsets) / median if position in own else 1))
        found.append((float(np.min(costs)), position, int(steps[np.argmin(costs)])))
    ranked, refined = [(position, step) for _, position, step in sorted(found)], []
    with suppress(DatasetError):  # The samples must do then. The page that shows the match says what is wrong.
        for position, step in ranked[:REFINED]:
            refined.append(_refined(list(zip(aspects, curves, medians, strict=True)), position, step, offsets))
    if refined:
        _, position, step = min(refined)
        ranked = [(position, step), *(each for each in ranked if each[0] != position)]
    return Nearest(*ranked[0], [_closeness(*pair, ranked, offsets) for pair in zip(aspects, curves, strict=True)])


def _refined(
    aspects: Sequence[tuple[Aspect, Curves, float]], position: int, step: int, offsets: Array
) -> tuple[float, int, int]:
    """Looks between the samples around a match, in ever finer steps. Returns its cost, its position and its step."""

    @cache
    def cost(wanted: int) -> float:
        total = 0.0
        for aspect, own, median in aspects:
            apart = _read_distances(aspect, own, position, wanted + offsets).mean() if position in own else median
            total += np.log(SOFTENING + np.nan_to_num(apart / median, nan=1))
        return total

    gaps = [np.diff(own[position][0]).max(initial=1) * each.stride for each, own, _ in aspects if position in own]
    stride = max(gaps) / 2
    while stride > 0.5:
        stride = np.ceil(stride / GRID)
        # They are read in order, which spares a video most seeks. Of equally good ones, the nearest stays.
        tried = [(cost(at := step + int(stride) * away), abs(away), at) for away in range(-GRID, GRID + 1)]
        step = min(tried)[2]
        stride -= 1
    return cost(step), position, step


def _read_distances(aspect: Aspect, curves: Curves, position: int, wanted: Array) -> Array:
    """Returns the distance of each of the example's steps from the wanted one. Raises DatasetError."""
    steps = curves[position][0]
    vectors = aspect.read(position, wanted.clip(steps[0], steps[-1]).round().astype(int))
    return np.asarray(_distances(vectors, aspect.example).diagonal())


def _distances(vectors: Array, examples: Array) -> Array:
    """Returns root mean squares, with a row for each vector and a column for each example."""
    vectors, examples = vectors - examples[0], examples - examples[0]  # Large squares would round small ones away.
    squares = (vectors**2).sum(axis=1)[:, None] + (examples**2).sum(axis=1) - 2 * vectors @ examples.T
    return np.asarray(np.sqrt(squares.clip(0) / vectors.shape[1]), np.float32)


def _curves(aspect: Aspect) -> Curves:
    described = zip(aspect.positions, map(aspect.describe, aspect.positions), strict=True)
    return {position: (steps, _distances(vectors, aspect.example)) for position, (steps, vectors) in described}


def _along(steps: Array, distances: Array, wanted: Array, offsets: Array) -> Array:
    """Returns the example's mean distance if it is laid at each wanted step."""
    pairs = zip(offsets, distances.T, strict=True)
    return np.asarray(np.mean([np.interp(wanted + offset, steps, own) for offset, own in pairs], axis=0))


def _closeness(aspect: Aspect, curves: Curves, ranked: list[tuple[int, int]], offsets: Array) -> Closeness | None:
    ranked = [each for each in ranked if each[0] in curves]
    if len(peers := ranked[:PEERS]) < FEWEST_PEERS:
        return None
    moments = []
    for position, step in peers:
        steps, vectors = (each[:: aspect.stride] for each in aspect.describe(position))
        moments.append(vectors[np.abs(steps[:, None] - step - offsets).argmin(axis=0)])
    examples, apart = np.concatenate(moments), np.full((len(peers), len(offsets)), np.inf)
    for rank, (position, _) in enumerate(ranked[:OTHERS]):
        least = _distances(aspect.describe(position)[1], examples).min(axis=0).reshape(apart.shape)
        least[rank : rank + 1] = np.inf  # A demonstration is not its own neighbour.
        apart = np.minimum(apart, least)
    distances = np.min([own.min(axis=0) for _, own in curves.values()], axis=0)
    position, step = peers[0]
    # Demonstrations are often sampled at the same phases, but the example may lie between two. So the match's own
    # steps count too, less what the finer search gains, since the yardstick has not had one.
    with suppress(DatasetError):
        distances = np.fmin(distances, FINER * _read_distances(aspect, curves, position, step + offsets))
    return Closeness(float(distances.mean()), apart.mean(axis=1).clip(aspect.noise))
