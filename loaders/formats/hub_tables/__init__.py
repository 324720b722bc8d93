"""Finds the subsets, splits and shards of tables laid out for the Hugging Face Hub and its `datasets` library.

It does not know what the rows mean: `atari` or `generic` makes episodes of them.
"""

from .dataset import Table, TableDataset, open_table
from .layout import MARKS, SUFFIXES, has_layout, table_files
from .shards import Gap, Shards

__all__ = ["MARKS", "SUFFIXES", "Gap", "Shards", "Table", "TableDataset", "has_layout", "open_table", "table_files"]
