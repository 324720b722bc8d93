"""One episode's motion, which both the checks and the insights start from."""

from dataclasses import dataclass
from typing import Self

from ...loaders.model import (
    Episode,
    Role,
    Signal,
    naming,
)
from .grippers import Gripper, find_grippers
from .movement import FEWEST_STEPS, Movement, is_continuous, motion_signals, movement_of
from .pairing import Pairing, find_pairings, subject

WIDEST = 128  # A wider signal is not a robot's joints.


@dataclass(frozen=True, eq=False)
class Motion:
    episode: Episode
    movement: Movement | None
    actions: dict[str, Signal]  # Only continuous signals with no missing value are in it.
    positions: dict[str, Signal]
    """The same goes for these states, which exclude velocities and forces. The best one for the pose comes first."""
    pairings: list[Pairing]
    grippers: list[Gripper]
    object_states: set[str]  # Objects may be knocked about. They are known only where the robot's states are named.

    @classmethod
    def of(cls, episode: Episode) -> Self:
        if len(episode) < FEWEST_STEPS:
            return cls(episode, None, {}, {}, [], [], set())
        sound = {
            name: signal
            for name, signal in motion_signals(episode, Role.ACTION, Role.STATE, Role.FLAG).items()
            if signal.width <= WIDEST and not signal.non_finite()
        }
        smooth = {name: signal for name, signal in sound.items() if is_continuous(signal)}
        actions = {name: signal for name, signal in smooth.items() if signal.role is Role.ACTION}
        states = {
            name: signal for name, signal in smooth.items() if signal.role is Role.STATE and not naming.is_rate(name)
        }
        pairings = find_pairings(actions | states)
        paired = {pairing.state for pairing in pairings}
        observed = motion_signals(episode, Role.STATE)
        is_spelt_out = any(naming.is_joints(name) for name in observed)
        object_states = {
            name
            for name in observed
            if is_spelt_out and name not in paired and not naming.names_the_robot(name) and subject(name)
        }

        def rank(name: str) -> tuple[bool, ...]:
            width = states[name].width
            is_hand = naming.starts_with_hand_position(name, width)
            return naming.is_gripper(name), width == 1, name not in paired, not naming.is_joints(name), not is_hand

        positions = {name: states[name] for name in sorted(states, key=rank) if name not in object_states}
        return cls(episode, movement_of(episode), actions, positions, pairings, find_grippers(sound), object_states)

    @property
    def pose(self) -> str | None:
        """Names the signal that best tells where the robot is."""
        return next(iter([*self.positions, *(name for name in self.actions if not naming.is_rate(name))]), None)
