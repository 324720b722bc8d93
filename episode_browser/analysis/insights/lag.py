"""How many steps the state trails the action. Each episode votes for each joint, so that no long one decides alone."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from ...loaders.readers import Array
from ..meaning import RATE_KINDS, Dimension, Link, Meanings, Stack, is_within, reference_spans, seconds_to_steps
from ..meaning.stack import padded_length

FEWEST_STEPS, MOST_STEPS = 20, 2000
LONGEST_S, LEAST_REACH, MOST_REACH = 2, 10, 120
STRIDE, STRIDED_STEPS = 3, 100  # In episodes this long, changes are taken over a few steps, which lessens noise.
LEAST_CORRELATION, ROUNDING = 0.5, 1e-9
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


def lag_votes(stack: Stack) -> Array:
    """Returns, for each episode, a lag, UNCLEAR or NOT_MOVED for each of the meanings' links."""
    meanings = stack.meanings
    votes = np.full((len(stack), len(meanings.links)), NOT_MOVED, np.int8)
    columns = meanings.columns_in({name: stack.first.signals[name] for name in stack.by_column})
    links = {at: link for at, link in enumerate(meanings.links) if link.action in columns and link.state in columns}
    if stack.steps < FEWEST_STEPS or not links:
        return votes
    starts = np.maximum((stack.lengths - MOST_STEPS) // 2, 1)  # The first row is often stale.
    lengths, size = np.minimum(stack.lengths - starts, MOST_STEPS), min(stack.steps - 1, MOST_STEPS)

    def places(dimensions: list[Dimension]) -> Array:
        values = np.empty((len(stack), len(dimensions), size))
        for name in {name for name, _ in dimensions}:
            rows, own = np.array([(at, columns[each]) for at, each in enumerate(dimensions) if each[0] == name]).T
            for place, start in enumerate(starts.tolist()):
                values[place, rows] = stack.values(name)[place, own, start : start + size]
        return stack.summed(values, np.array([meanings.at(each).kind in RATE_KINDS for each in dimensions]), lengths)

    commanded, reached = (places([getattr(link, end) for link in links.values()]) for end in ("action", "state"))
    spans = np.ptp(commanded, axis=2)
    kinds = [(each.action[0], meanings.at(each.action).is_gripper) for each in links.values()]
    moves = np.zeros(spans.shape, bool)
    for kind in set(kinds):  # Fingers often have another unit than the arm, so each is measured against its like.
        is_alike = [each == kind for each in kinds]
        moves[:, is_alike] = spans[:, is_alike] > LEAST_RANGE * reference_spans(spans[:, is_alike])
    moves[stack.lengths < FEWEST_STEPS] = False
    reach = min(max(seconds_to_steps(stack.first, LONGEST_S), LEAST_REACH), MOST_REACH)
    episodes, dimensions = moves.nonzero()
    (ours, counts), (theirs, _) = (_changes(each[moves], lengths[episodes]) for each in (commanded, reached))
    reaches, widest = np.minimum(stack.lengths // 3, reach)[episodes], min(stack.steps // 3, reach)
    votes[episodes, np.array(list(links))[dimensions]] = _best_lags(ours, theirs, counts, reaches, widest)
    return votes


def _changes(places: Array, lengths: Array) -> tuple[Array, Array]:
    """Returns how each row changes, less the mean of that, and how many changes it has. The rest of a row is zero."""
    is_long = lengths >= STRIDED_STEPS
    changes = np.zeros_like(places)
    np.subtract(places[:, STRIDE:], places[:, :-STRIDE], out=changes[:, :-STRIDE])
    changes[~is_long, :-1] = np.diff(places[~is_long])
    counts = lengths - np.where(is_long, STRIDE, 1)
    is_padding = ~is_within(counts, places.shape[1])[:, 0]
    changes[is_padding] = 0
    changes -= (changes.sum(axis=1) / counts)[:, None]
    changes[is_padding] = 0
    return changes, counts


def _best_lags(commanded: Array, reached: Array, counts: Array, reaches: Array, widest: int) -> Array:
    """A row is a dimension of an episode. The state may also lead, where a command was logged late."""
    lags, earliest = np.arange(-(widest // 2), widest + 1), -(reaches // 2)
    scores = _correlations(commanded, reached, counts, widest // 2, widest)
    scores[(lags < earliest[:, None]) | (lags > reaches[:, None])] = -np.inf
    best = lags[(scores - ROUNDING * np.abs(lags)).argmax(axis=1)]  # Of lags that fit equally well, the least counts.
    return np.where((best > earliest) & (best < reaches) & (scores.max(axis=1) >= LEAST_CORRELATION), best, UNCLEAR)


def _correlations(earlier: Array, later: Array, counts: Array, before: int, after: int) -> Array:
    """Returns Pearson's correlation over the steps that overlap, for each row and each lag from -before to after."""
    size, lags = padded_length(earlier.shape[1] + after), np.arange(-before, after + 1)
    products = np.fft.irfft(np.fft.rfft(earlier, size).conj() * np.fft.rfft(later, size), size)[:, lags]
    overlaps = counts[:, None] - np.abs(lags)
    backwards = (np.arange(len(counts)) * earlier.shape[1] + counts - 1)[:, None] - np.arange(after)

    def sum_and_spread(values: Array, when_before: Array, when_after: Array) -> tuple[Array, Array]:
        """A lag leaves out some values from one end. A whole row sums to zero."""
        sums, squares = np.zeros((2, len(values), len(lags)))
        for ends, lost in (when_before[:, :before], np.s_[:, before - 1 :: -1]), (when_after, np.s_[:, before + 1 :]):
            np.cumsum(ends, axis=1, out=sums[lost])
            np.cumsum(ends**2, axis=1, out=squares[lost])
        total = np.einsum("ij,ij->i", values, values)[:, None]
        spreads = total - squares - sums**2 / overlaps
        return sums, np.sqrt(np.where(spreads > ROUNDING * total, spreads, np.inf))

    ours, our_spread = sum_and_spread(earlier, earlier[:, :after], earlier.take(backwards))
    theirs, their_spread = sum_and_spread(later, later.take(backwards), later[:, :after])
    scores = (products - ours * theirs / overlaps) / (our_spread * their_spread)
    return np.where(np.isnan(scores), 0, scores)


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
