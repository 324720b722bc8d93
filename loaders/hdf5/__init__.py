"""ALOHA, robomimic, LIBERO and D4RL recordings in HDF5."""

from .file import SUFFIXES, HdfFile
from .layouts import MARKS, has_files, open_files, recognises

__all__ = ["MARKS", "SUFFIXES", "HdfFile", "has_files", "open_files", "recognises"]
