"""Describes the recordings that a dataset holds now, so that reviews can be matched to them."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from ...analysis.scan import ScanResults
from ...loaders.errors import UnavailableError
from ...loaders.model import Dataset
from . import pictures

MOST_COMPARED = {"local": 200, "remote": 24}
"""If more episodes than this have the same signals, they are told apart only by their order."""


class Place(NamedTuple):
    """An episode's position among identical ones. Edits keep the order, so it holds while their count does."""

    rank: int
    of: int


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """Identifies a recording, as it was seen at one revision of its dataset."""

    episode: int
    revision: str
    """The Hub commit, or a stamp of the metadata files."""
    listing: str = ""
    """See `Catalogue.listing`."""
    content: int = 0
    """The episode's digest; zero if it had not been read."""
    length: int | None = None
    pictures: str = ""
    """The hash of its pictures is only taken where the signals do not tell it from all others."""
    places: tuple[Place, ...] = ()
    """It has a place in each of the groups that `Catalogue.twins` returns."""

    @property
    def episodes_then(self) -> int | None:
        return int(self.listing.partition("-")[0]) if self.listing else None


class _Index(NamedTuple):
    version: int
    read: int
    by_content: dict[int, list[int]]


class Catalogue:
    def __init__(self, dataset: Dataset, measured: ScanResults, read: Callable[[int], None]) -> None:
        """`read` measures the episode at a position, unless that has been done."""
        self.dataset, self.measured, self._read = dataset, measured, read
        self.revision = dataset.revision or f"files-{dataset.files.lasting_fingerprint()[:16]}"
        self.is_part = bool(dataset.splits_are_optional and dataset.split)
        """Whether it shows only some of the episodes that share its reviews."""
        self._pictures: dict[int, str] = {}
        self._listings: dict[int, str] = {}
        self._indexed = _Index(-1, 0, {})
        self._lock = threading.Lock()

    @property
    def read_count(self) -> int:
        return self._index().read

    @property
    def is_all_read(self) -> bool:
        return self.read_count == len(self.dataset)

    def read(self, episode: int) -> None:
        self._read(self.dataset.position_of(episode))

    def is_read(self, episode: int) -> bool:
        return bool(self.measured.is_read[self.dataset.position_of(episode)])

    def content(self, episode: int) -> int:
        return int(self.measured.digests[self.dataset.position_of(episode)])

    def moves(self, episode: int) -> bool:
        """Whether its signals vary so much that no other recording would have them by chance."""
        return bool(self.measured.moves[self.dataset.position_of(episode)])

    def length(self, episode: int) -> int | None:
        position = self.dataset.position_of(episode)
        if self.measured.is_read[position]:
            return int(self.measured.lengths[position])
        return self._listed_lengths[position] if self._listed_lengths else None

    def true_length(self, episode: int) -> int:
        """Reads the episode if nothing lists its length."""
        if self.length(episode) is None:
            self.read(episode)
        return self.length(episode) or 0

    def with_content(self, content: int) -> list[int]:
        """Returns, in order, the episodes that have been read and have that digest."""
        return self._index().by_content.get(content, [])

    def _index(self) -> _Index:
        with self._lock:
            if self._indexed.version != (version := self.measured.version):
                read, groups = self.measured.is_read.nonzero()[0], defaultdict(list)
                for position, digest in zip(read.tolist(), self.measured.digests[read].tolist(), strict=True):
                    groups[digest].append(self.dataset.episode_ids[position])
                self._indexed = _Index(version, len(read), dict(groups))
            return self._indexed

    def pictures(self, episode: int) -> str:
        if episode not in self._pictures:
            self._pictures[episode] = pictures.picture_hash(self.dataset.try_read(self.dataset.position_of(episode))[0])
        return self._pictures[episode]

    def twins(self, content: int, picture_hash: str) -> list[list[int]]:
        """Returns the episodes with that digest and, given a hash, those of them with the same and similar pictures."""
        group = self.with_content(content)
        if not picture_hash:
            return [group]
        same = [episode for episode in group if self.pictures(episode) == picture_hash]
        similar = [episode for episode in group if pictures.look_alike(self.pictures(episode), picture_hash)]
        return [group, same, similar]

    def fingerprint(self, episode: int) -> Fingerprint:
        """Returns as much as is known without reading further episodes."""
        content = self.content(episode)
        seen = Fingerprint(episode, self.revision, self.listing, content, self.length(episode))
        if not content:
            return seen
        count = len(self.with_content(content))
        has_twins, most = count > 1, MOST_COMPARED["remote" if self.dataset.files.is_remote else "local"]
        try:
            picture_hash = self.pictures(episode) if (has_twins or not self.moves(episode)) and count <= most else ""
            groups = self.twins(content, picture_hash) if has_twins or (self.is_all_read and not self.is_part) else []
        except UnavailableError:  # A review must not fail because frames did not arrive.
            return seen
        places = tuple(Place(group.index(episode), len(group)) for group in groups)
        return replace(seen, pictures=picture_hash, places=places)

    @property
    def listing(self) -> str:
        """Returns the count of episodes, and a hash of their numbers and their listed lengths and tasks."""
        return self._listing_of(len(self.dataset))

    def has_only_grown(self, seen: Fingerprint) -> bool:
        """Whether the metadata shows that the episode has not moved."""
        count = seen.episodes_then
        if not count or count > len(self.dataset) or self._listing_of(count) != seen.listing:
            return False
        if not (self._listed_lengths and self.dataset.has_episode(seen.episode)):
            return False
        # If the last episodes are of one length, deleting one of them and adding another leaves the listing as it was.
        first_alike = self._run_starts[count - 1]
        is_alone = first_alike == count - 1 and first_alike not in self._run_starts[count : count + 1]
        return is_alone or self.dataset.position_of(seen.episode) < first_alike

    def _listing_of(self, count: int) -> str:
        if count not in self._listings:
            columns = self.dataset.episode_ids, self._listed_lengths, self.dataset.listed_tasks() or []
            digest = hashlib.sha256(ascii([list(column[:count]) for column in columns]).encode())
            self._listings[count] = f"{count}-{digest.hexdigest()[:12]}"
        return self._listings[count]

    @cached_property
    def _listed_lengths(self) -> list[int | None]:
        return [None if length is None else int(length) for length in self.dataset.listed_lengths() or []]

    @cached_property
    def _run_starts(self) -> list[int]:
        """Returns, for each position, where the run of episodes with the same listed length begins."""
        starts: list[int] = []
        for _, run in groupby(self._listed_lengths):
            starts += [len(starts)] * len(list(run))
        return starts
