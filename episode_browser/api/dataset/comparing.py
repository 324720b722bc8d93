"""What one episode is held against: the dataset's band and lag, its relatives, and the events to align it by."""

from typing import Any

import numpy as np

from ...insights import lag
from ...insights.course import FEWEST_FOR_A_BAND, band_of
from ...insights.distance import most_similar
from ...insights.grasps import grips_of, holds_of
from ...insights.idle import idle_ends
from ...loaders import Role, side_of
from ...motion import Motion
from ...scan import Snapshot
from ...workspace import DatasetScan, OpenEpisode
from ..endpoint import Call
from ..values import numbers
from .payloads import Grasp

SIMILAR, MOST_GRASPS = 3, 200


def bands(call: Call) -> dict[str, Any]:
    statistics = call.scan.snapshot().statistics

    def work_out() -> dict[str, Any]:
        courses = statistics.courses.values()
        found = {name: band_of(courses, name) for name in {name for course in courses for name in course.rows}}
        return {
            "bands": {
                name: [[numbers(edge) for edge in side] for side in band]
                for name, band in sorted(found.items())
                if band is not None
            },
            "episodes": len(courses),
            "fewest": FEWEST_FOR_A_BAND,
            "lag": lag.overall_lag(lag.joint_lags(statistics.insights.lag_votes)),
        }

    return call.scan.remembered("bands", statistics.scanned, work_out)


def relatives(call: Call) -> dict[str, Any]:
    """Among the episodes scanned so far. Asking starts the scan that a visit to the Dataset page would."""
    scan = call.scan
    scan.begin()
    is_running, position = scan.is_running, scan.dataset.position_of(call.opened.episode.id)
    snapshot = scan.snapshot(position)
    statistics, distances = snapshot.statistics, snapshot.measures["distance"].values
    is_peer = (statistics.tasks == statistics.tasks[position]) & np.isfinite(distances)
    is_peer[position] = False
    peers = np.flatnonzero(is_peer)
    usual = peers[np.lexsort((distances[peers], snapshot.assessment.worst[peers] > 1))][:1]
    return {
        "usual": next(iter(statistics.ids[usual].tolist()), None),
        "similar": statistics.ids[most_similar(statistics.insights.outlines, position)[:SIMILAR]].tolist(),
        "scanned": statistics.scanned,
        "isRunning": is_running,
    }


def grasp_marks(holds: dict[str, list[range]]) -> list[Grasp]:
    starts = sorted((hold.start, side_of(gripper)) for gripper, own in holds.items() for hold in own)
    return [{"step": step, "side": side} for step, side in starts[:MOST_GRASPS]]


def holds_in(scan: DatasetScan, snapshot: Snapshot, opened: OpenEpisode) -> dict[str, list[range]]:
    if not (habits := snapshot.statistics.insights.habits()):
        return {}
    with np.errstate(all="ignore"):
        grips = scan.remembered(
            "grips", opened.token, lambda: grips_of(Motion.of(opened.episode.without_late_starts()))
        )
    return holds_of(grips, habits, len(opened.episode))


def landmarks(scan: DatasetScan, opened: OpenEpisode) -> dict[str, Any]:
    """The step of each event that it has, and the signal that best tells its pose."""
    episode = opened.episode
    by_gripper = holds_in(scan, scan.snapshot(scan.dataset.position_of(episode.id)), opened)
    holds = [hold for own in by_gripper.values() for hold in own]
    with np.errstate(all="ignore"):
        motion = Motion.of(episode.without_late_starts())
        idle = idle_ends(motion)
    rewards = [each for each in episode.signals.values() if each.role is Role.REWARD and each.width == 1]
    rewarded = np.flatnonzero(np.nan_to_num(rewards[0].rows))[:1].tolist() if rewards else []
    events = {
        "motion": [idle[0]] if idle else [],
        "grasp": sorted(hold.start for hold in holds),
        "release": sorted(hold.stop for hold in holds if hold.stop < len(episode)),
        "reward": rewarded,
    }
    return {
        "events": {name: min(steps[0], len(episode) - 1) for name, steps in events.items() if steps},
        "grasps": grasp_marks(by_gripper),
        "pose": motion.pose,
    }
