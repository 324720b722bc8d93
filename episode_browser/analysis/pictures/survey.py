"""Compares each episode's pictures from one camera with those of its peers: the episodes of its scene and task.

Each is compared with at most 64 peers, so the time grows only as the number of episodes does.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ...loaders.readers import Array
from ..search import Index, IndexBuilder, unit
from .cells import box_around, difference, gain_towards, pooled, window_sums
from .colours import MOST_PEERS, RareColours, classes_of, histogram, levels_of
from .cues import FEWEST_PEERS, STANDS_OUT, Cue, Place, groups_of, relative
from .endings import NOISE, RADII, UsualEndings, ending_of, worst_cells
from .samples import CameraSamples
from .table import PictureTable
from .tasks import TaskFit, task_features

KINDS = "odd_ending", "odd_moment", "other_task", "blur"
PEERS_FOR_COLOURS = 32  # A smaller task has too few episodes to tell a rare colour, and goes by its whole scene.
CLEAR_MOVEMENT = 40  # A cell is part of something that moves if it differs from the episode's median by so many levels.
MOMENT_RADIUS, MOMENT_NOISE = 3, 2.5  # Rare cells are counted in a square, and so many of them mean nothing.
BLUR_NOISE = 0.06  # as a share of the usual sharpness
OTHER_TASK_STRENGTH = 6  # This is the strength of an episode that is just like another task.
STILL_STRENGTH, MOST_STILL = 6, 0.1  # A camera that stands still in more of the episodes does not see the arm.
RARE_CLASSES = 3, 5, 5
LAYOUT_NOISE = 20


@dataclass(frozen=True, eq=False)
class CameraSurvey:
    cues: dict[str, Cue]
    moments: Index
    episodes: Index


@dataclass(frozen=True, eq=False)
class _Episode:
    """Its pictures have the scene's exposure."""

    samples: CameraSamples
    pictures: Array
    median: Array
    ending: Array
    levels: Array

    @property
    def moving(self) -> Array:
        return np.asarray(np.minimum(difference(self.pictures, self.median) / CLEAR_MOVEMENT, 1))


@dataclass(frozen=True, eq=False)
class _Usual:
    endings: list[UsualEndings]  # These are the scene's, and then the task's if it has its own.
    colours: RareColours
    colour_peers: set[int]


@dataclass(eq=False)
class _Scores:
    """What has been measured of a scene's episodes. Each list has an item for each."""

    endings: list[Array] = field(default_factory=list)
    moments: list[float] = field(default_factory=list)
    features: list[Array] = field(default_factory=list)
    sharpness: list[float] = field(default_factory=list)
    is_still: list[bool] = field(default_factory=list)


def survey_camera(table: PictureTable, camera: str, tasks: Array, pause: Callable[[], object]) -> CameraSurvey:
    """`tasks` has each episode's task number. It calls `pause` after each episode."""
    cues = {kind: Cue.unknown(len(tasks)) for kind in KINDS}
    moments, episodes, positions = IndexBuilder(), IndexBuilder(), table.positions(camera)
    for members in groups_of(table.scenes.numbers[positions]):
        ordered = positions[members][np.argsort(tasks[positions[members]], kind="stable")]
        scene, scores = _Scene(table, camera, ordered, tasks), _Scores()
        for position in ordered.tolist():
            scene.measure(position, scores, moments, episodes)
            pause()
        if len(ordered) >= FEWEST_PEERS - 1:
            scene.judge(scores, cues)
    return CameraSurvey(cues, moments.index(), episodes.index())


def _peers_among(positions: Array) -> list[int]:
    return positions[np.linspace(0, len(positions) - 1, min(len(positions), MOST_PEERS)).round().astype(int)].tolist()  # type: ignore[no-any-return]


