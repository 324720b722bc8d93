"""Open recorded robot and game episodes, whatever their format."""

from .loaders import Camera, Dataset, DatasetError, Episode, Signal
from .opening import open_dataset

__all__ = ["Camera", "Dataset", "DatasetError", "Episode", "Signal", "open_dataset"]
