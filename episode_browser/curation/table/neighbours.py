"""The episodes before and after one in a link's list, for the player."""

from typing import NamedTuple, TypedDict

from ...loaders.readers import Array
from ..dataset import ReviewedDataset
from ..query import QueryError
from ..selection import Selection
from .answer import Answer, ask
from .table import EpisodeTable, table_of

SEARCH_S = 0.2


class Around(NamedTuple):
    answer: Answer
    positions: Array
    """These are the answer's episodes, and the one asked about in its place even if it does not match."""
    here: int
    problem: str | None


class Neighbourhood(TypedDict):
    neighbours: list[int]
    rank: int | None
    """It is None if the episode itself does not match."""
    count: int
    isPartial: bool
    problem: str | None
    """It says why the filter is not applied, if it is not."""


def around(reviewed: ReviewedDataset, table: EpisodeTable, selection: Selection, position: int) -> Around:
    """A link's frame must open even where its filter cannot be used, as when it names a colleague's own column."""
    try:
        answer = listed = ask(reviewed, table, selection, SEARCH_S)
        if position not in answer.positions:
            listed = ask(reviewed, table, selection, SEARCH_S, position)
    except QueryError as error:
        return around(reviewed, table, Selection(), position)._replace(problem=str(error))
    return Around(answer, listed.episodes, int((listed.episodes == position).argmax()), None)


def neighbourhood(reviewed: ReviewedDataset, selection: Selection, position: int, reach: int) -> Neighbourhood:
    table = table_of(reviewed, position, selection.ranking)
    answer, positions, here, problem = around(reviewed, table, selection, position)
    return {
        "neighbours": table.snapshot.statistics.ids[positions[max(here - reach, 0) : here + reach + 1]].tolist(),
        "rank": here if position in answer.positions else None,
        "count": len(answer.episodes),
        "isPartial": answer.is_partial,
        "problem": problem,
    }
