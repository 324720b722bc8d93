"""How far an episode's trajectory lies from the usual one of its task."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from ...loaders.readers import Array
from ..meaning import Motion, groups_of, phase_means, reference_span

PHASES, MOST_DIMENSIONS = 8, 64
FEWEST_EPISODES = 3
LEAST_SPREAD = 0.25  # No dimension is scaled by less than this share of the reference span.


def phase_poses(motion: Motion, active: slice) -> Array | None:
    """Returns the mean pose in each phase of the episode."""
    if (places := motion.arm_rows()) is None:
        return None
    rows = places[active, :MOST_DIMENSIONS]
    return phase_means(rows, PHASES).astype(np.float32) if len(rows) >= PHASES and rows.size else None


def distances(poses: Mapping[int, Array], groups: Array) -> Array:
    """Returns each episode's distance from its group's median in standard deviations, or NaN in too small a group."""
    found = np.full(len(groups), np.nan)
    positions, scaled = _on_one_scale(poses)
    for members in groups_of(groups[positions]):
        if len(members) >= FEWEST_EPISODES:
            found[positions[members]] = np.linalg.norm(scaled[members] - np.median(scaled[members], axis=0), axis=1)
    return found


def _on_one_scale(poses: Mapping[int, Array]) -> tuple[Array, Array]:
    """Returns the comparable episodes' positions, and a row for each. The rows' distances are root mean squares."""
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
