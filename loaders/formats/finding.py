"""Picks the dataset that a location means, which may lie at, above or below it, and opens it."""

import os
import re
from dataclasses import dataclass, replace

from ..errors import (
    DatasetError,
    SeveralDatasetsError,
    UnavailableError,
    UnclearEpisodesError,
    malformed_as_error,
    short_list,
)
from ..model.dataset import Dataset
from ..model.layout import Layout
from ..sources import Pinned, Policy, Source, locate, noting_failures
from ..sources.locations import Located
from . import folders, generic, hdf5
from .below import Below, search_below
from .choice import Choice
from .generic.listing import FILES
from .recognising import format_if_readable, format_of, is_zarr, unrecognised
from .table import (
    ARRAYS,
    BARE_FILES,
    HDF5,
    TABLES,
    BareFiles,
    Format,
    kind_of,
)

LEVELS_ABOVE = 4  # videos/<camera>/chunk-000/ is three below its dataset
JOINABLE = ("plain", "aloha", "robomimic")
ONE_KIND = re.compile(r"(?P<folder>.*[/\\])?(\*|%2A)(?P<suffix>\.[\w.]+)")
UNRESTRICTED, NO_LAYOUT = Policy(), Layout()


@dataclass(frozen=True)
class Found:
    root: Source
    format: Format | BareFiles
    inside: str = ""
    """This path within the dataset's folder was asked for."""
    below: Below | None = None
    """This is set where the folder's own files are the dataset, since the folder may hold other datasets too."""


def open_dataset(
    source: object,
    subset: str | None = None,
    split: str | None = None,
    revision: str | None = None,
    policy: Policy = UNRESTRICTED,
    version: str | None = None,
    layout: Layout = NO_LAYOUT,
) -> Dataset:
    """Opens a location or data in memory, reading its metadata only. None picks the default subset and split."""
    if not isinstance(source, str | os.PathLike | Source):
        with malformed_as_error("The data in memory", "it"):
            dataset = generic.open_in_memory(source, Choice(subset, split, layout=layout))
        dataset.follow(layout)
        return dataset
    pattern = None if isinstance(source, Source) else ONE_KIND.fullmatch(os.fspath(source).strip())
    kind = kind_of(pattern["suffix"]) if pattern else None
    if pattern and kind:
        source = pattern["folder"] or "."
    located = Located(source) if isinstance(source, Source) else locate(source, revision, policy)
    if subset is None:
        subset, split = located.subset, split or located.split
    with noting_failures() as failures:
        try:
            choice = Choice(subset, split, "", version, layout)
            dataset = _open_located(located, kind, choice)
            if pattern and kind and dataset.location == located.folder.location:
                dataset.location = located.folder.name(f"*{pattern['suffix']}")
                dataset.name = "/".join(re.split(r"[/\\]", dataset.location)[-2:])
            dataset.follow(layout)
            dataset.adopt_warnings()
        except DatasetError:
            if not failures:
                raise
    if failures:
        raise failures[0]
    return dataset


def _open_located(located: Located, kind: BareFiles | None, choice: Choice) -> Dataset:
    probed = located.folder if located.folder.is_remote or located.file else Pinned(located.folder)
    known = None if kind else format_of(probed, located.file or "")
    dataset = _open_recognised(located, kind, known, choice)
    if isinstance(probed, Pinned) and not known and dataset.files.location == probed.location:
        # A folder that is being copied may have gained its metadata since, and is then no folder of plain files.
        dataset.files.also_watch(probed)
    return dataset


def _open_recognised(located: Located, kind: BareFiles | None, known: Format | None, choice: Choice) -> Dataset:
    folder, file = located.folder, located.file
    if not (kind or known or file) and _may_join(folder, choice) and not _find_above(folder, None):
        with malformed_as_error(folder.location, "the folder"):
            if recordings := folders.open_recordings(_surveyor(folder), choice):
                return recordings
    found = _find_kind(located, kind) if kind else _find(folder, file, known)
    choice = replace(choice, inside=found.inside)
    return _open_among_others(found, found.below, choice) if found.below else _open(found, choice)


def _open(found: Found, choice: Choice) -> Dataset:
    with malformed_as_error(found.root.location, "the metadata"):
        alone = replace(choice, layout=folders.layout_of_main(choice.layout))
        try:
            dataset = found.format.open(found.root, alone)
        except hdf5.OtherLayoutError:
            dataset = generic.open_hdf5(found.root, alone)
        is_declared = isinstance(found.format, Format) and found.format.open is not hdf5.open_files
        if dataset.format not in JOINABLE or is_declared:
            return dataset
        is_one_file = bool(found.inside) and dataset.location != found.root.location
        if not is_one_file and _may_join(found.root, choice):
            surveyor = _surveyor(found.root)
            datasets = hdf5.hdf5_files(surveyor.files) if dataset.format == "robomimic" else ()
            return folders.with_companions(dataset, surveyor, choice.layout, datasets)
        if choice.layout.episodes != FILES:
            dataset.notes += folders.notes_on_cameras_beside(found.root.parent() if is_zarr(found.root) else found.root)
        return dataset


