"""An episode's pose and grip about twice a second, by which moments of like motion are found."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...loaders.readers import Array
from ..meaning import Motion, reference_span, seconds_to_steps, subsample
from ..search import Index, IndexBuilder
from .distance import LEAST_SPREAD

INTERVAL_S, FEWEST_POINTS, MOST_POINTS = 0.5, 8, 64
MOST_DIMENSIONS = 32
WIDEST = 4  # Values are stored up to this many standard deviations.
PHASES = 8


@dataclass(frozen=True, eq=False)
class Track:
    steps: Array
    rows: Array
    grippers: int  # So many of the last columns are grippers.


def track_of(motion: Motion) -> Track | None:
    arm, length = motion.arm_rows(), len(motion.episode)
    if arm is None or not arm.size or length < FEWEST_POINTS:
        return None
    points = int(np.clip(length // seconds_to_steps(motion.episode, INTERVAL_S) + 1, FEWEST_POINTS, MOST_POINTS))
    steps = np.linspace(0, length - 1, points).round().astype(np.int32)
    closures = [each[steps] for each in map(motion.closure, motion.meanings.grippers) if each is not None]
    rows = np.column_stack([arm[steps, :MOST_DIMENSIONS], *closures]).astype(np.float32)
    return Track(steps, rows, len(closures)) if np.isfinite(rows).all() else None


def motion_indexes(tracks: Mapping[int, Track]) -> tuple[Index, Index]:
    """Returns the index of moments, each a pose with its change, and that of episodes, each a pose in every phase."""
    moments, episodes = IndexBuilder(), IndexBuilder()
    for (width, grippers), _ in Counter((each.rows.shape[1], each.grippers) for each in tracks.values()).most_common(1):
        alike = {at: each for at, each in tracks.items() if (each.rows.shape[1], each.grippers) == (width, grippers)}
        some = [alike[at].rows for at in subsample(np.array(sorted(alike)), 500).tolist()]
        middle, spread = scale_of(np.concatenate(some), grippers)
        changes = np.concatenate([np.gradient(rows / spread, axis=0) for rows in some])
        speed = float(np.sqrt(np.mean(changes**2))) or 1
        phases = {at: _phases((each.rows - middle) / spread) for at, each in alike.items()}
        usual = np.median(subsample(np.array(list(phases.values())), 500), axis=0)
        for position, track in alike.items():
            poses = (track.rows - middle) / spread
            moments.add(position, track.steps, np.hstack([poses, np.gradient(poses, axis=0) / speed / 2]) / WIDEST)
            episodes.add(position, np.zeros(1, np.int32), (phases[position] - usual)[None] / WIDEST)
    return moments.index(), episodes.index()


def scale_of(rows: Array, grippers: int) -> tuple[Array, Array]:
    """A joint that hardly moves is measured against the others. A gripper has a unit of its own."""
    low, middle, high = np.quantile(rows, [0.05, 0.5, 0.95], axis=0)
    spans, joints = high - low, slice(rows.shape[1] - grippers)
    spans[joints] = np.maximum(spans[joints], LEAST_SPREAD * reference_span(spans[joints]))
    return middle, np.where(spans > 0, spans / 3, np.inf)


def _phases(poses: Array) -> Array:
    return np.asarray(poses[np.linspace(0, len(poses) - 1, PHASES).round().astype(int)].ravel())
