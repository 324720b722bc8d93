"""Runs the checks over a dataset, and keeps what they measured."""

from .engine import Scanner
from .results import Depth, ScanResults, Snapshot

__all__ = ["Depth", "ScanResults", "Scanner", "Snapshot"]
