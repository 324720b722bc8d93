"""The requests of the 3D views: what can be drawn, the robot's shapes, and the paths of many episodes."""

import hashlib
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np
from starlette.exceptions import HTTPException
from starlette.routing import BaseRoute

from ...analysis.insights.grasps import grasps_by_gripper
from ...analysis.insights.trajectory import POINTS
from ...analysis.meaning import Meanings, is_continuous, motion_signals
from ...analysis.meaning.drives import UNITS, Drive, commands, guess_drives, why_undriven
from ...analysis.meaning.paths import change_columns, drawable_poses
from ...corrections import Corrections
from ...loaders.errors import DatasetError
from ...loaders.model import MEASURED_ROLES, Dataset, Episode, Role, known_labels, naming
from ...loaders.readers import Array, Robot, Urdf, read_urdf
from ...player.landmarks import grasp_marks
from ...player.values import numbers
from ..state import Workspace
from ..state.robots import urdfs_of
from .endpoint import Call, Handler, routes_for
from .reviews.serialisers import why_not_review

Json = dict[str, Any]

WIDEST_OFFERED = 256


def space_routes(workspace: Workspace) -> list[BaseRoute]:
    reading: dict[str, Handler] = {
        "episodes/{token}/space": lambda call: _space(call, call.opened.episode),
        "datasets/{token}/space": dataset_space,
        "datasets/{token}/shapes": shapes,
        "datasets/{token}/trajectories": trajectories,
    }
    return routes_for(workspace, reading, {"datasets/{token}/joints": correct_joints})


def tile_offer(workspace: Workspace, dataset: Dataset, episode: Episode, meanings: Meanings) -> Json:
    """Tells the player whether to offer the 3D tile. It asks no server, which would delay the first frame."""
    widths = [signal.width for signal in motion_signals(episode).values() if is_continuous(signal)]
    if len(episode) < 2 or sum(widths) < 2:
        return {"isOffered": False, "isShown": False}
    urdfs = _urdfs(workspace, None if dataset.files.is_remote else dataset)
    has_robot = bool(urdfs and _best_robot(urdfs, dataset, episode, meanings, [])[1])
    has_path = not episode.cameras and bool(drawable_poses(episode.signals, meanings)[0])
    return {"isOffered": True, "isShown": has_robot or has_path}


def _urdfs(workspace: Workspace, dataset: Dataset | None) -> list[Urdf]:
    given = workspace.settings.urdf
    return ([given] if given else []) + (urdfs_of(dataset) if dataset else [])


def _best_robot(
    urdfs: list[Urdf], dataset: Dataset, episode: Episode, meanings: Meanings, notes: list[str]
) -> tuple[Robot | None, list[Drive]]:
    """Returns the first robot of those that match the most joints. It is None only if no URDF can be read."""
    declared: dict[str, Array] = {}
    with suppress(DatasetError):
        for name, each in dataset.declared_statistics().items():
            ends = [each[end] for end in ("min", "max") if end in each]
            if name in episode.signals and [len(end) for end in ends] == [episode.signals[name].width] * 2:
                declared[name] = np.array(ends)
    found = []
    for urdf in urdfs:
        try:
            robot = read_urdf(urdf)
            found.append((robot, guess_drives(robot.joints, episode.signals, meanings, declared)))
        except DatasetError as error:
            notes.append(str(error))
    return max(found, key=lambda each: len(each[1]), default=(None, []))


def _space(call: Call, episode: Episode) -> Json:
    dataset, notes = call.scan.dataset, list[str]()
    meanings = call.scan.scanner.meanings_for(episode)
    robot, drives = _best_robot(_urdfs(call.workspace, dataset), dataset, episode, meanings, notes)
    poses, why_no_path = drawable_poses(episode.signals, meanings)
    corrections = {}
    try:
        corrections = {joint: each for joint, each in _stored_joints(dataset).read().items() if _is_valid(each)}
    except DatasetError as error:
        notes.append(str(error))
    return {
        "poses": list(map(asdict, poses)),
        "summed": change_columns(episode.signals, meanings),
        "whyNoPath": why_no_path,
        "whyUndriven": why_undriven(episode.signals, meanings),
        "labels": {
            name: known_labels(name, signal) or signal.labels
            for name, signal in sorted(episode.signals.items(), key=lambda item: item[1].role is not Role.STATE)
            if signal.role in MEASURED_ROLES and 0 < signal.width <= WIDEST_OFFERED and signal.values.dtype.kind != "b"
        },
        "robot": robot and _robot_spec(robot),
        "drives": list(map(asdict, drives)),
        "corrections": corrections,
        "commands": commands(episode.signals, meanings) if robot or dataset.predictions else [],
        "cannotRemember": why_not_review(call),
        "notes": notes,
    }


