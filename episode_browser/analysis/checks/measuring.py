"""Measures episodes. An episode's results depend on no other, so this can run in any process."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from traceback import clear_frames
from typing import Any

import numpy as np

from ...loaders.errors import UnavailableError
from ...loaders.limits import MB
from ...loaders.model import Dataset, Episode, Role, brief_metadata
from ...loaders.sources import noting_failures
from ..insights import measure_insights
from ..meaning import Meanings, Motion, Stack, stackable
from ..pictures import CameraSamples
from .depth import Depth
from .episode_data import EpisodeData
from .frames import decoded_cameras
from .rules import CHECKS
from .rules.duplicates import Duplicate
from .rules.reading import Unchecked
from .sampling import bytes_to_sample, samplers
from .sketch import sketch_of
from .statistics import EpisodeStatistics

UNCHECKED = Unchecked()
HELD_BYTES = 8 * MB


@dataclass(eq=False)
class EpisodeMeasurements:
    depth: Depth
    meanings_digest: str  # Most measurements hold only under the meanings that they were taken with.
    digest: int = 0  # It is zero if it could not be computed.
    statistics: EpisodeStatistics | None = None
    by_check: dict[str, Any] = field(default_factory=dict)  # Only the checks that could be run are in it.
    length: int = 0
    moves: bool = False  # Its actions and states vary enough to tell it from any other recording.
    trainer_fault: str | None = None  # See `Dataset.trainer_fault`.
    decoded_cameras: tuple[str, ...] = ()  # Every frame of these cameras was decoded without a fault.
    samples: dict[str, CameraSamples] = field(default_factory=dict)
    sketch: str = ""  # See `sketch_of`.

    @property
    def is_complete(self) -> bool:
        return not self.by_check.get(UNCHECKED.name)


Opened = tuple[EpisodeMeasurements, EpisodeData]
Checked = tuple[EpisodeMeasurements, EpisodeData | None]


def check_episode(
    dataset: Dataset,
    position: int,
    meanings: Meanings,
    *,
    depth: Depth = Depth.ROWS,
    cutoff: float = 1.0,
    read: Episode | None = None,
) -> Checked:
    """Measures one episode, which is passed as `read` if it is already open. See `check_episodes`."""
    checked = _opened(dataset, position, meanings, depth, cutoff, read)
    _measure([checked])
    return checked


def check_episodes(
    dataset: Dataset, positions: Sequence[int], meanings: Meanings, *, depth: Depth = Depth.ROWS, cutoff: float = 1.0
) -> Iterator[Checked]:
    """Measures as many episodes together as memory allows. A bug in a check becomes a finding.

    Raises UnavailableError if an episode's files could not be reached, which says nothing about their contents.
    """
    held, size = list[Checked](), 0
    dataset.expect(positions)
    for at, position in enumerate(positions, 1):
        held.append(_opened(dataset, position, meanings, depth, cutoff))
        size += data.episode.nbytes if (data := held[-1][1]) else 0
        if size < HELD_BYTES and depth <= Depth.ROWS and at < len(positions):  # Decoded frames take far more.
            continue
        _measure(held)
        for own, checked in zip(positions[at - len(held) : at], held, strict=True):
            # One episode can make the work on a whole stack fail, and the others must not be blamed.
            is_settled = checked[0].is_complete or len(held) == 1
            yield checked if is_settled else check_episode(dataset, own, meanings, depth=depth, cutoff=cutoff)
        held, size = [], 0
        del checked, data  # Or a large episode would stay in memory beside the next.


def _opened(
    dataset: Dataset, position: int, meanings: Meanings, depth: Depth, cutoff: float, read: Episode | None = None
) -> Checked:
    measured, data = EpisodeMeasurements(depth, meanings.digest, by_check={UNCHECKED.name: []}), None
    with raising_failures(), _as_unchecked("Reading it", measured):
        episode, error = dataset.try_read(position) if read is None else (read, None)
        if isinstance(error, UnavailableError):
            raise error
        data = EpisodeData(dataset, meanings, episode.without_late_starts(), error, depth, cutoff, recorded=episode)
        measured.digest, measured.length = episode.digest, len(episode)
    return measured, data if measured.is_complete else None


def _measure(checked: list[Checked]) -> None:
    """Each piece of work goes through all episodes in turn, which keeps its code in the processor's cache."""
    opened = [(measured, data) for measured, data in checked if data]
    shared: dict[object, Any] = {}
    with raising_failures():
        opened = _for_each(opened, _describe)
        for members in stackable([data.episode for _, data in opened]):
            together = [opened[index] for index in members]
            stack = Stack([data.episode for _, data in together], together[0][1].meanings)
            for place, (_, data) in enumerate(together):
                data.stacked, data.shared = Motion(stack, place), shared
            together = _for_each(together, _summarise)
            _run_checks(together)
            for measured, data in together:
                if data.depth > Depth.ROWS:
                    _note_pictures(measured, data)
            stack.forget()


