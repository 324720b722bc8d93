"""Answers a question about a dataset's episodes, for a program or the command."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from ..analysis.checks import Depth
from ..formatting import size_text
from ..links import USUAL_APP, Address
from ..loaders.model import Dataset
from ..results import ResultTable
from .columns import own_columns_of, read_columns_file
from .dataset import ReviewedDataset
from .query import parsed_conditions
from .ranking import NEEDS_A_LOOK, Reason
from .reviews import keep_list
from .reviews.on_demand import match_reviews
from .selection import Selection
from .stored import SETTLE, PathName
from .table import Answer, EpisodeTable, ask, table_of
from .table.built_in import LOOKS
from .table.like import parsed_example

NOTHING = "Nothing stands out"
Moment = tuple[int, int, int]
"""The step to show, and the first and the last one."""


class Found(list[dict[str, Any]], ResultTable):
    """A row for each episode or moment."""

    title = "Episodes"

    def __init__(self, table: pa.Table, main_columns: list[str], notes: list[str], *, are_moments: bool) -> None:
        super().__init__(table.to_pylist())
        self._table, self.are_moments = table, are_moments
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
    like: int | str | None = None,
    by: str = "both",
    columns: PathName | Iterable[PathName] = (),
    frames: bool = False,
    pictures: bool | None = None,
    app: str = USUAL_APP,
) -> Found:
    """Returns the table of episodes, with links to `app`. Warns of what it leaves out. Raises DatasetError.

    `where` and `sort` are SQL over the table's columns. `when` is SQL over steps, and gives a row for each stretch
    in which it holds. `like` is an episode, or a moment such as "6:26-37", and gives those most like it `by`
    "pictures", "motion" or "both". The files of `columns` are added to the table, and remembered.
    Unless `pictures` says otherwise, they are sampled if the question needs them and the dataset is local.
    """
    selection = Selection(where or "", when or "", sort or "", like="" if like is None else str(like), by=by)
    depth = depth_for(dataset, selection, frames=frames, pictures=pictures)
    found = find(dataset, selection, as_files(columns), lambda each: list(each.scanner.scan_all(depth)), app)
    for note in found.notes:
        warnings.warn(note, stacklevel=2)
    return found


def as_files(columns: PathName | Iterable[PathName]) -> list[PathName]:
    return list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]


def _needs_pictures(selection: Selection) -> bool:
    words = re.findall(r"\w+", f"{selection.where} {selection.when} {selection.sort}".lower())
    is_by_pictures = selection.by != "motion" if selection.like else not selection.sort
    return is_by_pictures or not LOOKS.keys().isdisjoint(words)


def depth_for(dataset: Dataset, selection: Selection, *, frames: bool, pictures: bool | None) -> Depth:
    """Nothing is downloaded for its pictures unless the user asks."""
    if pictures is None:
        pictures = _needs_pictures(selection) and not dataset.files.is_remote
    has_cameras = any(field.kind == "camera" for field in dataset.schema)
    return Depth.FRAMES if frames else Depth.SAMPLES if pictures and has_cameras else Depth.ROWS


def scanned_with_columns(
    dataset: Dataset, files: Iterable[PathName], scan: Callable[[ReviewedDataset], object]
) -> tuple[ReviewedDataset, list[str]]:
    """Adds the files of columns, scans, and matches the reviews. The notes say which rows and reviews are unused."""
    reviewed, contents = ReviewedDataset(dataset), list(map(read_columns_file, files))
    own = own_columns_of(reviewed)
    added = [own.add(name, data) for name, data in contents]
    reviewed.restore()  # An earlier scan may have seen more than this one asks for.
    scan(reviewed)
    match_reviews(reviewed.review_store, len(dataset))
    own.remember_recordings()
    joined = own.current()
    notes = [f"{each.name}: {text}" for each in added for text in each.remarks]
    notes = list(dict.fromkeys(notes + [f"{each.name}: {text}" for each in joined.files for text in each.warnings]))
    notes += [joined.problem] if joined.problem else []
    if doubt := keep_list(reviewed.review_store).warning:
        notes.append(f"{doubt} {SETTLE}")
    return reviewed, notes


def find(
    dataset: Dataset,
    selection: Selection,
    files: Iterable[PathName],
    scan: Callable[[ReviewedDataset], object],
    app: str,
) -> Found:
    for text in selection.where, selection.when:
        parsed_conditions(text)  # The scan may take hours.
    if selection.like:
        parsed_example(dataset, selection.like, selection.by)
    reviewed, notes = scanned_with_columns(dataset, files, scan)
    notes += reviewed.policies.current().problems
    table = table_of(reviewed)
    is_ranked = not (selection.sort or selection.like)
    answer = ask(reviewed, table, replace(selection, sort=NEEDS_A_LOOK) if is_ranked else selection, float("inf"))
    notes += answer.remarks
    if dataset.files.is_remote and _needs_pictures(selection) and table.is_partial("needs_look"):
        size = reviewed.bytes_to_sample()
        cost = f"downloads about {size_text(size)}" if size else "may download all of them"
        notes.append(f"The pictures were not looked at, as that {cost}. Add --pictures, or pictures=True, to do so.")
    named = [name for name in answer.names if not (is_ranked and name == "needs_look")]
    reasons = list(map(table.ranking.reasons, answer.positions.tolist()))
    rows = _as_arrow(table, answer, reasons, app, is_ranked=is_ranked)
    leading = [name for name in ("episode", "first", "last", "likeness") if name in rows.column_names]
    main = [*leading, *table.usual_columns(named), "why"]
    return Found(rows, main, notes, are_moments=answer.spans is not None)


def _as_arrow(
    table: EpisodeTable, answer: Answer, reasons: list[list[Reason]], app: str, *, is_ranked: bool
) -> pa.Table:
    values = {name: column.values.take(answer.positions) for name, column in table.columns.items()}
    if answer.spans is not None:
        moments: list[Moment | None] = [(first, first, last) for first, last in answer.spans.tolist()]
    else:
        moments = [_moment_of(each) if is_ranked else None for each in reasons]
    leading = {"episode": values["episode"]}
    if answer.spans is not None or is_ranked:
        leading["first"] = pa.array([moment and moment[1] for moment in moments], pa.int64())
        leading["last"] = pa.array([moment and moment[2] for moment in moments], pa.int64())
    if answer.likeness is not None:
        leading["likeness"] = pa.array(answer.likeness, pa.float64())
    why = ["; ".join(reason.text for reason in each) or (NOTHING if is_ranked else None) for each in reasons]
    added = {"why": pa.array(why, pa.string()), "link": pa.array(_links(table, answer, moments, app), pa.string())}
    return pa.table(leading | values | added)


def _moment_of(reasons: list[Reason]) -> Moment | None:
    """Returns that of the strongest reason which has one."""
    for reason in reasons:
        if reason.step is not None:
            return reason.step, *(reason.span or (reason.step, reason.step))
    return None


def _links(table: EpisodeTable, answer: Answer, moments: list[Moment | None], app: str) -> Iterator[str | None]:
    address = Address.of(table.dataset)
    for episode, moment in zip(answer.ids.tolist(), moments, strict=True):
        if table.dataset.is_in_memory:
            yield None
        elif moment is None:
            yield address.full_link(app, episode)
        else:
            step, first, last = moment
            yield address.full_link(app, episode, step) + (f"&range={first}-{last}" if last > first else "")
