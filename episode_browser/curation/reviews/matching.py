"""Finds a recording's present episode number, after episodes were added, deleted or renumbered."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from ...loaders.errors import UnavailableError
from .catalogue import Catalogue, Fingerprint

Status = Literal["found", "unread", "ambiguous", "unconfirmed", "changed", "gone"]
REASONS: dict[Status, str] = {
    "unread": "The dataset has changed. Scan all episodes to find this recording.",
    "ambiguous": "The dataset has changed, and several episodes could be this recording.",
    "unconfirmed": "The dataset has changed, and only the number of this episode was known when it was reviewed.",
    "changed": "The episode with this number has changed. It was edited, or it is another recording.",
    "gone": "This recording is no longer in the dataset.",
}


@dataclass(frozen=True, slots=True)
class Match:
    status: Status
    candidates: tuple[int, ...] = ()
    """The episodes that the recording may be."""
    is_final: bool = field(default=False, compare=False)
    """Whether reading further episodes cannot change it."""

    @property
    def episode(self) -> int | None:
        return self.candidates[0] if self.status == "found" else None


def match_any(fingerprints: Sequence[Fingerprint], now: Catalogue) -> Match:
    """Tries a recording's fingerprints until one finds it: first those of this revision, then the newest."""
    matches = []
    for seen in reversed(sorted(fingerprints, key=lambda each: each.revision == now.revision)):  # noqa: C413 (ties too)
        if (found := match(seen, now)).status == "found":
            return found
        matches.append(found)
    return next((each for each in matches if each.status == "unread"), matches[0])


def match(seen: Fingerprint, now: Catalogue) -> Match:
    same_number = (seen.episode,) if now.dataset.has_episode(seen.episode) else ()
    content = now.content(seen.episode) if same_number else 0
    is_contradicted = bool(content and seen.content and content != seen.content)
    if same_number and not is_contradicted:
        is_compared = bool(content and seen.content)
        # Another release may have cut the same files into other episodes. An optional split lists only some.
        is_cut_alike = is_compared or now.dataset.splits_are_optional or seen.listing in ("", now.listing)
        if (seen.revision == now.revision and is_cut_alike) or (not is_compared and now.has_only_grown(seen)):
            return Match("found", same_number, is_final=bool(content))
    if not seen.content:
        return Match("unconfirmed", same_number, is_final=True)
    try:
        return _by_content(seen, now, same_number)
    except UnavailableError:  # its pictures did not arrive
        return Match("unread", same_number)


def _by_content(seen: Fingerprint, now: Catalogue, same_number: tuple[int, ...]) -> Match:
    is_all_read = now.is_all_read  # first, or a scan could end between this and the look-up
    group = now.with_content(seen.content)
    is_only_one = not seen.places or seen.places[0].of == 1
    if len(group) == 1 and is_only_one and now.moves(group[0]):
        return Match("found", tuple(group), is_all_read)
    groups = now.twins(seen.content, seen.pictures)
    if (episode := _among_twins(seen, groups, now)) is not None:
        return Match("found", (episode,), is_all_read)
    if not is_all_read:
        return Match("unread", same_number)
    if groups[-1]:
        nearest_first = sorted(groups[-1], key=lambda episode: abs(episode - seen.episode))
        return Match("ambiguous", tuple(nearest_first), is_final=True)
    # In a dataset that has shrunk, a missing recording was most likely deleted.
    may_be_edited = same_number and (now.is_part or len(now.dataset) >= (seen.episodes_then or 0))
    return Match("changed", same_number, is_final=True) if may_be_edited else Match("gone", is_final=True)


def _among_twins(seen: Fingerprint, groups: list[list[int]], now: Catalogue) -> int | None:
    if not seen.places and seen.pictures and len(groups[1]) == 1:
        return groups[1][0]
    tried = slice(1, None) if seen.pictures else slice(1)
    for group, place in zip(groups[tried], seen.places[tried], strict=False):
        if len(group) == place.of and (place.of == 1 or now.is_all_read):
            return group[place.rank]
        if len(group) > place.of and group[place.rank] == seen.episode:
            return seen.episode
    return seen.episode if seen.episode in groups[-1] and now.has_only_grown(seen) else None
