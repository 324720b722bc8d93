"""An episode's measurements, with the versions of all that they rest on."""

import hashlib
import inspect
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

import av
import pyarrow as pa

from ...loaders.errors import DatasetError, UnavailableError
from ...loaders.model import Dataset, DeclaredStatistics, Episode
from ...loaders.sources import Pinned
from .. import checks, insights, meaning, pictures
from ..checks import CHECKS, Depth, EpisodeMeasurements, check_episode, check_episodes
from ..checks.episode_data import declared_for
from ..checks.measuring import UNCHECKED, Checked
from ..meaning import Meanings
from .encoding import decode, encode

MEANINGS = -1
"""The record of a dataset's meanings has this in place of an episode's number."""

Versions = dict[str, str | None]


@dataclass(frozen=True)
class Record:
    episode: int
    depth: Depth
    metadata_version: str
    episode_version: str
    files: Versions | None
    """It has the version of each file that was read, or is None if the measurements must not be used again."""
    payload: bytes
    """It holds the measurements of a whole batch of episodes, whose records share it."""
    row: int = 0


def measure(
    dataset: Dataset,
    positions: Sequence[int],
    version: str,
    meanings: Meanings,
    *,
    depth: Depth,
    cutoff: float,
    read: Episode | None = None,
) -> tuple[list[EpisodeMeasurements], list[Record]]:
    """`version` is the dataset's `metadata_version`. A single episode is passed as `read` if it is already open."""
    checked: Iterable[Checked] = (
        check_episodes(dataset, positions, meanings, depth=depth, cutoff=cutoff)
        if read is None
        else [check_episode(dataset, positions[0], meanings, depth=depth, cutoff=cutoff, read=read)]
    )
    measurements, versions = map(list, zip(*map(partial(_with_versions, dataset), checked), strict=True))
    try:
        payload = encode(measurements)
    except TypeError:
        payload = encode(measurements := list(map(_storable, measurements)))
    return measurements, [
        Record(
            dataset.episode_ids[position], depth, version, own, files if measured.is_complete else None, payload, row
        )
        for row, (position, measured, (own, files)) in enumerate(zip(positions, measurements, versions, strict=True))
    ]


def _with_versions(dataset: Dataset, checked: Checked) -> tuple[EpisodeMeasurements, tuple[str, Versions | None]]:
    measured, data = checked
    if not (data and data.episode.files and measured.is_complete):
        return measured, ("", None)
    own = _episode_version(dataset, dataset.position_of(data.episode.id), data.declared)
    return measured, (own, data.episode.files.versions())


def _storable(measured: EpisodeMeasurements) -> EpisodeMeasurements:
    try:
        encode([measured])
    except TypeError as error:
        failed = {UNCHECKED.name: [UNCHECKED.because("Storing its measurements", error)]}
        return EpisodeMeasurements(measured.depth, measured.meanings_digest, measured.digest, by_check=failed)
    return measured


def contents(records: Iterable[Record]) -> Iterator[Any]:
    """Yields what each record stands for. A batch is decoded once, if its records come one after another."""
    for _, batch in groupby(records, lambda record: id(record.payload)):
        own = list(batch)
        decoded = decode(own[0].payload)
        yield from (decoded[record.row] for record in own)


def dataset_identity(dataset: Dataset) -> tuple[object, ...]:
    """Returns what tells it from other datasets in the cache."""
    return dataset.files.identity, dataset.location, dataset.subset, dataset.split, dataset.version, dataset.layout.text


def scan_key(dataset: Dataset) -> str:
    """Names a dataset as these checks and loaders see it. Findings quote its location."""
    rules = [(check.name, check.thresholds) for check in CHECKS]
    module = type(dataset).__module__
    return _hashed(
        dataset_identity(dataset), dataset.format, dataset.unit, dataset.schema, rules, _code_version(module)
    )


def metadata_version(dataset: Dataset) -> str:
    return _hashed(dataset.revision, dataset.metadata_version())


def unchanged_records(dataset: Dataset, version: str, records: list[Record]) -> Iterator[Record]:
    """Yields the records whose metadata and files have not changed. It reads no episode."""
    files = Pinned(dataset.files)
    candidates = [record for record in records if _has_same_metadata(dataset, version, record)]
    # At the same commit, no file can differ.
    doubtful = [record for record in candidates if not (dataset.revision and record.metadata_version == version)]
    paths = list({path for record in doubtful for path in record.files or ()})
    files.look_up([path for path in paths if not path.endswith("/")])
    versions = dict(zip(paths, files.each(lambda path: file_version(files, path), paths), strict=True))
    for record in candidates:
        if all(versions.get(path, stored) == stored for path, stored in (record.files or {}).items()):
            yield record


def _has_same_metadata(dataset: Dataset, version: str, record: Record) -> bool:
    if not dataset.has_episode(record.episode):
        return record.episode == MEANINGS and record.metadata_version == version
    if record.metadata_version == version:
        return True
    declared = declared_for(dataset, record.episode)
    return record.episode_version == _episode_version(dataset, dataset.position_of(record.episode), declared)


def file_version(files: Pinned, path: str) -> str | None:
    try:
        return files.version_of(path)
    except UnavailableError:
        raise
    except DatasetError:
        return "unreadable"


def _episode_version(dataset: Dataset, position: int, declared: DeclaredStatistics) -> str:
    names = [(name, list(statistics)) for name, statistics in declared.items()]
    values = b"".join(each.tobytes() for statistics in declared.values() for each in statistics.values())
    return _hashed(dataset.episode_version(position), names, hashlib.sha256(values).hexdigest())


@cache
def _code_version(format_module: str) -> str:
    """Any edit or upgrade of the checks, the loaders or the format changes it, so no version is kept by hand."""
    folders = [Path(inspect.getfile(each)).parent for each in (checks, insights, meaning, pictures, encode)] + [
        Path(inspect.getfile(Pinned)).parents[1]
    ]
    paths = [path for folder in folders for path in sorted(folder.rglob("*.py"))]
    paths += filter(Path.exists, [Path(getattr(sys.modules[format_module], "__file__", ""))])
    return _hashed(
        [(found.st_size, found.st_mtime_ns) for found in map(Path.stat, paths)], av.__version__, pa.__version__
    )


def _hashed(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
