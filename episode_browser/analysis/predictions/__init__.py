"""Compares what policies predicted with the recorded actions."""

from .chunks import Chunks
from .errors import EpisodeErrors
from .evaluator import Evaluator, Evaluators
from .summary import Summary, comparison_notes

__all__ = ["Chunks", "EpisodeErrors", "Evaluator", "Evaluators", "Summary", "comparison_notes"]
