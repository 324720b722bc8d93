"""Proposes reviews: what to drop, to trim and to cut, each with its reason."""

from .proposing import suggest
from .suggestion import Suggestion, Suggestions

__all__ = ["Suggestion", "Suggestions", "suggest"]
