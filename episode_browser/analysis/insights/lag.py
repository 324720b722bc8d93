"""How many steps the state trails the action. Each episode votes for each joint, so that no long one decides alone."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from ...loaders.readers import Array
from ..meaning import RATE_KINDS, Dimension, Link, Meanings, Motion, reference_span, seconds_to_steps

FEWEST_STEPS, MOST_STEPS = 20, 2000
LONGEST_S, LEAST_REACH, MOST_REACH = 2, 10, 120
LEAST_CORRELATION = 0.5
LEAST_RANGE = 0.02  # A dimension votes if it moves by this share of the reference span of its like.
UNCLEAR, NOT_MOVED = -127, -128


@dataclass(frozen=True)
class JointLag:
    link: Link
    is_rate: bool  # The action is a velocity or a change per step.
    is_gripper: bool
    steps: int
    quartiles: tuple[int, int]
    episodes: int


def lag_votes(motion: Motion) -> Array:
    """Returns a lag, UNCLEAR or NOT_MOVED for each of the meanings' links."""
    meanings, steps = motion.meanings, len(motion.episode)
    votes = np.full(len(meanings.links), NOT_MOVED, np.int8)
    signals = {name: motion.episode.signals[name] for name in motion.by_column}
    columns = meanings.columns_in(signals)
    links = {at: link for at, link in enumerate(meanings.links) if link.action in columns and link.state in columns}
    if steps < FEWEST_STEPS or not links:
        return votes
    start = max((steps - MOST_STEPS) // 2, 1)  # The first row is often stale.

    def places(dimension: Dimension) -> Array:
        values = signals[dimension[0]].rows[start : start + MOST_STEPS, columns[dimension]].astype(np.float64)
        return np.cumsum(values) if meanings.at(dimension).kind in RATE_KINDS else values

    commanded = np.array([places(link.action) for link in links.values()])
    reached = np.array([places(link.state) for link in links.values()])
    # Fingers often have another unit than the arm, so each is measured against its like.
    spans, kinds = (
        np.ptp(commanded, axis=1),
        [(each.action[0], meanings.at(each.action).is_gripper) for each in links.values()],
    )
    least = {kind: LEAST_RANGE * reference_span(spans[[each == kind for each in kinds]]) for kind in set(kinds)}
    moves = spans > [least[kind] for kind in kinds]
    reach = min(max(seconds_to_steps(motion.episode, LONGEST_S), LEAST_REACH), MOST_REACH, steps // 3)
    votes[np.array(list(links))[moves]] = _best_lags(commanded[moves], reached[moves], reach)
    return votes


def _best_lags(commanded: Array, reached: Array, reach: int) -> Array:
    """A row is a dimension. The state may also lead, where a command was logged late."""
    stride = 3 if commanded.shape[1] >= 100 else 1  # A stride lessens noise.
    lags = np.arange(-(reach // 2), reach + 1)
    commanded, reached = (each[:, stride:] - each[:, :-stride] for each in (commanded, reached))
    scores = _correlations(commanded, reached, lags)
    best = scores.argmax(axis=1)
    is_peak = (best > 0) & (best < len(lags) - 1)
    return np.where(is_peak & (scores.max(axis=1) >= LEAST_CORRELATION), lags[best], UNCLEAR)


def _correlations(earlier: Array, later: Array, lags: Array) -> Array:
    """Returns, for each row and lag, Pearson's correlation over the steps that overlap at that lag."""
    length = earlier.shape[1]
    size, overlaps = 1 << (length + int(np.abs(lags).max())).bit_length(), length - np.abs(lags)
    earlier, later = (each - each.mean(axis=1, keepdims=True) for each in (earlier, later))
    products = np.fft.irfft(np.fft.rfft(earlier, size).conj() * np.fft.rfft(later, size), size)[:, lags]

    def sum_and_spread(values: Array, starts: Array) -> tuple[Array, Array]:
        totals = np.zeros((2, len(values), length + 1))
        np.cumsum([values, values**2], axis=2, out=totals[..., 1:])
        sums, squares = totals[..., starts + overlaps] - totals[..., starts]
        spreads = squares - sums**2 / overlaps
        return sums, np.sqrt(np.where(spreads > 1e-9 * totals[1, :, -1:], spreads, np.inf))  # The rest is rounding.

    (ours, our_spread), (theirs, their_spread) = (
        sum_and_spread(earlier, (-lags).clip(0)),
        sum_and_spread(later, lags.clip(0)),
    )
    return np.asarray(np.nan_to_num((products - ours * theirs / overlaps) / (our_spread * their_spread)))


def joint_lags(counts: Counter[tuple[int, int]], meanings: Meanings) -> list[JointLag]:
    """`counts` is by the link's index and the vote. A joint's lag must be clear in most episodes that move it."""
    clear = defaultdict[int, Counter[int]](Counter)
    for (index, vote), count in counts.items():
        if vote != UNCLEAR:
            clear[index][vote] = count
    lags = []
    for index, votes in sorted(clear.items()):
        if votes.total() > counts[index, UNCLEAR]:
            low, middle, high = np.quantile(list(votes.elements()), [0.25, 0.5, 0.75], method="nearest").tolist()
            link = meanings.links[index]
            action = meanings.at(link.action)
            lags.append(
                JointLag(link, action.kind in RATE_KINDS, action.is_gripper, middle, (low, high), votes.total())
            )
    return lags


def overall_lag(joints: list[JointLag]) -> int | None:
    """Grippers and fingers have their own pace, so they count only if nothing else does."""
    steps = sorted(joint.steps for joint in [joint for joint in joints if not joint.is_gripper] or joints)
    return steps[(len(steps) - 1) // 2] if steps else None
