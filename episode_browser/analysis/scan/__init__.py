"""Runs the checks over a dataset, and keeps what they measured."""

from ..checks import Depth
from .engine import Scanner
from .results import ScanResults, Snapshot

__all__ = ["Depth", "ScanResults", "Scanner", "Snapshot"]
