"""Episodes that are copies of each other, exactly or nearly."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import numpy as np

from ....loaders.errors import short_list
from ....loaders.model import Role, short_digest
from ....loaders.readers import Array
from ...meaning import is_continuous, motion_signals, phase_means
from ..check import Check
from ..episode_data import EpisodeData
from ..finding import Finding, Fix
from ..neighbours import likely_neighbours
from ..statistics import DatasetStatistics

Measurement = TypeVar("Measurement")

COPIES_NAMED = 5
PHASES, SKETCH, HASHES = 16, 32, 8
STEPS_AT_ONCE = 100_000


class Copy(Check[Measurement]):
    reason = "It counts twice, and may end up in both training and validation."
    remedy = "Drop all copies but one."
    needs = "two episodes with motion"
    DUPLICATE_VALUES = 16  # This many values must change in an episode before it can be called a copy.

    def count_checked(self, measured: int, dataset: DatasetStatistics) -> int:
        return measured if measured > 1 else 0

    def fixes_for(self, finding: Finding) -> tuple[Fix, ...]:
        """The first copy stays."""
        return super().fixes_for(finding) if (finding.other or 0) < (finding.episode or 0) else ()


class Duplicate(Copy[int]):
    name = "duplicate"
    title = "Duplicate"
    joins_common_findings = False
    explains = ("near-duplicate",)

    def measure(self, data: EpisodeData) -> int | None:
        """Returns a digest of the actions and states."""
        if data.changed_values < self.DUPLICATE_VALUES:
            return None
        return short_digest(signal.values.tobytes() for _, signal in sorted(motion_signals(data.episode).items()))

    def assess(self, measurements: Mapping[int, int], dataset: DatasetStatistics) -> Iterable[Finding]:
        by_digest = defaultdict(list)
        for episode in sorted(measurements):
            by_digest[measurements[episode]].append(episode)
        for copies in (episodes for episodes in by_digest.values() if len(episodes) > 1):
            unnamed = len(copies) - 1 - COPIES_NAMED
            for episode in copies:
                others = [other for other in copies[: COPIES_NAMED + 1] if other != episode][:COPIES_NAMED]
                named = short_list(others) + (f" and {unnamed:,} more" if unnamed > 0 else "")
                message = f"Its actions and states are identical to those of episode {named}."
                yield self.finding(message, episode=episode, other=others[0])


@dataclass(frozen=True, eq=False, slots=True)
class Fingerprint:
    sketch: Array  # It is a random projection of the trajectory, which roughly keeps distances.
    spread: float  # The trajectory strays this far from its own mean, on the same scale.
    hashes: Array  # These are the lowest hashes of its moves. A shortened copy shares most of them.


class NearDuplicate(Copy[Fingerprint]):
    name = "near-duplicate"
    title = "Near-duplicate"
    common_remedy = "Most episodes repeat another, so the dataset holds less than it seems to. Record more varied ones."
    needs = "two episodes with continuous motion, over 16 steps or more"
    NEAR_OF_OWN_SPREAD = 0.02  # A near-duplicate differs from its twin by less than this share of its own motion.
    NEAR_OF_USUAL_DISTANCE = 0.08  # It also differs by less than this share of the usual distance between episodes.
    SHARED_HASHES = 4  # A shortened copy shares this many of the hashes that are kept of each episode.

    def measure(self, data: EpisodeData) -> Fingerprint | None:
        motion = data.motion
        # A copy is one whatever its numbers mean, and keyboard commands alone are too much alike to tell.
        states = [*motion.positions.values()] or [
            signal
            for name, signal in motion_signals(data.episode, Role.STATE).items()
            if name in motion.by_column and is_continuous(signal)
        ]
        signals = states[:1] + [*motion.actions.values()][:1]
        if not signals or len(data.episode) < PHASES or data.changed_values < self.DUPLICATE_VALUES:
            return None
        rows = np.hstack([signal.rows for signal in signals])
        poses = phase_means(rows, PHASES)
        sketch = poses.ravel() @ _projection(poses.size)
        return Fingerprint(sketch, float(np.linalg.norm(poses - poses.mean(axis=0))), _lowest_hashes(rows))

    def assess(self, measurements: Mapping[int, Fingerprint], dataset: DatasetStatistics) -> Iterable[Finding]:
        episodes = sorted(measurements)
        prints = [measurements[episode] for episode in episodes]
        earliest: dict[int, tuple[int, str]] = {}
        for one, other, words in self.pairs(prints):
            for own, twin in (one, other), (other, one):
                if twin < earliest.get(own, (len(prints),))[0]:
                    earliest[own] = twin, words
        for own, (twin, words) in earliest.items():
            yield self.finding(f"{words} episode {episodes[twin]}.", episode=episodes[own], other=episodes[twin])

    def pairs(self, prints: list[Fingerprint]) -> list[tuple[int, int, str]]:
        """Returns the places of each two that are near-copies, with the words that say how."""
        return [*self._close(prints), *self._overlapping(prints)] if len(prints) > 1 else []

    def _close(self, prints: list[Fingerprint]) -> Iterator[tuple[int, int, str]]:
        sketches, spreads = np.array([each.sketch for each in prints]), np.array([each.spread for each in prints])
        # Scripted episodes are all alike, so a copy must also be far closer than two episodes usually are.
        sample = sketches[:: -(-len(sketches) // 32)]
        apart = np.linalg.norm(sample[:, None] - sample, axis=2)[np.triu_indices(len(sample), 1)]
        usual = np.quantile(apart, 0.75, method="higher") if len(prints) > 2 else np.inf
        most = np.minimum(self.NEAR_OF_OWN_SPREAD * spreads, self.NEAR_OF_USUAL_DISTANCE * usual)
        for one, other, distance in likely_neighbours(sketches, most):
            share = distance / max(spreads[one], spreads[other])
            yield one, other, f"Its motion is within {max(share, 0.001):.1%} of that of"

    def _overlapping(self, prints: list[Fingerprint]) -> Iterator[tuple[int, int, str]]:
        hashes = np.concatenate([each.hashes for each in prints])
        owners = np.repeat(np.arange(len(prints)), [len(each.hashes) for each in prints])
        _, first, kinds = np.unique(hashes, return_index=True, return_inverse=True)
        is_copy = owners[first[kinds]] != owners
        pairs, counts = np.unique(owners[first[kinds]][is_copy] * len(prints) + owners[is_copy], return_counts=True)
        for pair in pairs[counts >= self.SHARED_HASHES].tolist():
            yield pair // len(prints), pair % len(prints), "Many of its steps are identical to steps of"


@lru_cache(4)
def _projection(size: int) -> Array:
    """Sketches are stored, so this uses the legacy generator, whose numbers no release of NumPy changes."""
    return np.asarray(np.random.RandomState(0).standard_normal((size, SKETCH)) / np.sqrt(SKETCH))


@lru_cache(4)
def _odd_weights(size: int) -> Array:
    return np.asarray(2 * np.random.RandomState(0).randint(2**63, size=size, dtype=np.uint64) + 1)


def _lowest_hashes(rows: Array) -> Array:
    stretches = (rows[start : start + STEPS_AT_ONCE + 1] for start in range(0, len(rows), STEPS_AT_ONCE))
    distinct = sorted({each for stretch in stretches for each in _hashes_of_moves(stretch)[: 2 * HASHES].tolist()})
    return np.array(distinct[: HASHES if len(distinct) >= 2 * HASHES else 0], np.uint64)


def _hashes_of_moves(rows: Array) -> Array:
    """Returns the distinct hashes in ascending order."""
    bits = rows.astype(np.float32, copy=False).view(np.uint32)
    steps = bits.astype(np.uint64) @ _odd_weights(rows.shape[1])
    moves = (steps[:-1] * np.uint64(0x9E3779B97F4A7C15) + steps[1:])[(bits[1:] != bits[:-1]).sum(axis=1) > 1]
    hashes = np.sort((moves ^ (moves >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9))
    return np.concatenate([hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]]])
