"""What the pages are told of findings: what each is, what can be done about it, and what shows it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby

from starlette.exceptions import HTTPException

from ....analysis.checks import Assessment, Finding, checks_by_name
from ....analysis.scan import Snapshot
from ....curation.reviews import Reviews
from ....curation.reviews.fixes import fixes_of
from ....export.report.evidence import evidence_for, grouping_for
from ....loaders.errors import counted
from ....loaders.model import Episode
from ...state import DatasetScan
from ..endpoint import Call
from ..reviews.serialisers import shown
from ..reviews.targets import CHANGED, selection_stamp
from .mends import offers_of
from .payloads import Checks, FindingSpec, FixSpec, Group

FINDINGS_OF_A_KIND, MENDS_OF_A_KIND = 30, 4
LABELS = {
    "drop": ("Drop", "Drop {}"),
    "trim-start": ("Trim the start", "Trim the start of {}"),
    "trim-end": ("Trim the end", "Trim the end of {}"),
    "rows-task": ("Use the task stored with the steps", "Use the task stored with the steps in {}"),
    "listed-task": ("Use the task in the list of episodes", "Use the listed task in {}"),
}
"""By the kind of fix: its words beside one episode's finding, and for episodes that it names."""


def whole_number(query: Mapping[str, str], name: str) -> int | None:
    text = query.get(name, "")
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 19 else None


def _fix(kind: str, whom: str | None = None, *, is_open: bool) -> FixSpec:
    action, for_some = LABELS[kind]
    return {"kind": kind, "action": action, "label": for_some.format(whom) if whom else action, "isOpen": is_open}


def described(finding: Finding, snapshot: Snapshot, reviews: Reviews) -> FindingSpec:
    check, number, handled = checks_by_name()[finding.check], finding.episode, snapshot.assessment.handled.get(finding)
    return {
        "check": finding.check,
        "severity": finding.severity,
        "episode": number,
        "step": finding.step,
        "lastStep": finding.last_step,
        "field": finding.field,
        "message": finding.message,
        "title": check.title,
        "why": check.reason,
        "remedy": check.remedy_for(finding),
        "fixes": [_fix(fix.kind, is_open=not handled) for fix in fixes_of(finding)],
        "handled": handled,
        "dismissal": finding.dismissal,
        "holders": _holders(finding, snapshot, reviews) if number is None else [number],
        "place": finding.place,
    }


def _holders(finding: Finding, snapshot: Snapshot, reviews: Reviews) -> list[int]:
    if finding in snapshot.assessment.dismissed_for_all:
        return [number for number, review in reviews.by_episode.items() if finding.dismissal in review.dismissed]
    return [finding.example[0] if finding.example else int(snapshot.statistics.ids[0])]


def checks(scan: DatasetScan, snapshot: Snapshot) -> Checks:
    assessment, reviews = snapshot.assessment, scan.readable_reviews()
    kinds = groupby(assessment.findings, lambda finding: (finding.severity, finding.check))
    return {
        "groups": [_group(scan, snapshot, reviews, list(findings)) for _, findings in kinds],
        "quiet": [
            {"title": check.title, "why": check.reason, "needs": check.needs, "checked": assessment.checked[check.name]}
            for check in assessment.quiet_checks()
        ],
        "dismissed": [
            described(finding, snapshot, reviews) for finding in assessment.all_dismissed[:FINDINGS_OF_A_KIND]
        ],
        "shown": shown(scan.review_store.catalogue),
        "broken": int(assessment.whose_worst_is("error").sum()),
        "doubtful": int(assessment.whose_worst_is("warning").sum()),
        "hasHandled": bool(assessment.handled),
    }


