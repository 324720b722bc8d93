"""What the pages are told of findings: what each is, what can be done about it, and what shows it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, groupby

from starlette.exceptions import HTTPException

from ....analysis.checks import Finding, Fix, checks_by_name
from ....analysis.scan import Snapshot
from ....curation.reviews import Reviews
from ....curation.reviews.fixes import fixes_in, fixes_of, is_applied, is_mended
from ....export.report.evidence import Exhibit, evidence_for
from ....loaders.model import Episode
from ...state import DatasetScan
from ..endpoint import Call
from ..reviews.serialisers import shown
from ..reviews.targets import CHANGED, selection_stamp
from .payloads import Checks, FindingSpec, FixSpec, Group

FINDINGS_OF_A_KIND = 30
LABELS = {
    "drop": "Drop",
    "trim-start": "Trim the start",
    "trim-end": "Trim the end",
    "rows-task": "Use the task stored with the steps",
    "listed-task": "Use the task in the list of episodes",
}


def whole_number(query: Mapping[str, str], name: str) -> int | None:
    text = query.get(name, "")
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 19 else None


def _label(fix: Fix) -> str:
    if fix.kind == "trim-start":
        return "Trim the first step" if fix.step == 1 else f"Trim the first {fix.step:,} steps"
    return f"Trim after step {fix.step:,}" if fix.kind == "trim-end" else LABELS[fix.kind]


def described(finding: Finding, snapshot: Snapshot, reviews: Reviews, *, is_shared: bool = False) -> FindingSpec:
    check, number = checks_by_name()[finding.check], finding.episode
    review = reviews.of(-1 if number is None else number)
    fixes = () if number is None else fixes_of(finding, is_shared=is_shared)
    handled = "Dropped" if review.verdict == "drop" else "Fixed" if is_mended(finding, review) else None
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
        "remedy": check.remedy_for(replace(finding, shared_by=1) if is_shared else finding),
        "fixes": [{"kind": fix.kind, "label": _label(fix), "count": int(not is_applied(fix, review))} for fix in fixes],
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
    dismissed = [*assessment.dismissed_for_all, *chain(*assessment.dismissed.values())]
    return {
        "groups": [_group(scan, snapshot, reviews, list(findings)) for _, findings in kinds],
        "quiet": [
            {"title": check.title, "why": check.reason, "needs": check.needs, "checked": assessment.checked[check.name]}
            for check in assessment.quiet_checks()
        ],
        "dismissed": [described(finding, snapshot, reviews) for finding in dismissed[:FINDINGS_OF_A_KIND]],
        "shown": shown(scan.review_store.catalogue),
        "broken": int(assessment.whose_worst_is("error").sum()),
        "doubtful": int(assessment.whose_worst_is("warning").sum()),
    }


def _group(scan: DatasetScan, snapshot: Snapshot, reviews: Reviews, findings: list[Finding]) -> Group:
    assessment, check, severity = snapshot.assessment, findings[0].check, findings[0].severity
    positions = assessment.positions_with(check, severity)
    ids, waiting, labels = snapshot.statistics.ids[positions], Counter[str](), dict[str, str]()
    for position, number in zip(positions, ids.tolist(), strict=True):
        review = reviews.of(number)
        for kind, fix in fixes_in(assessment, position, check).items():
            if not is_applied(fix, review):
                waiting[kind] += 1
            labels[kind] = _label(fix) if labels.get(kind) in (None, _label(fix)) else LABELS[kind]
    fixes: list[FixSpec] = [{"kind": kind, "label": label, "count": waiting[kind]} for kind, label in labels.items()]
    return {
        "findings": [described(finding, snapshot, reviews) for finding in findings[:FINDINGS_OF_A_KIND]],
        "count": len(findings),
        "episodes": len(positions),
        "filter": check if len(positions) == len(assessment.positions_with(check)) else f"{check}:{severity}",
        "selection": selection_stamp(scan, ids),
        "fixes": sorted(fixes, key=lambda fix: fix["kind"] == "drop"),
    }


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
        {**described(finding, snapshot, reviews, is_shared=at >= len(own)), "isCommon": at >= len(own)}
        for at, finding in enumerate(own + common)
    ]


def evidence(call: Call) -> dict[str, list[Exhibit]]:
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
    return {"exhibits": evidence_for(finding, snapshot, lambda episode: _read(call, episode))}


def _read(call: Call, number: int) -> Episode:
    scan = call.scan
    episode = call.workspace.datasets.open_episode(scan.address, scan.dataset, number).episode
    if scan.results.digests[scan.dataset.position_of(number)] not in (0, episode.digest):
        raise HTTPException(409, f"Episode {number} has changed since it was scanned. Scan again.")
    return episode
