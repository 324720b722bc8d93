"""What a review can do about a finding, and whether it has."""

from ...analysis.checks import Assessment, Finding, Fix, checks_by_name
from .review import Edit, PartialTrim, Review


def fixes_of(finding: Finding, *, is_shared: bool) -> tuple[Fix, ...]:
    """Dropping is not offered for a finding that most episodes share."""
    return finding.fixes if is_shared else checks_by_name()[finding.check].fixes_for(finding)


def fixes_in(assessment: Assessment, position: int, check: str) -> dict[str, Fix]:
    """Returns, by kind, the fixes for what one check found in one episode."""
    fixes: dict[str, Fix] = {}
    for findings, is_shared in (assessment.own.get(position, []), False), (assessment.shared.get(position, []), True):
        for finding in findings:
            for fix in fixes_of(finding, is_shared=is_shared) if finding.check == check else ():
                fixes.setdefault(fix.kind, fix)
    return fixes


def edits_of(fix: Fix, review: Review, length: int) -> list[Edit]:
    """A trim stays within any that the episode has."""
    if fix.kind == "drop":
        return [Edit("verdict", "drop")]
    if fix.kind == "trim-start":
        return PartialTrim.cut(fix.step, 0, length).edits(review)
    if fix.kind == "trim-end":
        return PartialTrim.cut(0, length - 1 - fix.step, length).edits(review)
    return [Edit("task", fix.task)]


def is_applied(fix: Fix, review: Review) -> bool:
    if fix.kind == "trim-start":
        return review.trim is not None and review.trim[0] >= fix.step
    if fix.kind == "trim-end":
        return review.trim is not None and review.trim[1] <= fix.step
    return review.verdict == "drop" if fix.kind == "drop" else review.task == fix.task


def is_mended(finding: Finding, review: Review) -> bool:
    """Whether an export of the episode would be free of the finding."""
    if review.task and checks_by_name()[finding.check].is_mended_by_any_task:
        return True
    return any(is_applied(fix, review) for fix in finding.fixes)
