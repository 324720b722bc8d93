"""The table of formats, and the search for a dataset at, above or below a location."""

import os
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from . import hub, lerobot, rlds
from .atari_vlm import ATARI_VLM
from .choice import Choice
from .errors import DatasetError, SeveralDatasetsError, malformed_as_error, some
from .gia import GIA
from .jat import JAT
from .model import Dataset
from .sources import Source, locate

LEVELS_ABOVE = 4  # videos/<camera>/chunk-000/ is three below its dataset
LEVELS_BELOW = 4  # a Hub cache holds datasets--org--name/snapshots/<commit>/
FOLDERS_SEARCHED = 2000  # keeps a search from `/` or a home folder short


@dataclass(frozen=True)
class Format:
    layout: str | None
    """How a message describes it to someone whose folder was not recognised."""
    recognises: Callable[[Source], bool]
    open: Callable[[Source, Choice], Dataset]


TABLE_FORMATS = [GIA, ATARI_VLM, JAT]
_open_table = partial(hub.open_table, formats=TABLE_FORMATS)
FORMATS = [
    Format("LeRobot (meta/info.json)", lerobot.recognises, lerobot.LeRobotDataset),
    Format("RLDS (dataset_info.json and features.json)", rlds.recognises, rlds.RldsDataset),
    Format(None, rlds.is_pickle_mirror, rlds.refuse_pickle_mirror),
    Format("Hub tables of GIA, Atari VLM or JAT (parquet or Arrow files)", hub.has_layout, _open_table),
]
# Parquet files alone prove little, since LeRobot has them too, so they are considered last.
BARE_TABLES = Format(None, hub.has_table_files, _open_table)


def open_dataset(
    source: str | os.PathLike[str] | Source,
    subset: str | None = None,
    split: str | None = None,
    revision: str | None = None,
) -> Dataset:
    """Open a dataset, reading its metadata only. None picks the default subset and split."""
    folder, file = (source, None) if isinstance(source, Source) else locate(source)
    if revision is not None:
        raise DatasetError(folder.location, f"a folder has no revision {revision!r}", "Leave the revision out.")
    root, found, inside = _find(folder, file)
    with malformed_as_error(root.location, "the metadata"):
        return found.open(root, Choice(subset, split, inside))


def _find(folder: Source, file: str | None) -> tuple[Source, Format, str]:
    """The dataset's folder, its format, and the path within it that was asked for."""
    if found := _format_of(folder):
        return folder, found, file or ""
    below, complete = ({}, True) if file else _search_below(folder)
    if len(below) == 1 and complete:
        return *next(iter(below.values())), ""
    if below:
        choices = {name: source.location for name, (source, _) in sorted(below.items())}
        raise SeveralDatasetsError(folder.location, choices, complete=complete)
    above = folder.parent()
    for _ in range(LEVELS_ABOVE):
        if above is None:
            break
        if found := _format_if_readable(above):
            return above, found, folder.name(file or "").removeprefix(above.location).replace(os.sep, "/").strip("/")
        above = above.parent()
    if (file.endswith((".parquet", ".arrow")) if file else complete) and BARE_TABLES.recognises(folder):
        return folder, BARE_TABLES, file or ""
    raise _unrecognised(folder, file)


def _format_of(folder: Source) -> Format | None:
    return next((candidate for candidate in FORMATS if candidate.recognises(folder)), None)


def _format_if_readable(folder: Source) -> Format | None:
    try:
        return _format_of(folder)
    except DatasetError:
        return None


def _search_below(folder: Source) -> tuple[dict[str, tuple[Source, Format]], bool]:
    """The datasets under `folder` by relative path, and whether the search saw every folder."""
    found = {}
    waiting = deque(entry.name for entry in folder.entries() if entry.is_folder)
    for _ in range(FOLDERS_SEARCHED):
        if not waiting:
            break
        path = waiting.popleft()
        try:
            child = folder.child(path)
            if candidate := _format_of(child):
                found[path] = child, candidate
            elif path.count("/") + 1 < LEVELS_BELOW:
                waiting += (f"{path}/{entry.name}" for entry in child.entries() if entry.is_folder)
        except DatasetError:  # one unreadable folder must not hide the others
            continue
    return found, not waiting


def _unrecognised(folder: Source, file: str | None) -> DatasetError:
    remedy = f"Choose a folder in one of these formats: {'; '.join(known.layout for known in FORMATS if known.layout)}."
    if file:
        return DatasetError(folder.name(file), "this file is not part of a dataset in a known format", remedy)
    names = [entry.name + "/" * entry.is_folder for entry in folder.entries()]
    cause = f"no dataset in a known format is here (it holds {some(names, 6)})" if names else "the folder is empty"
    return DatasetError(folder.location, cause, remedy)
