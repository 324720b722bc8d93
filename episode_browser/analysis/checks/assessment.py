"""All the findings of a dataset, and what reviews have made of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal

import numpy as np

from ...loaders.readers import Array
from .check import Check
from .finding import SEVERITIES, Finding, Severity
from .rules import CHECKS

Handling = Literal["dropped", "fixed"]


@dataclass(eq=False)
class Assessment:
    worst: Array
    """By position: 1 more than the index in SEVERITIES of the episode's worst open finding, or 0 if it has none.

    A warning that most episodes share does not count here, but a shared error does.
    """
    worst_if_kept: Array
    """The same, as if no episode had been dropped."""
    findings: list[Finding] = field(default_factory=list)
    """The worst come first. A finding that most episodes share is listed once."""
    checked: dict[str, int] = field(default_factory=dict)
    """By check: the number of episodes that it could be run on."""
    own: dict[int, list[Finding]] = field(default_factory=dict)
    """By position: the findings that set the episode apart."""
    shared: dict[int, list[Finding]] = field(default_factory=dict)
    """By position: the findings that the episode has in common with most others."""
    members: dict[Finding, list[Finding]] = field(default_factory=dict)
    """By a finding that most episodes share: each episode's, for which it stands."""
    held_back: dict[int, dict[Finding, list[Finding]]] = field(default_factory=dict)
    """By position: the findings that may only follow from others, with those. They show once those are dismissed."""
    dismissed: dict[int, list[Finding]] = field(default_factory=dict)
    """By position: the episode's own findings that a review has dismissed. They count nowhere else."""
    dismissed_for_all: list[Finding] = field(default_factory=list)
    handled: dict[Finding, Handling] = field(default_factory=dict)
    """The findings that an export would be free of. They are still listed, but are no longer open."""

    def reviewed(
        self, dismissed: Mapping[int, Collection[str]], dropped: Collection[int], is_mended: Callable[[Finding], bool]
    ) -> "Assessment":
        """Returns a copy with the reviews applied. `dismissed` must have every position whose review matters.

        Errors cannot be dismissed.
        """
        made = self._without(dismissed)
        for position in dismissed:
            findings = made.of_episode(position)
            made.handled |= {each: "fixed" for each in findings if is_mended(each)}
            made.worst_if_kept[position] = made.level_of(position)
            if position in dropped:
                made.handled |= dict.fromkeys(findings, "dropped")
            made.worst[position] = made.level_of(position)
        for joined, members in self.members.items():
            if all(each in made.handled for each in members):
                made.handled[joined] = "fixed" if any(made.handled[each] == "fixed" for each in members) else "dropped"
        return made

    def _without(self, dismissed: Mapping[int, Collection[str]]) -> "Assessment":
        made = replace(self, worst=self.worst.copy(), worst_if_kept=self.worst_if_kept.copy(), own=dict(self.own))
        made.dismissed, made.handled = {}, {}
        findings = list(self.findings)
        for position in dismissed.keys() & self.own.keys():
            names, held_back = dismissed[position], self.held_back.get(position, {})
            freed = [each for each, causes in held_back.items() if all(_is_among(cause, names) for cause in causes)]
            own = self.own[position] + freed
            made.dismissed[position] = [each for each in own if _is_among(each, names)]
            made.own[position] = [each for each in own if not _is_among(each, names)]
            findings += freed
        names = set(chain(*dismissed.values()))
        made.dismissed_for_all = [each for each in self.findings if each.episode is None and _is_among(each, names)]
        if kinds := {(each.check, each.severity) for each in made.dismissed_for_all}:
            made.shared = {
                position: [each for each in shared if (each.check, each.severity) not in kinds]
                for position, shared in self.shared.items()
            }
        gone = set(made.all_dismissed)
        made.findings = in_order(finding for finding in findings if finding not in gone)
        return made

    @property
    def is_faulty(self) -> Array:
        """By position: whether it is broken or doubtful. Dropping an episode does not make it sound."""
        return np.asarray(self.worst_if_kept > 1)

    @property
    def all_dismissed(self) -> list[Finding]:
        return [*self.dismissed_for_all, *chain(*self.dismissed.values())]

    @property
    def open_findings(self) -> list[Finding]:
        """The findings that no review has dealt with, the worst first."""
        return [finding for finding in self.findings if finding not in self.handled]

    def left_out(self) -> dict[str, int]:
        """Counts the findings that are not open, by the reason."""
        counts = Counter(self.handled.get(finding) for finding in self.findings)
        return {"dropped": counts["dropped"], "fixed": counts["fixed"], "dismissed": len(self.all_dismissed)}

    def of_episode(self, position: int) -> list[Finding]:
        return self.own.get(position, []) + self.shared.get(position, [])

    def against(self, position: int) -> list[Finding]:
        """Returns the findings that count against an episode while they are open."""
        shared_errors = [finding for finding in self.shared.get(position, []) if finding.severity == "error"]
        return shared_errors + self.own.get(position, [])

    def level_of(self, position: int) -> int:
        levels = (1 + SEVERITIES.index(each.severity) for each in self.against(position) if each not in self.handled)
        return max(levels, default=0)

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
        found = {finding.check for finding in (*self.findings, *self.all_dismissed)}
        return [check for check in CHECKS if check.is_listed_when_quiet and check.name not in found]


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """The worst come first, and within a check those of the whole dataset."""
    order = {check.name: place for place, check in enumerate(CHECKS)}
    return sorted(
        findings,
        key=lambda each: (
            -SEVERITIES.index(each.severity),
            order[each.check],
            -1 if each.episode is None else each.episode,
        ),
    )


def _is_among(finding: Finding, dismissals: Collection[str]) -> bool:
    return finding.severity != "error" and finding.dismissal in dismissals
