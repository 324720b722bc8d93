"""Episodes that are far shorter or longer than the others."""

from collections.abc import Iterable, Mapping

import numpy as np

from ....loaders.errors import counted
from ....loaders.readers import Array
from .. import thresholds
from ..check import EpisodeCheck, Evidence
from ..episode_data import EpisodeData
from ..finding import Finding
from ..moments import MAD_TO_STD
from ..statistics import UNKNOWN, DatasetStatistics

LEAST_LENGTH_SPREAD = 0.1  # Without this floor on the log scale, any difference among equal lengths would be odd.


class OddLength(EpisodeCheck):
    """Compares within each task that has enough episodes; the others are compared with all."""

    LENGTH_RATIO = 2.5  # An odd length is this many times more or less than the median.
    LENGTH_DEVIATIONS = 4  # It also lies this many robust deviations away, on a log scale.
    TASK_GROUP = 8  # A task needs this many episodes to have a usual length of its own.
    is_shorter: bool

    def measure(self, data: EpisodeData) -> list[Finding]:
        """Reports an episode that the loader knows to be cut off."""
        warnings = [warning for warning in data.episode.read_warnings if warning.kind == self.name]
        return [self.finding(warning.text, step=warning.step) for warning in warnings]

    def count_checked(self, measured: int, dataset: DatasetStatistics) -> int:
        return dataset.readable if _can_compare(dataset) else 0

    def assess(self, measurements: Mapping[int, list[Finding]], dataset: DatasetStatistics) -> Iterable[Finding]:
        yield from super().assess(measurements, dataset)
        if not _can_compare(dataset):
            return
        known = np.flatnonzero(np.isfinite(dataset.lengths))
        lengths, tasks = dataset.lengths[known], dataset.tasks[known] - UNKNOWN
        has_peers = (np.bincount(tasks)[tasks] >= self.TASK_GROUP) & (tasks > 0)
        usual, is_odd = self._compare(lengths, tasks, has_peers)
        is_odd &= dataset.is_readable[known] & ((lengths <= usual) == self.is_shorter)
        has_several_tasks = bool((tasks != tasks[0]).any())
        for at in np.flatnonzero(is_odd).tolist():
            length, among = int(lengths[at]), " for its task" if has_several_tasks and has_peers[at] else ""
            message = f"It has {counted(length, 'step')}, where {usual[at]:,.0f} is usual{among}."
            # An episode that is recorded as a success was not aborted, however quick it was.
            is_finished = self.is_shorter and length >= thresholds.FEWEST_STEPS and dataset.successes[known[at]] == 1
            step, episode = length - 1 if length else None, int(dataset.ids[known[at]])
            yield self.finding(message, None, step, "note" if is_finished else None, episode=episode)

    def _compare(self, lengths: Array, tasks: Array, has_peers: Array) -> tuple[Array, Array]:
        """Returns, for each episode, the usual length and whether its own is odd."""
        logs = np.log(np.maximum(lengths, 0.5))
        middle = np.where(has_peers, _group_medians(logs, tasks), np.median(logs))
        distance, usual = np.abs(logs - middle), np.exp(middle)
        deviation = np.where(has_peers, _group_medians(distance, tasks), np.median(np.abs(logs - np.median(logs))))
        spread = np.maximum(MAD_TO_STD * deviation, LEAST_LENGTH_SPREAD)
        is_odd = distance > np.maximum(np.log(self.LENGTH_RATIO), self.LENGTH_DEVIATIONS * spread)
        is_odd &= np.abs(lengths - usual) >= thresholds.FEWEST_STEPS
        is_odd |= (lengths == 0) | ((lengths <= 2) & (usual >= 4 * thresholds.FEWEST_STEPS))
        return usual, is_odd


class Short(OddLength):
    name = "short"
    title = "Aborted or very short"
    reason = "An unfinished attempt is imitated as if it were a success."
    remedy = "Watch it, and drop it if it is unfinished."
    needs = "three episodes or more"
    evidence = Evidence(plots_whole_episode=True)
    explains = ("grasps", "end-flags")
    is_shorter = True

    def covers(self, own: Finding, other: Finding) -> bool:
        return True


class Long(OddLength):
    name = "long"
    goes_by_length_alone = True
    is_symptom = True
    title = "Unusually long"
    reason = "It often has retries, or the recorder was left running. Training samples it more than the others."
    remedy = "Watch it, and drop it if it has retries."
    needs = "three episodes or more"
    evidence = Evidence(plots_whole_episode=True)
    is_shorter = False


def _can_compare(dataset: DatasetStatistics) -> bool:
    return dataset.unit == "episode" and bool(np.isfinite(dataset.lengths).sum() >= thresholds.FEWEST_TO_COMPARE)


def _group_medians(values: Array, groups: Array) -> Array:
    """Returns, for each value, the median of its group."""
    ordered, sizes = values[np.lexsort((values, groups))], np.bincount(groups)
    start, size = (np.cumsum(sizes) - sizes)[groups], sizes[groups]
    return np.asarray((ordered[start + (size - 1) // 2] + ordered[start + size // 2]) / 2)
