"""Finds points that lie close together, without comparing each with every other."""

from collections.abc import Iterator

import numpy as np

from ...loaders.readers import Array

ORDERS, PLANES, REACH = 6, 24, 4
FEW = 64


def likely_neighbours(points: Array, most: Array) -> Iterator[tuple[int, int, float]]:
    """Returns the pairs of rows that are nearer than the `most` of both, each with its distance.

    Sorting by their sides of random planes puts close points side by side, in nearly all of several such orders.
    """
    random, count = np.random.default_rng(0), len(points)
    centred = (points - np.median(points[:: -(-count // 1000)], axis=0)).astype(np.float32)
    found: dict[tuple[int, int], float] = {}
    for _ in range(ORDERS if count > FEW else 1):
        heights = centred @ random.standard_normal((points.shape[1], PLANES), np.float32)
        order = np.lexsort((heights[:, 0], (heights > 0) @ (1 << np.arange(PLANES))))
        ordered, limits = centred[order], most[order]
        for shift in range(1, REACH + 1 if count > FEW else count):
            differences = ordered[shift:] - ordered[:-shift]
            distances = np.sqrt(np.einsum("ij,ij->i", differences, differences))
            at = np.flatnonzero(distances < np.minimum(limits[shift:], limits[:-shift]))
            pairs = zip(order[at].tolist(), order[at + shift].tolist(), strict=True)
            found.update(zip(pairs, distances[at].tolist(), strict=True))
    return ((one, other, distance) for (one, other), distance in found.items())
