"""What would stop LeRobot's own reader, which forgives much less than ours. The rules are those of lerobot 0.7.1.

A fault that makes it give wrong rows or tasks without a word counts too.
"""

from .episodes import episode_fault
from .meta import dataset_faults

__all__ = ["dataset_faults", "episode_fault"]
