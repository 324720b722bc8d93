"""Which files hold each subset and split: by the dataset card, by `save_to_disk`'s state files, or by their names."""

import glob
import re
from collections import defaultdict
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from ...errors import DatasetError, ReadWarning
from ...readers.json_files import REPAIR, as_object, read_object
from ...readers.tables.opening import TEXT_SUFFIXES
from ...sources import Source, natural_order
from . import card

STATE, DATASET_DICT, INFOS = "state.json", "dataset_dict.json", "dataset_infos.json"
MARKS = STATE, DATASET_DICT, INFOS, card.CARD
SUFFIXES = (".parquet", ".arrow")
USUAL_SPLIT = re.compile(r"(partial-)?(train|test|validation|valid|val|dev|eval)", re.IGNORECASE)
SPLIT_IN_NAME = re.compile(r"(\w+)-[0-9]{5}-of-[0-9]{5}|(train|test|validation|valid|val|dev|eval)(?![a-z])")
NUMBERED = re.compile(r"(^|[-_.])[0-9]+[-_.]")
FOLDER_DEPTH = 2
MOST_SHARDS_GUESSED, GUESSED_AT_ONCE = 128, 8

Files = dict[str, list[str]]
"""Maps a split to its files. A table with no splits has the one split ""."""


@dataclass
class Layout:
    """A dataset with no subsets has the one subset ""."""

    source: Source
    found: dict[str, Files] = field(default_factory=dict)
    declared: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """The card gives these patterns. They are matched only for the subset that is opened."""
    default: str | None = None
    warnings: list[ReadWarning] = field(default_factory=list)

    @property
    def subsets(self) -> list[str]:
        return list(self.declared or self.found)

    @property
    def has_own_order(self) -> bool:
        return bool(self.declared) or self.source.exists(INFOS)

    def holds(self, subset: str, inside: str) -> bool:
        """Returns whether the subset has a file at or under `inside`. Lists no folder that could not hold one."""
        patterns = [pattern for listed in self.declared.get(subset, {}).values() for pattern in listed]
        fixed = [re.split(r"[*?[]", pattern.removeprefix("./"))[0] for pattern in patterns]
        if fixed and not any(start.startswith(inside) or inside.startswith(start) for start in fixed):
            return False
        return bool(splits_holding(self.files(subset), inside))

    def files(self, subset: str) -> Files:
        """Leaves out the splits that have no file here, since people often download only a part of a repository."""
        if not self.declared:
            return self.found[subset]
        files: Files = defaultdict(list)
        for split, patterns in (self.declared[subset] or {"": [f"{subset}/**"]}).items():
            paths = [path for pattern in patterns for path in card.matching_files(self.source, pattern)]
            suffixes = SUFFIXES if any(path.endswith(SUFFIXES) for path in paths) else (*TEXT_SUFFIXES, ".json")
            for path in dict.fromkeys(path for path in paths if path.endswith(suffixes)):
                files[split or _place(path)[1]].append(path)
        return dict(files)

    def guess_files(self, subset: str) -> Files:
        """Guesses each split's first shard by the names that `datasets` gives, where folders cannot be listed."""
        files: Files = {}
        for split, patterns in {} if self.source.can_list else self.declared.get(subset, {}).items():
            names = [name for pattern in patterns for name in _first_shards(pattern, split)]
            for start in range(0, len(names), GUESSED_AT_ONCE):
                guesses = names[start : start + GUESSED_AT_ONCE]
                self.source.look_up(guesses)
                if found := next(filter(self.source.exists, guesses), None):
                    files[split] = [found]
                    break
        return files


def _first_shards(pattern: str, split: str) -> list[str]:
    folder, _, name = pattern.removeprefix("./").rpartition("/")
    stem = name.partition("*")[0].rstrip("-") or split
    if "*" not in name or not stem or glob.has_magic(folder + stem):
        return []
    names = (f"{stem}-00000-of-{count:05d}.parquet" for count in range(1, MOST_SHARDS_GUESSED + 1))
    return [f"{folder}/{guess}".lstrip("/") for guess in names if fnmatchcase(guess, name)]


