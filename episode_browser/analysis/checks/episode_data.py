"""One episode as the checks see it. What several of them need is computed once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from ...loaders.errors import DatasetError, UnavailableError
from ...loaders.model import MEASURED_ROLES, Dataset, DeclaredStatistics, Episode, Signal
from ...loaders.readers import CameraInfo
from ..meaning import Meanings, Motion, is_continuous, motion_signals
from . import thresholds
from .depth import Depth
from .moments import Distribution
from .step_sizes import StepSizes, step_sizes

Value = TypeVar("Value")

WIDEST_SUMMARISED = 512


class ComputedOnce(Generic[Value]):
    """Replaces `cached_property`, whose one lock in Python 3.11 would make threads wait for each other's episodes."""

    def __init__(self, compute: Callable[["EpisodeData"], Value]) -> None:
        self._compute = compute

    def __get__(self, data: "EpisodeData", owner: type) -> Value:
        return data.once(self._compute)


@dataclass(eq=False)
class EpisodeData:
    dataset: Dataset
    meanings: Meanings
    episode: Episode
    error: DatasetError | None  # It says why the rows cannot be read.
    depth: Depth
    cutoff: float  # See `Distribution`.
    recorded: Episode | None = None
    """The episode as it is stored. In `episode`, the steps before a channel's first message have been filled."""
    stacked: Motion | None = None  # It is set where the episode is measured together with others.
    shared: dict[object, Any] = field(default_factory=dict)
    """Here a check may note what it has learnt from the episodes that are measured together with this one."""
    _known: dict[object, Any] = field(default_factory=dict)

    def once(self, compute: Callable[["EpisodeData"], Value]) -> Value:
        """Returns `compute(self)`, which is called only the first time."""
        if compute not in self._known:
            self._known[compute] = compute(self)
        known: Value = self._known[compute]
        return known

    @property
    def with_frames(self) -> bool:
        """Whether every frame is to be decoded."""
        return self.depth is Depth.FRAMES

    @ComputedOnce
    def actions_and_states(self) -> dict[str, Signal]:
        """It is empty if the episode is too short to judge them."""
        return motion_signals(self.episode) if len(self.episode) >= thresholds.FEWEST_STEPS else {}

    @ComputedOnce
    def motion(self) -> Motion:
        return self.stacked or Motion.of(self.episode, self.meanings)

    @ComputedOnce
    def changed_values(self) -> int:
        """Counts how often any action or state differs from the step before."""
        signals = motion_signals(self.episode).values()
        return sum(int(np.count_nonzero(signal.rows[1:] != signal.rows[:-1])) for signal in signals)

    @ComputedOnce
    def step_sizes(self) -> dict[str, StepSizes]:
        """It has those of the whole stack, for the continuous actions and states. It is empty if nothing moves."""
        signals = self.actions_and_states if self.changed_values else {}
        return {
            name: self.motion.stack.once(step_sizes, name)
            for name, signal in signals.items()
            if is_continuous(signal) and signal.width <= WIDEST_SUMMARISED
        }

    @ComputedOnce
    def distributions(self) -> dict[str, Distribution]:
        episode = self.recorded or self.episode
        motion = self.motion if episode is self.episode else Motion.of(episode, self.meanings)
        keys = np.random.default_rng(episode.id).random(len(episode))
        return {
            name: Distribution.of(motion.stack, motion.place, name, keys, self.cutoff)
            for name, signal in episode.signals.items()
            if len(episode) and signal.role in MEASURED_ROLES and 0 < signal.width <= WIDEST_SUMMARISED
        }

    @ComputedOnce
    def cameras(self) -> dict[str, CameraInfo | DatasetError]:
        infos = self.episode.inspect_cameras()
        for info in infos.values():
            if isinstance(info, UnavailableError):
                raise info
        return infos

    @ComputedOnce
    def declared(self) -> DeclaredStatistics:
        return declared_for(self.dataset, self.episode.id)


def declared_for(dataset: Dataset, episode_id: int | None) -> DeclaredStatistics:
    try:
        return dataset.declared_statistics(episode_id)
    except DatasetError:  # Statistics that cannot be read are not checked.
        return {}
