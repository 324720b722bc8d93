"""The requests that plan, write and cancel an export."""

import itertools
import os
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from ....export.dataset import as_folder
from ....export.lerobot import Plan, Recipe, commands_for
from ....links import Address
from ....loaders.model import Dataset
from ....summary import file_stem
from ...state.exports import Export, Exports
from ..endpoint import Call
from ..reviews.payloads import Shown
from ..reviews.serialisers import shown
from .payloads import ExportState, PlanSpec

PROBLEMS_LISTED = 50
NOT_SHARED = (
    "A shared server writes no export to its own disk. Save the reviews as JSON, and export on your own machine."
)


def state(call: Call) -> ExportState:
    """Describes the export that the query names, or else the last that was begun."""
    exports, address = call.workspace.exports, call.scan.address
    export = exports.named(address, call.query["name"]) if "name" in call.query else exports.last_begun(address)
    return _state(call, export)


def _state(call: Call, export: Export | None) -> ExportState:
    dataset, is_shared = call.scan.dataset, call.workspace.settings.is_shared
    described: ExportState = {
        "stage": export.stage if export else "none",
        "suggestedFolder": None if is_shared else str(_unused_folder(dataset, call.workspace.exports)),
        "command": _command(dataset) if is_shared else None,
    }
    if export:
        job = export.job
        described["name"], described["work"], described["progress"] = export.name, job.phase, (job.done, job.total)
        described["options"], described["failure"] = asdict(export.options), job.failure
        described["plan"] = _described(export.plan, shown(export.scan.review_store.catalogue)) if export.plan else None
        described["isCurrent"] = export.is_current(call.scan)
    if export and export.folder:
        described["folderName"] = export.folder.name
    if export and export.folder and export.plan and described["stage"] == "done":
        described["link"] = Address(str(export.folder)).episode_link()
        described["commands"] = list(map(asdict, commands_for(export.folder, export.plan)))
    return described


def steer(call: Call) -> ExportState:
    if call.workspace.settings.is_shared:
        raise HTTPException(403, NOT_SHARED)
    given, exports = call.json(), call.workspace.exports
    if given.get("do") == "plan":
        options, only_kept = _options(given.get("options")), given.get("only") == "kept"
        return _state(call, exports.plan(call.scan, options, only_kept=only_kept, tab=str(given.get("tab"))))
    export = exports.named(call.scan.address, given.get("name"))
    if export is None:
        raise HTTPException(409, "The server no longer has this plan, as after a restart. Look at the new one.")
    if given.get("do") == "cancel":
        export.job.cancelled.set()
    elif export.stage == "planned" and not export.is_current(call.scan):
        raise HTTPException(
            409, "The reviews or the dataset have changed since the plan was made. Look at the new one."
        )
    else:
        exports.write(export, as_folder(str(given.get("folder") or "")))
    return _state(call, export)


def _options(given: Any) -> Recipe:
    return Recipe.from_json(given)


def _described(plan: Plan, dataset: Shown) -> PlanSpec:
    return {
        "shown": dataset,
        "headline": plan.headline,
        "fields": plan.fields(),
        "leftOut": plan.left_out(),
        "notes": plan.notes,
        "problems": [(each.episode, each.message) for each in plan.problems[:PROBLEMS_LISTED]],
        "problemCount": len(plan.problems),
        "faulty": sorted({each.episode for each in plan.problems if each.episode is not None}),
        "culprits": plan.culprits,
        "allowable": plan.allowable,
        "canCut": any(each.can_be_cut for each in plan.problems),
        "hasSegments": plan.recipe.by_segment or any(each.piece.segments for each in plan.episodes),
        "lacksTasks": not all(each.has_task for each in plan.episodes),
    }


def _unused_folder(dataset: Dataset, exports: Exports) -> Path:
    """Beside a local source, if that can be written to."""
    beside = Path(dataset.location).parent
    parent = beside if beside.is_absolute() and os.access(beside, os.W_OK) else Path.home()
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (parent / f"{file_stem(dataset)}-curated{end}" for end in endings)
    return next(path for path in paths if not os.path.lexists(path) and not exports.is_writing_to(path))


def _command(dataset: Dataset) -> str:
    source = dataset.location if dataset.files.is_remote else "DATASET_FOLDER"
    parts = {"--subset": dataset.linked_subset, "--split": dataset.split, "--revision": dataset.revision}
    parts["--layout"] = "LAYOUT_FILE" if dataset.layout.text else None
    words = [
        "episode-browser",
        "export",
        source,
        f"{file_stem(dataset)}-curated",
        "--reviews",
        f"{file_stem(dataset)}-reviews.json",
    ]
    return shlex.join(words + [word for flag, value in parts.items() if value for word in (flag, value)])
