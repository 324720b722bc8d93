"""What the pages are told of a dataset's scan."""

import hashlib
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...checks import Finding, checks_by_name
from ...loaders import MB, Array, DatasetError
from ...reviews import Review
from ...scan import Depth, Snapshot
from ...text.summary import declared_as, duration, format_name, size_text
from ...workspace import DatasetScan, Selection
from ...workspace.selection import REVIEWS, review_states
from ..values import number
from .payloads import About, Checks, FindingSpec, Group, Listing, Progress, ReviewCounts, ReviewSpec, Row

FINDINGS_OF_A_KIND = 30
FINDINGS_OF_A_ROW = 8
TASKS_LISTED = 200
PAGE_SIZE = 48
COSTLY_GALLERY = 50 * MB


def progress(scan: DatasetScan) -> Progress:
    """Small, since it is asked for again and again. `version` changes when anything else does."""
    is_running, run = scan.is_running, scan.run
    snapshot, scanned = scan.snapshot(), scan.results.scanned
    to_go = scan.bytes_to_read(len(scan.dataset) - scanned)
    try:
        reviews: object = scan.ledger.version
    except DatasetError:  # said where reviews are shown
        reviews = None
    return {
        "version": f"{scan.name} {snapshot.version} {reviews}",
        "isRunning": is_running,
        "isSample": bool(run and run.is_sample and not run.stopped.is_set()),
        "withFrames": bool(run and run.with_frames),
        "scanned": scanned,
        "framesScanned": int(np.count_nonzero(scan.results.depths == Depth.FRAMES)),
        "count": len(scan.dataset),
        "toTransfer": size_text(to_go) if to_go else None,
        "isRemote": scan.dataset.files.is_remote,
        "hasCameras": any(field.kind == "camera" for field in scan.dataset.schema),
        "failure": scan.failure,
        "delay": scan.delay,
        "maySteer": scan.may_review,
    }


def about(scan: DatasetScan, snapshot: Snapshot) -> About:
    dataset, statistics = scan.dataset, snapshot.statistics
    steps = int(statistics.lengths.sum()) if np.isfinite(statistics.lengths).all() else dataset.total_steps
    tasks = list(statistics.task_numbers)
    counts = np.bincount(statistics.tasks[statistics.tasks >= 0], minlength=len(tasks))
    commonest = np.argsort(-counts, kind="stable")[:TASKS_LISTED]
    outcomes = statistics.successes[statistics.successes >= 0]
    return {
        "format": format_name(dataset),
        "unit": dataset.unit,
        "count": len(dataset),
        "steps": steps,
        "fps": dataset.fps,
        "duration": duration(steps / dataset.fps) if steps and dataset.fps else None,
        "cameras": [field.name for field in dataset.schema if field.kind == "camera"],
        "subsets": dataset.subsets,
        "splits": dataset.splits,
        "tasks": [(tasks[at], int(counts[at])) for at in commonest if counts[at]],
        "taskCount": int(np.count_nonzero(counts)),
        "tasksArePartial": Selection(sort="task").depends_on_scan(statistics),
        "success": {"yes": int(outcomes.sum()), "of": len(outcomes)} if len(outcomes) else None,
        "notes": dataset.notes + dataset.files.remarks(),
        "schema": [[field.name, field.role or field.kind, *declared_as(field)] for field in dataset.schema],
    }


def described(finding: Finding) -> FindingSpec:
    check = checks_by_name()[finding.check]
    return {
        "check": finding.check,
        "severity": finding.severity,
        "episode": finding.episode,
        "step": finding.step,
        "field": finding.field,
        "message": finding.message,
        "title": check.title,
        "why": check.reason,
        "place": finding.place,
    }


