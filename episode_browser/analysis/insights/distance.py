"""How far an episode's trajectory lies from the usual one of its task."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from ...loaders.readers import Array
from ..meaning import Motion, phase_means, reference_span

PHASES, MOST_DIMENSIONS = 8, 64
FEWEST_EPISODES = 3
LEAST_SPREAD = 0.25  # of the wider dimensions'


def phase_poses(motion: Motion, active: slice) -> Array | None:
    """The mean pose in each phase of the episode."""
    if motion.pose is None or len(rows := motion.episode.signals[motion.pose].rows[active, :MOST_DIMENSIONS]) < PHASES:
        return None
    return phase_means(rows, PHASES).astype(np.float32)


def distances(poses: Mapping[int, Array], groups: Array) -> Array:
    """By position, in standard deviations; NaN where the episode's group is too small. Each meets only the median."""
    found = np.full(len(groups), np.nan)
    positions, scaled = _on_one_scale(poses)
    order = np.argsort(groups[positions], kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(groups[positions][order])) + 1):
        if len(members) >= FEWEST_EPISODES:
            found[positions[members]] = np.linalg.norm(scaled[members] - np.median(scaled[members], axis=0), axis=1)
    return found


def most_similar(poses: Mapping[int, Array], position: int) -> list[int]:
    """The positions of the others, nearest first."""
    positions, scaled = _on_one_scale(poses)
    if not (is_own := positions == position).any():
        return []
    apart = np.linalg.norm(scaled[~is_own] - scaled[is_own], axis=1)
    return list(positions[~is_own][np.argsort(apart, kind="stable")].tolist())


def _on_one_scale(poses: Mapping[int, Array]) -> tuple[Array, Array]:
    """The positions of those that can be compared, and a row for each. Rows lie a root mean square apart."""
    nothing = np.empty(0, int), np.empty((0, 0))
    if not poses:
        return nothing
    shape = Counter(each.shape for each in poses.values()).most_common(1)[0][0]
    positions = np.array(sorted(at for at, each in poses.items() if each.shape == shape))
    stacked = np.array([poses[at] for at in positions.tolist()])
    low, high = np.quantile(stacked[:: -(-len(stacked) // 2000)], [0.16, 0.84], axis=(0, 1))
    spreads = np.maximum(high - low, LEAST_SPREAD * reference_span(high - low)) / 2
    if not spreads.all():
        return nothing
    scaled = (stacked - low) / spreads / np.sqrt(PHASES * np.count_nonzero(high > low))
    return positions, scaled.reshape(len(positions), -1)
