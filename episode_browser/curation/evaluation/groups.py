"""Counts the outcomes of one or more datasets, by dataset or by the values of a column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
import pyarrow as pa

from ...loaders.errors import DatasetError, counted, short_list
from ...loaders.model import Dataset
from ...loaders.readers import Array
from ...summary import dataset_name
from ..dataset import ReviewedDataset
from ..selection import Selection
from ..table import Answer, Column, EpisodeTable, ask, table_of
from ..table.classes import FEW_NUMBERS, Classes, classes_of
from .intervals import Count

MOST_GROUPS = 100
UNLIKE_TASKS = 0.1  # This share of a group's trials would have to change their task, to have the others' mix.
FAR_UNLIKE_TASKS = 0.25  # Up to this share, the mix must also be worth `TELLING_GAIN` of the success rate.
TELLING_GAIN = 0.05
SUCCESS, FAILURE, UNJUDGED = range(3)
OUTCOME_COLUMNS = {"outcome", "recorded_outcome", "success"}


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    condition: str | None
    """It picks the group's episodes, unless the group is a whole dataset."""
    outcomes: Array
    """For each dataset, it has the episodes that succeeded, that failed, and that have no outcome."""

    @property
    def count(self) -> Count:
        successes, failures, _ = self.outcomes.sum(axis=0).tolist()
        return Count(successes, successes + failures)


@dataclass(frozen=True, eq=False)
class Tally:
    column: Column | None
    groups: list[Group]
    warnings: list[str]
    """They say why the rates may mislead."""
    notes: list[str]
    """They say what the rates leave out."""
    is_searching: bool = False
    """Whether asking again will search more episodes for a condition over steps."""


def distinct_names(datasets: Sequence[Dataset]) -> list[str]:
    """Returns the datasets' own names, or if two are alike, the parts of their addresses that differ."""
    names = list(map(dataset_name, datasets))
    if len(set(names)) == len(names):
        return names
    paths = [
        [*re.split(r"[/\\]", each.location), *filter(None, [each.subset, each.split, (each.revision or "")[:7]])]
        for each in datasets
    ]
    start = min(_shared_length(paths), min(map(len, paths)) - 1)
    end = min(_shared_length([path[::-1] for path in paths]), min(map(len, paths)) - start - 1)
    names = ["/".join(path[start : len(path) - end]).encode(errors="replace").decode() for path in paths]
    return [f"{name} ({at + 1})" if names.count(name) > 1 else name for at, name in enumerate(names)]


def _shared_length(paths: list[list[str]]) -> int:
    """Returns how many parts all the paths begin with."""
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))))


def tally(sources: Sequence[ReviewedDataset], by: str, where: str, seconds: float = float("inf")) -> Tally:
    """Raises DatasetError. Dropped episodes count, or dropping the failures would raise a rate.

    Without `by`, each dataset is a group. A condition over steps is searched for about `seconds` in each.
    """
    tables, names = list(map(table_of, sources)), distinct_names([each.dataset for each in sources])
    answers = [ask(each, table, Selection(where), seconds) for each, table in zip(sources, tables, strict=True)]
    picked = [answer.episodes for answer in answers]

    def pooled(name: str) -> Column:
        return _pooled(name, tables, picked)

    origins = np.repeat(np.arange(len(tables)), list(map(len, picked)))
    said = pooled("outcome").values.to_numpy(zero_copy_only=False)
    outcomes = np.select([said == "success", said == "failure"], [SUCCESS, FAILURE], UNJUDGED)
    column = pooled(by) if by else None
    classes = _classes(column) if column else Classes(origins, names, [None] * len(names), len(names))
    counts = np.zeros((len(classes.labels), len(tables), 3), np.int64)
    np.add.at(counts, (classes.indexes, origins, outcomes), 1)
    groups = list(map(Group, classes.labels[: classes.named], classes.conditions, counts))

    is_grouped, notes = classes.indexes < classes.named, []
    for name, table, answer in zip(names, tables, answers, strict=True):
        notes += [f"{name}: {text}" if len(tables) > 1 else text for text in _gaps(table, answer, by)]
    if unjudged := int((is_grouped & (outcomes == UNJUDGED)).sum()):
        notes.append(f"Not counted as trials: {counted(unjudged, 'episode')} with no outcome.")
    if column:
        notes += _ungrouped(column, classes)
    is_trial = is_grouped & (outcomes != UNJUDGED)
    if dropped := int((is_trial & (pooled("verdict").values.to_numpy(zero_copy_only=False) == "drop")).sum()):
        notes.append(f"The trials include {counted(dropped, 'dropped episode')}.")

    warnings = []
    named = {name.casefold() for answer in answers for name in answer.names} | {by.casefold()}
    if named & OUTCOME_COLUMNS:
        warnings.append("The episodes are picked or grouped by their outcome, so these are no true success rates.")
    tasks = np.where(is_trial, pooled("task").words[1], -1)
    if by.casefold() != "task" and _differ_in_tasks(classes.indexes, tasks, outcomes == SUCCESS):
        warnings.append(
            "The groups were tried on different mixes of tasks, which can explain or even reverse a difference. "
            "Compare them on one task at a time."
        )
    return Tally(column, groups, warnings, notes, any(each.reach and each.reach.is_searching for each in answers))


