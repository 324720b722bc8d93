"""Where bytes live. Formats read through a `Source` and never touch a path or an address themselves."""

from .activity import Activity, fetching_between, noting_failures
from .base import Entry, FileInfo, Source, natural_order
from .folder import Folder
from .held import MEMORY_SCHEME, HeldFiles
from .locations import Located, linked_moment, locate
from .pinned import Pinned
from .policy import Policy, Root
from .remote.disk import PIECE_BYTES, Pieces, cached_files
from .spans import merged

__all__ = [
    "MEMORY_SCHEME",
    "PIECE_BYTES",
    "Activity",
    "Entry",
    "FileInfo",
    "Folder",
    "HeldFiles",
    "Located",
    "Pieces",
    "Pinned",
    "Policy",
    "Root",
    "Source",
    "cached_files",
    "fetching_between",
    "linked_moment",
    "locate",
    "merged",
    "natural_order",
    "noting_failures",
]
