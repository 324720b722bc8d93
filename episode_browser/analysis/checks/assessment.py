"""All the findings of a dataset, and what reviews have made of them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...loaders.readers import Array
from .check import Check
from .finding import SEVERITIES, Finding, Severity
from .rules import CHECKS


@dataclass(eq=False)
class Assessment:
    worst: Array
    """By position: 1 more than the index in SEVERITIES of the episode's worst finding, or 0 if it has none.

    A warning that most episodes share does not count here, but a shared error does.
    """
    findings: list[Finding] = field(default_factory=list)
    """The worst come first. A finding that most episodes share is listed once."""
    checked: dict[str, int] = field(default_factory=dict)
    """By check: the number of episodes that it could be run on."""
    own: dict[int, list[Finding]] = field(default_factory=dict)
    """By position: the findings that set the episode apart."""
    shared: dict[int, list[Finding]] = field(default_factory=dict)
    """By position: the findings that the episode has in common with most others."""
    dismissed: dict[int, list[Finding]] = field(default_factory=dict)
    """By position: the episode's own findings that a review has dismissed. They count nowhere else."""
    dismissed_for_all: list[Finding] = field(default_factory=list)

    def reviewed(self, dismissed: Mapping[int, Collection[str]], is_mended: Callable[[Finding], bool]) -> "Assessment":
        """Returns a copy with the reviews applied. `dismissed` must have every position whose review matters.

        Errors cannot be dismissed. A mended finding is still listed, but no longer counts against its episode.
        """
        names = {name for each in dismissed.values() for name in each}
        made = replace(self, worst=self.worst.copy(), own=dict(self.own), dismissed={})
        for position in dismissed.keys() & self.own.keys():
            own = self.own[position]
            made.dismissed[position] = [each for each in own if _is_among(each, dismissed[position])]
            made.own[position] = [each for each in own if each not in made.dismissed[position]]
            if made.worst[position] < len(SEVERITIES):
                levels = (1 + SEVERITIES.index(each.severity) for each in made.own[position] if not is_mended(each))
                made.worst[position] = max(levels, default=0)
        made.dismissed_for_all = [each for each in self.findings if each.episode is None and _is_among(each, names)]
        if kinds := {(each.check, each.severity) for each in made.dismissed_for_all}:
            made.shared = {
                position: [each for each in findings if (each.check, each.severity) not in kinds]
                for position, findings in self.shared.items()
            }
        gone = {finding for findings in (made.dismissed_for_all, *made.dismissed.values()) for finding in findings}
        made.findings = [finding for finding in self.findings if finding not in gone]
        return made

    def of_episode(self, position: int) -> list[Finding]:
        return self.own.get(position, []) + self.shared.get(position, [])

    def whose_worst_is(self, severity: Severity) -> Array:
        return np.asarray(self.worst == 1 + SEVERITIES.index(severity))

    def positions_with(self, check: str, severity: str | None = None) -> list[int]:
        return sorted(
            set().union(*(self._positions.get((check, each), ()) for each in SEVERITIES if severity in (None, each)))
        )

    @cached_property
    def _positions(self) -> dict[tuple[str, str], set[int]]:
        positions = defaultdict[tuple[str, str], set[int]](set)
        for position, findings in (*self.own.items(), *self.shared.items()):
            for finding in findings:
                positions[finding.check, finding.severity].add(position)
        return positions

    def quiet_checks(self) -> list[Check[Any]]:
        """Returns the checks that found nothing, whether or not they could be run."""
        found = {
            finding.check
            for findings in (self.findings, self.dismissed_for_all, *self.dismissed.values())
            for finding in findings
        }
        return [check for check in CHECKS if check.is_listed_when_quiet and check.name not in found]


def _is_among(finding: Finding, dismissals: Collection[str]) -> bool:
    return finding.severity != "error" and finding.dismissal in dismissals
