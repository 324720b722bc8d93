"""LeRobot v2.0, v2.1 and v3.x, read without the lerobot library."""

from .dataset import LeRobotDataset
from .info import MARKS, has_part, recognises

__all__ = ["MARKS", "LeRobotDataset", "has_part", "recognises"]
