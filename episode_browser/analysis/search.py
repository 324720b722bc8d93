"""Finds the moments, or the episodes, that are most like an example, among vectors that describe them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..loaders.readers import Array

SCALE = 127  # A vector's components, which lie between -1 and 1, are stored as bytes.
CLUSTERS, SHORTLIST = 512, 4000  # A search reads about so many rows, however many there are.
RARE = 1  # From this rarity on, a row shows something unusual.
CANDIDATES = 400  # from each index
BACKGROUND = 256  # So many vectors tell how alike two moments are by chance.
LEAST_VARIANCE = 0.002


def unit(vectors: Array, noise: float = 1e-6) -> Array:
    """Scales each vector to a length of 1, or to less if it is hardly longer than `noise`."""
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + noise))


def likeness(vectors: Array, examples: Array) -> Array:
    """Returns a row for each vector and a column for each example: 1 if they are the same, and 0 if unrelated."""
    vectors, examples = vectors.astype(np.float32), examples.astype(np.float32)
    sizes = (vectors**2).sum(axis=1)[:, None] + (examples**2).sum(axis=1)
    return np.asarray(2 * (vectors @ examples.T) / np.maximum(sizes, 1))


def _keys(positions: Array | int, steps: Array | int) -> Array:
    return np.asarray((np.asarray(positions, np.int64) << 32) + steps)


@dataclass(frozen=True, eq=False)
class Index:
    """Its rows are ordered by position, and then by step."""

    keys: Array
    vectors: Array
    rarities: Array
    """How much of each row is unusual."""
    centres: Array
    clusters: list[Array]

    @property
    def nbytes(self) -> int:
        return self.keys.nbytes + self.vectors.nbytes + self.rarities.nbytes

    @cached_property
    def positions(self) -> Array:
        return (self.keys >> 32).astype(np.int32)

    def steps(self, rows: Array) -> Array:
        return np.asarray(self.keys[rows] & 0xFFFFFFFF)

    def rows_around(self, positions: Array, steps: Array) -> tuple[Array, Array, Array]:
        """Returns each episode's rows before and after its step, and how far from the first to the second that lies.

        Beyond an episode's ends both are the same row. They are -1 if it has none.
        """
        wanted = _keys(positions, steps.clip(0))
        after = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        before, after = (np.where(self.positions[rows] == positions, rows, -1) for rows in ((after - 1).clip(0), after))
        before, after = np.where(before < 0, after, before), np.where(after < 0, before, after)
        return (
            before,
            after,
            ((wanted - self.keys[before]) / np.maximum(self.keys[after] - self.keys[before], 1)).clip(0, 1),
        )

    def rows_of(self, position: int, first: int, last: int) -> Array:
        """Returns the rows within these steps, or else the nearest. It is empty if the episode has none."""
        rows = np.arange(*np.searchsorted(self.keys, [_keys(position, first), _keys(position, last + 1)]))
        if len(rows) or not len(self.keys):
            return rows
        before, after, share = self.rows_around(np.array([position]), np.array([(first + last) // 2]))
        return np.asarray(np.where(share < 0.5, before, after)[before >= 0])

    def weight_of(self, rows: Array) -> float:
        """A match counts for more the less often it comes about by chance. One camera may be all that shows a hand."""
        others = self.vectors[:: -(-len(self.keys) // BACKGROUND)]
        alike = np.sort(likeness(others, self.vectors[rows]), axis=0)
        return float(1 / (alike[: max(len(alike) * 9 // 10, 1)].var(axis=0).mean() + LEAST_VARIANCE))

    def nearest(self, row: int, is_wanted: Array) -> Array:
        """Returns the wanted episodes' rows that are most like this one, from the clusters that are nearest to it."""
        example, parts, room = self.vectors[row][None], [], SHORTLIST
        for cluster in np.argsort(-likeness(self.centres, example)[:, 0], kind="stable").tolist():
            members = self.clusters[cluster]
            parts.append(members[is_wanted[self.positions[members]]])
            if (room := room - len(parts[-1])) <= 0:
                break
        rows = np.concatenate(parts)
        return np.asarray(rows[np.argsort(-likeness(self.vectors[rows], example)[:, 0], kind="stable")[:CANDIDATES]])


