"""Minari datasets in HDF5, Arrow or parquet storage, read without the minari library."""

from .dataset import MARKS, MinariDataset, recognises

__all__ = ["MARKS", "MinariDataset", "recognises"]
