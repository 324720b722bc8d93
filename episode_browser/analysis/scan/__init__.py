"""Runs the checks over a dataset, and keeps what they measured."""

from ..checks import Depth
from .engine import Scanner, depth_of_check, is_costly
from .results import ScanResults, Snapshot

__all__ = ["Depth", "ScanResults", "Scanner", "Snapshot", "depth_of_check", "is_costly"]
