"""How many steps the state trails the action. Each episode votes for each joint, so that no long one decides alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...loaders.model import Signal, naming
from ...loaders.readers import Array
from ..meaning import Motion, gripper_columns, reference_span, seconds_to_steps

FEWEST_STEPS, MOST_STEPS = 20, 2000
LONGEST_S, LEAST_REACH, MOST_REACH, LONGEST_LEAD = 1, 10, 60, 5
LEAST_CORRELATION, LEAST_WITHOUT_NAMES = 0.5, 0.7
LEAST_RANGE = 0.02  # A dimension votes if it moves by this share of its signal's reference span.
MOST_CANDIDATES = 32
SAME_UNIT_BONUS = 0.01
NO_VOTE = -128

Dimension = tuple[str, int]


class Vote(NamedTuple):
    """The lag that one episode shows for one dimension of an action."""

    action: Dimension
    state: Dimension
    is_rate: bool
    is_gripper: bool
    lag: int


@dataclass(frozen=True, eq=False)
class Votes:
    """One episode's votes for one action, packed into an array to keep the stored scan small."""

    action: str
    states: list[str]
    rows: Array

    def unpacked(self) -> Iterator[Vote]:
        for column, state, follower, is_rate, lag, is_gripper in self.rows.tolist():
            yield Vote((self.action, column), (self.states[state], follower), bool(is_rate), bool(is_gripper), lag)


@dataclass(frozen=True)
class JointLag:
    action: Dimension
    state: Dimension
    is_rate: bool  # The action is a velocity or a delta.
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
            grippers = gripper_columns(name, action)
            rows = [
                (column, *followers[follower], as_rate, lag, column in grippers)
                for column, (follower, as_rate, lag) in zip(moving, best, strict=True)
            ]
            votes.append(Votes(name, states[: followers[-1][0] + 1], np.array(rows, np.int16)))
    return votes


def _middle(signal: Signal) -> Array:
    """Returns at most MOST_STEPS rows, and never the first, which is often stale."""
    start = max((len(signal) - MOST_STEPS) // 2, 1)
    return signal.rows[start : start + MOST_STEPS]


def _best_matches(
    actions: Array, states: Array, reach: int, name: str, *, is_paired: bool
) -> Iterator[tuple[int, int, int]]:
    """Yields each action's best-fitting state, whether the action is its rate, and the lag. A row is a dimension."""
    lead, stride = min(LONGEST_LEAD, reach // 3), 3 if actions.shape[1] >= 100 else 1  # A stride lessens noise.
    targets = np.stack([actions.astype(float), np.cumsum(actions, axis=1, dtype=float)])
    commanded = (targets[..., stride:] - targets[..., :-stride])[..., lead:-reach]
    commanded -= commanded.mean(axis=-1, keepdims=True)
    reached, count = states[:, stride:] - states[:, :-stride], commanded.shape[-1]
    reached -= reached.mean(axis=1, keepdims=True)
    windows = sliding_window_view(reached, count, axis=1)
    action_size, state_size = np.linalg.norm(commanded, axis=-1)[..., None, None], _window_spreads(reached, count)
    if is_paired:
        products, state_size = np.einsum("kan,aln->kal", commanded, windows)[:, :, None], state_size[:, None]
    else:
        products = np.tensordot(commanded, windows, (-1, -1))
    # The axes are the kind (target or rate), the action, the state and the lag.
    scores = products / (action_size * state_size)
    scores[~np.isfinite(scores)] = 0
    as_target, as_rate = scores
    # Within one steady swing, a position and its velocity look alike. Only a position is in the state's unit.
    is_same_unit = (state_size < 2 * action_size[0]) & (action_size[0] < 2 * state_size) & (not naming.is_rate(name))
    as_target += np.where(is_same_unit, SAME_UNIT_BONUS, -SAME_UNIT_BONUS)
    if is_paired and np.median(as_target.max(axis=(1, 2)) - as_rate.max(axis=(1, 2))) > 0:
        as_rate[:] = 0  # One signal does not mix targets with rates, except for a gripper among rates.
    by_action = scores.swapaxes(0, 1).reshape(len(actions), -1)
    kinds, followers, shifts = np.unravel_index(by_action.argmax(axis=1), (2, *scores.shape[2:]))
    is_peak = (shifts > 0) & (shifts < lead + reach)
    is_clear = by_action.max(axis=1) >= (LEAST_CORRELATION if is_paired else LEAST_WITHOUT_NAMES)
    lags = np.where(is_peak & is_clear, shifts - lead, NO_VOTE)
    return zip(range(len(actions)) if is_paired else followers.tolist(), kinds.tolist(), lags.tolist(), strict=True)


def _window_spreads(values: Array, count: int) -> Array:
    """Returns the norm of every stretch of `count` steps about its mean, or zero where that is only rounding."""
    totals = np.zeros((2, len(values), values.shape[1] + 1))
    np.cumsum([values, values**2], axis=2, out=totals[..., 1:])
    sums, squares = totals[..., count:] - totals[..., :-count]
    spreads = squares - sums**2 / count
    return np.asarray(np.sqrt(np.where(spreads > 1e-9 * totals[1, :, -1:], spreads, 0)))


def joint_lags(counts: Counter[Vote]) -> list[JointLag]:
    """Returns the joints whose state follows clearly, and in the same way, in most of the episodes that move them."""
    moved = Counter[Dimension]()
    ways: dict[tuple[Dimension, Dimension, bool, bool], Counter[int]] = defaultdict(Counter)
    for vote, count in counts.items():
        moved[vote.action] += count
        if vote.lag != NO_VOTE:
            ways[vote.action, vote.state, vote.is_rate, vote.is_gripper][vote.lag] += count
    lags = []
    for (action, state, as_rate, is_gripper), votes in sorted(ways.items()):
        if 2 * votes.total() > moved[action]:
            low, middle, high = np.quantile(list(votes.elements()), [0.25, 0.5, 0.75], method="nearest").tolist()
            lags.append(JointLag(action, state, as_rate, is_gripper, middle, (low, high), votes.total()))
    return lags


def overall_lag(joints: list[JointLag]) -> int | None:
    """Grippers are slower than arms, so they count only if nothing else does."""
    steps = sorted(joint.steps for joint in [joint for joint in joints if not joint.is_gripper] or joints)
    return steps[(len(steps) - 1) // 2] if steps else None
