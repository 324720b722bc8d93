"""The requests for a dataset's insights, and the trims and segments that the player suggests."""

from dataclasses import asdict, replace
from typing import Any

from starlette.exceptions import HTTPException

from ....analysis.insights.grasps import segments_around
from ....analysis.insights_json import insights_of, subset_of
from ....analysis.scan import Snapshot
from ....links import Address
from ..endpoint import Call
from .payloads import Suggestions

MAX_SUBSETS, MAX_GRASPS = 200, 8


def insights(call: Call) -> dict[str, Any]:
    scan, snapshot = call.scan, call.scan.snapshot()
    return scan.cached("insights", snapshot, lambda: insights_of(scan.dataset, snapshot))


def subsets(call: Call) -> dict[str, Any]:
    """Describes this subset, and as much of the others as anyone has scanned."""
    own, rows = call.scan, []
    names: list[str | None] = [*own.dataset.subsets[:MAX_SUBSETS]]
    for name in names or [own.dataset.subset]:
        scan = own if name == own.dataset.subset else call.workspace.scans.of_subset(own.address, name)
        row = subset_of(scan.dataset, scan.snapshot().statistics) if scan and scan.results.scanned else {"subset": name}
        rows.append(row | {"isRunning": bool(scan and scan.is_running), "failure": scan and scan.failure})
    return {"rows": rows}


def scan_subset(call: Call) -> None:
    """Starts the scan that a visit to the subset's Dataset page would."""
    if (name := call.json().get("subset")) not in call.scan.dataset.subsets:
        raise HTTPException(400, "There is no such subset.")
    dataset = call.workspace.datasets.at(replace(call.scan.address, subset=name, version=None))
    call.workspace.scans.of(Address.of(dataset), dataset).begin()


def suggestions(snapshot: Snapshot, position: int, by_gripper: dict[str, list[range]], length: int) -> Suggestions:
    holds = [hold for own in by_gripper.values() for hold in own]
    segments = segments_around(holds, length) if len(holds) <= MAX_GRASPS else []
    return {"trim": snapshot.statistics.insights.suggested_trim(position), "segments": list(map(asdict, segments))}
