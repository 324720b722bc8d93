"""Works out at which end of its values a gripper is closed, which hardly any dataset states."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...loaders.model import Role, naming
from ...loaders.readers import Array
from .kinds import full_names, measured_basis
from .meanings import Basis, Gripper, Meaning, Meanings
from .movement import ASSUMED_FPS, summed
from .sample import Sample
from .swings import SWING, swings_of

LEAST_LOADING = (
    0.25  # A finger takes part in closing if it moves this much with the rest, beside the one that moves most.
)
CLEAR_STALL = 0.05  # An object stops a gripper this share of its range short of its command.
AGREEMENT = 0.75  # This share of the episodes that show a side must show the same one.
SAME_HAND, MIRRORED = 0.6, 0.99  # These correlations show one hand in two fields, and two jaws of one gripper.
LEAST_CARRIED = 0.01  # A smaller share of the arm's travel, so weighted, shows no side. A hand may only point.
PACE_S = 0.25  # The arm's speed is taken over this long on either side of a step.

Rows = dict[str, Array]


@dataclass(frozen=True)
class Side:
    """The end of a `Hand`'s values at which it is closed."""

    is_high: bool
    basis: Basis
    reason: str


class Hand:
    """A gripper's dimensions over the sample, joined into one value a step."""

    def __init__(self, gripper: Gripper, meanings: Meanings, sample: Sample) -> None:
        self.gripper, self.meanings, self.sample = gripper, meanings, sample
        self.own = [meanings.at((gripper.field, column)) for column in gripper.columns]
        self.episodes = [episode for episode in sample.episodes if gripper.field in episode]
        self.directions = self._directions()
        """For each column: 1 if it rises with the joined value, -1 if it falls, and 0 if it takes no part."""
        spans = [float(np.ptp(self.values(episode))) for episode in self.episodes]
        self.span = float(np.quantile(spans or [0], 0.75, method="higher"))
        self.used_episodes = [each for each, span in zip(self.episodes, spans, strict=True) if span > SWING * self.span]

    def _rows(self, episode: Rows) -> Array:
        is_change = np.array([meaning.kind == "change per step" for meaning in self.own])
        return summed(episode[self.gripper.field][:, list(self.gripper.columns)], is_change)

    def _directions(self) -> Array:
        """The fingers of a hand mostly move together, so their main direction is that of opening and closing."""
        if len(self.own) == 1 or not self.episodes:
            return np.ones(len(self.own))
        centred = np.concatenate([rows - rows.mean(axis=0) for rows in map(self._rows, self.episodes)])
        main = np.linalg.eigh(centred.T @ centred)[1][:, -1]
        main = main / main[np.abs(main).argmax()]
        return np.asarray(np.where(np.abs(main) >= LEAST_LOADING, np.sign(main), 0))

    def values(self, episode: Rows) -> Array:
        return np.asarray(self._rows(episode) @ self.directions)

    def correlation(self, other: "Hand") -> float:
        """Returns the median over the episodes that use this hand."""
        both = [episode for episode in self.used_episodes if other.gripper.field in episode]
        found = [np.corrcoef(self.values(episode), other.values(episode))[0, 1] for episode in both]
        return float(np.median(np.nan_to_num(found))) if found else 0

    def stated_side(self) -> Side | None:
        for meaning, direction in zip(self.own, self.directions, strict=True):
            if meaning.closed:
                return Side((meaning.closed == "high") == (direction >= 0), "set by the user", "The layout says so.")
        names = full_names(self.gripper.field, self.sample.signals[self.gripper.field])
        is_high = naming.closes_upward(names[self.gripper.columns[int(self.directions.argmax())]])
        return None if is_high is None else Side(is_high, "declared", "Its name says which way it closes.")

    def with_side(self, side: Side | str) -> list[Meaning]:
        """Returns its columns' meanings. A text in place of a side says why there is none."""
        found = []
        for meaning, direction in zip(self.own, self.directions, strict=True):
            if meaning.closed:
                found.append(meaning)
            elif isinstance(side, str) or not direction:
                reason = side if isinstance(side, str) else "It takes little part in closing the hand."
                found.append(replace(meaning, closed_reason=reason))
            else:
                closed = replace(meaning, closed="high" if (direction > 0) == side.is_high else "low")
                found.append(replace(closed, closed_basis=side.basis, closed_reason=side.reason))
        return found


def is_unused(hand: Hand, hands: Sequence[Hand]) -> bool:
    """A hand that only trembles would show a side by chance."""
    return hand.span <= SWING * max(each.span for each in hands if each.gripper.field == hand.gripper.field)


def closed_sides(hands: Sequence[Hand]) -> dict[Hand, Side | str]:
    """Returns each hand's side, or why it has none. The most direct evidence is taken first, and then passed on."""
    stated = {hand: side for hand in hands if (side := hand.stated_side())}
    given = {hand: side for hand, side in stated.items() if side.basis == "set by the user"}
    sides: dict[Hand, Side] = {}
    used = [hand for hand in hands if not is_unused(hand, hands)]
    used.sort(key=lambda hand: (hand not in stated, hand.sample.signals[hand.gripper.field].role is not Role.ACTION))
    for hand in used:
        stated_side = given.get(hand) or _from_other_field(hand, given) or stated.get(hand)
        if side := stated_side or _from_other_field(hand, sides) or _measured_side(hand):
            sides[hand] = side
    reasons = dict.fromkeys(hands, "It hardly moves.") | dict.fromkeys(
        used, "Nothing shows clearly which way it closes."
    )
    twins = {hand: side for hand in hands if (side := _from_other_arm(hand, sides))}
    return {**reasons, **twins, **stated, **sides}


