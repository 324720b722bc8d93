"""A dataset's reviews outside a running server: for the command, and for programs."""

import os
import shlex
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ..links import USUAL_APP
from ..loaders.errors import short_list
from ..loaders.model import Dataset
from ..loaders.sources import Policy
from ..opening import open_under
from ..results import ResultTable, link_to
from .dataset import ReviewedDataset
from .reviews import Review, ReviewStore, keep_list
from .reviews.files.reading import read_bytes
from .reviews.importing import plan_import
from .reviews.on_demand import match_reviews
from .reviews.other_readings import other_readings

PathName = str | os.PathLike[str]

SETTLE = "Settle that on the Export tab of the Dataset page."


class ReviewsByEpisode(dict[int, Review], ResultTable):
    title = "Reviews"

    @property
    def columns(self) -> list[str]:
        decided = "verdict", "outcome", "tags", "trim", "cuts", "task", "segments", "notes"
        return ["episode", *decided, "author", "time", "link"]

    def _rows(self) -> list[list[Any]]:
        def row(review: Review) -> list[Any]:
            segments = [(each.first, each.last, each.label) for each in review.segments]
            lists = {"segments": segments, "notes": [(note.step, note.text) for note in review.notes]}
            return [lists.get(name, getattr(review, name)) for name in self.columns]

        return list(map(row, self.values()))


def open_review_store(dataset: Dataset, reviewed: ReviewedDataset | None = None) -> ReviewStore:
    """Matches every review to its episode first, however many episodes have to be read for that."""
    reviewed = reviewed or ReviewedDataset(dataset)
    reviewed.restore()
    match_reviews(reviewed.review_store, len(dataset))
    return reviewed.review_store


def reviews_to_follow(
    dataset: Dataset, file: PathName | None, reviewed: ReviewedDataset | None = None
) -> tuple[Mapping[int, Review], str | None]:
    """Returns the file's reviews or else the stored ones, and a warning if some cannot be matched to an episode."""
    if file is None:
        chosen = keep_list(open_review_store(dataset, reviewed))
        return chosen.reviews.by_episode, chosen.warning
    name = os.fspath(file)
    catalogue = (reviewed or ReviewedDataset(dataset)).review_store.catalogue
    found = plan_import(name, read_bytes(name), catalogue, len(dataset))
    left_out = short_list(found.left_out)
    doubt = f"Some of the file's reviews are of episodes that are missing or different here: {left_out}."
    return found.given, doubt if found.left_out else None


def notes_on_other_readings(dataset: Dataset) -> Iterator[str]:
    """Says how to reach the reviews that were made while the files were read in another way."""
    for each in other_readings(dataset, partial(open_under, Policy())):
        address = each.address
        given = shlex.join([address.source, *(["--subset", address.subset] if address.subset else [])])
        remedy = f"To use {'it' if each.count == 1 else 'them'}, give {given} and a --layout file with {address.layout}"
        yield f"{each.sentence} {remedy}, or open {address.full_link(USUAL_APP)}"


def warn_of_other_readings(dataset: Dataset) -> None:
    for note in notes_on_other_readings(dataset):
        warnings.warn(note, stacklevel=3)


def read_reviews(dataset: Dataset, *, app: str = USUAL_APP) -> ReviewsByEpisode:
    """The stored reviews, by episode number. Warns if some cannot be matched to an episode. Raises DatasetError."""
    chosen = keep_list(open_review_store(dataset))
    if chosen.warning:
        warnings.warn(f"{chosen.warning} {SETTLE}", stacklevel=2)
    warn_of_other_readings(dataset)
    reviews = sorted(chosen.reviews.by_episode.items())
    return ReviewsByEpisode({at: replace(each, link=link_to(dataset, app, at)) for at, each in reviews})
