"""The thresholds that several checks share. Each check's own are in its class."""

from ..meaning import movement

FEWEST_TO_COMPARE = 3  # It takes this many episodes to say what is usual.
FEWEST_STEPS = movement.FEWEST_STEPS  # A smaller difference in length does not count either.
SWITCH_VALUES = 3  # A dimension with no more distinct values is a switch.
SAME_FAULT_STEPS = 3  # Findings at most this many steps apart can be one fault.
STALE_STEPS = 3  # A stale start is at most this long.
