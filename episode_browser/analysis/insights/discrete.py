"""How often each discrete action is taken, and which follows which."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...loaders.model import Episode, Role
from ...loaders.readers import Array

MOST_ACTIONS = 64


@dataclass(frozen=True, eq=False)
class Transitions:
    field: str
    first: int
    rows: Array  # Each row has an action, the next action, and how often that happens.

    def counts(self) -> Counter[tuple[int, int]]:
        """Counts each pair of an action and the next one. The episode's first action follows -1."""
        return Counter({(-1, self.first): 1} | {(one, after): count for one, after, count in self.rows.tolist()})


def count_transitions(episode: Episode) -> Transitions | None:
    for name, signal in episode.signals.items():
        if signal.role is Role.ACTION and signal.width == 1 and signal.values.dtype.kind in "iu" and len(signal):
            values = signal.values.ravel().astype(np.int64)
            if 0 <= values.min() <= values.max() < MOST_ACTIONS:
                pairs, counts = np.unique(values[:-1] * MOST_ACTIONS + values[1:], return_counts=True)
                return Transitions(name, int(values[0]), np.column_stack([*np.divmod(pairs, MOST_ACTIONS), counts]))
    return None
