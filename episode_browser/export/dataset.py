"""Exports datasets as their reviews leave them."""

import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from pathlib import Path

from ..analysis.checks.sketch import Sketch
from ..analysis.scan import workers
from ..analysis.scan.decoded import decoded_by_scans
from ..curation.dataset import ReviewedDataset
from ..curation.reviews import Review, ReviewStore, keep_list
from ..curation.stored import PathName, reviews_to_follow, warn_of_other_readings
from ..jobs import Job
from ..links import Address
from ..loaders.errors import DatasetError, counted
from ..loaders.model import Dataset, Segment
from ..loaders.sources import Policy
from ..opening import open_under
from .lerobot import Choice, Piece, Runner, check_destination, plan_export, write_export
from .lerobot.choices import Scanned, ScannedEpisodes
from .lerobot.recipe import TRAIN, VALIDATION, Recipe, one_for_all, read_recipe
from .lerobot.recipe_values import suggestion

GivenRecipe = Mapping[str, object] | PathName
Reviewed = tuple[Mapping[int, Review], str | None]
"""A dataset's reviews by episode, and a warning if they may be incomplete."""

WORTH_RESTORING = 0.1  # A smaller share of a source's episodes is read sooner than its scan is restored.
HELD_OUT_WORDS = {"val", "valid", "validation", "test", "testing", "eval", "evaluation", "dev", "holdout", "heldout"}


def stored_choices(review_store: ReviewStore, recipe: Recipe, policy: Policy) -> list[Choice]:
    """Chooses the episodes of a dataset that a server has open."""
    dataset = review_store.catalogue.dataset

    def reviews_of(split: Dataset) -> Reviewed:
        if split is not dataset:
            return reviews_to_follow(split, None)
        chosen = keep_list(review_store, only_kept=recipe.only_kept)
        return chosen.reviews.by_episode, chosen.warning

    return _choices([dataset], recipe, reviews_of, policy)


def choices_of(datasets: Sequence[Dataset], files: Sequence[PathName], recipe: Recipe) -> list[Choice]:
    """Chooses each dataset's episodes by its file of reviews, or by its stored reviews if there are no files."""
    remedy = "Give one for each, in the same order. Splits that are numbered apart count as sources."
    error = DatasetError("--reviews", "the number of files differs from the number of sources", remedy)
    unused, reviewed = list(files), cache(_restored)

    def reviews_of(dataset: Dataset) -> Reviewed:
        if files and not unused:
            raise error
        return reviews_to_follow(dataset, unused.pop(0) if files else None, reviewed(dataset))

    choices = _choices(datasets, recipe, reviews_of, Policy())
    if unused:
        raise error

    def with_its_scan(choice: Choice) -> Choice:
        """The plan follows at once, so the scan that was restored to match the reviews still holds."""
        scanned = _scanned(reviewed(choice.dataset))
        return replace(choice, scanned=lambda _cancelled: scanned)

    return list(map(with_its_scan, choices))


def _choices(
    datasets: Sequence[Dataset], recipe: Recipe, reviews_of: Callable[[Dataset], Reviewed], policy: Policy
) -> list[Choice]:
    if recipe.sources and len(recipe.sources) != len(datasets):
        cause = f"it is for {counted(len(recipe.sources), 'source')}, and the export has {len(datasets)}"
        raise DatasetError("The recipe", cause, "Give one recipe for all sources, or one for each in their order.")
    choices = []
    for entry, dataset in enumerate(datasets):
        sides = recipe.of_source(entry).splits
        by_name = sides_by_name([each.split or "" for each in datasets if each.identity == dataset.identity])
        # Where the splits are ranges of one list of episodes, they share their numbers and their reviews.
        is_whole = dataset.split is None and (dataset.splits_are_optional or not sides)
        reviewed = reviews_of(dataset) if is_whole else None
        for name, side in sides.items() or [(dataset.split or "", by_name[dataset.split or ""])]:
            split = dataset if not sides or name == dataset.split else _open_split(dataset, name, policy)
            choice = _choice(split, *(reviewed or reviews_of(split)), only_kept=recipe.only_kept)
            is_other_split = split is not dataset and not dataset.splits_are_optional
            choices.append(replace(choice, entry=entry, side=side, is_other_split=is_other_split))
        if dataset.splits_are_optional:
            _refuse_overlaps([each.dataset for each in choices if each.entry == entry])
    return choices