class _Scene:
    def __init__(self, table: PictureTable, camera: str, positions: Array, tasks: Array) -> None:
        """The `positions` are in the order of their tasks, so that what is usual is worked out once for each."""
        self._table, self._camera, self._positions, self._tasks = table, camera, positions, tasks
        self._members = {int(tasks[positions[each[0]]]): positions[each] for each in groups_of(tasks[positions])}
        peers = _peers_among(positions)
        self._backdrop = np.median([table.samples(camera, position).cells()[1] for position in peers], axis=0)
        read = list(map(self._episode, peers))
        colours = RareColours([each.levels for each in read])
        self._of_scene = _Usual([UsualEndings(np.array([each.ending for each in read]))], colours, set(peers))
        self._last = np.median([each.pictures[-1] for each in read], axis=0)
        self._of_task: tuple[int, _Usual] | None = None

    def _episode(self, position: int) -> _Episode:
        samples = self._table.samples(self._camera, position)
        pictures, median = samples.cells()
        gain = gain_towards(self._backdrop, median)
        pictures *= gain
        return _Episode(samples, pictures, median * gain, ending_of(pictures, self._backdrop), levels_of(pictures))

    def _usual_for(self, position: int) -> _Usual:
        task = int(self._tasks[position])
        if self._of_task is None or self._of_task[0] != task:
            self._of_task = task, self._usual_of(self._members[task])
        return self._of_task[1]

    def _usual_of(self, members: Array) -> _Usual:
        scene = self._of_scene
        if not FEWEST_PEERS <= len(members) < len(self._positions):
            return scene
        peers = _peers_among(members)
        read = list(map(self._episode, peers))
        endings = [*scene.endings, UsualEndings(np.array([each.ending for each in read]))]
        if len(members) < PEERS_FOR_COLOURS:
            return _Usual(endings, scene.colours, scene.colour_peers)
        return _Usual(endings, RareColours([each.levels for each in read]), set(peers))

    def _odd_ending(self, position: int, episode: _Episode) -> Array:
        """Returns the maps against the scene, and against the task."""
        maps = [usual.oddness(episode.ending) for usual in self._usual_for(position).endings]
        return np.array([maps[0], maps[-1]])

    def _rare_cells(self, position: int, classes: Array, moving: Array) -> Array:
        usual = self._usual_for(position)
        return np.asarray(usual.colours.rarity(classes, is_peer=position in usual.colour_peers) * moving)

    def measure(self, position: int, scores: _Scores, moments: IndexBuilder, episodes: IndexBuilder) -> None:
        episode = self._episode(position)
        pictures, classes, moving = episode.pictures, classes_of(episode.levels), episode.moving
        odd_ending, rare = self._odd_ending(position, episode), self._rare_cells(position, classes, moving)
        scores.endings.append(worst_cells(odd_ending))
        scores.moments.append(float(window_sums(rare, MOMENT_RADIUS).max()))
        scores.features.append(task_features(pictures, classes, moving))
        scores.sharpness.append(episode.samples.sharpness)
        scores.is_still.append(episode.samples.still is not None)

        # What is unusual in a picture outweighs its layout, so that a hand is matched with hands and not with poses.
        layouts = pooled(pictures - (episode.median + self._backdrop) / 2, 4).reshape(len(pictures), -1)
        layouts, colours = unit(layouts, LAYOUT_NOISE), histogram(classes, rare, RARE_CLASSES)
        colours /= np.sqrt(np.linalg.norm(colours, axis=1, keepdims=True) + 1)
        moments.add(
            position, episode.samples.steps, unit(np.hstack([layouts, colours])), np.linalg.norm(colours, axis=1)
        )
        course = [
            layouts[0],
            layouts[len(layouts) // 2],
            unit(pooled(pictures[-1] - self._last, 4).ravel(), LAYOUT_NOISE),
        ]
        odd_places = pooled(window_sums(odd_ending[-1, :, 0], 2), 8).ravel() / 20
        whole = np.concatenate([np.concatenate(course) / np.sqrt(3), odd_places, colours.max(axis=0) / 2])
        episodes.add(position, np.zeros(1, np.int32), unit(whole)[None])

    def judge(self, scores: _Scores, cues: dict[str, Cue]) -> None:
        positions, tasks = self._positions, self._tasks[self._positions]
        endings = np.array(scores.endings)
        against_scene, against_task = relative(endings[:, 0], tasks * 0, NOISE), relative(endings[:, 1], tasks, NOISE)
        by_way = (against_scene.max(axis=2) + against_task.max(axis=2)) / 2
        cues["odd_ending"].strengths[positions] = relative(np.linalg.norm(by_way, 1.5, axis=1), tasks, 0.3)

        is_still = np.array(scores.is_still) & (np.mean(scores.is_still) <= MOST_STILL)
        moments = relative(np.array(scores.moments), tasks, MOMENT_NOISE)
        cues["odd_moment"].strengths[positions] = np.where(is_still, np.maximum(moments, STILL_STRENGTH), moments)

        fit = TaskFit(np.array(scores.features), tasks)
        cues["other_task"].strengths[positions] = OTHER_TASK_STRENGTH * (2 * fit.shares - 1).clip(0, 1)

        sharpness = np.log(np.array(scores.sharpness) + 0.01)
        spread = np.median(np.abs(sharpness - np.median(sharpness)))
        cues["blur"].strengths[positions] = (np.median(sharpness) - sharpness).clip(0) / (spread + BLUR_NOISE)

        for row, position in enumerate(positions.tolist()):
            kinds = [kind for kind in KINDS if cues[kind].strengths[position] >= STANDS_OUT]
            episode = self._episode(position) if kinds else None
            for kind in kinds:
                assert episode
                if kind == "odd_ending":
                    way, radius = np.unravel_index(against_task[row].argmax(), (len(NOISE), len(RADII)))
                    box = box_around(self._odd_ending(position, episode)[-1, way, radius])
                    place = Place(self._camera, int(episode.samples.steps[-1]), box=box)
                elif kind == "odd_moment":
                    place = self._still_place(episode) if is_still[row] else self._moment_place(position, episode)
                elif kind == "other_task":
                    place = self._task_place(episode, fit, row)
                else:
                    place = Place(self._camera, int(episode.samples.steps[len(episode.pictures) // 2]))
                cues[kind].places[position] = place

    def _still_place(self, episode: _Episode) -> Place:
        first, last = episode.samples.steps[episode.samples.still :][:2].tolist()
        return Place(self._camera, first, (first, last), is_still=True)

    def _moment_place(self, position: int, episode: _Episode) -> Place:
        """The span reaches half way to the nearest samples that are not odd."""
        rare, steps = self._rare_cells(position, classes_of(episode.levels), episode.moving), episode.samples.steps
        scores = window_sums(rare, MOMENT_RADIUS).max(axis=(1, 2))
        first = last = peak = int(scores.argmax())
        while first and scores[first - 1] >= scores[peak] / 2:
            first -= 1
        while last + 1 < len(steps) and scores[last + 1] >= scores[peak] / 2:
            last += 1
        edges = [int(steps[0]), *((steps[1:] + steps[:-1]) // 2).tolist(), int(steps[-1])]
        return Place(self._camera, int(steps[peak]), (edges[first], edges[last + 1]), box_around(rare[peak]))

    def _task_place(self, episode: _Episode, fit: TaskFit, row: int) -> Place:
        cells = fit.telling_cells(row, classes_of(episode.levels), episode.moving)
        at = int(cells.sum(axis=(1, 2)).argmax()) if cells.any() else -1
        step, box = int(episode.samples.steps[at]), box_around(cells[at])
        return Place(self._camera, step, box=box, other_task=int(fit.others[row]))