def _pooled(name: str, tables: Sequence[EpisodeTable], picked: Sequence[Array]) -> Column:
    """Joins the picked episodes' values. Those of a dataset that lacks the column have none."""
    found = [table.columns.get(table.resolve(name) or "") for table in tables]
    present = [each for each in found if each] or [tables[0].column_named(name)]
    filled = [each for each in present if each.values.null_count < len(each.values)] or present[:1]
    first, kinds = filled[0], sorted({each.kind for each in filled})
    if len(kinds) > 1:
        cause = f"it is of different kinds in these datasets ({short_list(kinds)})"
        raise DatasetError(f"The column {first.name}", cause, "Group by another column, or by dataset.")
    kind = first.values.type
    if first.kind == "number" and any(each.values.type != kind for each in filled):
        kind = pa.float64()
    parts = [
        each.values.take(positions).cast(kind, safe=False) if each in filled else pa.nulls(len(positions), kind)
        for each, positions in zip(found, picked, strict=True)
    ]
    return replace(first, load=lambda: pa.concat_arrays(parts))


def _is_continuous(column: Column) -> bool:
    """A checkpoint's number recurs from trial to trial, and a measurement seldom does."""
    if column.kind != "number":
        return False
    known = column.values.drop_null()
    return len(known.unique()) > max(FEW_NUMBERS, min(MOST_GROUPS, len(known) // 2))


def _classes(column: Column) -> Classes:
    return classes_of(column, MOST_GROUPS, FEW_NUMBERS if _is_continuous(column) else MOST_GROUPS)


def _ungrouped(column: Column, classes: Classes) -> Iterator[str]:
    if _is_continuous(column):
        yield f"{column.name} has too many values for a group each, so they are divided into ranges."
    if lacking := column.values.null_count:
        yield f"Left out: {counted(lacking, 'episode')} with no value of {column.name}."
    if rare := int((classes.indexes >= classes.named).sum()) - lacking:
        yield f"Left out: {counted(rare, 'episode')} beyond the {MOST_GROUPS} commonest values of {column.name}."


def _gaps(table: EpisodeTable, answer: Answer, by: str) -> Iterator[str]:
    statistics = table.snapshot.statistics
    if unscanned := int((~statistics.is_scanned).sum()):
        yield f"The rates may change, with {counted(unscanned, 'episode')} still to be scanned."
    elif answer.is_partial or (table.resolve(by) in table.columns and table.is_partial(table.column_named(by).name)):
        yield "The groups may change, since they rest on something that has not been measured for every episode."
    if unreadable := statistics.ids[statistics.is_scanned & ~statistics.is_readable].tolist():
        listed = short_list(unreadable, 6)
        yield f"Any outcome that is recorded in {counted(len(unreadable), 'unreadable episode')} is unknown: {listed}."
    if unsettled := sum(bool(each.review.outcome) for each in table.reviews.pending):
        yield f"Not counted: the outcome in {counted(unsettled, 'review')} from before the dataset changed."
    yield from table.dataset.notes_on_trials
    yield from answer.remarks


def _differ_in_tasks(groups: Array, tasks: Array, has_succeeded: Array) -> bool:
    """Compares each group's mix of tasks with that of all other trials. An episode with a task below 0 is left out."""
    groups, has_succeeded, tasks = (each[tasks >= 0] for each in (groups, has_succeeded, tasks))
    overall = np.bincount(tasks)
    rates = np.bincount(tasks, has_succeeded) / overall.clip(1)
    for group in np.unique(groups):
        own = np.bincount(tasks[groups == group], minlength=len(overall))
        if (others := overall - own).any():
            surplus = own / own.sum() - others / others.sum()
            most = UNLIKE_TASKS if abs(surplus @ rates) > TELLING_GAIN else FAR_UNLIKE_TASKS
            if np.abs(surplus).sum() / 2 > most + 1e-9:
                return True
    return False
