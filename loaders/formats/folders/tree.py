"""Surveys a folder for the places where episodes lie. Of many folders that are named alike, it looks into a few."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from ...errors import suppress_damage
from ...model.naming import PICTURE_WORDS, guess_role
from ...model.signals import Role
from ...sources import Pinned, Source, natural_order
from .. import hdf5, logs
from ..evaluations import VIDEO
from ..generic.subsets import DEVICE_WORDS, SPLIT, sides_in
from .containers import holds_numbers
from .glance import Glance, glance_at
from .members import ONE_A_STEP, Member, files_below, members_of
from .names import (
    DIGITS,
    EPISODE_NUMBER,
    SUFFIXES,
    counts_devices,
    file_kind,
    pattern_of,
    says_episode,
    says_step,
    words_of,
)
from .step_files import is_one_step

DEEPEST = 5
FOLDERS_SEARCHED, REMOTE_FOLDERS_SEARCHED = 2000, 200
ALL_ZEROS = str.maketrans("123456789", "0" * 9)
REMOTE_SIDE_BY_SIDE = 24
GROUP_WORDS = {"ckpt", "checkpoint", "epoch", "policy", "model", "seed", "task", "session", "success", "failure"}
MOST_UNLIKE = 64  # More folders than this side by side are taken for a series, whatever their names.
KIND_ORDER = (".parquet", ".arrow", *SUFFIXES["arrays"], *SUFFIXES["table"], ".txt", ".npy", ".json")


@dataclass(frozen=True, eq=False)
class Series:
    """The files, or the folders, in one folder whose names differ only in their numbers."""

    folder: str
    pattern: str
    names: list[str]
    is_folder: bool

    @property
    def paths(self) -> list[str]:
        prefix = f"{self.folder}/".lstrip("/")
        return [prefix + name for name in self.names]

    @property
    def first(self) -> str:
        return posixpath.join(self.folder, self.names[0])

    @property
    def name(self) -> str:
        return posixpath.join(self.folder, self.pattern if self.names[1:] else self.names[0]) + "/" * self.is_folder

    @cached_property
    def member(self) -> Member:
        """Returns the first file as a member. Its name leaves out numbered folders and splits."""
        folders = [each for each in self.folder.split("/") if not _names_a_group(each)]
        if VIDEO.search(self.first):  # Such videos in two folders are two rollouts, and never two cameras of one.
            folders = []
        return members_of({self.first: "/".join([*folders, self.pattern.replace("#", "")])})[0]


@dataclass(frozen=True, eq=False)
class EpisodeFolders:
    series: Series
    sample: str
    main: Member | None
    """This is the main file of the `sample`, and is None if that holds nothing to show."""
    glance: Glance


@dataclass
class Tree:
    folders: list[EpisodeFolders] = field(default_factory=list)
    files: list[Series] = field(default_factory=list)
    datasets: list[str] = field(default_factory=list)
    """These folders hold logs, or a dataset in a published format."""
    unseen: list[str] = field(default_factory=list)
    is_complete: bool = True
    """This is False if there were too many folders to look into. Ones that are too deep, or refused, do not count."""

    def add(self, other: Self) -> None:
        self.folders += other.folders
        self.files += other.files
        self.datasets += other.datasets
        self.unseen += other.unseen
        self.is_complete &= other.is_complete


def rank_of(path: str) -> int:
    return next((at for at, suffix in enumerate(KIND_ORDER) if path.lower().endswith(suffix)), len(KIND_ORDER))


class Surveyor:
    def __init__(self, files: Pinned, is_dataset: Callable[[Source], bool], *, are_all_groups: bool = False) -> None:
        self._are_all_groups = are_all_groups
        self.files, self._is_dataset = files, is_dataset
        self._folders_left = REMOTE_FOLDERS_SEARCHED if files.is_remote else FOLDERS_SEARCHED
        self._glances: dict[Member, Glance] = {}
        self._trees: dict[str, Tree] = {}

    @property
    def tree(self) -> Tree:
        return self._explored("")

    def tree_with_groups(self, is_group: Callable[[Series], bool]) -> Tree:
        """Returns the tree, in which the folders that `is_group` picks give way to what lies in them."""
        found, waiting = Tree(), [self.tree]
        while waiting:
            tree = waiting.pop(0)
            groups = [each for each in tree.folders if is_group(each.series)]
            found.add(replace(tree, folders=[each for each in tree.folders if each not in groups]))
            waiting += [self._whole(each.series.paths) for each in groups]
        return found

    def without_episode_folders(self) -> "Surveyor":
        """Returns a surveyor that takes no folder for an episode."""
        return Surveyor(self.files, self._is_dataset, are_all_groups=True)

    def glance(self, member: Member) -> Glance:
        if member not in self._glances:
            self._glances[member] = glance_at(self.files, member)
        return self._glances[member]

    def main_of(self, members: Sequence[Member]) -> Member | None:
        """Returns the data in which something moves, else other data, else a camera.

        Reviews are stored under the main file's name, so the order must stay: by kind, by depth, and then by size.
        """

        def order(member: Member) -> tuple[int, int, int]:
            info = None if sides_in(member.name) else self.files.stat(member.paths[0])
            return rank_of(member.paths[0]), member.paths[0].count("/"), -info.size if info else 0

        data = sorted(filter(holds_numbers, members), key=order)
        tables = [each for each in data if each.is_sequence or each.kind in ("table", "arrays", "text")]
        cameras = [each for each in members if each.is_camera]
        moving = next((each for each in data if self.glance(each).moves), None)
        return moving or next(
            (each for each in tables if self.glance(each).rows > 1 or self.glance(each).is_store),
            next(iter(cameras), None),
        )

    def holds_steps(self, series: Series) -> bool:
        if "#" not in series.pattern or not series.first.lower().endswith(ONE_A_STEP) or len(series.names) < 2:
            return False
        is_in_episode = any(map(says_episode, series.folder.split("/")))
        return not counts_devices(series.pattern) and is_one_step(self.files, series.first, is_in_episode=is_in_episode)

    def holds_episodes(self, series: Series) -> bool:
        """Returns whether each of these numbered files is a recording."""
        is_numbered = "#" in series.pattern and not counts_devices(series.pattern) and holds_numbers(series.member)
        if not is_numbered or (len(series.names) == 1 and not _is_other_episode(series)):
            return False
        return not self.holds_steps(series) and self.series_glance(series).moves

    def series_glance(self, series: Series) -> Glance:
        """A broken first file does not decide for the others."""
        for name in _samples(series.names):
            member = Series(series.folder, series.pattern, [name], is_folder=False).member
            if (glance := self.glance(member)).fields:
                return glance
        return Glance()

    def _explored(self, folder: str) -> Tree:
        if folder not in self._trees:
            self._folders_left -= 1
            is_beyond = self._folders_left < 0 or folder.count("/") >= DEEPEST
            self._trees[folder] = (
                Tree(unseen=[folder], is_complete=self._folders_left >= 0) if is_beyond else self._explore(folder)
            )
        return self._trees[folder]

    def _explore(self, folder: str) -> Tree:
        found = None
        with suppress_damage():
            found = series_in(self.files, folder)
        if found is None:
            return Tree(unseen=[folder])
        has_logs = any(each.pattern.lower().endswith(logs.SUFFIXES) for each in found)
        if folder and (has_logs or self._is_dataset(self.files.child(folder))):
            return Tree(datasets=[folder])
        tree, named = Tree(files=[each for each in found if not each.is_folder], datasets=[folder] * has_logs), []
        for series in (each for each in found if each.is_folder):
            if "#" not in series.pattern or counts_devices(series.pattern):
                named += series.paths
            elif says_step(series.pattern) and says_episode(folder) and not self._is_group(series.first):
                tree.files.append(series)
            else:
                tree.add(self._numbered(series))
        tree.add(self._named(folder, named, tree.folders))
        return tree

    def _are_too_many(self, folders: Sequence[str]) -> bool:
        return self.files.is_remote and len(folders) > REMOTE_SIDE_BY_SIDE

    def _whole(self, folders: Sequence[str]) -> Tree:
        """Returns what lies in folders that are no episodes."""
        if self._are_too_many(folders):
            return Tree(unseen=list(folders), is_complete=False)
        tree = Tree()
        for folder, inner in zip(folders, self.files.each(self._explored, folders), strict=True):
            is_published = any(
                each.first.lower().endswith(hdf5.SUFFIXES) for each in inner.files if each.folder == folder
            )
            tree.add(Tree(datasets=[folder]) if is_published and hdf5.recognises(self.files.child(folder)) else inner)
        return tree

    def _numbered(self, series: Series) -> Tree:
        samples = [posixpath.join(series.folder, name) for name in _samples(series.names)]
        if any(self.files.each(self._is_group, samples)):
            return self._whole(series.paths)
        found = []
        for sample in samples:
            found.append(self._episode_folders(series, sample))
            if found[-1].glance.moves:
                break
        best = max(
            found,
            key=lambda each: (
                each.glance.moves,
                bool(each.glance.fields) or each.glance.is_store,
                each.main is not None,
            ),
        )
        return self._whole(series.paths) if best.glance.is_store or self._are_all_groups else Tree([best])

    def _episode_folders(self, series: Series, sample: str) -> EpisodeFolders:
        main = None
        with suppress_damage():
            main = self.main_of(members_of(files_below(self.files, sample), posixpath.basename(sample)))
        return EpisodeFolders(series, sample, main, self.glance(main) if main and not main.is_camera else Glance())

    def _is_group(self, folder: str) -> bool:
        """Returns whether the folder holds episodes, rather than being one."""
        inner = self._explored(folder)
        if inner.datasets or any(each.glance.moves for each in inner.folders):
            return True
        others = [each.series for each in inner.folders if each.main]
        others += [each for each in inner.files if file_kind(each.pattern) == "video"]
        return any(map(self.holds_episodes, inner.files)) or any(map(_is_other_episode, others))

    def _named(self, parent: str, folders: Sequence[str], numbered: Iterable[EpisodeFolders]) -> Tree:
        """Folders without numbers are episodes if they hold the same files, with the same fields."""
        if self._are_too_many(folders):
            return Tree(unseen=list(folders), is_complete=False)
        self.files.each(self._explored, folders)
        alike = defaultdict[str, list[str]](list)
        for folder in folders:
            if not _names_a_part(posixpath.basename(folder)):
                data = (each for each in self._explored(folder).files if holds_numbers(each.member))
                for name in {pattern_of(each.first.removeprefix(folder)) for each in data}:
                    alike[name].append(folder)
        known = {each.glance.fields for each in numbered if each.glance.moves and each.series.folder == parent}
        chosen = dict.fromkeys(path for own in alike.values() if len(own) > 1 or known for path in own)
        by_fields = defaultdict[frozenset[str], list[EpisodeFolders]](list)
        for folder in chosen:
            if not (self._are_all_groups or self._is_group(folder) or self._whole([folder]).datasets):
                name = posixpath.basename(folder)
                found = self._episode_folders(Series(parent, name, [name], is_folder=True), folder)
                by_fields[found.glance.fields] += [found] if found.glance.moves and not found.glance.is_store else []
        episodes = [each for fields, own in by_fields.items() if len(own) > 1 or fields in known for each in own]
        taken = {each.sample for each in episodes}
        tree = self._whole([folder for folder in folders if folder not in taken])
        tree.folders += episodes
        return tree


def series_in(files: Source, folder: str) -> list[Series]:
    """A Zarr store counts as a file."""
    alike = defaultdict[tuple[str, bool], list[str]](list)
    entries, same_digits = files.entries(folder), defaultdict[tuple[str, bool, str], list[str]](list)
    # Names that differ in no more than the values of their digits have one pattern, which is slow to work out.
    masks = "\0".join(name for name, _ in entries).translate(ALL_ZEROS).split("\0")
    for mask, (name, is_folder) in zip(masks, entries, strict=False):
        same_digits[mask, is_folder, "" if is_folder else name[-3:]].append(name)
    for (_, is_folder, _), names in same_digits.items():
        alike[pattern_of(names[0]), is_folder and not names[0].lower().endswith(".zarr")] += names
    folders = [key for key in alike if key[1]]
    if len(folders) > MOST_UNLIKE:
        alike["#", True] = [name for key in folders for name in alike.pop(key)]
    return [
        Series(folder, pattern, _in_order(pattern, names), is_folder) for (pattern, is_folder), names in alike.items()
    ]


def _in_order(pattern: str, names: list[str]) -> list[str]:
    before, _, after = pattern.partition("#")
    with suppress(ValueError):  # Most have one number, and sorting by it is several times as fast.
        return sorted(names, key=lambda name: int(name[len(before) : len(name) - len(after)]))
    return sorted(names, key=natural_order)


def _samples(names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([names[0], names[len(names) // 2], names[-1]]))


def _is_other_episode(series: Series) -> bool:
    """Returns whether the first is named as an episode, and not as the one whose folder it lies in."""

    def episodes_in(path: str) -> set[tuple[str, int]]:
        return {(found[0][:2].lower(), int(found[1])) for found in EPISODE_NUMBER.finditer(path)}

    own = episodes_in(series.names[0])
    numbers = {int(number) for number in DIGITS.findall(posixpath.basename(series.folder))}
    is_bare = not words_of(posixpath.basename(series.folder)) and any(number in numbers for _, number in own)
    return bool(own) and not own & episodes_in(series.folder) and not (is_bare and len(series.names) == 1)


def _names_a_group(name: str) -> bool:
    return bool(DIGITS.search(name) or SPLIT.fullmatch(name) or words_of(name) & GROUP_WORDS)


def _names_a_part(name: str) -> bool:
    is_role = guess_role(name, "float", 2) is not Role.OTHER and len(words_of(name)) < 3
    return is_role or bool(sides_in(name) or SPLIT.fullmatch(name) or words_of(name) & (DEVICE_WORDS | PICTURE_WORDS))
