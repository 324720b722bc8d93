"""The columns that every dataset has."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ...analysis.checks import SEVERITIES, checks_by_name
from ...analysis.insights.measures import COUNTS, TITLES
from ...analysis.predictions import Summary
from ...analysis.scan import Snapshot
from ...loaders.model import Dataset
from ...loaders.readers import Array
from ...predictions import column_name
from ..columns import Joined
from ..columns.values import TEXTS
from ..labels import Labels
from ..policies import PolicyErrors
from ..ranking import Ranking
from ..reviews import Review, Reviews
from .column import Column, coded, numbers

OUTCOMES = ("failure", "success")
VERDICTS = ("none", "keep", "drop")
LEVELS = ("none", *SEVERITIES)

MEASURES = {
    "idle_head": "The steps before anything moves",
    "idle_tail": "The steps after the last move",
    "grasps": "How often a gripper closes",
    "path_length": "How far the robot moves",
    "smoothness": "The spectral arc length; jerky episodes have less",
    "distance": "How far its poses are from the usual ones of its task",
}
LOOKS = {
    "needs_look": "How much it needs a look, by its findings, outcome, pictures and motion",
    "odd_ending": "How unlike its peers it ends; 1 is usual",
    "odd_moment": "How unusual its oddest sampled picture is; 1 is usual",
    "other_task": "How much its pictures look like another task's, from 0 to 6",
    "blur": "How much less sharp its pictures are than its peers'; 1 is usual",
    "odd_motion": "How far its poses are from its task's; 1 is usual",
    "scene": "The number of its scene, which changes when a camera moves",
    "like_rejected": "How much more it is like the failed and dropped episodes than like the others",
}
REVIEW_PARTS: dict[str, tuple[str, Callable[[Review], Any], pa.DataType]] = {
    "verdict": ("Whether it is kept or dropped", lambda review: review.verdict or "none", pa.string()),
    "tags": ("Its tags", lambda review: review.tags, TEXTS),
    "trimmed": ("Whether it has a trim", lambda review: bool(review.trim), pa.bool_()),
    "cuts": ("How many stretches are cut out of it", lambda review: len(review.cuts), pa.int64()),
    "segments": ("The labels of its segments", lambda review: [each.label for each in review.segments], TEXTS),
    "notes": ("Its notes", lambda review: "\n".join(note.text for note in review.notes) or None, pa.string()),
    "reviewer": ("Who changed its review last", lambda review: review.author or None, pa.string()),
    "reviewed": ("Whether it has a review of any kind", lambda review: not review.is_blank, pa.bool_()),
}


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()


def _sparse(count: int, values: Mapping[int, object], default: object, kind: pa.DataType) -> pa.Array:
    """Builds a column in which few positions have a value of their own, without visiting the others."""
    indexes = np.zeros(count, np.int64)
    indexes[list(values)] = np.arange(1, len(values) + 1)
    return pa.array([default, *values.values()], kind).take(pa.array(indexes))


def episode_columns(dataset: Dataset, snapshot: Snapshot, outcomes: Callable[[], Array]) -> Iterator[Column]:
    statistics = snapshot.statistics
    column = partial(Column, family="Episode")
    yield column("episode", about="Its number", load=lambda: pa.array(statistics.ids))
    yield column("steps", about="Its length", load=lambda: numbers(statistics.lengths, are_whole=True))
    yield column(
        "seconds",
        about="Its steps divided by the dataset's rate",
        load=lambda: numbers(statistics.lengths / (dataset.fps or np.nan)),
    )
    yield column(
        "task",
        about="Its first task, as edited",
        load=lambda: coded(list(map(_valid, statistics.task_numbers)), statistics.tasks),
    )
    yield column(
        "outcome",
        about="From its review, else your `success`, else the dataset",
        load=lambda: coded(OUTCOMES, outcomes()),
        choices=OUTCOMES,
    )
    yield column(
        "recorded_outcome",
        about="The outcome that the dataset records",
        load=lambda: coded(OUTCOMES, statistics.successes),
        choices=OUTCOMES,
    )
    yield column("return", about="The sum of its rewards", load=lambda: numbers(statistics.returns))


def outcomes_of(dataset: Dataset, snapshot: Snapshot, reviews: Reviews, own: Joined, *, recorded: bool = True) -> Array:
    """Returns indexes in OUTCOMES, or -1. The user's column `success` counts where it says yes or no.

    Without `recorded`, the dataset's own outcomes are left out.
    """
    success = next((values for name, values in own.columns.items() if name.casefold() == "success"), None)
    known = snapshot.statistics.successes.copy() if recorded else np.full(len(dataset), -1, np.int8)
    if success is not None and not pa.types.is_nested(success.type):
        said = success.cast(pa.string()).dictionary_encode()
        meanings = {"false": 0, "0": 0, "failure": 0, "true": 1, "1": 1, "success": 1}
        codes = np.array([*(meanings.get(word.lower(), -1) for word in said.dictionary.to_pylist()), -1])
        given = codes[said.indices.fill_null(-1).to_numpy()]
        known = np.where(given < 0, known, given)
    for episode, review in reviews.by_episode.items():
        if review.outcome:
            known[dataset.position_of(episode)] = OUTCOMES.index(review.outcome)
    return known


def labels_of(dataset: Dataset, reviews: Reviews, outcomes: Array) -> Labels:
    verdicts = np.zeros(len(outcomes), np.int8)
    for episode, review in reviews.by_episode.items():
        verdicts[dataset.position_of(episode)] = VERDICTS.index(review.verdict or "none")
    return Labels.of(outcomes, verdicts == VERDICTS.index("drop"), verdicts == VERDICTS.index("keep"))


def prediction_columns(dataset: Dataset, errors: PolicyErrors) -> Iterator[Column]:
    def load(name: str) -> pa.Array:
        values, summary = np.full(len(dataset), np.nan), errors.by_name[name]
        if isinstance(summary, Summary):
            values[list(map(dataset.position_of, summary.by_episode))] = list(summary.by_episode.values())
        return numbers(values)

    for name in errors.by_name:
        about = f"How far the predictions of {name} are from the action, in standard deviations"
        yield Column(column_name(name), "Predictions", about, partial(load, name))


def look_columns(ranking: Callable[[], Ranking]) -> Iterator[Column]:
    def load(name: str) -> pa.Array:
        return numbers(ranking().column(name), are_whole=name == "scene")

    return (Column(name, "Look", about, partial(load, name)) for name, about in LOOKS.items())


def motion_columns(snapshot: Snapshot) -> Iterator[Column]:
    def load(name: str) -> pa.Array:
        return numbers(snapshot.measures[name].values.astype(np.float64), are_whole=name in COUNTS)

    return (Column(name, "Motion", MEASURES[name], partial(load, name)) for name in TITLES)


def finding_columns(snapshot: Snapshot) -> Iterator[Column]:
    assessment, is_scanned, checks = snapshot.assessment, snapshot.statistics.is_scanned, list(checks_by_name())

    def names(*severities: str) -> pa.Array:
        found = {
            at: list(dict.fromkeys(each.check for each in assessment.of_episode(at) if each.severity in severities))
            for at in assessment.own.keys() | assessment.shared.keys()
        }
        listed = _sparse(len(is_scanned), found, [], TEXTS)
        return listed.take(pa.array(np.arange(len(is_scanned)), mask=~is_scanned))

    # An episode keeps its severity when it is dropped, so that the next does not slip under the pointer.
    levels = np.where(is_scanned, assessment.worst_if_kept.astype(np.int8), -1)
    column = partial(Column, family="Findings", choices=checks)
    yield column("severity", about="Its worst open finding", load=lambda: coded(LEVELS, levels), choices=LEVELS)
    yield column("findings", about="The checks that found something", load=lambda: names(*SEVERITIES))
    yield column("errors", about="The checks that found an error", load=lambda: names("error"))
    yield column("warnings", about="The checks that warn of it", load=lambda: names("warning"))
    yield column("remarks", about="The checks that have a note on it", load=lambda: names("note"))
    yield column("scanned", about="Whether it has been scanned", load=lambda: pa.array(is_scanned), choices=())


def review_columns(dataset: Dataset, reviews: Reviews) -> Iterator[Column]:
    def load(name: str) -> pa.Array:
        _, part, kind = REVIEW_PARTS[name]
        given = {dataset.position_of(episode): part(review) for episode, review in reviews.by_episode.items()}
        return _sparse(len(dataset), given, part(Review(0)), kind)

    def unsettled() -> pa.Array:
        doubted = {dataset.position_of(episode): True for each in reviews.unsettled for episode in each.candidates}
        return _sparse(len(dataset), doubted, default=False, kind=pa.bool_())

    for name, (about, _, _) in REVIEW_PARTS.items():
        yield Column(name, "Review", about, partial(load, name), VERDICTS if name == "verdict" else ())
    yield Column("unsettled", "Review", "Whether a review that is not applied may be its own", unsettled)
