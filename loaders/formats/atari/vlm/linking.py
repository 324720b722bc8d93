"""Recovers episodes from rows by a ladder of rules, from the surest to none at all. States are only ever hashed."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ...hub_tables import Gap, Shards

PAGE_ROWS = 100
MOSTLY = 0.5  # the share of rows that must link for a rule to apply
IN_ORDER = 0.9  # the share of links that must be between neighbours for the rows to count as unshuffled

Hash = bytes
Links = dict[int, int]
"""Maps a row to the row that follows it."""


class Rule(StrEnum):
    NEIGHBOURS = "neighbouring states"
    CHAINED = "chained states"
    OVERLAP = "window overlap"
    NONE = "independent samples"


EXPLANATIONS = {
    Rule.NEIGHBOURS: "each row's current_state is in the next row's prev_state.",
    Rule.CHAINED: "the rows are shuffled, so they were chained by the hashes of current_state and prev_state.",
    Rule.OVERLAP: "the states do not link, so boundaries are inferred from overlapping images and last_action.",
    Rule.NONE: f"nothing links the rows, so these are pages of {PAGE_ROWS} unrelated samples, with no return.",
}


@dataclass(frozen=True)
class Linked:
    rule: Rule
    episodes: list[list[int]]
    ambiguous: int = 0
    """This many chains were stopped because several rows could follow."""


@dataclass(frozen=True, slots=True)
class _Row:
    state: Hash | None
    earlier: tuple[Hash, ...]
    """This is prev_state without repeats of the row's own state, so it is empty at an episode's start."""
    action: object
    last_action: object


def link_rows(shards: Shards, gaps: list[Gap]) -> Linked:
    """Adds to `gaps` the row groups that cannot be read; their rows are in no episode."""
    if {"prev_state", "current_state"} <= set(shards.schema.names):
        rows = dict(_scan(shards, ["prev_state", "current_state", "action", "last_action"], _state_row, gaps))
        if linked := _by_states(rows):
            return linked
    windows = dict(_scan(shards, ["images", "last_action"], _windows, gaps))
    lost = {gap.row for gap in gaps}
    links = {
        row - 1: row
        for row in windows
        if row - 1 in windows and row not in lost and _overlap(windows[row - 1], windows[row])
    }
    if len(links) >= MOSTLY * max(len(windows) - 1, 1):
        return Linked(Rule.OVERLAP, _chains(list(windows), links))
    numbers = list(windows)
    return Linked(Rule.NONE, [numbers[start : start + PAGE_ROWS] for start in range(0, len(numbers), PAGE_ROWS)])


def _scan(shards: Shards, columns: list[str], digest: Callable[..., Any], gaps: list[Gap]) -> Iterator[tuple[int, Any]]:
    for first, batch in shards.scan(columns, gaps):
        for row, values in enumerate(zip(*(batch[name].to_pylist() for name in columns), strict=True), first):
            yield row, digest(*values)


def _hash(value: object) -> Hash:
    data = value.get("bytes") or value.get("path") if isinstance(value, dict) else value
    return hashlib.sha1(data if isinstance(data, bytes) else repr(data).encode(), usedforsecurity=False).digest()


def _state_row(previous: list[bytes] | None, current: bytes | None, action: object, history: list[str] | None) -> _Row:
    earlier = tuple(_hash(state) for state in previous or () if state and state != current)
    return _Row(_hash(current) if current else None, earlier, action, history[-1] if history else None)


def _by_states(rows: dict[int, _Row]) -> Linked | None:
    holders = defaultdict(list)
    for number, row in rows.items():
        holders[row.state].append(number)
    continuing = [number for number, row in rows.items() if row.earlier]

    beside = {
        end: {n - 1: n for n in continuing if n - 1 in rows and rows[n - 1].state == rows[n].earlier[end]}
        for end in (0, -1)
    }
    # The newest state is normally last; neighbours show if it is first.
    end = 0 if len(beside[0]) > max(len(beside[-1]), MOSTLY * len(continuing)) else -1
    linkable = [number for number in continuing if rows[number].earlier[end] in holders]
    if not linkable or len(linkable) < MOSTLY * len(continuing):
        return None
    if len(beside[end]) >= IN_ORDER * len(linkable):
        return Linked(Rule.NEIGHBOURS, _chains(list(rows), beside[end]))

    followers = defaultdict(list)
    for number in linkable:
        before = holders[rows[number].earlier[end]]
        if len(before) > 1:  # games often start from one and the same state, and part ways by their actions
            before = [other for other in before if rows[other].action == rows[number].last_action]
        for other in before:
            followers[other].append((number, len(before)))
    links = {number: after[0][0] for number, after in followers.items() if len(after) == 1 and after[0][1] == 1}
    if not _newest_is_at(end, rows, links):
        return None
    return Linked(Rule.CHAINED, _chains(list(rows), links), len(followers) - len(links))


def _newest_is_at(end: int, rows: dict[int, _Row], links: Links) -> bool:
    """Taking the oldest state for the newest would also give chains, but ones that skip steps."""
    testable = [(rows[one], rows[other]) for one, other in links.items() if len(set(rows[other].earlier)) > 1]
    inner = -2 if end else 1
    agreeing = sum(bool(one.earlier) and one.earlier[end] == other.earlier[inner] for one, other in testable)
    return agreeing >= MOSTLY * len(testable)


def _windows(images: list[Any] | None, actions: list[str] | None) -> tuple[list[Hash], list[str]]:
    return [_hash(image) for image in images or ()], actions or []


def _overlap(before: tuple[list[Hash], list[str]], after: tuple[list[Hash], list[str]]) -> bool:
    """Returns whether both windows moved on by one. They may still be growing, early in an episode."""

    def moved_on(old: Sequence[object], new: Sequence[object]) -> bool:
        kept = new[:-1]
        return len(new) >= len(old) and len(kept) <= len(old) and list(old[len(old) - len(kept) :]) == list(kept)

    return len(after[0]) > 1 and moved_on(before[0], after[0]) and moved_on(before[1], after[1])


def _chains(rows: list[int], links: Links) -> list[list[int]]:
    """Returns the chains in the order in which their first rows are stored."""
    followed, unseen, chains = set(links.values()), set(rows), []
    for start in sorted(rows, key=followed.__contains__):  # rows on a cycle are left for last
        chain: list[int] = []
        row: int | None = start
        while row in unseen:
            unseen.remove(row)
            chain.append(row)
            row = links.get(row)
        if chain:
            chains.append(chain)
    return sorted(chains)
