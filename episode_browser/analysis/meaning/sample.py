"""The actions and states of the episodes from which meanings are inferred."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...loaders.model import MOTION_ROLES, Episode, Role, Signal, naming
from ...loaders.readers import Array
from .meanings import Dimension, matching_columns
from .movement import FEWEST_STEPS, reference_span

WIDEST = 512  # A wider signal is an embedding or a scan, even if a robot's joints were padded.
MOST_VALUES, LEAST_STEPS_KEPT, MOST_STEPS_KEPT = 500_000, 100, 5000  # These bound what is kept of each episode.
USUAL_FPS = 30  # Faster recordings are thinned to about this rate, at which positions and rates look most unlike.
GARBAGE = 1e30  # A value this large, like a missing one, would spoil every sum.
LEAST_SPAN = 0.02  # A dimension is used if it moves by this share of its field's reference span.


@dataclass(frozen=True, eq=False)
class Excerpt:
    """What is kept of one episode. It holds no reference to the episode, which may be large."""

    signals: dict[str, Signal]
    fps: float | None
    stride: int

    @classmethod
    def of(cls, episode: Episode) -> "Excerpt":
        signals = {name: each for name, each in episode.signals.items() if _may_be_motion(name, each)}
        stride = max(int((episode.fps or 0) // USUAL_FPS), 1)
        room = MOST_VALUES // max(sum(signal.width for signal in signals.values()), 1)
        kept = slice(None, stride * min(max(room, LEAST_STEPS_KEPT), MOST_STEPS_KEPT), stride)
        cut = {
            name: replace(each, values=each.without_late_start().values[kept].copy()) for name, each in signals.items()
        }
        return cls(cut, episode.fps, stride)


def _may_be_motion(name: str, signal: Signal) -> bool:
    is_motion = signal.role in MOTION_ROLES or (signal.role is Role.FLAG and naming.is_gripper(name))
    return is_motion and signal.values.size > 0 and signal.width <= WIDEST and not signal.categories


class Sample:
    """Each field has the dimensions that most episodes give it, in their order."""

    def __init__(self, excerpts: Sequence[Excerpt]) -> None:
        self.count, self.fps, self.stride = len(excerpts), excerpts[0].fps, excerpts[0].stride
        self.signals: dict[str, Signal] = {}
        for name in dict.fromkeys(name for excerpt in excerpts for name in excerpt.signals):
            own = [excerpt.signals[name] for excerpt in excerpts if name in excerpt.signals]
            ((usual, _),) = Counter(map(_shape, own)).most_common(1)
            self.signals[name] = next(signal for signal in own if _shape(signal) == usual)
        self.episodes = [self._usable_rows(excerpt) for excerpt in excerpts]
        """For each episode, it has the fields that are long enough, and have no missing value."""

    def _usable_rows(self, excerpt: Excerpt) -> dict[str, Array]:
        found = {}
        for name, signal in excerpt.signals.items():
            names, width = _shape(self.signals[name])
            columns = matching_columns(names, width, signal)
            if len(columns) == width and len(signal) > FEWEST_STEPS and (np.abs(signal.rows) < GARBAGE).all():
                # The first row is often stale.
                found[name] = signal.rows[1:, list(columns.values())].astype(np.float64)
        return found

    @property
    def rate(self) -> float | None:
        """Returns how many of the kept rows there are in a second."""
        return self.fps and self.fps / self.stride

    def rows(self, name: str) -> list[Array]:
        return [episode[name] for episode in self.episodes if name in episode]

    def values(self, dimension: Dimension) -> list[Array]:
        name, column = dimension
        return [rows[:, column] for rows in self.rows(name)]

    @cached_property
    def spans(self) -> dict[str, Array]:
        """By field: how far each dimension moves in an episode that uses it well."""
        return {
            name: np.quantile([np.ptp(each, axis=0) for each in rows], 0.75, axis=0, method="nearest")
            if (rows := self.rows(name))
            else np.zeros(signal.width)
            for name, signal in self.signals.items()
        }

    def always_zero(self, name: str) -> tuple[int, ...]:
        is_used = [rows.any(axis=0) for rows in self.rows(name)]
        return tuple(np.flatnonzero(~np.any(is_used, axis=0)).tolist()) if is_used else ()

    def used_among(self, name: str, columns: Sequence[int]) -> list[int]:
        """Returns those of the columns that move, beside the others among them."""
        spans = self.spans[name][list(columns)]
        return [
            column for column, span in zip(columns, spans, strict=True) if span > LEAST_SPAN * reference_span(spans)
        ]

    def joined(self) -> dict[str, Signal]:
        """Returns the episodes that have every field, end to end."""
        whole = [episode for episode in self.episodes if len(episode) == len(self.signals)]
        if not whole:
            return self.signals
        return {
            name: replace(signal, values=np.concatenate([episode[name] for episode in whole]))
            for name, signal in self.signals.items()
        }


def _shape(signal: Signal) -> tuple[tuple[str, ...], int]:
    return tuple(signal.names or ()), signal.width
