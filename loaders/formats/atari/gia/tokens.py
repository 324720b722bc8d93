"""Finds the steps in an episode's tokens: patches, then a separator, then the action."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ....errors import DatasetError
from ....readers.steps import Array
from ....readers.tables.columns import flattened, numbers

PATCH = 1  # in input_types
BINS = 1024  # the ids of actions come just before the separator's
AFTER_PATCHES = 2
ABSENT = -1


def token_column(table: pa.Table, name: str) -> Array:
    """Returns a column's entries over all rows, with ABSENT for nulls."""
    pieces = []
    for chunk in table[name].chunks:
        if (values := numbers(flattened(chunk))) is None or values.ndim != 1:
            raise TypeError(f"{name} is not a list of numbers")
        pieces.append(np.where(values == values, values, ABSENT).astype(np.int32))
    return np.concatenate(pieces)


@dataclass(frozen=True, eq=False)
class Steps:
    first: int
    """Step 0 starts on this token, which is 0 unless the episode's beginning is lost."""
    patches: int
    """Each step has this many patches."""
    actions: Array
    shift: int

    @property
    def size(self) -> int:
        return self.patches + AFTER_PATCHES

    def tokens_of(self, step: int) -> range:
        return range(self.first + step * self.size, self.first + (step + 1) * self.size)


def find_steps(types: Array, positions: Array, ids: Array, file: str) -> Steps:
    """Returns the whole steps among the tokens, which must all have one layout."""
    is_patch = types == PATCH
    starts = np.flatnonzero(is_patch & (positions == 0))
    if not len(starts) or is_patch[starts[0] :].all():
        cause = "these tokens hold no whole Atari step (image patches, a separator and an action)"
        raise DatasetError(file, cause, "Of GIA's tasks only Atari can be decoded: choose an atari-* subset.")
    first = int(starts[0])
    patches = int(np.argmin(is_patch[first:]))
    size = patches + AFTER_PATCHES
    count = (len(types) - first) // size

    def by_step(values: Array) -> Array:
        return values[first : first + count * size].reshape(count, size)

    separators, action_ids = by_step(ids)[:, patches:].T
    shift = int(separators[0]) - BINS if count else 0
    actions = action_ids.astype(np.int64) - shift
    is_sound = (by_step(is_patch) == (np.arange(size) < patches)).all(axis=1) & (by_step(positions)[:, 0] == 0)
    is_sound &= (separators == shift + BINS) & (actions >= 0) & (actions < BINS)
    if not count or not is_sound.all():
        step = int(np.argmin(is_sound)) if count else 0
        cause = f"step {step} is not {patches} patches, a separator and one action, as Atari's are"
        raise DatasetError(file, cause, "Check the tokeniser that wrote it; only Atari subsets can be decoded.")
    return Steps(first, patches, actions, shift)
