"""Measures the policies' errors in the background, so that no page waits for them."""

import threading
import time
from collections.abc import Callable
from functools import partial

from ...curation.policies import Policies, PolicyErrors
from ...jobs import Job
from ...loaders.model import Dataset

REST_S = 0.05  # This much is left to the frames after each episode, while someone watches them.


class BackgroundPolicies(Policies):
    def __init__(self, dataset: Dataset, is_being_watched: Callable[[], bool], is_wanted: Callable[[], bool]) -> None:
        super().__init__(dataset)
        self.job: Job | None = None
        self._is_being_watched, self._is_wanted = is_being_watched, is_wanted
        self._starting = threading.Lock()

    @property
    def is_running(self) -> bool:
        return bool(self.job and not self.job.ended.is_set())

    def current(self) -> PolicyErrors:
        """Returns what is known at once. A job that has met a fault of ours is not started again."""
        with self._starting:
            if not (self.is_running or (self.job and self.job.failure)) and self.outdated():
                self.job = Job("evaluation", on_progress=self._give_way)
                self.job.start(partial(self.update, self.job))
        return self._known

    def _give_way(self) -> None:
        if self.job and not self._is_wanted():
            self.job.cancelled.set()
        elif self._is_being_watched():
            time.sleep(REST_S)
