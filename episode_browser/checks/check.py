"""What every check is."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import ClassVar, Generic, TypeVar

from .episode_data import EpisodeData
from .finding import Finding, Severity
from .statistics import DatasetStatistics

Measurement = TypeVar("Measurement")


class Check(Generic[Measurement]):
    """Measures each episode by itself, and then assesses all the measurements together.

    Its thresholds are its attributes in capitals. A measurement is stored and sent between processes, so it must be
    small, and made of numbers, text, arrays, lists, tuples, dicts and this package's dataclasses.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    severity: ClassVar[Severity]
    reason: ClassVar[str]
    """What the fault does to training."""
    remedy: ClassVar[str]
    needs: ClassVar[str] = "an episode that can be read"
    measures_broken_episodes: ClassVar[bool] = False
    is_listed_when_quiet: ClassVar[bool] = True
    """Whether to say that it passed, or could not be run."""
    joins_common_findings: ClassVar[bool] = True
    """Whether a finding that most episodes share is reported once."""

    def measure(self, data: EpisodeData) -> Measurement | None:
        """None if the episode lacks what this check needs. An empty measurement counts as checked, and is not kept."""
        return None

    def assess(self, measurements: Mapping[int, Measurement], dataset: DatasetStatistics) -> Iterable[Finding]:
        """`measurements` are by episode number."""
        return ()

    def count_checked(self, measured: int, dataset: DatasetStatistics) -> int:
        """The episodes that the assessment speaks for, of which `measured` gave a measurement."""
        return measured

    def finding(
        self, message: str, field: str | None = None, step: int | None = None, severity: Severity | None = None
    ) -> Finding:
        return Finding(self.name, severity or self.severity, message, field, step)

    def finding_over(self, steps: range, message: str, field: str | None = None) -> Finding:
        return replace(self.finding(message, field, steps[0]), last_step=steps[-1])

    @property
    def thresholds(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in dir(self) if name.isupper()}


class EpisodeCheck(Check[list[Finding]]):
    """A check that needs no other episode: what it measures are its findings."""

    def assess(self, measurements: Mapping[int, list[Finding]], dataset: DatasetStatistics) -> Iterable[Finding]:
        for episode, findings in measurements.items():
            yield from (replace(finding, episode=episode) for finding in findings)
