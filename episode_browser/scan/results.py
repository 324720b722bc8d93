"""Gathers the reports of a scan. It grows by a few dozen bytes an episode, and by what is found."""

from dataclasses import dataclass

import numpy as np

from ..loaders import Array, Dataset
from .catalogue import CHECKS, Hit
from .examine import Report
from .moments import Distribution
from .motion import Leap

PROFILED_EPISODES = 400
UNSEEN, ROWS, FRAMES = 0, 1, 2
UNKNOWN = -1
BITS = {name: 1 << index for index, name in enumerate(CHECKS)}


def spread_out(count: int, most: int) -> list[int]:
    """Up to `most` positions, so ordered that any first few cover the whole dataset evenly."""
    bits = max(min(count, most) - 1, 1).bit_length() + 1
    halvings = (int(f"{index:0{bits}b}"[::-1], 2) * count >> bits for index in range(1 << bits))
    return list(dict.fromkeys(halvings))[:most]


@dataclass(frozen=True, eq=False)
class Profile:
    """One signal in one episode, a value for each dimension."""

    mean: Array
    std: Array
    span: Array
    largest_step: Array | None


class Tally:
    """Arrays are by position. What the metadata lists stands in them until the episode is read. Not thread-safe."""

    def __init__(self, dataset: Dataset) -> None:
        count = len(dataset)
        self.ids = np.array(dataset.episode_ids, np.int64)
        self.seen = np.full(count, UNSEEN, np.int8)
        self.is_readable = np.zeros(count, bool)
        self.lengths = np.array(dataset.listed_lengths() or np.full(count, np.nan), np.float64)
        self.task_numbers: dict[str, int] = {}
        listed = dataset.listed_tasks()
        self.tasks = np.array(list(map(self._task_number, listed)) if listed else np.full(count, UNKNOWN), np.int32)
        self.returns, self.idle_shares = np.full((2, count), np.nan)
        self.successes = np.full(count, UNKNOWN, np.int8)
        self.contents, self.motion_digests = np.zeros((2, count), np.int64)
        self.checked = np.zeros(count, np.int32)
        self.hits: dict[int, tuple[Hit, ...]] = {}
        self.leaps: dict[int, list[Leap]] = {}
        self.distributions: dict[str, Distribution] = {}
        self.profiles: dict[int, dict[str, Profile]] = {}
        """Of a spread-out part of a large dataset: the scale that episodes are judged by, and the heat map."""
        self._profiled = set(spread_out(count, PROFILED_EPISODES))
        self._shared_hits: dict[Hit, Hit] = {}
        self.version = 0

    @property
    def scanned(self) -> int:
        return int(np.count_nonzero(self.seen))

    @property
    def cutoff(self) -> float:
        """May be read while another thread adds a report."""
        return max((distribution.cutoff for distribution in list(self.distributions.values())), default=1.0)

    def _task_number(self, task: str | None) -> int:
        return self.task_numbers.setdefault(task, len(self.task_numbers)) if task else UNKNOWN

    def add(self, report: Report) -> None:
        """An episode's rows count once, however often it is reported."""
        at, depth = report.position, FRAMES if report.with_frames else ROWS
        if depth <= self.seen[at]:
            return
        is_new, self.seen[at] = not self.seen[at], depth
        self.version += 1
        self.checked[at] = sum(BITS[name] for name in report.checked)
        if report.hits:
            self.hits[at] = tuple(self._shared_hits.setdefault(hit, hit) for hit in report.hits)
        if not is_new:
            return
        self.contents[at], self.motion_digests[at] = report.content, report.motion_digest
        if report.length is None:
            return
        self.is_readable[at], self.lengths[at], self.tasks[at] = True, report.length, self._task_number(report.task)
        self.returns[at], self.idle_shares[at] = report.total_reward, report.idle_share
        self.successes[at] = UNKNOWN if report.success is None else report.success
        if report.leaps:
            self.leaps[at] = report.leaps
        with np.errstate(all="ignore"):  # garbage values overflow, and show as infinite
            self._add_signals(report)

    def _add_signals(self, report: Report) -> None:
        profiles = {}
        for name, part in report.distributions.items():
            known = self.distributions.get(name)
            key = name if known is None or len(known.labels) == len(part.labels) else f"{name} ({len(part.labels)})"
            own = {statistic: values.astype(np.float32) for statistic, values in part.moments.named().items()}
            profiles[key] = Profile(own["mean"], own["std"], own["max"] - own["min"], report.largest_steps.get(name))
            if self.distributions.setdefault(key, part) is not part:
                self.distributions[key].add(part)
        if report.position in self._profiled:
            self.profiles[report.position] = profiles
