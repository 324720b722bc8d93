"""Recordings that are plain arrays: ALOHA, robomimic, LIBERO and D4RL, in HDF5."""

from ...readers.hdf5 import SUFFIXES
from .layouts import EPISODES, MARKS, OtherLayoutError, datasets_in, hdf5_files, open_files, recognises

__all__ = ["EPISODES", "MARKS", "SUFFIXES", "OtherLayoutError", "datasets_in", "hdf5_files", "open_files", "recognises"]
