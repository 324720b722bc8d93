"""Decides which files of a folder are one dataset: those whose names differ only in their numbers."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from ...errors import DatasetError, UnavailableError
from ...model.dataset import Dataset
from ...sources import Source, natural_order
from ..choice import Choice, choose

NUMBERS = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9]+")
SPLIT = re.compile(r"(?<![a-z])(train|test|val|valid|validation|eval)(?![a-z])", re.IGNORECASE)
MOST_COMPARED = 24
DEPTH = 2


def files_in(
    source: Source, is_wanted: Callable[[str], bool], is_file: Callable[[str], bool] = lambda _: False
) -> list[str]:
    """In the folder, else in those below it. `is_file` tells folders that count as files, such as Zarr stores."""
    level = [""]
    for _ in range(DEPTH + 1):
        listed = zip(level, source.each(lambda folder: source.entries(folder.rstrip("/")), level), strict=True)
        entries = [(folder + entry.name, entry.is_folder) for folder, own in listed for entry in own]
        if found := [path for path, is_folder in entries if (is_file(path) if is_folder else is_wanted(path))]:
            return sorted(found, key=natural_order)
        level = [f"{path}/" for path, is_folder in entries if is_folder]
    return []


@dataclass(frozen=True)
class Family:
    name: str
    paths: list[str]
    others: list[str]
    """The names of all in its folder; empty if it was asked for by its file."""

    def name_as_subset(self, dataset: Dataset) -> Dataset:
        if len(self.others) > 1:
            dataset.subsets, dataset.subset = self.others, self.name
        elif self.paths == [self.name] != [""]:
            dataset.location = dataset.files.name(self.name)
            dataset.is_one_file = dataset.files.exists(self.name)
        return dataset


def choose_family(
    source: Source, choice: Choice, find: Callable[[Source], list[str]], fields_of: Callable[[str], Hashable]
) -> Family:
    """Files with unlike names still belong together if they have the same fields. The largest family is the default."""
    choose(source.location, "split", choice.split, [])
    if choice.inside:
        choose(source.location, "subset", choice.subset, [])
        return Family(choice.inside, [choice.inside], [])
    by_pattern = defaultdict[str, list[str]](list)
    for path in find(source):
        by_pattern[NUMBERS.sub("#", path)].append(path)
    families = dict(by_pattern) if len(by_pattern) == 1 else _merged(by_pattern, fields_of)

    def size(name: str) -> tuple[int, int]:
        first = source.stat(families[name][0]) if families[name][0] else None
        return len(families[name]), first.size if first else 0

    names = sorted(families, key=natural_order)
    chosen = choose(source.location, "subset", choice.subset, names, max(names, key=size)) or ""
    return Family(chosen, families[chosen], names)


def _merged(by_pattern: dict[str, list[str]], fields_of: Callable[[str], Hashable]) -> dict[str, list[str]]:
    def kind(pattern: str) -> Hashable:
        if len(by_pattern) > MOST_COMPARED:
            return pattern.rpartition(".")[2]
        try:
            return pattern if SPLIT.search(pattern) else fields_of(by_pattern[pattern][0])
        except UnavailableError:
            raise
        except DatasetError:
            return pattern

    alike = defaultdict[Hashable, list[str]](list)
    for pattern in by_pattern:
        alike[kind(pattern)].append(pattern)
    families = {}
    for patterns in sorted(alike.values(), key=len, reverse=True):
        name = f"*.{patterns[0].rpartition('.')[2]}" if patterns[1:] else patterns[0]
        paths = (path for pattern in patterns for path in by_pattern[pattern])
        families[patterns[0] if name in families else name] = sorted(paths, key=natural_order)
    return families