def _clustered(vectors: Array, rarities: Array) -> tuple[Array, list[Array]]:
    """Returns some of the vectors as centres, and the rows that are nearest to each.

    Half of the centres are rare pictures, which would otherwise be scattered by the pose that the arm had in them.
    """
    if len(vectors) <= SHORTLIST:
        return vectors[:1], [np.arange(len(vectors))]
    random, rarest = np.random.default_rng(0), np.flatnonzero(rarities >= RARE)
    chosen = random.permutation(rarest)[: CLUSTERS // 2]
    centres = vectors[np.union1d(chosen, random.choice(len(vectors), CLUSTERS - len(chosen), replace=False))]
    parts = np.array_split(vectors, len(vectors) // SHORTLIST)
    labels = np.concatenate([likeness(part, centres).argmax(axis=1) for part in parts])
    ends = np.bincount(labels, minlength=len(centres)).cumsum()
    return centres, np.split(np.argsort(labels, kind="stable").astype(np.int32), ends[:-1])


class IndexBuilder:
    def __init__(self) -> None:
        self._episodes: dict[int, tuple[Array, Array, Array]] = {}

    def add(self, position: int, steps: Array, vectors: Array, rarities: Array | None = None) -> None:
        stored = (np.nan_to_num(vectors).clip(-1, 1) * SCALE).round().astype(np.int8)
        rarities = np.zeros(len(steps)) if rarities is None else rarities
        self._episodes[position] = _keys(position, steps), stored, rarities.astype(np.float16)

    def index(self) -> Index:
        """Empties the builder, so that the vectors are not held twice."""
        parts = [self._episodes.pop(position) for position in sorted(self._episodes)]
        nothing = np.empty(0, np.int64), np.empty((0, 0), np.int8), np.empty(0)
        keys, vectors, rarities = map(np.concatenate, zip(*parts, strict=True)) if parts else nothing
        return Index(keys, vectors, rarities, *_clustered(vectors, rarities))


@dataclass(frozen=True, eq=False)
class Matches:
    """The best come first."""

    positions: Array
    starts: Array
    """The step of each that answers to the example's first. It may lie before the episode's start."""
    likeness: Array


def matches(indexes: Sequence[Index], position: int, first: int, last: int, is_wanted: Array) -> Matches:
    """Slides the example's steps over the wanted episodes. Each index must have rows of the example's episode."""
    examples = [index.rows_of(position, first, last) for index in indexes]
    anchors = [_anchor(index, rows) for index, rows in zip(indexes, examples, strict=True)]
    found = []
    for index, anchor in zip(indexes, anchors, strict=True):
        rows = index.nearest(anchor, is_wanted)
        found.append(
            np.column_stack([index.positions[rows], index.steps(rows) - index.steps(np.array(anchor)) + first])
        )
    positions, starts = np.unique(np.concatenate(found), axis=0).T
    total, weights = np.zeros(len(positions)), 0.0
    for index, rows, anchor in zip(indexes, examples, anchors, strict=True):
        scores = _likeness_at(index, rows, positions, starts - first)
        weight = index.weight_of(np.array([anchor]))
        total += weight * (scores[:, anchor - rows[0]] + scores.mean(axis=1)) / 2
        weights += weight
    order = np.argsort(-total, kind="stable")
    return Matches(positions[order], starts[order], total[order] / weights)


def _anchor(index: Index, rows: Array) -> int:
    """Returns the row that a match must have above all: one that shows something unusual, or else the middle one."""
    rarities = index.rarities[rows]
    return int(rows[rarities.argmax() if rarities.max() >= RARE else len(rows) // 2])


def _likeness_at(index: Index, examples: Array, positions: Array, shifts: Array) -> Array:
    """Returns a row for each candidate, and a column for each of the example's rows.

    Between two rows of an episode it is interpolated, so that a match is best where it lines up.
    """
    *around, share = index.rows_around(positions[:, None], shifts[:, None] + index.steps(examples))
    rows, places = np.unique(around, return_inverse=True)
    before, after = likeness(index.vectors[rows], index.vectors[examples])[places, np.arange(len(examples))]
    return np.where(around[0] >= 0, before + share * (after - before), 0)
