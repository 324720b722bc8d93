"""One episode as the checks see it. What several of them need is worked out once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from ...loaders.errors import DatasetError, UnavailableError
from ...loaders.model import MEASURED_ROLES, Dataset, DeclaredStatistics, Episode, Signal
from ...loaders.readers import Array, CameraInfo
from ..meaning import Motion, Movement, is_continuous, motion_signals, step_sizes
from . import thresholds
from .moments import Distribution

Value = TypeVar("Value")

WIDEST_SUMMARISED = 512


@dataclass(eq=False)
class EpisodeData:
    dataset: Dataset
    episode: Episode
    error: DatasetError | None
    """Why its rows cannot be read, if they cannot."""
    with_frames: bool
    """Whether every frame is to be decoded."""
    cutoff: float
    """See `Distribution`."""
    recorded: Episode | None = None
    """As it is stored, where `episode` has had the steps before a channel's first message filled."""
    _known: dict[object, Any] = field(default_factory=dict)

    def once(self, work_out: Callable[["EpisodeData"], Value]) -> Value:
        """Not `cached_property`, whose one lock in Python 3.11 would make threads wait for each other's episodes."""
        if work_out not in self._known:
            self._known[work_out] = work_out(self)
        known: Value = self._known[work_out]
        return known

    @property
    def motion(self) -> dict[str, Signal]:
        """Its actions and states; none if it is too short to judge them."""
        return motion_signals(self.episode) if len(self.episode) >= thresholds.FEWEST_STEPS else {}

    @property
    def robot(self) -> Motion:
        return self.once(_robot)

    @property
    def movement(self) -> Movement | None:
        return self.robot.movement

    @property
    def changed_values(self) -> int:
        """How often any action or state differs from the step before."""
        return self.once(_changed_values)

    @property
    def step_sizes(self) -> dict[str, Array]:
        """Of its continuous actions and states, unless nothing moves."""
        return self.once(_step_sizes)

    @property
    def distributions(self) -> dict[str, Distribution]:
        return self.once(_distributions)

    @property
    def cameras(self) -> dict[str, CameraInfo | DatasetError]:
        return self.once(_cameras)

    @property
    def declared(self) -> DeclaredStatistics:
        """Empty where there are none, or they cannot be read."""
        return self.once(_declared)


def _robot(data: EpisodeData) -> Motion:
    return Motion.of(data.episode)


def _changed_values(data: EpisodeData) -> int:
    signals = motion_signals(data.episode).values()
    return sum(int(np.count_nonzero(signal.rows[1:] != signal.rows[:-1])) for signal in signals)


def _step_sizes(data: EpisodeData) -> dict[str, Array]:
    signals = data.motion if data.changed_values else {}
    return {
        name: step_sizes(signal)
        for name, signal in signals.items()
        if is_continuous(signal) and signal.width <= WIDEST_SUMMARISED
    }


def _distributions(data: EpisodeData) -> dict[str, Distribution]:
    episode = data.recorded or data.episode
    lots = np.random.default_rng(episode.id).random(len(episode))
    return {
        name: Distribution.of(signal, episode.id, lots, data.cutoff)
        for name, signal in episode.signals.items()
        if len(episode) and signal.role in MEASURED_ROLES and 0 < signal.width <= WIDEST_SUMMARISED
    }


def _cameras(data: EpisodeData) -> dict[str, CameraInfo | DatasetError]:
    infos = data.episode.inspect_cameras()
    for info in infos.values():
        if isinstance(info, UnavailableError):
            raise info
    return infos


def _declared(data: EpisodeData) -> DeclaredStatistics:
    return declared_for(data.dataset, data.episode.id)


def declared_for(dataset: Dataset, episode_id: int | None) -> DeclaredStatistics:
    try:
        return dataset.declared_statistics(episode_id)
    except DatasetError:  # then they are not checked
        return {}
