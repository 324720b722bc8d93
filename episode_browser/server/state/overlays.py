"""Overlays of first frames, which are made in the background while a page is waiting for them."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, takewhile
from typing import TypedDict

import numpy as np

from ...analysis.checks import evenly_spaced
from ...analysis.first_frames import Overlay, changed_share
from ...jobs import Job
from ...loaders.errors import DatasetError, UnavailableError, malformed_as_error
from ...loaders.limits import MB
from ...loaders.model import Dataset
from ...loaders.readers import Array, Camera, PictureKind
from ...loaders.sources import ByteCache
from ...player.pictures import data_url
from .scans import DatasetScan

HEIGHT, MOST_WIDTH = 360, 720
MOST_EPISODES, MOST_REMOTE_EPISODES, REMOTE_BYTES = 1000, 100, 100_000_000
BACKGROUND_EPISODES, EPISODES_TO_CHOOSE_A_CAMERA = 31, 3
REDRAWING_S, ABANDONED_S = 1, 5

_ONE_AT_A_TIME = threading.Lock()  # It bounds the memory and the processor time that all viewers together can take.


class Drawn(TypedDict):
    stacked: str
    blended: str
    counts: list[list[int]]
    episodes: list[list[int]]
    """With `counts`, it is `Overlay.lookup`."""
    held: int
    usualShare: float
    """This share of the picture differs from the background in the median episode."""


@dataclass(eq=False, kw_only=True)
class OverlayJob(Job):
    """It does not hold the dataset, which would then stay in memory for as long as its picture."""

    positions: Sequence[int]
    camera: str | None
    """If it is None, the job sets it to the camera that moves least."""
    drawn: Drawn | None = None
    unreadable: list[int] = field(default_factory=list)
    unlike: list[int] = field(default_factory=list)
    """These episodes are left out, since their first frame has another size or shows another view."""
    asked_at: float = field(default_factory=time.monotonic)

    def work(self, dataset: Dataset) -> None:
        # A remote job mostly waits, so it must not hold up the others.
        with threading.Lock() if dataset.files.is_remote else _ONE_AT_A_TIME:
            self.camera = self.camera or self._steadiest_camera(dataset)
            frames = self._first_frames(dataset)
            if not (examples := list(islice(frames, BACKGROUND_EPISODES))):
                return
            overlay, drawn_at = Overlay([frame for _, frame in examples]), time.monotonic()
            for episode, frame in chain(examples, frames):
                if not overlay.add(episode, frame):
                    self.unlike.append(episode)
                if time.monotonic() - drawn_at > REDRAWING_S:
                    self.drawn, drawn_at = _draw(overlay), time.monotonic()
            self.drawn = _draw(overlay)

    def _affordable(self) -> Iterator[int]:
        return takewhile(lambda _: self.activity.received < REMOTE_BYTES, self.positions)

    def _cameras(self, dataset: Dataset, position: int) -> dict[str, Camera]:
        if time.monotonic() - self.asked_at > ABANDONED_S and not dataset.files.is_remote:
            self.cancelled.set()
        self.raise_if_cancelled()
        episode, error = dataset.try_read(position)
        if isinstance(error, UnavailableError):
            raise error
        return {
            name: camera
            for name, camera in episode.cameras.items()
            if camera.kind is PictureKind.COLOUR and not camera.is_placeholder
        }

    def _first_frames(self, dataset: Dataset) -> Iterator[tuple[int, Array]]:
        for position in self._affordable():
            episode, camera = dataset.episode_ids[position], self._cameras(dataset, position).get(self.camera or "")
            frame = None if camera is None else _frame(camera, camera.first_step)
            self.advance()
            if frame is None:
                self.unreadable.append(episode)
            else:
                yield episode, frame

    def _steadiest_camera(self, dataset: Dataset) -> str | None:
        changes, cameras, tried = dict[str, list[float]](), dict[str, Camera](), 0
        for position in self._affordable():
            cameras = self._cameras(dataset, position)
            if len(cameras) == 1 and not changes:
                return next(iter(cameras))
            for name, camera in cameras.items():
                first, later = _frame(camera, camera.first_step), _frame(camera, len(camera) // 2)
                # A camera whose picture never changes is dead, and not steady.
                if first is not None and later is not None and first.shape == later.shape and (first != later).any():
                    changes.setdefault(name, []).append(changed_share(first, later))
            tried += bool(cameras)
            if tried == EPISODES_TO_CHOOSE_A_CAMERA:
                break
        return min(changes, key=lambda name: float(np.median(changes[name])), default=next(iter(cameras), None))


def _frame(camera: Camera, step: int) -> Array | None:
    """Returns None if the frame is missing or damaged. A server that fails ends the job, which can be tried again."""
    try:
        with malformed_as_error("This camera", f"the frame of step {step}"):
            info = camera.info()
            height = min(HEIGHT, max(MOST_WIDTH * info.height // info.width, 1))
            return np.asarray(camera.picture(step, height).convert("RGB")) if step < len(camera) else None
    except UnavailableError:
        raise
    except DatasetError:
        return None


def _draw(overlay: Overlay) -> Drawn | None:
    if not overlay.shares:
        return None
    counts, episodes = overlay.lookup()
    return {
        "stacked": data_url(overlay.stacked()),
        "blended": data_url(overlay.blended()),
        "counts": counts.tolist(),
        "episodes": episodes.tolist(),
        "held": len(overlay.shares),
        "usualShare": float(np.median(overlay.shares)),
    }


class Overlays:
    """The jobs of all viewers, with their pictures."""

    def __init__(self) -> None:
        self._jobs = ByteCache[OverlayJob]("overlays of first frames", lambda _: MB)
        self._lock = threading.Lock()

    def of(
        self, scan: DatasetScan, camera: str | None, positions: Array, *, may_start: bool, retries: bool
    ) -> OverlayJob | None:
        """A local job stops unless it is asked for again within a few seconds."""
        dataset, wanted = scan.dataset, episodes_to_read(scan.dataset, positions)
        key = scan.name, camera, wanted
        with self._lock:
            job = self._jobs.get(key)
            if job and (job.cancelled.is_set() or (job.failure and retries)):
                job = None
            if job is None and may_start:
                job = self._jobs.put(key, OverlayJob("overlay of first frames", positions=wanted, camera=camera))
                job.start(partial(job.work, dataset))
            if job:
                job.asked_at = time.monotonic()
        return job


def episodes_to_read(dataset: Dataset, positions: Array) -> tuple[int, ...]:
    """Returns the positions in such an order that any first few are spread evenly."""
    most = MOST_REMOTE_EPISODES if dataset.files.is_remote else MOST_EPISODES
    return tuple(positions[evenly_spaced(len(positions), most)].tolist())
