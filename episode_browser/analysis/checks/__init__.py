"""Statistics and checks: `check_episode` measures one episode, and `assess_dataset` turns many into findings."""

from .assessing import assess_dataset
from .assessment import Assessment
from .check import Evidence
from .depth import Depth
from .finding import SEVERITIES, WHOLE_DATASET, Finding, Fix, Mend, Severity
from .measuring import EpisodeMeasurements, check_episode
from .rules import CHECKS, checks_by_name
from .statistics import PROFILED_EPISODES, DatasetStatistics, evenly_spaced

__all__ = [
    "CHECKS",
    "PROFILED_EPISODES",
    "SEVERITIES",
    "WHOLE_DATASET",
    "Assessment",
    "DatasetStatistics",
    "Depth",
    "EpisodeMeasurements",
    "Evidence",
    "Finding",
    "Fix",
    "Mend",
    "Severity",
    "assess_dataset",
    "check_episode",
    "checks_by_name",
    "evenly_spaced",
]
