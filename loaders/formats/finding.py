"""The search for a dataset at, above or below a location."""

import os
import re
from contextlib import suppress
from itertools import chain

from ..errors import DatasetError, SeveralDatasetsError, malformed_as_error, some
from ..model.dataset import Dataset
from ..model.layout import Layout
from ..sources import Located, Policy, Source, locate, natural_order, noting_failures
from . import arrays, plain
from .choice import Choice
from .table import BARE_FILES, BARE_SUFFIXES, FORMATS, BareFiles, Format, installed_formats, marks_of

LEVELS_ABOVE = 4  # videos/<camera>/chunk-000/ is three below its dataset
LEVELS_BELOW = 4  # a Hub cache holds datasets--org--name/snapshots/<commit>/
FOLDERS_SEARCHED = 2000  # keeps a search from `/` or a home folder short
REMOTE_FOLDERS_SEARCHED = 24
UNRESTRICTED, NO_LAYOUT = Policy(), Layout()


def open_dataset(
    source: object,
    subset: str | None = None,
    split: str | None = None,
    revision: str | None = None,
    policy: Policy = UNRESTRICTED,
    version: str | None = None,
    layout: Layout = NO_LAYOUT,
) -> Dataset:
    """Open a location or data in memory, reading its metadata only. None picks the default subset and split."""
    if not isinstance(source, str | os.PathLike | Source):
        with malformed_as_error("The data in memory", "it"):
            dataset = plain.open_in_memory(source, Choice(subset, split, layout=layout))
        dataset.follow(layout)
        return dataset
    located = Located(source) if isinstance(source, Source) else locate(source, revision, policy)
    if subset is None:
        subset, split = located.subset, split or located.split
    with noting_failures() as failures:
        try:
            root, found, inside = _find(located.folder, located.file)
            is_among_others = found.open is arrays.open_files and not inside and subset in (None, arrays.EPISODES)
            neighbours = _beside_loose_files(root, may_refuse=subset is None) if is_among_others else {}
            with malformed_as_error(root.location, "the metadata"):
                dataset = _open(found, root, Choice(subset, split, inside, version, layout))
            dataset.follow(layout)
            dataset.adopt_warnings()
            if neighbours:
                dataset.neighbours = neighbours
                dataset.notes.append(f"Other datasets lie within this folder: {some(list(neighbours))}.")
        except DatasetError:
            if not failures:
                raise
    if failures:
        raise failures[0]
    return dataset


def _open(found: Format | BareFiles, root: Source, choice: Choice) -> Dataset:
    try:
        return found.open(root, choice)
    except arrays.OtherLayoutError:
        return plain.open_hdf5(root, choice)


def _beside_loose_files(folder: Source, *, may_refuse: bool) -> dict[str, str]:
    """The datasets below a folder of HDF5 files. Raises if those files are just some of several datasets."""
    below, complete = _search_below(folder)
    others = {name: source.exact_location for name, (source, _) in below.items()}
    if folder.is_remote and not complete:
        others = {name: folder.child(name).exact_location for name in _folders_in(folder)}
    if others and may_refuse and (files := arrays.datasets_in(folder)):
        others |= {name: folder.child(name).exact_location for name in files}
        raise SeveralDatasetsError(folder.location, _in_order(others), complete=complete)
    return _in_order(others)


def _in_order(choices: dict[str, str]) -> dict[str, str]:
    return {name: choices[name] for name in sorted(choices, key=natural_order)}


def _find(folder: Source, file: str | None) -> tuple[Source, Format | BareFiles, str]:
    """The dataset's folder, its format, and the path within it that was asked for."""
    if found := _format_of(folder, file or ""):
        return folder, found, file or ""
    if not file and _is_zarr(folder):  # its many folders hold only chunks
        return folder, next(bare for bare in BARE_FILES if bare.open is plain.open_arrays), ""
    below, complete = ({}, True) if file else _search_below(folder)
    if len(below) == 1 and complete:
        return *next(iter(below.values())), ""
    if below:
        raise _several(folder, {name: source for name, (source, _) in below.items()}, complete=complete)
    if around := _find_above(folder, file):
        return around
    for bare in BARE_FILES if complete or _holds_episode_folders(folder) else ():
        if bare.fits(folder, file):
            return folder, bare, file or ""
    if folder.is_remote and not complete:
        raise _several(folder, {name: folder.child(name) for name in _folders_in(folder)}, noun="folder")
    # A table of an unknown suffix is told by its content, which is too slow to ask of many folders.
    if not file and len(names := _folders_in(folder)) == 1 and plain.has_tables(only := folder.child(names[0])):
        return only, next(bare for bare in BARE_FILES if bare.open is plain.open_tables), ""
    raise _unrecognised(folder, file)


def _find_above(folder: Source, file: str | None) -> tuple[Source, Format, str] | None:
    above = folder.parent()
    for _ in range(LEVELS_ABOVE):
        if above is None:
            break
        # HDF5 files have no folders of their own, so nothing below them is a part of them.
        inside = folder.name(file or "").removeprefix(above.location).replace(os.sep, "/").strip("/")
        if (found := _format_if_readable(above, inside)) and found.open is not arrays.open_files:
            return above, found, inside
        above = above.parent()
    return None


def _is_zarr(folder: Source) -> bool:
    """Not asked of a server that lists its folders, unless one is named so: it would cost every dataset a request."""
    return (not folder.is_remote or ".zarr" in folder.location or not folder.can_list) and plain.is_zarr(folder)


def _holds_episode_folders(folder: Source) -> bool:
    """Whether they are too many to search only because each is a take: their names differ in nothing but numbers."""
    names = _folders_in(folder)
    return bool(names) and (len({re.sub("[0-9]+", "", name) for name in names}) == 1 or plain.is_zarr(folder))


def _several(folder: Source, found: dict[str, Source], *, complete: bool = True, noun: str = "dataset") -> DatasetError:
    choices = _in_order({name: each.exact_location for name, each in found.items()})
    return SeveralDatasetsError(folder.location, choices, complete=complete, noun=noun)


def _format_of(folder: Source, inside: str = "") -> Format | None:
    return _first_fitting(FORMATS, folder, inside) or _first_fitting(installed_formats()[0], folder, inside)


def _first_fitting(formats: list[Format], folder: Source, inside: str) -> Format | None:
    folder.look_up(marks_of(formats))
    with malformed_as_error(folder.location, "the folder"):
        return next((known for known in formats if known.recognises(folder) and known.may_hold(folder, inside)), None)


def may_be_a_dataset(folder: Source, file: str | None = None) -> bool:
    """By a quick look at the folder, or at the name of a file in it. Opening it may still fail."""
    if file is None:
        return (
            _format_if_readable(folder, "") is not None
            or folder.location.endswith(".zarr")
            or folder.exists("metadata.yaml")
        )
    return file.lower().endswith(BARE_SUFFIXES)


def _format_if_readable(folder: Source, inside: str) -> Format | None:
    try:
        return _format_of(folder, inside)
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
            # HDF5 files have no folders of their own.
            if (
                not path.endswith(".zarr")
                and (not candidate or candidate.open is arrays.open_files)
                and path.count("/") + 1 < LEVELS_BELOW
            ):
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
    if refusal := next(filter(None, map(folder.refusal, [file] if file else marks_of(FORMATS))), None):
        return refusal
    installed, problems = installed_formats()
    layouts = "; ".join(
        [*(known.layout for known in [*FORMATS, *installed] if known.layout), *(bare.kinds for bare in BARE_FILES)]
    )
    remedy = " ".join([f"Choose a folder in one of these formats: {layouts}.", *problems])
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
