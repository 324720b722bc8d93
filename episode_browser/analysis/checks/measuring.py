"""The work on one episode, which needs no other and so can run in any process."""

from dataclasses import dataclass, field
from traceback import clear_frames
from typing import Any

import numpy as np

from ...loaders.errors import UnavailableError
from ...loaders.model import Dataset, Episode, Role, brief_metadata
from ...loaders.sources import noting_failures
from ..insights import measure_insights
from ..meaning import Meanings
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


def check_episode(
    dataset: Dataset,
    position: int,
    meanings: Meanings,
    *,
    depth: Depth = Depth.ROWS,
    cutoff: float = 1.0,
    read: Episode | None = None,
) -> tuple[EpisodeMeasurements, EpisodeData | None]:
    """Measures one episode, which is passed as `read` if it is already open. A bug in a check becomes a finding.

    Raises UnavailableError if the episode's files could not be reached, which says nothing about their contents.
    """
    measured, data = EpisodeMeasurements(depth, meanings.digest, by_check={UNCHECKED.name: []}), None
    with noting_failures() as failures, np.errstate(all="ignore"):
        try:
            episode, error = dataset.try_read(position) if read is None else (read, None)
            if isinstance(error, UnavailableError):
                raise error
            data = EpisodeData(dataset, meanings, episode.without_late_starts(), error, depth, cutoff, recorded=episode)
            measured.digest, measured.length = episode.digest, len(episode)
            measured.moves = data.changed_values >= Duplicate.DUPLICATE_VALUES
            measured.trainer_fault = f"cannot be read: {error.cause}" if error else dataset.trainer_fault(episode)
            measured.statistics = None if error else _statistics(data)
            measured.sketch = "" if error else sketch_of(dataset, episode, with_frames=data.with_frames)
        except UnavailableError:
            raise
        except Exception as error:  # noqa: BLE001
            measured.by_check[UNCHECKED.name].append(UNCHECKED.because("Reading it", error))
        else:
            _run_checks(data, measured)
            _take_samples(data, measured)
            if data.with_frames and measured.is_complete and not data.error:
                cameras = data.once(decoded_cameras).items()
                measured.decoded_cameras = tuple(name for name, each in cameras if not each.first_failure)
    if failures:
        raise failures[0]
    return measured, data


def _run_checks(data: EpisodeData, measured: EpisodeMeasurements) -> None:
    failed: list[tuple[str, Exception]] = []
    for check in CHECKS:
        if data.error and not check.measures_broken_episodes:
            continue
        try:
            measurement = check.measure(data)
        except UnavailableError:
            raise
        except Exception as error:  # noqa: BLE001 (the other checks go on)
            clear_frames(error.__traceback__)  # The other checks may need the memory that its frames hold.
            failed.append((check.name, error))
            continue
        if measurement is not None:
            measured.by_check[check.name] = measurement
    if failed:
        names = ", ".join(name for name, _ in failed)
        measured.by_check[UNCHECKED.name].append(UNCHECKED.because(f"Checking for {names}", failed[0][1]))
        failed.clear()  # The tracebacks lead back to this frame, and the cycle would keep the episode in memory.


def _take_samples(data: EpisodeData, measured: EpisodeMeasurements) -> None:
    try:
        taken = {name: sampler.samples() for name, sampler in ({} if data.error else data.once(samplers)).items()}
        measured.samples = {name: samples for name, samples in taken.items() if samples}
    except UnavailableError:
        raise
    except Exception as error:  # noqa: BLE001 (the checks' measurements still count)
        measured.by_check[UNCHECKED.name].append(UNCHECKED.because("Sampling its pictures", error))


def _statistics(data: EpisodeData) -> EpisodeStatistics:
    episode = data.episode
    rewards = [name for name, signal in episode.signals.items() if signal.role is Role.REWARD and signal.width == 1]
    total = None
    if rewards and len(episode):
        total = float(episode.signals[min(rewards, key=len)].values.sum(dtype=np.float64))
    largest_steps = {name: sizes.max(axis=0) for name, sizes in data.step_sizes.items()}
    return EpisodeStatistics(
        len(episode),
        episode.task,
        total,
        episode.outcome,
        measure_insights(data.motion),
        data.distributions,
        largest_steps,
        brief_metadata(data.dataset.stated_metadata(episode), episode.task),
        bytes_to_sample(data) if data.dataset.files.is_remote else 0,
    )
