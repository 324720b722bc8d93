"""The work on one episode, which needs no other and so can run in any process."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from ..loaders import (
    FREE_MEMORY,
    MEASURED_ROLES,
    Array,
    Dataset,
    DatasetError,
    Episode,
    Flaw,
    Role,
    UnavailableError,
    name_words,
    noting_failures,
)
from . import motion, shapes, timing
from . import thresholds as limit
from .catalogue import Hit
from .declared import disagreement
from .moments import Distribution
from .pictures import frame_hits

WIDEST_SUMMARISED = 512
DIGESTED_ROWS = 8192  # at a time


@dataclass(eq=False)
class Report:
    position: int
    content: int
    with_frames: bool
    length: int | None = None
    """None if its rows cannot be read."""
    task: str | None = None
    total_reward: float | None = None
    success: bool | None = None
    motion_digest: int = 0
    """Zero if it moves too little to be called a copy of another."""
    idle_share: float | None = None
    checked: set[str] = field(default_factory=set)
    hits: list[Hit] = field(default_factory=list)
    leaps: list[motion.Leap] = field(default_factory=list)
    distributions: dict[str, Distribution] = field(default_factory=dict)
    largest_steps: dict[str, Array] = field(default_factory=dict)


def examine(
    dataset: Dataset, position: int, *, frames: bool = False, cutoff: float = 1.0, read: Episode | None = None
) -> Report:
    """`cutoff` is the tally's, and `read` the episode if it is at hand.

    Raises RemoteError or EditedError if the episode could not be looked at, which says nothing about it.
    """
    with noting_failures() as failures, np.errstate(all="ignore"):
        episode, error = dataset.salvage(position) if read is None else (read, None)
        if isinstance(error, UnavailableError):
            raise error
        report = Report(position, content_digest(episode), frames, task=episode.task)
        if error:
            report.checked, report.hits = {"unreadable", error.kind}, [Hit(error.kind, str(error))]
        else:
            report.checked |= set(dataset.verifies)
            try:
                smooth = motion.smooth_motion(episode)
                _examine_rows(report, episode, cutoff, smooth)
                _compare_declared(report, dataset, episode.id)
                _examine_cameras(report, episode, smooth)
                _compare_shapes(report, dataset, episode)
            except MemoryError:
                hit = Hit("unchecked", f"Its {len(episode):,} steps do not fit this machine's memory. {FREE_MEMORY}")
                report = Report(position, report.content, frames, task=episode.task, hits=[hit])
    report.checked.add("unchecked")
    if failures:
        raise failures[0]
    return report


def content_digest(episode: Episode) -> int:
    """Stands for what was recorded. Counters are left out, since deleting another episode changes them."""
    arrays = {name: signal.values for name, signal in episode.signals.items() if signal.role is not Role.COUNTER}
    arrays |= episode.digested
    parts = (part for name in sorted(arrays) for part in chain([ascii(name).encode()], _bytes_of(arrays[name])))
    return _digest(chain([ascii((len(episode), episode.task)).encode()], parts))


def _bytes_of(values: Array) -> Iterator[bytes]:
    for start in range(0, len(values), DIGESTED_ROWS):
        rows = values[start : start + DIGESTED_ROWS]
        yield np.where(rows == rows, rows, np.nan).astype("<f8").tobytes()  # NaN has many bit patterns


def _digest(parts: Iterable[bytes]) -> int:
    """Never zero, and within SQLite's integers."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return int.from_bytes(digest.digest()[:8], "big") >> 1 or 1


def as_hits(warnings: Iterable[str], field_name: str | None = None) -> list[Hit]:
    return [
        Hit(text.kind, str(text), field_name, text.step) if isinstance(text, Flaw) else Hit("oddity", text, field_name)
        for text in warnings
        if getattr(text, "kind", None) != "rate"  # the check of that name is the stricter one
    ]


