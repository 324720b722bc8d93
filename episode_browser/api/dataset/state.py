"""What the pages are told of a survey. web/dataset/types.js describes the same shapes."""

import hashlib
from collections import Counter
from dataclasses import asdict
from itertools import groupby

import numpy as np

from ..checks import CHECKS, Finding, Verdict
from ..checks.tally import FRAMES
from ..for_json import Json, number
from ..loaders import MB, Array, DatasetError
from ..reviews import Review
from ..settings import LAUNCH
from ..summary import declared_as, duration, format_name, size_text
from .selection import REVIEWS, Selection, review_states
from .survey import Survey

FINDINGS_OF_A_KIND = 30
FINDINGS_OF_A_ROW = 8
TASKS_LISTED = 200
PAGE_SIZE = 48
COSTLY_GALLERY = 50 * MB


def progress(survey: Survey) -> Json:
    """Small, since it is asked for again and again. `version` changes when anything else does."""
    is_running, run, to_go = (
        survey.is_running,
        survey.run,
        survey.bytes_to_read(len(survey.dataset) - survey.tally.scanned),
    )
    try:
        reviews: object = survey.ledger.version
    except DatasetError:  # said where reviews are shown
        reviews = None
    return {
        "version": f"{survey.name} {survey.verdict()[0]} {reviews}",
        "isRunning": is_running,
        "isSample": bool(run and run.is_sample and not run.stopped.is_set()),
        "withFrames": bool(run and run.depth == FRAMES),
        "scanned": survey.tally.scanned,
        "framesScanned": int(np.count_nonzero(survey.tally.seen == FRAMES)),
        "count": len(survey.dataset),
        "toTransfer": to_go and size_text(to_go),
        "isRemote": survey.dataset.files.is_remote,
        "hasCameras": any(field.kind == "camera" for field in survey.dataset.schema),
        "failure": survey.failure,
        "delay": survey.delay,
        "maySteer": LAUNCH.may_review,
    }


def about(survey: Survey) -> Json:
    dataset, tally = survey.dataset, survey.tally
    steps = int(tally.lengths.sum()) if np.isfinite(tally.lengths).all() else dataset.total_steps
    counts, names = (
        np.bincount(tally.tasks[tally.tasks >= 0], minlength=len(tally.task_numbers)),
        list(tally.task_numbers),
    )
    judged = tally.successes[tally.successes >= 0]
    return {
        "format": format_name(dataset),
        "unit": dataset.unit,
        "count": len(dataset),
        "steps": steps,
        "fps": dataset.fps,
        "duration": steps and dataset.fps and duration(steps / dataset.fps),
        "cameras": [field.name for field in dataset.schema if field.kind == "camera"],
        "subsets": dataset.subsets,
        "splits": dataset.splits,
        "tasks": [
            [names[at], int(counts[at])] for at in np.argsort(-counts, kind="stable")[:TASKS_LISTED] if counts[at]
        ],
        "taskCount": int(np.count_nonzero(counts)),
        "tasksArePartial": Selection(sort="task").depends_on_scan(survey),
        "success": {"yes": int(judged.sum()), "of": len(judged)} if len(judged) else None,
        "notes": dataset.notes + dataset.files.remarks(),
        "schema": [[field.name, field.role or field.kind, *declared_as(field)] for field in dataset.schema],
    }


def described(finding: Finding) -> Json:
    check = CHECKS[finding.check]
    return asdict(finding) | {"title": check.title, "why": check.why, "place": finding.place}


def checks(survey: Survey) -> Json:
    verdict = survey.verdict()[1]
    groups = []
    for _, group in groupby(verdict.findings, lambda finding: (finding.severity, finding.check)):
        findings = list(group)
        check, severity = findings[0].check, findings[0].severity
        episodes = len(verdict.positions_with(check, severity))
        groups.append(
            {
                "findings": list(map(described, findings[:FINDINGS_OF_A_KIND])),
                "count": len(findings),
                "episodes": episodes,
                "filter": check if episodes == len(verdict.positions_with(check)) else f"{check}:{severity}",
            }
        )
    found = {finding.check for finding in verdict.findings}
    quiet = [
        {"title": check.title, "why": check.why, "needs": check.needs, "checked": verdict.checked[name]}
        for name, check in CHECKS.items()
        if name not in found and name not in ("oddity", "unchecked")
    ]
    return {
        "groups": groups,
        "quiet": quiet,
        "broken": verdict.count_whose_worst_is("error"),
        "doubtful": verdict.count_whose_worst_is("warning"),
    }


