"""Groups the exported episodes that are copies, near-copies or parts of one recording."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from ...analysis.checks import Depth
from ...analysis.checks.episode_data import EpisodeData
from ...analysis.checks.rules.duplicates import Duplicate, Fingerprint, NearDuplicate
from ...analysis.meaning import Meanings
from ...loaders.model import Dataset, Episode, Signal
from .layout import Layout
from .rows import chosen_columns
from .vectors import VECTORS


@dataclass(frozen=True)
class Likeness:
    """What the checks for copies measure of a whole episode."""

    digest: int | None
    fingerprint: Fingerprint | None


def likenesses_of(
    dataset: Dataset, episode: Episode, layout: Layout, meanings: Meanings, exported: Meanings
) -> tuple[Likeness, Likeness]:
    """Measures it as it is stored, and by the exported action and state, in which merged sources are comparable."""
    stored = episode.without_late_starts()
    vectors = {
        name: Signal(chosen_columns(stored, feature), role, list(feature.names or ()) or None)
        for role, name in VECTORS.items()
        if (feature := layout.feature(name)) and stored.signals.keys() >= set(feature.fields)
    }
    return _likeness(dataset, stored, meanings), _likeness(dataset, replace(stored, signals=vectors), exported)


def _likeness(dataset: Dataset, episode: Episode, meanings: Meanings) -> Likeness:
    data = EpisodeData(dataset, meanings, episode, None, Depth.ROWS, cutoff=0)
    return Likeness(Duplicate().measure(data), NearDuplicate().measure(data))


def groups_of_copies(keys: Sequence[Hashable], likenesses: Sequence[Sequence[Likeness]]) -> list[list[int]]:
    """Returns the numbers in each group. Episodes with the same key were cut from the same recording."""
    leaders = list(range(len(keys)))

    def leader(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    firsts = dict[Hashable, int]()
    for number, key in enumerate(keys):
        leaders[number] = firsts.setdefault(key, number)
    recordings = list(firsts.values())
    for measured in zip(*(likenesses[number] for number in recordings), strict=True):
        for one, other in _pairs(measured):
            leaders[leader(recordings[one])] = leader(recordings[other])
    groups: dict[int, list[int]] = {}
    for number in range(len(keys)):
        groups.setdefault(leader(number), []).append(number)
    return list(groups.values())


def _pairs(measured: Sequence[Likeness]) -> Iterator[tuple[int, int]]:
    firsts = dict[int, int]()
    for number, each in enumerate(measured):
        if each.digest is not None:
            yield firsts.setdefault(each.digest, number), number
    prints = {number: each.fingerprint for number, each in enumerate(measured) if each.fingerprint}
    numbers = list(prints)
    for one, other, _ in NearDuplicate().pairs(list(prints.values())):
        yield numbers[one], numbers[other]