def _for_each(episodes: list[Opened], work: Callable[[EpisodeMeasurements, EpisodeData], None]) -> list[Opened]:
    """Returns the episodes on which the work did not fail."""
    for measured, data in episodes:
        with _as_unchecked("Reading it", measured):
            work(measured, data)
    return [(measured, data) for measured, data in episodes if measured.is_complete]


def _describe(measured: EpisodeMeasurements, data: EpisodeData) -> None:
    """This opens the episode's videos, so all that needs them is done while they are open."""
    episode, error = data.recorded or data.episode, data.error
    measured.moves = data.changed_values >= Duplicate.DUPLICATE_VALUES
    measured.trainer_fault = f"cannot be read: {error.cause}" if error else data.dataset.trainer_fault(episode)
    measured.sketch = "" if error else sketch_of(data.dataset, episode, with_frames=data.with_frames)


def _summarise(measured: EpisodeMeasurements, data: EpisodeData) -> None:
    measured.statistics = None if data.error else _statistics(data)


@contextmanager
def raising_failures() -> Iterator[None]:
    """A failed download is the true cause of whatever was made of the episodes that were read."""
    with noting_failures() as failures, np.errstate(all="ignore"):
        yield
    if failures:
        raise failures[0]


@contextmanager
def _as_unchecked(work: str, measured: EpisodeMeasurements) -> Iterator[None]:
    try:
        yield
    except UnavailableError:
        raise
    except Exception as error:  # noqa: BLE001
        measured.by_check[UNCHECKED.name].append(UNCHECKED.because(work, error))


def _run_checks(episodes: list[Opened]) -> None:
    failed = defaultdict[EpisodeMeasurements, list[tuple[str, Exception]]](list)
    for check in CHECKS:
        for measured, data in episodes:
            if data.error and not check.measures_broken_episodes:
                continue
            try:
                measurement = check.measure(data)
            except UnavailableError:
                raise
            except Exception as error:  # noqa: BLE001 (the other checks go on)
                clear_frames(error.__traceback__)  # The other checks may need the memory that its frames hold.
                failed[measured].append((check.name, error))
                continue
            if measurement is not None:
                measured.by_check[check.name] = measurement
    for measured, errors in failed.items():
        names = ", ".join(name for name, _ in errors)
        measured.by_check[UNCHECKED.name].append(UNCHECKED.because(f"Checking for {names}", errors[0][1]))
        errors.clear()  # The tracebacks lead back to this frame, and the cycle would keep the episodes in memory.


def _note_pictures(measured: EpisodeMeasurements, data: EpisodeData) -> None:
    with _as_unchecked("Sampling its pictures", measured):  # The checks' measurements still count.
        taken = {name: sampler.samples() for name, sampler in ({} if data.error else data.once(samplers)).items()}
        measured.samples = {name: samples for name, samples in taken.items() if samples}
    if data.with_frames and measured.is_complete and not data.error:
        cameras = data.once(decoded_cameras).items()
        measured.decoded_cameras = tuple(name for name, each in cameras if not each.first_failure)


def _statistics(data: EpisodeData) -> EpisodeStatistics:
    episode = data.episode
    rewards = [name for name, signal in episode.signals.items() if signal.role is Role.REWARD and signal.width == 1]
    total = None
    if rewards and len(episode):
        total = float(episode.signals[min(rewards, key=len)].values.sum(dtype=np.float64))
    largest_steps = {name: sizes.largest[data.motion.place] for name, sizes in data.step_sizes.items()}
    return EpisodeStatistics(
        len(episode),
        episode.task,
        total,
        episode.outcome,
        measure_insights(data.motion, for_checks_only=data.depth is Depth.CHECKS),
        data.distributions,
        largest_steps,
        brief_metadata(data.dataset.stated_metadata(episode), episode.task),
        bytes_to_sample(data) if data.dataset.files.is_remote else 0,
    )
