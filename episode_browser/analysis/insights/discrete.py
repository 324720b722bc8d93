"""How often each discrete action is taken, and which follows which."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...loaders.model import Episode, Role
from ...loaders.readers import Array

MOST_CHOICES = 64


@dataclass(frozen=True, eq=False)
class Choices:
    """Of one episode."""

    field: str
    first: int
    transitions: Array
    """A row each: an action, the next, and how often."""


def choices_of(episode: Episode) -> Choices | None:
    for name, signal in episode.signals.items():
        if signal.role is Role.ACTION and signal.width == 1 and signal.values.dtype.kind in "iu" and len(signal):
            values = signal.values.ravel().astype(np.int64)
            if 0 <= values.min() <= values.max() < MOST_CHOICES:
                pairs, counts = np.unique(values[:-1] * MOST_CHOICES + values[1:], return_counts=True)
                return Choices(name, int(values[0]), np.column_stack([*np.divmod(pairs, MOST_CHOICES), counts]))
    return None


def tally(choices: Choices) -> Counter[tuple[int, int]]:
    """An episode's first action follows -1."""
    return Counter(
        {(-1, choices.first): 1} | {(one, after): count for one, after, count in choices.transitions.tolist()}
    )
