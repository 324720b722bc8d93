"""Finds the moment of a training set that is nearest to one of another dataset, and tells how near that is."""

from .aspects import Aspect, camera_aspect, matched_cameras, motion_aspect
from .search import PEERS, Closeness, Nearest, nearest

__all__ = ["PEERS", "Aspect", "Closeness", "Nearest", "camera_aspect", "matched_cameras", "motion_aspect", "nearest"]
