"""What the checks say of one episode, given only those before it."""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NoReturn

from ...links import Address
from ...loaders.errors import UnavailableError, short_list
from ...loaders.model import Dataset
from ...loaders.sources import Pinned
from ..checks import Depth, Finding, checks_by_name
from ..checks.assessment import in_order
from ..checks.rules.reading import Unreadable
from ..meaning import Meanings, motion_signals
from ..scan import ScanResults
from ..scan.encoding import decode
from ..scan.records import Versions, measure


@dataclass(frozen=True)
class Verdict:
    episode: int
    steps: int
    findings: tuple[Finding, ...]
    """The worst come first. A warning that most episodes share is only a note, unless the rig is at fault."""
    compared_with: int
    """It is the number of earlier episodes."""
    address: Address

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity != "note"]

    @property
    def level(self) -> Literal["ok", "warning", "error"]:
        if not self.problems:
            return "ok"
        return "error" if self.problems[0].severity == "error" else "warning"

    @property
    def headline(self) -> str:
        return " · ".join(dict.fromkeys(checks_by_name()[each.check].title for each in self.problems)) or "All well"


@dataclass(frozen=True)
class Measured:
    """One episode's measurements, and what tells whether its recorder has finished it."""

    payload: bytes
    depth: Depth
    meanings_digest: str
    digest: int
    steps: int
    files: Versions | None
    """It is None if reading the same files again may give more."""
    fields: frozenset[str]
    """These are its cameras, actions and states."""
    cut_off: tuple[str, ...]
    is_readable: bool

    @classmethod
    def of(cls, dataset: Dataset, episode_id: int, meanings: Meanings, depth: Depth) -> "Measured":
        """Raises UnavailableError."""
        position, dataset = dataset.position_of(episode_id), copy.copy(dataset)
        # Declared statistics are not the operator's doing, and one episode's may take reading those of all.
        vars(dataset)["declared_statistics"] = lambda _=None: {}
        episode, error = dataset.try_read(position)
        if isinstance(error, UnavailableError):
            raise error
        read = None if error else episode
        (found,), (record,) = measure(dataset, [position], "", meanings, depth=depth, cutoff=1, read=read)
        has_faults = any(checks_by_name()[name].fires_while_writing and each for name, each in found.by_check.items())
        return cls(
            record.payload,
            depth,
            meanings.digest,
            found.digest,
            found.length,
            record.files or (episode.files.versions() if episode.files else None),
            frozenset([*episode.cameras, *motion_signals(episode)]),
            tuple(each.text for each in episode.read_warnings if each.is_cut_off),
            not has_faults,
        )

    def lacks(self, earlier: Sequence["Measured"]) -> list[str]:
        """Returns the fields that most of the earlier episodes have, and this one has not."""
        counts = Counter(name for each in earlier for name in each.fields - self.fields)
        return sorted(name for name, count in counts.items() if 2 * count > len(earlier))


class _Window(Dataset):
    """A few episodes of a dataset, so that assessing them costs the same however many it has."""

    def __init__(self, dataset: Dataset, episode_ids: list[int]) -> None:
        super().__init__(dataset.files)
        self.episode_ids, self.schema, self.unit = episode_ids, dataset.schema, dataset.unit

    def _read(self, position: int, files: Pinned) -> NoReturn:
        raise NotImplementedError("Its episodes have been measured already.")


def judge(dataset: Dataset, meanings: Meanings, episodes: dict[int, Measured]) -> Verdict:
    """Judges the last of the episodes, which are keyed by their numbers."""
    results = ScanResults(_Window(dataset, list(episodes)))
    results.adopt(meanings)
    results.add({position: decode(each.payload)[0] for position, each in enumerate(episodes.values())})
    assessment, (*earlier, own) = results.snapshot(is_growing=True).assessment, episodes.values()
    number, findings = list(episodes)[-1], [_as_told(each, own) for each in assessment.of_episode(len(earlier))]
    if own.is_readable and (lacking := own.lacks(earlier)):
        message = f"It lacks {short_list(lacking)}, which most of the episodes before it have."
        findings.append(Unreadable().finding(message, lacking[0], episode=number))
    findings = in_order(findings)
    # Among the warnings, the operator must first hear of the rig.
    findings.sort(key=lambda each: each.severity != "error" and not checks_by_name()[each.check].alerts_operator)
    return Verdict(number, own.steps, tuple(findings), len(earlier), Address.of(dataset))


def _as_told(finding: Finding, own: Measured) -> Finding:
    check = checks_by_name()[finding.check]
    if finding.severity == "error":
        return finding
    if check.alerts_operator:
        return replace(finding, severity="warning")
    if finding.message in own.cut_off:  # It was waited for in vain.
        return replace(finding, check=Unreadable.name if finding.severity == "note" else check.name, severity="warning")
    return replace(finding, severity="note") if finding.shared_by else finding
