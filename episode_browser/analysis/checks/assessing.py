"""Turns the measurements of many episodes into findings."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from . import thresholds
from .assessment import Assessment, in_order
from .explaining import sort_out
from .finding import Finding, Severity
from .measuring import UNCHECKED
from .rules import CHECKS, checks_by_name
from .statistics import DatasetStatistics

COMMON_SHARE = 0.5  # A warning that more of the checked episodes have is reported once.
FAR_STRONGER = 3  # An episode keeps its own finding if it has a common fault this many times as strongly as the rest.


def assess_dataset(
    statistics: DatasetStatistics,
    measurements: Mapping[str, Mapping[int, Any]],
    measured: Mapping[str, int],
    position_of: Callable[[int], int],
) -> Assessment:
    """For each check's name, `measurements` has its measurements by episode, and `measured` the number of episodes."""
    assessment = Assessment(*np.zeros((2, len(statistics.ids)), np.int8))
    found: dict[str, list[Finding]] = {}
    for check in CHECKS:
        try:
            with np.errstate(all="ignore"):
                findings = list(check.assess(measurements.get(check.name, {}), statistics))
                checked = check.count_checked(measured.get(check.name, 0), statistics)
        except Exception as error:  # noqa: BLE001 (the other checks go on)
            findings, checked = [UNCHECKED.because(f"Assessing {check.name}", error)], 0
        assessment.findings += [each for each in findings if each.episode is None]
        own = [each for each in findings if each.episode is not None]
        found[check.name] = sorted(own, key=lambda each: position_of(each.episode or 0))
        assessment.checked[check.name] = checked
    common = {name for name, findings in found.items() if _is_most(findings, assessment.checked[name])}
    reported, held_back = sort_out(found, common)
    for finding, causes in held_back.items():
        assessment.held_back.setdefault(position_of(finding.episode or 0), {})[finding] = causes
    for name, findings in reported.items():
        for joined, group in _grouped(findings, assessment.checked[name], statistics):
            assessment.findings += [joined] if joined else group
            if joined:
                assessment.members[joined] = group
            for finding in group:
                by_position = assessment.shared if joined else assessment.own
                by_position.setdefault(position_of(finding.episode or 0), []).append(finding)
    for position in assessment.own.keys() | assessment.shared.keys():
        assessment.worst[position] = assessment.worst_if_kept[position] = assessment.level_of(position)
    assessment.findings = in_order(assessment.findings)
    return assessment


def _episodes_in(findings: list[Finding]) -> int:
    return len({finding.episode for finding in findings})


def _is_most(findings: list[Finding], checked: int) -> bool:
    return _episodes_in(findings) > max(COMMON_SHARE * checked, 1)


def _grouped(
    findings: list[Finding], checked: int, statistics: DatasetStatistics
) -> Iterator[tuple[Finding | None, list[Finding]]]:
    """Yields one check's findings in groups, each with the finding that stands for it if it is the dataset's fault."""
    if findings and not checks_by_name()[findings[0].check].joins_common_findings:
        yield None, _firm(findings)
        return
    by_field = defaultdict[tuple[str | None, Severity], list[Finding]](list)
    for finding in findings:
        by_field[finding.field, finding.severity].append(finding)
    scattered = []
    for (_, severity), group in by_field.items():
        if parts := _as_common(group, checked, statistics):
            yield from parts
        elif severity == "warning":
            scattered += group
        else:
            yield None, _firm(group)
    # No one field has these in most episodes, but all fields together may.
    if parts := _as_common(scattered, checked, statistics):
        yield from parts
    elif _is_most(firm := _firm(scattered), checked):  # Too few episodes are checked to join them.
        yield None, [replace(each, shared_by=_episodes_in(firm)) for each in firm]
    else:
        yield None, firm


def _firm(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.strength >= 1]


def _as_common(
    group: list[Finding], checked: int, statistics: DatasetStatistics
) -> list[tuple[Finding | None, list[Finding]]]:
    """Divides the group into the dataset's fault and those that stand far out from it. It is empty if there is none."""
    upper_half = sorted(finding.strength for finding in group)[len(group) // 2 :]
    # A long tail is still the same fault, so only a clear break in the strengths sets episodes apart.
    limit = next((less for less, more in pairwise(upper_half) if more > max(FAR_STRONGER * less, 1)), np.inf)
    alike = [each for each in group if each.strength <= limit]
    if (joined := _join(alike, checked, statistics)) is None:
        return []
    members = [replace(each, severity=joined.severity, shared_by=joined.shared_by) for each in alike]
    return [(joined, members), (None, [each for each in group if each.strength > limit])]


def _join(group: list[Finding], checked: int, statistics: DatasetStatistics) -> Finding | None:
    """Returns one finding for the whole dataset if every episode has the error, or most have the warning or note."""
    if not _firm(group):
        return None
    worst, count = max(group, key=lambda finding: finding.strength), _episodes_in(group)
    severity, among = worst.severity, max(checked, 1)
    if severity == "error":
        among = statistics.readable if worst.field else statistics.scanned
    is_most = _is_most(group, among) and count >= thresholds.FEWEST_TO_COMPARE
    if count < max(among, 2) and (severity == "error" or not is_most):
        return None
    distribution = statistics.distributions.get(worst.field or "")
    if distribution and distribution.role in checks_by_name()[worst.check].placeholder_roles:
        severity = "warning"
    extent = f"all {count:,}" if count >= among else f"{count:,} of the {among:,}"
    fields = len({finding.field for finding in group})
    where = f", in one or another of {fields} fields" if fields > 1 else ""
    is_uneven = worst.strength > 1 and any(finding.message != worst.message for finding in group)
    example = "At worst, in episode" if is_uneven else "Episode"
    return Finding(
        worst.check,
        severity,
        f"In {extent} episodes checked{where}. {example} {worst.episode}: {worst.message}",
        worst.field,
        example=worst.place,
        last_step=worst.last_step,
        column=worst.column,
        other=worst.other,
        shared_by=count,
    )
