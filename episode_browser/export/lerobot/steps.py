"""The steps of a source's episode that one exported episode holds."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...curation.reviews import Span
from ...loaders.readers import Array


@dataclass(frozen=True)
class Steps:
    """There is more than one run where the two sides of a cut are joined. `steps[row]` is the step of that row."""

    runs: tuple[range, ...] = ()
    is_interrupted: bool = False
    """Whether the source's episode goes on after a cut, as another exported episode."""

    @classmethod
    def of(cls, spans: Iterable[Span]) -> Self:
        return cls(tuple(range(first, last + 1) for first, last in spans if first <= last))

    def __len__(self) -> int:
        return sum(map(len, self.runs))

    def as_array(self) -> Array:
        return np.concatenate([np.arange(run.start, run.stop) for run in self.runs])

    def __getitem__(self, row: int) -> int:
        return self.at_rows(row, row + 1 or None).runs[0].start

    def __str__(self) -> str:
        return ", ".join(f"{first}–{last}" for first, last in self.spans)

    @property
    def spans(self) -> list[Span]:
        return [(run[0], run[-1]) for run in self.runs]

    @property
    def unbroken(self) -> range | None:
        return self.runs[0] if len(self.runs) == 1 else None

    def at_rows(self, start: int, stop: int | None) -> Self:
        """Returns the steps of these rows, which are given as in a slice."""
        rows, runs, before = range(len(self))[start:stop], [], 0
        for run in self.runs:
            runs.append(run[max(rows.start - before, 0) : max(rows.stop - before, 0)])
            before += len(run)
        return replace(self, runs=tuple(filter(None, runs)))

    def count_before(self, step: int) -> int:
        return sum(len(range(run.start, min(run.stop, step))) for run in self.runs)

    def take(self, values: Array) -> Array:
        """Returns these steps of an array that has a row for each of the source's. It may be a view."""
        parts = [values[run.start : run.stop] for run in self.runs]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)
