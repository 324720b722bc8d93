"""What the ranking and the pictures add to the player and the Overview: reasons, and the overlay of first frames."""

from dataclasses import asdict
from functools import partial
from typing import Any, TypedDict

import numpy as np
from starlette.routing import BaseRoute

from ...analysis.scan import Depth
from ...formatting import size_text
from ..state import DatasetScan, Workspace
from ..state.overlays import REMOTE_BYTES, Drawn, Overlays, episodes_to_read
from .dataset.findings import whole_number
from .endpoint import Call, routes_for


class FirstFrames(TypedDict):
    state: str
    """It is "waiting" for the scenes, "offered" until a download is asked for, or else the job's."""
    cameras: list[str]
    camera: str | None
    scenes: list[tuple[int, int]]
    scene: int
    count: int
    total: int
    done: int
    cost: str
    failure: str | None
    unlike: list[int]
    unreadable: list[int]
    drawn: Drawn | None


def looking_routes(workspace: Workspace) -> list[BaseRoute]:
    overlay = partial(first_frames, Overlays())
    return routes_for(
        workspace,
        {"episodes/{token}/reasons": reasons, "datasets/{token}/first-frames": partial(overlay, is_asked_for=False)},
        {"datasets/{token}/first-frames": partial(overlay, is_asked_for=True)},
    )


def reasons(call: Call) -> dict[str, Any]:
    """Findings are left out, since the player shows those already. The newest ranking follows a changed outcome."""
    scan = call.scan
    found = scan.ranking().reasons(scan.dataset.position_of(call.opened.episode.id))
    return {"edition": scan.name, "reasons": [asdict(each) for each in found if each.kind != "finding"]}


def first_frames(overlays: Overlays, call: Call, *, is_asked_for: bool) -> FirstFrames:
    """Overlays one scene, by default the largest. While no scene is known, all episodes count as scene 0."""
    scan, dataset = call.scan, call.scan.dataset
    cameras = [field.name for field in dataset.schema if field.kind == "camera"]
    camera = call.query["camera"] if call.query.get("camera") in cameras else None
    is_sampling, ranking = _is_sampling(scan), scan.ranking()
    is_waiting, by_position = (is_sampling or scan.is_ranking) and not dataset.files.is_remote, ranking.scenes
    sizes = {scene: size for scene, size in enumerate(np.bincount(by_position).tolist()) if scene and size}
    scene = whole_number(call.query, "scene") or 0
    if scene not in sizes:
        scene = max(sizes, key=sizes.__getitem__, default=0)
    positions = np.flatnonzero(by_position == scene)
    may_start = is_asked_for or not (is_waiting or dataset.files.is_remote)
    job = overlays.of(scan, camera, positions, may_start=may_start, retries=is_asked_for)
    return {
        "state": job.state if job else "waiting" if is_waiting else "offered",
        "cameras": cameras,
        "camera": job.camera if job else camera,
        "scenes": list(sizes.items()),
        "scene": scene,
        "count": len(positions),
        "total": len(episodes_to_read(dataset, positions)),
        "done": job.done if job else 0,
        "cost": size_text(REMOTE_BYTES),
        "failure": job.failure if job else None,
        "unlike": sorted(job.unlike) if job else [],
        "unreadable": sorted(job.unreadable) if job else [],
        "drawn": job.drawn if job else None,
    }


def _is_sampling(scan: DatasetScan) -> bool:
    """Tells whether the scan is on its way to the samples, from which the scenes are found."""
    job = scan.job
    return bool(job and scan.is_running and job.depth >= Depth.SAMPLES >= job.stage)
