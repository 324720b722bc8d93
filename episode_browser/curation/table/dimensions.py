"""The names that a condition over steps can use, and their values in a block of episodes."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...analysis.checks import DatasetStatistics
from ...analysis.meaning import Meaning
from ...loaders.model import MAX_SIGNAL_VALUES, MEASURED_ROLES, Dataset, Role, Signal, StepBlock
from ...loaders.readers import Array
from ..columns import FRAMES, Joined

STEP = "step"


class Dimension(NamedTuple):
    field: str
    label: str
    """Episodes may order their dimensions differently, so each is searched for this label."""


class Dimensions:
    def __init__(self, dataset: Dataset, statistics: DatasetStatistics, own: Joined, taken: Iterable[str]) -> None:
        self._own, self._distributions, self._meanings = own, statistics.distributions, statistics.meanings
        self._float32_fields = {each.name for each in dataset.schema if each.dtype == "float32"}
        self.names = [STEP]
        """These are the names to offer. `action[0]` also names the first dimension, whatever its label."""
        self._own_names: dict[str, str] = {}
        self._stored: dict[str, Dimension] = {}
        used = {STEP, *map(str.casefold, taken)}
        absent = _only_declared(dataset, statistics)
        for field, labels in _labels(dataset, statistics).items():
            spellings = [f"{field}[{label}]" for label in labels]
            if len(labels) == 1 and field.casefold() not in used:
                spellings = [field]
            if field not in absent:
                self.names += spellings
            for at, label in enumerate(labels):
                self._stored.setdefault(f"{field}[{at}]", Dimension(field, label))
                self._stored[f"{field}[{label}]"] = self._stored[spellings[at]] = Dimension(field, label)
        for given in own.step_names:
            name = given
            while name.casefold() in used or name in self._stored:
                name = f"step_{name}"
            self._own_names[name] = given
        self.names[1:1] = self._own_names
        self._spellings = {name.casefold(): name for name in (STEP, *self._stored, *self._own_names)}

    def resolve(self, name: str) -> str | None:
        return name if name in self._stored else self._spellings.get(name.casefold())

    def fields(self, names: Sequence[str]) -> list[str]:
        """Returns the signals that must be read for these names."""
        stored = {self._stored[name].field for name in names if name in self._stored}
        return sorted(stored | {FRAMES} if self.are_own(names) else stored)

    def are_own(self, names: Iterable[str]) -> bool:
        return any(name in self._own_names for name in names)

    def meaning(self, name: str) -> Meaning | None:
        field, label = self._stored.get(name, ("", ""))
        known = self._meanings.fields.get(field)
        return known.meanings[known.labels.index(label)] if known and label in known.labels else None

    def sample(self, name: str) -> Array:
        """Returns values that the scan has seen in the dimension, if any."""
        field, label = self._stored.get(name, ("", ""))
        known = self._distributions.get(field)
        return known.columns()[known.labels.index(label)] if known and label in known.labels else np.empty(0)

    def values(self, name: str, block: StepBlock) -> Array | None:
        """Returns a value for each step of the block, or None if its episodes lack the dimension."""
        if name == STEP:
            return np.asarray(np.arange(block.lengths.sum()) - np.repeat(block.starts, block.lengths))
        if name in self._own_names:
            return np.concatenate(list(self._own_values(self._own_names[name], block)))
        values = _column(block.signals, dimension := self._stored[name])
        # One missing value makes a reader widen all the others, after which a stored 0.1 would not equal 0.1.
        if values is not None and values.dtype == np.float64 and dimension.field in self._float32_fields:
            with np.errstate(over="ignore"):
                narrow = values.astype(np.float32)
            return narrow if np.array_equal(narrow, values, equal_nan=True) else values
        return values

    def _own_values(self, name: str, block: StepBlock) -> Iterator[Array]:
        frames = block.signals.get(FRAMES)
        for position, start, steps in zip(block.positions, block.starts, block.lengths, strict=True):
            own_frames = None if frames is None else Signal(frames.values[start : start + steps])
            yield self._own.curve(name, int(position), int(steps), own_frames)


def _column(signals: Mapping[str, Signal], dimension: Dimension) -> Array | None:
    if (signal := signals.get(dimension.field)) is None:
        return None
    labels = signal.labels
    if dimension.label in labels:
        return signal.rows[:, labels.index(dimension.label)]
    if dimension.label.isdecimal() and int(dimension.label) < signal.width:
        return signal.rows[:, int(dimension.label)]
    return None


def _only_declared(dataset: Dataset, statistics: DatasetStatistics) -> set[str]:
    """Returns the fields that the metadata lists, and that a scan of every episode has not met."""
    if not statistics.is_scanned.all():
        return set()
    return {each.name for each in dataset.schema if each.role in MEASURED_ROLES} - statistics.distributions.keys()


def _labels(dataset: Dataset, statistics: DatasetStatistics) -> dict[str, list[str]]:
    """The rows that have been read are believed before the metadata. A label that repeats gives way to numbers."""
    labels: dict[str, list[str]] = {}
    for key, seen in statistics.distributions.items():
        # The statistics keep the episodes in which a field has another width under a key of their own.
        name = key.removesuffix(f" ({len(seen.labels)})")
        known = labels.setdefault(name if name in statistics.distributions else key, [])
        known += [label for label in seen.labels if label not in known]
    for field in dataset.schema:
        width = math.prod(side or 1 for side in field.shape)
        if field.kind == "signal" and field.role is not Role.EMBEDDING and 0 < width <= MAX_SIGNAL_VALUES:
            given = field.labels if len(field.labels or ()) == width else None
            labels.setdefault(
                field.name, Signal(np.empty((0, *(side or 1 for side in field.shape))), names=given).labels
            )
    return {name: own if len(set(own)) == len(own) else list(map(str, range(len(own)))) for name, own in labels.items()}
