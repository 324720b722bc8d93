"""Where bytes live. Formats read through a `Source` and never touch a path or an address themselves."""

from .base import Entry, FileInfo, Source, natural_order
from .folder import Folder
from .locations import locate
from .pinned import Pinned

__all__ = ["Entry", "FileInfo", "Folder", "Pinned", "Source", "locate", "natural_order"]