def checks(snapshot: Snapshot) -> Checks:
    assessment = snapshot.assessment
    groups: list[Group] = []
    for (severity, check), group in groupby(assessment.findings, lambda finding: (finding.severity, finding.check)):
        findings, episodes = list(group), len(assessment.positions_with(check, severity))
        is_only_severity = episodes == len(assessment.positions_with(check))
        groups.append(
            {
                "findings": list(map(described, findings[:FINDINGS_OF_A_KIND])),
                "count": len(findings),
                "episodes": episodes,
                "filter": check if is_only_severity else f"{check}:{severity}",
            }
        )
    return {
        "groups": groups,
        "quiet": [
            {"title": check.title, "why": check.reason, "needs": check.needs, "checked": assessment.checked[check.name]}
            for check in assessment.quiet_checks()
        ],
        "broken": int(assessment.whose_worst_is("error").sum()),
        "doubtful": int(assessment.whose_worst_is("warning").sum()),
    }


def selection_stamp(scan: DatasetScan, ids: Array) -> str:
    """By which a bulk review proves that it is of the episodes that were shown."""
    return f"{scan.ledger.revision} {hashlib.sha256(np.sort(ids).tobytes()).hexdigest()[:16]}"


def reviewed(scan: DatasetScan, review: Review | None, content: int | None = None) -> ReviewSpec | None:
    if review is None or review.is_blank:
        return None
    standing = scan.ledger.standing(review, content)
    return {"verdict": review.verdict, "note": review.note, "step": review.step, "standing": standing}


def page_of_episodes(scan: DatasetScan, selection: Selection, page: int) -> Listing:
    snapshot = scan.snapshot()
    order = selection.ordered(snapshot, selection.matches(scan, snapshot))
    pages = max(-(-len(order) // PAGE_SIZE), 1)
    page = min(max(page, 1), pages)
    rows = _rows(scan, snapshot, order[(page - 1) * PAGE_SIZE : page * PAGE_SIZE].tolist())
    cost = scan.bytes_to_read(len(rows)) or 0
    return {
        "rows": rows,
        "pictureCost": size_text(cost) if cost > COSTLY_GALLERY else None,
        "matching": len(order),
        "page": page,
        "pages": pages,
        "isPartial": selection.depends_on_scan(snapshot.statistics),
        "selection": selection_stamp(scan, snapshot.statistics.ids[order]),
        "edition": scan.name,
    }


def _rows(scan: DatasetScan, snapshot: Snapshot, positions: list[int]) -> list[Row]:
    statistics, assessment = snapshot.statistics, snapshot.assessment
    tasks = list(statistics.task_numbers)
    try:
        reviews = scan.ledger.current()
    except DatasetError:  # said where reviews are shown
        reviews = {}

    def row(at: int) -> Row:
        shared_errors = [finding for finding in assessment.shared.get(at, []) if finding.severity == "error"]
        findings = [*shared_errors, *assessment.own.get(at, [])]
        return {
            "id": int(statistics.ids[at]),
            "length": number(statistics.lengths[at]),
            "task": tasks[statistics.tasks[at]] if statistics.tasks[at] >= 0 else None,
            "return": number(statistics.returns[at]),
            "success": bool(statistics.successes[at]) if statistics.successes[at] >= 0 else None,
            "isScanned": bool(statistics.is_scanned[at]),
            "findings": list(map(described, findings[:FINDINGS_OF_A_ROW])),
            "review": reviewed(scan, reviews.get(int(statistics.ids[at]))),
        }

    return list(map(row, positions))


def review_counts(scan: DatasetScan, snapshot: Snapshot) -> ReviewCounts:
    try:
        none, keep, drop, changed = np.bincount(review_states(scan, snapshot), minlength=len(REVIEWS)).tolist()
    except DatasetError as error:
        return {"failure": str(error), "mayChange": False}
    return {"none": none, "keep": keep, "drop": drop, "changed": changed, "mayChange": scan.may_review}


def episode_findings(snapshot: Snapshot, position: int) -> list[FindingSpec]:
    """For the player: the episode's own findings, then those that it shares with most others."""
    assessment, episode_id = snapshot.assessment, int(snapshot.statistics.ids[position])
    examples = [
        replace(finding, episode=episode_id, step=finding.example[1])
        for finding in assessment.findings
        if finding.check == "narrow" and finding.example and finding.example[0] == episode_id
    ]
    own, common = assessment.own.get(position, []), assessment.shared.get(position, []) + examples
    return [{**described(finding), "isCommon": at >= len(own)} for at, finding in enumerate(own + common)]
