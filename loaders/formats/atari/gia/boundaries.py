"""Finds where episodes begin and end from attention_mask alone, a few kilobytes of each shard."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ....readers.steps import Array
from ....readers.tables.columns import flattened, list_lengths, numbers
from ...hub_tables import Gap, Shards


@dataclass(frozen=True)
class Stretch:
    """The rows of one episode."""

    rows: range
    tokens: int
    starts_at_gap: bool
    ends_at_gap: bool


def find_stretches(shards: Shards, gaps: list[Gap]) -> list[Stretch]:
    """An episode starts on a new row and pads its last one. Adds to `gaps` the row groups that cannot be read."""
    used, is_padded = np.zeros(len(shards), np.int64), np.zeros(len(shards), bool)
    is_lost = np.ones(len(shards), bool)
    for row, batch in shards.scan(["attention_mask"], gaps):
        here = slice(row, row + len(batch))
        used[here], is_padded[here] = _count_tokens(batch.column(0))
        is_lost[here] = False
    breaks = {gap.row for gap in gaps}.union(np.flatnonzero(is_lost).tolist())

    stretches, first = [], 0
    for last in range(len(shards)):
        if not used[last]:
            first = last + 1
        elif is_padded[last] or last + 1 in breaks or last + 1 == len(shards) or not used[last + 1]:
            is_cut = not is_padded[last] and last + 1 in breaks
            stretches.append(
                Stretch(range(first, last + 1), int(used[first : last + 1].sum()), first in breaks, is_cut)
            )
            first = last + 1
    return stretches


def _count_tokens(masks: pa.Array) -> tuple[Array, Array]:
    flags, lengths = numbers(flattened(masks)), list_lengths(masks)
    if flags is None:
        raise TypeError("attention_mask is not a list of flags")
    so_far = np.concatenate([[0], np.cumsum(flags == 1)])[np.cumsum(lengths)]
    used = np.diff(so_far, prepend=0)
    return used, used < lengths
