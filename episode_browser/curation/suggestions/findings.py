"""Proposes the fixes of those findings that leave little doubt: errors, copies, resets and stale first steps."""

from collections import defaultdict
from collections.abc import Iterator

from ...analysis.checks import Finding, checks_by_name
from ...analysis.checks.measuring import UNCHECKED
from ...analysis.checks.rules.duplicates import Copy
from ..reviews.fixes import fixes_of
from .episodes import Episodes
from .pictures import look_alike
from .suggestion import Suggestion

MOST_BROKEN = 0.5  # If a larger share has an error, the download or the converter is at fault, and not the episodes.


def broken(episodes: Episodes) -> Iterator[Suggestion]:
    errors: dict[int, Finding] = {}
    handled = episodes.table.snapshot.assessment.handled
    for position, finding in episodes.findings():
        is_open_error = finding.severity == "error" and handled.get(finding) != "fixed"
        if is_open_error and finding.check != UNCHECKED.name and any(fix.kind == "drop" for fix in fixes_of(finding)):
            errors.setdefault(position, finding)
    if len(errors) <= MOST_BROKEN * episodes.statistics.scanned:
        for position, error in errors.items():
            step = min(error.step or 0, episodes.last_step(position))
            yield episodes.suggestion(position, "broken", error.message, step, drop=True)


def copies(episodes: Episodes, dropped: set[int]) -> Iterator[Suggestion]:
    """One of each set of copies stays, unless all are `dropped` for other reasons."""
    for members in _sets_of_copies(episodes):
        left = [position for position in members if position not in dropped]
        kept = max(left, key=lambda position: _claim_to_stay(episodes, position), default=None)
        for position in left:
            if kept is not None and position != kept and look_alike(episodes.statistics.pictures, position, kept):
                reason = f"It is a copy of episode {episodes.number(kept)}, which stays. {members[position]}".strip()
                step = min(episodes.length(position), episodes.length(kept)) // 2
                usual = episodes.number(kept), step
                yield episodes.suggestion(position, "copy", reason, step, drop=True, usual=usual)


def _sets_of_copies(episodes: Episodes) -> list[dict[int, str]]:
    """Each set has what was found of each member. The same motion under another task's text is no copy."""
    checks, tasks = checks_by_name(), episodes.statistics.tasks
    originals: dict[int, int] = {}
    sets = defaultdict[tuple[int, int], dict[int, str]](dict)
    for position, finding in episodes.findings():
        # Where most episodes resemble another, a script has made them so, and the finding offers no fix.
        if isinstance(checks[finding.check], Copy) and finding.other is not None and fixes_of(finding):
            twin = episodes.table.dataset.position_of(finding.other)
            original = originals.setdefault(position, originals.get(twin, twin))
            sets[original, tasks[original]].setdefault(original, "")
            sets[original, tasks[position]][position] = finding.message
    return list(sets.values())


def _claim_to_stay(episodes: Episodes, position: int) -> tuple[bool, bool, int, int]:
    """A shortened copy gives way to the whole episode."""
    review = episodes.review(position)
    return review.verdict == "keep", not review.is_blank, episodes.length(position), -position


def trims(episodes: Episodes) -> Iterator[Suggestion]:
    """What would take over half of an episode is more likely a second take, which someone must look at."""
    for position, finding, fix in episodes.stray_ends():
        last = episodes.last_step(position)
        kind, trim = ("reset", (0, fix.step)) if fix.kind == "trim-end" else ("stale-steps", (fix.step, last))
        if trim[1] - trim[0] >= last / 2:
            yield episodes.suggestion(position, kind, finding.message, fix.step, trim=trim)