def _may_join(folder: Source, choice: Choice) -> bool:
    return folder.can_list and choice.layout.episodes != FILES and not is_zarr(folder)


def _surveyor(folder: Source) -> folders.Surveyor:
    def is_dataset(inner: Source) -> bool:
        known = format_if_readable(inner, "", without_hdf5=True)
        return known is not None or (not inner.is_remote and generic.is_zarr(inner))

    return folders.Surveyor(Pinned(folder), is_dataset)


def _open_among_others(found: Found, below: Below, choice: Choice) -> Dataset:
    """Opens the folder's own dataset and names its neighbours, or raises with a list if it is one of several."""
    folder, kind = found.root, found.format if isinstance(found.format, BareFiles) else HDF5
    sets = below.sets(without=kind)
    datasets = _folders_in(folder) if kind is HDF5 and folder.is_remote and not below.is_complete else [*below.datasets]
    others = [*datasets, *(each.name for each in sets)]
    if not others:
        return _open(found, choice)

    def is_one_of_several() -> bool:
        return choice.subset is None and (bool(datasets) or below.has_recordings(sets))

    if kind is HDF5 and (files := hdf5.datasets_in(folder)) and is_one_of_several():
        raise below.as_error([*others, *files])
    try:
        dataset = _open(found, choice)
    except (UnavailableError, UnclearEpisodesError):
        raise
    except DatasetError:
        if choice == Choice() and is_one_of_several():  # a file of statistics must not hide the recordings
            raise below.as_error([*datasets, *(each.name for each in below.sets())]) from None
        raise
    if isinstance(dataset, folders.FolderDataset):
        sets = [each for each in sets if not dataset.has_file(each.paths[0])]
    if not (others := [*datasets, *(each.name for each in sets)]):
        return dataset
    if dataset.is_one_file and is_one_of_several():
        raise below.as_error([*datasets, *(each.name for each in below.sets())])
    dataset.neighbours = below.locations(others)
    dataset.notes.append(f"Other datasets lie within this folder: {short_list(list(dataset.neighbours))}.")
    return dataset


def _find_kind(located: Located, kind: BareFiles) -> Found:
    if located.file or not kind.fits(located.folder, None):
        raise DatasetError(located.folder.name(located.file or ""), f"it holds no {kind.kinds}", "Check the path.")
    return Found(located.folder, kind)


def _find(folder: Source, file: str | None, known: Format | None) -> Found:
    if known:
        has_loose_files = known.open is hdf5.open_files and not file
        return Found(folder, known, file or "", search_below(folder) if has_loose_files else None)
    if not file and is_zarr(folder):  # its many folders hold only chunks
        return Found(folder, ARRAYS)
    below = Below(folder) if file else search_below(folder)
    if below.datasets:
        return _only_dataset(below)
    if above := _find_above(folder, file):
        return above
    for bare in BARE_FILES if below.is_complete or _holds_episode_folders(folder) else ():
        if bare.fits(folder, file):
            return Found(folder, bare, file or "", None if file else below)
    if folder.is_remote and not below.is_complete:
        names = [*_folders_in(folder), *(each.name for each in below.sets() if "/" not in each.name)]
        raise SeveralDatasetsError(folder.location, below.locations(names), noun="folder")
    if sets := below.sets():  # they lie too deep for any kind to reach from here
        raise below.as_error([each.name for each in sets])
    # A table of an unknown suffix is told by its content, which is too slow to ask of many folders.
    if not file and len(names := _folders_in(folder)) == 1 and generic.has_tables(only := folder.child(names[0])):
        return Found(only, TABLES)
    raise unrecognised(folder, file)


def _only_dataset(below: Below) -> Found:
    """Raises if there are several."""
    (path, (root, known)), *others = below.datasets.items()
    sets = below.sets()
    # Loose files in an HDF5 dataset's own folder are for that folder to name.
    outside = [each for each in sets if not each.name.startswith(f"{path}/")]
    if others or not below.is_complete or below.has_recordings(outside):
        raise below.as_error([*below.datasets, *(each.name for each in sets)])
    return Found(root, known, "", search_below(root) if known.open is hdf5.open_files else None)


def _find_above(folder: Source, file: str | None) -> Found | None:
    above = folder.parent()
    for _ in range(LEVELS_ABOVE):
        if above is None:
            break
        # HDF5 files have no folders of their own, so nothing below them is a part of them.
        inside = folder.name(file or "").removeprefix(above.location).replace(os.sep, "/").strip("/")
        if (found := format_if_readable(above, inside)) and found.open is not hdf5.open_files:
            return Found(above, found, inside)
        above = above.parent()
    return None


def _holds_episode_folders(folder: Source) -> bool:
    """Returns whether each subfolder is a take, as names that differ in nothing but their numbers suggest."""
    names = _folders_in(folder)
    return bool(names) and (len({re.sub("[0-9]+", "", name) for name in names}) == 1 or generic.is_zarr(folder))


def _folders_in(folder: Source) -> list[str]:
    return [entry.name for entry in folder.entries() if entry.is_folder]
