"""How much of an episode is scanned."""

from enum import IntEnum


class Depth(IntEnum):
    """Each includes those before it."""

    NONE = 0
    CHECKS = 1  # It has all that the findings need, without the insights that only pages and tables show.
    ROWS = 2
    SAMPLES = 3  # About one picture a second is decoded.
    FRAMES = 4
