"""Atari play as prompts for a vision-language model: one row a step, with nothing that names its episode."""

from ...hub_tables import TableFormat
from .dataset import AtariVlmDataset

TELLING_COLUMNS = ("images", "problem", "answers", "action", "last_action", "reward")
ATARI_VLM = TableFormat(set(TELLING_COLUMNS).issubset, AtariVlmDataset)

__all__ = ["ATARI_VLM"]
