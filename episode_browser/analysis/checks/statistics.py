"""What is known of a dataset as a whole. It grows by a few hundred bytes an episode."""

import copy
import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...loaders.errors import ReadWarning
from ...loaders.model import MOST_KEYS, Brief, Dataset, DeclaredStatistics
from ...loaders.readers import Array
from ..insights import EpisodeInsights, InsightTable, Trajectory
from ..meaning import Meanings
from ..pictures import PictureTable
from .moments import Distribution

PROFILED_EPISODES = 400
UNKNOWN = -1


def evenly_spaced(count: int, most: int) -> list[int]:
    """Returns up to `most` positions, so ordered that any first few cover the whole dataset evenly."""
    bits = max(min(count, most) - 1, 1).bit_length() + 1
    halvings = (int(f"{index:0{bits}b}"[::-1], 2) * count >> bits for index in range(1 << bits))
    return list(dict.fromkeys(halvings))[:most]


@dataclass(frozen=True, eq=False)
class Profile:
    """One signal in one episode, a value for each dimension."""

    span: Array
    largest_step: Array | None


@dataclass(eq=False)
class EpisodeStatistics:
    """Only an episode whose rows could be read has them."""

    length: int
    task: str | None
    total_reward: float | None
    success: bool | None
    insights: EpisodeInsights
    distributions: dict[str, Distribution] = field(default_factory=dict)
    largest_steps: dict[str, Array] = field(default_factory=dict)
    metadata: dict[str, Brief] = field(default_factory=dict)
    bytes_to_sample: int = 0  # It is known only for a remote dataset.


class DatasetStatistics:
    """Its arrays are indexed by position. They have what the metadata lists until the episode is read."""

    def __init__(self, dataset: Dataset, meanings: Meanings) -> None:
        count = len(dataset)
        self.meanings = meanings
        self.is_growing = False  # The last episode has just been recorded, and is judged without later ones.
        self.unit = dataset.unit
        self.cameras = [each.name for each in dataset.schema if each.kind == "camera"]
        self.ids = np.array(dataset.episode_ids, np.int64)
        self.is_scanned = np.zeros(count, bool)
        self.is_readable = np.zeros(count, bool)
        self.lengths = np.array(dataset.listed_lengths() or np.full(count, np.nan), np.float64)
        self.task_numbers: dict[str, int] = {}
        self.tasks = np.full(count, UNKNOWN, np.int32)
        if listed := dataset.listed_tasks():
            self.tasks[:] = list(map(self._task_number, listed))
        self.returns = np.full(count, np.nan)
        self.successes = np.full(count, UNKNOWN, np.int8)
        self.metadata: dict[str, Array] = {}
        """Copies share these arrays, since each item is written once. An item counts only where `is_readable`."""
        self.distributions: dict[str, Distribution] = {}
        self.profiles: dict[int, dict[str, Profile]] = {}
        """Only evenly spaced episodes of a large dataset have them. They give the usual scale."""
        self.trajectories: dict[int, Trajectory] = {}  # The same episodes have these.
        self.insights = InsightTable(count, meanings)
        self.pictures = PictureTable(count)
        self._bytes_to_sample = 0
        self.warnings: list[ReadWarning] = list(dataset.read_warnings)
        self.declared: DeclaredStatistics = {}  # It stays empty until every episode has been read.
        self._profiled = set(evenly_spaced(count, PROFILED_EPISODES))

    @property
    def scanned(self) -> int:
        return int(np.count_nonzero(self.is_scanned))

    @property
    def readable(self) -> int:
        return int(np.count_nonzero(self.is_readable))

    @property
    def bytes_to_sample(self) -> float:
        """Estimates from the episodes that have been read what sampling the remaining pictures would fetch."""
        return self._bytes_to_sample / max(self.readable, 1) * int(np.count_nonzero(~self.pictures.is_sampled))

    def copy(self) -> "DatasetStatistics":
        """Returns a copy that does not change when more episodes are added."""
        made = copy.copy(self)
        for name, value in vars(self).items():
            setattr(made, name, copy.copy(value))
        made.distributions = {name: each.copy() for name, each in self.distributions.items()}
        return made

    def with_tasks(self, tasks: Mapping[int, str]) -> "DatasetStatistics":
        """Returns a copy in which the episodes at these positions have other tasks."""
        made = copy.copy(self)
        made.task_numbers, made.tasks = dict(self.task_numbers), self.tasks.copy()
        made.tasks[list(tasks)] = list(map(made._task_number, tasks.values()))
        return made

    def add(self, episodes: Mapping[int, EpisodeStatistics | None]) -> None:
        """They are keyed by position."""
        parts = defaultdict[str, list[Distribution]](list)
        with np.errstate(all="ignore"):  # Garbage values overflow, and show as infinite.
            for position, episode in episodes.items():
                self.is_scanned[position] = True
                if episode:
                    self._add_episode(position, episode)
                    self._add_signals(position, episode, parts)
            for name, others in parts.items():
                self.distributions[name].add(others)

    def _add_episode(self, position: int, episode: EpisodeStatistics) -> None:
        self.is_readable[position] = True
        self.lengths[position] = episode.length
        self._bytes_to_sample += episode.bytes_to_sample
        self.tasks[position] = self._task_number(episode.task)
        self.returns[position] = episode.total_reward
        self.successes[position] = UNKNOWN if episode.success is None else episode.success
        for name, value in episode.metadata.items():
            if name not in self.metadata and len(self.metadata) < MOST_KEYS:
                self.metadata[name] = np.full(len(self.ids), None)
            if name in self.metadata:
                self.metadata[name][position] = sys.intern(value) if isinstance(value, str) else value
        if position in self._profiled and (trajectory := episode.insights.trajectory) and trajectory.rows:
            self.trajectories[position] = trajectory
        self.insights.add(position, episode.insights)

    def dimension_name(self, name: str, column: int) -> str:
        labels = self.distributions[name].labels if name in self.distributions else []
        return name if len(labels) == 1 else f"{name}[{labels[column] if column < len(labels) else column}]"

    def _task_number(self, task: str | None) -> int:
        return self.task_numbers.setdefault(task, len(self.task_numbers)) if task else UNKNOWN

    def _add_signals(self, position: int, episode: EpisodeStatistics, parts: dict[str, list[Distribution]]) -> None:
        """Leaves in `parts` what is still to be added to the distributions."""
        profiles = {}
        for name, part in episode.distributions.items():
            known = self.distributions.get(name)
            key = name if known is None or len(known.labels) == len(part.labels) else f"{name} ({len(part.labels)})"
            if position in self._profiled:
                moments = part.moments
                span = np.where(moments.count > 0, moments.high - moments.low, np.nan).astype(np.float32)
                profiles[key] = Profile(span, episode.largest_steps.get(name))
            if key in self.distributions:
                parts[key].append(part)
            else:
                self.distributions[key] = part
        if profiles:
            self.profiles[position] = profiles