def _stamp(urdf: Urdf) -> str:
    return hashlib.sha256(ascii(urdf.version).encode()).hexdigest()[:16]


def _robot_spec(robot: Robot) -> Json:
    joints = [
        asdict(joint) | {"origin": joint.origin.ravel().tolist(), "isGripper": naming.is_gripper(joint.name)}
        for joint in robot.joints
    ]
    return {
        "name": robot.urdf.path.rpartition("/")[2],
        "version": _stamp(robot.urdf),
        "base": robot.base,
        "joints": joints,
    }


def dataset_space(call: Call) -> Json | None:
    """Describes the first episode that has been scanned, and returns None until there is one."""
    scan = call.scan
    statistics = scan.snapshot().statistics
    if not statistics.trajectories:
        return None
    first = int(statistics.ids[min(statistics.trajectories)])
    space = _space(call, call.workspace.datasets.open_episode(scan.address, scan.dataset, first, wait=True).episode)
    kept = statistics.trajectories[min(statistics.trajectories)].rows
    return space | {
        "poses": [pose for pose in space["poses"] if pose["signal"] in kept],
        "labels": {name: labels for name, labels in space["labels"].items() if name in kept},
    }


def shapes(call: Call) -> Json:
    for urdf in _urdfs(call.workspace, call.scan.dataset):
        if _stamp(urdf) == call.query.get("version"):
            found, notes = call.workspace.robots.shapes(read_urdf(urdf))
            described = [
                {
                    "link": each.link,
                    "vertices": numbers(each.vertices.ravel(), 4),
                    "triangles": each.triangles.ravel().tolist(),
                    "colour": each.colour,
                }
                for each in found
            ]
            return {"shapes": described, "notes": notes}
    return {"shapes": [], "notes": ["The URDF has changed. Reload the page."]}


def trajectories(call: Call) -> Json:
    """Returns samples of each episode's signals. `?signals=` names them, one on each line. Changes are summed."""
    statistics, names = call.scan.snapshot().statistics, call.query.get("signals", "").split("\n")
    grasp_rules, worst = statistics.insights.grasp_rules(), call.scan.snapshot().assessment.worst
    episodes = [
        {
            "id": int(statistics.ids[position]),
            "level": int(worst[position]),
            "steps": trajectory.steps.tolist(),
            "grasps": grasp_marks(grasps_by_gripper(trajectory.traces, grasp_rules, trajectory.length)),
            "values": {
                name: [numbers(column) for column in trajectory.sums.get(name, trajectory.rows[name]).T]
                for name in names
                if name in trajectory.rows
            },
        }
        for position, trajectory in sorted(statistics.trajectories.items())
    ]
    return {"episodes": episodes, "points": POINTS}


def correct_joints(call: Call) -> None:
    """The request says how each joint is driven, or null to go back to the guess."""
    if objection := why_not_review(call):
        raise HTTPException(403, objection)
    changes = call.json()
    if not all(each is None or _is_valid(each) for each in changes.values()):
        raise HTTPException(400, "A joint needs a source, a known unit, a sign and an offset.")
    _stored_joints(call.scan.dataset).update(changes)


def _stored_joints(dataset: Dataset) -> Corrections:
    return Corrections("joints", dataset.files.identity, *dict(dataset.earlier_places))


def _is_valid(correction: object) -> bool:
    match correction:
        case {"source": None | [str(), int()], "unit": unit, "sign": 1 | -1, "offset": int() | float() as offset}:
            return unit in UNITS and abs(offset) < 1e9
    return False
