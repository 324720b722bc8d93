"""What every check is."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Generic, TypeVar

from . import thresholds
from .episode_data import EpisodeData
from .finding import Finding, Fix, Severity
from .statistics import DatasetStatistics

Measurement = TypeVar("Measurement")

MEND_THE_RECORDER = (
    "Dropping some episodes mends nothing, since most share this. Correct the recorder or the converter."
)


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
    common_remedy: ClassVar[str] = MEND_THE_RECORDER
    """Where most episodes share the fault. Empty if `remedy` does for that too."""
    is_mended_by_dropping: ClassVar[bool] = True
    explains: ClassVar[tuple[str, ...]] = ()
    """Checks that would report the same fault less well."""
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

    def covers(self, own: Finding, other: Finding) -> bool:
        """Whether a finding of one of the checks that it `explains`, in the same episode, is the same fault."""
        if own.step is None or other.step is None:
            return True
        last = own.step if own.last_step is None else own.last_step
        return own.step - thresholds.SAME_FAULT_STEPS <= other.step <= last + thresholds.SAME_FAULT_STEPS

    def remedy_for(self, finding: Finding) -> str:
        return self.common_remedy if finding.shared_by and self.common_remedy else self.remedy

    def fixes_for(self, finding: Finding) -> tuple[Fix, ...]:
        """For one episode's finding, the best first."""
        return (
            (*finding.fixes, Fix("drop"))
            if self.is_mended_by_dropping and finding.severity != "note"
            else finding.fixes
        )

    def finding(
        self,
        message: str,
        field: str | None = None,
        step: int | None = None,
        severity: Severity | None = None,
        **more: Any,
    ) -> Finding:
        return Finding(self.name, severity or self.severity, message, field, step, **more)

    def finding_over(self, steps: range, message: str, field: str | None = None, **more: Any) -> Finding:
        return self.finding(message, field, steps[0], last_step=steps[-1], **more)

    @property
    def thresholds(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in dir(self) if name.isupper()}


class EpisodeCheck(Check[list[Finding]]):
    """A check that needs no other episode: what it measures are its findings."""

    def assess(self, measurements: Mapping[int, list[Finding]], dataset: DatasetStatistics) -> Iterable[Finding]:
        for episode, findings in measurements.items():
            yield from (replace(finding, episode=episode) for finding in findings)


class ComparingCheck(Check[Measurement]):
    """A check that must know what is usual."""

    def count_checked(self, measured: int, dataset: DatasetStatistics) -> int:
        return measured if measured >= thresholds.FEWEST_TO_COMPARE else 0
