"""Works out where an episode's frames lie in a camera's video files."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...errors import DatasetError, ReadWarning, short_list
from ...readers import Clip
from ...readers.steps import Array
from ...sources import Source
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
            end, end_of_file = self._past_last_frame(camera, listed, start, end)
            doubts = partial(self._overlap, camera, listed, start, end)
            path = self._path(camera, listed)
            return Clip(path, self.steps, fps, start, end, self.frame_numbers, doubts=doubts, end_of_file=end_of_file)
        if self.info.video_path.per_episode or self.info.major == 2:
            path = self._path(camera, listed or own_file(self.info, self.episode_id))
            return Clip(path, self.steps, fps, frame_numbers=self.frame_numbers)
        if listed is not None and len(self.listing.rows_in_video(camera, listed)) == 1:
            return Clip(self._path(camera, listed), self.steps, fps, frames_in_file=self.steps)
        return self._mirroring_rows(camera, listed)

    def _past_last_frame(
        self, camera: str, place: tuple[int, int], start: float, end: float
    ) -> tuple[float, float | None]:
        """Some writers list the time of the last frame as the end. Returns the true end, and `Clip.end_of_file`.

        A stretch may also really lack a frame, and what follows it is then another episode's, listed or deleted.
        """
        fps = self.info.fps
        if fps is None or abs((end - start) * fps - (self.steps - 1)) >= 0.5:
            return end, None
        starts, ends = (self.listing.column(f"videos/{camera}/{edge}_timestamp") for edge in ("from", "to"))
        here = self.listing.rows_in_video(camera, place)
        others = starts[here[self.listing.column("episode_index")[here] != self.episode_id]]
        frames_to_next = (others[others >= start].min(initial=np.inf) - end) * fps
        if frames_to_next < 0.5:
            return end, None
        is_one_short = np.abs((ends - starts) * fps - (self.listing.column("length") - 1)) < 0.5
        is_the_writers_way = is_one_short.sum() > max(np.isfinite(ends).sum() / 2, 1)
        if frames_to_next < 1.5 or is_the_writers_way:
            return end + 1 / fps, None
        return end, end + 1 / fps if frames_to_next == np.inf else None

    def _path(self, camera: str, place: tuple[int, int]) -> str:
        return self.info.video_path.fill(episode=self.episode_id, chunk=place[0], file=place[1], camera=camera)

    def _mirroring_rows(self, camera: str, listed: tuple[int, int] | None) -> Clip:
        """Assumes the video is laid out like the data file, as no place is listed. Its frame count must agree."""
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
        path, fps = self._path(camera, place), self.info.fps
        if total == self.steps:
            return Clip(path, self.steps, fps, frames_in_file=total)
        inferred = f"The place of this episode in the video of {camera} is not listed; it is inferred from the rows."
        start, end = first / fps, (first + self.steps) / fps
        return Clip(path, self.steps, fps, start, end, frames_in_file=total, doubts=lambda: (ReadWarning(inferred),))

    def _overlap(self, camera: str, place: tuple[int, int], start: float, end: float) -> tuple[ReadWarning, ...]:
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
            gaps = [starts[row] - (ends[row - 1] if row - 1 in here else 0)]
            if row + 1 in here:
                gaps.append(starts[row + 1] - ends[row])
            return any(-slack <= gap <= 3 * slack for gap in gaps)  # an end may be listed one frame early

        ours = any(map(is_in_sequence, claims[ids[claims] == self.episode_id].tolist()))
        theirs = list(map(is_in_sequence, others))
        file, owners = self.source.name(self._path(camera, place)), short_list(ids[others].astype(int).tolist(), 5)
        if not ours and all(theirs):
            cause = f"the metadata points to the frames of episode {owners}"
            raise DatasetError(file, cause, CHECK_LISTING, kind="pointer")
        if ours and not any(theirs):
            return ()
        doubt = f"the metadata gives this stretch of video to episode {owners} as well"
        return (ReadWarning(f"{file}: {doubt}, so the pictures may not be this episode's. {CHECK_LISTING}", "pointer"),)

    def _unplaced(self, camera: str) -> DatasetError:
        cause = f"nothing says where episode {self.episode_id} lies in the videos of {camera}"
        return DatasetError(self.source.name("meta/episodes"), cause, CHECK_LISTING, kind="pointer")


def _seconds(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and math.isfinite(value) and value >= 0 else None
