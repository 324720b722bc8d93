"""Minari datasets in HDF5, Arrow or parquet storage, read without the minari library."""

from .dataset import MARKS, MinariDataset, has_part, recognises

__all__ = ["MARKS", "MinariDataset", "has_part", "recognises"]
