"""Tells the layouts apart, and decides which files of a folder make one dataset."""

import re
from collections import Counter
from itertools import takewhile

from ...errors import DatasetError, UnknownChoiceError
from ...model.dataset import Dataset
from ...readers.hdf5.file import SUFFIXES, HdfFile
from ...sources import Pinned, Source, natural_order
from ..choice import Choice, choose
from .aloha import EPISODE_FILE, AlohaDataset
from .d4rl import D4rlDataset
from .robomimic import DEMO, RobomimicDataset

MARKS = ("episode_0.hdf5",)
EPISODES = "episode files"
"""This names the subset of ALOHA's files, where there are others beside them."""
FILES_TRIED = 3
MOST_TOLD_APART = 200
MOST_GUESSED = 10_000
BOUNDARIES = re.compile(r"(episode|traj|trajectory)_?(ends?|starts?|lengths?|ids?|index|idx)", re.IGNORECASE)

Layout = type[AlohaDataset | RobomimicDataset | D4rlDataset]


class OtherLayoutError(DatasetError):
    """The files are to be read as plain arrays."""


def hdf5_files(source: Source) -> list[str]:
    names = [entry.name for entry in source.entries() if not entry.is_folder and entry.name.lower().endswith(SUFFIXES)]
    if not names and not source.can_list:
        names = list(takewhile(source.exists, (f"episode_{n}.hdf5" for n in range(MOST_GUESSED))))
    return sorted(names, key=natural_order)


def recognises(source: Source) -> bool:
    """Only a known layout counts, since model weights beside a folder of datasets would otherwise hide those."""
    names = hdf5_files(source)
    return any(map(EPISODE_FILE.fullmatch, names)) or not isinstance(_first_known(source, names), DatasetError)


def datasets_in(source: Source) -> list[str]:
    """Returns the files that are each a dataset. ALOHA's are not, since its links name only the folder."""
    names = hdf5_files(source)
    known = _first_known(source, [name for name in names if EPISODE_FILE.fullmatch(name)] or names)
    return [] if isinstance(known, DatasetError) or known[1] is AlohaDataset else names


def _layout(file: HdfFile) -> Layout | None:
    top = set(file.names_in())
    if {"action", "observations"} <= top:
        return None if any(map(BOUNDARIES.fullmatch, top)) and not EPISODE_FILE.fullmatch(file.path) else AlohaDataset
    if {"actions", "terminals"} <= top:
        return D4rlDataset
    return RobomimicDataset if "data" in top and any(map(DEMO.fullmatch, file.names_in("data"))) else None


def _first_known(source: Source, names: list[str]) -> tuple[str, Layout] | DatasetError:
    errors: list[DatasetError] = []
    for name in dict.fromkeys([*names[:FILES_TRIED], *names[-1:]]):
        try:
            file = HdfFile(source, name)
            if layout := _layout(file):
                return name, layout
            errors.insert(0, OtherLayoutError(file.name, "this HDF5 file is in no published layout"))
        except DatasetError as error:
            errors.append(error)
    return errors[0] if errors else DatasetError(source.location, "no HDF5 file is here")


def _is_one_of_many(source: Source, name: str) -> bool:
    """Returns whether the file is one ALOHA episode of a folder. A broken file is judged by its name."""
    if not (EPISODE_FILE.fullmatch(name) and source.can_list):
        return False
    known = _first_known(source, [name])
    return isinstance(known, DatasetError) or known[1] is AlohaDataset


def open_files(source: Source, choice: Choice) -> Dataset:
    """ALOHA's files are the episodes of one dataset. Any other file is a dataset, and several are subsets."""
    files = Pinned(source)
    named = choice.inside if choice.inside.lower().endswith(SUFFIXES) else None
    names = [named] if named and not _is_one_of_many(source, named) else hdf5_files(files)
    numbered = [name for name in names if EPISODE_FILE.fullmatch(name)]
    by_subset = _subset_names(names)
    wanted = numbered or names
    if choice.subset not in (None, EPISODES):
        # Two files that differ only in their suffix once shared a name, which meant the later one.
        by_any_name = {_stem(name): name for name in names} | {name: name for name in names}
        if choice.subset not in by_any_name:
            if isinstance(other := _first_known(source, wanted), OtherLayoutError):  # plain files name their own
                raise other
            raise UnknownChoiceError(source.location, "subset", choice.subset, list(by_subset))
        wanted = [by_any_name[choice.subset]]
    if isinstance(known := _first_known(source, wanted), DatasetError):
        raise known
    name, layout = known
    if choice.layout.episodes and layout is not RobomimicDataset:
        raise OtherLayoutError(files.name(name), "the layout says where its episodes begin")
    if layout is AlohaDataset:
        choose(source.location, "split", choice.split, [])
        if choice.subset in (None, EPISODES) and (numbered or names != [named]):
            return _open_episode_files(files, wanted, name, by_subset)
        dataset: Dataset = AlohaDataset(files, [name], name)
    else:
        dataset = (RobomimicDataset if layout is RobomimicDataset else D4rlDataset)(files, name, choice.split)
    dataset.subset = next(subset for subset, file in by_subset.items() if file == name)
    dataset.reviews_subset = _stem(name)
    if len(names) == 1 or layout is AlohaDataset:  # by its folder, a link would lead to whichever file comes first
        dataset.location, dataset.is_one_file = files.name(name), True
    elif numbered and _is_one_of_many(source, numbered[0]):
        others = [subset for subset, file in by_subset.items() if not EPISODE_FILE.fullmatch(file)]
        dataset.subsets = [EPISODES, *others]
    else:
        dataset.subsets = list(by_subset)
    return dataset


def _open_episode_files(files: Pinned, paths: list[str], readable: str, by_subset: dict[str, str]) -> Dataset:
    """The folder's files of other layouts become further subsets."""
    foreign = set(by_subset.values()) - set(paths)
    if not EPISODE_FILE.fullmatch(readable) and len(paths) <= (FILES_TRIED if files.is_remote else MOST_TOLD_APART):
        known = (_first_known(Pinned(files), [path]) for path in paths)
        foreign = {found[0] for found in known if isinstance(found, tuple) and found[1] is not AlohaDataset}
    dataset = AlohaDataset(files, paths, readable, foreign)
    if foreign:
        dataset.subset, dataset.reviews_subset = EPISODES, ""
        dataset.subsets = [EPISODES, *(subset for subset, file in by_subset.items() if file in foreign)]
    return dataset


def _stem(name: str) -> str:
    return name.rpartition(".")[0]


def _subset_names(names: list[str]) -> dict[str, str]:
    """Names each file by its stem, or by its whole name where that is needed to tell it from another."""
    stems = Counter(map(_stem, names))
    return {_stem(name) if stems[_stem(name)] == 1 else name: name for name in names}
