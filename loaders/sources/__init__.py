"""Where bytes live. Formats read through a `Source` and never touch a path or an address themselves."""

from .activity import Activity, fetching_between, noting_failures
from .base import Entry, FileInfo, Source, natural_order
from .folder import Folder
from .in_memory import MEMORY_SCHEME, HeldFiles
from .locations import Located, linked_moment, locate
from .memory_cache import ByteCache, OnePerKey, memory_budget, set_memory_budget
from .pinned import Pinned
from .places import cache_folder, data_folder, disk_cache_limit
from .policy import Policy, Root
from .remote.disk import PIECE_BYTES, Pieces, cached_files
from .spans import merged

__all__ = [
    "MEMORY_SCHEME",
    "PIECE_BYTES",
    "Activity",
    "ByteCache",
    "Entry",
    "FileInfo",
    "Folder",
    "HeldFiles",
    "Located",
    "OnePerKey",
    "Pieces",
    "Pinned",
    "Policy",
    "Root",
    "Source",
    "cache_folder",
    "cached_files",
    "data_folder",
    "disk_cache_limit",
    "fetching_between",
    "linked_moment",
    "locate",
    "memory_budget",
    "merged",
    "natural_order",
    "noting_failures",
    "set_memory_budget",
]
