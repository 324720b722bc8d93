"""What the pages are told of a dataset's scan."""

import numpy as np

from ....analysis.checks import checks_by_name, evenly_spaced
from ....analysis.scan import Depth, Snapshot
from ....curation.selection import Selection
from ....formatting import duration, size_text
from ....summary import declared_as, format_name
from ...state import DatasetScan
from .payloads import About, Pictured, Progress

TASKS_LISTED = 200
PICTURED = 8


def progress(scan: DatasetScan) -> Progress:
    """The answer is small, since it is polled. `version` changes when anything else does."""
    is_running, job = scan.is_running, scan.job
    snapshot, scanned = scan.snapshot(), scan.results.scanned
    to_go = scan.bytes_to_read(len(scan.dataset) - scanned)
    return {
        "version": f"{scan.name} {snapshot.version} {scan.readable_reviews().version}",
        "isRunning": is_running,
        "isSample": bool(job and job.is_sample and not job.cancelled.is_set() and not job.failure),
        "withFrames": bool(job and job.with_frames),
        "scanned": scanned,
        "framesScanned": int(np.count_nonzero(scan.results.depths == Depth.FRAMES)),
        "count": len(scan.dataset),
        "toTransfer": size_text(to_go) if to_go else None,
        "isRemote": scan.dataset.files.is_remote,
        "hasCameras": snapshot.has_cameras,
        "failure": scan.failure,
        "delay": scan.delay,
        "maySteer": scan.may_review,
    }


def about(scan: DatasetScan, snapshot: Snapshot) -> About:
    dataset, statistics = scan.dataset, snapshot.statistics
    steps = int(statistics.lengths.sum()) if np.isfinite(statistics.lengths).all() else dataset.total_steps
    tasks = list(statistics.task_numbers)
    counts = np.bincount(statistics.tasks[statistics.tasks >= 0], minlength=len(tasks))
    most_common = np.argsort(-counts, kind="stable")[:TASKS_LISTED]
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
        "tasks": [(tasks[at], int(counts[at])) for at in most_common if counts[at]],
        "taskCount": int(np.count_nonzero(counts)),
        "tasksArePartial": Selection(sort="task").depends_on_scan(statistics),
        "success": {"yes": int(outcomes.sum()), "of": len(outcomes)} if len(outcomes) else None,
        "notes": dataset.notes + dataset.files.remarks(),
        "schema": [[field.name, field.role or field.kind, *declared_as(field)] for field in dataset.schema],
    }


def pictured(scan: DatasetScan, snapshot: Snapshot) -> list[Pictured]:
    """Returns the worst episodes, each at its finding, and then others, spread evenly, at their last step."""
    if not snapshot.has_cameras:
        return []
    statistics, assessment = snapshot.statistics, snapshot.assessment
    pictures: dict[int, Pictured] = {}

    def add(episode: int, step: int | None = None, severity: str | None = None, caption: str = "") -> None:
        pictures.setdefault(episode, {"id": episode, "step": step, "severity": severity, "caption": caption})

    for finding in assessment.open_findings:
        if finding.episode is not None and finding.severity != "note" and len(pictures) < PICTURED // 2:
            add(finding.episode, finding.step, finding.severity, checks_by_name()[finding.check].title)
    for episode in statistics.ids[statistics.successes == 0][: PICTURED // 2 - len(pictures)].tolist():
        add(episode, caption="Failure")
    # A remote episode that has been scanned is in the cache already.
    others = statistics.ids[statistics.is_scanned] if scan.dataset.files.is_remote else statistics.ids
    if scan.is_running and scan.dataset.files.is_remote:
        others = others[:0]
    others = others[~np.isin(others, list(pictures))]
    for episode in others[sorted(evenly_spaced(len(others), PICTURED - len(pictures)))].tolist() if len(others) else ():
        add(episode)
    return list(pictures.values())
