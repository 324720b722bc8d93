"""Keeps this machine's paths out of what is made to be handed on."""

import os
import re
from pathlib import Path

from ..loaders.model import Dataset
from ..loaders.sources import cache_folder
from ..summary import dataset_name


def without_paths(text: str, dataset: Dataset) -> str:
    """Removes this machine's folders, and the dataset's location unless that is a name on the Hub."""
    places = {str(cache_folder()): "cache", str(Path.home()): "~"}
    for location in dataset.location, dataset.files.location:
        if not location.startswith("hf://"):
            places[location] = dataset_name(dataset)
    pattern = "|".join(map(re.escape, sorted((each for each in places if len(each) > 1), key=len, reverse=True)))
    return re.sub(rf"(?:{pattern})(?![\w-])", lambda found: places[found[0]], text)


def is_on_this_machine(dataset: Dataset) -> bool:
    """Whether a link to it holds a path."""
    return os.path.isabs(dataset.location)
