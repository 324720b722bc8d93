"""The table of formats, and the search for a dataset at, above or below a location."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain

from . import hdf5, hub, lerobot, minari, rlds
from .atari_vlm import ATARI_VLM
from .choice import Choice
from .errors import DatasetError, SeveralDatasetsError, malformed_as_error, some
from .gia import GIA
from .jat import JAT
from .model import Dataset
from .sources import Located, Policy, Source, locate, noting_failures

LEVELS_ABOVE = 4  # videos/<camera>/chunk-000/ is three below its dataset
LEVELS_BELOW = 4  # a Hub cache holds datasets--org--name/snapshots/<commit>/
FOLDERS_SEARCHED = 2000  # keeps a search from `/` or a home folder short
REMOTE_FOLDERS_SEARCHED = 24
UNRESTRICTED = Policy()


@dataclass(frozen=True)
class Format:
    layout: str | None
    """How a message describes it to someone whose folder was not recognised."""
    recognises: Callable[[Source], bool]
    open: Callable[[Source, Choice], Dataset]
    marks: tuple[str, ...] = ()
    """The files that `recognises` looks for, so that a server can be asked about them all at once."""
    suffixes: tuple[str, ...] = ()
    """Of the files that could also be a dataset by themselves, those that can be a part of this format."""

    def may_hold(self, file: str | None) -> bool:
        """Asking for a recording must not open another dataset that happens to lie beside or above it."""
        name = (file or "").lower()
        return name.endswith(self.suffixes) or not name.endswith(hub.SUFFIXES + hdf5.SUFFIXES)


TABLE_FORMATS = [GIA, ATARI_VLM, JAT]
_open_table = partial(hub.open_table, formats=TABLE_FORMATS)
FORMATS = [
    Format("LeRobot (meta/info.json)", lerobot.recognises, lerobot.LeRobotDataset, lerobot.MARKS, (".parquet",)),
    Format("RLDS (dataset_info.json and features.json)", rlds.recognises, rlds.RldsDataset, rlds.MARKS),
    Format(None, rlds.is_pickle_mirror, rlds.refuse_pickle_mirror),
    Format(
        "Minari (data/metadata.json)",
        minari.recognises,
        minari.MinariDataset,
        minari.MARKS,
        hub.SUFFIXES + hdf5.SUFFIXES,
    ),
    Format(
        "ALOHA, robomimic, LIBERO or D4RL (HDF5 files)", hdf5.recognises, hdf5.open_files, hdf5.MARKS, hdf5.SUFFIXES
    ),
    Format(
        "Hub tables of GIA, Atari VLM or JAT (parquet or Arrow files)",
        hub.has_layout,
        _open_table,
        hub.MARKS,
        hub.SUFFIXES,
    ),
]
# Such files alone prove little, since other formats have them too, so they are considered last.
BARE_FILES = [
    Format(None, hub.has_table_files, _open_table, suffixes=hub.SUFFIXES),
    Format(None, hdf5.has_files, hdf5.open_files, suffixes=hdf5.SUFFIXES),
]
MARKS = [mark for known in FORMATS for mark in known.marks]


def open_dataset(
    source: str | os.PathLike[str] | Source,
    subset: str | None = None,
    split: str | None = None,
    revision: str | None = None,
    policy: Policy = UNRESTRICTED,
) -> Dataset:
    """Open a dataset, reading its metadata only. None picks the default subset and split."""
    located = Located(source) if isinstance(source, Source) else locate(source, revision, policy)
    if subset is None:
        subset, split = located.subset, split or located.split
    with noting_failures() as failures:
        try:
            root, found, inside = _find(located.folder, located.file)
            with malformed_as_error(root.location, "the metadata"):
                dataset = found.open(root, Choice(subset, split, inside))
        except DatasetError:
            if not failures:
                raise
    if failures:
        raise failures[0]
    return dataset


def _find(folder: Source, file: str | None) -> tuple[Source, Format, str]:
    """The dataset's folder, its format, and the path within it that was asked for."""
    if found := _format_of(folder, file):
        return folder, found, file or ""
    below, complete = ({}, True) if file else _search_below(folder)
    if len(below) == 1 and complete:
        return *next(iter(below.values())), ""
    if below:
        raise _several(folder, {name: source for name, (source, _) in below.items()}, complete=complete)
    above = folder.parent()
    for _ in range(LEVELS_ABOVE):
        if above is None:
            break
        # HDF5 files have no folders of their own, so nothing below them is a part of them.
        if (found := _format_if_readable(above, file)) and found.open is not hdf5.open_files:
            return above, found, folder.name(file or "").removeprefix(above.location).replace(os.sep, "/").strip("/")
        above = above.parent()
    for bare in BARE_FILES:
        if (file.lower().endswith(bare.suffixes) if file else complete) and bare.recognises(folder):
            return folder, bare, file or ""
    if folder.is_remote and not complete:
        raise _several(folder, {name: folder.child(name) for name in _folders_in(folder)}, noun="folder")
    raise _unrecognised(folder, file)


