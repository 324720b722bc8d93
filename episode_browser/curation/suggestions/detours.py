"""Proposes to drop an episode that gets there by retries or swings, which a policy would imitate too."""

from collections.abc import Iterator

import numpy as np

from ...loaders.readers import Array
from .endings import FEWEST_EPISODES
from .episodes import Episodes
from .suggestion import Suggestion

LEAST_RATIO, LEAST_GAP = 1.45, 1.1
DEVIATIONS = 7  # The deviation is that of the more direct half, which detours cannot widen.


def detours(episodes: Episodes, has_succeeded: Array) -> Iterator[Suggestion]:
    """The hand's path is measured against the room that it takes up, so neither time nor a far goal counts."""
    statistics, things = episodes.statistics, len(episodes.statistics.meanings.scene)
    extents = np.zeros(len(episodes))
    for position, states in statistics.insights.scenes.items():
        extents[position] = np.linalg.norm(states.spans[things:])
    paths, is_whole = statistics.insights.path_lengths, episodes.attempt_ends == statistics.lengths - 1
    for positions in episodes.by_task(has_succeeded & is_whole & (extents > 0) & (paths > 0)):
        if len(positions) < FEWEST_EPISODES:
            continue
        windings = np.log(paths[positions] / extents[positions])
        direct, usual = np.quantile(windings, [0.25, 0.5])
        typical = int(positions[np.abs(windings - usual).argmin()])
        beside = episodes.number(typical), episodes.length(typical) // 2
        for at in _beyond_a_gap(windings, usual + max(np.log(LEAST_RATIO), DEVIATIONS * (usual - direct))):
            position, ratio = int(positions[at]), np.exp(windings[at] - usual)
            reason = f"The hand retries or swings about: its path winds {ratio:.1f} times as much as is usual."
            yield episodes.suggestion(
                position, "detour", reason, episodes.length(position) // 2, drop=True, usual=beside
            )


def _beyond_a_gap(windings: Array, bar: float) -> list[int]:
    """People's paths wind more or less, in an unbroken range. A retry stands apart from it."""
    ordered = np.sort(windings)
    is_apart = (np.diff(ordered) >= np.log(LEAST_GAP)) & (ordered[:-1] >= np.median(ordered))
    edge = ordered[:-1][is_apart].min(initial=np.inf)
    return list(np.flatnonzero(windings > max(edge, bar)).tolist())
