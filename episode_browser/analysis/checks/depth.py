"""How much of an episode is scanned."""

from enum import IntEnum


class Depth(IntEnum):
    """Each includes those before it."""

    NONE = 0
    ROWS = 1
    SAMPLES = 2  # About one picture a second is decoded.
    FRAMES = 3
