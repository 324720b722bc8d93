"""The columns of the table of episodes that come from the user's own files, and from the dataset's metadata."""

from .described import metadata_columns, place_columns
from .joining import FRAMES, Joined
from .own import OwnColumns, own_columns_of
from .reading import LARGEST_FILE, read_columns_file
from .report import FileReport

__all__ = [
    "FRAMES",
    "LARGEST_FILE",
    "FileReport",
    "Joined",
    "OwnColumns",
    "metadata_columns",
    "own_columns_of",
    "place_columns",
    "read_columns_file",
]
