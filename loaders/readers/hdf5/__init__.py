"""HDF5 files, read by worker processes."""

from .file import SUFFIXES, HdfFile
from .nodes import Node
from .workers import declare_threads_idle

__all__ = ["SUFFIXES", "HdfFile", "Node", "declare_threads_idle"]
