"""Finds the stretches of steps in which a condition holds. A search goes on where its last call left off."""

import hashlib
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from uuid import uuid4

import numpy as np
import pyarrow as pa

from ...loaders.errors import result_or_damage
from ...loaders.model import Dataset, StepBlock
from ...loaders.readers import Array
from ...loaders.sources import ByteCache
from ..dataset import ReviewedDataset
from ..query import QueryError, Term, holds
from .column import numbers
from .table import EpisodeTable

MOST_MOMENTS = 200_000
BATCH_STEPS = 1_000_000


@dataclass(frozen=True, eq=False)
class Moments:
    """What a search has found so far. The masks are indexed by position."""

    stretches: Array
    """Each row is a position, a first step and a last step, in that order."""
    is_searched: Array
    is_unreadable: Array
    is_lacking: Array
    """Whether the episode lacks a dimension that the condition names."""


class _Search:
    def __init__(self, count: int) -> None:
        self.found = Moments(np.empty((0, 3), np.int64), *np.zeros((3, count), bool))
        self.lock = threading.Lock()


_SEARCHES = ByteCache[_Search](
    "searches of steps", lambda each: each.found.stretches.nbytes + 3 * len(each.found.is_searched)
)


def search(
    reviewed: ReviewedDataset, table: EpisodeTable, terms: Sequence[Term], wanted: Array, seconds: float
) -> Moments:
    """Searches those of the `wanted` episodes that it has not, for about that long. Raises DatasetError."""
    if any("episode" not in partition for term in terms for partition in term.windows):
        remedy = "Write it as in lag(reward) over (partition by episode order by step)."
        raise QueryError("a window over steps must stay within an episode", remedy)
    names = sorted({name for term in terms for name in term.names})
    key = reviewed.cached("search", None, uuid4), tuple(terms), _version_of(table, names)
    state, deadline = _SEARCHES.fetch(key, lambda: _Search(len(table))), time.monotonic() + seconds
    with state.lock:
        waiting = np.flatnonzero(wanted & ~state.found.is_searched).tolist()
        if waiting:
            for batch in _batches(table.dataset, waiting, table.dimensions.fields(names), deadline):
                state.found = _with_batch(state.found, table, terms, batch)
            _SEARCHES.put(key, state)
        return state.found


def _version_of(table: EpisodeTable, names: Sequence[str]) -> bytes:
    """A condition may also name columns of the episodes, which change with the scan and the reviews."""
    digest = hashlib.sha256(table.own.version.encode() if table.dimensions.are_own(names) else b"")
    for name in filter(table.columns.__contains__, names):
        digest.update(pa.record_batch({"values": table.columns[name].values}).serialize())
    return digest.digest()


def _batches(
    dataset: Dataset, positions: list[int], fields: Sequence[str], deadline: float
) -> Iterator[list[StepBlock | int]]:
    batch, steps = list[StepBlock | int](), 0
    for block in _blocks(dataset, positions, fields):
        batch.append(block)
        steps += 0 if isinstance(block, int) else int(block.lengths.sum())
        if time.monotonic() > deadline:
            break
        if steps >= BATCH_STEPS:
            yield batch
            batch, steps = [], 0
    if batch:
        yield batch


def _blocks(dataset: Dataset, positions: list[int], fields: Sequence[str]) -> Iterator[StepBlock | int]:
    """An episode that cannot be read is yielded as its position."""
    waiting = dict.fromkeys(positions)
    # A remote episode's rows are in the cache since its scan, and its file may be far larger than they are.
    for block in () if dataset.files.is_remote else dataset.read_steps(positions, fields):
        for position in block.positions.tolist():
            del waiting[position]
        if len(block.positions):
            yield block
    for position in waiting:
        read = result_or_damage(partial(_block_of_one, dataset, position, fields))
        yield read if isinstance(read, StepBlock) else position


def _block_of_one(dataset: Dataset, position: int, fields: Sequence[str]) -> StepBlock:
    episode = dataset[position]
    signals = {name: episode.shown_signals[name] for name in fields if name in episode.shown_signals}
    return StepBlock(np.array([position]), np.array([len(episode)]), signals)


def _with_batch(found: Moments, table: EpisodeTable, terms: Sequence[Term], batch: list[StepBlock | int]) -> Moments:
    blocks = [block for block in batch if isinstance(block, StepBlock)]
    unreadable = [position for position in batch if isinstance(position, int)]
    made = Moments(found.stretches, found.is_searched.copy(), found.is_unreadable.copy(), found.is_lacking.copy())
    made.is_searched[unreadable] = made.is_unreadable[unreadable] = True
    if not blocks:
        return made
    positions, lengths = (np.concatenate([getattr(each, part) for each in blocks]) for part in ("positions", "lengths"))
    made.is_searched[positions] = True
    columns = {}
    for name in {name for term in terms for name in term.names}:
        if name in table.columns:
            columns[name] = table.columns[name].values.take(np.repeat(positions, lengths))
            continue
        parts = {block: table.dimensions.values(name, block) for block in blocks}
        for block in (block for block, values in parts.items() if values is None):
            made.is_lacking[block.positions] = True
        columns[name] = _joined(parts)
    new = _stretches(holds(terms, columns.__getitem__, int(lengths.sum())), positions, lengths)
    if len(found.stretches) + len(new) > MOST_MOMENTS:
        raise QueryError(f"it holds in over {MOST_MOMENTS:,} stretches", "Add a condition, such as one on the task.")
    stretches = np.concatenate([found.stretches, new])
    return replace(made, stretches=stretches[np.argsort(stretches[:, 0], kind="stable")])


def _joined(parts: Mapping[StepBlock, Array | None]) -> pa.Array:
    """A number keeps its stored precision, so that a float32 of 0.1 equals 0.1. A flag counts as 0 or 1."""
    filled = [
        np.full(block.lengths.sum(), np.nan, np.float32) if values is None else values
        for block, values in parts.items()
    ]
    values = np.concatenate(filled)
    if values.dtype.kind in "bu" or (values.dtype.kind == "i" and values.itemsize < 8):
        # SQL refuses a difference that does not fit the type, as when it is negative.
        return pa.array(values if values.dtype == np.uint64 else values.astype(np.int64))
    return numbers(values.astype(np.float32) if values.dtype == np.float16 else values)


def _stretches(is_true: Array, positions: Array, lengths: Array) -> Array:
    """A stretch ends with its episode."""
    positions, lengths = positions[lengths > 0], lengths[lengths > 0]
    starts = np.cumsum(lengths) - lengths
    before, after = np.roll(is_true, 1), np.roll(is_true, -1)
    before[starts] = after[starts + lengths - 1] = False
    firsts, lasts = np.flatnonzero(is_true & ~before), np.flatnonzero(is_true & ~after)
    episodes = np.searchsorted(starts, firsts, "right") - 1
    return np.column_stack([positions[episodes], firsts - starts[episodes], lasts - starts[episodes]])
