"""Keeps a dataset's latest survey, and the indexes of a few earlier ones for the pages that still show those."""

import threading
from collections.abc import Callable

from ..analysis.checks import DatasetStatistics
from ..analysis.survey import Indexes, Survey, basis_of, survey_of
from ..loaders.sources import ByteCache


class Surveys:
    def __init__(self, count: int) -> None:
        self._basis: object = None
        self._latest = Survey.blank(count), Indexes()
        self._earlier = ByteCache[Indexes]("indexes of like moments", lambda indexes: 1000 + indexes.nbytes)
        self._surveying = threading.Lock()

    def version(self, statistics: DatasetStatistics) -> object:
        """It changes whenever `of` would give another survey."""
        return basis_of(statistics)

    def of(self, statistics: DatasetStatistics) -> Survey:
        self.update(statistics)
        return self._latest[0]

    def update(self, statistics: DatasetStatistics, pause: Callable[[], object] = lambda: None) -> None:
        with self._surveying:
            if (basis := basis_of(statistics)) != self._basis:
                survey, indexes = self._latest = survey_of(statistics, pause)
                self._earlier.put(survey.name, indexes)
                self._basis = basis

    def indexes(self, survey: Survey) -> Indexes:
        """Returns the latest if the survey's own have been forgotten."""
        return self._earlier.get(survey.name) or self._latest[1]
