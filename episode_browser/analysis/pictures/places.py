"""Finds the step, and the part of its picture, that shows why an episode stands out."""

import numpy as np

from ...loaders.readers import Array
from .cells import box_around, window_sums
from .cues import Place
from .peers import Peers, Pictures
from .tasks import TaskFit

MOMENT_RADIUS = 3  # Rare cells count together if they lie in one square.


def moment_scores(rare_cells: Array) -> Array:
    return np.asarray(window_sums(rare_cells, MOMENT_RADIUS).max(axis=(1, 2)))


def of_ending(peers: Peers, pictures: Pictures, scores: Array) -> Place:
    """`scores` has one for each way of looking and each radius."""
    maps = peers.odd_ending(pictures)
    way, radius = np.unravel_index(scores.argmax(), scores.shape)
    box = box_around(maps[1, way, radius]) or box_around(maps[0].max(axis=(0, 1)))
    return Place(peers.camera, int(pictures.samples.steps[-1]), box=box)


def of_moment(peers: Peers, pictures: Pictures) -> Place:
    """The span reaches half way to the nearest samples that are not odd."""
    rare, steps = peers.rare_cells(pictures), pictures.samples.steps
    scores = moment_scores(rare)
    first = last = peak = int(scores.argmax())
    while first and scores[first - 1] >= scores[peak] / 2:
        first -= 1
    while last + 1 < len(steps) and scores[last + 1] >= scores[peak] / 2:
        last += 1
    edges = [int(steps[0]), *((steps[1:] + steps[:-1]) // 2).tolist(), int(steps[-1])]
    return Place(peers.camera, int(steps[peak]), (edges[first], edges[last + 1]), box_around(rare[peak]))


def of_stillness(peers: Peers, pictures: Pictures) -> Place:
    first, last = pictures.samples.steps[pictures.samples.still :][:2].tolist()
    return Place(peers.camera, first, (first, last), is_still=True)


def of_other_task(peers: Peers, pictures: Pictures, fit: TaskFit, row: int) -> Place:
    """It shows the other task's colours if there are any, and else the ending."""
    cells = fit.telling_cells(row, pictures.classes, pictures.moving)
    at = int(cells.sum(axis=(1, 2)).argmax()) if cells.any() else -1
    step = int(pictures.samples.steps[at])
    return Place(peers.camera, step, box=box_around(cells[at]), other_task=int(fit.others[row]))


def of_blur(peers: Peers, pictures: Pictures) -> Place:
    return Place(peers.camera, int(pictures.samples.steps[len(pictures.cells) // 2]))
