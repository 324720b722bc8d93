"""One episode's motion in the light of the dataset's meanings, which both the checks and the insights start from."""

from collections.abc import Callable, Hashable, Sequence
from typing import Self, TypeVar

import numpy as np

from ...loaders.model import Episode, Kind
from ...loaders.readers import Array
from .meanings import Gripper, Meaning, Meanings
from .moving_parts import Movement, movements
from .stack import Stack

Value = TypeVar("Value")


class Motion:
    """It is one episode of a stack, which has the same names for all of its episodes."""

    def __init__(self, stack: Stack, place: int) -> None:
        self.stack, self.place, self.episode = stack, place, stack.episodes[place]
        self.meanings, self.by_column, self.is_kind = stack.meanings, stack.by_column, stack.is_kind
        self.pose, self.pairings = stack.pose, stack.pairings
        self.actions = {name: self.episode.signals[name] for name in stack.actions}
        self.positions = {name: self.episode.signals[name] for name in stack.positions}

    @classmethod
    def of(cls, episode: Episode, meanings: Meanings) -> Self:
        return cls(Stack([episode], meanings), 0)

    def own(self, compute: Callable[..., Sequence[Value]], *arguments: Hashable) -> Value:
        """Returns this episode's item of `compute(stack, *arguments)`, which is called once for the whole stack."""
        return self.stack.once(compute, *arguments)[self.place]

    def own_array(self, compute: Callable[..., Array], *arguments: Hashable) -> Array:
        """Does the same for an array whose first axis is the episode."""
        return np.asarray(self.stack.once(compute, *arguments)[self.place])

    def own_rows(self, values: Array) -> Array:
        """Returns this episode's part of an array of the stack, with a row for each step."""
        return values[self.place, ..., : len(self.episode)].T

    @property
    def movement(self) -> Movement | None:
        return self._movement()

    def movement_without_grip(self) -> Movement | None:
        """Leaves out the readings of grippers and fingers, which slip and chatter around what they hold."""
        return self._movement("gripper", "finger")

    def _movement(self, *ignored: Kind) -> Movement | None:
        found = self.stack.once(movements, *ignored)
        return found.of(self.place, len(self.episode)) if found else None

    def arm_rows(self) -> Array | None:
        """See `arm_places`."""
        places = self.stack.once(arm_places)
        return None if places is None else self.own_rows(places)

    def gripper_columns(self, gripper: Gripper) -> list[tuple[Array, Meaning]]:
        return [(self.own_rows(values), meaning) for values, meaning in self.stack.once(_gripper_columns, gripper)]

    def closure(self, gripper: Gripper) -> Array | None:
        """Returns values that rise as the gripper closes, or None if its closed side or its values are not known."""
        closures = self.stack.once(_closures, gripper)
        return None if closures is None else self.own_rows(closures).copy()


def arm_places(stack: Stack) -> Array | None:
    """Returns the pose without grippers and padding. Changes per step are summed, and so start from zero.

    The dimensions are in the dataset's usual order, so that episodes can be compared.
    """
    if stack.pose is None:
        return None
    values, meanings = stack.values(stack.pose), stack.by_column[stack.pose]
    usual = stack.meanings.fields[stack.pose].columns_in(stack.first.signals[stack.pose]).values()
    columns = [column for column in usual if meanings[column].is_arm]
    if columns != list(range(len(meanings))):  # A very long episode is copied only if it has to be.
        values = values.take(columns, axis=1)
    return stack.summed(values, stack.is_kind(stack.pose, "change per step")[columns])


def _gripper_columns(stack: Stack, gripper: Gripper) -> list[tuple[Array, Meaning]]:
    """Returns the values and meaning of each of its dimensions that the episodes have, with changes summed."""
    if gripper.field not in stack.by_column:
        return []
    columns = stack.meanings.fields[gripper.field].columns_in(stack.first.signals[gripper.field])
    own = [columns[at] for at in gripper.columns if at in columns]
    values = stack.values(gripper.field).take(own, axis=1).astype(np.float64)
    values = stack.summed(values, stack.is_kind(gripper.field, "change per step")[own])
    return [(values[:, index], stack.by_column[gripper.field][at]) for index, at in enumerate(own)]


def _closures(stack: Stack, gripper: Gripper) -> Array | None:
    columns = _gripper_columns(stack, gripper)
    closing = [values if meaning.closed == "high" else -values for values, meaning in columns if meaning.closed]
    return np.asarray(np.mean(closing, axis=0)) if closing else None
