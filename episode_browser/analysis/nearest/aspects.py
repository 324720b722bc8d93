"""Describes an example and a training set's episodes alike, on the training set's scales.

The vectors of More like this will not do. They leave out each episode's own background, and with it a moved camera.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...loaders.model import Dataset, Episode
from ...loaders.readers import Array, Camera
from ..checks import DatasetStatistics
from ..insights.track import INTERVAL_S, MOST_DIMENSIONS, scale_of
from ..meaning import Meanings, subsample, summed
from ..meaning.meanings import Dimension
from ..pictures import PictureTable
from ..pictures.cells import gain_towards, signed
from ..pictures.samples import cells_at

PICTURE_NOISE, MOTION_NOISE = 2, 0.1  # These are in levels of 255, and in standard deviations.
BETWEEN = 4  # Poses are interpolated to so many times the stored ones.
FOR_SCALES = 64  # episodes
STEPS_WITHOUT_A_RATE = 5


@dataclass(frozen=True, eq=False)
class Aspect:
    """One camera, or the motion."""

    example: Array
    """It has a vector for each of the example's steps."""
    positions: list[int]
    """These are the training episodes that have this aspect."""
    describe: Callable[[int], tuple[Array, Array]]
    """It returns steps of the episode at a position, which may lie just beyond its ends, and a vector for each."""
    read: Callable[[int, Array], Array]
    """It returns the vectors of any steps of the episode at a position, from its files. Raises DatasetError."""
    noise: float
    """A smaller distance means nothing."""
    stride: int = 1
    """Only every so many vectors were recorded, and those between are interpolated."""


