"""The public names for adding a format from another package. docs/adding-a-format.md has an example."""

from .loaders.errors import DatasetError, ReadWarning
from .loaders.formats import Assembly, Choice, Format, Stored, choose
from .loaders.model import Dataset, Episode, Field, Role, Signal
from .loaders.readers import (
    ArrayCamera,
    BrokenCamera,
    Clip,
    EncodedCamera,
    HdfFile,
    LazySteps,
    ParquetFile,
    VideoCamera,
    read_object,
)
from .loaders.sources import Source

__all__ = [
    "ArrayCamera",
    "Assembly",
    "BrokenCamera",
    "Choice",
    "Clip",
    "Dataset",
    "DatasetError",
    "EncodedCamera",
    "Episode",
    "Field",
    "Format",
    "HdfFile",
    "LazySteps",
    "ParquetFile",
    "ReadWarning",
    "Role",
    "Signal",
    "Source",
    "Stored",
    "VideoCamera",
    "choose",
    "read_object",
]
