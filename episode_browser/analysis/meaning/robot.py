"""One episode's motion in the light of the dataset's meanings, which both the checks and the insights start from."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from ...loaders.model import Episode, Kind, Role, Signal
from ...loaders.readers import Array
from .meanings import POSE_KINDS, RATE_KINDS, Gripper, Meaning, Meanings
from .movement import FEWEST_STEPS, Movement, is_continuous, motion_signals, movement_of, summed
from .pairing import Pairing


@dataclass(frozen=True, eq=False)
class Motion:
    episode: Episode
    meanings: Meanings
    by_column: dict[str, list[Meaning]]
    """It has the fields that have meanings and no missing value, unless the episode is too short to judge."""
    movement: Movement | None
    actions: dict[str, Signal]  # These are the continuous actions among them.
    positions: dict[str, Signal]
    """These are the robot's continuous states that hold a position, a gripper or a finger. The pose comes first."""
    pairings: list[Pairing]  # Each state in them holds the same quantity as its action.

    @classmethod
    def of(cls, episode: Episode, meanings: Meanings) -> Self:
        if len(episode) < FEWEST_STEPS:
            return cls(episode, meanings, {}, None, {}, {}, [])
        sound = {
            name: signal
            for name, signal in episode.signals.items()
            if name in meanings.fields and signal.width and not signal.non_finite()
        }
        by_column = {name: meanings.of(name, signal) for name, signal in sound.items()}
        smooth = {name: signal for name, signal in sound.items() if is_continuous(signal)}
        actions = {name: signal for name, signal in smooth.items() if signal.role is Role.ACTION}
        states = [name for name, each in smooth.items() if each.role is Role.STATE and name not in meanings.objects]
        positions = {
            name: smooth[name]
            for name in sorted(states, key=lambda name: (name != meanings.pose, by_column[name][0].is_gripper))
            if any(meaning.kind in POSE_KINDS for meaning in by_column[name])
        }
        return cls(
            episode, meanings, by_column, _movement(episode, meanings), actions, positions, meanings.pairings(smooth)
        )

    def is_kind(self, field: str, *kinds: Kind) -> Array:
        """Tells for each of the field's columns whether it is of one of these kinds."""
        return self.meanings.is_kind(field, self.episode.signals[field], *kinds)

    @property
    def pose(self) -> str | None:
        """Names the signal that best tells where the robot is. It may hold changes per step."""
        return self.meanings.pose if self.meanings.pose in self.by_column else None

    def movement_without_grip(self) -> Movement | None:
        """Leaves out the readings of grippers and fingers, which slip and chatter around what they hold."""
        return _movement(self.episode, self.meanings, "gripper", "finger")

    def arm_rows(self) -> Array | None:
        """Returns the pose without grippers and padding. Changes per step are summed, and so start from zero.

        The columns are in the dataset's usual order, so that episodes can be compared.
        """
        if self.pose is None:
            return None
        signal, meanings = self.episode.signals[self.pose], self.by_column[self.pose]
        columns = list(self.meanings.fields[self.pose].columns_in(signal).values())
        if columns == sorted(columns):  # A very long episode is copied only if it has to be.
            return self.meanings.arm_rows(signal.rows, meanings)
        return self.meanings.arm_rows(signal.rows[:, columns], [meanings[at] for at in columns])

    def gripper_columns(self, gripper: Gripper) -> list[tuple[Array, Meaning]]:
        """Returns the values and meaning of each of its dimensions that this episode has, with changes summed."""
        if gripper.field not in self.by_column:
            return []
        signal = self.episode.signals[gripper.field]
        columns = self.meanings.fields[gripper.field].columns_in(signal)
        own = [columns[at] for at in gripper.columns if at in columns]
        rows = summed(signal.rows[:, own].astype(np.float64), self.is_kind(gripper.field, "change per step")[own])
        return [(values, self.by_column[gripper.field][at]) for values, at in zip(rows.T, own, strict=True)]

    def closure(self, gripper: Gripper) -> Array | None:
        """Returns values that rise as the gripper closes, or None if its closed side or its values are not known."""
        columns = self.gripper_columns(gripper)
        closing = [values if meaning.closed == "high" else -values for values, meaning in columns if meaning.closed]
        return np.asarray(np.mean(closing, axis=0)) if closing else None


def _movement(episode: Episode, meanings: Meanings, *ignored: Kind) -> Movement | None:
    """Forces and measured velocities are left out, since they change even at rest."""
    measured, commanded = [], []
    for name, signal in motion_signals(episode).items():
        if not is_continuous(signal):
            continue
        is_kind = partial(meanings.is_kind, name, signal)
        if signal.role is Role.STATE:
            places = summed(signal.rows, is_kind("change per step"))
            measured.append(_without(places, is_kind("force", "velocity", *ignored)))
        else:
            # A steady rate is a command to move, and a rate that begins gently shows sooner than its sum.
            is_rate = is_kind(*RATE_KINDS)
            measured.append(signal.rows[:, is_rate])
            commanded.append(_without(summed(signal.rows, is_rate), is_kind("force")))
    return movement_of(measured, np.hstack(commanded) if commanded[1:] else next(iter(commanded), None))


def _without(rows: Array, is_left_out: Array) -> Array:
    """A very long episode is copied only if it has to be."""
    return rows[:, ~is_left_out] if is_left_out.any() else rows
