"""Tells the layouts apart, and decides which files of a folder make one dataset."""

from __future__ import annotations

from itertools import takewhile

from ..choice import Choice, choose
from ..errors import DatasetError
from ..model import Dataset
from ..sources import Pinned, Source, natural_order
from . import nodes
from .aloha import EPISODE_FILE, AlohaDataset
from .d4rl import D4rlDataset
from .file import SUFFIXES, HdfFile
from .robomimic import DEMO, RobomimicDataset

MARKS = ("episode_0.hdf5",)
FILES_TRIED = 3
MOST_GUESSED = 10_000
KNOWN = "ALOHA (action, observations/), robomimic or LIBERO (data/demo_0/), D4RL (actions, terminals), and Minari"

Layout = type[AlohaDataset | RobomimicDataset | D4rlDataset]


def _files(source: Source) -> list[str]:
    names = [entry.name for entry in source.entries() if not entry.is_folder and entry.name.lower().endswith(SUFFIXES)]
    if not names and not source.can_list:
        names = list(takewhile(source.exists, (f"episode_{n}.hdf5" for n in range(MOST_GUESSED))))
    return sorted(names, key=natural_order)


def has_files(source: Source) -> bool:
    return bool(_files(source))


def recognises(source: Source) -> bool:
    """Not for any HDF5 file, since model weights beside a folder of datasets would hide those."""
    names = _files(source)
    return any(map(EPISODE_FILE.fullmatch, names)) or not isinstance(_first_known(source, names), DatasetError)


def _layout(file: HdfFile) -> Layout | None:
    top = set(file.names_in())
    if {"action", "observations"} <= top:
        return AlohaDataset
    if {"actions", "terminals"} <= top:
        return D4rlDataset
    return RobomimicDataset if "data" in top and any(map(DEMO.fullmatch, file.names_in("data"))) else None


def _first_known(source: Source, names: list[str]) -> tuple[str, Layout] | DatasetError:
    errors = []
    for name in dict.fromkeys([*names[:FILES_TRIED], *names[-1:]]):
        try:
            file = HdfFile(source, name)
            if layout := _layout(file):
                return name, layout
            cause = f"this HDF5 file is in no known layout; at the top it holds {file.look(nodes.outline) or 'nothing'}"
            errors.append(DatasetError(file.name, cause, f"These can be read: {KNOWN}."))
        except DatasetError as error:
            errors.append(error)
    return errors[0] if errors else DatasetError(source.location, "no HDF5 file is here")


def _is_one_of_many(source: Source, name: str) -> bool:
    """Whether the file is an ALOHA episode among its fellows. A broken one is taken at its name."""
    if not (EPISODE_FILE.fullmatch(name) and source.can_list):
        return False
    known = _first_known(source, [name])
    return isinstance(known, DatasetError) or known[1] is AlohaDataset


def open_files(source: Source, choice: Choice) -> Dataset:
    """ALOHA's files are the episodes of one dataset. Any other file is a dataset, and several are subsets."""
    files = Pinned(source)
    named = choice.inside if choice.inside.lower().endswith(SUFFIXES) else None
    is_alone = named is not None and not _is_one_of_many(source, named)
    names = [named] if named and is_alone else _files(files)
    if episodes := [name for name in names if EPISODE_FILE.fullmatch(name)]:
        names = episodes if choice.subset is None else names
    stems = {name.rpartition(".")[0]: name for name in names}
    wanted = [stems[choose(source.location, "subset", choice.subset, list(stems)) or ""]] if choice.subset else names
    if isinstance(known := _first_known(source, wanted), DatasetError):
        raise known
    name, layout = known
    if layout is AlohaDataset:
        choose(source.location, "split", choice.split, [])
        dataset: Dataset = AlohaDataset(files, wanted, name)
        is_alone = is_alone or choice.subset is not None
    else:
        make = RobomimicDataset if layout is RobomimicDataset else D4rlDataset
        dataset = make(files, name, choice.split)
        dataset.subsets, is_alone = list(stems), len(names) == 1
    if is_alone or layout is not AlohaDataset:
        dataset.subset = name.rpartition(".")[0]
    if is_alone:  # by its folder, a link would lead to whichever file comes first one day
        dataset.location, dataset.is_one_file = files.name(name), True
        dataset.subsets = []
    return dataset
