"""What a trim would take from an episode that a user is unlikely to want gone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...analysis.insights.path import speeds_of
from ...analysis.meaning import Motion, swings_of
from ...loaders.readers import Array
from .spans import Span


@dataclass(frozen=True, eq=False)
class Activity:
    """What happens in an episode, as far as it is known."""

    length: int
    grasps: Sequence[range] = ()
    speeds: Array | None = None  # It has how far the robot moves from each step to the next.
    swings: Sequence[int] = ()  # At these steps a gripper opens or closes, and nobody knows which.

    @classmethod
    def of(cls, motion: Motion, grasps: Sequence[range]) -> Self:
        _, speeds = speeds_of(motion) or (None, None)
        ordered = sorted(grasps, key=lambda grasp: grasp.start)
        return cls(len(motion.episode), ordered, speeds, [] if grasps else list(_swings_without_side(motion)))

    def cautions_for(self, before: Span, after: Span) -> list[str]:
        """Returns a sentence for each loss that comes of trimming it from `before` to `after`."""

        def is_lost(step: int) -> bool:
            # A gripper that is closed at the very start or end does not close or open there.
            return 0 < step < self.length and before[0] <= step <= before[1] and not after[0] <= step <= after[1]

        losses, grasps = [], [grasp for grasp in self.grasps if grasp.start <= before[1] and grasp.stop > before[0]]
        if lost := sum(is_lost(grasp.start) for grasp in grasps):
            losses.append(f"{lost} of its {len(grasps)} grasps" if len(grasps) > 1 else "its only grasp")
        elif any(is_lost(grasp.stop) for grasp in grasps):
            losses.append("the moment at which the gripper lets go")
        elif steps := sorted(filter(is_lost, self.swings)):
            losses.append(f"a move of the gripper at step {steps[0]}, which may be a grasp")
        amounts, name = (np.ones(self.length), "steps") if self.speeds is None else (self.speeds, "motion")
        whole, kept = (float(np.nansum(amounts[first:last])) for first, last in (before, after))
        if kept < whole / 2:
            losses.append(f"{1 - kept / whole:.0%} of its {name}")
        return [f"It would lose {loss}." for loss in losses]


def _swings_without_side(motion: Motion) -> Iterator[int]:
    """Such a gripper has no grasps to show, but a trim can cut them off all the same."""
    for gripper in motion.meanings.without_closed_side:
        if columns := [values for values, _ in motion.gripper_columns(gripper)]:
            yield from swings_of(max(columns, key=lambda values: float(np.ptp(values))), motion.episode.fps).steps
