"""Describes pictures as vectors that are near each other where a person would call the pictures alike.

Each has a usual part of length 1, and a part that grows with what is unusual in the picture. A hand that reaches in is
therefore matched with other hands, and not with the pose that the arm happened to have.
"""

import numpy as np

from ...loaders.readers import Array
from ..meaning import groups_of, subsample
from ..search import unit
from .cells import pooled, window_sums
from .colours import MOST_PEERS, blended, histograms, palettes_of
from .cues import FEWEST_PEERS
from .peers import Peers, Pictures

RARE_CLASSES = 3, 5, 5
LAYOUT_NOISE, PALETTE_NOISE = 20, 1  # Smaller differences from the usual are not scaled up to full length.
ODD_ENDING_UNIT = 20
NEAREST = 3


def _layout_and_palette(foreground: Array, counts: Array, peers: Peers) -> Array:
    """The layout says where things are. The palette serves a camera that moves, and shows them in ever other places."""
    layouts, palettes = pooled(foreground, 4).reshape(len(foreground), -1), palettes_of(counts) - peers.palette
    return np.asarray(np.hstack([unit(layouts, LAYOUT_NOISE), unit(palettes, PALETTE_NOISE)]) / np.sqrt(2))


def ending_vector(pictures: Pictures, peers: Peers) -> Array:
    """It rests on the last picture alone, so that nothing earlier makes an ending look odd."""
    return np.asarray(_layout_and_palette(pictures.cells[-1:] - peers.backdrop, pictures.counts[-1:], peers)[0])


def picture_vectors(pictures: Pictures, peers: Peers, rare_cells: Array) -> tuple[Array, Array]:
    """Returns the usual and the unusual part, each with a row for every picture."""
    usual = _layout_and_palette(pictures.cells - (pictures.median + peers.backdrop) / 2, pictures.counts, peers)
    rare = blended(histograms(pictures.classes, rare_cells), RARE_CLASSES)
    return usual, rare / np.sqrt(np.linalg.norm(rare, axis=1, keepdims=True) + 1)


def episode_vector(pictures: Pictures, peers: Peers, usual: Array, unusual: Array, odd_ending: Array) -> Array:
    """It joins the start, the middle and the ending with where that is odd, and with the most unusual colours."""
    ending = unit(pooled(pictures.cells[-1] - peers.last_picture, 4).ravel(), LAYOUT_NOISE)
    course = np.concatenate([usual[0], usual[len(usual) // 2], ending]) / np.sqrt(3)
    odd_places = pooled(window_sums(odd_ending[-1, :, 0], 2), 8).ravel() / ODD_ENDING_UNIT
    return unit(np.concatenate([course, odd_places, unusual.max(axis=0) / 2]))


def distance_to_nearest(vectors: Array, tasks: Array) -> Array:
    """Returns each vector's mean distance to the nearest others of its task, or of all if that task is small.

    This judges the ending of a camera that moves, whose cells take nearly every colour in some episode.
    """
    vectors, distances = vectors.astype(np.float32), np.zeros(len(vectors))
    sizes, of_all = (vectors**2).sum(axis=1), subsample(np.arange(len(vectors)), MOST_PEERS)
    for members in groups_of(tasks):
        others = subsample(members, MOST_PEERS) if len(members) >= FEWEST_PEERS else of_all
        squares = sizes[members, None] + sizes[others] - 2 * vectors[members] @ vectors[others].T
        squares[members[:, None] == others] = np.inf
        distances[members] = np.sqrt(np.sort(squares.clip(0), axis=1)[:, :NEAREST]).mean(axis=1)
    return distances
