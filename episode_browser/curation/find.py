"""Answers a question about a dataset's episodes, for a program or the command."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa

from ..analysis.checks import checks_by_name
from ..links import USUAL_APP, Address
from ..loaders.model import Dataset
from ..results import ResultTable
from .columns import own_columns_of, read_columns_file
from .dataset import ReviewedDataset
from .query import parsed_conditions
from .reviews import keep_list
from .reviews.on_demand import match_reviews
from .selection import Selection
from .stored import SETTLE, PathName
from .table import Answer, EpisodeTable, ask, table_of

NEEDS_A_LOOK = "severity = 'error' desc, severity = 'warning' desc, outcome is not distinct from 'failure' desc"


class Found(list[dict[str, Any]], ResultTable):
    """A row for each episode or moment."""

    title = "Episodes"

    def __init__(self, table: pa.Table, main_columns: list[str], notes: list[str]) -> None:
        super().__init__(table.to_pylist())
        self._table = table
        self.main_columns = main_columns
        """These are the few to show where there is no room for all."""
        self.notes = notes
        """They say what the answer leaves out."""

    @property
    def columns(self) -> list[str]:
        return list(self._table.column_names)

    def _rows(self) -> list[list[Any]]:
        return [list(row.values()) for row in self]

    def to_arrow(self) -> pa.Table:
        return self._table


def find_episodes(
    dataset: Dataset,
    where: str | None = None,
    *,
    when: str | None = None,
    sort: str | None = None,
    columns: PathName | Iterable[PathName] = (),
    frames: bool = False,
    app: str = USUAL_APP,
) -> Found:
    """Returns the table of episodes, with links to `app`. Warns of what it leaves out. Raises DatasetError.

    `where` and `sort` are SQL over the table's columns. `when` is SQL over steps, and gives a row for each stretch
    in which it holds. The files of `columns` are added to the table, and remembered.
    """
    files = list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]
    selection = Selection(where or "", when or "", sort or "")
    found = find(dataset, selection, files, lambda each: list(each.scanner.scan_all(frames=frames)), app)
    for note in found.notes:
        warnings.warn(note, stacklevel=2)
    return found


def find(
    dataset: Dataset,
    selection: Selection,
    files: Iterable[PathName],
    scan: Callable[[ReviewedDataset], object],
    app: str,
) -> Found:
    for text in selection.where, selection.when:
        parsed_conditions(text)  # The scan may take hours.
    reviewed, contents = ReviewedDataset(dataset), list(map(read_columns_file, files))
    own = own_columns_of(reviewed)
    added = [own.add(name, data) for name, data in contents]
    scan(reviewed)
    reviewed.restore()  # An earlier scan may have seen the frames.
    match_reviews(reviewed.review_store, len(dataset))
    own.remember_recordings()
    joined = own.current()
    notes = [f"{each.name}: {text}" for each in added for text in each.remarks]
    notes = list(dict.fromkeys(notes + [f"{each.name}: {text}" for each in joined.files for text in each.warnings]))
    notes += [joined.problem] if joined.problem else []
    if doubt := keep_list(reviewed.review_store).warning:
        notes.append(f"{doubt} {SETTLE}")
    table = table_of(reviewed)
    answer = ask(
        reviewed, table, Selection(selection.where, selection.when, selection.sort or NEEDS_A_LOOK), float("inf")
    )
    notes += answer.reach.sentences if answer.reach else []
    named = [name for name in answer.names if selection.sort or name not in ("severity", "outcome")]
    main = ["episode", *(() if answer.spans is None else ("first", "last")), *table.usual_columns(named), "why"]
    return Found(_as_arrow(table, answer, app), main, notes)


def _as_arrow(table: EpisodeTable, answer: Answer, app: str) -> pa.Table:
    values = {name: column.values.take(answer.positions) for name, column in table.columns.items()}
    spans = {} if answer.spans is None else {"first": answer.spans[:, 0], "last": answer.spans[:, 1]}
    reasons = [
        _why(table, at, outcome) for at, outcome in zip(answer.positions, values["outcome"].to_pylist(), strict=True)
    ]
    added = {"why": pa.array(reasons, pa.string()), "link": pa.array(_links(table, answer, app), pa.string())}
    return pa.table({"episode": values["episode"]} | spans | values | added)


def _why(table: EpisodeTable, position: int, outcome: str | None) -> str | None:
    assessment = table.snapshot.assessment
    findings = [each for each in assessment.against(position) if each.severity != "note"]
    worst_first = sorted(findings, key=lambda each: each.severity != "error")
    titles = [checks_by_name()[each.check].title for each in worst_first if assessment.handled.get(each) != "fixed"]
    if outcome == "failure":
        titles.append("Failed")
    return "; ".join(dict.fromkeys(titles)) or None


def _links(table: EpisodeTable, answer: Answer, app: str) -> Iterator[str | None]:
    address = Address.of(table.dataset)
    for row, episode in enumerate(answer.ids.tolist()):
        if table.dataset.is_in_memory:
            yield None
        elif answer.spans is None:
            yield address.full_link(app, episode)
        else:
            first, last = answer.spans[row].tolist()
            yield address.full_link(app, episode, first) + (f"&range={first}-{last}" if last > first else "")
