"""What a source offers as a score, and the value of each at every step."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...analysis.scan import Depth
from ...curation.columns import FRAMES, Joined
from ...curation.dataset import ReviewedDataset
from ...curation.reviews import Reviews
from ...curation.table import Column, EpisodeTable, table_of
from ...curation.table.built_in import OUTCOMES, outcomes_of
from ...loaders.errors import DatasetError
from ...loaders.model import MEASURED_ROLES, Dataset
from ...loaders.readers import Array
from .choices import Choice, Piece
from .running import Runner
from .score import SCORE, WRITER, Offer, Values

OUTCOME = "outcome"
MEASURES = ("steps", "seconds", "return")
MORE_IS_NO_FAULT = ("smoothness", "grasps")


def likely_scores(dataset: Dataset) -> Iterator[str]:
    """A user's column may be a loss or a grade, so it is offered both ways."""
    table = table_of(ReviewedDataset(dataset))
    signals = [
        each.name
        for each in dataset.schema
        if each.kind == "signal" and each.role in MEASURED_ROLES and math.prod(side or 1 for side in each.shape) == 1
    ]
    for name, offer in _offers(table, signals).items():
        family = table.columns[name].family if name in table.columns else None
        is_a_fault = family in ("Look", "Motion") and name not in MORE_IS_NO_FAULT
        if not is_a_fault:
            yield name
        if is_a_fault or (isinstance(offer, Values) and offer.is_the_users):
            yield f"-{name}"


def offers_for(choice: Choice, wanted: list[str], signals: list[str], runner: Runner) -> dict[str, Offer]:
    """Returns all that the source offers, after scanning it if that could change one of the `wanted`.

    `signals` are those of one value.
    """
    dataset, reviewed = choice.dataset, ReviewedDataset(choice.dataset, runner.policy)
    reviewed.restore(runner.job.cancelled)
    table = table_of(reviewed)
    if table.own.problem:
        raise DatasetError("The scores", table.own.problem.rstrip("."))
    offers = _offers(table, signals)
    names = ("recorded_outcome" if name == OUTCOME else name for name in wanted)
    partial_columns = [table.columns[name] for name in names if name in table.columns and table.is_partial(name)]
    # Some formats tell their episodes' metadata only as they are read.
    may_be_metadata = not offers.keys() >= set(wanted) and not dataset.files.is_remote
    if partial_columns or may_be_metadata or any(file.warnings for file in table.own.files):
        depth = Depth.SAMPLES if any(each.family == "Look" for each in partial_columns) else Depth.ROWS
        runner.job.begin("Scanning for the scores", 0)
        for _ in reviewed.scanner.scan_all(depth):
            runner.job.raise_if_cancelled()
        offers = _offers(table_of(reviewed), signals)
    return offers


def _offers(table: EpisodeTable, signals: list[str]) -> dict[str, Offer]:
    """Of two with one name, the first keeps it, except that a user's per-step column is renamed as in the player."""
    dataset, own = table.dataset, table.own
    columns = {name: each for name, each in table.columns.items() if _is_score(each)}
    by_episode = {name: _of_column(dataset, each) for name, each in columns.items()}
    offers: dict[str, Offer] = {name: by_episode[name] for name, each in columns.items() if each.family == "Yours"}
    taken = {*table.columns, *(each.name for each in dataset.schema)}
    for column, origin in own.step_origins.items():
        name = column
        while name in taken or (name != column and name in own.step_names):
            name = f"my_{name}"
        offers[name] = Values(
            f"{column} of {origin}, at each step", partial(_curve, dataset, own, column), is_the_users=True
        )
    # An export may follow a file of reviews, so the stored ones must have no say here.
    outcomes = outcomes_of(dataset, table.snapshot, Reviews(-1), own)
    offers[OUTCOME] = Values("the outcome, 1 for a success and 0 for a failure", partial(_outcome, dataset, outcomes))
    for name, offer in (*_stored(dataset).items(), *by_episode.items()):
        offers.setdefault(name, offer)
    for name in signals:
        offers.setdefault(name, Values(f"the signal {name}", partial(_signal, dataset, name)))
    return offers


def _is_score(column: Column) -> bool:
    if column.family in ("Yours", "Metadata"):
        return column.kind in ("number", "boolean")
    return column.name in MEASURES or (column.family in ("Motion", "Look") and column.name != "scene")


def _of_column(dataset: Dataset, column: Column) -> Values:
    def read(piece: Piece) -> Array:
        value = column.values[dataset.position_of(piece.episode)].as_py()
        return np.array(np.nan if value is None else value, np.float64)

    return Values(f"the episode's {column.name}", read, is_the_users=column.family == "Yours")


def _outcome(dataset: Dataset, outcomes: Array, piece: Piece) -> Array:
    known = OUTCOMES.index(piece.outcome) if piece.outcome else outcomes[dataset.position_of(piece.episode)]
    return np.array(np.nan if known < 0 else known, np.float64)


def _curve(dataset: Dataset, own: Joined, column: str, piece: Piece) -> Array:
    episode = dataset.episode(piece.episode)
    return own.curve(column, dataset.position_of(episode.id), len(episode), episode.signals.get(FRAMES))


def _signal(dataset: Dataset, name: str, piece: Piece) -> Array:
    episode = dataset.episode(piece.episode)
    signal = episode.signals.get(name)
    if signal is None or signal.values.size != len(episode):
        return np.array(np.nan)
    return signal.values.ravel().astype(np.float64)


def _stored(dataset: Dataset) -> dict[str, Offer]:
    offers: dict[str, Offer] = {}
    for file in dataset.stored_scores():
        columns = {
            column: Values(
                f"the source's {file.name}/{column}",
                partial(_signal, dataset, f"{file.name}/{column}"),
                descriptor=descriptor,
            )
            for column, descriptor in file.columns.items()
        }
        if file.provenance == WRITER and SCORE in columns:
            # The other columns hold only for the rows as they were then, so they are made anew.
            is_rising = columns[SCORE].descriptor.get("greater_is_better") is not False
            offers[file.name] = replace(columns[SCORE], greater_is_better=is_rising)
        else:
            offers[file.name] = columns
            offers |= {f"{file.name}/{column}": values for column, values in columns.items()}
    return offers
