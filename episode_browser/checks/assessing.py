"""Turns the measurements of many episodes into findings."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..loaders import Array, Role
from . import thresholds
from .check import Check
from .finding import SEVERITIES, Finding, Severity
from .measuring import UNCHECKED
from .rules import CHECKS
from .statistics import DatasetStatistics


@dataclass(eq=False)
class Assessment:
    worst: Array
    """By position, 1 more than the place in SEVERITIES of the episode's worst finding; 0 for none.

    A doubt that most episodes share sets none of them apart, but a shared error breaks them all.
    """
    findings: list[Finding] = field(default_factory=list)
    """The worst first. What most episodes share is here once."""
    checked: dict[str, int] = field(default_factory=dict)
    """For each check, the episodes that it could be run on."""
    own: dict[int, list[Finding]] = field(default_factory=dict)
    """By position: the findings that set the episode apart."""
    shared: dict[int, list[Finding]] = field(default_factory=dict)
    """By position: those that it has in common with most others."""
    dismissed: dict[int, list[Finding]] = field(default_factory=dict)
    """By position: its own that someone has found harmless. They count nowhere else."""

    def dismissing(self, checks: Mapping[int, Collection[str]]) -> "Assessment":
        """`checks` are by position. Errors cannot be dismissed."""
        made = replace(self, worst=self.worst.copy(), own=dict(self.own), dismissed={})
        for position in checks.keys() & self.own.keys():
            own = self.own[position]
            made.dismissed[position] = [
                each for each in own if each.check in checks[position] and each.severity != "error"
            ]
            made.own[position] = [each for each in own if each not in made.dismissed[position]]
            if made.worst[position] < len(SEVERITIES):
                made.worst[position] = max(
                    (1 + SEVERITIES.index(each.severity) for each in made.own[position]), default=0
                )
        gone = {finding for findings in made.dismissed.values() for finding in findings}
        made.findings = [finding for finding in self.findings if finding not in gone]
        return made

    def whose_worst_is(self, severity: Severity) -> Array:
        return np.asarray(self.worst == 1 + SEVERITIES.index(severity))

    def positions_with(self, check: str, severity: str | None = None) -> list[int]:
        positions = {
            position
            for by_position in (self.own, self.shared)
            for position, findings in by_position.items()
            if any(finding.check == check and severity in (None, finding.severity) for finding in findings)
        }
        return sorted(positions)

    def quiet_checks(self) -> list[Check[Any]]:
        """Those that found nothing, whether or not they could be run."""
        found = {finding.check for findings in (self.findings, *self.dismissed.values()) for finding in findings}
        return [check for check in CHECKS if check.is_listed_when_quiet and check.name not in found]


def assess_dataset(
    statistics: DatasetStatistics,
    measurements: Mapping[str, Mapping[int, Any]],
    measured: Mapping[str, int],
    position_of: Callable[[int], int],
) -> Assessment:
    """Both mappings are by check: what it kept of each episode, and on how many it could be run."""
    assessment = Assessment(np.zeros(len(statistics.ids), np.int8))
    for check in CHECKS:
        try:
            with np.errstate(all="ignore"):
                findings = list(check.assess(measurements.get(check.name, {}), statistics))
                checked = check.count_checked(measured.get(check.name, 0), statistics)
        except Exception as error:  # noqa: BLE001 (the other checks go on)
            findings, checked = [UNCHECKED.because(f"Assessing {check.name}", error)], 0
        assessment.checked[check.name] = checked
        groups: dict[tuple[str | None, Severity], list[Finding]] = defaultdict(list)
        for finding in findings:
            if finding.episode is None:
                assessment.findings.append(finding)
            else:
                groups[finding.field, finding.severity].append(finding)
        for group in groups.values():
            group.sort(key=lambda finding: position_of(finding.episode or 0))
            joined = _as_one(group, checked, statistics) if check.joins_common_findings else None
            _enter(assessment, group, joined, position_of)
    order = {check.name: place for place, check in enumerate(CHECKS)}
    assessment.findings.sort(
        key=lambda each: (
            -SEVERITIES.index(each.severity),
            order[each.check],
            -1 if each.episode is None else each.episode,
        )
    )
    return assessment


def _enter(
    assessment: Assessment, group: list[Finding], joined: Finding | None, position_of: Callable[[int], int]
) -> None:
    severity = (joined or group[0]).severity
    assessment.findings += [joined] if joined else group
    for finding in group:
        position = position_of(finding.episode or 0)
        by_position = assessment.shared if joined else assessment.own
        by_position.setdefault(position, []).append(replace(finding, severity=severity) if joined else finding)
        if not joined or severity == "error":
            assessment.worst[position] = max(assessment.worst[position], 1 + SEVERITIES.index(severity))


def _as_one(group: list[Finding], checked: int, statistics: DatasetStatistics) -> Finding | None:
    """Broken episodes are named one by one unless all are broken alike. For doubts, most is enough."""
    first, count = group[0], len({finding.episode for finding in group})
    severity, among = first.severity, max(checked, 1)
    if severity == "error":
        among = statistics.readable if first.field else statistics.scanned
    is_most = count > thresholds.COMMON_SHARE * among and count >= thresholds.FEWEST_TO_COMPARE
    if count < max(among, 2) and (severity == "error" or not is_most):
        return None
    distribution = statistics.distributions.get(first.field or "")
    if first.check == "no-motion" and distribution and distribution.role is Role.STATE:
        severity = "warning"  # converters fill in zeros where the robot had no such sensor
    extent = f"all {count:,}" if count >= among else f"{count:,} of the {among:,}"
    message = f"In {extent} episodes checked. Episode {first.episode}: {first.message}"
    return Finding(first.check, severity, message, first.field, example=first.place)
