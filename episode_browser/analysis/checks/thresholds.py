"""The numbers that several checks decide by. Each check's own are in its class, and docs/checks.md explains all."""

from ..meaning import movement

COMMON_SHARE = 0.5
OUT_OF_THE_COMMON = 3
FEWEST_TO_COMPARE = 3
FEWEST_STEPS = movement.FEWEST_STEPS
ASSUMED_FPS = movement.ASSUMED_FPS
SWITCH_VALUES = 3
JUMP_OVER_OWN_PACE = 8
SAME_MOVE = 0.1
SAME_MOVE_STEPS = 10
BLACK_LEVEL = 12
CLEAR_CHANGE = 24
SAME_FAULT_STEPS = 3
STALE_STEPS = 3
BREAK_SHARE = 0.015
BREAK_OVER_AROUND = 3
CUT_OF_APART = 0.6
CUT_AT_REST = 6
