"""What is usual for one camera in one scene, and in each of its tasks.

It rests on at most 64 evenly spread episodes of each, so the time grows only as the number of episodes does.
"""

from dataclasses import dataclass

import numpy as np

from ...loaders.readers import Array
from ..meaning import groups_of
from .cells import difference, gain_towards, window_sums
from .colours import MOST_PEERS, RareColours, classes_of, histograms, levels_of, palettes_of
from .cues import FEWEST_PEERS
from .endings import UsualEndings, ending_of
from .samples import CameraSamples
from .table import PictureTable

PEERS_FOR_COLOURS = 32  # A smaller task has too few episodes to tell a rare colour, and goes by its whole scene.
CLEAR_MOVEMENT = 40  # A cell is part of something that moves if it differs from the episode's median by so many levels.


class Pictures:
    """One episode's samples, at the exposure of its scene."""

    def __init__(self, position: int, samples: CameraSamples, backdrop: Array) -> None:
        self.position, self.samples = position, samples
        self.cells, self.median = samples.cells()
        gain = gain_towards(backdrop, self.median)
        self.cells *= gain
        self.median *= gain
        self.ending, self.levels = ending_of(self.cells, backdrop), levels_of(self.cells)
        self.classes = classes_of(self.levels)
        self.counts = histograms(self.classes)
        self.moving = np.minimum(difference(self.cells, self.median) / CLEAR_MOVEMENT, 1)


@dataclass(frozen=True, eq=False)
class _Usual:
    endings: UsualEndings
    colours: RareColours
    colour_peers: set[int]


class Peers:
    """Ask about the episodes in the order of their tasks, since only the last task's peers are remembered."""

    def __init__(self, table: PictureTable, camera: str, positions: Array, tasks: Array) -> None:
        self._table, self.camera, self._tasks = table, camera, tasks
        self._members = {int(tasks[positions[each[0]]]): positions[each] for each in groups_of(tasks[positions])}
        chosen = _spread_over(positions)
        self.backdrop = np.median([table.samples(camera, position).cells()[1] for position in chosen], axis=0)
        peers = list(map(self.pictures, chosen))
        self.last_picture = np.median([each.cells[-1] for each in peers], axis=0)
        self.palette = np.mean([palettes_of(each.counts).mean(axis=0) for each in peers], axis=0)
        changes = [window_sums(difference(each.cells[1:], each.cells[:-1]), 1).max(axis=(1, 2)) / 9 for each in peers]
        self.change = float(np.median(np.concatenate([[0], *changes])))
        """The most that a square of nine cells usually changes from one sample to the next."""
        self._of_scene = _Usual(_endings_of(peers), RareColours([each.levels for each in peers]), set(chosen))
        self._of_task: tuple[int, _Usual] | None = None

    def pictures(self, position: int) -> Pictures:
        return Pictures(position, self._table.samples(self.camera, position), self.backdrop)

    def odd_ending(self, pictures: Pictures) -> Array:
        """Returns the `oddness` against the scene, and then that against the task."""
        of_task, against_scene = self._usual_for(pictures), self._of_scene.endings.oddness(pictures.ending)
        against_task = against_scene if of_task is self._of_scene else of_task.endings.oddness(pictures.ending)
        return np.array([against_scene, against_task])

    def rare_cells(self, pictures: Pictures) -> Array:
        """Returns a map for each picture, of what comes and goes in a colour that its peers seldom have there."""
        usual = self._usual_for(pictures)
        rarity = usual.colours.rarity(pictures.classes, is_peer=pictures.position in usual.colour_peers)
        return np.asarray(rarity * pictures.moving)

    def _usual_for(self, pictures: Pictures) -> _Usual:
        task = int(self._tasks[pictures.position])
        if self._of_task is None or self._of_task[0] != task:
            self._of_task = task, self._usual_of(self._members[task])
        return self._of_task[1]

    def _usual_of(self, members: Array) -> _Usual:
        if len(members) < FEWEST_PEERS or len(self._members) == 1:
            return self._of_scene
        chosen = _spread_over(members)
        peers = list(map(self.pictures, chosen))
        if len(members) < PEERS_FOR_COLOURS:
            return _Usual(_endings_of(peers), self._of_scene.colours, self._of_scene.colour_peers)
        return _Usual(_endings_of(peers), RareColours([each.levels for each in peers]), set(chosen))


def _spread_over(positions: Array) -> list[int]:
    indexes = np.linspace(0, len(positions) - 1, min(len(positions), MOST_PEERS)).round().astype(int)
    return list(positions[indexes].tolist())


def _endings_of(peers: list[Pictures]) -> UsualEndings:
    return UsualEndings(np.array([each.ending for each in peers]))
