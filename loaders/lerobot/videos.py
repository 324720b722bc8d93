"""Works out where an episode's frames lie in a camera's video files."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..errors import DatasetError, Flaw, some
from ..frames import Clip
from ..signals import Array
from ..sources import Source
from .info import Info
from .listing import Entry, Listing
from .rows import CHECK_LISTING, Rows, listed_file, own_file


@dataclass(frozen=True, eq=False)
class ClipFinder:
    source: Source
    info: Info
    listing: Listing
    episode_id: int
    entry: Entry
    steps: int
    rows: Rows | None = None
    frame_numbers: Array | None = None

    def find(self, camera: str) -> Clip:
        listed = listed_file(self.entry, f"videos/{camera}")
        start, end = (_seconds(self.entry.get(f"videos/{camera}/{edge}_timestamp")) for edge in ("from", "to"))
        fps = self.info.fps
        if listed is not None and start is not None:
            if end is None and fps is None:
                raise self._unplaced(camera)
            end = start + self.steps / (fps or 1) if end is None else end
            doubts = partial(self._overlap, camera, listed, start, end)
            return Clip(self._path(camera, listed), self.steps, fps, start, end, self.frame_numbers, doubts=doubts)
        if self.info.video_path.per_episode or self.info.major == 2:
            path = self._path(camera, listed or own_file(self.info, self.episode_id))
            return Clip(path, self.steps, fps, frame_numbers=self.frame_numbers)
        if listed is not None and len(self.listing.rows_in_video(camera, listed)) == 1:
            return Clip(self._path(camera, listed), self.steps, fps, frames_in_file=self.steps)
        return self._mirroring_rows(camera, listed)

    def _path(self, camera: str, place: tuple[int, int]) -> str:
        return self.info.video_path.fill(episode=self.episode_id, chunk=place[0], file=place[1], camera=camera)

    def _mirroring_rows(self, camera: str, listed: tuple[int, int] | None) -> Clip:
        """With no place listed, assume that the video has the layout of the data file; its frame count must agree."""
        numbers = self.info.data_path.parse(self.rows.file.path) if self.rows else None
        if self.rows is None or numbers is None or self.info.fps is None or "episode" in numbers:
            raise self._unplaced(camera)
        place = numbers.get("chunk", 0), numbers.get("file", 0)
        first, total = int(self.rows.numbers[0]), len(self.rows.file)
        # LeRobot's writer starts new video files on their own schedule, so only the first pair is sure to line up.
        from_writer = not self.entry or not np.isnan(self.listing.column(f"videos/{camera}/from_timestamp")).all()
        if (
            listed not in (None, place)
            or (from_writer and place != (0, 0))
            or self.rows.numbers[-1] - first >= self.steps
        ):
            raise self._unplaced(camera)
        inferred = f"The place of this episode in the video of {camera} is not listed; it is inferred from the rows."
        start, end = first / self.info.fps, (first + self.steps) / self.info.fps
        if total == self.steps:
            return Clip(self._path(camera, place), self.steps, self.info.fps, frames_in_file=total)
        path = self._path(camera, place)
        return Clip(path, self.steps, self.info.fps, start, end, frames_in_file=total, doubts=lambda: (inferred,))

    def _overlap(self, camera: str, place: tuple[int, int], start: float, end: float) -> tuple[str, ...]:
        """A stale pointer shows up as two episodes that claim the same stretch of one file.

        Raises if this episode's claim is plainly the wrong one, and warns if that cannot be told.
        """
        if self.info.video_path.per_episode:
            return ()
        here, ids = self.listing.rows_in_video(camera, place), self.listing.column("episode_index")
        starts, ends = (self.listing.column(f"videos/{camera}/{edge}_timestamp") for edge in ("from", "to"))
        slack = 0.5 / (self.info.fps or 1000)
        claims = here[np.minimum(ends[here], end) - np.maximum(starts[here], start) > slack]
        others = claims[np.isfinite(ids[claims]) & (ids[claims] != self.episode_id)].tolist()
        if not others:
            return ()

        def is_in_sequence(row: int) -> bool:  # writers append each episode where the last one ended
            follows = abs(starts[row] - (ends[row - 1] if row - 1 in here else 0)) <= slack
            return bool(follows or (row + 1 in here and abs(starts[row + 1] - ends[row]) <= slack))

        ours = any(map(is_in_sequence, claims[ids[claims] == self.episode_id].tolist()))
        theirs = list(map(is_in_sequence, others))
        file, owners = self.source.name(self._path(camera, place)), some(ids[others].astype(int).tolist(), 5)
        if not ours and all(theirs):
            raise DatasetError(
                file, f"the metadata points to the frames of episode {owners}", CHECK_LISTING, kind="pointer"
            )
        if ours and not any(theirs):
            return ()
        doubt = f"the metadata gives this stretch of video to episode {owners} as well"
        return (Flaw(f"{file}: {doubt}, so the pictures may not be this episode's. {CHECK_LISTING}", "pointer"),)

    def _unplaced(self, camera: str) -> DatasetError:
        cause = f"nothing says where episode {self.episode_id} lies in the videos of {camera}"
        return DatasetError(self.source.name("meta/episodes"), cause, CHECK_LISTING, kind="pointer")


def _seconds(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and math.isfinite(value) and value >= 0 else None
