"""What LeRobot needs of an episode's rows and frames."""

from weakref import WeakKeyDictionary

import numpy as np

from ....errors import DatasetError, ReadWarning, short_list
from ....model.episode import Episode
from ....readers import VideoCamera
from ....readers.lance import LanceTable
from ....readers.steps import Array
from ....readers.tables.cached_rows import take_cached
from ....readers.tables.columns import numbers
from ....readers.tables.parquet import ParquetFile
from ....sources import Source
from ..listing import Listing
from ..metadata import Metadata
from ..rows import Rows
from .columns import column_fault

TOLERANCE_S = 1e-4
ROW_COLUMNS = ("timestamp", "frame_index", "episode_index", "index", "task_index")

_ENDS = WeakKeyDictionary[Listing, dict[object, bool]]()  # The answer is the same for all episodes of a file.


def episode_fault(source: Source, metadata: Metadata, episode: Episode) -> str | None:
    """Returns the first reason why LeRobot would not load the episode, in words that follow "Episode 3"."""
    if lacking := [name for name in ROW_COLUMNS if name not in episode.signals]:
        return f"has no column {short_list(lacking)}"
    if fault := _camera_fault(metadata, episode):
        return fault
    if metadata.info.major < 3:  # It has to be converted, which lays out the rows anew.
        return None
    if any(warning.kind == "unknown-task" for warning in episode.read_warnings):
        return "has a task_index that meta/tasks.parquet lacks"
    misplaced: list[ReadWarning] = []
    rows = metadata.rows(source, episode.id, misplaced)
    if metadata.lance:  # That reader takes the declared columns as they are, from the listed rows.
        return "lies elsewhere than meta/episodes says" if misplaced else _lacking_columns(metadata, rows)
    return _columns_fault(metadata, episode, rows) or _place_fault(metadata.listing, episode, rows)


def _camera_fault(metadata: Metadata, episode: Episode) -> str | None:
    stamps = episode.signals["timestamp"].rows[:, 0]
    if (declared := metadata.info.features.get("timestamp")) and declared.dtype == "float32":
        stamps = stamps.astype(np.float32)
    for name, info in episode.inspect_cameras().items():
        camera = episode.cameras[name]
        if isinstance(info, DatasetError):
            return f"has no frames of {name}: {info.cause}"
        if not camera.has_frames().all():
            return f"has steps with no frame of {name}"
        if not isinstance(camera, VideoCamera):
            continue
        if not (off := np.abs(camera.frame_times() - stamps.astype(np.float64)).max(initial=0)) <= TOLERANCE_S:
            return f"has timestamps up to {off:.3g} s off the frames of {name}, where LeRobot allows {TOLERANCE_S:g} s"
    return None


def _columns_fault(metadata: Metadata, episode: Episode, rows: Rows) -> str | None:
    declared = {name: feature for name, feature in metadata.info.features.items() if feature.dtype != "video"}
    stored = rows.file.schema.names
    if undeclared := [name for name in stored if name not in declared]:
        return f"has columns that meta/info.json does not declare: {short_list(undeclared)}"
    faults = (column_fault(feature, episode, rows) for feature in declared.values())
    return _lacking_columns(metadata, rows) or next(filter(None, faults), None)


def _lacking_columns(metadata: Metadata, rows: Rows) -> str | None:
    present = {*rows.file.schema.names, *metadata.info.videos}
    lacking = [name for name in metadata.info.features if name not in present]
    return f"has no column {short_list(lacking)}" if lacking else None


def _place_fault(listing: Listing, episode: Episode, rows: Rows) -> str | None:
    """LeRobot joins all data files, and takes a row's `index` for its place among them."""
    entry = listing.entry(episode.id)
    start, stop = entry.get("dataset_from_index"), entry.get("dataset_to_index")
    if not (isinstance(start, int) and isinstance(stop, int)):
        return None  # That is said once, for the dataset.
    if stop - start != len(episode):
        return f"has {len(episode):,} rows, where meta/episodes gives it {stop - start:,}"
    stored: Array | None = episode.signals["index"].values
    if episode.read_warnings:  # The rows may have been put in another order than LeRobot would take them in.
        stored = numbers(take_cached(rows.file, rows.numbers, ["index"])["index"])
    if stored is None or not np.array_equal(stored.ravel() - np.arange(len(episode)), np.full(len(episode), start)):
        return f"has an index that does not count from {start:,} to {stop - 1:,}, as meta/episodes says it does"
    # If the episode lies where it should, this is the index of the file's first row.
    offset, is_in_one_piece = start - int(rows.numbers[0]), rows.numbers[-1] - rows.numbers[0] == len(episode) - 1
    if not (is_in_one_piece and _has_listed_ends(listing, rows.file, offset)):
        return f"lies elsewhere in {rows.file.path} than its index says, or beside rows of no listed episode"
    return None


def _has_listed_ends(listing: Listing, file: ParquetFile | LanceTable, offset: int) -> bool:
    """Tells whether the file's first and last rows are those of the episodes that the list has in those places."""

    def is_row_of(row: int, edge: str, index: int) -> bool:
        chosen = listing.column("episode_index")[listing.column(f"dataset_{edge}_index") == index][:1]
        return any(row in file.rows_where("episode_index", number) for number in chosen.tolist())

    known, key = _ENDS.setdefault(listing, {}), (file.identity, offset)
    if key not in known:
        known[key] = is_row_of(0, "from", offset) and is_row_of(len(file) - 1, "to", offset + len(file))
    return known[key]
