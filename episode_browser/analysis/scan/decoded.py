"""Which frames an export need not decode again."""

from ...loaders.model import Dataset
from ..checks import Depth
from .encoding import decode
from .records import metadata_version, unchanged_records
from .store import MeasurementStore


def decoded_by_scans(dataset: Dataset) -> dict[int, tuple[str, ...]]:
    """Returns, by episode, the cameras that a stored scan decoded in full, if no file has changed since."""
    return {
        record.episode: decode(record.payload).decoded_cameras
        for page in MeasurementStore(dataset).pages(Depth.FRAMES)
        for record in unchanged_records(dataset, metadata_version(dataset), page)
    }
