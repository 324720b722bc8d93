"""The numbers that several checks decide by. Each check's own are in its class, and docs/checks.md explains all."""

COMMON_SHARE = 0.5
FEWEST_TO_COMPARE = 3
FEWEST_STEPS = 5
ASSUMED_FPS = 10
SWITCH_VALUES = 3
JUMP_OVER_OWN_PACE = 8
SAME_MOVE = 0.1
SAME_MOVE_STEPS = 10