def selection_stamp(survey: Survey, ids: Array) -> str:
    """By which a bulk review proves that it is of the episodes that were shown."""
    return f"{survey.ledger.revision} {hashlib.sha256(np.sort(ids).tobytes()).hexdigest()[:16]}"


def reviewed(survey: Survey, review: Review | None, content: int | None = None) -> Json | None:
    if review is None or review.is_blank:
        return None
    standing = survey.ledger.standing(review, content)
    return {"verdict": review.verdict, "note": review.note, "step": review.step, "standing": standing}


def page_of_episodes(survey: Survey, selection: Selection, page: int) -> Json:
    tally, verdict = survey.tally, survey.verdict()[1]
    try:
        reviews = survey.ledger.current()
    except DatasetError:  # said where reviews are shown
        reviews = {}
    order, tasks = selection.ordered(survey, selection.matches(survey)), list(tally.task_numbers)
    pages = max(-(-len(order) // PAGE_SIZE), 1)
    page = min(max(page, 1), pages)
    rows = [
        {
            "id": int(tally.ids[at]),
            "length": number(tally.lengths[at]),
            "task": tasks[tally.tasks[at]] if tally.tasks[at] >= 0 else None,
            "return": number(tally.returns[at]),
            "success": bool(tally.successes[at]) if tally.successes[at] >= 0 else None,
            "isScanned": bool(tally.seen[at]),
            "findings": list(map(described, _worth_listing(verdict, at, int(tally.ids[at])))),
            "review": reviewed(survey, reviews.get(int(tally.ids[at]))),
        }
        for at in order[(page - 1) * PAGE_SIZE : page * PAGE_SIZE].tolist()
    ]
    cost = survey.bytes_to_read(len(rows)) or 0
    return {
        "rows": rows,
        "pictureCost": size_text(cost) if cost > COSTLY_GALLERY else None,
        "matching": len(order),
        "page": page,
        "pages": pages,
        "isPartial": selection.depends_on_scan(survey),
        "selection": selection_stamp(survey, tally.ids[order]),
        "edition": survey.name,
    }


def _worth_listing(verdict: Verdict, position: int, episode_id: int) -> list[Finding]:
    shared_errors = [finding for finding in verdict.shared_by(position, episode_id) if finding.severity == "error"]
    return [*shared_errors, *verdict.of_episode.get(position, [])][:FINDINGS_OF_A_ROW]


def review_counts(survey: Survey) -> Json:
    try:
        counts = Counter(review_states(survey).tolist())
    except DatasetError as error:
        return {"failure": str(error), "mayChange": False}
    return {name: counts[state] for name, state in REVIEWS.items()} | {"mayChange": LAUNCH.may_review}


def episode_findings(survey: Survey, position: int) -> Json:
    """For the player: the episode's own findings, then those that it shares with most others."""
    verdict, episode_id = survey.verdict()[1], int(survey.tally.ids[position])
    shared = verdict.shared_by(position, episode_id)
    examples = [
        Finding(finding.check, finding.severity, episode_id, finding.example[1], finding.field, finding.message)
        for finding in verdict.findings
        if finding.check == "narrow" and finding.example and finding.example[0] == episode_id
    ]
    return {
        "findings": [described(finding) | {"isCommon": False} for finding in verdict.of_episode.get(position, [])]
        + [described(finding) | {"isCommon": True} for finding in shared + examples],
        "broken": verdict.count_whose_worst_is("error"),
        "isChecked": bool(survey.tally.seen[position]),
        "hasFrames": bool(survey.tally.seen[position] == FRAMES),
    }