def _from_other_field(hand: Hand, sides: dict[Hand, Side]) -> Side | None:
    for other, side in sides.items():
        is_same_arm = other.gripper.side == hand.gripper.side and other.gripper.field != hand.gripper.field
        if is_same_arm and abs(correlation := hand.correlation(other)) >= SAME_HAND:
            return replace(side, is_high=side.is_high == (correlation > 0))
    return None


def _from_other_arm(hand: Hand, sides: dict[Hand, Side]) -> Side | None:
    """Two plain grippers are nearly always built alike, where two hands may mirror each other's signs."""
    for other, side in sides.items():
        if other.gripper.field == hand.gripper.field and len(other.own) == len(hand.own) == 1:
            return Side(side.is_high, "guessed", f"It is taken to close as {other.gripper.name} does.")
    return None


def _measured_side(hand: Hand) -> Side | None:
    if (is_high := _agreed([_stall(hand, episode) for episode in hand.used_episodes])) is not None:
        return Side(
            is_high, measured_basis(hand.sample), "On that side it stops short of its command, as at an object."
        )
    if naming.is_closed_at_zero(hand.sample.signals[hand.gripper.field].names or ()):
        return Side(is_high=False, basis="guessed", reason="Arms with these joints' names close towards zero.")
    if (is_high := _agreed([_carried(hand, episode) for episode in hand.used_episodes])) is not None:
        return Side(is_high, "guessed", "It is on that side while the arm travels from one stop to another.")
    return None


def _agreed(votes: Sequence[float]) -> bool | None:
    """Each episode votes for the high side with a positive number, for the low with a negative, or not at all."""
    high, low = sum(vote > 0 for vote in votes), sum(vote < 0 for vote in votes)
    is_clear = 2 * (high + low) > len(votes) and max(high, low) >= AGREEMENT * (high + low)
    return high > low if is_clear else None


def _stall(hand: Hand, episode: Rows) -> float:
    """An object keeps the fingers from going as far as they are told on the closed side, while they do on the other."""
    followers = {link.action: link.state for link in hand.meanings.links if link.is_target}
    states = [state for column in hand.gripper.columns if (state := followers.get((hand.gripper.field, column)))]
    if (
        len(states) < len(hand.own)
        or hand.own[0].kind == "change per step"
        or any(name not in episode for name, _ in states)
    ):
        return 0
    commanded = hand.values(episode)
    reached = np.column_stack([episode[name][:, column] for name, column in states]) @ hand.directions
    if np.ptp(reached) < SWING * np.ptp(commanded):  # It is dead, or in another unit.
        return 0
    swings, short = swings_of(commanded, hand.sample.rate), {True: 0.0, False: 0.0}
    # The last stretch may end before a slow gripper has arrived, so it only counts if there is no other.
    for index, (start, stop) in enumerate(pairwise([*swings.steps, len(commanded)][: max(len(swings.steps), 2)])):
        sign, later = 1 if swings.rises(index) else -1, slice((start + stop) // 2, stop)
        gap = (sign * commanded[later]).max() - (sign * reached[later]).max()
        short[sign > 0] = max(short[sign > 0], float(gap / np.ptp(commanded)))
    is_high = short[True] > short[False]
    open_gap = abs(commanded.min() - reached.min() if is_high else commanded.max() - reached.max()) / np.ptp(commanded)
    return (1 if is_high else -1) if short[is_high] >= max(CLEAR_STALL, 3 * open_gap) else 0


def _carried(hand: Hand, episode: Rows) -> float:
    """Weighs how far the arm travels with the gripper high, less how far with it low.

    An arm slows down to take hold and to let go, away from where it started. A gripper that starts closed opens and
    closes again on the move, so a stretch counts only as far as the arm is slow, and far from its start, at both ends.
    """
    pose, swings = hand.meanings.pose, swings_of(hand.values(episode), hand.sample.rate)
    if pose not in episode:
        return 0
    places = hand.meanings.arm_rows(episode[pose], hand.meanings.fields[pose].meanings)
    reach = max(int(PACE_S * (hand.sample.rate or ASSUMED_FPS)), 1)
    padded = np.pad(places, ((reach, reach), (0, 0)), "edge")
    speeds = np.linalg.norm(padded[2 * reach :] - padded[: -2 * reach], axis=1)
    slowness, distances = 1 - speeds.argsort().argsort() / len(speeds), np.linalg.norm(places - places[0], axis=1)
    carried = 0.0
    for index, (start, stop) in enumerate(pairwise([*swings.steps, len(places) - 1])):
        weight = slowness[[start, stop]].min() * distances[[start, stop]].min()
        carried += weight * speeds[start:stop].sum() * (1 if swings.rises(index) else -1)
    return carried if abs(carried) >= LEAST_CARRIED * distances.max() * speeds.sum() else 0
