"""Turns the measurements of many episodes into findings."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import product
from statistics import median
from typing import Any

import numpy as np

from . import thresholds
from .assessment import Assessment
from .finding import SEVERITIES, Finding, Severity
from .measuring import UNCHECKED
from .rules import CHECKS, checks_by_name
from .statistics import DatasetStatistics

COMMON_SHARE = 0.5  # A warning that more of the checked episodes have is reported once.
FAR_STRONGER = 3  # An episode that has a common fault this many times as strongly keeps its own finding.


def assess_dataset(
    statistics: DatasetStatistics,
    measurements: Mapping[str, Mapping[int, Any]],
    measured: Mapping[str, int],
    position_of: Callable[[int], int],
) -> Assessment:
    """For each check's name, `measurements` has its measurements by episode, and `measured` the number of episodes."""
    assessment = Assessment(np.zeros(len(statistics.ids), np.int8))
    found: dict[str, list[Finding]] = {}
    for check in CHECKS:
        try:
            with np.errstate(all="ignore"):
                findings = list(check.assess(measurements.get(check.name, {}), statistics))
                checked = check.count_checked(measured.get(check.name, 0), statistics)
        except Exception as error:  # noqa: BLE001 (the other checks go on)
            findings, checked = [UNCHECKED.because(f"Assessing {check.name}", error)], 0
        found[check.name], assessment.checked[check.name] = findings, checked
    is_explained = _explaining(found)
    for check in CHECKS:
        groups: dict[tuple[str | None, Severity], list[Finding]] = defaultdict(list)
        for finding in found[check.name]:
            if finding.episode is None:
                assessment.findings.append(finding)
            elif not is_explained(finding):
                groups[finding.field, finding.severity].append(finding)
        for unordered in groups.values():
            group = sorted(unordered, key=lambda finding: position_of(finding.episode or 0))
            # A fault of the whole dataset does not account for an episode that has it far more strongly.
            limit = max(FAR_STRONGER * median(finding.strength for finding in group), 1)
            alike = [each for each in group if each.strength <= limit]
            if check.joins_common_findings and (joined := _join(alike, assessment.checked[check.name], statistics)):
                _record(assessment, alike, joined, position_of)
                group = [each for each in group if each.strength > limit]
            _record(assessment, [each for each in group if each.strength >= 1], None, position_of)
    order = {check.name: place for place, check in enumerate(CHECKS)}
    assessment.findings.sort(
        key=lambda each: (
            -SEVERITIES.index(each.severity),
            order[each.check],
            -1 if each.episode is None else each.episode,
        )
    )
    return assessment


def _explaining(found: Mapping[str, list[Finding]]) -> Callable[[Finding], bool]:
    """Returns a function that tells whether another check reports the same fault better."""
    checks, better = checks_by_name(), defaultdict[tuple[int | None, str], list[Finding]](list)
    for check in CHECKS:
        for name, finding in product(check.explains, found[check.name]):
            if finding.strength >= 1 and finding.severity != "note":
                better[finding.episode, name].append(finding)
    return lambda finding: any(
        checks[each.check].covers(each, finding) for each in better.get((finding.episode, finding.check), ())
    )


def _record(
    assessment: Assessment, group: list[Finding], joined: Finding | None, position_of: Callable[[int], int]
) -> None:
    assessment.findings += [joined] if joined else group
    for finding in group:
        position, severity = position_of(finding.episode or 0), (joined or finding).severity
        by_position = assessment.shared if joined else assessment.own
        by_position.setdefault(position, []).append(replace(finding, severity=severity) if joined else finding)
        if not joined or severity == "error":
            assessment.worst[position] = max(assessment.worst[position], 1 + SEVERITIES.index(severity))


def _join(group: list[Finding], checked: int, statistics: DatasetStatistics) -> Finding | None:
    """Returns one finding for the whole dataset if every episode has the error, or most have the warning or note."""
    if (first := next((finding for finding in group if finding.strength >= 1), None)) is None:
        return None
    count = len({finding.episode for finding in group})
    severity, among = first.severity, max(checked, 1)
    if severity == "error":
        among = statistics.readable if first.field else statistics.scanned
    is_most = count > COMMON_SHARE * among and count >= thresholds.FEWEST_TO_COMPARE
    if count < max(among, 2) and (severity == "error" or not is_most):
        return None
    distribution = statistics.distributions.get(first.field or "")
    if distribution and distribution.role in checks_by_name()[first.check].placeholder_roles:
        severity = "warning"
    extent = f"all {count:,}" if count >= among else f"{count:,} of the {among:,}"
    message = f"In {extent} episodes checked. Episode {first.episode}: {first.message}"
    return Finding(
        first.check,
        severity,
        message,
        first.field,
        example=first.place,
        last_step=first.last_step,
        column=first.column,
        other=first.other,
        shared_by=count,
    )
