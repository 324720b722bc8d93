"""What the pages are told of a dataset's scan."""

import numpy as np
import pyarrow.compute as pc

from ....analysis.pictures import scene_camera
from ....analysis.scan import Depth, Snapshot
from ....curation.columns import own_columns_of
from ....curation.table import table_of
from ....formatting import duration, size_text
from ....loaders.readers import Array
from ....summary import declared_as, format_name
from ...state import DatasetScan
from .payloads import About, Progress

TASKS_LISTED = 200


def progress(scan: DatasetScan) -> Progress:
    """The answer is small, since it is polled. `version` changes when anything else does."""
    is_running, job = scan.is_running, scan.job
    snapshot, scanned = scan.snapshot(), scan.results.scanned
    own_columns, errors = own_columns_of(scan).current(), scan.policies.current()
    to_go = scan.bytes_to_read(len(scan.dataset) - scanned)
    to_sample, survey = scan.bytes_to_sample(), scan.surveys.version(snapshot.statistics)
    versions = snapshot.version, scan.readable_reviews().version, own_columns.version, survey, errors.version
    return {
        "version": " ".join(map(str, [scan.name, *versions])),
        "isRunning": is_running,
        "isSample": bool(job and job.is_sample and not job.cancelled.is_set() and not job.failure),
        "isCostly": scan.starts_with_sample,
        "isRanking": scan.is_ranking,
        "stage": job.stage.name.lower() if job and is_running else None,
        "scanned": scanned,
        "sampled": int(np.count_nonzero(scan.results.depths >= Depth.SAMPLES)),
        "framesScanned": int(np.count_nonzero(scan.results.depths == Depth.FRAMES)),
        "count": len(scan.dataset),
        "toTransfer": size_text(to_go) if to_go else None,
        "toSample": size_text(to_sample) if to_sample else None,
        "isRemote": scan.dataset.files.is_remote,
        "hasCameras": snapshot.has_cameras,
        "failure": scan.failure,
        "delay": scan.delay,
        "maySteer": scan.may_review,
    }


def has_outcome(scan: DatasetScan, outcome: str) -> Array:
    """Returns a mask by position. It follows the table of episodes, where a review overrules what was recorded."""
    return np.asarray(pc.equal(table_of(scan).columns["outcome"].values, outcome).fill_null(fill_value=False))


def about(scan: DatasetScan, snapshot: Snapshot) -> About:
    dataset, statistics = scan.dataset, snapshot.statistics
    steps = int(statistics.lengths.sum()) if np.isfinite(statistics.lengths).all() else dataset.total_steps
    tasks = list(statistics.task_numbers)
    counts = np.bincount(statistics.tasks[statistics.tasks >= 0], minlength=len(tasks))
    most_common = np.argsort(-counts, kind="stable")[:TASKS_LISTED]
    successes, failures = (int(has_outcome(scan, outcome).sum()) for outcome in ("success", "failure"))
    return {
        "format": format_name(dataset),
        "unit": dataset.unit,
        "count": len(dataset),
        "steps": steps,
        "fps": dataset.fps,
        "duration": duration(steps / dataset.fps) if steps and dataset.fps else None,
        "cameras": _cameras(scan),
        "subsets": dataset.subsets,
        "splits": dataset.splits,
        "tasks": [(tasks[at], int(counts[at])) for at in most_common if counts[at]],
        "taskCount": int(np.count_nonzero(counts)),
        "tasksArePartial": bool(((statistics.tasks < 0) & ~statistics.is_scanned).any()),
        "success": {"yes": successes, "of": successes + failures} if successes or failures else None,
        "notes": dataset.notes + dataset.files.remarks(),
        "schema": [[field.name, field.role or field.kind, *declared_as(field)] for field in dataset.schema],
    }


def pictured_camera(scan: DatasetScan, snapshot: Snapshot) -> str | None:
    """Returns the camera that watches the scene, or None if small pictures are best taken from the first."""
    cameras, statistics = _cameras(scan), snapshot.statistics
    if len(cameras) < 2:
        return None
    found = scan.cached("scene camera", statistics, lambda: scene_camera(statistics.pictures, cameras))
    return None if found == cameras[0] else found


def _cameras(scan: DatasetScan) -> list[str]:
    return [field.name for field in scan.dataset.schema if field.kind == "camera"]