def _several(folder: Source, found: dict[str, Source], *, complete: bool = True, noun: str = "dataset") -> DatasetError:
    choices = {name: each.exact_location for name, each in sorted(found.items())}
    return SeveralDatasetsError(folder.location, choices, complete=complete, noun=noun)


def _format_of(folder: Source, file: str | None = None) -> Format | None:
    folder.look_up(MARKS)
    return next((candidate for candidate in FORMATS if candidate.may_hold(file) and candidate.recognises(folder)), None)


def _format_if_readable(folder: Source, file: str | None) -> Format | None:
    try:
        return _format_of(folder, file)
    except DatasetError:  # one unreadable folder must not hide the others
        return None


def _folders_in(folder: Source) -> list[str]:
    return [entry.name for entry in folder.entries() if entry.is_folder]


def _search_below(folder: Source) -> tuple[dict[str, tuple[Source, Format]], bool]:
    """The datasets under `folder` by relative path, and whether the search saw every folder."""
    found = {}

    def visit(path: str) -> list[str]:
        with suppress(DatasetError):
            child = folder.child(path)
            if candidate := _format_of(child):
                found[path] = child, candidate
            elif path.count("/") + 1 < LEVELS_BELOW:
                return [f"{path}/{name}" for name in _folders_in(child)]
        return []

    waiting, left = _folders_in(folder), REMOTE_FOLDERS_SEARCHED if folder.is_remote else FOLDERS_SEARCHED
    while waiting and left >= (len(waiting) if folder.is_remote else 1):
        level, waiting = waiting[:left], waiting[left:]
        left -= len(level)
        waiting += chain.from_iterable(folder.each(visit, level))
    # A server's folders are offered as they are, rather than the few that there was time to look into.
    return ({} if waiting and folder.is_remote else found), not waiting


def _unrecognised(folder: Source, file: str | None) -> DatasetError:
    if refusal := next(filter(None, map(folder.refusal, [file] if file else MARKS)), None):
        return refusal
    remedy = f"Choose a folder in one of these formats: {'; '.join(known.layout for known in FORMATS if known.layout)}."
    if file:
        return DatasetError(folder.name(file), "this file is not part of a dataset in a known format", remedy)
    if not folder.can_list:
        cause = "no dataset's metadata is at this address, and its folders cannot be listed"
        remedy = "Give the folder that holds meta/info.json or dataset_info.json, or the address of a data file."
        return DatasetError(folder.location, cause, remedy)
    names = [entry.name + "/" * entry.is_folder for entry in folder.entries()]
    if not names and folder.is_remote:
        return DatasetError(folder.location, "there is no such folder or file, or it is empty", "Check the path.")
    cause = f"no dataset in a known format is here (it holds {some(names, 6)})" if names else "the folder is empty"
    return DatasetError(folder.location, cause, remedy)
