"""Finds the URDF that goes with a dataset, and keeps the robots that have been read."""

import threading
from collections.abc import Iterator

from ...loaders.errors import DatasetError
from ...loaders.limits import MB
from ...loaders.model import Dataset
from ...loaders.readers import Robot, Shape, Urdf, read_shapes
from ...loaders.sources import ByteCache, OnePerKey

FOLDER_WORDS = ("meta", "urdf", "robot", "description", "asset", "model")
DEPTH, MOST_URDFS = 2, 8


def urdfs_of(dataset: Dataset) -> list[Urdf]:
    """Searches the dataset's folder, and those below with a likely name. Episodes' folders can be huge."""
    files = dataset.files.child("")  # A child records no file versions, and a URDF is not part of the data.

    def search(folder: str, depth: int) -> Iterator[Urdf]:
        entries = files.entries(folder.rstrip("/"))
        yield from (Urdf(files, folder + each.name) for each in entries if each.name.lower().endswith(".urdf"))
        for entry in entries if depth else ():
            if entry.is_folder and any(word in entry.name.lower() for word in FOLDER_WORDS):
                yield from search(f"{folder}{entry.name}/", depth - 1)

    try:
        return list(search("", DEPTH))[:MOST_URDFS] if files.can_list else []
    except DatasetError:  # a folder that may not be listed
        return []


class Robots:
    def __init__(self) -> None:
        self._shapes = ByteCache[tuple[list[Shape], list[str]]](
            "robot models", lambda read: MB + sum(shape.vertices.nbytes + shape.triangles.nbytes for shape in read[0])
        )
        self._reading = OnePerKey(threading.Lock)

    def shapes(self, robot: Robot) -> tuple[list[Shape], list[str]]:
        version = robot.urdf.version
        with self._reading[version]:
            known = self._shapes.get(version)
            if known is None or not known[0]:  # meshes that were missing may be there now
                known = self._shapes.put(version, read_shapes(robot))
            return known
