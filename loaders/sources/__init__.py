"""Where bytes live. Formats read through a `Source` and never touch a path or an address themselves."""

from .activity import Activity, current_activity, noting_failures
from .base import Source, natural_order
from .folder import Folder
from .in_memory import MEMORY_SCHEME, InMemoryFiles
from .locations import Located, linked_moment, locate
from .memory_cache import ByteCache, OnePerKey, memory_budget, set_memory_budget
from .pinned import Pinned
from .places import cache_folder, data_folder, disk_cache_limit
from .policy import Policy, Root
from .remote.disk import PIECE_BYTES, RangeCache, disk_cache
from .writers import open_for_writing

__all__ = [
    "MEMORY_SCHEME",
    "PIECE_BYTES",
    "Activity",
    "ByteCache",
    "Folder",
    "InMemoryFiles",
    "Located",
    "OnePerKey",
    "Pinned",
    "Policy",
    "RangeCache",
    "Root",
    "Source",
    "cache_folder",
    "current_activity",
    "data_folder",
    "disk_cache",
    "disk_cache_limit",
    "linked_moment",
    "locate",
    "memory_budget",
    "natural_order",
    "noting_failures",
    "open_for_writing",
    "set_memory_budget",
]
