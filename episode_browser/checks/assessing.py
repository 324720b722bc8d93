"""Turns a tally into findings, judging each episode by the dataset's own scale."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..loaders import Array, Dataset, DatasetError, DeclaredStatistics, Role
from . import outliers, whole
from . import thresholds as limit
from .catalogue import CHECKS, SEVERITIES, Finding, Hit, Severity
from .examine import as_hits
from .tally import BITS, Tally

ORDER = {name: index for index, name in enumerate(CHECKS)}


@dataclass(eq=False)
class Verdict:
    count: int
    findings: list[Finding] = field(default_factory=list)
    """The worst first. What most episodes share is here once."""
    checked: dict[str, int] = field(default_factory=dict)
    """For each check, the episodes that it could be run on."""
    of_episode: dict[int, list[Finding]] = field(default_factory=lambda: defaultdict(list))
    """By position: the episode's own findings."""
    common: dict[tuple[str, str | None], dict[int, Hit]] = field(default_factory=dict)
    """By check and field, the hits behind each finding that most episodes share, at that finding's severity."""

    @cached_property
    def worst(self) -> Array:
        """For each episode, 1 more than the place of its worst finding in SEVERITIES; 0 for none.

        A doubt that most episodes share sets none of them apart, but a shared error breaks them all.
        """
        levels = np.zeros(self.count, np.int8)
        for position, findings in self.of_episode.items():
            levels[position] = 1 + max(SEVERITIES.index(finding.severity) for finding in findings)
        for hits in self.common.values():
            levels[[position for position, hit in hits.items() if hit.weight == "error"]] = len(SEVERITIES)
        return levels

    def count_whose_worst_is(self, severity: Severity) -> int:
        return int(np.count_nonzero(self.worst == 1 + SEVERITIES.index(severity)))

    def positions_with(self, check: str, severity: str | None = None) -> list[int]:
        own = (
            position
            for position, findings in self.of_episode.items()
            if any(finding.check == check and severity in (None, finding.severity) for finding in findings)
        )
        shared = (
            position
            for (name, _), hits in self.common.items()
            if name == check
            for position, hit in hits.items()
            if severity in (None, hit.weight)
        )
        return list({*own, *shared})

    def shared_by(self, position: int, episode_id: int) -> list[Finding]:
        """What the episode has in common with most others."""
        return [
            Finding(check, hit.weight, episode_id, hit.step, name, hit.message)
            for (check, name), hits in self.common.items()
            if (hit := hits.get(position))
        ]


def judge(dataset: Dataset, tally: Tally) -> Verdict:
    verdict = Verdict(
        len(tally.ids), checked={name: int(np.count_nonzero(tally.checked & BITS[name])) for name in CHECKS}
    )
    groups: dict[tuple[str, str | None, Severity], list[tuple[int, Hit]]] = defaultdict(list)
    with np.errstate(all="ignore"):
        for position, hit in _hits(dataset, tally, verdict):
            groups[hit.check, hit.field, hit.weight].append((position, hit))
        verdict.findings += _of_the_whole(dataset, tally, verdict)
    for (check, name, severity), hits in groups.items():
        hits.sort(key=lambda placed: placed[0])
        if shared := _as_one(tally, verdict, severity, hits):
            if shared.severity != severity:
                hits = [(position, replace(hit, severity=shared.severity)) for position, hit in hits]
            verdict.common.setdefault((check, name), {}).update(hits)
            verdict.findings.append(shared)
            continue
        for position, hit in hits:
            verdict.findings.append(Finding(check, severity, int(tally.ids[position]), hit.step, name, hit.message))
            verdict.of_episode[position].append(verdict.findings[-1])
    verdict.of_episode = dict(verdict.of_episode)
    verdict.findings.sort(
        key=lambda f: (-SEVERITIES.index(f.severity), ORDER[f.check], -1 if f.episode is None else f.episode)
    )
    return verdict


def _hits(dataset: Dataset, tally: Tally, verdict: Verdict) -> Iterator[tuple[int, Hit]]:
    shares = tally.idle_shares[np.isfinite(tally.idle_shares)]
    usual = np.median(shares) if len(shares) >= limit.FEWEST_TO_COMPARE else 0
    for position, hits in tally.hits.items():
        for hit in hits:
            # Where most episodes wait, that is one finding; where many wait a little, only far more stands out.
            if (
                hit.check != "idle"
                or usual >= limit.IDLE_SHARE
                or tally.idle_shares[position] >= usual + limit.IDLE_OVER_USUAL
            ):
                yield position, hit
    if scales := outliers.jump_scales(tally):
        yield from outliers.jumps(tally, scales)
    else:
        verdict.checked["jump"] = 0
    if dataset.unit == "episode" and np.isfinite(tally.lengths).sum() >= limit.FEWEST_TO_COMPARE:
        verdict.checked["short"] = verdict.checked["long"] = int(tally.is_readable.sum())
        yield from outliers.odd_lengths(tally)
    if (comparable := int(np.count_nonzero(tally.motion_digests))) > 1:
        verdict.checked["duplicate"] = comparable
        yield from outliers.duplicates(tally)


def _as_one(tally: Tally, verdict: Verdict, severity: Severity, hits: list[tuple[int, Hit]]) -> Finding | None:
    """Broken episodes are named one by one unless all are broken alike. For doubts, most is enough."""
    position, first = hits[0]
    count, among = len({position for position, _ in hits}), max(verdict.checked[first.check], 1)
    if severity == "error":
        among = int(tally.is_readable.sum()) if first.field else tally.scanned
    is_most = severity != "error" and count > limit.COMMON_SHARE * among and count >= limit.FEWEST_TO_COMPARE
    if first.check == "duplicate" or not (is_most or count >= max(among, 2)):
        return None
    distribution = tally.distributions.get(first.field or "")
    if first.check == "no-motion" and distribution and distribution.role is Role.STATE:
        severity = "warning"  # converters fill in zeros where the robot had no such sensor
    episode = int(tally.ids[position])
    extent = f"all {count:,}" if count >= among else f"{count:,} of the {among:,}"
    message = f"In {extent} episodes checked. Episode {episode}: {first.message}"
    return Finding(first.check, severity, None, None, first.field, message, (episode, first.step))


def _of_the_whole(dataset: Dataset, tally: Tally, verdict: Verdict) -> Iterator[Finding]:
    warnings = list(dataset.warnings)
    declared: DeclaredStatistics = {}
    # They describe every episode, which a split or a partial scan does not.
    if tally.is_readable.all() and not (dataset.splits_are_optional and dataset.split):
        try:
            declared = dataset.declared_statistics()
        except DatasetError as error:
            warnings.append(str(error))
    for hit in as_hits(warnings):
        yield Finding(hit.check, CHECKS[hit.check].severity, None, None, None, hit.message)
    for name, distribution in tally.distributions.items():
        columns = distribution.columns() if name in declared or whole.is_normalised(distribution) else []
        if whole.is_normalised(distribution):
            verdict.checked["narrow"] = int(tally.is_readable.sum())
            yield from whole.narrow_dimensions(name, distribution, columns)
        if name in declared:
            verdict.checked["statistics"] = len(tally.ids)
            yield from whole.false_statistics(name, distribution, columns, declared)
