"""ALOHA, robomimic, LIBERO and D4RL recordings in HDF5."""

from .file import SUFFIXES, HdfFile
from .layouts import MARKS, has_files, open_files, recognises
from .workers import declare_threads_idle

__all__ = ["MARKS", "SUFFIXES", "HdfFile", "declare_threads_idle", "has_files", "open_files", "recognises"]
