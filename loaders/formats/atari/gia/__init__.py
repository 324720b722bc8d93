"""Atari episodes as the GIA tokeniser wrote them: one stream of tokens an episode, cut into rows of fixed length."""

from ...hub_tables import TableFormat
from .dataset import COLUMNS, GiaDataset

GIA = TableFormat(set(COLUMNS).issubset, GiaDataset)

__all__ = ["GIA"]
