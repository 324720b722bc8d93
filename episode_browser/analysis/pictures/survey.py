"""Scores each episode's pictures from one camera against those of its peers: the episodes of its scene and task."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...loaders.readers import Array
from ..meaning import groups_of
from ..search import Index, IndexBuilder, unit
from . import places
from .cues import FEWEST_PEERS, STANDS_OUT, Cue, relative
from .endings import NOISE, worst_cells
from .peers import Peers
from .table import PictureTable
from .tasks import TaskFit, task_features
from .vectors import distance_to_nearest, ending_vector, episode_vector, picture_vectors

KINDS = "odd_ending", "odd_moment", "other_task", "blur"
# A score of this size means nothing, even where the peers' scores are all zero.
ENDING_NOISE, WHOLE_NOISE, MOMENT_NOISE, BLUR_NOISE = 0.8, 0.05, 2.5, 0.035
FULL_STRENGTH = 6  # A cue that either holds or does not has this strength.
OWN_TASK, OTHER_TASK = 0.25, 0.85  # Between these shares of the way to another task, its strength rises from 0 to full.
# A camera whose picture usually changes by fewer levels, or stands still in more episodes, hardly sees the arm.
LIVELY_CHANGE, MOST_STILL = 24, 0.1


@dataclass(frozen=True, eq=False)
class CameraSurvey:
    cues: dict[str, Cue]
    moments: Index
    episodes: Index


@dataclass(frozen=True, eq=False, slots=True)
class _Scores:
    endings: Array  # The axes are scene or task, the way of looking, and the radius.
    last_vector: Array
    moment: float
    task_features: Array
    sharpness: float
    is_still: bool


def survey_camera(table: PictureTable, camera: str, tasks: Array, pause: Callable[[], object]) -> CameraSurvey:
    """`tasks` has each episode's task number. It calls `pause` after each episode."""
    cues = {kind: Cue.unknown(len(tasks)) for kind in KINDS}
    moments, episodes, sampled = IndexBuilder(), IndexBuilder(), table.positions(camera)
    for members in groups_of(table.scenes.numbers[sampled]):
        positions = sampled[members][np.argsort(tasks[sampled[members]], kind="stable")]
        peers, scores = Peers(table, camera, positions, tasks), []
        for position in positions.tolist():
            scores.append(_measure(peers, position, moments, episodes))
            pause()
        if len(positions) >= FEWEST_PEERS - 1:
            _judge(peers, positions, tasks[positions], scores, cues)
    return CameraSurvey(cues, moments.index(), episodes.index())


def _measure(peers: Peers, position: int, moments: IndexBuilder, episodes: IndexBuilder) -> _Scores:
    pictures = peers.pictures(position)
    odd_ending, rare_cells, samples = peers.odd_ending(pictures), peers.rare_cells(pictures), pictures.samples
    usual, unusual = picture_vectors(pictures, peers, rare_cells)
    moments.add(position, samples.steps, unit(np.hstack([usual, unusual])), np.linalg.norm(unusual, axis=1))
    episodes.add(position, np.zeros(1, np.int32), episode_vector(pictures, peers, usual, unusual, odd_ending)[None])
    return _Scores(
        worst_cells(odd_ending),
        ending_vector(pictures, peers).astype(np.float16),
        float(places.moment_scores(rare_cells).max()),
        task_features(pictures),
        samples.sharpness,
        samples.still is not None,
    )


def _judge(peers: Peers, positions: Array, tasks: Array, scores: list[_Scores], cues: dict[str, Cue]) -> None:
    endings = np.array([each.endings for each in scores])
    against_scene = relative(endings[:, 0], np.zeros_like(tasks), NOISE)
    against_task = relative(endings[:, 1], tasks, NOISE)
    by_way = (against_scene.max(axis=2) + against_task.max(axis=2)) / 2
    by_cell = relative(np.linalg.norm(by_way, 1.5, axis=1), tasks, ENDING_NOISE)
    apart = distance_to_nearest(np.array([each.last_vector for each in scores]), tasks)
    as_whole = relative(apart, tasks, WHOLE_NOISE)
    cues["odd_ending"].strengths[positions] = np.maximum(by_cell, as_whole)

    is_still = np.array([each.is_still for each in scores])
    is_still &= peers.change >= LIVELY_CHANGE and bool(is_still.sum() <= max(MOST_STILL * len(scores), 1))
    moments = relative(np.array([each.moment for each in scores]), tasks, MOMENT_NOISE)
    cues["odd_moment"].strengths[positions] = np.maximum(moments, FULL_STRENGTH * is_still)

    fit = TaskFit([each.task_features for each in scores], tasks)
    cues["other_task"].strengths[positions] = np.interp(fit.shares, [OWN_TASK, OTHER_TASK], [0, FULL_STRENGTH])

    sharpness = np.log([each.sharpness + 0.01 for each in scores])
    loss = np.median(sharpness) - sharpness
    cues["blur"].strengths[positions] = loss.clip(0) / (np.median(np.abs(loss)) / 2 + BLUR_NOISE)

    for row, position in enumerate(positions.tolist()):
        for kind in (kind for kind in KINDS if cues[kind].strengths[position] >= STANDS_OUT):
            pictures = peers.pictures(position)
            if kind == "odd_ending":
                place = places.of_ending(peers, pictures, against_task[row])
            elif kind == "odd_moment":
                place = (places.of_stillness if is_still[row] else places.of_moment)(peers, pictures)
            elif kind == "other_task":
                place = places.of_other_task(peers, pictures, fit, row)
            else:
                place = places.of_blur(peers, pictures)
            cues[kind].places[position] = place
