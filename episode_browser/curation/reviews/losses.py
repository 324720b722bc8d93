"""What a trim would take from an episode that a user is unlikely to want gone."""

import numpy as np

from ...loaders.readers import Array
from .review import Span


def cautions_for(before: Span, after: Span, length: int, grasps: list[range], speeds: Array | None) -> list[str]:
    """Returns a sentence for each loss. `speeds` has how far the robot moves from each step to the next, if known."""

    def is_lost(step: int) -> bool:
        # A gripper that is closed at the very start or end does not close or open there.
        return 0 < step < length and before[0] <= step <= before[1] and not after[0] <= step <= after[1]

    cautions, present = [], [grasp for grasp in grasps if grasp.start <= before[1] and grasp.stop > before[0]]
    if lost := sum(is_lost(grasp.start) for grasp in present):
        which = f"{lost} of its {len(present)} grasps" if len(present) > 1 else "its only grasp"
        cautions.append(f"It would lose {which}.")
    elif any(is_lost(grasp.stop) for grasp in present):
        cautions.append("It would lose the moment at which the gripper lets go.")
    amounts, name = (np.ones(length), "steps") if speeds is None else (speeds, "motion")
    whole, kept = (float(np.nansum(amounts[first:last])) for first, last in (before, after))
    if kept < whole / 2:
        cautions.append(f"It would lose {1 - kept / whole:.0%} of its {name}.")
    return cautions
