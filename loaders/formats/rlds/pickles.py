"""Mirrors of Open X-Embodiment that hold one pickle an episode. They are recognised only to be refused."""

from typing import NoReturn

from ...errors import DatasetError
from ...sources import Source
from ..choice import Choice

TFRECORD_COPY = "Get the TFRecord copy from gs://gresearch/robotics/<name>/<version> and open that."
TAR_HEADERS = 2048  # the first member's name, even after an extended header
FOLDERS_TRIED = 3


def is_pickle_mirror(source: Source) -> bool:
    if _holds_pickles(source):
        return True
    folders = [entry.name for entry in source.entries() if entry.is_folder][:FOLDERS_TRIED]
    return source.exists("README.md") and bool(folders) and all(_holds_pickles(source.child(name)) for name in folders)


def _holds_pickles(source: Source) -> bool:
    names = [entry.name for entry in source.entries() if not entry.is_folder]
    if any(name.endswith(".data.pickle") for name in names):
        return True
    archive = next((name for name in names if name.endswith(".tar")), None)
    try:
        return archive is not None and b".pickle\0" in source.read(archive, 0, TAR_HEADERS)
    except DatasetError:
        return False


def refuse_pickle_mirror(source: Source, _: Choice) -> NoReturn:
    cause = "this mirror stores its episodes as pickles, which can run code and are never opened"
    raise DatasetError(source.location, cause, TFRECORD_COPY)
