"""Finds the files that belong to an episode: those in its folder, and those that share its number or its name."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from ...errors import suppress_damage
from ...model.unused import UnusedFiles
from ...sources import Pinned
from ..generic.subsets import SPLIT, folders_above, sides_in
from .choosing import is_rival
from .containers import holds_numbers
from .descriptions import may_describe
from .episode import why_not_read
from .glance import Glance
from .matching import Group, Owner, tokens_of
from .members import Member, files_below, members_of
from .names import (
    DIGITS,
    EPISODE_NUMBER,
    file_kind,
    pattern_of,
    split_suffix,
)
from .tree import Series, Surveyor

OTHER_DATASET = "It is a dataset of its own. Open it by its path."
UNSEEN = "It lies too deep, or among too many folders, or may not be read."
NO_OWNER = "Neither its folder nor its name ties it to one episode."
UNCLEAR_OWNER = "It has the number of several episodes, and its path does not say whose it is."
OTHER_EPISODES = "It holds other episodes. Open it by its path."


class Companions:
    def __init__(
        self,
        surveyor: Surveyor,
        paths: Sequence[str],
        stores: Mapping[str, Sequence[int]],
        main: Glance,
        datasets: Collection[str] = (),
    ) -> None:
        """`paths` are the main files or the episodes' folders. `stores` has each store's episode numbers.

        Each of `datasets` is a file that is known to hold other episodes.
        """
        self._surveyor, self._paths, self._stores, self._main = surveyor, paths, stores, main
        self.files = surveyor.files
        self.shared: dict[Owner, dict[str, str]] = defaultdict(dict)
        """This maps each file or folder that shares an episode's number to its path within that episode."""
        self.descriptions: list[str] = []
        self.unused: list[UnusedFiles] = []
        self.rivals: list[Series] = []
        self._own = {} if paths[0].endswith("/") else self._own_folders()
        known = set(paths)
        tree = surveyor.tree_with_groups(lambda each: not _is_among(each, known) and self._mirrors_groups(each))
        every = [*(each.series for each in tree.folders), *tree.files]
        others = [each for each in every if not _is_among(each, known)]
        self._glances = {each.series: each.glance for each in tree.folders}
        others = [] if known == {"/"} else [each for each in map(self._outside_episodes, others) if each.names]
        self.rivals = [each for each in others if each.first in datasets or self._is_rival(each)]
        for series in others:
            if series not in self.rivals:
                self._assign(series)
        for reason, folders in (OTHER_DATASET, tree.datasets), (UNSEEN, tree.unseen):
            self.unused += [UnusedFiles(f"{folder}/", reason, (f"{folder}/",)) for folder in folders if folder]

    def members(self, files: Pinned, owner: Owner) -> list[Member]:
        path = owner[0]
        folder = path.rstrip("/") if path.endswith("/") else self._own.get(path)
        inner = {} if folder is None else files_below(files, folder)
        if folder and (sides := sides_in(posixpath.dirname(folder))) and owner in self.shared:
            inner = {file: "/".join([*sorted(sides), name]) for file, name in inner.items()}
        if folder is None:
            inner[path] = self._main_name(path)
        for other, name in self.shared.get(owner, {}).items():
            if other.endswith("/"):
                inner |= {file: f"{name}/{own}" for file, own in files_below(files, other.rstrip("/")).items()}
            else:
                inner[other] = name
        return members_of(inner, posixpath.basename(folder or ""))

    def has_file(self, path: str) -> bool:
        places = {path, *(f"{folder}/" for folder in folders_above(path))}
        is_shared = any(not places.isdisjoint(own) for own in self.shared.values())
        return is_shared or not places.isdisjoint(f"{folder}/" for folder in self._own.values())

    def leave_out(self, is_used: Callable[[str], bool]) -> None:
        """Takes files that are used in another way off the list of unused ones."""
        rest = (replace(each, paths=tuple(path for path in each.paths if not is_used(path))) for each in self.unused)
        self.unused = [each for each in rest if each.paths]

    def share_nothing(self) -> None:
        """Where the numbers of files count steps, no other file is an episode's because it has such a number."""
        self.unused += [UnusedFiles(path, NO_OWNER, (path,)) for own in self.shared.values() for path in own]
        self.shared.clear()

    def _main_name(self, path: str) -> str:
        *folders, name = path.split("/")
        stem, suffix = split_suffix(name)
        common = [each for each in folders if each in self._common_folders and not DIGITS.search(each)]
        own = pattern_of(EPISODE_NUMBER.sub("", stem)).replace("#", "") if self._has_one_pattern else ""
        return "/".join([*common[-1:], own + suffix])

    @cached_property
    def _has_one_pattern(self) -> bool:
        return len({pattern_of(posixpath.basename(path)) for path in self._paths}) == 1

    @cached_property
    def _common_folders(self) -> set[str]:
        folders = {posixpath.dirname(path) for path in self._paths}
        return {
            each for each in set.intersection(*(set(own.split("/")) for own in folders)) if not SPLIT.fullmatch(each)
        }

    def _own_folders(self) -> dict[str, str]:
        """A main file owns the folder that holds no other, unless it is named as one episode among others."""
        held = Counter(folder for path in self._paths for folder in folders_above(path))
        own = {}
        for path in self._paths:
            alone = [folder for folder in folders_above(path) if held[folder] == 1]
            if len(self._paths) == 1:
                alone = [
                    folder for folder in alone if any(each.sample == folder for each in self._surveyor.tree.folders)
                ]
            number = EPISODE_NUMBER.search(posixpath.basename(path))
            if number:
                alone = [each for each in alone if int(number[1]) in map(int, DIGITS.findall(posixpath.basename(each)))]
            if alone and path not in self._stores:
                numbered = [each for each in alone if DIGITS.search(posixpath.basename(each))]
                own[path] = (numbered or alone[::-1])[0]
        return own

    def _place_of(self, path: str) -> str:
        """Returns the episode's own folder, or else its main file."""
        return self._own.get(path) or path.rstrip("/")

    @cached_property
    def _episode_folders(self) -> set[str]:
        return {*self._own.values(), *(path.rstrip("/") for path in self._paths if path.endswith("/"))}

    @cached_property
    def _names_in_paths(self) -> tuple[set[str], set[str]]:
        """Returns the names of the folders above the episodes, and the episodes' own names."""
        places = [posixpath.split(self._place_of(path)) for path in self._paths]
        above = {name for folder in {folder for folder, _ in places} for name in folder.split("/")}
        return above, {split_suffix(name)[0] for _, name in places}

    def _mirrors_groups(self, series: Series) -> bool:
        """Returns whether these folders hold episodes again, as `videos/12/0/` does beside `data/12/0/`."""
        if self._stores:
            return False
        groups, episodes = self._names_in_paths
        shared = groups.intersection(series.names)
        if not shared or not episodes.isdisjoint(set(series.names) - shared):
            return False
        with suppress_damage():
            inner = self.files.entries(posixpath.join(series.folder, min(shared)))
            return any(split_suffix(name)[0] in episodes or (is_folder and name in groups) for name, is_folder in inner)
        return False

    def _outside_episodes(self, series: Series) -> Series:
        own = self._episode_folders
        is_inside = not own.isdisjoint(folders_above(series.first))
        names = (
            []
            if is_inside
            else [name for name, path in zip(series.names, series.paths, strict=True) if path not in own]
        )
        if len(names) == len(series.names):
            return series
        kept = Series(series.folder, series.pattern, names, series.is_folder)
        self._glances[kept] = self._glances.get(series, Glance())
        return kept

    def _is_rival(self, series: Series) -> bool:
        if series.is_folder:
            glance = self._glances.get(series, Glance())
        elif holds_numbers(series.member) and not self._surveyor.holds_steps(series):
            glance = self._surveyor.series_glance(series)
        else:
            return False
        return bool(glance.fields) and is_rival(self._main, self._paths[0], glance, series.first)

    @cached_property
    def _groups(self) -> list[Group]:
        groups = [Group(each.name) for each in self.rivals]
        groups += [Group(path, {(n,): (path, n) for n in own}, is_store=True) for path, own in self._stores.items()]
        alike = defaultdict[str, list[str]](list)
        for path in self._paths:
            if path not in self._stores:
                folder, name = posixpath.split(self._place_of(path))
                alike[posixpath.join(folder, pattern_of(name))].append(path)
        for name, paths in alike.items():
            places = {posixpath.basename(self._place_of(path)): path for path in paths}
            groups.append(Group.of(name, {split_suffix(place)[0]: path for place, path in places.items()}))
        return groups

    def _assign(self, series: Series) -> None:
        """Gives each file of a series to its episode. The groups whose paths are most like its own may claim it."""
        tokens, left = tokens_of(series.name), dict.fromkeys(series.names, NO_OWNER)
        is_numbered = "#" in series.pattern
        if is_numbered or self._has_names or not may_describe(series.first):
            scores = [len(group.tokens & tokens) for group in self._groups]
            most = max(scores)
            best = [group for group, score in zip(self._groups, scores, strict=True) if score == most]
            if not any(group.is_ours for group in best):  # It belongs to another subset or split.
                return self._note_rest(series, {} if most else left)
            claims = defaultdict[str, list[tuple[Owner, str]]](list)
            for group in best:
                for name, owner, inner in group.claims(series):
                    claims[name].append((owner, inner))
            has_rival = any(not group.is_ours and ("#" in group.name) == is_numbered for group in best)
            for name, own in claims.items():
                if own[1:] or (has_rival and is_numbered):
                    left[name] = UNCLEAR_OWNER
                else:
                    self.shared[own[0][0]][posixpath.join(series.folder, name) + "/" * series.is_folder] = own[0][1]
                    del left[name]
        return self._note_rest(series, left)

    @cached_property
    def _has_names(self) -> bool:
        return not self._paths[0].endswith("/") and "#" not in pattern_of(posixpath.basename(self._paths[0]))

    def _note_rest(self, series: Series, left: Mapping[str, str]) -> None:
        for reason in dict.fromkeys(left.values()):
            names = [name for name in left if left[name] == reason]
            rest = Series(series.folder, series.pattern, names, series.is_folder)
            if not series.is_folder and may_describe(rest.first) and len(names) == 1:
                self.descriptions.append(rest.first)
                continue
            if not series.is_folder and file_kind(rest.first) == "other":
                reason = why_not_read(split_suffix(rest.first)[1].lower())
            self.unused.append(
                UnusedFiles(rest.name, reason, tuple(path + "/" * rest.is_folder for path in rest.paths))
            )


def _is_among(series: Series, paths: set[str]) -> bool:
    end = "/" * series.is_folder
    return series.first + end in paths or posixpath.join(series.folder, series.names[-1]) + end in paths