def matched_cameras(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """Matches by name, else by the name's last part. A guess by order would pass another view off as a new scene."""
    found: dict[str, str] = {}
    keys: list[Callable[[str], str]] = [str, lambda name: re.split("[./]", name)[-1].lower()]
    for key in keys:
        for name in (name for name in ours if name not in found):
            if free := [other for other in theirs if key(other) == key(name) and other not in found.values()]:
                found[name] = free[0]
    return found


def camera_aspect(training: Dataset, pictures: PictureTable, name: str, camera: Camera, steps: Array) -> Aspect:
    """`name` is the training set's for this camera. Raises DatasetError if a frame cannot be decoded."""
    positions = pictures.positions(name)
    backdrop = np.median([pictures.samples(name, at).cells()[1] for at in subsample(positions, FOR_SCALES)], axis=0)

    def vectors(cells: Array) -> Array:
        return np.asarray((cells * gain_towards(backdrop, cells)).reshape(len(cells), -1))

    def describe(position: int) -> tuple[Array, Array]:
        samples = pictures.samples(name, position)
        return samples.steps, vectors(samples.cells()[0])

    def decoded(own: Camera, wanted: Array) -> Array:
        return vectors(signed(np.array([cells_at(own, step) for step in wanted.tolist()])))

    camera_of = cache(lambda position: training[position].cameras[name])

    def read(position: int, wanted: Array) -> Array:
        return decoded(camera_of(position), wanted)

    return Aspect(decoded(camera, steps), positions.tolist(), describe, read, PICTURE_NOISE)


def motion_aspect(
    training: Dataset, statistics: DatasetStatistics, episode: Episode, steps: Array
) -> tuple[Aspect | None, list[str]]:
    """Also returns the training set's dimensions that the episode lacks."""
    rate = training.fps
    meanings, columns = statistics.meanings, _track_columns(statistics.meanings)
    tracks = {at: each for at, each in statistics.insights.tracks.items() if each.rows.shape[1] == len(columns)}
    if not tracks:
        return None, []

    def rows_of(own: Episode) -> Array:
        means = (np.mean([sign * _values(own, meanings, each) for each, sign in parts], axis=0) for parts in columns)
        return np.asarray((np.column_stack(list(means)) - middle) / spread)

    some = [tracks[at] for at in subsample(np.array(sorted(tracks)), FOR_SCALES).tolist()]
    middle, spread = scale_of(np.concatenate([each.rows for each in some]), some[0].grippers)
    reach = INTERVAL_S * rate if rate else STEPS_WITHOUT_A_RATE
    own_reach = INTERVAL_S * episode.fps if rate and episode.fps else reach
    example = _poses(np.arange(len(episode)), rows_of(episode), steps, own_reach)
    is_known = np.asarray(np.isfinite(example).all(axis=(0, 1)))
    firsts = (parts[0][0] for parts, known in zip(columns, is_known, strict=True) if not known)
    lacking = [f"{name}[{meanings.fields[name].labels[column]}]" for name, column in firsts]
    is_used = is_known & np.isfinite(spread)
    if not is_used.any():
        return None, lacking

    def describe(position: int) -> tuple[Array, Array]:
        track = tracks[position]
        # A rollout often rests where demonstrations begin or end, so they count as resting there too.
        padded = np.concatenate([[-reach], track.steps, [track.steps[-1] + reach]])
        between = np.interp(np.arange(BETWEEN * (len(padded) - 1) + 1) / BETWEEN, np.arange(len(padded)), padded)
        poses = _poses(track.steps, (track.rows - middle) / spread, between, reach)
        return between, poses[..., is_used].reshape(len(between), -1)

    demonstration = cache(lambda position: rows_of(training[position]))

    def read(position: int, wanted: Array) -> Array:
        rows = demonstration(position)
        return _poses(np.arange(len(rows)), rows, wanted, reach)[..., is_used].reshape(len(wanted), -1)

    vectors = example[..., is_used].reshape(len(steps), -1)
    return Aspect(vectors, list(tracks), describe, read, MOTION_NOISE, BETWEEN), lacking


def _interpolated(steps: Array, rows: Array, wanted: Array) -> Array:
    places = np.interp(wanted, steps, np.arange(len(steps)))
    before, after = np.floor(places).astype(int), np.ceil(places).astype(int)
    return np.asarray(rows[before] + (places - before)[:, None] * (rows[after] - rows[before]))


def _poses(steps: Array, rows: Array, wanted: Array, reach: float) -> Array:
    """Returns each wanted step's pose, and its change, which tells the way there from the way back."""
    before, now, after = (_interpolated(steps, rows, wanted + shift) for shift in (-reach, 0, reach))
    return np.stack([now, (after - before) / 2], axis=1)


def _track_columns(meanings: Meanings) -> list[list[tuple[Dimension, int]]]:
    """Returns the dimensions, with their signs, of which each column of a `Track` is the mean."""
    if meanings.pose is None:
        return []
    pose = enumerate(meanings.fields[meanings.pose].meanings)
    arm = [[((meanings.pose, column), 1)] for column, meaning in pose if meaning.is_arm]
    hands = ([(gripper.field, column) for column in gripper.columns] for gripper in meanings.grippers)
    closures = (
        [(each, 1 if side == "high" else -1) for each in hand if (side := meanings.at(each).closed)] for hand in hands
    )
    return [*arm[:MOST_DIMENSIONS], *filter(None, closures)]


def _values(episode: Episode, meanings: Meanings, dimension: Dimension) -> Array:
    """Finds a dimension of the training set in the episode, and reads it as the training set means it, or as NaN."""
    name, column = dimension
    known, same = meanings.fields[name], episode.signals.get(name)
    if same is not None and not (known.names and same.names):
        found = [same.rows[:, column]] if same.width == len(known.meanings) else []
    else:
        label = known.names[column] if known.names else None
        signals = [same] if same is not None else episode.signals.values()
        found = [each.rows[:, each.names.index(label)] for each in signals if each.names and label in each.names]
    values = found[0].astype(np.float64) if len(found) == 1 else np.full(len(episode), np.nan)
    return summed(values[:, None], np.array([meanings.at(dimension).kind == "change per step"]))[:, 0]
