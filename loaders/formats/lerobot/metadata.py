"""Holds all that opening a dataset reads from meta/."""

import zlib
from dataclasses import dataclass, field
from functools import cached_property

from ...errors import ReadWarning
from ...sources import Source
from .info import Info
from .lance import LanceStorage
from .listing import Entry, Listing, listed_tasks
from .misplaced import Misplaced
from .modality import Modality
from .rows import Rows, find_lance_rows, find_rows, listed_file

GROWING_KEYS = ("total_", "splits")


@dataclass(frozen=True)
class Metadata:
    info: Info
    listing: Listing
    tasks: dict[int, str]
    subtasks: dict[int, str]
    modality: Modality
    score_files: list[str]
    lance: LanceStorage | None
    misplaced: Misplaced | None
    _checksums: dict[tuple[str, tuple[int, int]], int] = field(default_factory=dict)

    def rows(self, source: Source, episode_id: int, warnings: list[ReadWarning]) -> Rows:
        entry = self.listing.entry(episode_id)
        if self.lance:
            return find_lance_rows(self.lance.frames(source), episode_id, entry, warnings)
        return find_rows(source, self.info, episode_id, entry, warnings)

    def listed_task_numbers(self, entry: Entry) -> dict[int, str]:
        """Returns the rows of the table of tasks that an episode's entry names."""
        return {number: task for task in listed_tasks(entry) for number in self._numbers_of_tasks.get(task, ())}

    def about_episode(self, episode_id: int) -> str:
        """Returns the metadata that bears on one episode, without what changes merely because others are added."""
        entry = self.listing.entry(episode_id)
        sharing = [self._stretches_in_video(camera, entry) for camera in self.info.videos]
        return ascii((self._lasting, entry, self.listed_task_numbers(entry), sharing))

    def _stretches_in_video(self, camera: str, entry: Entry) -> int | None:
        """Returns a checksum of what all episodes claim of the same video file."""
        if (place := listed_file(entry, f"videos/{camera}")) is None:
            return None
        if (camera, place) not in self._checksums:
            rows = self.listing.rows_in_video(camera, place)
            names = "episode_index", f"videos/{camera}/from_timestamp", f"videos/{camera}/to_timestamp"
            claims = b"".join(self.listing.column(name)[rows].tobytes() for name in names)
            self._checksums[camera, place] = zlib.crc32(claims)
        return self._checksums[camera, place]

    @cached_property
    def _lasting(self) -> str:
        info = {key: value for key, value in self.info.stored.items() if not key.startswith(GROWING_KEYS)}
        storage = self.lance.version if self.lance else self.misplaced
        return ascii((info, self.modality.stored, self.score_files, bool(self.tasks), *filter(None, [storage])))

    @cached_property
    def _numbers_of_tasks(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for number, task in self.tasks.items():
            numbers.setdefault(task, []).append(number)
        return numbers
