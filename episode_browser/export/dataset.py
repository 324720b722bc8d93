"""Exports datasets as their reviews leave them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import zip_longest
from pathlib import Path

from ..analysis.scan import workers
from ..analysis.scan.decoded import decoded_by_scans
from ..curation.reviews import Review, ReviewStore, keep_list
from ..curation.stored import PathName, reviews_to_follow
from ..jobs import Job
from ..loaders.errors import DatasetError
from ..loaders.model import Dataset, Segment
from .lerobot import Choice, Options, Piece, Runner, check_destination, plan_export, write_export


def stored_choice(review_store: ReviewStore, *, only_kept: bool) -> Choice:
    chosen = keep_list(review_store, only_kept=only_kept)
    return _choice(review_store.catalogue.dataset, chosen.reviews.by_episode, chosen.warning, only_kept=only_kept)


def choices_of(datasets: Sequence[Dataset], files: Sequence[PathName], *, only_kept: bool) -> list[Choice]:
    """Chooses each dataset's episodes by its file of reviews, or by its stored reviews if there are no files."""
    if files and len(files) != len(datasets):
        raise DatasetError(
            "--reviews",
            "the number of files differs from the number of sources",
            "Give one for each, in the same order.",
        )
    return [
        _choice(dataset, *reviews_to_follow(dataset, file), only_kept=only_kept)
        for dataset, file in zip_longest(datasets, files)
    ]


def _choice(dataset: Dataset, reviews: Mapping[int, Review], doubt: str | None, *, only_kept: bool) -> Choice:
    pieces = []
    for episode in dataset.episode_ids:
        review = reviews.get(episode) or Review(episode)
        if review.is_kept(only_kept=only_kept):
            segments = tuple(Segment(each.first, each.last, each.label) for each in review.segments)
            pieces.append(Piece(episode, review.trim, review.task, segments, review.cuts, review.outcome, review.tags))
    return Choice(dataset, pieces, doubt, partial(decoded_by_scans, dataset))


@contextmanager
def on_threads(job: Job) -> Iterator[Runner]:
    """Encoding releases Python's global lock, so threads use every core for it."""
    with ThreadPoolExecutor(workers.core_count(), "export") as pool:
        yield Runner(pool, workers.core_count(), job)


def as_folder(out: PathName) -> Path:
    if not os.fspath(out).strip() or "\0" in os.fspath(out):
        raise DatasetError("The export", "no folder was given", "Name a new folder to write it to.")
    return Path(os.path.abspath(os.path.expanduser(out)))


def export_dataset(
    dataset: Dataset | Sequence[Dataset],
    out: PathName,
    *,
    reviews: PathName | Sequence[PathName] = (),
    only_kept: bool = False,
    format: str = "lerobot-v3.0",  # noqa: A002 (as the command's option)
    fps: float | None = None,
    task: str | None = None,
    leave_out: Sequence[str] = (),
    reencode: bool = False,
    cut_missing: bool = False,
    allow: Sequence[str] = (),
    by_segment: bool = False,
    skip_decoding: bool = False,
) -> Path:
    """Writes a new LeRobot dataset, and returns its folder. Raises DatasetError, and then writes nothing."""
    datasets, folder = [dataset] if isinstance(dataset, Dataset) else list(dataset), as_folder(out)
    check_destination(folder, datasets)
    files = [reviews] if isinstance(reviews, str | os.PathLike) else reviews
    options = Options(
        format, fps, task, _names(leave_out), reencode, cut_missing, _names(allow), by_segment, skip_decoding
    )
    with on_threads(Job("export")) as runner:
        write_export(plan_export(choices_of(datasets, files, only_kept=only_kept), options, runner), folder, runner)
    return folder


def _names(given: Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
