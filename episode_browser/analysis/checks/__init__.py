"""Statistics and checks: `check_episodes` measures, and `assess_dataset` turns the measurements into findings."""

from .assessing import assess_dataset
from .assessment import Assessment
from .check import Evidence
from .depth import Depth
from .finding import SEVERITIES, WHOLE_DATASET, Finding, Fix, Mend, Severity
from .measuring import EpisodeMeasurements, check_episode, check_episodes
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
    "check_episodes",
    "checks_by_name",
    "evenly_spaced",
]