def _group(scan: DatasetScan, snapshot: Snapshot, reviews: Reviews, findings: list[Finding]) -> Group:
    assessment, check, severity = snapshot.assessment, findings[0].check, findings[0].severity
    positions = assessment.positions_with(check, severity)
    ids = snapshot.statistics.ids[positions]
    return {
        "findings": [described(finding, snapshot, reviews) for finding in findings[:FINDINGS_OF_A_KIND]],
        "count": len(findings),
        "episodes": len(positions),
        "filter": check if len(positions) == len(assessment.positions_with(check)) else f"{check}:{severity}",
        "selection": selection_stamp(scan, ids),
        "fixes": _fixes_for_all(assessment, findings),
        "mends": [offer.spec for offer in offers_of(snapshot, findings)[:MENDS_OF_A_KIND]],
        "isOpen": any(finding not in assessment.handled for finding in findings),
        "handled": sum(_is_handled(assessment, position, check) for position in positions),
    }


def _is_handled(assessment: Assessment, position: int, check: str) -> bool:
    return all(finding in assessment.handled for finding in assessment.of_episode(position) if finding.check == check)


def _fixes_for_all(assessment: Assessment, findings: list[Finding]) -> list[FixSpec]:
    """Their labels stay the same whatever has been fixed, so that no button moves.

    A group that opens with a fault of most episodes shows that fault's remedy, so it offers only that fault's fixes.
    """
    if findings[0].shared_by:
        findings = [member for each in findings if each.shared_by for member in assessment.members.get(each, [each])]
    episodes, still_open = defaultdict[str, set[int | None]](set), set[str]()
    for finding in findings:
        for fix in fixes_of(finding):
            episodes[fix.kind].add(finding.episode)
            if finding not in assessment.handled:
                still_open.add(fix.kind)
    fixes: list[FixSpec] = []
    for kind in sorted(episodes, key=lambda kind: kind == "drop"):
        whom = counted(len(episodes[kind]), "episode") if len(episodes[kind]) > 1 else f"episode {episodes[kind].pop()}"
        fixes.append(_fix(kind, whom, is_open=kind in still_open))
    return fixes


def episode_findings(snapshot: Snapshot, position: int, reviews: Reviews) -> list[FindingSpec]:
    """Returns, for the player, the episode's own findings, and then those that it shares with most others."""
    assessment, episode_id = snapshot.assessment, int(snapshot.statistics.ids[position])
    examples = [
        replace(finding, episode=episode_id, step=finding.example[1])
        for finding in assessment.findings
        if finding.example and finding.example[0] == episode_id and checks_by_name()[finding.check].marks_example
    ]
    own, common = assessment.own.get(position, []), assessment.shared.get(position, []) + examples
    return [
        {**described(finding, snapshot, reviews), "isCommon": at >= len(own)} for at, finding in enumerate(own + common)
    ]


def evidence(call: Call) -> dict[str, object]:
    """Returns the evidence of the finding with this `check` and `field`, in this `episode` or the whole dataset."""
    scan, query = call.scan, call.query
    if query.get("revision") != scan.review_store.catalogue.revision:
        raise HTTPException(409, CHANGED.replace(", so nothing was saved", ""))
    snapshot, number = scan.snapshot(), whole_number(query, "episode")
    assessment = snapshot.assessment
    candidates = [each for each in (*assessment.findings, *assessment.dismissed_for_all) if each.episode is None]
    if number is not None and scan.dataset.has_episode(number):
        position = scan.dataset.position_of(number)
        examples = [finding for finding in candidates if finding.example and finding.example[0] == number]
        candidates = [*assessment.of_episode(position), *assessment.dismissed.get(position, []), *examples]
    wanted = query.get("check"), query.get("field", "")
    alike = [each for each in candidates if (each.check, each.field or "") == wanted]
    if not alike:
        raise HTTPException(409, "The scan no longer has this finding.")
    finding = min(alike, key=lambda each: str(each.step) != query.get("step", "None"))
    exhibits = evidence_for(finding, snapshot, lambda episode: _read(call, episode))
    return {"exhibits": exhibits, "group": grouping_for(finding)}


def _read(call: Call, number: int) -> Episode:
    scan = call.scan
    episode = call.workspace.datasets.open_episode(scan.address, scan.dataset, number).episode
    if scan.results.digests[scan.dataset.position_of(number)] not in (0, episode.digest):
        raise HTTPException(409, f"Episode {number} has changed since it was scanned. Scan again.")
    return episode