def splits_holding(files: Files, inside: str) -> list[str]:
    return [split for split, paths in files.items() if any(f"{path}/".startswith(f"{inside}/") for path in paths)]


def has_layout(source: Source) -> bool:
    if _is_saved(source) or source.exists(INFOS) or card.declares_data(source):
        return True
    folders = [entry.name for entry in source.entries() if entry.is_folder]  # such as one saved folder for each game
    return bool(folders) and all(_is_saved(source.child(name)) for name in folders)


def _is_saved(source: Source) -> bool:
    return source.exists(DATASET_DICT) or (source.exists(STATE) and source.exists("dataset_info.json"))


def table_files(source: Source, suffixes: tuple[str, ...] = SUFFIXES) -> list[str]:
    found = [path for path in source.files_under("", "", FOLDER_DEPTH) if path.endswith(suffixes)]
    if source.can_list:
        return found
    splits = read_object(source, DATASET_DICT).get("splits") if source.exists(DATASET_DICT) else None
    folders = ["", *map(str, splits if isinstance(splits, list) else ())]
    return found + [path for folder in folders for path in _saved_files(source, folder, [])]


def read_layout(source: Source) -> Layout:
    layout = Layout(source)
    try:
        layout.declared, layout.default = card.read_configs(source)
    except DatasetError as error:
        layout.warnings.append(ReadWarning(f"{error} The folders are used instead."))
    if any(map(layout.files, layout.declared)):
        return layout
    layout.declared = {}
    by_folder = defaultdict(list)
    for path in table_files(source) or table_files(source, TEXT_SUFFIXES):
        by_folder[path.rpartition("/")[0]].append(path)
    for folder, paths in by_folder.items():
        for path in _saved_files(source, folder, layout.warnings) or sorted(paths, key=natural_order):
            subset, split = _place(path)
            layout.found.setdefault(subset, {}).setdefault(split, []).append(path)
    _follow_infos(layout)
    return layout


def _saved_files(source: Source, folder: str, warnings: list[ReadWarning]) -> list[str]:
    """A saved folder also collects the cache files of `map` and `filter`, which are no part of it."""
    prefix = f"{folder}/".lstrip("/")
    if not source.exists(prefix + STATE):
        return []
    try:
        listed = read_object(source, prefix + STATE).get("_data_files")
        names = [as_object(entry).get("filename") for entry in listed] if isinstance(listed, list) else []
        if not names or not all(isinstance(name, str) and name.endswith(SUFFIXES) for name in names):
            raise DatasetError(source.name(prefix + STATE), "its _data_files do not list the table's files", REPAIR)
    except DatasetError as error:
        warnings.append(ReadWarning(f"{error} The files named data-* are used instead."))
        return card.matching_files(source, f"{prefix}data-*.arrow")
    return [f"{prefix}{name}" for name in names]


def _place(path: str) -> tuple[str, str]:
    """Returns the subset and split that a file's folders and name imply."""
    *folders, name = path.split("/")
    match = SPLIT_IN_NAME.match(name)
    split = (match[1] or match[2]) if match and match[1] != "data" else ""
    if folders and USUAL_SPLIT.fullmatch(folders[-1]):
        split = folders.pop()
    elif not match and not NUMBERED.search(name):  # pong.parquet and qbert.parquet are two tables, not two shards
        folders.append(name.rpartition(".")[0])
    return "/".join(folder for folder in folders if folder != "data"), split


def _follow_infos(layout: Layout) -> None:
    """dataset_infos.json names no files, but it gives the subsets' order, and those that are missing here."""
    if not layout.source.exists(INFOS):
        return
    try:
        named = list(read_object(layout.source, INFOS))
    except DatasetError as error:
        layout.warnings.append(ReadWarning(f"{error} The folders are used instead."))
        return
    if list(layout.found) == [""] and len(named) == 1 and "--" not in named[0]:
        layout.found = {named[0]: layout.found[""]}
    elif set(named) & set(layout.found):
        layout.found = {name: layout.found.get(name, {}) for name in dict.fromkeys([*named, *layout.found])}
