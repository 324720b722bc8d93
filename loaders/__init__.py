"""All reading of data. The rest of the product uses only the names in `__all__`."""

from .cache import MB, ByteCache
from .errors import DatasetError, SeveralDatasetsError, UnknownChoiceError
from .formats import open_dataset
from .frames import Camera, CameraInfo, PictureKind
from .model import Dataset, DeclaredStatistics, Episode, Field, Mark, PartialEpisodeError, UnknownEpisodeError
from .signals import Array, Role, Signal, name_words

__all__ = [
    "MB",
    "Array",
    "ByteCache",
    "Camera",
    "CameraInfo",
    "Dataset",
    "DatasetError",
    "DeclaredStatistics",
    "Episode",
    "Field",
    "Mark",
    "PartialEpisodeError",
    "PictureKind",
    "Role",
    "SeveralDatasetsError",
    "Signal",
    "UnknownChoiceError",
    "UnknownEpisodeError",
    "name_words",
    "open_dataset",
]
