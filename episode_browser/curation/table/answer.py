"""The episodes, or the moments, that a selection picks from the table, in its order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from ...loaders.errors import counted, short_list
from ...loaders.readers import Array
from ...loaders.sources import ByteCache
from ..dataset import ReviewedDataset
from ..query import QueryError, Term, conditions, holds, ordered, orderings
from ..selection import Selection
from .classes import Classes, classes_of
from .like import alike
from .moments import Moments, search
from .table import EpisodeTable

MOST_GROUPS = 200
SPAN = ("first", "last")


@dataclass(frozen=True, eq=False)
class Reach:
    """How far a search of steps has got, among the episodes that the other conditions leave."""

    searched: int
    wanted: int
    is_searching: bool
    """Whether asking again will get further."""
    unreadable: list[int]
    lacking: list[int]

    @property
    def sentences(self) -> list[str]:
        said = []
        if self.searched < self.wanted:
            said.append(f"The steps of {self.searched:,} of {counted(self.wanted, 'episode')} have been read so far.")
        if self.unreadable:
            said.append(f"These episodes cannot be read, and were not searched: {short_list(self.unreadable, 6)}.")
        if self.lacking:
            said.append(f"These episodes lack a dimension that the condition names: {short_list(self.lacking, 6)}.")
        return said


@dataclass(frozen=True, eq=False)
class Answer:
    positions: Array
    ids: Array
    """These two give each row's episode."""
    spans: Array | None
    """If the rows are moments: the first and the last step of each."""
    names: tuple[str, ...]
    """The columns of episodes that the selection names."""
    is_partial: bool
    """Whether what has not been scanned or searched could change it."""
    groups: Classes | None
    reach: Reach | None
    likeness: Array | None
    """If the rows are like an example: how much, where 1 is the same."""
    remarks: list[str]
    """They say what the answer rests on, and what it leaves out."""

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def episodes(self) -> Array:
        """Returns the positions of the rows' episodes, each once, in the rows' order."""
        if self.spans is None:
            return self.positions
        return self.positions[np.sort(np.unique(self.positions, return_index=True)[1])]


_ANSWERS = ByteCache[Answer]("answers to questions", lambda each: 2000 + 48 * len(each))


def ask(
    reviewed: ReviewedDataset, table: EpisodeTable, selection: Selection, seconds: float, including: int | None = None
) -> Answer:
    """Raises DatasetError. A condition over steps is searched for about `seconds`, and further by the next call.

    Of a remote dataset, only the episodes that a scan has fetched are searched. The position `including` is listed
    whether or not it matches.
    """
    key = table.version, selection, including
    if (known := _ANSWERS.get(key)) is not None and not (known.reach and known.reach.is_searching):
        return known
    where, when = conditions(selection.where, table), conditions(selection.when, table)
    order = orderings(selection.sort, _Sortable(table))
    group = table.column_named(selection.group) if selection.group else None
    of_steps = [term for term in where + when if not term.names <= table.columns.keys()]
    of_episodes = [term for term in where + when if term not in of_steps]
    if when and not of_steps:
        raise QueryError("it names nothing that changes from step to step", 'Name a dimension, such as "action[0]".')
    chosen = holds(of_episodes, lambda name: table.columns[name].values, len(table))
    positions, spans, reach, likeness, remarks = np.flatnonzero(chosen), None, None, None, []
    if selection.like:
        if of_steps:
            raise QueryError("a condition over steps cannot be joined with an example", "Leave out one of the two.")
        similar = alike(table, selection.like, selection.by, chosen)
        positions, spans, likeness, remarks = similar.positions, similar.spans, similar.likeness, similar.remarks
    elif of_steps:
        is_at_hand = table.snapshot.statistics.is_scanned if table.dataset.files.is_remote else True
        found = search(reviewed, table, of_steps, chosen & is_at_hand, seconds)
        stretches = found.stretches[chosen[found.stretches[:, 0]]]
        positions, spans, reach = stretches[:, 0], stretches[:, 1:], _reach(table, found, chosen, chosen & is_at_hand)
    if including is not None and including not in positions:
        at = 0 if selection.like else np.searchsorted(positions, including)
        likeness = None if likeness is None else np.insert(likeness, at, np.nan)
        positions, spans = np.insert(positions, at, including), None if spans is None else np.insert(spans, at, 0, 0)
    named = [name for term in (*where, *when, *order) for name in sorted(term.names) if name in table.columns]
    names = tuple(dict.fromkeys([*named, group.name] if group else named))
    is_partial = any(map(table.is_partial, names)) or bool(reach and reach.searched < reach.wanted)
    is_partial |= bool(selection.like) and table.is_partial("needs_look")
    remarks += reach.sentences if reach else []
    remarks += [table.ranking.labels.sentence] if "like_rejected" in names else []
    groups = classes_of(group, MOST_GROUPS) if group else None
    rows = _in_order(table, positions, spans, order, groups)
    positions, spans = positions[rows], None if spans is None else spans[rows]
    ids, likeness = table.snapshot.statistics.ids[positions], None if likeness is None else likeness[rows]
    return _ANSWERS.put(key, Answer(positions, ids, spans, names, is_partial, groups, reach, likeness, remarks))


class _Sortable:
    """The names that an order may use. It has no steps to go by, but a moment has its `first` and `last`."""

    def __init__(self, table: EpisodeTable) -> None:
        self._names = {name.casefold(): name for name in (*table.columns, *SPAN)}
        self.choices = table.choices

    def resolve(self, name: str) -> str | None:
        return self._names.get(name.casefold())

    def names(self) -> list[str]:
        return list(self._names.values())


def _reach(table: EpisodeTable, found: Moments, wanted: Array, at_hand: Array) -> Reach:
    ids, is_searching = table.snapshot.statistics.ids, bool((at_hand & ~found.is_searched).any())
    unreadable, lacking = (ids[wanted & each].tolist() for each in (found.is_unreadable, found.is_lacking))
    return Reach(int((wanted & found.is_searched).sum()), int(wanted.sum()), is_searching, unreadable, lacking)


def _in_order(
    table: EpisodeTable, positions: Array, spans: Array | None, order: list[Term], groups: Classes | None
) -> Array:
    def column(name: str, part: str) -> pa.Array:
        if name in SPAN:
            return pa.nulls(len(positions), pa.int64()) if spans is None else pa.array(spans[:, SPAN.index(name)])
        return getattr(table.columns[name], part).take(positions)

    rows = ordered(order, lambda name: column(name, "values"), lambda name: column(name, "ranks"), len(positions))
    return rows[np.argsort(groups.indexes[positions[rows]], kind="stable")] if groups else rows
