"""Which frames an export need not decode again."""

from ...loaders.model import Dataset
from ..checks import Depth
from .records import contents, metadata_version, unchanged_records
from .store import MeasurementStore


def decoded_by_scans(dataset: Dataset) -> dict[int, tuple[str, ...]]:
    """Returns, by episode, the cameras that a stored scan decoded in full, if no file has changed since."""
    decoded: dict[int, tuple[str, ...]] = {}
    for page in MeasurementStore(dataset).pages(Depth.FRAMES):
        records = list(unchanged_records(dataset, metadata_version(dataset), page))
        decoded |= {each.episode: found.decoded_cameras for each, found in zip(records, contents(records), strict=True)}
    return decoded
