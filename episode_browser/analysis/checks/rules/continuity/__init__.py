"""Steps that do not belong with their neighbours: a stale start, a second take, a reset at the end, a torn frame."""

from .reset import ResetAtEnd
from .stale_start import StaleStart
from .torn_frames import TornFrames
from .two_takes import TwoTakes

__all__ = ["ResetAtEnd", "StaleStart", "TornFrames", "TwoTakes"]
