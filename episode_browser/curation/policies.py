"""The errors of the policies whose predictions are attached to a dataset."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..analysis.predictions import Evaluator, Evaluators, Summary
from ..jobs import Job
from ..loaders.errors import DatasetError
from ..loaders.model import Dataset

RETRY_S = 15


@dataclass(frozen=True, eq=False)
class PolicyErrors:
    """It never changes."""

    by_name: Mapping[str, Summary | DatasetError | None] = field(default_factory=dict)
    """Each policy has its figures, the reason why it was refused, or None while it is first being measured."""
    version: int = 0

    @property
    def problems(self) -> list[str]:
        """Says what was refused, and which figures may mean nothing."""
        found = []
        for name, result in self.by_name.items():
            if isinstance(result, Summary):
                found += [*map(str, result.refused), *(f"The predictions {name}: {text}" for text in result.warnings)]
            elif result:
                found.append(str(result))
        return found


class Policies:
    def __init__(self, dataset: Dataset) -> None:
        self.evaluators = Evaluators(dataset)
        self._known = PolicyErrors(dict.fromkeys(each.name for each in dataset.predictions))
        self._measured: dict[str, Evaluator] = {}
        self._retry_at: dict[str, float] = {}

    def current(self) -> PolicyErrors:
        """Returns the same object until a file changes. It measures whatever has not been measured."""
        self.update(Job("evaluation"))
        return self._known

    def outdated(self) -> list[Evaluator]:
        """A refusal is tried again after a while, since the folder may have appeared or its server come back."""
        now = time.monotonic()
        return [
            each
            for each in self.evaluators.current()
            if self._measured.get(each.name) is not each or now > self._retry_at.get(each.name, math.inf)
        ]

    def update(self, job: Job) -> None:
        for evaluator in self.outdated():
            result: Summary | DatasetError
            try:
                result = evaluator.summary(job)
            except DatasetError as error:
                result = error
            name, is_refused = evaluator.name, isinstance(result, DatasetError)
            if not (is_refused and str(result) == str(self._known.by_name[name])):
                self._known = PolicyErrors({**self._known.by_name, name: result}, self._known.version + 1)
            self._measured[name] = evaluator
            self._retry_at[name] = time.monotonic() + RETRY_S if is_refused else math.inf