def _examine_rows(report: Report, episode: Episode, cutoff: float, smooth: motion.Smooth | None) -> None:
    report.length, report.success = len(episode), _success(episode)
    report.checked |= {"oddity", "non-finite"}
    report.hits += [*as_hits(episode.read_warnings), *motion.non_finite(episode)]
    if not len(episode):
        return
    lots = np.random.default_rng(episode.id).random(len(episode))
    for name, signal in episode.signals.items():
        if signal.role in MEASURED_ROLES and 0 < signal.width <= WIDEST_SUMMARISED:
            report.distributions[name] = Distribution.of(signal, episode.id, lots, cutoff)
    rewards = [name for name, signal in episode.signals.items() if signal.role is Role.REWARD and signal.width == 1]
    if rewards:
        report.total_reward = float(episode.signals[min(rewards, key=len)].values.sum(dtype=np.float64))
    if clock := timing.clock_of(episode):
        report.checked |= {"gap", "rate"} if episode.fps else {"gap"}
        report.hits += timing.timing(*clock, episode.fps)
    _examine_motion(report, episode, smooth)


def _examine_motion(report: Report, episode: Episode, smooth: motion.Smooth | None) -> None:
    signals = motion.motion_signals(episode)
    changes = sum(int(np.count_nonzero(signal.rows[1:] != signal.rows[:-1])) for signal in signals.values())
    if changes >= limit.DUPLICATE_VALUES:
        report.motion_digest = _digest(signal.values.tobytes() for _, signal in sorted(signals.items()))
    if not signals or len(episode) < limit.FEWEST_STEPS:
        return
    report.checked.add("no-motion")
    report.hits += motion.no_motion(episode)
    if pairs := motion.comparable_pairs(episode):
        report.checked.add("action-is-state")
        report.hits += motion.action_is_state(episode, pairs)
    wraps: list[Hit] = []
    for name, signal in signals.items():
        if motion.is_continuous(signal) and name in report.distributions and changes:
            report.checked |= {"wrap", "jump"}
            sizes = motion.step_sizes(signal)
            report.largest_steps[name] = sizes.max(axis=0)
            for seen in motion.wraps_and_leaps(name, signal, sizes):
                wraps.append(seen) if isinstance(seen, Hit) else report.leaps.append(seen)
    report.hits += motion.without_copies(wraps)
    if smooth:
        report.checked.add("idle")
        report.idle_share, idle = motion.idleness(episode, smooth)
        report.hits += filter(None, [idle])


def _success(episode: Episode) -> bool | None:
    if episode.success is not None:
        return episode.success
    flags = (signal for name, signal in episode.signals.items() if name_words(name)[-1:] == ["success"])
    return next((bool((signal.values > 0).any()) for signal in flags if signal.role is Role.FLAG), None)


def _compare_declared(report: Report, dataset: Dataset, episode_id: int) -> None:
    declared = {}
    with suppress(DatasetError):  # then they are not checked
        declared = dataset.declared_statistics(episode_id)
    for name, distribution in report.distributions.items():
        if name in declared and distribution.moments.count.min() == distribution.steps:
            report.checked.add("statistics")
            found = {statistic: (values, values) for statistic, values in distribution.moments.named().items()}
            # Writers differ on dividing by n or by n - 1.
            found["std"] = found["std"][0], found["std"][0] * np.sqrt(1 + 1 / max(distribution.steps - 1, 1))
            if hit := disagreement(name, distribution.labels, declared[name], found):
                report.hits.append(hit)


def _compare_shapes(report: Report, dataset: Dataset, episode: Episode) -> None:
    for declared in filter(shapes.is_declared, dataset.schema):
        hit = None
        if declared.name in episode.signals:
            hit = shapes.signal_mismatch(declared, episode.signals[declared.name])
        elif declared.name in episode.cameras and not any(
            known.field == declared.name for known in report.hits if known.weight == "error"
        ):
            hit = shapes.camera_mismatch(declared, episode.cameras[declared.name].info())
        else:
            continue
        report.checked.add("shape")
        report.hits += filter(None, [hit])


def _examine_cameras(report: Report, episode: Episode, smooth: motion.Smooth | None) -> None:
    for name, info in episode.inspect_cameras().items():
        if isinstance(info, UnavailableError):
            raise info
        if isinstance(info, DatasetError):
            report.hits.append(Hit(info.kind, str(info), name))
            continue
        report.hits += (known := as_hits(info.warnings, name))
        if report.with_frames:
            report.checked |= {"black-camera", "frozen-camera"} if smooth else {"black-camera"}
            lacks_frames = any(hit.step is not None for hit in known)
            found = frame_hits(episode, name, smooth)
            report.hits += (hit for hit in found if not (lacks_frames and hit.check == "unreadable"))
