"""Gathers what a scan measures."""

import copy
import threading
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from ...loaders.errors import DatasetError, ReadWarning
from ...loaders.model import Dataset
from ...loaders.readers import Array
from ..checks import Assessment, DatasetStatistics, Depth, EpisodeMeasurements, assess_dataset
from ..insights import Measure, measures_of
from ..meaning import Meanings
from .trainer import TrainerAnswer, TrainerFaults, answer

COLLECTIONS = list, tuple, dict


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The results at one moment. It never changes, so it is read without a lock."""

    version: int
    depths: Array
    statistics: DatasetStatistics
    assessment: Assessment
    trainer: TrainerAnswer | None
    has_cameras: bool

    @property
    def without_frames(self) -> Array:
        """Tells, by position, which episodes have had their rows checked but not their frames."""
        return np.asarray((self.depths > Depth.NONE) & (self.depths < Depth.FRAMES) & self.has_cameras)

    @property
    def has_only_some_frames(self) -> bool:
        """Tells whether an episode may lack a finding only because its frames, unlike others', were not decoded."""
        return bool(self.without_frames.any() and (self.depths == Depth.FRAMES).any())

    @cached_property
    def measures(self) -> dict[str, Measure]:
        with np.errstate(all="ignore"):
            return measures_of(self.statistics.insights, self.statistics.tasks)


class ScanResults:
    """It is safe across threads. Its lock is never held while a file is read."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.is_read = np.zeros(len(dataset), bool)
        """It and the next three stay when the meanings change, since reviews are matched to episodes by them."""
        self.digests = np.zeros(len(dataset), np.int64)  # An episode that has not been read has zero.
        self.lengths, self.moves = np.zeros(len(dataset), np.int64), np.zeros(len(dataset), bool)
        self.sketches = [""] * len(dataset)  # An export is planned from them.
        self.version = 0
        self.has_cameras = any(field.kind == "camera" for field in dataset.schema)
        self._trainer_faults = TrainerFaults()
        self._dataset_faults = cache(dataset.trainer_faults)
        self._lock = threading.Lock()
        self._begin_with(Meanings())

    def _begin_with(self, meanings: Meanings) -> None:
        self.meanings, count = meanings, len(self.dataset)
        self.depths = np.full(count, Depth.NONE, np.int8)
        self._statistics = DatasetStatistics(self.dataset, meanings)
        self._measurements: dict[str, dict[int, Any]] = defaultdict(dict)
        self._was_run: dict[str, Array] = defaultdict(lambda: np.zeros(count, bool))

    def adopt(self, meanings: Meanings) -> None:
        """Forgets what was measured under other meanings."""
        with self._lock:
            if meanings.digest != self.meanings.digest:
                self._begin_with(meanings)
            self.meanings = self._statistics.meanings = self._statistics.insights.meanings = meanings
            self.version += 1

    @property
    def scanned(self) -> int:
        return int(np.count_nonzero(self.depths))

    def scanned_to(self, depth: Depth) -> int:
        return int(np.count_nonzero(self.depths >= depth))

    @property
    def cutoff(self) -> float:
        """See `Distribution`."""
        with self._lock:
            return max((each.cutoff for each in self._statistics.distributions.values()), default=1.0)

    def add(self, episodes: Mapping[int, EpisodeMeasurements]) -> None:
        """They are keyed by position. An episode's rows count once, and only under the current meanings."""
        with self._lock:
            is_new = {position: not self.depths[position] for position in episodes}
            taken = [position for position, measured in episodes.items() if self._take(position, measured)]
            self._statistics.add({position: episodes[position].statistics for position in taken if is_new[position]})

    def _take(self, position: int, measured: EpisodeMeasurements) -> bool:
        """Adds all but its statistics. Returns whether it says more than was known."""
        depth, episode = measured.depth, self.dataset.episode_ids[position]
        if not self.is_read[position]:
            self.digests[position] = measured.digest
            self.lengths[position], self.moves[position] = measured.length, measured.moves
            self._trainer_faults.add(episode, measured.trainer_fault)
            self.sketches[position] = measured.sketch
            self.is_read[position] = True
            self.version += 1
        if depth <= self.depths.item(position) or measured.meanings_digest != self.meanings.digest:
            return False
        if depth >= Depth.SAMPLES:
            self._statistics.pictures.add(position, measured.samples)
        for name, measurement in measured.by_check.items():
            self._was_run[name][position] = True
            if isinstance(measurement, COLLECTIONS) and not measurement:
                self._measurements[name].pop(episode, None)
            else:
                self._measurements[name][episode] = measurement
        self.depths[position] = depth
        self.version += 1
        return True

    def frozen(self) -> "ScanResults":
        """Returns a copy in which `is_read`, and all else by which recordings are matched, no longer changes."""
        with self._lock:
            made = copy.copy(self)
            made.is_read, made.digests = self.is_read.copy(), self.digests.copy()
            made.lengths, made.moves = self.lengths.copy(), self.moves.copy()
        return made

    def snapshot(self, *, is_growing: bool = False) -> Snapshot:
        with self._lock:
            version, depths, statistics = self.version, self.depths.copy(), self._statistics.copy()
            measurements = {name: dict(by_episode) for name, by_episode in self._measurements.items()}
            measured = {name: int(np.count_nonzero(was_run)) for name, was_run in self._was_run.items()}
            episode_faults = self._trainer_faults.sentences()
        statistics.is_growing = is_growing
        # Declared statistics describe every episode, which a split or a partial scan does not.
        if statistics.is_readable.all() and not (self.dataset.splits_are_optional and self.dataset.split):
            try:
                statistics.declared = self.dataset.declared_statistics()
            except DatasetError as error:
                statistics.warnings.append(ReadWarning(str(error)))
        statistics.warnings += map(ReadWarning, statistics.meanings.warnings)
        assessment = assess_dataset(statistics, measurements, measured, self.dataset.position_of)
        trainer = answer(self._metadata_faults(), episode_faults, is_all_read=bool(depths.all()))
        return Snapshot(version, depths, statistics, assessment, trainer, self.has_cameras)

    def _metadata_faults(self) -> list[str] | None:
        try:
            return self._dataset_faults()
        except DatasetError:  # Its server cannot be reached, so there is no answer for now.
            return None
