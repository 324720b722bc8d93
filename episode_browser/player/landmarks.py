"""An episode's grasps, and the events by which it can be aligned with others."""

from typing import Any

import numpy as np

from ..analysis.insights.grasps import grasps_by_gripper, gripper_traces
from ..analysis.insights.idle import idle_ends
from ..analysis.meaning import Motion
from ..analysis.scan import Snapshot
from ..curation.dataset import ReviewedDataset
from ..curation.reviews import Span
from ..curation.reviews.losses import Activity
from ..loaders.model import Episode, Role, naming
from .payloads import Grasp

MOST_GRASPS = 200


def grasp_marks(grasps: dict[str, list[range]]) -> list[Grasp]:
    starts = sorted((grasp.start, naming.side_of(gripper)) for gripper, own in grasps.items() for grasp in own)
    return [{"step": step, "side": side} for step, side in starts[:MOST_GRASPS]]


def grasps_in(reviewed: ReviewedDataset, snapshot: Snapshot, episode: Episode) -> dict[str, list[range]]:
    if not (grasp_rules := snapshot.statistics.insights.grasp_rules()):
        return {}
    meanings = snapshot.statistics.meanings
    with np.errstate(all="ignore"):
        traces = reviewed.cached(
            "traces",
            (episode.id, episode.digest, meanings.digest),
            lambda: gripper_traces(Motion.of(episode.without_late_starts(), meanings)),
        )
    return grasps_by_gripper(traces, grasp_rules, len(episode))


def activity_in(reviewed: ReviewedDataset, snapshot: Snapshot, episode: Episode) -> Activity:
    grasps = [grasp for own in grasps_in(reviewed, snapshot, episode).values() for grasp in own]
    with np.errstate(all="ignore"):
        return Activity.of(Motion.of(episode.without_late_starts(), snapshot.statistics.meanings), grasps)


def grasp_spans(activity: Activity) -> list[Span]:
    return [(grasp.start, grasp.stop - 1) for grasp in activity.grasps[:MOST_GRASPS]]


def landmarks(reviewed: ReviewedDataset, snapshot: Snapshot, episode: Episode) -> dict[str, Any]:
    """Returns the step of each event that the episode has, and the signal that best tells its pose."""
    by_gripper = grasps_in(reviewed, snapshot, episode)
    grasps = [grasp for own in by_gripper.values() for grasp in own]
    with np.errstate(all="ignore"):
        motion = Motion.of(episode.without_late_starts(), snapshot.statistics.meanings)
        idle = idle_ends(motion)
    rewards = [each for each in episode.signals.values() if each.role is Role.REWARD and each.width == 1]
    rewarded = np.flatnonzero(np.nan_to_num(rewards[0].rows))[:1].tolist() if rewards else []
    events = {
        "motion": [idle[0]] if idle else [],
        "grasp": sorted(grasp.start for grasp in grasps),
        "release": sorted(grasp.stop for grasp in grasps if grasp.stop < len(episode)),
        "reward": rewarded,
    }
    return {
        "events": {name: min(steps[0], len(episode) - 1) for name, steps in events.items() if steps},
        "grasps": grasp_marks(by_gripper),
        "pose": motion.pose,
    }
