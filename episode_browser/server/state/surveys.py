"""Surveys a dataset in the background, so that no request waits for the seconds that it can take."""

import time
from collections.abc import Callable

from ...analysis.checks import DatasetStatistics
from ...analysis.survey import Survey, basis_of
from ...curation.surveys import Surveys
from ...jobs import Job

REST_PER_WORK, LEAST_REST_S = 4, 3  # between two surveys, while a scan is running
GIVING_WAY_S = 0.005  # after each episode


class BackgroundSurveys(Surveys):
    """It gives the latest survey that is ready, and starts a newer one if that is out of date."""

    def __init__(self, count: int, is_scanning: Callable[[], bool], is_being_watched: Callable[[], bool]) -> None:
        super().__init__(count)
        self._is_scanning, self._is_being_watched = is_scanning, is_being_watched
        self._job: Job | None = None
        self._started_for: object = None
        self._rests_until = time.monotonic() + LEAST_REST_S

    @property
    def is_running(self) -> bool:
        return bool(self._job and not self._job.ended.is_set())

    def version(self, statistics: DatasetStatistics) -> object:
        return self.of(statistics).name

    def of(self, statistics: DatasetStatistics) -> Survey:
        is_resting = self._is_scanning() and time.monotonic() < self._rests_until
        # A survey that failed has been logged, and is not tried again on the same data.
        if not (self.is_running or is_resting) and (basis := basis_of(statistics)) not in (
            self._basis,
            self._started_for,
        ):
            self._started_for, self._job = basis, Job("ranking")
            self._job.start(lambda: self._update_and_rest(statistics))
        return self._latest[0]

    def give_way(self) -> None:
        """A survey holds Python's lock for most of its time, which would delay the frames of whoever is watching."""
        if self._is_being_watched():
            time.sleep(GIVING_WAY_S)

    def _update_and_rest(self, statistics: DatasetStatistics) -> None:
        started = time.monotonic()
        self.update(statistics, self.give_way)
        self._started_for = None
        self._rests_until = time.monotonic() + max(REST_PER_WORK * (time.monotonic() - started), LEAST_REST_S)
