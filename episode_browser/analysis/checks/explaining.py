"""Reports each fault once, without letting a false finding hide a true one."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import product

from .finding import Finding
from .rules import CHECKS, checks_by_name


def sort_out(
    found: Mapping[str, list[Finding]], common: Collection[str]
) -> tuple[dict[str, list[Finding]], dict[Finding, list[Finding]]]:
    """Returns the findings to report, by check, and those that may only follow from others, each with its causes.

    A finding that repeats a better one is in neither. `common` names the checks that fire in most episodes.
    """
    checks, better = checks_by_name(), defaultdict[tuple[int | None, str], list[Finding]](list)
    for check in CHECKS:
        for name, finding in product(check.explains, found[check.name]):
            if finding.strength >= 1 and finding.severity != "note":
                better[finding.episode, name].append(finding)
    reported, held_back = defaultdict[str, list[Finding]](list), {}
    for name, findings in found.items():
        for finding in findings:
            rivals = [
                each for each in better.get((finding.episode, name), ()) if checks[each.check].covers(each, finding)
            ]
            if any(each.severity == "error" or _is_same_place(each, finding) for each in rivals):
                continue
            if not (causes := [each for each in rivals if _may_cause(each, finding, common)]):
                reported[name].append(finding)
            elif finding.strength >= 1 and name not in common:
                held_back[finding] = causes
    return reported, held_back


def _is_same_place(one: Finding, other: Finding) -> bool:
    if one.step is None and other.step is None:
        return (one.field, one.column) == (other.field, other.column)
    return one.meets(other)


def _may_cause(cause: Finding, effect: Finding, common: Collection[str]) -> bool:
    """A warning may be false, so it is not trusted to account for a fault that it does not reach."""
    if cause.check in common and effect.check not in common:  # What most episodes have does not set one apart.
        return False
    is_of_whole_episode = cause.step is None and cause.column is None
    is_same_dimension = cause.column is not None and (cause.field, cause.column) == (effect.field, effect.column)
    return is_of_whole_episode or is_same_dimension or checks_by_name()[effect.check].is_symptom
