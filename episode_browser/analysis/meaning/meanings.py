"""What each dimension of a dataset's actions and states means. Everything else reads this, and guesses nothing."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Literal

import numpy as np

from ...loaders.model import ClosedSide, Kind, Signal
from ...loaders.readers import Array
from .movement import summed
from .pairing import Pairing

Basis = Literal["declared", "measured", "guessed", "set by the user"]
Dimension = tuple[str, int]
"""A field's name, and a column of it."""

POSE_KINDS: tuple[Kind, ...] = ("position", "gripper", "finger")
"""These say where something is."""
RATE_KINDS: tuple[Kind, ...] = ("change per step", "velocity")
"""These say how fast it goes."""


@dataclass(frozen=True)
class Meaning:
    kind: Kind
    basis: Basis
    reason: str  # This sentence says how the kind is known, or why it is not.
    is_gripper: bool = False  # It opens and closes a gripper or a hand, even if it is stored as changes per step.
    closed: ClosedSide | None = None  # A gripper or a finger is closed at this end of its values, if that is known.
    closed_basis: Basis | None = None
    closed_reason: str = ""

    @property
    def is_arm(self) -> bool:
        """Tells whether it gives the place of a part other than a gripper, if need be by being summed."""
        return self.kind in ("position", "change per step") and not self.is_gripper


NOT_SEEN = Meaning("unknown", "guessed", "The episodes that were examined do not have it.")


@dataclass(frozen=True)
class FieldMeanings:
    names: tuple[str, ...]  # It is empty if the dataset does not name the dimensions.
    meanings: tuple[Meaning, ...]
    zeros: tuple[int, ...] = ()  # These columns are zero in all the episodes that were examined, as padding is.

    @property
    def labels(self) -> tuple[str, ...]:
        return self.names or tuple(map(str, range(len(self.meanings))))

    def columns_in(self, signal: Signal) -> dict[int, int]:
        return matching_columns(self.names, len(self.meanings), signal)


def matching_columns(names: tuple[str, ...], width: int, signal: Signal) -> dict[int, int]:
    """Maps a field's usual columns to the signal's. Named ones go by name, since episodes may differ in their order."""
    if tuple(signal.names or ()) == names and signal.width == width:
        return {column: column for column in range(width)}
    theirs = {name: column for column, name in enumerate(signal.names or ())}
    return {column: theirs[name] for column, name in enumerate(names) if name in theirs}


@dataclass(frozen=True)
class Link:
    """A dimension of a state that responds to a dimension of an action."""

    action: Dimension
    state: Dimension
    is_target: bool  # The two hold the same quantity, so they can be compared value by value.
    is_inferred: bool  # Only the values, and no name, say that they belong together.


@dataclass(frozen=True)
class Gripper:
    """A gripper or a hand, as one field gives it."""

    name: str
    field: str
    columns: tuple[int, ...]
    side: str  # It is "left", "right" or "".


@dataclass(frozen=True, eq=False)
class Meanings:
    fields: dict[str, FieldMeanings] = field(default_factory=dict)
    links: tuple[Link, ...] = ()
    grippers: tuple[Gripper, ...] = ()  # There is one for each hand, from the field that shows it best.
    pose: str | None = None  # This field best tells where the robot is.
    objects: tuple[str, ...] = ()  # These states are of things in the scene, which may be knocked about.
    episodes: int = 0  # So many were examined.
    warnings: tuple[str, ...] = ()
    scene: tuple[Dimension, ...] = ()  # These say where things and their goals are, even within a state of the robot.

    @cached_property
    def digest(self) -> str:
        """It changes only with what a measurement can depend on, so not with a reason or the size of the sample."""
        kinds = [
            (name, known.names, [(each.kind, each.is_gripper, each.closed) for each in known.meanings])
            for name, known in self.fields.items()
        ]
        text = ascii((kinds, self.links, self.grippers, self.pose, self.objects, self.scene))
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def at(self, dimension: Dimension) -> Meaning:
        """The column is counted as most episodes have it."""
        name, column = dimension
        meanings = self.fields[name].meanings if name in self.fields else ()
        return meanings[column] if column < len(meanings) else NOT_SEEN

    @property
    def without_closed_side(self) -> list[Gripper]:
        return [each for each in self.grippers if not any(self.at((each.field, at)).closed for at in each.columns)]

    def of(self, name: str, signal: Signal) -> list[Meaning]:
        """Returns a meaning for each column of this episode's signal."""
        found = [NOT_SEEN] * signal.width
        if known := self.fields.get(name):
            for ours, theirs in known.columns_in(signal).items():
                found[theirs] = known.meanings[ours]
        return found

    def is_kind(self, name: str, signal: Signal, *kinds: Kind) -> Array:
        """Tells for each column of this episode's signal whether it is of one of these kinds."""
        return np.array([meaning.kind in kinds for meaning in self.of(name, signal)], bool)

    @staticmethod
    def arm_rows(rows: Array, meanings: Sequence[Meaning]) -> Array:
        """Returns the columns that place the arm, with changes per step summed."""
        columns = [column for column, meaning in enumerate(meanings) if meaning.is_arm]
        own = rows if len(columns) == rows.shape[1] else rows[:, columns]
        return summed(own, np.array([meanings[at].kind == "change per step" for at in columns], bool))

    def columns_in(self, signals: Mapping[str, Signal]) -> dict[Dimension, int]:
        """Returns the column that each dimension has in these signals, if they have it."""
        return {
            (name, ours): theirs
            for name, known in self.fields.items()
            if name in signals
            for ours, theirs in known.columns_in(signals[name]).items()
        }

    def pairings(self, signals: Mapping[str, Signal]) -> list[Pairing]:
        """Returns the actions of these signals that are targets for their states, with these signals' columns."""
        columns = self.columns_in(signals)
        links = [link for link in self.links if link.is_target and link.action in columns and link.state in columns]
        found = []
        for (action, state), run in groupby(links, lambda link: (link.action[0], link.state[0])):
            own = list(run)
            pairs = {columns[link.action]: columns[link.state] for link in own}
            found.append(Pairing(action, state, pairs, any(link.is_inferred for link in own)))
        return found
