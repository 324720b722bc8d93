"""What a review can do about a finding, and whether it has."""

from ...analysis.checks import Assessment, Finding, Fix, checks_by_name
from .review import Edit, PartialTrim, Review


def fixes_of(finding: Finding) -> tuple[Fix, ...]:
    return () if finding.episode is None else checks_by_name()[finding.check].fixes_for(finding)


def fixes_in(assessment: Assessment, position: int, check: str) -> dict[str, tuple[Finding, Fix]]:
    """Returns, by kind, the fixes for one check's open findings in one episode. Of two trims, the deeper mends both."""
    findings = [each for each in assessment.of_episode(position) if each.check == check]
    offered = [(each, fix) for each in findings if each not in assessment.handled for fix in fixes_of(each)]
    fixes: dict[str, tuple[Finding, Fix]] = {}
    for finding, fix in offered:
        known = fixes.get(fix.kind)
        if known is None or (fix.step > known[1].step if fix.kind == "trim-start" else fix.step < known[1].step):
            fixes[fix.kind] = finding, fix
    return fixes


def edits_of(fix: Fix, review: Review, length: int) -> list[Edit]:
    """A trim stays within any that the episode has."""
    if fix.kind == "drop":
        return [Edit("verdict", "drop")]
    if fix.kind == "trim-start":
        return PartialTrim.off_the_ends(fix.step, 0, length).edits(review)
    if fix.kind == "trim-end":
        return PartialTrim.off_the_ends(0, length - 1 - fix.step, length).edits(review)
    return [Edit("task", fix.task)]


def _is_applied(fix: Fix, review: Review, length: int) -> bool:
    """Cuts can remove the same steps as a trim would."""
    if fix.kind == "trim-start":
        return all(first >= fix.step for first, _ in review.kept_spans(length))
    if fix.kind == "trim-end":
        return all(last <= fix.step for _, last in review.kept_spans(length))
    return review.task == fix.task


def _is_left_out(finding: Finding, review: Review, length: int) -> bool:
    """Many findings name only the first or worst of several places, so the check must say that there is no other."""
    if not finding.is_confined or finding.step is None or finding.last_step is None:
        return False
    return not any(first <= finding.last_step and finding.step <= last for first, last in review.kept_spans(length))


def is_mended(finding: Finding, review: Review, length: int) -> bool:
    """Whether an export of the episode would be free of the finding."""
    if review.task and checks_by_name()[finding.check].is_mended_by_any_task:
        return True
    if _is_left_out(finding, review, length):
        return True
    return any(_is_applied(fix, review, length) for fix in finding.fixes)
