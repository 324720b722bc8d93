"""Works out at which end of its values a gripper is closed, which hardly any dataset states."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...loaders.model import ClosedSide, naming
from ...loaders.readers import Array
from .kinds import full_names, measured_basis
from .meanings import Basis, Gripper, Meanings
from .movement import summed
from .sample import Sample
from .swings import swings_of

LEAST_LOADING = (
    0.25  # A finger takes part in closing if it moves this much with the others, beside the one that moves most.
)
CLEAR_STALL = 0.05  # An object stops a gripper this share of its range short of its command.
AGREEMENT = 0.75  # This share of the episodes that show a side must show the same one.


@dataclass(frozen=True)
class Side:
    """The end at which a hand's opening, as `Hand` gives it, is closed."""

    is_high: bool
    basis: Basis
    reason: str


class Hand:
    """A gripper's dimensions over the sample, joined into one opening."""

    def __init__(self, gripper: Gripper, meanings: Meanings, sample: Sample) -> None:
        self.gripper, self.meanings, self.sample = gripper, meanings, sample
        self._is_change = np.array(
            [meanings.at((gripper.field, at)).kind == "change per step" for at in gripper.columns]
        )
        self.directions = self._directions()
        """For each column: 1 if it rises with the opening, -1 if it falls, and 0 if it takes no part."""

    def _rows(self, episode: dict[str, Array]) -> Array:
        return summed(episode[self.gripper.field][:, list(self.gripper.columns)], self._is_change)

    def _directions(self) -> Array:
        """The fingers of a hand mostly move together, so their main direction is that of opening and closing."""
        episodes = [self._rows(episode) for episode in self.sample.episodes if self.gripper.field in episode]
        if len(self.gripper.columns) == 1 or not episodes:
            return np.ones(len(self.gripper.columns))
        centred = np.concatenate([rows - rows.mean(axis=0) for rows in episodes])
        main = np.linalg.eigh(centred.T @ centred)[1][:, -1]
        main = main / main[np.abs(main).argmax()]
        return np.asarray(np.where(np.abs(main) >= LEAST_LOADING, np.sign(main), 0))

    def opening(self, episode: dict[str, Array]) -> Array:
        return np.asarray(self._rows(episode) @ self.directions)

    def used_episodes(self) -> list[dict[str, Array]]:
        episodes = [episode for episode in self.sample.episodes if self.gripper.field in episode]
        spans = np.array([np.ptp(self.opening(episode)) for episode in episodes])
        return [episode for episode, span in zip(episodes, spans, strict=True) if span > spans.max() / 4]

    def closed_ends(self, side: Side) -> list[ClosedSide | None]:
        return [("high" if (sign > 0) == side.is_high else "low") if sign else None for sign in self.directions]


def closed_side(hand: Hand) -> Side | None:
    """The most direct evidence comes first."""
    signal = hand.sample.signals[hand.gripper.field]
    name = full_names(hand.gripper.field, signal)[hand.gripper.columns[int(hand.directions.argmax())]]
    if (is_high := naming.closes_upward(name)) is not None:
        return Side(is_high, "declared", "Its name says which way it closes.")
    if (is_high := _agreed(_stalls(hand))) is not None:
        return Side(
            is_high, measured_basis(hand.sample), "On that side it stops short of its command, as at an object."
        )
    if naming.is_closed_at_zero(signal.names or ()):
        return Side(False, "guessed", "Arms with these joints' names close towards zero.")  # noqa: FBT003
    if (is_high := _agreed(_carrying(hand))) is not None:
        return Side(is_high, "guessed", "It is on that side while the arm carries something from one place to another.")
    return None


def _agreed(votes: Sequence[float]) -> bool | None:
    """Each episode votes for the high side with a positive number, for the low with a negative, or not at all."""
    high, low = sum(vote > 0 for vote in votes), sum(vote < 0 for vote in votes)
    is_clear = 2 * (high + low) > len(votes) and max(high, low) >= AGREEMENT * (high + low)
    return high > low if is_clear else None


def _stalls(hand: Hand) -> list[float]:
    """An object keeps the fingers from going as far as they are told, and only on the closed side."""
    gripper, votes = hand.gripper, []
    followers = {link.action: link.state for link in hand.meanings.links if link.is_target}
    states = [followers.get((gripper.field, column)) for column in gripper.columns]
    known = [state for state in states if state and hand.meanings.at(state).kind != "change per step"]
    if len(known) < len(states):
        return []
    for episode in (each for each in hand.used_episodes() if all(name in each for name, _ in known)):
        commanded = hand.opening(episode)
        reached = np.column_stack([episode[name][:, column] for name, column in known]) @ hand.directions
        if not np.ptp(commanded) / 4 < np.ptp(reached) < 1.5 * np.ptp(commanded):  # They are in different units.
            continue
        swings, short = swings_of(commanded, hand.sample.rate), {True: 0.0, False: 0.0}
        for index, (start, stop) in enumerate(pairwise([*swings.steps, len(commanded)])):
            is_high = swings.rises(index)
            # The later half leaves a slow gripper time to arrive.
            gap = np.median((commanded - reached)[(start + stop) // 2 : stop]) * (1 if is_high else -1)
            short[is_high] = max(short[is_high], float(gap))
        stall = (short[True] - short[False]) / np.ptp(commanded)
        votes.append(stall if abs(stall) >= CLEAR_STALL else 0)
    return votes


def _carrying(hand: Hand) -> list[float]:
    """A hold takes something from one place to another, neither of which is where the arm started.

    The approach begins at the start and the retreat ends there, so this works whether it starts open or closed.
    """
    pose, votes = hand.meanings.pose, []
    for episode in hand.used_episodes():
        swings = swings_of(hand.opening(episode), hand.sample.rate)
        if pose not in episode or not swings.steps:
            continue
        places = hand.meanings.arm_rows(episode[pose], hand.meanings.fields[pose].meanings)
        carried = 0.0
        for index, (start, stop) in enumerate(pairwise([*swings.steps, len(places) - 1])):
            sides = places[[start, stop, stop]] - places[[0, 0, start]]
            carried += float(np.linalg.norm(sides, axis=1).min()) * (1 if swings.rises(index) else -1)
        votes.append(carried)
    return votes
