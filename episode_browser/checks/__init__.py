"""Statistics and checks: `check_episode` measures one episode, and `assess_dataset` turns many into findings."""

from .assessing import Assessment, assess_dataset
from .finding import SEVERITIES, Finding, Severity
from .measuring import EpisodeMeasurements, check_episode
from .rules import CHECKS, checks_by_name
from .statistics import PROFILED_EPISODES, DatasetStatistics, spread_out

__all__ = [
    "CHECKS",
    "PROFILED_EPISODES",
    "SEVERITIES",
    "Assessment",
    "DatasetStatistics",
    "EpisodeMeasurements",
    "Finding",
    "Severity",
    "assess_dataset",
    "check_episode",
    "checks_by_name",
    "spread_out",
]
