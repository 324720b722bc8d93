"""Joins the scan's results, the reviews, the metadata and the user's files into one table."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial
from itertools import count

import numpy as np
import pyarrow as pa

from ...analysis.scan import Snapshot
from ...loaders.model import Dataset
from ..columns import Joined, metadata_columns, own_columns_of, place_columns
from ..dataset import ReviewedDataset
from ..policies import PolicyErrors
from ..query import QueryError, nearest
from ..ranking import Ranking
from ..reviews import Reviews
from . import built_in
from .column import Column, Family
from .dimensions import Dimensions

RESERVED = ("step", "first", "last", "why", "link", "likeness")
"""These name a step in a condition, or are added to the rows that `find` gives."""
PLACES = {"file": "The file that holds it", "folder": "The folder that holds that file"}
USUAL_OWN_COLUMNS = 4

_versions = count()


class EpisodeTable:
    """It never changes. A column is computed when it is first used, and indexed by the episodes' positions."""

    def __init__(
        self,
        dataset: Dataset,
        snapshot: Snapshot,
        reviews: Reviews,
        own: Joined,
        errors: PolicyErrors,
        ranking: Callable[[], Ranking],
    ) -> None:
        self.dataset, self.snapshot, self.reviews, self.own = dataset, snapshot, reviews, own
        self._errors = errors
        self.version, self._ranking = next(_versions), cache(ranking)

    @property
    def ranking(self) -> Ranking:
        return self._ranking()

    def __len__(self) -> int:
        return len(self.snapshot.statistics.ids)

    @cached_property
    def columns(self) -> dict[str, Column]:
        dataset, snapshot, own = self.dataset, self.snapshot, self.own
        described = metadata_columns(dataset, snapshot)
        first = [
            *built_in.episode_columns(
                dataset, snapshot, partial(built_in.outcomes_of, dataset, snapshot, self.reviews, own)
            ),
            *(Column(name, "Episode", about, partial(_place, dataset, name)) for name, about in PLACES.items()),
        ]
        last = [
            *built_in.prediction_columns(dataset, self._errors),
            *built_in.look_columns(self._ranking),
            *built_in.motion_columns(snapshot),
            *built_in.finding_columns(snapshot),
            *built_in.review_columns(dataset, self.reviews),
        ]
        taken = {*RESERVED, *(column.name for column in first + last)}
        yours = [
            _given(name, "Yours", f"From {own.origins[given]}", own.columns[given])
            for given, name in _free_names(own.columns, "my_", taken)
        ]
        metadata = [
            _given(name, "Metadata", f"The dataset's own {given}", described[given])
            for given, name in _free_names(described, "meta_", taken)
        ]
        return {column.name: column for column in first + yours + last + metadata}

    @cached_property
    def dimensions(self) -> Dimensions:
        return Dimensions(self.dataset, self.snapshot.statistics, self.own, self.columns)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name.casefold(): name for name in self.columns}

    def resolve(self, name: str) -> str | None:
        return self._spellings.get(name.casefold()) or self.dimensions.resolve(name)

    def names(self) -> list[str]:
        return [*self.columns, *self.dimensions.names]

    def choices(self, name: str) -> list[str]:
        return list(self.columns[name].choices) if name in self.columns else []

    def column_named(self, name: str) -> Column:
        """Raises QueryError, which gives the nearest name."""
        if name.casefold() not in self._spellings:
            raise QueryError(f"there is no column {name[:100]!r}", nearest(name, self.columns, str))
        return self.columns[self._spellings[name.casefold()]]

    def usual_columns(self, named: Iterable[str]) -> list[str]:
        """Returns the columns to show beside `episode` when nobody has chosen: the `named`, and others that tell."""
        yours = [name for name, column in self.columns.items() if column.family == "Yours"][:USUAL_OWN_COLUMNS]
        others = [name for name in ("outcome", "return", *yours) if not self.columns[name].is_blank]
        others += [name for name, column in self.columns.items() if column.family == "Predictions"]
        has_folders = 1 < len(self.columns["folder"].words[0]) < len(self)
        texts = ["folder"] if has_folders else []
        if not self.columns["task"].is_blank:
            texts.append("task")
        return [name for name in dict.fromkeys(["steps", *named, *others, *texts]) if name != "episode"]

    def is_partial(self, name: str) -> bool:
        """Whether scanning more episodes, or their frames, could change the column."""
        column, is_unscanned = self.columns[name], ~self.snapshot.statistics.is_scanned
        if column.family == "Findings" and self.snapshot.has_only_some_frames:
            return True
        if column.family == "Predictions":
            return None in self._errors.by_name.values()
        if column.family == "Look":
            survey = self.ranking.survey
            return not (survey.is_sampled if self.snapshot.has_cameras else survey.is_scanned).all()
        if column.family in ("Yours", "Review") or not is_unscanned.any():
            return False
        return bool((np.asarray(column.values.is_null()) & is_unscanned).any())


def _place(dataset: Dataset, name: str) -> pa.Array:
    return place_columns(dataset)[name]


def _given(name: str, family: Family, about: str, values: pa.Array) -> Column:
    return Column(name, family, about, lambda: values)


def _free_names(names: Iterable[str], prefix: str, taken: set[str]) -> Iterator[tuple[str, str]]:
    """Pairs each name with one that no other column has, whatever its letter case, and adds that to `taken`."""
    for given in names:
        name = given
        while name.casefold() in taken:
            name = prefix + name
        taken.add(name.casefold())
        yield given, name


def table_of(reviewed: ReviewedDataset, including: int | None = None, ranking: str | None = None) -> EpisodeTable:
    """Returns the table as it is now. It is up to date for the position `including`.

    The columns of the family Look come from the `ranking` of that name, for as long as it is remembered.
    """
    dataset = reviewed.dataset
    parts = snapshot, reviews, own, _ = (
        reviewed.snapshot(including),
        reviewed.readable_reviews(),
        own_columns_of(reviewed).current(),
        reviewed.policies.current(),
    )
    if ranking and (pinned := reviewed.rankings.get(ranking)):
        return reviewed.cached("pinned table", (parts, pinned), lambda: EpisodeTable(dataset, *parts, lambda: pinned))

    def rank() -> Ranking:
        labels = built_in.labels_of(dataset, reviews, built_in.outcomes_of(dataset, snapshot, reviews, own))
        survey = reviewed.surveys.of(snapshot.statistics)
        made = Ranking(
            snapshot.statistics, snapshot.assessment, survey, partial(reviewed.surveys.indexes, survey), labels
        )
        return reviewed.rankings.put(made.name, made)

    return reviewed.cached(
        "table", (parts, reviewed.surveys.version(snapshot.statistics)), lambda: EpisodeTable(dataset, *parts, rank)
    )
