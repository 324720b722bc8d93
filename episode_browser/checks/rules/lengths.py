"""What shows only beside the other episodes. Each check yields positions with their hits."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..loaders import Array, some
from . import thresholds as limit
from .catalogue import Hit
from .motion import without_copies
from .tally import UNKNOWN, Tally

LEAST_LENGTH_SPREAD = 0.1  # of the logarithm, or one early end among equal lengths would be infinitely odd
MAD_TO_STD = 1.4826


def jump_scales(tally: Tally) -> dict[str, tuple[Array, Array]]:
    """For each signal that enough episodes have: the usual largest step of each dimension, and the least jump."""
    scales = {}
    for name in tally.distributions:
        profiles = [of[name] for of in tally.profiles.values() if name in of and of[name].largest_step is not None]
        if len(profiles) >= limit.FEWEST_TO_COMPARE:
            steps = np.array([profile.largest_step for profile in profiles])
            # A switch that only some episodes use is as normal as one that all do.
            usual = np.quantile(steps, 0.8, axis=0, method="lower")
            spans = np.median(np.nan_to_num([profile.span for profile in profiles]), axis=0)
            # A joint that hardly moves is measured against the signal's others.
            least = limit.JUMP_OF_RANGE * np.maximum(spans, np.quantile(spans, 0.75))
            scales[name] = usual, np.maximum(limit.JUMP_OVER_OTHERS * usual, least)
    return scales


def jumps(tally: Tally, scales: dict[str, tuple[Array, Array]]) -> Iterator[tuple[int, Hit]]:
    for position, leaps in tally.leaps.items():
        worst: dict[str, tuple[float, Hit]] = {}
        for leap in leaps:
            if leap.signal in scales and leap.column < len(scales[leap.signal][0]):
                usual, least = (side[leap.column] for side in scales[leap.signal])
                if leap.size > max(least, worst.get(leap.signal, (0,))[0]):
                    message = f"{leap.hit.message}. In most episodes its largest step is at most {usual:.3g}."
                    worst[leap.signal] = leap.size, replace(leap.hit, message=message)
        yield from ((position, hit) for hit in without_copies(hit for _, hit in worst.values()))


def odd_lengths(tally: Tally) -> Iterator[tuple[int, Hit]]:
    """Within each task that has enough episodes; the others are compared with all."""
    known = np.flatnonzero(np.isfinite(tally.lengths))
    lengths, tasks = tally.lengths[known], tally.tasks[known] - UNKNOWN
    has_peers = (np.bincount(tasks)[tasks] >= limit.TASK_GROUP) & (tasks > 0)
    logs = np.log(np.maximum(lengths, 0.5))
    middle = np.where(has_peers, _group_medians(logs, tasks), np.median(logs))
    distance, usual = np.abs(logs - middle), np.exp(middle)
    deviation = np.where(has_peers, _group_medians(distance, tasks), np.median(np.abs(logs - np.median(logs))))
    spread = np.maximum(MAD_TO_STD * deviation, LEAST_LENGTH_SPREAD)
    is_odd = distance > np.maximum(np.log(limit.LENGTH_RATIO), limit.LENGTH_DEVIATIONS * spread)
    is_odd &= np.abs(lengths - usual) >= limit.FEWEST_STEPS
    is_odd |= (lengths == 0) | ((lengths <= 2) & (usual >= 4 * limit.FEWEST_STEPS))
    has_several_tasks = bool(tasks.any() and (tasks != tasks[0]).any())
    for at in np.flatnonzero(is_odd & tally.is_readable[known]).tolist():
        length, among = int(lengths[at]), " for its task" * bool(has_several_tasks and has_peers[at])
        message = f"It has {length:,} step{'s' * (length != 1)}, where {usual[at]:,.0f} is usual{among}."
        yield (
            int(known[at]),
            Hit("short" if length <= usual[at] else "long", message, None, length - 1 if length else None),
        )


def _group_medians(values: Array, groups: Array) -> Array:
    """For each value, the median of its group."""
    ordered, sizes = values[np.lexsort((values, groups))], np.bincount(groups)
    start, size = (np.cumsum(sizes) - sizes)[groups], sizes[groups]
    return np.asarray((ordered[start + (size - 1) // 2] + ordered[start + size // 2]) / 2)


def duplicates(tally: Tally) -> Iterator[tuple[int, Hit]]:
    moving = np.flatnonzero(tally.motion_digests)
    _, group, sizes = np.unique(tally.motion_digests[moving], return_inverse=True, return_counts=True)
    twins = defaultdict(list)
    for position in moving[sizes[group] > 1].tolist():
        twins[tally.motion_digests[position]].append(position)
    for positions in twins.values():
        for position in positions:
            others = tally.ids[[other for other in positions[:6] if other != position][:5]].tolist()
            named = some(others) + f" and {len(positions) - 6:,} more" * (len(positions) > 6)
            yield position, Hit("duplicate", f"Its actions and states are identical to those of episode {named}.")
