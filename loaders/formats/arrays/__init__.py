"""ALOHA, robomimic, LIBERO and D4RL recordings in HDF5."""

from .file import SUFFIXES, HdfFile
from .layouts import EPISODES, MARKS, datasets_in, has_files, open_files, recognises
from .workers import declare_threads_idle

__all__ = [
    "EPISODES",
    "MARKS",
    "SUFFIXES",
    "HdfFile",
    "datasets_in",
    "declare_threads_idle",
    "has_files",
    "open_files",
    "recognises",
]
