"""The published layouts of HDF5 files: ALOHA, robomimic, LIBERO and D4RL. Any other is read by `generic`."""

from ...readers.hdf5.file import SUFFIXES
from .layouts import EPISODES, MARKS, OtherLayoutError, datasets_in, hdf5_files, open_files, recognises

__all__ = ["EPISODES", "MARKS", "SUFFIXES", "OtherLayoutError", "datasets_in", "hdf5_files", "open_files", "recognises"]