def _refuse_overlaps(splits: Sequence[Dataset]) -> None:
    for one, other in combinations(splits, 2):
        if shared := set(one.episode_ids).intersection(other.episode_ids):
            cause = f"the splits {one.split} and {other.split} share {counted(len(shared), 'episode')}"
            raise DatasetError(one.location, cause, "Choose splits that do not overlap.")


def sides_by_name(splits: Sequence[str]) -> dict[str, str]:
    """Holds out the splits that are named for validation or testing, unless none would be left to train on."""
    held = {name for name in splits if HELD_OUT_WORDS.intersection(re.findall("[a-z]+", name.lower()))}
    return {name: VALIDATION if name in held and held != set(splits) else TRAIN for name in splits}


def _open_split(dataset: Dataset, name: str, policy: Policy) -> Dataset:
    if name not in dataset.splits:
        raise DatasetError("The recipe", f"the source has no split {name!r}", suggestion(name, dataset.splits))
    if dataset.is_in_memory:
        remedy = "Open each split, and give them all in a list."
        raise DatasetError(dataset.location, "the other splits of data in memory cannot be opened", remedy)
    return open_under(policy, replace(Address.of(dataset), split=name))


def _choice(dataset: Dataset, reviews: Mapping[int, Review], doubt: str | None, *, only_kept: bool) -> Choice:
    pieces = []
    for episode in dataset.episode_ids:
        review = reviews.get(episode) or Review(episode)
        if review.is_kept(only_kept=only_kept):
            segments = tuple(Segment(each.first, each.last, each.label) for each in review.segments)
            pieces.append(Piece(episode, review.trim, review.task, segments, review.cuts, review.outcome, review.tags))

    def scanned(cancelled: threading.Event) -> ScannedEpisodes:
        return _scanned(_restored(dataset, cancelled)) if len(pieces) >= WORTH_RESTORING * len(dataset) else {}

    return Choice(dataset, pieces, doubt, partial(decoded_by_scans, dataset), scanned)


def _restored(dataset: Dataset, cancelled: threading.Event | None = None) -> ReviewedDataset:
    reviewed = ReviewedDataset(dataset)
    reviewed.restore(cancelled)
    return reviewed


def _scanned(reviewed: ReviewedDataset) -> ScannedEpisodes:
    results, numbers = reviewed.results, reviewed.dataset.episode_ids
    known = zip(numbers, results.sketches, results.lengths.tolist(), results.digests.tolist(), strict=True)
    return {number: Scanned(Sketch.parse(text), length, digest) for number, text, length, digest in known if text}


@contextmanager
def on_threads(job: Job) -> Iterator[Runner]:
    """Encoding releases Python's global lock, so threads use every core for it."""
    with ThreadPoolExecutor(workers.core_count(), "export") as pool:
        yield Runner(pool, workers.core_count(), job)


def as_folder(out: PathName) -> Path:
    if not os.fspath(out).strip() or "\0" in os.fspath(out):
        raise DatasetError("The export", "no folder was given", "Name a new folder to write it to.")
    return Path(os.path.abspath(os.path.expanduser(out)))


def given_recipe(given: GivenRecipe | Sequence[GivenRecipe] | None) -> Recipe:
    """Takes a recipe's keys or the JSON file that holds them, or a list with one of these for each source."""
    listed = [given] if isinstance(given, Mapping | str | os.PathLike) else given or ()
    return one_for_all(
        [read_recipe(each) if isinstance(each, str | os.PathLike) else Recipe.from_json(each) for each in listed]
    )


def export_dataset(
    dataset: Dataset | Sequence[Dataset],
    out: PathName,
    *,
    recipe: GivenRecipe | Sequence[GivenRecipe] | None = None,
    reviews: PathName | Sequence[PathName] | None = None,
    only_kept: bool = False,
    format: str | None = None,  # noqa: A002 (as the command's option)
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
    files = [reviews] if isinstance(reviews, str | os.PathLike) else reviews or ()
    for each in () if files else datasets:
        warn_of_other_readings(each)
    whole = given_recipe(recipe).with_options(
        only_kept=bool(only_kept),
        format=format,
        fps=fps,
        task=task,
        leave_out=_names(leave_out),
        reencode=bool(reencode),
        cut_missing=bool(cut_missing),
        allow=_names(allow),
        by_segment=bool(by_segment),
    )
    with on_threads(Job("export")) as runner:
        plan = plan_export(choices_of(datasets, files, whole), whole, runner)
        write_export(plan, folder, runner, skip_decoding=skip_decoding)
    return folder


def _names(given: Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
