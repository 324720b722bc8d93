"""How many steps the state trails the action. Each episode votes for each joint, so that no long one decides alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...loaders.model import Signal, naming
from ...loaders.readers import Array
from ..meaning import Motion, gripper_columns, reference_span, seconds_to_steps

FEWEST_STEPS, MOST_STEPS = 20, 2000
LONGEST_S, LEAST_REACH, MOST_REACH, LONGEST_LEAD = 1, 10, 60, 5
LEAST_CORRELATION, LEAST_WITHOUT_NAMES = 0.5, 0.7
LEAST_RANGE = 0.02  # of the signal's wider dimensions
MOST_CANDIDATES = 32
SAME_UNIT_BONUS = 0.01
NO_VOTE = -128

Dimension = tuple[str, int]


@dataclass(frozen=True, eq=False)
class Votes:
    """Of one episode, for the dimensions of one action that move."""

    action: str
    states: list[str]
    rows: Array
    """A row each: its column, the place in `states` and the column that follow it, whether it is a rate, the lag,
    and whether it is a gripper."""


@dataclass(frozen=True)
class JointLag:
    action: Dimension
    state: Dimension
    is_rate: bool
    """Whether the action is a velocity or a delta."""
    is_gripper: bool
    steps: int
    quartiles: tuple[int, int]
    episodes: int


def lag_votes(motion: Motion) -> list[Votes]:
    if len(motion.episode) < FEWEST_STEPS or not motion.positions:
        return []
    pairings = {pairing.action: pairing for pairing in motion.pairings}
    reach = min(max(seconds_to_steps(motion.episode, LONGEST_S), LEAST_REACH), MOST_REACH, len(motion.episode) // 3)
    votes = []
    for name, action in motion.actions.items():
        pairing, spans = pairings.get(name), np.ptp(action.rows, axis=0)
        moving = np.flatnonzero(spans > LEAST_RANGE * reference_span(spans)).tolist()
        states = [pairing.state] if pairing else list(motion.positions)
        if pairing:
            moving = [column for column in moving if column in pairing.columns]
            followers = [(0, pairing.columns[column]) for column in moving]
        else:
            widths = enumerate(motion.positions[state].width for state in states)
            followers = [(at, column) for at, width in widths for column in range(width)][:MOST_CANDIDATES]
        if moving:
            middles = [_middle(motion.positions[state]) for state in states]
            followed = np.array([middles[at][:, column] for at, column in followers], float)
            best = _best_matches(_middle(action)[:, moving].T, followed, reach, name, is_paired=bool(pairing))
            grippers = {column for columns in gripper_columns(name, action).values() for column in columns}
            rows = [
                (column, *followers[follower], as_rate, lag, column in grippers)
                for column, (follower, as_rate, lag) in zip(moving, best, strict=True)
            ]
            votes.append(Votes(name, states[: followers[-1][0] + 1], np.array(rows, np.int16)))
    return votes


def _middle(signal: Signal) -> Array:
    """Without the first row, which is often stale."""
    start = max((len(signal) - MOST_STEPS) // 2, 1)
    return signal.rows[start : start + MOST_STEPS]


def _best_matches(
    actions: Array, states: Array, reach: int, name: str, *, is_paired: bool
) -> Iterator[tuple[int, int, int]]:
    """For each action: the state that follows it best, whether as a rate, and the lag. A row is a dimension."""
    lead, stride = min(LONGEST_LEAD, reach // 3), 3 if actions.shape[1] >= 100 else 1  # a stride lessens noise
    targets = np.stack([actions.astype(float), np.cumsum(actions, axis=1, dtype=float)])
    asked = (targets[..., stride:] - targets[..., :-stride])[..., lead:-reach]
    asked -= asked.mean(axis=-1, keepdims=True)
    done, count = states[:, stride:] - states[:, :-stride], asked.shape[-1]
    done -= done.mean(axis=1, keepdims=True)
    windows = sliding_window_view(done, count, axis=1)
    asked_size, done_size = np.linalg.norm(asked, axis=-1)[..., None, None], _window_spreads(done, count)
    if is_paired:
        products, done_size = np.einsum("kan,aln->kal", asked, windows)[:, :, None], done_size[:, None]
    else:
        products = np.tensordot(asked, windows, (-1, -1))
    # By kind, action, state and lag.
    scores = products / (asked_size * done_size)
    scores[~np.isfinite(scores)] = 0
    # Within one steady swing, a position and its velocity look alike. Only a position is in the state's unit.
    is_same_unit = (done_size < 2 * asked_size[0]) & (asked_size[0] < 2 * done_size) & (not naming.is_rate(name))
    scores[0] += np.where(is_same_unit, SAME_UNIT_BONUS, -SAME_UNIT_BONUS)
    if is_paired and np.median(scores[0].max(axis=(1, 2)) - scores[1].max(axis=(1, 2))) > 0:
        scores[1] = 0  # one signal does not mix targets with rates, except for a gripper among rates
    by_action = scores.swapaxes(0, 1).reshape(len(actions), -1)
    kinds, followers, shifts = np.unravel_index(by_action.argmax(axis=1), (2, *scores.shape[2:]))
    is_peak = (shifts > 0) & (shifts < lead + reach)
    is_clear = by_action.max(axis=1) >= (LEAST_CORRELATION if is_paired else LEAST_WITHOUT_NAMES)
    lags = np.where(is_peak & is_clear, shifts - lead, NO_VOTE)
    return zip(range(len(actions)) if is_paired else followers.tolist(), kinds.tolist(), lags.tolist(), strict=True)


def _window_spreads(values: Array, count: int) -> Array:
    """The norm about its own mean of every stretch of `count` steps; zero where that is only rounding."""
    totals = np.zeros((2, len(values), values.shape[1] + 1))
    np.cumsum([values, values**2], axis=2, out=totals[..., 1:])
    sums, squares = totals[..., count:] - totals[..., :-count]
    spreads = squares - sums**2 / count
    return np.asarray(np.sqrt(np.where(spreads > 1e-9 * totals[1, :, -1:], spreads, 0)))


Ballot = tuple[Dimension, Dimension, int, int, int]
"""The action and the state, whether as a rate, the lag, and whether it is a gripper."""


def ballots(votes: Votes) -> Iterator[Ballot]:
    for column, state, follower, as_rate, lag, is_gripper in votes.rows.tolist():
        yield (votes.action, column), (votes.states[state], follower), as_rate, lag, is_gripper


def joint_lags(counts: Counter[Ballot]) -> list[JointLag]:
    """Of the joints whose state follows clearly, and in the same way, in most of the episodes that move them."""
    moved = Counter[Dimension]()
    ways: dict[tuple[Dimension, Dimension, int, int], Counter[int]] = defaultdict(Counter)
    for (action, state, as_rate, lag, is_gripper), count in counts.items():
        moved[action] += count
        if lag != NO_VOTE:
            ways[action, state, as_rate, is_gripper][lag] += count
    lags = []
    for (action, state, as_rate, is_gripper), votes in sorted(ways.items()):
        if 2 * votes.total() > moved[action]:
            low, middle, high = np.quantile(list(votes.elements()), [0.25, 0.5, 0.75], method="nearest").tolist()
            lags.append(JointLag(action, state, bool(as_rate), bool(is_gripper), middle, (low, high), votes.total()))
    return lags


def overall_lag(joints: list[JointLag]) -> int | None:
    """Grippers are slower than arms, so they count only if nothing else does."""
    steps = sorted(joint.steps for joint in [joint for joint in joints if not joint.is_gripper] or joints)
    return steps[(len(steps) - 1) // 2] if steps else None
